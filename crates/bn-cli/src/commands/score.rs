//! `bn score`.

use std::io::Write;
use std::path::PathBuf;

use bn_toolkit::io::read_graph;

use crate::args::network::GraphReading;
use crate::args::search::{DataFile, Scoring};
use crate::failure::Failure;
use crate::output::Output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A graph or a network, whose nodes are named as the columns are
    graph: PathBuf,

    #[command(flatten)]
    data: DataFile,

    #[command(flatten)]
    scoring: Scoring,

    #[command(flatten)]
    reading: GraphReading,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let (printer, criterion) = (args.output.printer()?, args.scoring.criterion()?);
    let options = args.reading.options();
    let graph = read_graph(&args.graph, &options)?;
    let scored = args.data.read(options.encoding, Some(&graph))?.score(&graph, criterion)?;
    printer.print(&scored, |out, _| {
        writeln!(out, "{scored}")?;
        scored.choices().iter().try_for_each(|choice| writeln!(out, "{choice}"))
    })
}
