//! Why a query has no answer.

/// Why a query has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A variable or state is not in the network.
    #[error(transparent)]
    Network(#[from] bn_net::Error),
    /// A target's index is not in the network.
    #[error("there is no variable {0} to ask about")]
    Target(usize),
    /// The findings have probability zero.
    #[error("{}", impossible(.findings))]
    Impossible {
        /// A minimal set of observed variables whose findings cannot hold together.
        variables: Vec<usize>,
        /// Those findings, as `VARIABLE=STATE` and the like.
        findings: Vec<String>,
    },
    /// The engine cannot answer this kind of question.
    #[error("the {engine} engine cannot give {question}; use the junction-tree engine")]
    Unsupported {
        /// The engine that was asked for.
        engine: crate::Engine,
        /// What was asked of it.
        question: &'static str,
    },
    /// A dynamic network was asked a question that needs a fixed number of slices.
    #[error("a dynamic network has no end; unroll a window of it, or filter a table of steps")]
    NoWindow,
    /// A hidden Gaussian passes from step to step, and a hidden discrete variable switches it.
    #[error(
        "the exact belief about `{variable}` would grow without bound: it passes from step to step, and depends on `{switch}`, so it is a mixture with a component for every history of `{switch}`. Observe either one in every step, or ask a short window of slices"
    )]
    Unbounded {
        /// The Gaussian variable.
        variable: String,
        /// The discrete one.
        switch: String,
    },
    /// A table of steps observes, or asks for, a variable that comes after the last slice.
    #[error("`{variable}` comes after the last slice, so no step has it; ask a window of slices")]
    Terminal {
        /// Its name.
        variable: String,
    },
    /// A step does not say which option was taken.
    #[error("the decision `{decision}` is blank, and each step needs the option that was taken")]
    Undecided {
        /// Its name.
        decision: String,
        /// The step's row in its table, from 0.
        row: usize,
    },
    /// The findings of one step cannot follow those before it.
    #[error("the findings of this step are impossible, given the earlier steps")]
    ImpossibleStep,
    /// A finding depends on a decision that is still open.
    #[error(
        "`{variable}` depends on the decision `{decision}`, so it cannot be known before that is made; say which option was taken, or withdraw the finding"
    )]
    Premature {
        /// The variable with the finding.
        variable: String,
        /// The decision.
        decision: String,
    },
    /// A decision was given a likelihood.
    #[error("`{decision}` is a decision, so it takes an option and not a likelihood")]
    UncertainDecision {
        /// Its name.
        decision: String,
    },
    /// A model without decisions or utilities was asked to decide.
    #[error("this is {model}, with no decision or utility; deciding takes an influence diagram")]
    NoDecisions {
        /// What kind of model it is.
        model: &'static str,
    },
    /// A question about an open decision was asked of something else.
    #[error("`{variable}` is not a decision that is still to be made")]
    NotOpen {
        /// Its name.
        variable: String,
    },
    /// A policy would not fit in memory. Nothing was allocated for it.
    #[error(
        "the policy of `{decision}` depends on {observations} observations and earlier decisions, and its {:.1e} rows would not fit in memory",
        .rows.min(f64::MAX)
    )]
    LongPolicy {
        /// The decision.
        decision: String,
        /// How many variables its policy reads.
        observations: usize,
        /// How many combinations their states have.
        rows: f64,
    },
    /// One plan for many cases was asked of an influence diagram.
    #[error(
        "the best strategy of an influence diagram changes with the findings, so one plan cannot serve many cases; ask about each case, ask for recommendations, or use the network of one strategy"
    )]
    NoStrategy,
    /// An engine's setting is out of range.
    #[error("{0}")]
    Setting(&'static str),
    /// Every sample had weight zero, though the findings are not known to be impossible.
    #[error("none of {samples} samples fits the findings; use more samples or an exact engine")]
    NoSample {
        /// How many were drawn.
        samples: u64,
    },
    /// A Markov network was asked what only arrows can answer.
    #[error(
        "a Markov network is undirected, so it cannot {question}; that takes a Bayesian network"
    )]
    Undirected {
        /// What was asked of it.
        question: String,
    },
    /// No state of a Markov network has any weight, even without findings.
    #[error("the total weight is zero: no state has a weight in all of {}", list(.labels))]
    NoWeight {
        /// A minimal set of factors that contradict each other.
        factors: Vec<usize>,
        /// Those factors, with their variables.
        labels: Vec<String>,
    },
    /// The exact posterior of some Gaussian variables has too many components.
    #[error(
        "the Gaussian variables linked to `{variable}` depend on at least {parents} unobserved discrete variables, so their exact mixture has {components:.1e} components or more; observe some of those, or use the sampling engine"
    )]
    Mixture {
        /// One of the Gaussian variables.
        variable: String,
        /// How many discrete variables.
        parents: usize,
        /// How many combinations their states have.
        components: f64,
    },
    /// The most probable value of a Gaussian variable was asked with a discrete ancestor summed out.
    #[error(
        "with `{parent}` summed out, `{variable}` is a mixture, whose most probable value has no closed form; make `{parent}` a target too, or give a finding for it"
    )]
    MixtureMode {
        /// The Gaussian variable's name.
        variable: String,
        /// The discrete one's.
        parent: String,
    },
    /// A joint distribution was asked of discrete and Gaussian variables together.
    #[error(
        "a joint distribution takes discrete or Gaussian variables, not both; ask for a Gaussian variable's components instead"
    )]
    MixedJoint,
    /// A mean, variance or density is beyond the range of `f64`.
    #[error(
        "a Gaussian value, mean, variance or log-likelihood is too large to represent; rescale the variables"
    )]
    Overflow,
    /// [`Options::interrupt`](crate::Options::interrupt) was raised.
    #[error("the work was interrupted")]
    Interrupted,
    /// A derivative is beyond the range of `f64`.
    #[error("the findings are so nearly impossible that a derivative is too large to represent")]
    Steep,
    /// A custom distribution gave something that is not a probability.
    #[error("a custom distribution gave a number that is negative, infinite or NaN")]
    Custom,
    /// Loop-cutset conditioning would take too long.
    #[error(
        "the loop cutset has {instances:.1e} combinations of states, too many to try; use the junction-tree engine"
    )]
    Cutset {
        /// How many propagations it would take.
        instances: f64,
    },
    /// The polytree engine was given a network with a loop.
    #[error(
        "the polytree engine cannot take the loop through {}; use the junction-tree engine",
        list(.names)
    )]
    Loop {
        /// Each is adjacent to the next, and the last to the first.
        variables: Vec<usize>,
        /// Their names.
        names: Vec<String>,
    },
    /// The answer would take more memory than allowed, and too long within it. Nothing was allocated.
    #[error(
        "exact inference would take at least {} of memory, and the limit is {}{}",
        bytes(*.needed), bytes(*.limit as f64),
        .seconds.map(|seconds| format!("; within it, the answer would take {}", duration(seconds))).unwrap_or_default()
    )]
    TooLarge {
        /// In bytes.
        needed: f64,
        /// In bytes.
        limit: u64,
        /// About how long the answer would take in slices that fit, if under a year. It is given
        /// once [`Options::patience`](crate::Options::patience) allows that.
        seconds: Option<f64>,
    },
    /// [`Engine::Search`](crate::Engine::Search) ran out of patience or memory.
    #[error("the search ran out of patience or memory before it proved any states the best")]
    Unproved,
    /// The work is within [`Options::memory`](crate::Options::memory), but the system has less to
    /// give. With a lower limit it may be done in slices.
    #[error("the system refused {} of memory for inference", bytes(*.needed))]
    OutOfMemory {
        /// The size of the one allocation that failed, in bytes.
        needed: f64,
    },
}

