//! `bn info`.

use std::path::PathBuf;

use bn_toolkit::io::read_network;

use crate::failure::Failure;
use crate::input::Reading;
use crate::output::Output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A network file, gzipped or not
    file: PathBuf,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let network = read_network(&args.file, &args.reading.options())?;
    super::network_info::print(&printer, &network)
}
