//! `bn effect`.

use std::io::Write;

use bn_toolkit::causal::identify;
use bn_toolkit::estimate::EffectReport;

use crate::args::effect::EffectInGraph;
use crate::args::estimate::Estimation;
use crate::failure::Failure;
use crate::output::Output;
use crate::output::identification::write_identification;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    question: EffectInGraph,

    #[command(flatten)]
    estimation: Estimation,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let (graph, ends) = args.question.read()?;
    let identification = identify(&graph, &ends)?;
    let encoding = args.question.file.reading.options().encoding;
    let estimate = args.estimation.run(&graph, &ends.treatments, &ends.outcomes, encoding)?;
    let report = EffectReport { identification, estimate };
    printer.print(&report, |out, palette| {
        write_identification(out, &report.identification, palette)?;
        match &report.estimate {
            Some(estimate) => write!(out, "\n{estimate}"),
            None => Ok(()),
        }
    })
}
