//! Writing DOT and dagitty.

use std::io::{self, Write};

use bn_structure::{Mark, MixedEdge, Names, Role};

use super::Dialect;
use crate::graph::flags;
use crate::graph::written::Written;

/// Writes every node, then every edge. Names are always quoted, so none is a keyword or HTML.
pub(in crate::graph) fn write(
    graph: &impl Written,
    names: &Names,
    dialect: Dialect,
    out: &mut (impl Write + ?Sized),
) -> io::Result<()> {
    let quote = |name: &str| format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""));
    let quoted: Vec<_> = names.iter().map(quote).collect();
    let has_undirected = || graph.marked_edges().any(|edge| edge.marks == [Mark::Tail; 2]);
    let keyword = match dialect {
        Dialect::Dot => "digraph",
        Dialect::Dagitty if graph.is_pag() => "pag",
        Dialect::Dagitty if has_undirected() => "pdag",
        Dialect::Dagitty => "dag",
    };
    writeln!(out, "{keyword} {{")?;
    if dialect == Dialect::Dot && graph.is_pag() {
        writeln!(out, "  pag=true")?;
    }
    for (node, name) in quoted.iter().enumerate() {
        let attributes = match dialect {
            Dialect::Dot => dot_attributes(graph, node, name),
            Dialect::Dagitty => flags::listed(graph.roles(), node),
        };
        if attributes.is_empty() {
            writeln!(out, "  {name}")?;
        } else {
            writeln!(out, "  {name} [{attributes}]")?;
        }
    }
    for edge in graph.marked_edges() {
        let [a, b] = edge.nodes.map(|node| &quoted[node]);
        match dialect {
            Dialect::Dot => writeln!(out, "  {a} -> {b}{}", dot_ends(edge))?,
            Dialect::Dagitty => writeln!(out, "  {a} {} {b}", edge.symbol().replace('o', "@"))?,
        }
    }
    writeln!(out, "}}")
}

/// The attributes that draw an edge's marks.
fn dot_ends(edge: MixedEdge) -> String {
    let shape = |mark| match mark {
        Mark::Tail => "none",
        Mark::Circle => "odot",
        Mark::Arrow => "normal",
    };
    match edge.marks {
        [Mark::Tail, Mark::Arrow] => String::new(),
        [Mark::Tail, Mark::Tail] => " [dir=none]".into(),
        [Mark::Arrow, Mark::Arrow] => " [dir=both]".into(),
        [tail, head] => {
            format!(" [dir=both, arrowtail={}, arrowhead={}]", shape(tail), shape(head))
        }
    }
}

/// Graphviz keeps attributes that it does not know, and so the roles.
fn dot_attributes(graph: &impl Written, node: usize, quoted_name: &str) -> String {
    let mut attributes = Vec::new();
    // Graphviz draws `&lt;` as `<`.
    if quoted_name.contains('&') {
        attributes.push(format!("label={}", quoted_name.replace('&', "&amp;")));
    }
    attributes.extend(graph.roles().of(node).map(|role| format!("{}=true", role.name())));
    if graph.roles().has(node, Role::Latent) {
        attributes.push("style=dashed".into());
    }
    attributes.join(", ")
}

/// The nearest name that dagitty takes.
pub(crate) fn legal_in_dagitty(name: &str) -> String {
    match name {
        "node" | "graph" => format!("{name}_"),
        _ => name.replace('\\', "_"),
    }
}
