//! A node's text, and the room that it takes.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::{Belief, Density, Finding, Node, Shape};

// Lengths are in pixels.
/// The margin at each side of a card.
pub(crate) const PAD: f64 = 8.0;
/// The height of the name's strip.
pub(crate) const HEAD: f64 = 24.0;
/// The height of a line of text.
pub(crate) const ROW: f64 = 17.0;
/// The width of a full bar.
pub(crate) const BAR: f64 = 52.0;
/// Room for `0.0012%`.
pub(crate) const VALUE: f64 = 56.0;
/// The height of each further line of a name.
pub(crate) const LINE: f64 = 14.0;
/// Room for an expected utility.
pub(crate) const WORTH: f64 = 62.0;
/// How far a hexagon's points stick out.
pub(crate) const POINT: f64 = 14.0;
/// The height of a density's peak.
pub(crate) const PEAK: f64 = 30.0;
/// The height of a density: its moments, its curve, and the ends of its axis.
pub(crate) const DENSITY: f64 = ROW + PEAK + 13.0;

/// The width and the height, which no belief or finding changes.
pub(crate) fn size(node: &Node) -> [f64; 2] {
    /// Room for a finding's mark.
    const MARK: f64 = 20.0;
    /// Room for the longest mean and deviation.
    const MOMENTS: f64 = 160.0;
    /// How much wider bold text is.
    const BOLD: f64 = 1.14;
    const NARROWEST: f64 = 44.0;
    const FOOT: f64 = 6.0;
    let name = BOLD * node.heading().iter().map(|line| width(line, 12.0)).fold(0.0, f64::max);
    let head = HEAD + node.extra_heading();
    let points = if node.shape == Shape::Utility { POINT } else { 0.0 };
    let [body_width, body_height] = match &node.belief {
        Belief::None => return [(name + 3.0 * PAD + points).max(NARROWEST).ceil(), head + FOOT],
        Belief::States(states) => rows_size(states.iter().map(|(state, _)| state)),
        Belief::Options(options) => {
            let [width, height] = rows_size(options.iter().map(|option| &option.name));
            [width + WORTH, height]
        }
        Belief::Worth { total: None, .. } => [WORTH + 2.0 * POINT, ROW - FOOT],
        Belief::Worth { total: Some(_), .. } => [WORTH + 2.0 * POINT, 2.0 * ROW - FOOT - 3.0],
        Belief::Continuous(densities) => [MOMENTS, DENSITY * densities.len() as f64],
    };
    [(body_width.max(name + MARK) + 2.0 * PAD).ceil(), head + body_height + FOOT]
}

/// The room for a bar and a percentage beside each name.
fn rows_size<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> [f64; 2] {
    let height = ROW * names.len() as f64;
    let widest = names.map(|name| width(&shortened(name), 11.0)).fold(0.0, f64::max);
    [widest + PAD + BAR + VALUE, height]
}

/// The reader's font is unknown, so this errs on the wide side of the common sans-serif ones.
pub(crate) fn width(text: &str, size: f64) -> f64 {
    let em = |c: char| match c {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | ' ' => 0.34,
        'f' | 'r' | 't' | '-' | '(' | ')' | '[' | ']' | '/' => 0.44,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 1.0,
        'a'..='z' | '0'..='9' | '_' => 0.64,
        'A'..='Z' => 0.77,
        _ => [0.0, 0.9, 1.3][c.width().unwrap_or(1).min(2)],
    };
    size * text.chars().map(em).sum::<f64>()
}

/// A text too long for any picture ends in an ellipsis. Its tooltip has all of it.
pub(crate) fn shortened(text: &str) -> Cow<'_, str> {
    const LONGEST: usize = 64;
    text.char_indices()
        .nth(LONGEST)
        .map_or(text.into(), |(at, _)| format!("{}…", &text[..at]).into())
}

