//! `bn fit`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bn_toolkit::data::{ReadError, Reader};
use bn_toolkit::fit::{Error, Job, Model, Options, Report, Stage};
use bn_toolkit::graph::Names;
use bn_toolkit::io::{Need, NetworkFormat, Source, is_network, parse_graph, write_model};
use bn_toolkit::learn::fit::Error as FitError;
use indicatif::{HumanCount, ProgressBar, ProgressFinish};

use crate::args::engine::Limits;
use crate::args::network::{self, GraphReading};
use crate::args::search::{ColumnTypes, table_failure};
use crate::args::table::{CaseReading, Experiments, copy_if_stream, table_name};
use crate::failure::{Failure, help_with_size, printable};
use crate::output::{Printer, notes};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A graph, or a network whose shape is kept and whose numbers are the prior
    graph: PathBuf,

    /// One case in each row: CSV, gzipped or not, or Parquet; - is standard input
    data: PathBuf,

    /// Write the fitted network: .bif, .xml, .net, .xdsl, .uai or .json, gzipped or not; - is JSON
    /// on standard output
    #[arg(short, long, value_name = "NET", required_unless_present = "folds")]
    output: Option<PathBuf>,

    /// Print one JSON object, with full precision
    #[arg(long)]
    json: bool,

    /// How many cases each row of a given network's tables counts as [default: as many as the
    /// variable has states]
    #[arg(long, value_name = "N", value_parser = amount)]
    prior_rows: Option<f64>,

    /// Add this to every cell of every table, in place of a network's own numbers
    #[arg(long, value_name = "K", value_parser = amount, conflicts_with = "prior_rows")]
    pseudocount: Option<f64>,

    /// Also score each row by a network fitted to the other folds
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=1000))]
    folds: Option<u16>,

    /// A discrete variable whose cross-validated accuracy is wanted; repeat for more
    #[arg(short, long = "target", value_name = "VAR", requires = "folds")]
    targets: Vec<String>,

    /// A variable that is never observed. In a graph, give its states, as in Class=3 or
    /// Class=low,high, or none if it is continuous; repeat for more
    #[arg(long, value_name = "VAR[=STATES]", value_parser = hidden)]
    hidden: Vec<(String, Vec<String>)>,

    /// Stop EM once an iteration gains less than this for each row
    #[arg(long, value_name = "GAIN", default_value_t = Options::default().tolerance, value_parser = amount)]
    tolerance: f64,

    /// The most iterations of EM
    #[arg(long, value_name = "N", default_value_t = Options::default().max_iterations)]
    max_iterations: usize,

    /// Decides the folds, and where EM starts around a hidden variable
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,

    /// For a dynamic network, or a graph of X@0 and X@1: a new value in this column starts a new
    /// sequence of steps [default: the table is one sequence]
    #[arg(long, value_name = "COL", help_heading = "Time")]
    sequence: Option<String>,

    #[command(flatten)]
    types: ColumnTypes,

    #[command(flatten)]
    limits: Limits,

    #[command(flatten)]
    reading: GraphReading,

    #[command(flatten)]
    table: CaseReading,

    #[command(flatten)]
    experiments: Experiments,
}

fn amount(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|x| (0.0..=1e100).contains(x));
    number.ok_or("expected a number that is 0 or more")
}

fn hidden(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let Some((name, states)) = text.split_once('=') else { return Ok((text.into(), Vec::new())) };
    let states: Vec<_> = match states.parse::<u8>() {
        Ok(count) => (1..=count).map(|state| format!("s{state}")).collect(),
        Err(_) => states.split(',').map(|state| state.trim().to_owned()).collect(),
    };
    if states.len() < 2 || states.iter().any(String::is_empty) {
        return Err(
            "expected a number of states from 2 to 255, or their names with commas between",
        );
    }
    Ok((name.trim().into(), states))
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    if let Some(path) = &args.output {
        check_format(path, "-o")?;
    }
    let reading = args.reading.options();
    let source = Source::open(&args.graph, &reading)?;
    let report = if is_network(&source) {
        let model = network::model(&source, &reading, Need::Template)?;
        fit(args, Model::of(&model)?)?
    } else {
        fit(args, Model::Graph(&parse_graph(&source, &reading)?))?
    };
    notes(&report.notes);
    if let Some(path) = &args.output {
        notes(write_model(path, report.model())?);
    }
    Printer { json: args.json, file: None }.print_beside(
        args.output.as_deref(),
        &report,
        |out, _| write_text(out, &report),
    )
}

/// Refuses a `path`, given to `option`, whose extension is that of no network.
pub(super) fn check_format(path: &Path, option: &str) -> Result<(), Failure> {
    if NetworkFormat::of_output(path).is_some() {
        return Ok(());
    }
    Err(Failure::usage(format!(
        "a network cannot be written as {}; give {option} a .bif, .xml, .net, .xdsl, .uai or .json file",
        path.display()
    )))
}

