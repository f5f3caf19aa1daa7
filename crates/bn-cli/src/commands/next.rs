//! `bn next`.

use std::io::{self, Write};

use bn_toolkit::numbers::number;
use bn_toolkit::report::{NextReport, ValueReport, some_names};
use bn_toolkit::{Variables, decide};

use crate::args::question::Question;
use crate::args::recall::note_strategy;
use crate::failure::Failure;
use crate::output::bars::bar;
use crate::output::columns::{Cell, write_rest, write_table};
use crate::output::progress::watched;
use crate::output::style::Palette;
use crate::output::{Out, Output, notes};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The variable to learn about, or the decision to inform
    #[arg(short, long, value_name = "VAR")]
    target: String,

    /// What observing a variable costs, to rank by bits per unit of cost; repeat for more [default: 1].
    /// For a decision it is in units of utility, and is taken off the gain [default: 0]
    #[arg(long = "cost", value_name = "VAR=COST")]
    costs: Vec<String>,

    /// How many variables the text lists; JSON has all
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,

    #[command(flatten)]
    question: Question,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let (net, evidence, options) = &args.question.read()?;
    let costs = args.costs.iter().map(|text| cost(net, text)).collect::<Result<Vec<_>, _>>()?;
    let target = net.variable(&args.target)?;
    if net.diagram().is_some_and(|diagram| diagram.is_decision(target)) {
        let report = watched(options, |options| {
            decide::value_of_information(net, evidence, target, &costs, options)
        })?;
        notes(report.notes());
        return printer
            .print(&report, |out, palette| write_gains(out, palette, args, net, &report));
    }
    let report =
        watched(options, |options| NextReport::new(net, evidence, target, &costs, options))?;
    note_strategy(net, options);
    let left_out = Vec::from_iter(report.information.left_out.iter().map(|&v| net.name(v)));
    notes((!left_out.is_empty()).then(|| {
        let names = some_names(&left_out);
        format!("no figure for {names}: it would take an integral over a mixture of vectors, or over too many components")
    }));
    printer.print(&report, |out, palette| {
        let ranked = report.per_cost.as_ref().unwrap_or(&report.information.bits);
        let unit = if report.per_cost.is_some() { "bits per cost" } else { "bits" };
        let rows = ranked.iter().take(args.top).map(|&(v, bits)| {
            vec![net.name(v).into(), Cell::Number(bits), bar(bits / ranked[0].1, palette).into()]
        });
        write_table(out, palette, &["observe", unit, ""], rows)?;
        write_rest(out, palette, ranked.len(), args.top)?;
        report.information.entropy.iter().try_for_each(|bits| {
            writeln!(out, "\n{} has {} bits of uncertainty left.", args.target, number(*bits))
        })
    })
}

fn write_gains(
    out: &mut Out,
    palette: Palette,
    args: &Args,
    net: &Variables,
    report: &ValueReport,
) -> io::Result<()> {
    let ranked = report.net_gains.as_ref().unwrap_or(&report.value.gains);
    if ranked.is_empty() {
        writeln!(out, "Nothing more can be observed before {}.", args.target)?;
    } else {
        let unit = if report.net_gains.is_some() { "gain less cost" } else { "gain" };
        let rows = ranked.iter().take(args.top).map(|&(variable, gain)| {
            let share = if gain > 0.0 { gain / ranked[0].1 } else { 0.0 };
            vec![net.name(variable).into(), Cell::Number(gain), bar(share, palette).into()]
        });
        write_table(out, palette, &["observe", unit, ""], rows)?;
        write_rest(out, palette, ranked.len(), args.top)?;
    }
    let expected = number(report.value.expected_utility);
    writeln!(out, "\nWith no further observation, the expected utility is {expected}.")
}

fn cost(net: &Variables, text: &str) -> Result<(usize, f64), Failure> {
    let parsed = text.rsplit_once('=').and_then(|(name, x)| Some((name, x.trim().parse().ok()?)));
    let (name, cost) = parsed
        .ok_or_else(|| Failure::usage(format!("--cost: expected VAR=NUMBER, found `{text}`")))?;
    Ok((net.variable(name)?, cost))
}
