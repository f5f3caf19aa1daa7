//! `bn info` on a network.

use std::io::Write;

use bn_toolkit::Network;
use bn_toolkit::report::NetworkReport;
use bytesize::ByteSize;

use crate::failure::Failure;
use crate::output::Printer;

pub(super) fn print(printer: &Printer, network: &Network) -> Result<(), Failure> {
    let report = NetworkReport::new(network)?;
    printer.print(&report, |out, palette| {
        let memory = match report.memory {
            bytes if bytes < u64::MAX as f64 => ByteSize(bytes as u64).to_string(),
            bytes => format!("{bytes:.1e} B"),
        };
        let rows = [
            ("variables", report.nodes.len().to_string()),
            ("edges", report.directed.len().to_string()),
            ("free parameters", report.parameters.to_string()),
            ("most states", report.max_states.to_string()),
            ("most parents", report.max_parents.to_string()),
            ("engine", report.engine.clone()),
            ("memory", format!("{memory}, for every marginal without findings")),
        ];
        let strong = palette.strong;
        rows.iter()
            .try_for_each(|(name, value)| writeln!(out, "{strong}{name:17}{strong:#}{value}"))
    })
}
