//! `bn decide`.

use std::io::{self, Write};

use bn_toolkit::numbers::number;
use bn_toolkit::report::{PolicyReport, StrategyReport, counted};
use bn_toolkit::{Variables, decide};

use crate::args::question::Question;
use crate::failure::Failure;
use crate::output::columns::{Cell, write_rest, write_table};
use crate::output::progress::watched;
use crate::output::style::Palette;
use crate::output::{Out, Output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many policies the text shows, and how many rows of each; JSON has all
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,

    #[command(flatten)]
    question: Question,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let (model, evidence, options) = &args.question.read()?;
    let report = watched(options, |options| decide::strategy(model, evidence, options))?;
    printer.print(&report, |out, palette| {
        let strong = palette.strong;
        let mean = number(report.strategy.expected_utility());
        let spread = number(report.outlook.standard_deviation);
        writeln!(out, "Expected utility {strong}{mean}{strong:#}, standard deviation {spread}.")?;
        write_assumptions(out, &report, args.top)?;
        for policy in report.policies().take(args.top) {
            writeln!(out)?;
            write_policy(out, palette, model, policy, args.top)?;
        }
        if report.policies().len() > args.top {
            writeln!(out)?;
            write_rest(out, palette, report.policies().len(), args.top)?;
        }
        if report.shares().len() > 1 {
            writeln!(out)?;
            let rows = report.shares().map(|(name, share)| vec![name.into(), Cell::Number(share)]);
            write_table(out, palette, &["utility", "share"], rows.take(args.top))?;
            write_rest(out, palette, report.shares().len(), args.top)?;
        }
        Ok(())
    })
}

fn write_assumptions(out: &mut Out, report: &StrategyReport, top: usize) -> io::Result<()> {
    let strategy = &report.strategy;
    let diagram = strategy.diagram();
    if strategy.order().is_empty() {
        return writeln!(out, "There is no decision to make.");
    }
    let spelt = |&decision: &usize| match diagram.finding(strategy.evidence(), decision) {
        Some(option) => format!("{} (made: {option})", diagram.name(decision)),
        None => diagram.name(decision).to_owned(),
    };
    let mut order = Vec::from_iter(strategy.order().iter().take(top).map(spelt));
    if let more @ 1.. = strategy.order().len() - order.len() {
        order.push(format!("{more} more"));
    }
    writeln!(out, "Order of decisions: {}.", order.join(", then "))?;
    let memory = if !strategy.has_limited_memory() {
        "full. Each decision remembers all earlier observations and decisions."
    } else if strategy.is_proved_best() {
        "limited to each decision's parents. The strategy is proved best."
    } else {
        "limited to each decision's parents. The strategy is only locally best: no change to a single policy improves it."
    };
    writeln!(out, "Memory: {memory}")
}

/// The rows that can occur or, if they are too many, the likeliest of them.
fn write_policy(
    out: &mut Out,
    palette: Palette,
    variables: &Variables,
    report: PolicyReport<'_>,
    top: usize,
) -> io::Result<()> {
    let PolicyReport { policy, outlook, .. } = report;
    let probabilities = outlook.probabilities();
    let mut rows = Vec::from_iter(0..probabilities.len());
    rows.retain(|&row| outlook.expected_utilities(row).is_some());
    let possible = rows.len();
    if possible > top {
        rows.select_nth_unstable_by(top, |&a, &b| {
            probabilities[b].total_cmp(&probabilities[a]).then(a.cmp(&b))
        });
        rows.truncate(top);
        rows.sort_unstable();
    }
    let decision = policy.decision();
    let options = Vec::from_iter(variables.states(decision).iter().map(|o| format!("EU({o})")));
    let mut header = Vec::from_iter(policy.observed().iter().map(|&v| variables.name(v)));
    header.extend([variables.name(decision), "probability"]);
    header.extend(options.iter().map(String::as_str));
    let cells = |&row: &usize| {
        let mut cells = Vec::from_iter(report.given(row).iter().map(|given| Cell::from(given.1)));
        cells.push(report.choice(row).unwrap_or_default().into());
        cells.push(probabilities[row].into());
        cells.extend(
            outlook.expected_utilities(row).unwrap_or_default().iter().map(|&x| Cell::Number(x)),
        );
        cells
    };
    let Palette { strong, faint, .. } = palette;
    writeln!(out, "Policy for {strong}{}{strong:#}", variables.name(decision))?;
    write_table(out, palette, &header, rows.iter().map(cells))?;
    if possible > top {
        let more = counted((possible - top) as u64, "more row");
        writeln!(out, "{faint}and {more}, none of them likelier; see --top or --json{faint:#}")?;
    }
    Ok(())
}
