//! `bn info` for a graph.

use std::io::Write;

use bn_toolkit::report::GraphReport;
use bn_toolkit::structure::Pdag;

use crate::failure::Failure;
use crate::output::Printer;

pub(super) fn print(printer: &Printer, graph: &Pdag) -> Result<(), Failure> {
    printer.print(&GraphReport(graph), |out, palette| {
        let strong = palette.strong;
        let counts = [
            ("nodes", graph.node_count()),
            ("directed edges", graph.directed_edges().count()),
            ("undirected edges", graph.undirected_edges().count()),
        ];
        counts
            .iter()
            .try_for_each(|(what, count)| writeln!(out, "{strong}{what:<18}{strong:#}{count}"))
    })
}
