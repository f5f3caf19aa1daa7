//! `bn sensitivity`.

use std::io::{self, Write};

use bn_toolkit::io::parse_finding;
use bn_toolkit::pearl::Options;
use bn_toolkit::report::{SensitivityReport, ThresholdReport, finding};
use bn_toolkit::{Evidence, decide};

use crate::bars::{bar, write_rest, write_table};
use crate::failure::Failure;
use crate::input::targets;
use crate::moments::number;
use crate::output::{Out, Output};
use crate::progress::watched;
use crate::question::Question;
use crate::recall::note_strategy;
use crate::style::Palette;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The state whose posterior probability is differentiated. For an influence diagram, leave it
    /// out or name the first open decision, to find the values at which that decision changes
    #[arg(short, long, value_name = "VAR=STATE")]
    target: Option<String>,

    /// Vary only this variable's probabilities; repeat for more [default: every probability and utility]
    #[arg(long, value_name = "VAR", help_heading = "Decisions")]
    vary: Vec<String>,

    /// How many parameters the text lists; JSON has all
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
    let decision = args.target.as_ref().and_then(|name| net.variable(name).ok());
    if net.diagram().is_some() && (args.target.is_none() || decision.is_some()) {
        let options = Options { targets: targets(net, &args.vary)?, ..options.clone() };
        let report =
            watched(&options, |options| decide::thresholds(net, evidence, decision, options))?;
        return printer
            .print(&report, |out, palette| write_thresholds(out, palette, &report, args.top));
    }
    let Some(text) = &args.target else {
        return Err(Failure::usage("name the state to differentiate, as in -t VAR=STATE".into()));
    };
    if !args.vary.is_empty() {
        return Err(Failure::usage("--vary goes with the thresholds of a decision".into()));
    }
    let mut named = Evidence::new();
    parse_finding("-t", text, net, &mut named)?;
    let target = named
        .iter()
        .next()
        .ok_or_else(|| Failure::new(format!("-t: `{text}` is no state of a discrete variable")))?;
    let report =
        watched(options, |options| SensitivityReport::new(net, evidence, target, options))?;
    note_strategy(net, options);
    printer.print(&report, |out, palette| {
        let (found, given) =
            (&report.sensitivity, if evidence.is_empty() { "" } else { " | findings" });
        writeln!(
            out,
            "P({}{given}) = {}\n",
            finding(net, &named, target.0),
            number(found.probability)
        )?;
        let steep =
            &found.derivatives[..found.derivatives.partition_point(|each| each.slope != 0.0)];
        if steep.is_empty() {
            return writeln!(out, "No parameter affects it.");
        }
        let rows = steep.iter().take(args.top).map(|each| {
            let bar = bar((each.slope / steep[0].slope).abs(), palette);
            vec![report.name(each), number(each.value), number(each.slope), bar]
        });
        write_table(out, palette, &["parameter", "value", "derivative", ""], rows)?;
        write_rest(out, palette, steep.len(), args.top)
    })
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
    let mut rows = Vec::new();
    for threshold in thresholds.iter().take(top) {
        for (side, switch) in [("below", threshold.below), ("above", threshold.above)] {
            let Some(switch) = switch.map(|switch| report.switch(switch)) else { continue };
            let mut change = format!("{} → {}", switch.from, switch.to);
            for (at, (name, state)) in switch.given.iter().enumerate() {
                change += &format!("{} {name}={state}", if at == 0 { " if" } else { "," });
            }
            let name = report.name(threshold.parameter);
            let limit = format!("{side} {}", number(switch.value));
            rows.push(vec![name, number(threshold.value), limit, change]);
        }
    }
    let header = ["parameter", "value", "threshold", report.decision()];
    write_table(out, palette, &header, rows.into_iter())?;
    write_rest(out, palette, thresholds.len(), top)
}
