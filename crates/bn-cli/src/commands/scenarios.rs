//! `bn scenarios`.

use std::io::{self, Write};

use bn_toolkit::Model;
use bn_toolkit::pearl::Options;
use bn_toolkit::scenarios::{ScenarioReport, compare};

use crate::args::network::targets;
use crate::args::question::Question;
use crate::args::recall::note_strategy;
use crate::args::scenarios::{Scenarios, failure};
use crate::failure::{Failure, printable};
use crate::output::columns::{write_labelled_table, write_pairs};
use crate::output::progress::watched;
use crate::output::style::Palette;
use crate::output::{Out, Output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A variable to report; repeat for more [default: each that some scenario leaves unknown]
    #[arg(short, long = "target", value_name = "VAR")]
    targets: Vec<String>,

    #[command(flatten)]
    scenarios: Scenarios,

    #[command(flatten)]
    question: Question,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let (model, evidence, options) = args.question.read()?;
    let scenarios = args.scenarios.read(&model, &args.question.reading())?;
    if scenarios.is_empty() {
        return Err(Failure::usage(
            "give a scenario, as in -s 'NAME: X=a, do(Y=b)', or a table of them with --scenarios"
                .into(),
        ));
    }
    let options = Options { targets: targets(&model, &args.targets)?, ..options };
    let report = watched(&options, |options| compare(&model, &evidence, &scenarios, options))
        .map_err(failure)?;
    note_strategy(&model, &options);
    printer.print(&report, |out, palette| write_report(out, palette, &model, &report))
}

fn write_report(
    out: &mut Out,
    palette: Palette,
    model: &Model,
    report: &ScenarioReport,
) -> io::Result<()> {
    let mut names = Vec::new();
    let mut assumptions = Vec::new();
    for outcome in &report.outcomes {
        let findings = report.findings(outcome);
        names.push(printable(&outcome.scenario.name).replace('\n', " "));
        assumptions.push(if findings.is_empty() {
            "no findings".into()
        } else {
            findings.join(", ")
        });
    }
    let names = names.iter().map(String::as_str);
    write_pairs(out, palette, names.clone().zip(assumptions.iter().map(String::as_str)))?;
    writeln!(out)?;
    let mut rows = Vec::new();
    for lines in report.lines().chunk_by(|a, b| a.variable == b.variable) {
        let mut name = lines[0].variable.map_or("utility", |v| model.name(v)).to_owned();
        for line in lines {
            rows.push([&[std::mem::take(&mut name), line.name.clone()], &line.texts[..]].concat());
        }
    }
    let header = Vec::from_iter(["", ""].into_iter().chain(names));
    write_labelled_table(out, palette, &header, 2, rows.into_iter())
}
