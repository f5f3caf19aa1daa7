//! `bn cpdag`.

use bn_toolkit::structure::cpdag;

use crate::failure::Failure;
use crate::graph_input::GraphFile;
use crate::graph_output::GraphWriting;
use crate::output::Output;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    file: GraphFile,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    writing: GraphWriting,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let Output { json, output } = &args.output;
    let printer =
        args.writing.printer(output.as_deref(), *json, args.file.reading.options().matrix)?;
    printer.print(&cpdag(&args.file.class()?.dag()))
}
