//! `bn info` for a graph.

use std::io::{self, Write};

use bn_toolkit::report::{GraphReport, MixedGraphReport, some_names};
use bn_toolkit::structure::{AnyGraph, MixedEdge};

use crate::failure::Failure;
use crate::output::style::Palette;
use crate::output::{Out, Printer};

pub(super) fn print(printer: &Printer, graph: &AnyGraph) -> Result<(), Failure> {
    let text = |out: &mut Out, palette| write_rows(out, &rows(graph), palette);
    match graph {
        AnyGraph::Plain(graph) => printer.print(&GraphReport(graph), text),
        AnyGraph::Mixed(graph) => printer.print(&MixedGraphReport(graph), text),
    }
}

/// Each heading, and what stands beside it.
fn rows(graph: &AnyGraph) -> Vec<(String, String)> {
    let mut rows = vec![("nodes".into(), graph.names().len().to_string())];
    match graph {
        AnyGraph::Plain(graph) => {
            rows.push(("directed edges".into(), graph.directed_edges().count().to_string()));
            rows.push(("undirected edges".into(), graph.undirected_edges().count().to_string()));
        }
        AnyGraph::Mixed(graph) => {
            let kind = if graph.is_pag() { "PAG" } else { "causal diagram" };
            rows.insert(0, ("kind".into(), kind.into()));
            for (kind, marks) in MixedEdge::KINDS {
                let count = graph.edges().filter(|edge| edge.marks == marks).count();
                if count > 0 {
                    rows.push((format!("{} edges", kind.replace('_', " ")), count.to_string()));
                }
            }
        }
    }
    for role in graph.roles().in_use() {
        let names: Vec<_> = graph.roles().nodes(role).map(|v| &graph.names()[v]).collect();
        rows.push((role.name().into(), some_names(&names)));
    }
    rows
}

fn write_rows(out: &mut Out, rows: &[(String, String)], palette: Palette) -> io::Result<()> {
    let strong = palette.strong;
    let width = rows.iter().map(|(heading, _)| heading.len()).max().unwrap_or(0);
    for (heading, value) in rows {
        writeln!(out, "{strong}{heading:<width$}  {strong:#}{value}")?;
    }
    Ok(())
}
