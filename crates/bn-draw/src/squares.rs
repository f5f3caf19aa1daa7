//! Plots of one share against another, such as ROC and calibration curves.

use crate::axis::Axis;
use crate::card::{shortened, width};
use crate::chart::Frame;
use crate::svg::{opening, text};
use crate::{Chart, Line, Panel};

/// Rows of square plots.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Squares {
    /// From the top down, and each from the left.
    pub rows: Vec<Vec<Square>>,
}

/// Lines on two axes from 0 to 1, over a dashed diagonal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Square {
    /// What stands above it.
    pub title: String,
    /// What the horizontal axis measures.
    pub x_label: String,
    /// What the vertical axis measures.
    pub y_label: String,
    /// The first [`Chart::COLOURS`] are easy to tell apart.
    pub lines: Vec<Line>,
}

// Lengths are in pixels.
const SIDE: f64 = 260.0;
/// The room around a plot, for its title, numbers and labels.
const LEFT: f64 = 62.0;
const ABOVE: f64 = 32.0;
const BELOW: f64 = 44.0;
/// The room before a name in the key.
const SWATCH: f64 = 44.0;

impl Squares {
    /// The image.
    pub fn svg(&self) -> String {
        let lines = self.rows.iter().flatten().flat_map(|square| &square.lines);
        let key = lines.map(|line| width(&shortened(&line.name), 11.0)).fold(0.0, f64::max);
        let cell_width = (LEFT + SIDE + SWATCH + key).ceil();
        let cell_height = ABOVE + SIDE + BELOW;
        let mut body = String::new();
        for (down, row) in self.rows.iter().enumerate() {
            for (across, square) in row.iter().enumerate() {
                let left = across as f64 * cell_width + LEFT;
                body += &square.drawn(left, down as f64 * cell_height + ABOVE);
            }
        }
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let size = [columns as f64 * cell_width + 12.0, self.rows.len() as f64 * cell_height];
        opening(size, include_str!("chart.css")) + &body + "</svg>\n"
    }
}

impl Square {
    fn drawn(&self, left: f64, top: f64) -> String {
        let right = left + SIDE;
        let bottom = top + SIDE;
        let across = Axis::over([0.0, 1.0], [left, right]);
        let panel =
            Panel { title: self.title.clone(), range: Some([0.0, 1.0]), lines: self.lines.clone() };
        let frame = Frame { left, top, width: SIDE, height: SIDE, is_stacked: false };
        let mut out = format!("<path class=\"break\" d=\"M{left} {bottom}L{right} {top}\"/>");
        out += &Chart::default().panel(&panel, &across, &across.ticks(4.0, 0.0), frame);
        out += &text("label", "middle", [left + SIDE / 2.0, bottom + 32.0], &self.x_label);
        let [x, y] = [left - 42.0, top + SIDE / 2.0];
        let label = text("label", "middle", [x, y], &self.y_label);
        out + &format!("<g transform=\"rotate(-90 {x} {y})\">{label}</g>\n")
    }
}
