//! What to compute, and how.

use std::fmt;
use std::time::Duration;

use crate::{Error, Interrupt, Loopy, Sampling};

/// What to compute, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The algorithm.
    pub engine: Engine,
    /// The variables whose posteriors are wanted, or `None` for all. Fewer is faster.
    pub targets: Option<Vec<usize>>,
    /// Whether to compute each target's joint distribution with its parents too.
    pub families: bool,
    /// Whether to compute the joint distribution of the targets too, in the order given. The most
    /// probable states, and samples, are joint in any case.
    pub joint: bool,
    /// The most bytes that the engine's tables may take. The default is 4 GiB. A junction tree
    /// that needs more is run in slices, which is slower and still exact.
    pub memory: u64,
    /// About how long slices or a search may take before a query counts as out of reach. The default
    /// is 100 seconds. Work is counted and never timed, so every machine gives the same answer.
    pub patience: Duration,
    /// Whether a search for the most probable explanation that is interrupted, or out of patience,
    /// gives the best states that it has found, with a [bound](crate::Explanation::log_bound).
    pub best_so_far: bool,
    /// Whether a decision of an influence diagram sees only its own parents and the findings. By
    /// default it also remembers all that earlier decisions saw and did.
    pub limited_memory: bool,
    /// The settings of [`Engine::Loopy`].
    pub loopy: Loopy,
    /// The settings of [`Engine::Sampling`].
    pub sampling: Sampling,
    /// A way to stop early.
    pub interrupt: Interrupt,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: Engine::Auto,
            targets: None,
            families: false,
            joint: false,
            memory: 4 << 30,
            patience: Duration::from_secs(100),
            best_so_far: false,
            limited_memory: false,
            loopy: Loopy::default(),
            sampling: Sampling::default(),
            interrupt: Interrupt::NEVER,
        }
    }
}

impl Options {
    /// The same options, for a question whose answer is joint without being asked.
    pub(crate) fn without_joint(&self) -> Self {
        Self { joint: false, ..self.clone() }
    }

    /// These options as the most probable explanation reads them. The engine is checked and set aside.
    pub(crate) fn for_most_probable(&self) -> Result<Self, Error> {
        let engine = if self.engine == Engine::Search { Engine::Auto } else { self.engine };
        let options = Self { engine, ..self.without_joint() };
        options.check_compiled("the most probable explanation")?;
        Ok(options)
    }

    /// Refuses what only posteriors can honour, for a `question` that the compiler alone answers.
    pub(crate) fn check_compiled(&self, question: &'static str) -> Result<(), Error> {
        if !self.engine.compiles() {
            Err(Error::Unsupported { engine: self.engine, question })
        } else if self.families {
            Err(Error::Setting("families go with posteriors only"))
        } else {
            Ok(())
        }
    }
}

/// An inference algorithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The exact engine that suits the network.
    #[default]
    Auto,
    /// Pearl's π and λ messages, in time linear in the size of the tables. It refuses loops.
    Polytree,
    /// A junction tree, cut down to the query's findings and targets.
    JunctionTree,
    /// Pearl's messages once for each combination of the states of some variables that cut every
    /// loop. It needs next to no memory, but time exponential in their number.
    Cutset,
    /// Approximate: Pearl's messages repeated despite the loops, with a Bethe estimate of the
    /// log-likelihood.
    Loopy,
    /// Approximate: likelihood weighting.
    Sampling,
    /// Branch and bound, for the most probable explanation only.
    Search,
}

impl Engine {
    /// Whether it leaves the compiler free to answer.
    pub(crate) fn compiles(self) -> bool {
        matches!(self, Self::Auto | Self::JunctionTree)
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Polytree => "polytree",
            Self::JunctionTree => "junction-tree",
            Self::Cutset => "cutset",
            Self::Loopy => "loopy",
            Self::Sampling => "sampling",
            Self::Search => "search",
        })
    }
}

impl std::str::FromStr for Engine {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        use Engine::{Auto, Cutset, JunctionTree, Loopy, Polytree, Sampling, Search};
        let mut all = [Auto, Polytree, JunctionTree, Cutset, Loopy, Sampling, Search].into_iter();
        all.find(|engine| engine.to_string() == name)
            .ok_or("expected auto, polytree, junction-tree, cutset, loopy, sampling or search")
    }
}