fn fit(args: &Args, model: Model<'_>) -> Result<Report, Failure> {
    let name = table_name(&args.data);
    let unreadable = |error: ReadError| Failure::new(format!("{}: {error}", name.display()));
    let copy = copy_if_stream(&args.data).map_err(|error| unreadable(error.into()))?;
    let path = copy.as_ref().map_or(&*args.data, |copy| copy.path());
    let reading = args.experiments.add_to(args.table.options(args.reading.options().encoding));
    let open = || Reader::open(path, &reading);
    let header: Names = open().map_err(unreadable)?.header().iter().collect();

    let Args { pseudocount, prior_rows, tolerance, max_iterations, seed, .. } = *args;
    let job = Job {
        options: Options {
            tolerance,
            max_iterations,
            seed,
            memory: args.limits.bytes(),
            patience: args.limits.patience,
            ..Options::default().with_prior(pseudocount, prior_rows)?
        },
        types: args.types.types(&header),
        hidden: args.hidden.clone(),
        folds: args.folds.map(usize::from),
        targets: args.targets.clone(),
        sequence: args.sequence.clone(),
    };
    run_job(&job, model, open, name)
}

/// Runs a fit behind a spinner. `name` is what messages call the table.
pub(super) fn run_job(
    job: &Job,
    model: Model<'_>,
    open: impl Fn() -> Result<Reader, ReadError>,
    name: &Path,
) -> Result<Report, Failure> {
    let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    let show = |stage| {
        bar.set_message(match stage {
            Stage::Reading(rows) => format!("{} rows", HumanCount(rows)),
            Stage::Iterating(i, value) => format!("EM iteration {i}, log-likelihood {value:.3}"),
            Stage::Validating => "cross-validating".into(),
        });
    };
    job.run(model, &open, show).map_err(|error| {
        let header = open().map(|reader| reader.header().iter().collect());
        failure(name, &header.unwrap_or_default(), error)
    })
}

fn failure(file: &Path, header: &Names, error: Error) -> Failure {
    let in_file = Failure::new(format!("{}: {error}", file.display()));
    match error {
        Error::NoColumn { .. } | Error::NoStates(_) => in_file.with_help(
            "if a variable is never observed, pass --hidden VAR for a network, or --hidden VAR=STATES for a graph",
        ),
        Error::Typing(error) => table_failure(file, header, &error),
        Error::Fit(FitError::Network(bn_toolkit::net::Error::ContinuousParent { .. })) => {
            in_file.with_help("give the hidden parent states, as in --hidden VAR=3, or pass the child to --continuous")
        }
        Error::Fit(FitError::Inference(error @ bn_toolkit::pearl::Error::OutOfMemory { .. })) => error.into(),
        Error::Fit(FitError::Inference(bn_toolkit::pearl::Error::Unbounded { .. } | bn_toolkit::pearl::Error::Terminal { .. })) => in_file,
        Error::Fit(FitError::Inference(error)) => in_file.with_help(&help_with_size(&error, "raise --memory, or remove the rows with blanks")),
        Error::NotDynamic => Failure::from(error).with_help("leave out --sequence"),
        Error::Graph(_) | Error::Network(_) | Error::Declared(_) | Error::NoSlices | Error::CycleInSlice(_) | Error::FoldsOfSteps => error.into(),
        _ => in_file,
    }
}

fn write_text(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let Report { rows, incomplete_rows, free_parameters, log_likelihood, .. } = report;
    writeln!(out, "Rows             {rows}")?;
    if let Some(sequences) = report.sequences {
        writeln!(out, "Sequences        {sequences}")?;
    }
    if let Some(em) = report.em {
        writeln!(out, "With blanks      {incomplete_rows}")?;
        writeln!(out, "EM iterations    {}", em.iterations)?;
    }
    writeln!(out, "Free parameters  {free_parameters}")?;
    writeln!(
        out,
        "Log-likelihood   {log_likelihood:.4} ({:.4} per row)",
        log_likelihood / *rows as f64
    )?;
    let Some(scores) = &report.cross_validation else { return Ok(()) };
    writeln!(out, "\nOn unseen rows, in {} folds", scores.folds)?;
    writeln!(out, "Log-likelihood   {:.4} per row", scores.log_likelihood_per_row)?;
    scores.targets.iter().try_for_each(|(name, score)| {
        let share = score.accuracy.map_or("unknown".into(), |share| format!("{share:.4}"));
        writeln!(out, "Accuracy         {share} for {}, in {} rows", printable(name), score.rows)
    })
}
