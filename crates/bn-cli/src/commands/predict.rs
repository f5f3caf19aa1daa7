//! `bn predict`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bn_toolkit::data::{ReadOptions, Reader, Unknown};
use bn_toolkit::io::read_network;
use bn_toolkit::predict::{Error, Options, Predictor, Role, Summary};
use bn_toolkit::report::some_names;
use bn_toolkit::{Network, pearl};
use bytesize::ByteSize;

use crate::failure::{Failure, printable};
use crate::input::Reading;
use crate::table_output::TableOutput;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A network in BIF, gzipped or not
    network: PathBuf,

    /// One case in each row: CSV, gzipped or not, or Parquet; - is standard input
    cases: PathBuf,

    /// A variable to predict, whose column is scored and is not evidence; repeat for more
    /// [default: report every variable]
    #[arg(short, long = "target", value_name = "VAR")]
    targets: Vec<String>,

    /// Leave a row's results blank if it has an unknown state, instead of stopping
    #[arg(long)]
    keep_going: bool,

    /// The most working memory that the engine may use, such as 512MiB
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Options::default().memory))]
    memory: ByteSize,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    output: TableOutput,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let format = args.output.format()?;
    let reading = args.reading.options();
    let net = read_network(&args.network, &reading)?;
    let targets = args.targets.iter().map(|name| net.variable(name));
    let options = Options {
        targets: Some(targets.collect::<Result<Vec<_>, _>>()?).filter(|all| !all.is_empty()),
        keep_going: args.keep_going,
        memory: args.memory.0,
    };
    let reading = ReadOptions { encoding: reading.encoding, ..Default::default() };
    let (file, reader) = if args.cases == Path::new("-") {
        (Path::new("standard input"), Reader::new(io::stdin(), &reading))
    } else {
        (&*args.cases, Reader::open(&args.cases, &reading))
    };
    let reader = reader.map_err(|error| failure(file, error.into()))?;
    let mut predictor =
        Predictor::new(&net, reader.header(), &options).map_err(|error| failure(file, error))?;
    note_columns(reader.header(), predictor.roles());

    let mut fault = None;
    let written = args.output.write(|out, show| {
        predictor.stream(reader, format, out, show).map_err(|error| match error {
            Error::Write(error) => error,
            _ => {
                // Any error makes the destination discard its file.
                fault = Some(failure(file, error));
                io::ErrorKind::Other.into()
            }
        })
    });
    if fault.map_or(written, Err)? {
        note_summary(&net, predictor.summary());
    }
    Ok(())
}

fn failure(file: &Path, error: Error) -> Failure {
    let in_file = Failure::new(format!("{}: {error}", file.display()));
    match error {
        Error::UnknownState { .. } => {
            in_file.with_help("correct the cell, or pass --keep-going to leave such rows blank")
        }
        Error::Inference(error @ pearl::Error::TooLarge { .. }) => {
            Failure::from(error).with_help("raise --memory, or ask for fewer variables with -t")
        }
        _ => in_file,
    }
}

fn note(text: &str) {
    // A closed standard error is no reason to withhold the result.
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

fn note_columns(header: &[String], roles: &[Role]) {
    let list = |title, has_role: fn(&Role) -> bool| {
        let columns = header.iter().zip(roles).filter(|(_, role)| has_role(role));
        let names: Vec<_> = columns.map(|(name, _)| name).collect();
        (!names.is_empty()).then(|| format!("{title}: {}", some_names(&names)))
    };
    let lines = [
        list("Evidence", |role| !role.is_kept()).or(Some("Evidence: none".into())),
        list("True states of targets", |role| matches!(role, Role::Truth(_))),
        list("Not variables, only copied", |role| *role == Role::Other),
    ];
    lines.iter().flatten().for_each(|line| note(line));
}

fn note_summary(net: &Network, summary: &Summary) {
    let rows = |count: u64| format!("{count} row{}", if count == 1 { "" } else { "s" });
    note(&format!("{} read.", rows(summary.rows)));
    if summary.impossible > 0 {
        note(&format!("{} impossible, with a log-likelihood of -inf.", rows(summary.impossible)));
    }
    if let Some(Unknown { line, name, value, .. }) = &summary.first_unknown {
        note(&format!(
            "{} left blank for an unknown state; the first is `{value}` on line {line}, column `{name}`.",
            rows(summary.skipped)
        ));
    }
    for score in summary.scores.iter().filter(|score| score.rows > 0) {
        let (name, accuracy, loss) = (net.name(score.variable), score.accuracy(), score.log_loss());
        note(&format!(
            "{name}: accuracy {accuracy:.4}, log loss {loss:.4}, on {}.",
            rows(score.rows)
        ));
    }
}