impl Error {
    pub(crate) fn on_loop(model: &crate::Variables, variables: Vec<usize>) -> Self {
        Self::Loop { names: variables.iter().map(|&v| model.name(v).into()).collect(), variables }
    }

    /// Engines only notice that findings are impossible. Naming them is left until it is wanted.
    pub(crate) const IMPOSSIBLE: Self =
        Self::Impossible { variables: Vec::new(), findings: Vec::new() };
}

fn impossible(findings: &[String]) -> String {
    match findings {
        [one] => format!("the finding {one} is impossible: the network gives it probability 0"),
        _ => format!("the findings {} cannot hold together; withdraw one of them", list(findings)),
    }
}

fn list(items: &[String]) -> String {
    const SHOWN: usize = 30;
    match items {
        _ if items.len() > SHOWN + 1 => {
            format!("{} and {} more", items[..SHOWN].join(", "), items.len() - SHOWN)
        }
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

fn duration(seconds: f64) -> String {
    const UNITS: [(&str, f64); 3] = [("days", 86_400.0), ("hours", 3600.0), ("minutes", 60.0)];
    match UNITS.iter().find(|(_, length)| seconds >= 2.0 * length) {
        Some((unit, length)) => format!("about {:.0} {unit}", seconds / length),
        None if seconds >= 2.0 => format!("about {seconds:.0} seconds"),
        None => "a second or two".into(),
    }
}

fn bytes(count: f64) -> String {
    const UNITS: [&str; 6] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"];
    let power = (count.max(1.0).log2() / 10.0) as usize;
    match UNITS.get(power) {
        Some(unit) => {
            format!("{} {unit}", (count / 1024_f64.powi(power as i32) * 10.0).round() / 10.0)
        }
        None => format!("{:.1e} bytes", count.min(f64::MAX)),
    }
}
