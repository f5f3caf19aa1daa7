//! `bn info`.

use std::path::PathBuf;

use bn_toolkit::io::{Need, Source, is_network};
use bn_toolkit::window;

use crate::args::network::{self, GraphReading, window_failure};
use crate::failure::Failure;
use crate::output::Output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A network or graph file, gzipped or not
    file: PathBuf,

    /// Describe a window of this many slices of a dynamic network
    #[arg(long, value_name = "N")]
    slices: Option<usize>,

    #[command(flatten)]
    reading: GraphReading,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let options = args.reading.options();
    let source = Source::open(&args.file, &options)?;
    if !is_network(&source) {
        let graph = window::any_graph(&source, &options, args.slices).map_err(window_failure)?;
        return super::graph_info::print(&printer, &graph);
    }
    let model = network::model(&source, &options, Need::Template)?;
    super::network_info::print(&printer, &network::unroll_if_asked(model, args.slices)?)
}
