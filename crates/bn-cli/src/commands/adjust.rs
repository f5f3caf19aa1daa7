//! `bn adjust`.

use std::io::{self, Write};

use bn_toolkit::causal::{Ends, adjust_any};
use bn_toolkit::report::{AdjustmentReport, DirectionReport};
use bn_toolkit::structure::Names;

use crate::args::effect::EffectInGraph;
use crate::failure::Failure;
use crate::output::style::Palette;
use crate::output::{Out, Output};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    question: EffectInGraph,

    /// Check a set of your own; with no name, the empty set
    #[arg(long, value_name = "Z", num_args = 0..)]
    check: Option<Vec<String>>,

    /// Also list sets from which no member can be spared, up to 20 or N
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "20")]
    minimal: Option<usize>,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let (graph, ends) = args.question.read()?;
    let report = adjust_any(&graph, &ends, args.check.as_deref(), args.minimal)?;
    printer.print(&report, |out, palette| write_text(out, graph.names(), &ends, &report, palette))
}

fn write_text(
    out: &mut Out,
    names: &Names,
    ends: &Ends,
    report: &AdjustmentReport,
    palette: Palette,
) -> io::Result<()> {
    let Palette { strong, alarm, .. } = palette;
    if report.no_effect {
        let listed =
            |nodes: &[usize]| Vec::from_iter(nodes.iter().map(|&v| &names[v])).join(" or ");
        let treatment = listed(&ends.treatments);
        let outcome = listed(&ends.outcomes);
        writeln!(
            out,
            "{strong}No effect{strong:#}: {outcome} descends from {treatment} in none of the DAGs."
        )?;
    }
    if let Some(checked) = &report.checked {
        let set = braced(&checked.set, palette);
        match &checked.obstacle {
            Some(why) => writeln!(out, "{set} is {alarm}not valid{alarm:#}: {}.", why.reason)?,
            None => writeln!(out, "{set} is valid.")?,
        }
    }
    if let Some(set) = &report.adjustment_set {
        let which = if report.optimal { "The optimal" } else { "A valid" };
        let gloss = if set.is_empty() { ": adjust for nothing" } else { "" };
        writeln!(out, "{which} adjustment set is {}{gloss}.", braced(set, palette))?;
    }
    if let Some(sets) = report.minimal_sets.as_ref().filter(|sets| !sets.is_empty()) {
        let sets = Vec::from_iter(sets.iter().map(|set| braced(set, palette))).join(", ");
        let more = if report.more_minimal_sets { ", and more (--minimal=N)" } else { "" };
        writeln!(out, "Minimal sets: {sets}{more}.")?;
    }
    if let Some(why) = &report.obstacle {
        writeln!(out, "{alarm}No adjustment set{alarm:#} is valid in every DAG: {}.", why.reason)?;
    }
    if let Some(undecided) = &report.undecided {
        for direction in &undecided.directions {
            write_direction(out, direction, palette)?;
        }
        writeln!(out, "To settle it, {} (--knowledge FILE).", undecided.help)?;
    }
    Ok(())
}

fn write_direction(out: &mut Out, direction: &DirectionReport, palette: Palette) -> io::Result<()> {
    let DirectionReport { arrow: [tail, head], answer } = direction;
    write!(out, "  If {tail} -> {head}, ")?;
    match (&answer.adjustment_set, &answer.obstacle) {
        _ if answer.no_effect => writeln!(out, "there is no effect."),
        (Some(set), _) if set.is_empty() => writeln!(out, "adjust for nothing."),
        (Some(set), _) => writeln!(out, "adjust for {}.", braced(set, palette)),
        (None, Some(why)) => writeln!(out, "there is still no set: {}.", why.reason),
        (None, None) => writeln!(out, "there is still no set."),
    }
}

fn braced(set: &[&str], palette: Palette) -> String {
    let strong = palette.strong;
    format!("{strong}{{{}}}{strong:#}", set.join(", "))
}
