//! Graphviz's input, with the bars as HTML-like labels.

use crate::card::{escaped, moments, percentage, share, worth};
use crate::{Belief, Curve, Finding, Link, LinkKind, Node, Picture, Shape};

pub(crate) fn write(picture: &Picture) -> String {
    let ids = Vec::from_iter(picture.nodes.iter().map(|node| quoted(&node.name)));
    let mut out = String::from(
        "digraph {\n  node [shape=box, style=rounded, fontname=Helvetica];\n  edge [fontname=Helvetica];\n",
    );
    for (node, id) in picture.nodes.iter().zip(&ids) {
        let style = match (node.shape, node.finding) {
            (Shape::Chance, None) => "",
            (Shape::Chance, Some(_)) => ", style=\"rounded,filled\", fillcolor=\"#ffe9b8\"",
            (Shape::Decision, None) => ", style=filled, fillcolor=\"#d9f2e1\"",
            (Shape::Decision, Some(_)) => ", style=filled, fillcolor=\"#ffe9b8\"",
            (Shape::Utility, _) => ", shape=hexagon, style=filled, fillcolor=\"#fde7e4\"",
        };
        out += &format!("  {id} [label=<{}>{style}];\n", label(node));
    }
    for link in &picture.links {
        out += &format!("  {} -> {} [{}];\n", ids[link.from], ids[link.to], attributes(link));
    }
    out + "}\n"
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Graphviz expands `\N` and the like inside a label.
fn text(text: &str) -> String {
    escaped(text).replace('\\', "\\\\")
}

fn label(node: &Node) -> String {
    let mark = node.finding.map_or("", Finding::mark);
    let name = format!("<b>{} {mark}</b>", text(&node.shown()));
    let bar = |p: f64| "█".repeat((10.0 * share(p)).round() as usize);
    let row = |name: &str, p: f64, last: String| {
        let cells = [text(name), text(&percentage(p)), last];
        format!("<tr>{}</tr>", cells.map(|cell| format!("<td align=\"left\">{cell}</td>")).concat())
    };
    let whole = |content: &str| format!("<tr><td colspan=\"3\">{content}</td></tr>");
    let rows: String = match &node.belief {
        Belief::None => return name,
        Belief::States(states) => states.iter().map(|(state, p)| row(state, *p, bar(*p))).collect(),
        Belief::Options(options) => {
            let mut rows = String::new();
            for option in options {
                let expected = option.expected_utility.map(worth).unwrap_or_default();
                rows += &row(&option.name, option.probability, expected);
            }
            rows
        }
        Belief::Worth { mean, .. } => whole(&worth(*mean)),
        Belief::Continuous(densities) => {
            let mut rows = String::new();
            for density in densities {
                rows += &whole(&moments(density));
                if let Some(curve) = &density.curve {
                    rows += &whole(&sparkline(curve));
                }
            }
            rows
        }
    };
    format!("<table border=\"0\">{}{rows}</table>", whole(&name))
}

/// A curve in block characters, since a label cannot hold a path.
fn sparkline(curve: &Curve) -> String {
    const BLOCKS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    const LONGEST: usize = 18;
    let shares = curve.shares();
    let bins_per_block = shares.len().div_ceil(LONGEST).max(1);
    let block = |bins: &[f64]| {
        let highest = bins.iter().copied().fold(0.0, f64::max);
        BLOCKS[(highest * (BLOCKS.len() - 1) as f64).round() as usize]
    };
    shares.chunks(bins_per_block).map(block).collect()
}

fn attributes(link: &Link) -> String {
    let style = match link.kind {
        LinkKind::Given => "",
        LinkKind::Compelled { .. } => ", color=\"#c2410c\"",
        LinkKind::Undirected => ", dir=none, style=dashed",
        LinkKind::Symmetric => ", dir=none",
        LinkKind::Cut => ", style=dotted, color=gray",
        LinkKind::Informs => ", style=dashed, color=\"#2f7d4f\"",
        LinkKind::Temporal => ", color=\"#8b3fb5\"",
        LinkKind::Bidirected => ", dir=both, style=dashed, color=\"#b42363\"",
        LinkKind::PartlyDirected => ", dir=both, arrowtail=odot",
        LinkKind::Nondirected => ", dir=both, arrowtail=odot, arrowhead=odot",
        LinkKind::PartlyUndirected => ", arrowhead=odot",
    };
    format!("label={}, penwidth={:.1}{style}", quoted(&link.caption()), link.thickness())
}
