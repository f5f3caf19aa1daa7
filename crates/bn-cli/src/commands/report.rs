//! `bn report`.

use std::path::PathBuf;

use bn_toolkit::Model;
use bn_toolkit::document::{Contents, Error, Target};
use bn_toolkit::io::format_extension;
use bn_toolkit::picture;

use super::sensitivity::target_state;
use super::tornado::{self, RangeOptions};
use crate::args::question::Question;
use crate::args::scenarios::{self, Scenarios};
use crate::failure::Failure;
use crate::output::deliver;
use crate::output::progress::watched;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The .html file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// What the report is about; repeat for more. Each gets a tornado, by default of its least
    /// probable state
    #[arg(short, long = "target", value_name = "VAR[=STATE]")]
    targets: Vec<String>,

    /// The heading [default: the model's title, or its file's name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,

    /// How many bars a tornado has, and how many arcs are listed
    #[arg(long, value_name = "N", default_value_t = Contents::default().top)]
    top: usize,

    /// Show every node and every row of a large model [default: the part near the targets]
    #[arg(long)]
    whole: bool,

    #[command(flatten)]
    ranges: RangeOptions,

    #[command(flatten)]
    scenarios: Scenarios,

    #[command(flatten)]
    question: Question,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    if let Some(other) = args.output.as_ref().and_then(format_extension)
        && !["html", "htm"].contains(&other.as_str())
    {
        return Err(Failure::usage(format!(
            "a report cannot be written as `.{other}`; use .html, which a browser can print to PDF"
        )));
    }
    let ranges = args.ranges.read()?;
    let (model, evidence, options) = args.question.read()?;
    let file_name = args.question.path().file_name().unwrap_or_default().to_string_lossy();
    let contents = Contents {
        title: Some(args.title.as_deref().or(model.title()).unwrap_or(&file_name).into()),
        targets: args.targets.iter().map(|text| target(&model, text)).collect::<Result<_, _>>()?,
        scenarios: args.scenarios.read(&model, &args.question.reading())?,
        ranges,
        top: args.top,
        whole: args.whole,
    };
    let document = watched(&options, |options| contents.write(&model, &evidence, options));
    let page = document.map_err(failure)?.html();
    deliver(args.output.as_deref(), |out, _| out.write_all(page.as_bytes())).map(drop)
}

fn target(model: &Model, text: &str) -> Result<Target, Failure> {
    match model.variable(text) {
        Err(_) if text.contains('=') => {
            let (variable, state) = target_state(model, text)?;
            Ok(Target { variable, state: Some(state) })
        }
        variable => Ok(Target { variable: variable?, state: None }),
    }
}

/// Each cause is passed on as itself, so that it gets its own help.
fn failure(error: Error) -> Failure {
    match error {
        Error::RangesWithoutTarget => {
            Failure::usage(error.to_string()).with_help("name one with -t")
        }
        Error::TooLarge { .. } => Failure::from(error).with_help("leave out --whole"),
        Error::Inference(cause) | Error::Picture(picture::Error::Inference(cause)) => cause.into(),
        Error::Picture(cause) => Failure::from(cause).with_help("leave out --whole"),
        Error::Scenarios(cause) => scenarios::failure(cause),
        Error::Tornado(cause) => tornado::failure(cause),
    }
}
