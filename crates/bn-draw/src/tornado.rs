//! Tornado diagrams: how far each of some inputs can move one number.

use crate::axis::Axis;
use crate::card::{escaped, width};
use crate::svg::{opening, text};

/// A bar for each input, from the number as it is to what it becomes at each end of the input's range.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tornado {
    /// What stands above it.
    pub title: String,
    /// A smaller line under that.
    pub subtitle: String,
    /// What the axis measures.
    pub x_label: String,
    /// The number with every input as it is.
    pub base: Labelled,
    /// From the top down.
    pub bars: Vec<Bar>,
}

/// A number, and how it is written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labelled {
    /// It places the mark.
    pub value: f64,
    /// It stands beside the mark.
    pub text: String,
}

/// One input of a [`Tornado`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bar {
    /// What the input is.
    pub name: String,
    /// Smaller text under the name.
    pub detail: String,
    /// The low and the high end of its range.
    pub range: [String; 2],
    /// The number at each end, if it has a value there.
    pub ends: [Option<Labelled>; 2],
}

// Lengths are in pixels.
const MARGIN: f64 = 14.0;
const WIDEST_NAME: f64 = 290.0;
const PLOT: f64 = 400.0;
const LINE: f64 = 13.0;
const THICKNESS: f64 = 16.0;
/// The room above and below each row's text.
const GAP: f64 = 6.0;

/// The class and the key of the low end, and of the high one.
const SIDES: [(&str, &str); 2] = [("low", "at the low end"), ("high", "at the high end")];

impl Tornado {
    /// The image.
    pub fn svg(&self) -> String {
        let widest = |texts: &mut dyn Iterator<Item = &String>| {
            texts.map(|text| width(text, 11.0)).fold(0.0, f64::max)
        };
        let names = widest(&mut self.bars.iter().flat_map(|bar| [&bar.name, &bar.detail]));
        let ranges = Vec::from_iter(self.bars.iter().map(|bar| bar.range.join(" – ")));
        let range_left = MARGIN + names.clamp(60.0, WIDEST_NAME) + 10.0;
        let left = range_left + widest(&mut ranges.iter());
        let ends = || self.bars.iter().flat_map(|bar| bar.ends.iter().flatten());
        let room = widest(&mut ends().map(|end| &end.text)) + 8.0;
        let right = left + PLOT;
        let values = ends().map(|end| end.value).chain([self.base.value]);
        let axis = Axis::over(values, [left + room, right - room]);

        let mut out = String::new();
        let mut y = 6.0;
        for (class, size, content) in
            [("title", 15.0, &self.title), ("faint", 10.0, &self.subtitle)]
        {
            for line in wrapped(content, size, right - MARGIN) {
                y += size + 5.0;
                out += &text(class, "start", [MARGIN, y], &line);
            }
        }
        let top = y + 32.0;
        let base = axis.pixel(self.base.value);
        out += &text("strong", "start", [MARGIN, top - 7.0], "Parameter");
        out += &text("strong", "start", [range_left, top - 7.0], "Range");
        out += &text("strong", "middle", [base, top - 7.0], &format!("now {}", self.base.text));
        let mut rows = String::new();
        let mut bottom = top;
        for (index, (bar, range)) in self.bars.iter().zip(&ranges).enumerate() {
            let (label, height) = bar.label(bottom);
            if index % 2 == 0 {
                out += &rectangle("stripe", [MARGIN - 4.0, right], bottom, height);
            }
            let middle = bottom + height / 2.0;
            rows += &format!(
                "<g><title>{}</title>{label}",
                escaped(&format!("{} {}", bar.name, bar.detail))
            );
            rows += &text("faint", "start", [range_left, middle + 4.0], range);
            rows += &(bar.drawn(&axis, base, middle) + "</g>\n");
            bottom += height;
        }
        for (x, label) in axis.ticks(4.0, 0.0) {
            out += &format!("<path class=\"guide\" d=\"M{x:.1} {top}V{}\"/>", bottom + 4.0);
            out += &text("faint", "middle", [x, bottom + 16.0], &label);
        }
        out += &rows;
        out += &format!(
            "<path class=\"spine\" d=\"M{base:.1} {}V{bottom}M{left} {bottom}H{right}\"/>",
            top - 3.0
        );
        out += &text("plain", "middle", [left + PLOT / 2.0, bottom + 33.0], &self.x_label);
        for (index, (class, key)) in SIDES.into_iter().enumerate() {
            let y = bottom + 10.0 + 15.0 * index as f64;
            out += &rectangle(class, [MARGIN, MARGIN + 14.0], y, 10.0);
            out += &text("plain", "start", [MARGIN + 20.0, y + 9.0], key);
        }
        opening([right + MARGIN, bottom + 46.0], include_str!("tornado.css")) + &out + "</svg>\n"
    }
}

