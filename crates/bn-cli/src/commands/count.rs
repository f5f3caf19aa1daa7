//! `bn count`.

use std::io::Write;

use bn_toolkit::report::CountReport;

use crate::args::graph::{GraphFile, KnowledgeFile};
use crate::failure::Failure;
use crate::output::Output;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    known: KnowledgeFile,

    #[command(flatten)]
    file: GraphFile,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let class = args.known.narrow(args.file.class()?, &args.file.reading.options())?;
    let report = CountReport::from(&class.count()?);
    printer.print(&report, |out, _| writeln!(out, "{}", report.count))
}
