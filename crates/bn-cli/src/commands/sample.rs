//! `bn sample`.

use bn_toolkit::Sample;

use crate::engine::Memory;
use crate::failure::Failure;
use crate::findings::Findings;
use crate::input::NetworkFile;
use crate::table_output::TableOutput;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many cases to draw
    #[arg(short = 'n', long)]
    rows: u64,

    /// The same seed gives the same cases
    #[arg(long, default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    file: NetworkFile,

    #[command(flatten)]
    findings: Findings,

    #[command(flatten)]
    memory: Memory,

    #[command(flatten)]
    output: TableOutput,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let format = args.output.format()?;
    let net = args.file.read()?;
    let evidence = args.findings.read(&net, &args.file.reading)?;
    let sample = Sample::new(&net, &evidence, args.seed, args.memory.bytes())?;
    args.output.write(|out, show| sample.write(args.rows, format, out, show))?;
    Ok(())
}
