//! `bn pag`.

use std::io::Write;

use bn_toolkit::ancestral::pag;
use bn_toolkit::report::PagReport;

use crate::args::graph::GraphFile;
use crate::failure::Failure;
use crate::output::graph::GraphOutput;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Give the rule and the reason for each mark that is no circle
    #[arg(long)]
    explain: bool,

    #[command(flatten)]
    file: GraphFile,

    #[command(flatten)]
    output: GraphOutput,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer(Some(&args.file))?;
    let orientation = pag(&args.file.read_any()?).map_err(|error| args.file.failure(error))?;
    if !args.explain {
        return printer.print_mixed(orientation.graph());
    }
    let report = PagReport::from(&orientation);
    // The reasons are comments, so that the output is still a graph file.
    printer.print_mixed_with(orientation.graph(), &report, |out, palette| {
        let accent = palette.accent;
        writeln!(out)?;
        if report.steps.is_empty() {
            writeln!(out, "{accent}# No mark was settled.{accent:#}")?;
        }
        report.steps.iter().try_for_each(|step| writeln!(out, "{accent}# {step}{accent:#}"))
    })
}
