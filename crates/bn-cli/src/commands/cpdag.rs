//! `bn cpdag`.

use bn_toolkit::structure::cpdag;

use crate::args::graph::GraphFile;
use crate::failure::Failure;
use crate::output::graph::GraphOutput;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    file: GraphFile,

    #[command(flatten)]
    output: GraphOutput,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer(Some(&args.file))?;
    printer.print(&cpdag(&args.file.class()?.dag()))
}
