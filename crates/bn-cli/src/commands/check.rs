//! `bn check`.

use std::io::Write;

use bn_toolkit::check::{ALPHA, check, observed_nodes};

use crate::args::graph::GraphFile;
use crate::args::search::DataFile;
use crate::failure::Failure;
use crate::output::Output;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    graph: GraphFile,

    #[command(flatten)]
    data: DataFile,

    /// The chance that a right graph fails any of the tests
    #[arg(long, value_name = "P", default_value_t = ALPHA, help_heading = None)]
    alpha: f64,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let graph = args.graph.read_any()?.into_mixed();
    let encoding = args.graph.reading.options().encoding;
    let table = args.data.read(encoding, Some(&observed_nodes(&graph)))?;
    let checked =
        check(&graph, &table, args.alpha).map_err(|error| Failure::new(error.to_string()))?;
    printer.print(&checked, |out, _| write!(out, "{checked}"))
}
