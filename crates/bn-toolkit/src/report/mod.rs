//! Results with names in place of indices, ready to print or to serialise.
//!
//! Their serialised form is the JSON that the `bn` command prints.

mod adjustment;
mod analysis;
mod causal;
mod decision_analysis;
mod gaussian;
mod graph;
mod identification;
mod mixed;
mod mpe;
mod network;
mod query;
mod strategy;

use bn_net::Model;
use serde::{Serialize, Serializer};

pub use crate::text::{counted, some_names};
pub use crate::values::spell_column;
pub use adjustment::{
    AdjustmentReport, CheckReport, DirectionReport, ObstacleReport, UndecidedReport,
};
pub use analysis::{NextReport, SensitivityReport, WhyReport};
pub(crate) use analysis::{all_findings, conditions, probability_name};
pub use causal::{
    AccuracyReport, BlanketReport, ComparisonReport, CountReport, DagsReport, DistanceReport,
    SeparationReport,
};
pub use decision_analysis::{SwitchReport, ThresholdReport, ValueReport};
pub(crate) use gaussian::Moments;
pub use graph::{CompletionReport, GraphReport};
pub use identification::{HedgeReport, IdentificationReport, InstrumentReport};
pub use mixed::{MixedGraphReport, PagReport, PagStepReport};
pub use mpe::MpeReport;
pub use network::NetworkReport;
pub use query::{Quantile, QueryReport};
pub use strategy::{PolicyReport, StrategyReport, strategy_followed};

/// What the logarithm of the findings' total weight is called. In a Bayesian network, weights are
/// probabilities.
pub fn log_total_name(model: &Model) -> &'static str {
    match model {
        Model::Markov(_) => "log_partition",
        _ => "log_likelihood",
    }
}

/// What the logarithm of one assignment's weight is called.
pub fn log_weight_name(model: &Model) -> &'static str {
    match model {
        Model::Markov(_) => "log_weight",
        _ => "log_probability",
    }
}

/// The variables to report: the distinct targets in their order, or else all but those `left_out`.
pub(crate) fn reported(
    count: usize,
    targets: Option<&[usize]>,
    left_out: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let Some(targets) = targets else { return (0..count).filter(|&v| !left_out(v)).collect() };
    let mut is_listed = vec![false; count];
    let mut distinct = Vec::new();
    for &target in targets {
        if !is_listed[target] {
            is_listed[target] = true;
            distinct.push(target);
        }
    }
    distinct
}

/// What is said of a variable of either kind.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Either<D, C> {
    Discrete(D),
    Continuous(C),
}

/// Pairs that serialise as a map without being collected first.
pub(crate) struct Map<I>(pub(crate) I);

impl<K: Serialize, V: Serialize, I: Iterator<Item = (K, V)> + Clone> Serialize for Map<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}
