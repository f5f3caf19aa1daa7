//! `bn effect`.

use bn_toolkit::causal::identify;

use crate::effect_input::EffectInGraph;
use crate::failure::Failure;
use crate::identification_output::write_identification;
use crate::output::Output;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    question: EffectInGraph,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let (graph, ends) = args.question.read()?;
    let report = identify(&graph, &ends)?;
    printer.print(&report, |out, palette| write_identification(out, &report, palette))
}
