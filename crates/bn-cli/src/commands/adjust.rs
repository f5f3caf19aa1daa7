//! `bn adjust`.

use std::io::{self, Write};

use bn_toolkit::causal::adjust;
use bn_toolkit::report::AdjustmentReport;

use crate::failure::Failure;
use crate::graph_input::{GraphFile, KnowledgeFile};
use crate::output::{Out, Output};
use crate::style::Palette;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The cause
    #[arg(long, value_name = "X")]
    treatment: String,

    /// The node on which its total effect is wanted
    #[arg(long, value_name = "Y")]
    outcome: String,

    /// Check a set of your own; with no name, the empty set
    #[arg(long, value_name = "Z", num_args = 0..)]
    check: Option<Vec<String>>,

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
    let report = adjust(&class, &args.treatment, &args.outcome, args.check.as_deref())?;
    printer.print(&report, |out, palette| write_text(out, args, &report, palette))
}

fn write_text(
    out: &mut Out,
    args: &Args,
    report: &AdjustmentReport,
    palette: Palette,
) -> io::Result<()> {
    let Palette { strong, alarm, .. } = palette;
    let braced = |set: &[&str]| format!("{strong}{{{}}}{strong:#}", set.join(", "));
    if report.no_effect {
        let Args { treatment, outcome, .. } = args;
        writeln!(
            out,
            "{strong}No effect{strong:#}: {outcome} descends from {treatment} in none of the DAGs."
        )?;
    }
    if let Some(checked) = &report.checked {
        let set = braced(&checked.set);
        match &checked.obstacle {
            Some(why) => writeln!(out, "{set} is {alarm}not valid{alarm:#}: {}.", why.reason)?,
            None => writeln!(out, "{set} is valid.")?,
        }
    }
    if let Some(set) = &report.adjustment_set {
        let which = if report.optimal { "The optimal" } else { "A valid" };
        let gloss = if set.is_empty() { ": adjust for nothing" } else { "" };
        writeln!(out, "{which} adjustment set is {}{gloss}.", braced(set))?;
    }
    report.obstacle.iter().try_for_each(|why| {
        writeln!(out, "{alarm}No adjustment set{alarm:#} is valid in every DAG: {}.", why.reason)
    })
}
