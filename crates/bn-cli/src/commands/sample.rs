//! `bn sample`.

use std::num::NonZeroU64;

use bn_toolkit::{Model, Numbering, Sample, StepSample};

use crate::args::question::Question;
use crate::args::recall::note_strategy;
use crate::failure::Failure;
use crate::output::progress::watched;
use crate::output::table::TableOutput;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many cases to draw, or from a dynamic network how many steps in all
    #[arg(short = 'n', long)]
    rows: u64,

    /// The same seed gives the same cases
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// Number a dynamic network's sequences in a first column of this name
    #[arg(long, value_name = "COL", help_heading = "Time", conflicts_with = "slices")]
    sequence: Option<String>,

    /// Start a new sequence after every N steps [default: draw one sequence]
    #[arg(long, value_name = "N", help_heading = "Time", requires = "sequence")]
    steps: Option<NonZeroU64>,

    #[command(flatten)]
    question: Question,

    #[command(flatten)]
    output: TableOutput,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let format = args.output.format()?;
    let (net, evidence, options) = args.question.read_for_table()?;
    if let Model::Dynamic(net) = &net {
        let numbering = args.sequence.clone().map(|column| Numbering { column, steps: args.steps });
        let sample = StepSample::new(net, &evidence, args.seed, numbering)?;
        args.output.write(|out, show| sample.write(args.rows, format, out, show))?;
        return Ok(());
    } else if args.sequence.is_some() {
        let kind = net.description();
        return Err(Failure::new(format!(
            "only a dynamic network has sequences, and this is {kind}"
        ))
        .with_help("leave out --sequence"));
    }
    let sample = watched(&options, |options| Sample::new(&net, &evidence, args.seed, options))?;
    note_strategy(&net, &options);
    args.output.write(|out, show| sample.write(args.rows, format, out, show))?;
    Ok(())
}
