//! The options that say how an answer is computed.

use bn_toolkit::pearl::{Engine, Loopy, Options, Sampling};
use bytesize::ByteSize;

use crate::failure::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Engine")]
pub(crate) struct Memory {
    /// The most working memory that the engine may use, such as 512MiB
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Options::default().memory))]
    memory: ByteSize,
}

impl Memory {
    pub(crate) fn bytes(&self) -> u64 {
        self.memory.0
    }

    pub(crate) fn options(&self) -> Options {
        Options { memory: self.bytes(), ..Options::default() }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Engine")]
pub(crate) struct EngineChoice {
    /// How to compute the answer; only loopy and sampling approximate, and they give only marginals
    #[arg(long, value_enum, default_value = "auto")]
    engine: EngineName,

    #[command(flatten)]
    memory: Memory,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineName {
    /// The exact engine that suits the network
    Auto,
    /// Pearl's propagation; a network with a loop is refused
    Polytree,
    /// A junction tree compiled for this query, run in slices if it exceeds --memory
    JunctionTree,
    /// Pearl's propagation for each combination of states that cuts the loops
    Cutset,
    /// Loopy belief propagation, which is approximate
    Loopy,
    /// Likelihood weighting, which is approximate
    Sampling,
}

impl EngineChoice {
    pub(crate) fn options(&self) -> Options {
        let engine = match self.engine {
            EngineName::Auto => Engine::Auto,
            EngineName::Polytree => Engine::Polytree,
            EngineName::JunctionTree => Engine::JunctionTree,
            EngineName::Cutset => Engine::Cutset,
            EngineName::Loopy => Engine::Loopy,
            EngineName::Sampling => Engine::Sampling,
        };
        Options { engine, ..self.memory.options() }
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
        let Self { damping, tolerance, max_iterations, samples, seed, .. } = *self;
        let options = Options {
            loopy: Loopy { damping, tolerance, max_iterations },
            sampling: Sampling { samples, seed },
            ..self.choice.options()
        };
        let complaint = if options.engine != Engine::Loopy && options.loopy != Loopy::default() {
            "--damping, --tolerance and --max-iterations need --engine loopy"
        } else if options.engine != Engine::Sampling && samples != Sampling::default().samples {
            "--samples needs --engine sampling"
        } else {
            return Ok(options);
        };
        Err(Failure::usage(complaint.into()))
    }
}
