//! `bn predict`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bn_toolkit::data::ReadError;
use bn_toolkit::io::write_file;
use bn_toolkit::predict::{
    Adviser, Error, Filler, Options, Predictor, Role, Summary, unused_column_notes_but,
};
use bn_toolkit::report::{counted, some_names};
use bn_toolkit::{Model, Progress, Variables};

use crate::args::cases::{Cases, check_plot};
use crate::args::recall::Recall;
use crate::args::table::table_name;
use crate::failure::{Failure, printable};
use crate::output::notes;
use crate::output::table::TableOutput;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// One case in each row: CSV, gzipped or not, or Parquet; - is standard input. A column do(X)
    /// holds interventions, and a cell a|b means one of those states
    #[arg(index = 2)]
    cases: PathBuf,

    /// A variable to predict, whose column is scored and is not evidence; repeat for more
    /// [default: report every variable]. For an influence diagram, the decision to recommend
    /// [default: the first that has no column]
    #[arg(short, long = "target", value_name = "VAR")]
    targets: Vec<String>,

    /// Write the table back with each row's blanks set to their most probable completion
    #[arg(long, conflicts_with = "targets")]
    fill: bool,

    /// Leave a row's results blank if a cell is wrong, instead of stopping
    #[arg(long)]
    keep_going: bool,

    /// Give each step's posteriors given its whole sequence [default: given the steps so far]
    #[arg(long, help_heading = "Time", conflicts_with_all = ["slices", "fill"])]
    smooth: bool,

    /// Forecast: give the posteriors K steps later. A target's own column is then evidence
    #[arg(long, value_name = "K", help_heading = "Time")]
    #[arg(conflicts_with_all = ["slices", "fill", "smooth"])]
    ahead: Option<usize>,

    /// Also plot the posteriors over time, as an .svg file
    #[arg(long, value_name = "FILE", help_heading = "Time", conflicts_with_all = ["slices", "fill"])]
    plot: Option<PathBuf>,

    #[command(flatten)]
    recall: Recall,

    #[command(flatten)]
    input: Cases,

    #[command(flatten)]
    output: TableOutput,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let format = args.output.format()?;
    check_plot(args.plot.as_deref())?;
    let (net, options) = args.input.read(&args.targets)?;
    let options = Options {
        keep_going: args.keep_going,
        smooth: args.smooth,
        ahead: args.ahead,
        plot: args.plot.is_some(),
        limited_memory: args.recall.limited_memory,
        ..options
    };
    let file = table_name(&args.cases);
    let is_filter = net.dynamic().is_some() && !args.smooth && !args.fill;
    let fail = |error| failure(file, error);
    let reader = args.input.open(&args.cases, is_filter).map_err(fail)?;
    let read = reader.notes();
    let (is_whole, summary) = if args.fill {
        let mut filler = Filler::new(&net, reader.header(), &options).map_err(fail)?;
        note_columns(args, &net, reader.header(), filler.roles());
        let written = write(args, file, |out, show| filler.stream(reader, format, out, show));
        (written?, filler.summary().clone())
    } else if net.diagram().is_some() {
        let mut adviser = Adviser::new(&net, reader.header(), &options).map_err(fail)?;
        note_columns(args, &net, reader.header(), adviser.roles());
        let written = write(args, file, |out, show| adviser.stream(reader, format, out, show));
        (written?, adviser.summary().clone())
    } else {
        let mut predictor = Predictor::new(&net, reader.header(), &options).map_err(fail)?;
        note_columns(args, &net, reader.header(), predictor.roles());
        let written = write(args, file, |out, show| predictor.stream(reader, format, out, show));
        let is_whole = written?;
        if is_whole && let (Some(path), Some(chart)) = (&args.plot, predictor.chart()) {
            write_file(path, |out| out.write_all(chart.svg().as_bytes()))?;
        }
        (is_whole, predictor.summary().clone())
    };
    if is_whole {
        notes(read.list().iter().map(|each| printable(&each.to_string())));
        note_summary(&net, &summary, args.fill);
    }
    Ok(())
}

/// Runs `job` on the destination, and says whether the destination took all of it.
fn write(
    args: &Args,
    file: &Path,
    job: impl FnOnce(&mut dyn Write, &dyn Fn(Progress)) -> Result<(), Error>,
) -> Result<bool, Failure> {
    let mut fault = None;
    let written = args.output.write(|out, show| {
        job(out, show).map_err(|error| match error {
            Error::Write(error) => error,
            _ => {
                // Any error makes the destination discard its file.
                fault = Some(failure(file, error));
                io::ErrorKind::Other.into()
            }
        })
    });
    fault.map_or(written, Err)
}

fn failure(file: &Path, error: Error) -> Failure {
    let in_file = Failure::new(format!("{}: {error}", file.display()));
    match error {
        Error::UnknownState { .. } => in_file.with_help(
            "correct the cell, pass --unknown blank to take such cells as unobserved, or --keep-going to leave their rows blank",
        ),
        Error::Read(ReadError::NotNumber { .. }) => {
            in_file.with_help("correct the cell, or pass --keep-going to leave such rows blank")
        }
        Error::Premature { .. } => {
            in_file.with_help("--keep-going leaves the results of such rows blank")
        }
        Error::Inference(error) => error.into(),
        Error::NotDynamic { .. } => {
            Failure::from(error).with_help("leave out --sequence, --smooth, --ahead and --plot")
        }
        _ => in_file,
    }
}

fn note(text: &str) {
    // A closed standard error is no reason to withhold the result.
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

fn note_columns(args: &Args, net: &Variables, header: &[String], roles: &[Role]) {
    let list = |title, has_role: fn(&Role) -> bool| {
        let columns = header.iter().zip(roles).filter(|(_, role)| has_role(role));
        let names: Vec<_> = columns.map(|(name, _)| name).collect();
        (!names.is_empty()).then(|| format!("{title}: {}", some_names(&names)))
    };
    let lines = [
        list("Evidence", |role| matches!(role, Role::Evidence(_)))
            .or(Some("Evidence: none".into())),
        list("Interventions", |role| matches!(role, Role::Forced(_))),
        list("True states of targets", |role| matches!(role, Role::Truth(_))),
    ];
    let unused = unused_column_notes_but(net, header, roles, args.input.sequence.as_deref());
    for line in lines.into_iter().flatten().chain(unused) {
        note(&line);
    }
}

fn note_summary(net: &Model, summary: &Summary, is_fill: bool) {
    note(&format!("{} read.", counted(summary.rows, "row")));
    if is_fill {
        note(&format!("Blanks filled: {}.", summary.filled));
    }
    summary
        .notes(net, if is_fill { "as given" } else { "blank" })
        .iter()
        .for_each(|each| note(each));
    for score in summary.scores.iter().filter(|score| score.rows > 0) {
        let (name, accuracy, loss) = (net.name(score.variable), score.accuracy(), score.log_loss());
        note(&format!(
            "{name}: accuracy {accuracy:.4}, log loss {loss:.4}, on {}.",
            counted(score.rows, "row")
        ));
    }
}
