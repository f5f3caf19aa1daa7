//! Fitting a network's parameters to a stream of cases.
//!
//! A *template* is any [`Network`]: its graph, states, ties and annotations are kept, and its
//! numbers are the [`Prior`]. [`template`] makes one from a graph. A [`SequenceFitter`] fits a
//! [`DynamicNetwork`] to sequences of steps.
//!
//! ```
//! use bn_learn::fit::{Cases, Fitter, Network, Options};
//!
//! let mut coin = Network::builder();
//! let side = coin.node("Side", &["heads", "tails"], &[], [0.5, 0.5])?;
//!
//! let mut fitter = Fitter::new(&coin.build()?)?;
//! fitter.add(&Cases::new(2).with_column(side, vec![0, 0]))?;
//! let fitted = fitter.fit(&Options::default())?;
//! assert_eq!(fitted.network.cpd(side).to_table()?.values(), [0.75, 0.25]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod clusters;
mod count;
mod em;
mod experiments;
mod folds;
mod parts;
mod prior;
mod rows;
mod scatter;
mod sequences;
mod start;
mod statistics;
mod survey;
mod template;
#[cfg(test)]
mod tests;

pub use bn_net::{Builder, Cases, DynamicNetwork, Error as NetworkError, Network};
pub use bn_pearl::{Error as InferenceError, Interrupt};
pub use folds::{Folds, Validation, Validator};
pub use parts::{Answer, Question, fit_parts};
pub use prior::Prior;
pub use scatter::stand_ins;
pub use sequences::{FittedSequences, SequenceFitter};
pub use statistics::Statistics;
pub use template::{annotated, template};

use std::time::Duration;

use prior::Pseudocounts;
use rows::{Block, Held};
use survey::Survey;

/// How to fit.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// How many imaginary cases a cell of a table has on average. The default is 1.
    pub pseudocount: f64,
    /// How those cases are shared within a row. By default, as the template's numbers say.
    pub prior: Prior,
    /// EM stops once its objective gains less than this for each row. The default is 1e-6.
    pub tolerance: f64,
    /// The most iterations of EM. The default is 1,000.
    pub max_iterations: usize,
    /// Decides where the tables around a hidden variable start.
    pub seed: u64,
    /// The most bytes that inference may take. The default is 4 GiB.
    pub memory: u64,
    /// About how long one row's inference may take in slices. The default is 100 seconds.
    pub patience: Duration,
    /// A way to stop early.
    pub interrupt: Interrupt,
}

impl Default for Options {
    fn default() -> Self {
        let bn_pearl::Options { memory, patience, .. } = Default::default();
        Self {
            pseudocount: 1.0,
            prior: Prior::Template,
            tolerance: 1e-6,
            max_iterations: 1000,
            seed: 0,
            memory,
            patience,
            interrupt: Interrupt::NEVER,
        }
    }
}

impl Options {
    /// These options with a flat prior of `pseudocount`, or with the template's rows each worth
    /// `prior_rows` cases. Given neither, they stay as they are.
    pub fn with_prior(
        self,
        pseudocount: Option<f64>,
        prior_rows: Option<f64>,
    ) -> Result<Self, Error> {
        match (pseudocount, prior_rows) {
            (Some(_), Some(_)) => {
                Err(Error::Setting("give a pseudocount or the prior's rows, not both"))
            }
            (Some(pseudocount), None) => Ok(Self { pseudocount, prior: Prior::Flat, ..self }),
            (None, Some(cases)) => Ok(Self { prior: Prior::TemplateRows(cases), ..self }),
            (None, None) => Ok(self),
        }
    }

    fn inference(&self) -> bn_pearl::Options {
        let Self { memory, patience, .. } = *self;
        let interrupt = self.interrupt.clone();
        bn_pearl::Options { memory, patience, interrupt, ..Default::default() }
    }
}

/// A fitted network, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fitted {
    /// The template with new parameters. Each discrete variable has a table.
    pub network: Network,
    /// log P(the cells that are present) under `network`.
    pub log_likelihood: f64,
    /// How many rows there were.
    pub rows: u64,
    /// How many of them had a blank.
    pub incomplete_rows: u64,
    /// What EM raises, at the start and after each iteration: the log-likelihood of the
    /// data and of the prior's imaginary cases. Empty if nothing was blank.
    pub objective: Vec<f64>,
    /// False if EM stopped at its limit of iterations.
    pub converged: bool,
    /// The Gaussian variables for which some combination of discrete parents had too few rows,
    /// and took the regression over all rows.
    pub pooled: Vec<usize>,
}

