//! `bn sample`.

use std::path::PathBuf;

use bn_toolkit::io::read_network;
use bn_toolkit::write_sample;

use crate::failure::Failure;
use crate::input::Reading;
use crate::table_output::TableOutput;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A network in BIF, gzipped or not
    network: PathBuf,

    /// How many cases to draw
    #[arg(short = 'n', long)]
    rows: u64,

    /// The same seed gives the same cases
    #[arg(long, default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    output: TableOutput,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let format = args.output.format()?;
    let net = read_network(&args.network, &args.reading.options())?;
    args.output.write(|out, show| write_sample(&net, args.rows, args.seed, format, out, show))?;
    Ok(())
}