impl Node {
    pub(crate) fn shown(&self) -> Cow<'_, str> {
        shortened(self.label.as_ref().unwrap_or(&self.name))
    }

    /// The lines of its label or name, which is broken at spaces.
    pub(crate) fn heading(&self) -> Vec<String> {
        /// About the width of a card's bars, so that a long label does not widen it.
        const COLUMNS: usize = 26;
        const MAX_LINES: usize = 5;
        let mut lines: Vec<String> = Vec::new();
        for word in self.label.as_ref().unwrap_or(&self.name).split_whitespace() {
            let is_last = lines.len() == MAX_LINES;
            match lines.last_mut() {
                Some(line) if is_last || line.width() + word.width() < COLUMNS => {
                    line.push(' ');
                    line.push_str(word);
                }
                _ => lines.push(word.to_owned()),
            }
        }
        lines.iter().map(|line| shortened(line).into_owned()).collect()
    }

    /// The height of its heading's lines after the first.
    pub(crate) fn extra_heading(&self) -> f64 {
        LINE * self.heading().len().saturating_sub(1) as f64
    }
}

impl Finding {
    /// Its class in SVG.
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Observed => "observed",
            Self::Weighted => "weighted",
            Self::Intervened => "intervened",
        }
    }

    /// What tells it apart without colour.
    pub(crate) fn mark(self) -> &'static str {
        match self {
            Self::Observed => "●",
            Self::Weighted => "◐",
            Self::Intervened => "do",
        }
    }
}

/// The nearest number from 0 to 1, and 0 for NaN.
pub(crate) fn share(number: f64) -> f64 {
    if number > 0.0 { number.min(1.0) } else { 0.0 }
}

/// What rounding leaves of a certainty is above this.
const CERTAIN: f64 = 0.999_999_999_999;

/// Whether one decimal of a percentage would make it look impossible or certain.
pub(crate) fn is_extreme(probability: f64) -> bool {
    probability > 0.0 && probability < CERTAIN && !(0.0005..0.9995).contains(&probability)
}

/// Nothing possible shows as 0, and nothing uncertain as 100. A rare state keeps its leading digits.
pub(crate) fn percentage(probability: f64) -> String {
    let percent = 100.0 * share(probability);
    match share(probability) {
        0.0 => "0%".into(),
        ..1e-11 => format!("{percent:.0e}%"),
        ..1e-5 => format!("{percent:.1e}%"),
        ..0.995e-4 => format!("{percent:.4}%"),
        ..0.995e-3 => format!("{percent:.3}%"),
        ..0.995e-2 => format!("{percent:.2}%"),
        ..0.9995 => format!("{percent:.1}%"),
        ..0.99995 => format!("{percent:.2}%"),
        ..0.999_995 => format!("{percent:.3}%"),
        ..CERTAIN => "≈100%".into(),
        _ => "100%".into(),
    }
}

/// The mean and the standard deviation.
pub(crate) fn moments(density: &Density) -> String {
    if density.deviation == 0.0 {
        return number(density.mean);
    }
    format!("{} ± {}", number(density.mean), number(density.deviation))
}

/// About four significant digits.
pub(crate) fn number(x: f64) -> String {
    match x.abs() {
        0.0 => "0".into(),
        size @ 1e-2..1e5 => {
            let decimals = (3.0 - size.log10().floor()).max(0.0) as usize;
            format!("{x:.decimals$}")
        }
        _ => format!("{x:.2e}"),
    }
}

/// An expected utility, to about five significant digits and without idle zeros.
pub(crate) fn worth(x: f64) -> String {
    match x.abs() {
        size @ 1e-2..1e8 => {
            let decimals = (4.0 - size.log10().floor()).max(0.0) as usize;
            let text = format!("{x:.decimals$}");
            if decimals == 0 {
                text
            } else {
                text.trim_end_matches('0').trim_end_matches('.').into()
            }
        }
        _ => number(x),
    }
}

/// Text for XML or HTML, without the characters that XML cannot hold.
pub(crate) fn escaped(text: &str) -> String {
    let is_barred = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.replace(is_barred, " ")).into_owned()
}
