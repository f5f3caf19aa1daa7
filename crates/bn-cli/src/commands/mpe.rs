//! `bn mpe`.

use std::io::{self, Write};
use std::path::PathBuf;

use bn_toolkit::io::{Source, parse_uai_query};
use bn_toolkit::pearl::{Error, Interrupt, Options};
use bn_toolkit::report::MpeReport;
use bn_toolkit::waiting::could_give_best_so_far;
use bn_toolkit::{Evidence, Model, ask};

use crate::args::engine::EngineChoice;
use crate::args::findings::Findings;
use crate::args::network::{NetworkFile, targets};
use crate::args::recall::note_strategy;
use crate::failure::{Failure, help_with_size};
use crate::output::columns::write_pairs;
use crate::output::progress::watched;
use crate::output::style::Palette;
use crate::output::{Out, TaskOutput, notes};
use crate::signals::interruptible;
use bn_toolkit::numbers::NumberFormat;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A variable to explain, with the others summed out (marginal MAP); repeat for more
    /// [default: every unobserved variable]
    #[arg(short, long = "target", value_name = "VAR")]
    targets: Vec<String>,

    /// A UAI .query file, which gives the targets by index
    #[arg(long, value_name = "FILE", conflicts_with = "targets")]
    query: Option<PathBuf>,

    /// If the search runs out of --patience or gets Ctrl-C, give the best states found, with a bound
    #[arg(long)]
    pub(super) best_so_far: bool,

    #[command(flatten)]
    file: NetworkFile,

    #[command(flatten)]
    findings: Findings,

    #[command(flatten)]
    engine: EngineChoice,

    #[command(flatten)]
    output: TaskOutput,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let network = args.file.read()?;
    let reading = args.file.reading.options();
    let evidence = args.findings.read(&network, &reading)?;
    let targets = match &args.query {
        Some(path) => Some(parse_uai_query(&Source::open(path, &reading)?, &network)?),
        None => targets(&network, &args.targets)?,
    };
    let options = Options { targets, best_so_far: args.best_so_far, ..args.engine.options() };
    let solve = |interrupt| {
        let options = Options { interrupt, ..options.clone() };
        watched(&options, |options| ask::mpe(&network, &evidence, options))
    };
    let answer = if args.best_so_far { interruptible(solve) } else { solve(Interrupt::NEVER) };
    let report = answer.map_err(|error| failure(error, &options))?;
    note_strategy(&network, &options);
    let Some(printer) = printer else {
        notes(report.caveat());
        return args.output.print_uai(&report.uai()?);
    };
    printer.print(&report, |out, palette| write_text(out, palette, &network, &evidence, &report))
}

fn failure(error: Error, options: &Options) -> Failure {
    const OTHER_WAYS: &str = "raise --memory or --patience, or pass --best-so-far for the best \
        states that the search finds, with a bound";
    if could_give_best_so_far(&error, options) {
        let help = help_with_size(&error, OTHER_WAYS);
        return Failure::from(error).with_help(&help);
    }
    error.into()
}

fn write_text(
    out: &mut Out,
    palette: Palette,
    network: &Model,
    evidence: &Evidence,
    report: &MpeReport,
) -> io::Result<()> {
    let format = NumberFormat::of(report.values().flat_map(|(_, value)| value.iter().copied()));
    let mut values = Vec::new();
    for (variable, value) in report.values() {
        values.extend(network.component_names(variable).zip(value.iter().map(|&x| format.text(x))));
    }
    let values = values.iter().map(|(name, x)| (&name[..], &x[..]));
    write_pairs(out, palette, report.assignment().chain(values))?;

    let caveat = report.caveat();
    let (style, quality) = match caveat {
        None => (palette.faint, "Exact"),
        Some(_) => (palette.strong, "Best so far"),
    };
    let engine = report.engine();
    let measure = if network.markov().is_some() { "Log-weight" } else { "Log-probability" };
    let with = if evidence.is_empty() { "" } else { " and the findings" };
    writeln!(
        out,
        "\n{style}{quality}, by the {engine} engine. {measure} of these states{with}: {:.6}{style:#}",
        report.explanation().log_probability()
    )?;
    if let Some(caveat) = caveat {
        let alarm = palette.alarm;
        writeln!(out, "{alarm}Not exact{alarm:#}: {caveat}.")?;
    }
    Ok(())
}
