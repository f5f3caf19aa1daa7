//! A node as SVG.

use super::rectangle;
use crate::card::{
    BAR, DENSITY, HEAD, LINE, PAD, PEAK, POINT, ROW, VALUE, WORTH, escaped, is_extreme, moments,
    number, percentage, share, shortened, worth,
};
use crate::layout::Point;
use crate::{Belief, Choice, Density, Finding, Node, Shape};

pub(super) fn card(node: &Node, size @ [width, _]: Point) -> String {
    let finding = node.finding.map_or("open", Finding::class);
    let class = match node.shape {
        Shape::Chance => finding.to_owned(),
        Shape::Decision => format!("decision {finding}"),
        Shape::Utility => "utility".to_owned(),
    };
    let rounding = |radius| if node.shape == Shape::Decision { 0 } else { radius };
    let label = node.label.as_ref().map(|label| format!(": {label}")).unwrap_or_default();
    let mut out =
        format!("<g class=\"{class}\"><title>{}</title>", escaped(&(node.name.clone() + &label)));
    if node.shape == Shape::Utility {
        return out + &hexagon(node, size) + "</g>";
    } else if node.belief == Belief::None {
        out += &rectangle("box bare", [0.0; 2], size, rounding(14));
        return out + &heading(node, "middle", [width / 2.0, 19.0]) + "</g>";
    }
    out += &rectangle("box", [0.0; 2], size, rounding(5));
    let head = HEAD + node.extra_heading();
    out += &rectangle("head", [1.0; 2], [width - 2.0, head - 1.0], rounding(4));
    out += &heading(node, "start", [PAD, 17.0]);
    if let Some(finding) = node.finding {
        out += &text("mark", "end", [width - PAD, 16.0], finding.mark());
    }
    let top = head + 3.0;
    match &node.belief {
        Belief::None | Belief::Worth { .. } => {}
        Belief::Options(options) => out += &option_rows(options, width, top),
        Belief::States(states) => {
            for (row, (state, probability)) in states.iter().enumerate() {
                out += &state_row(state, *probability, None, width, top + ROW * row as f64);
            }
        }
        Belief::Continuous(densities) => {
            for (row, density) in densities.iter().enumerate() {
                out += &density_plot(density, width, top + DENSITY * row as f64);
            }
        }
    }
    out + "</g>"
}

/// The space keeps neighbouring texts apart when they are copied or read aloud.
fn text(class: &str, anchor: &str, at: Point, content: &str) -> String {
    format!(" {}", super::text(class, anchor, at, content))
}

/// The name, on as many lines as it takes.
fn heading(node: &Node, anchor: &str, [x, y]: Point) -> String {
    let mut content = String::new();
    for (index, line) in node.heading().iter().enumerate() {
        content += &match index {
            0 => escaped(line),
            _ => format!(" <tspan x=\"{x:.0}\" dy=\"{LINE}\">{}</tspan>", escaped(line)),
        };
    }
    format!(
        "<text class=\"name\" text-anchor=\"{anchor}\" x=\"{x:.0}\" y=\"{y:.0}\">{content}</text>"
    )
}

fn hexagon(node: &Node, [width, height]: Point) -> String {
    let (right, middle) = (width - POINT, height / 2.0);
    let mut out = format!(
        "<path class=\"box\" d=\"M0 {middle}L{POINT} 0H{right}L{width} {middle}L{right} {height}H{POINT}Z\"/>"
    );
    let below_name = |class, y, content: &str| {
        text(class, "middle", [width / 2.0, y + node.extra_heading()], content)
    };
    let Belief::Worth { mean, total } = node.belief else {
        return out + &heading(node, "middle", [width / 2.0, 19.0]);
    };
    out += &heading(node, "middle", [width / 2.0, 17.0]);
    out += &below_name("value", 33.0, &worth(mean));
    if let Some(total) = total {
        out += &below_name("axis", 46.0, &format!("total {}", worth(total)));
    }
    out
}

/// The greatest expected utility is in bold.
fn option_rows(options: &[Choice], width: f64, top: f64) -> String {
    let worths = options.iter().filter_map(|option| option.expected_utility);
    let best = worths.fold(f64::NEG_INFINITY, f64::max);
    let mut out = String::new();
    for (row, option) in options.iter().enumerate() {
        let top = top + ROW * row as f64;
        let class = if option.expected_utility == Some(best) { "value best" } else { "value" };
        let shown = option.expected_utility.map(worth).unwrap_or_default();
        let last_column = text(class, "end", [width - PAD, top + 12.0], &shown);
        out += &state_row(&option.name, option.probability, Some(&last_column), width, top);
    }
    out
}

/// `last_column` is the markup of an option's expected utility.
fn state_row(
    state: &str,
    probability: f64,
    last_column: Option<&str>,
    width: f64,
    top: f64,
) -> String {
    let shown = shortened(state);
    let right = width - PAD - if last_column.is_some() { WORTH } else { 0.0 };
    let bar = [right - VALUE - BAR, top + 3.0];
    let mut out = format!("<g class=\"state\" data-p=\"{probability:.12e}\">");
    if is_extreme(probability) {
        out += &format!("<title>{}: {}</title>", escaped(state), in_full(probability));
    } else if shown != state {
        out += &format!("<title>{}</title>", escaped(state));
    }
    out += &rectangle("row", [2.0, top], [width - 4.0, ROW], 3);
    out += &text("label", "start", [PAD, top + 12.0], &shown);
    out += &rectangle("track", bar, [BAR, 11.0], 0);
    out += &rectangle("bar", bar, [BAR * share(probability), 11.0], 0);
    out += &text("value", "end", [right, top + 12.0], &percentage(probability));
    out + last_column.unwrap_or_default() + "</g>"
}

/// A probability with all the digits that tell it from 0 or from 1.
fn in_full(probability: f64) -> String {
    if probability < 0.5 {
        format!("{probability:.3e}")
    } else {
        format!("1 − {:.3e}", 1.0 - probability)
    }
}

/// The moments over the curve, or over a spike if the value is known.
fn density_plot(density: &Density, width: f64, top: f64) -> String {
    let plot_width = width - 2.0 * PAD;
    let base = top + ROW + PEAK;
    let mut out = text("moments", "middle", [width / 2.0, top + 12.0], &moments(density));
    out += &rectangle("track", [PAD, base - PEAK], [plot_width, PEAK], 0);
    if let Some(curve) = &density.curve {
        let bin_width = plot_width / curve.heights.len() as f64;
        let mut path = format!("M{PAD} {base}");
        for (bin, share) in curve.shares().into_iter().enumerate() {
            let x = PAD + bin_width * (bin as f64 + 0.5);
            path += &format!("L{x:.1} {:.1}", base - PEAK * share);
        }
        out += &format!("<path class=\"bar\" d=\"{path}L{} {base}Z\"/>", width - PAD);
        out += &text("axis", "start", [PAD, base + 10.0], &number(curve.low));
        out += &text("axis", "end", [width - PAD, base + 10.0], &number(curve.high));
    } else if density.deviation == 0.0 {
        out += &rectangle("bar", [width / 2.0 - 1.0, base - PEAK], [2.0, PEAK], 0);
    }
    out
}
