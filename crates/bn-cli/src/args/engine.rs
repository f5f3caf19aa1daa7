//! The options that say how an answer is computed.

use std::error::Error;
use std::time::Duration;

use bn_toolkit::pearl::{Engine, Loopy, Options, Sampling};
use bn_toolkit::{UnusedSetting, waiting};
use bytesize::ByteSize;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::args::recall::Recall;
use crate::failure::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Engine")]
pub(crate) struct Limits {
    /// The most working memory that the engine may use, such as 512MiB
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Options::default().memory))]
    memory: ByteSize,

    /// About how long to work on a query that does not fit in --memory, such as 30s, 10m or 2h
    #[arg(long, value_name = "DURATION", value_parser = patience, default_value = "100s")]
    pub(crate) patience: Duration,
}

impl Limits {
    pub(crate) fn bytes(&self) -> u64 {
        self.memory.0
    }

    pub(crate) fn options(&self) -> Options {
        Options { memory: self.bytes(), patience: self.patience, ..Options::default() }
    }
}

/// A bare number is seconds.
fn patience(text: &str) -> Result<Duration, Box<dyn Error + Send + Sync>> {
    const EXPECTED: &str = "expected seconds, or a duration such as 30s, 10m or 2h";
    match text.trim().parse() {
        Ok(seconds) => Ok(waiting::patience(seconds)?),
        Err(_) => humantime::parse_duration(text).map_err(|_| EXPECTED.into()),
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Engine")]
pub(crate) struct EngineChoice {
    /// How to compute the answer; only loopy and sampling approximate, and they give only marginals
    #[arg(long, value_parser = engine(), default_value = "auto")]
    engine: Engine,

    #[command(flatten)]
    limits: Limits,

    #[command(flatten)]
    recall: Recall,
}

fn engine() -> impl TypedValueParser<Value = Engine> {
    let names = [
        ("auto", "The exact engine that suits the network"),
        ("polytree", "Pearl's propagation; a network with a loop is refused"),
        (
            "junction-tree",
            "A junction tree compiled for this query, run in slices if it exceeds --memory",
        ),
        ("cutset", "Pearl's propagation for each combination of states that cuts the loops"),
        ("search", "Branch and bound, for `bn mpe` only"),
        ("loopy", "Loopy belief propagation, which is approximate"),
        ("sampling", "Likelihood weighting, which is approximate"),
    ];
    PossibleValuesParser::new(names.map(|(name, help)| PossibleValue::new(name).help(help)))
        .try_map(|name| name.parse::<Engine>())
}

impl EngineChoice {
    pub(crate) fn options(&self) -> Options {
        let limited_memory = self.recall.limited_memory;
        Options { engine: self.engine, limited_memory, ..self.limits.options() }
    }
}

/// The choice of engine, with the settings of the approximate ones.
#[derive(clap::Args)]
pub(crate) struct EngineSettings {
    #[command(flatten)]
    choice: EngineChoice,

    /// For loopy: the share of its old value that a message keeps, from 0 to below 1
    #[arg(long, value_name = "SHARE", default_value_t = Loopy::default().damping)]
    damping: f64,

    /// For loopy: stop once an iteration changes no message by more than this
    #[arg(long, value_name = "CHANGE", default_value_t = Loopy::default().tolerance)]
    tolerance: f64,

    /// For loopy: stop after this many iterations, converged or not
    #[arg(long, value_name = "N", default_value_t = Loopy::default().max_iterations)]
    max_iterations: usize,

    /// For sampling: how many cases to draw
    #[arg(long, value_name = "N", default_value_t = Sampling::default().samples)]
    samples: u64,

    /// For sampling: the same seed gives the same answer
    #[arg(long, default_value_t = Sampling::default().seed)]
    seed: u64,
}

impl EngineSettings {
    pub(crate) fn options(&self) -> Result<Options, Failure> {
        let settings = bn_toolkit::EngineSettings {
            engine: self.choice.engine,
            memory: Some(self.choice.limits.bytes()),
            patience: Some(self.choice.limits.patience),
            damping: Some(self.damping),
            tolerance: Some(self.tolerance),
            max_iterations: Some(self.max_iterations),
            samples: Some(self.samples),
            seed: Some(self.seed),
        };
        let limited_memory = self.choice.recall.limited_memory;
        settings.options().map(|options| Options { limited_memory, ..options }).map_err(|unused| {
            let complaint = match unused {
                UnusedSetting::Loopy => {
                    "--damping, --tolerance and --max-iterations need --engine loopy"
                }
                UnusedSetting::Sampling => "--samples needs --engine sampling",
            };
            Failure::usage(complaint.into())
        })
    }
}

#[test]
fn patience_is_seconds_or_has_a_unit() {
    assert_eq!(patience("100s").unwrap(), Options::default().patience);
    for (text, seconds) in [("90", 90), ("10m", 600), ("1.5h", 5400), ("1h 30min", 5400)] {
        assert_eq!(patience(text).unwrap(), Duration::from_secs(seconds));
    }
    assert_eq!(patience("inf").unwrap(), Duration::MAX);
    for text in ["-1", "nan", "", "soon"] {
        assert!(patience(text).is_err(), "{text}");
    }
}
