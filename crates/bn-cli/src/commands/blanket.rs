//! `bn blanket`.

use std::io::Write;

use bn_toolkit::separation::{blanket, blanket_note};

use crate::args::graph::GraphFile;
use crate::failure::Failure;
use crate::output::{Output, notes};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    file: GraphFile,

    /// The node whose blanket is wanted
    #[arg(help_heading = None)]
    node: String,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let graph = args.file.read_any()?;
    let report = blanket(&graph, &args.node).map_err(|error| args.file.failure(error))?;
    notes(blanket_note(&graph));
    if report.blanket.is_empty() {
        notes([format!("`{}` depends on no observed node, so its blanket is empty", args.node)]);
    }
    printer
        .print(&report, |out, _| report.blanket.iter().try_for_each(|name| writeln!(out, "{name}")))
}
