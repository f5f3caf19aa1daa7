//! Line charts, from plain names and numbers.

use crate::axis::Axis;
use crate::card::{escaped, shortened, width};
use crate::svg::{opening, text};

/// Panels of lines, one above another, that share their horizontal axis.
///
/// ```
/// use bn_draw::{Chart, Panel, Trace};
///
/// let mut rain = Trace::default();
/// for probability in [0.2, 0.7, 0.9] {
///     rain.push(probability, 0.0);
/// }
/// let panel = Panel { title: "Rain".into(), range: Some([0.0, 1.0]), lines: vec![rain.line("yes", 0.0)] };
/// let chart = Chart { x_label: "day".into(), panels: vec![panel], ..Chart::default() };
/// assert!(chart.svg().contains(">Rain<"));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    /// What stands above it.
    pub title: String,
    /// What the horizontal axis measures.
    pub x_label: String,
    /// Whether only whole numbers on that axis mean anything.
    pub has_whole_x: bool,
    /// Ascending places on that axis at which every line is broken, and a rule is drawn.
    pub breaks: Vec<f64>,
    /// From the top down.
    pub panels: Vec<Panel>,
    /// The places of the panels whose lines are shares of a whole, to be drawn as stacked columns.
    /// That suits a state that jumps about, whose lines would hide each other.
    pub stacked: Vec<usize>,
}

/// Some lines on one vertical axis.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Panel {
    /// What stands above it.
    pub title: String,
    /// The ends of the axis. By default it fits the lines.
    pub range: Option<[f64; 2]>,
    /// The first [`Chart::COLOURS`] are easy to tell apart.
    pub lines: Vec<Line>,
}

/// Points that are joined in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    /// Its entry in the key.
    pub name: String,
    /// One that is not finite leaves a gap.
    pub samples: Vec<Sample>,
}

/// A point of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// To the right.
    pub x: f64,
    /// Upwards.
    pub y: f64,
    /// The bottom and the top of the shading around it.
    pub band: Option<[f64; 2]>,
}

/// Where a panel's plot is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub(crate) left: f64,
    pub(crate) top: f64,
    pub(crate) width: f64,
    pub(crate) height: f64,
    pub(crate) is_stacked: bool,
}

// Lengths are in pixels.
const LEFT: f64 = 70.0;
const PLOT_WIDTH: f64 = 680.0;
const PLOT_HEIGHT: f64 = 130.0;
/// The room above a plot, for its title, and below it, for its numbers.
const ABOVE: f64 = 32.0;
const BELOW: f64 = 18.0;
const STACK_HEIGHT: f64 = 48.0;
const KEY_ROW: f64 = 16.0;

/// On a line of so few points, each is marked, since nothing was measured between them.
const MOST_DOTS: usize = 15;

/// Okabe and Ito's colours, which readers with any common colour blindness tell apart, with grey
/// for their faint yellow.
const PALETTE: [&str; Chart::COLOURS] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c8c8c"];

impl Chart {
    /// How many lines of a panel get a colour of their own.
    pub const COLOURS: usize = 8;

    /// The image.
    pub fn svg(&self) -> String {
        let lines = || self.panels.iter().flat_map(|panel| &panel.lines);
        let xs = lines().flat_map(|line| &line.samples).map(|sample| sample.x);
        // A column reaches half a step to each side.
        let reach = if self.stacked.is_empty() { 0.0 } else { 0.5 };
        let across = Axis::over(xs.flat_map(|x| [x - reach, x + reach]), [LEFT, LEFT + PLOT_WIDTH]);
        let x_ticks = across.ticks(8.0, if self.has_whole_x { 1.0 } else { 0.0 });
        let mut top = if self.title.is_empty() { 0.0 } else { 26.0 };
        let mut body = text("heading", "start", [LEFT, 22.0], &self.title);
        for (index, panel) in self.panels.iter().enumerate() {
            let is_stacked = self.stacked.contains(&index);
            let height = if is_stacked {
                STACK_HEIGHT.max(KEY_ROW * panel.lines.len() as f64)
            } else {
                PLOT_HEIGHT
            };
            let frame =
                Frame { left: LEFT, top: top + ABOVE, width: PLOT_WIDTH, height, is_stacked };
            body += &self.panel(panel, &across, &x_ticks, frame);
            top += ABOVE + height + BELOW;
        }
        body += &text("label", "middle", [LEFT + PLOT_WIDTH / 2.0, top + 14.0], &self.x_label);
        let key = lines().map(|line| width(&shortened(&line.name), 11.0)).fold(0.0, f64::max);
        let text_width = width(&self.title, 15.0).max(PLOT_WIDTH + key + 40.0);
        let size = [LEFT + text_width + 12.0, top + 26.0];
        opening(size, include_str!("chart.css")) + &body + "</svg>\n"
    }