/// Why a network could not be fitted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("the table has no rows to fit to")]
    NoRows,
    #[error("{0}")]
    Setting(&'static str),
    #[error("the table of `{0}` would have too many entries; give it fewer parents or states")]
    TooLarge(String),
    #[error(
        "`{variable}` needs at least {needed} rows that hold both it and its parents, but the table has {found}"
    )]
    FewRows { variable: String, needed: usize, found: u64 },
    #[error(
        "`{variable}` has no regression, because `{cause}` is constant or a linear function of `{variable}`'s other parents"
    )]
    CollinearParent { variable: String, cause: String },
    #[error("`{0}` is constant or a linear function of its parents, so it has no variance to fit")]
    NoVariance(String),
    #[error("the numbers in `{0}` or its parents are too large to square; rescale them")]
    Overflow(String),
    #[error("the statistics were taken for a different network")]
    OtherNetwork,
    #[error("a part of the table did not answer")]
    Unanswered,
    #[error("{folds} folds need as many rows, but the table has {rows}")]
    FewerRowsThanFolds { folds: usize, rows: u64 },
    #[error("`{0}` has one value for all time, but changes within a sequence")]
    VaryingConstant(String),
    #[error("row {step} does not say which option of `{decision}` was taken, as every step must")]
    Undecided { decision: String, step: u64 },
    #[error("a sequence is impossible, whatever the fitted numbers")]
    ImpossibleSequence,
    #[error(transparent)]
    Network(#[from] bn_net::Error),
    #[error(transparent)]
    Inference(#[from] bn_pearl::Error),
}

/// Takes blocks of cases, then fits: by counts and least squares, or by EM if there were blanks.
///
/// Complete rows are summed up and dropped. Rows with blanks are held, at a byte for each state.
/// With the `serde` feature, another process of the same version can send one to be merged.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Fitter {
    template: Network,
    complete: Statistics,
    incomplete: Held,
}

impl Fitter {
    /// Starts with no cases.
    pub fn new(template: &Network) -> Result<Self, Error> {
        let complete = Statistics::new(template)?;
        let incomplete = Held::new(template);
        Ok(Self { template: template.clone(), complete, incomplete })
    }

    /// Takes a block. A variable without a column is blank in all of its rows, and a row that is
    /// wholly blank is skipped. Rows may have [weights](Cases::with_weights) and
    /// [experiments](Cases::with_forced).
    pub fn add(&mut self, cases: &Cases<'_>) -> Result<(), Error> {
        let net = &self.template;
        rows::check_design(net, cases)?;
        if !self.complete.add_if_complete(net, cases) {
            cases.check(net)?;
            let (complete, mut incomplete) = Block::new(net, cases).split_by_blanks();
            rows::sort_by_design(cases, &mut incomplete);
            self.complete.add(net, &rows::select(cases, &complete))?;
            self.incomplete.push(net, &rows::select(cases, &incomplete));
        }
        Ok(())
    }

    /// Takes the cases that another fitter of the same template has seen.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if self.template != other.template {
            return Err(Error::OtherNetwork);
        }
        self.complete.merge(&other.complete)?;
        for cases in other.incomplete.blocks() {
            self.incomplete.push(&self.template, &cases);
        }
        Ok(())
    }

    /// How many rows it has taken or, with weights, about how many cases they stand for.
    pub fn rows(&self) -> u64 {
        statistics::whole_cases(self.complete.total_weight() + self.incomplete.total_weight())
    }

    /// Whether no row has observed `variable`.
    fn is_hidden(&self, variable: usize) -> bool {
        self.complete.rows() == 0 && self.incomplete.present[variable] == 0
    }

    /// Fits the parameters.
    pub fn fit(&self, options: &Options) -> Result<Fitted, Error> {
        self.fit_watched(options, |_, _| {})
    }

    /// Fits the parameters, and tells `watch` of each iteration of EM and its log-likelihood.
    pub fn fit_watched(
        &self,
        options: &Options,
        mut watch: impl FnMut(usize, f64),
    ) -> Result<Fitted, Error> {
        self.run(options, &mut watch)
    }

    /// It is not generic, so that EM is compiled once and not for each caller.
    fn run(&self, options: &Options, watch: &mut dyn FnMut(usize, f64)) -> Result<Fitted, Error> {
        let prior = prior(&self.template, self.rows(), options)?;
        if self.incomplete.len() == 0 {
            return fit_complete(&self.template, &self.complete, &prior);
        }
        fit_incomplete(&Survey::new(self)?, em::Rows::new(self), options, &prior, watch)
    }
}

/// The prior that the options ask for, if they are sound and there are any `rows` to fit.
fn prior(template: &Network, rows: u64, options: &Options) -> Result<Pseudocounts, Error> {
    let prior = Pseudocounts::new(template, options.prior, options.pseudocount)?;
    if !(0.0..=f64::MAX).contains(&options.tolerance) {
        return Err(Error::Setting("the tolerance must be finite and not negative"));
    } else if rows == 0 {
        return Err(Error::NoRows);
    }
    Ok(prior)
}

fn fit_complete(
    template: &Network,
    rows: &Statistics,
    prior: &Pseudocounts,
) -> Result<Fitted, Error> {
    let (network, pooled) = rows.maximise(template, prior)?;
    Ok(Fitted {
        log_likelihood: rows.log_likelihood(&network)?,
        network,
        rows: rows.rows(),
        incomplete_rows: 0,
        objective: Vec::new(),
        converged: true,
        pooled,
    })
}

/// Runs EM, and marks the variables that no row observes.
fn fit_incomplete(
    data: &Survey,
    rows: impl em::Incomplete,
    options: &Options,
    prior: &Pseudocounts,
    watch: &mut dyn FnMut(usize, f64),
) -> Result<Fitted, Error> {
    let fitted = em::run(data, rows, options, prior, watch)?;
    let hidden = (0..data.template.len()).filter(|&v| data.is_hidden(v));
    let network = start::with_hidden(&fitted.network, &data.template, hidden)?;
    Ok(Fitted { network, ..fitted })
}
