//! `bn blanket`.

use std::io::Write;

use bn_toolkit::causal::node;
use bn_toolkit::report::BlanketReport;

use crate::failure::Failure;
use crate::graph_input::GraphFile;
use crate::output::Output;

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
    let (printer, dag) = (args.output.printer()?, args.file.class()?.dag());
    let report = BlanketReport::new(&dag, node(dag.as_pdag(), &args.node)?);
    if report.blanket.is_empty() {
        let _ = writeln!(
            std::io::stderr(),
            "note: `{}` has no edge, so its blanket is empty",
            args.node
        );
    }
    printer
        .print(&report, |out, _| report.blanket.iter().try_for_each(|name| writeln!(out, "{name}")))
}
