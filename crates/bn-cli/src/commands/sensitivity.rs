//! `bn sensitivity`.

use std::io::{self, Write};

use bn_toolkit::io::{format_extension, parse_finding};
use bn_toolkit::numbers::{NumberFormat, number};
use bn_toolkit::pearl::Options;
use bn_toolkit::report::{SensitivityReport, ThresholdReport};
use bn_toolkit::tornado::tornado;
use bn_toolkit::{Evidence, Variables, ask, decide};

use super::tornado::{RangeOptions, failure, write_swings};
use crate::args::network::targets;
use crate::args::question::Question;
use crate::args::recall::note_strategy;
use crate::failure::Failure;
use crate::output::bars::bar;
use crate::output::columns::{Cell, write_rest, write_table};
use crate::output::progress::watched;
use crate::output::style::Palette;
use crate::output::{Out, Output, deliver};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The state whose posterior probability is studied. For an influence diagram, leave it
    /// out or name the first open decision, to find the values at which that decision changes
    #[arg(short, long, value_name = "VAR=STATE")]
    target: Option<String>,

    /// Vary only this variable's probabilities; repeat for more [default: every probability and utility]
    #[arg(long, value_name = "VAR", help_heading = "Decisions")]
    vary: Vec<String>,

    /// How many parameters the text lists, or the tornado that -o FILE.svg draws; JSON has all
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,

    #[command(flatten)]
    ranges: RangeOptions,

    #[command(flatten)]
    question: Question,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let file = args.output.output.as_deref();
    let is_picture = file.and_then(format_extension).as_deref() == Some("svg");
    if is_picture && args.output.json {
        return Err(Failure::usage("--json does not go with an .svg file".into()));
    }
    let printer = if is_picture { None } else { Some(args.output.printer()?) };
    let is_tornado = is_picture || !args.ranges.is_empty();
    let ranges = args.ranges.read()?;
    let (net, evidence, options) = &args.question.read()?;
    let decision = args.target.as_ref().and_then(|name| net.variable(name).ok());
    let wants_thresholds = net.diagram().is_some() && (args.target.is_none() || decision.is_some());
    if let Some(printer) = &printer
        && wants_thresholds
        && !is_tornado
    {
        let options = Options { targets: targets(net, &args.vary)?, ..options.clone() };
        let report =
            watched(&options, |options| decide::thresholds(net, evidence, decision, options))?;
        return printer
            .print(&report, |out, palette| write_thresholds(out, palette, &report, args.top));
    }
    let Some(text) = &args.target else {
        return Err(Failure::usage("name the state to study, as in -t VAR=STATE".into()));
    };
    if !args.vary.is_empty() {
        return Err(Failure::usage("--vary goes with the thresholds of a decision".into())
            .with_help("--range VAR=20% varies the probabilities of one variable"));
    }
    let (target, state) = target_state(net, text)?;
    let write_heading = |out: &mut Out, probability: f64| {
        let given = if evidence.is_empty() { "" } else { " | findings" };
        let (name, state) = (net.name(target), &net.states(target)[state]);
        writeln!(out, "P({name}={state}{given}) = {}\n", number(probability))
    };
    if let Some(printer) = &printer
        && !is_tornado
    {
        let report =
            watched(options, |options| ask::sensitivity(net, evidence, target, state, options))?;
        note_strategy(net, options);
        return printer.print(&report, |out, palette| {
            write_heading(out, report.sensitivity.probability)?;
            write_derivatives(out, palette, &report, args.top)
        });
    }
    let report =
        watched(options, |options| tornado(net, evidence, target, state, &ranges, options))
            .map_err(failure)?;
    note_strategy(net, options);
    let Some(printer) = printer else {
        let svg = report.figure(args.top).svg();
        return deliver(file, |out, _| out.write_all(svg.as_bytes())).map(drop);
    };
    printer.print(&report, |out, palette| {
        write_heading(out, report.tornado.probability)?;
        write_swings(out, palette, &report, args.top)
    })
}

/// The variable and the state that `-t VAR=STATE` names.
pub(super) fn target_state(variables: &Variables, text: &str) -> Result<(usize, usize), Failure> {
    let mut named = Evidence::new();
    parse_finding("-t", text, variables, &mut named)?;
    let target = named.iter().next();
    target.ok_or_else(|| Failure::new(format!("-t: `{text}` is no state of a discrete variable")))
}

fn write_derivatives(
    out: &mut Out,
    palette: Palette,
    report: &SensitivityReport,
    top: usize,
) -> io::Result<()> {
    let ranking = Vec::from_iter(report.sensitivity.ranking());
    let Some(steepest) = ranking.first() else {
        let is_flat = report.sensitivity.derivatives.iter().all(|each| each.slope == 0.0);
        let exception =
            if is_flat { "" } else { ", except probabilities of 0, which --json lists" };
        return writeln!(out, "No parameter affects it{exception}.");
    };
    let rows = ranking.iter().take(top).map(|each| {
        let bar = bar((each.slope / steepest.slope).abs(), palette);
        vec![Cell::from(report.name(each)), each.value.into(), each.slope.into(), bar.into()]
    });
    write_table(out, palette, &["parameter", "value", "derivative", ""], rows)?;
    write_rest(out, palette, ranking.len(), top)
}

fn write_thresholds(
    out: &mut Out,
    palette: Palette,
    report: &ThresholdReport,
    top: usize,
) -> io::Result<()> {
    let thresholds = &report.thresholds.thresholds;
    if thresholds.is_empty() {
        return writeln!(out, "No parameter changes {} by itself.", report.decision());
    }
    let shown = thresholds.iter().take(top);
    let switches = shown.clone().flat_map(|own| [own.below, own.above]).flatten();
    let values = shown.map(|own| own.value).chain(switches.map(|own| report.switch(own).value));
    let format = NumberFormat::of(values);
    let mut rows = Vec::new();
    for threshold in thresholds.iter().take(top) {
        for (side, switch) in [("below", threshold.below), ("above", threshold.above)] {
            let Some(switch) = switch.map(|switch| report.switch(switch)) else { continue };
            let mut change = format!("{} → {}", switch.from, switch.to);
            for (at, (name, state)) in switch.given.iter().enumerate() {
                change += &format!("{} {name}={state}", if at == 0 { " if" } else { "," });
            }
            let name = report.name(threshold.parameter);
            let limit = format!("{side} {}", format.text(switch.value));
            rows.push(vec![name, format.text(threshold.value), limit, change]);
        }
    }
    let header = ["parameter", "value", "threshold", report.decision()];
    write_table(out, palette, &header, rows.into_iter())?;
    write_rest(out, palette, thresholds.len(), top)
}
