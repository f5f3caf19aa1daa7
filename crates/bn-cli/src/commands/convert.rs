//! `bn convert`.

use std::path::PathBuf;

use bn_toolkit::io::{AnyGraph, GraphFormat, Need, Source, is_network, write_model};
use bn_toolkit::window;

use crate::args::graph::LatentNodes;
use crate::args::network::{self, GraphReading, window_failure};
use crate::failure::Failure;
use crate::output::graph::GraphWriting;
use crate::output::notes;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A network or graph file, gzipped or not
    input: PathBuf,

    /// The file to write: .bif, .xml, .net, .xdsl, .uai or .json for a network, or a graph format;
    /// - is standard output, where a network is JSON
    output: PathBuf,

    /// Unroll a dynamic network to this many slices, in which X@t is X in slice t
    #[arg(long, value_name = "N")]
    slices: Option<usize>,

    #[command(flatten)]
    latent: LatentNodes,

    #[command(flatten)]
    reading: GraphReading,

    #[command(flatten)]
    writing: GraphWriting,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let options = args.reading.options();
    let source = Source::open(&args.input, &options)?;
    let has_tables = is_network(&source);
    if has_tables && GraphFormat::of_path(&args.output).is_none() && args.writing.to.is_none() {
        if !args.latent.is_empty() {
            return Err(Failure::usage("--latent needs a graph format to write".into()));
        }
        let network = network::model(&source, &options, Need::Probabilities)?;
        notes(write_model(&args.output, network::unroll_if_asked(network, args.slices)?)?);
    } else {
        let printer = args.writing.printer(Some(&args.output), false, options.matrix)?;
        let graph = window::any_graph(&source, &options, args.slices).map_err(window_failure)?;
        match args.latent.mark_any(graph)? {
            AnyGraph::Plain(graph) => printer.print(&graph)?,
            AnyGraph::Mixed(graph) => printer.print_mixed(&graph)?,
        }
        notes(has_tables.then_some("dropped everything but the graph"));
    }
    Ok(())
}
