//! Ratios as bars on a logarithmic scale, with a mark at each target.

use crate::report::{Line, times};

const TICKS: [f64; 5] = [0.1, 1.0, 10.0, 100.0, 1000.0];
const COLUMNS: usize = 24;

/// Where a ratio falls between the first tick and the last, from 0 to 1.
fn place(ratio: f64) -> f64 {
    ((ratio.log10() + 1.0) / 4.0).clamp(0.0, 1.0)
}

pub(crate) fn text_axis() -> String {
    TICKS.map(|tick| format!("{tick:<0$}", COLUMNS / 4)).concat().trim_end().into()
}

pub(crate) fn text_bar(line: &Line) -> String {
    let column = |ratio| (place(ratio) * COLUMNS as f64).round() as usize;
    let cell = |i| match line.ratio.is_some_and(|ratio| i <= column(ratio)) {
        _ if line.target.map(column) == Some(i) => '|',
        true => '█',
        false => ' ',
    };
    (0..text_axis().len()).map(cell).collect()
}

/// The ratios of one kind of work.
pub(crate) struct Bar {
    pub(crate) name: &'static str,
    pub(crate) mean: f64,
    pub(crate) least: f64,
    pub(crate) most: f64,
}

pub(crate) fn svg(bars: &[Bar]) -> String {
    const LEFT: f64 = 330.0;
    const ROW: usize = 22;
    let x = |ratio| (LEFT + 440.0 * place(ratio)).round();
    let height = 56 + ROW * bars.len();
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="840" height="{height}" font-family="sans-serif" font-size="12">"#
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        r#"<text x="420" y="16" text-anchor="middle">Times as fast as the fastest peer: the geometric mean, on a line from the least to the most</text>"#.into(),
    ];
    for tick in TICKS {
        let (x, colour) = (x(tick), if tick == 1.0 { "black" } else { "lightgray" });
        parts.push(format!(r#"<path d="M{x} 42V{height}" stroke="{colour}"/>"#));
        parts.push(format!(r#"<text x="{x}" y="38" text-anchor="middle">{tick}x</text>"#));
    }
    for (bar, y) in bars.iter().zip((56..).step_by(ROW)) {
        let [least, mean, most] = [bar.least, bar.mean, bar.most].map(x);
        let base = y + 4;
        parts.extend([
            format!(r#"<text x="{}" y="{base}" text-anchor="end">{}</text>"#, LEFT - 8.0, bar.name),
            format!(r#"<path d="M{least} {y}H{most}" stroke="steelblue" stroke-width="2"/>"#),
            format!(r#"<circle cx="{mean}" cy="{y}" r="5" fill="steelblue"/>"#),
            format!(r#"<text x="830" y="{base}" text-anchor="end">{}</text>"#, times(bar.mean)),
        ]);
    }
    parts.join("\n") + "\n</svg>\n"
}