impl Bar {
    /// The name and the detail of a row that starts at `top`, and the row's height.
    fn label(&self, top: f64) -> (String, f64) {
        let mut out = String::new();
        let mut y = top + GAP;
        for (class, size, content) in [("plain", 11.0, &self.name), ("faint", 10.0, &self.detail)] {
            for line in wrapped(content, size, WIDEST_NAME) {
                y += LINE;
                out += &text(class, "start", [MARGIN, y - 3.0], &line);
            }
        }
        (out, (y + GAP - top).max(THICKNESS + GAP))
    }

    fn drawn(&self, axis: &Axis, base: f64, middle: f64) -> String {
        let mut ends = Vec::new();
        for (end, (class, _)) in self.ends.iter().zip(SIDES) {
            ends.extend(end.as_ref().map(|end| (axis.pixel(end.value), class, &end.text)));
        }
        // If both lie on one side, the shorter is drawn over the longer, and is labelled opposite.
        ends.sort_by(|a, b| (b.0 - base).abs().total_cmp(&(a.0 - base).abs()));
        let mut is_right = ends.first().is_some_and(|longest| longest.0 >= base);
        let mut out = String::new();
        for (x, class, label) in ends {
            let span = [x.min(base), x.max(base)];
            out += &rectangle(class, span, middle - THICKNESS / 2.0, THICKNESS);
            let (anchor, x) =
                if is_right { ("start", span[1] + 4.0) } else { ("end", span[0] - 4.0) };
            out += &text(&format!("at-{class}"), anchor, [x, middle + 4.0], label);
            is_right = !is_right;
        }
        out
    }
}

fn rectangle(class: &str, [left, right]: [f64; 2], top: f64, height: f64) -> String {
    let width = right - left;
    format!(
        "<rect class=\"{class}\" x=\"{left:.1}\" y=\"{top:.1}\" width=\"{width:.1}\" height=\"{height:.1}\"/>"
    )
}

/// Lines no wider than `room`, broken at spaces where there are any. A very long text is cut short.
fn wrapped(content: &str, size: f64, room: f64) -> Vec<String> {
    const MOST_LINES: usize = 4;
    let mut lines = Vec::new();
    let mut rest = content.trim();
    while !rest.is_empty() {
        if lines.len() == MOST_LINES {
            lines[MOST_LINES - 1] += "…";
            break;
        }
        let mut ends = rest.char_indices().map(|(at, c)| at + c.len_utf8());
        let first = ends.next().unwrap_or(rest.len());
        let fitting =
            ends.take_while(|&end| width(&rest[..end], size) <= room).last().unwrap_or(first);
        let space = rest[..fitting].rfind(", ").map(|at| at + 1).or(rest[..fitting].rfind(' '));
        let end = if fitting == rest.len() { fitting } else { space.unwrap_or(fitting) };
        lines.push(rest[..end].to_owned());
        rest = rest[end..].trim_start();
    }
    lines
}