    pub(crate) fn panel(
        &self,
        panel: &Panel,
        across: &Axis,
        x_ticks: &[(f64, String)],
        frame: Frame,
    ) -> String {
        let Frame { left, top, .. } = frame;
        let right = left + frame.width;
        let bottom = top + frame.height;
        let up = match panel.range {
            Some(range) => Axis::over(range, [bottom, top]),
            None => {
                let samples = panel.lines.iter().flat_map(|line| &line.samples);
                let ends = samples.flat_map(|sample| sample.band.unwrap_or([sample.y; 2]));
                Axis::over(ends, [bottom, top]).padded()
            }
        };
        let mut out = text("name", "start", [left, top - 9.0], &shortened(&panel.title));
        for (y, label) in up.ticks(if frame.is_stacked { 1.0 } else { 4.0 }, 0.0) {
            out += &format!("<path class=\"grid\" d=\"M{left} {y:.1}H{right}\"/>");
            out += &text("tick", "end", [left - 6.0, y + 4.0], &label);
        }
        for (x, label) in x_ticks {
            out += &format!("<path class=\"rule\" d=\"M{x:.1} {bottom}v4\"/>");
            out += &text("tick", "middle", [*x, bottom + 15.0], label);
        }
        for &place in self.breaks.iter().filter(|place| place.is_finite()) {
            out += &format!(
                "<path class=\"break\" d=\"M{:.1} {top}V{bottom}\"/>",
                across.pixel(place)
            );
        }
        out += &format!("<path class=\"rule\" d=\"M{left} {top}V{bottom}H{right}\"/>\n");
        for (index, line) in panel.lines.iter().enumerate() {
            let colour = PALETTE[index % Self::COLOURS];
            let y = top + 8.0 + KEY_ROW * index as f64;
            out += &format!("<g color=\"{colour}\"><title>{}</title>", escaped(&line.name));
            out += &if frame.is_stacked {
                columns(line, &panel.lines[..index], across, &up)
            } else {
                self.strokes(line, across, &up)
            };
            if index < Self::COLOURS {
                let class = if frame.is_stacked { "swatch" } else { "line" };
                out += &format!("<path class=\"{class}\" d=\"M{} {y}h18\"/>", right + 14.0);
                out += &text("label", "start", [right + 38.0, y + 4.0], &shortened(&line.name));
            }
            out += "</g>\n";
        }
        out
    }

    /// Each unbroken part of a line, over its band.
    fn strokes(&self, line: &Line, across: &Axis, up: &Axis) -> String {
        let is_drawn = |sample: &Sample| sample.x.is_finite() && sample.y.is_finite();
        let side = |sample: &Sample| self.breaks.partition_point(|&place| place < sample.x);
        let is_joined = |a: &Sample, b: &Sample| is_drawn(a) && is_drawn(b) && side(a) == side(b);
        let at = |x: f64, y: f64| format!("{:.1},{:.1} ", across.pixel(x), up.pixel(y));
        let mut out = String::new();
        for part in line.samples.chunk_by(is_joined).filter(|part| is_drawn(&part[0])) {
            let band = |sample: &Sample| sample.band.unwrap_or([sample.y; 2]);
            if part.iter().any(|sample| band(sample)[0] < band(sample)[1]) {
                let lower = part.iter().map(|sample| at(sample.x, band(sample)[0]));
                let upper = part.iter().rev().map(|sample| at(sample.x, band(sample)[1]));
                let outline = String::from_iter(lower.chain(upper));
                out += &format!("<polygon class=\"band\" points=\"{outline}\"/>");
            }
            if part.len() == 1 || line.samples.len() <= MOST_DOTS {
                for sample in part {
                    let (x, y) = (across.pixel(sample.x), up.pixel(sample.y));
                    out += &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"2.5\"/>");
                }
            }
            if part.len() > 1 {
                let points = String::from_iter(part.iter().map(|sample| at(sample.x, sample.y)));
                out += &format!("<polyline class=\"line\" points=\"{points}\"/>");
            }
        }
        out
    }
}

/// A column for each sample of `line`, standing on those of the lines `below`.
fn columns(line: &Line, below: &[Line], across: &Axis, up: &Axis) -> String {
    let reach = match &line.samples[..] {
        [first, second, ..] => (second.x - first.x) / 2.0,
        _ => 0.5,
    };
    let mut path = String::new();
    for (at, sample) in line.samples.iter().enumerate().filter(|(_, sample)| sample.y > 0.0) {
        let floor: f64 =
            below.iter().filter_map(|line| line.samples.get(at)).map(|own| own.y).sum();
        let [left, right] = [sample.x - reach, sample.x + reach].map(|x| across.pixel(x));
        let [bottom, top] = [floor, floor + sample.y].map(|y| up.pixel(y));
        path += &format!("M{left:.1} {bottom:.1}V{top:.1}H{right:.1}V{bottom:.1}Z");
    }
    format!("<path class=\"columns\" d=\"{path}\"/>")
}
