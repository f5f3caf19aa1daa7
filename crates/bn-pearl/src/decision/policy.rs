//! What to choose at one decision.

use super::Graph;
use crate::Error;
use crate::conditioning::combinations;

/// The option to take at one decision, for each combination of the observations that matter.
///
/// A *row* is one such combination. The last observation changes fastest.
#[derive(Clone, Debug)]
pub struct Policy {
    pub(crate) decision: usize,
    pub(crate) observed: Vec<usize>,
    pub(crate) choices: Vec<usize>,
    /// By row and option. A row that cannot occur is NaN.
    pub(crate) values: Vec<f64>,
}

impl Policy {
    /// Takes the best option of each row of `values`.
    pub(crate) fn best(
        decision: usize,
        observed: Vec<usize>,
        options: usize,
        values: Vec<f64>,
    ) -> Self {
        let choices = values.chunks_exact(options).map(|row| best_option(row, 0)).collect();
        Self { decision, observed, choices, values }
    }

    /// The decision's variable.
    pub fn decision(&self) -> usize {
        self.decision
    }

    /// What the decision knows that can matter to it, besides the findings.
    pub fn observed(&self) -> &[usize] {
        &self.observed
    }

    /// The option to take in each row. Of equally good ones, it is the first.
    pub fn choices(&self) -> &[usize] {
        &self.choices
    }

    /// For each option, the expected sum of the utilities that this decision can affect, if later
    /// decisions follow the strategy. There is none where the row is found to be impossible.
    pub fn values(&self, row: usize) -> Option<&[f64]> {
        let values = self.values.chunks_exact(self.options()).nth(row)?;
        (!values[0].is_nan()).then_some(values)
    }

    pub(crate) fn options(&self) -> usize {
        self.values.len() / self.choices.len()
    }
}

/// The option that is `preferred` if none is better, and otherwise the first of the best.
pub(crate) fn best_option(values: &[f64], preferred: usize) -> usize {
    /// Options this close, in proportion, differ only by rounding.
    const TIE: f64 = 1e-13;
    let mut best = preferred;
    for (option, &value) in values.iter().enumerate() {
        if value - values[best] > TIE * value.abs() {
            best = option;
        }
    }
    best
}

/// A policy as a conditional table, in which each option that is not chosen has the weight `slip`.
pub(crate) fn table(choices: &[usize], options: usize, slip: f64) -> Vec<f64> {
    let mut table = vec![slip; choices.len() * options];
    for (row, &choice) in table.chunks_exact_mut(options).zip(choices) {
        row[choice] = 1.0;
    }
    table
}

/// Adds a policy's size to the `bytes` that others take, and refuses it if they would not all fit.
pub(crate) fn afford(
    graph: &Graph<'_>,
    decision: usize,
    observed: &[usize],
    bytes: &mut f64,
) -> Result<(), Error> {
    /// For each option of each row: its value, its weight and up to three tallies, each of which is
    /// held as a factor, in a plan and in the answer. The measured peak is two more.
    const NUMBERS: f64 = 17.0;
    let rows = combinations(&graph.sizes, observed);
    let own = 8.0 * rows * graph.sizes[decision] as f64;
    if graph.limits.afford(NUMBERS * own).is_err() && !observed.is_empty() {
        let decision = graph.diagram.name(decision).into();
        return Err(Error::LongPolicy { decision, observations: observed.len(), rows });
    }
    *bytes += own;
    graph.limits.afford(*bytes)
}
