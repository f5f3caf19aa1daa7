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

pub(crate) fn svg(lines: &[Line]) -> String {
    const LEFT: f64 = 220.0;
    let x = |ratio| (LEFT + 520.0 * place(ratio)).round();
    let height = 56 + 15 * lines.len();
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="820" height="{height}" font-family="sans-serif" font-size="11">"#
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        r#"<text x="410" y="16" text-anchor="middle">The rival's cost over ours. A black mark is the target; an orange bar misses it.</text>"#.into(),
    ];
    for tick in TICKS {
        let x = x(tick);
        parts.push(format!(r#"<path d="M{x} 42V{height}" stroke="lightgray"/>"#));
        parts.push(format!(r#"<text x="{x}" y="38" text-anchor="middle">{tick}x</text>"#));
    }
    for (line, y) in lines.iter().zip((46..).step_by(15)) {
        let (name, base) = (line.name.replace('&', "&amp;").replace('<', "&lt;"), y + 10);
        parts.push(format!(
            r#"<text x="{}" y="{base}" text-anchor="end">{name}</text>"#,
            LEFT - 8.0
        ));
        if let Some(ratio) = line.ratio {
            let colour = if line.is_missed() { "darkorange" } else { "steelblue" };
            parts.push(format!(
                r#"<path d="M{} {y}H{}v11H{0}z" fill="{colour}"/>"#,
                x(1.0),
                x(ratio)
            ));
            let end = x(ratio.max(line.target.unwrap_or(0.0)).max(1.0)) + 6.0;
            parts.push(format!(r#"<text x="{end}" y="{base}">{}</text>"#, times(ratio)));
        }
        let mark =
            |at| format!(r#"<path d="M{at} {}v13" stroke="black" stroke-width="2"/>"#, y - 1);
        parts.extend(line.target.map(x).map(mark));
    }
    parts.join("\n") + "\n</svg>\n"
}
