//! Carries a node's numbers over when one of its parents comes, goes, or changes its states.

use bn_cpd::{Absent, Cpd, Discrete, Gaussian, NoisyMax, Regression, Table, TableError};

use super::numbers::of_like_kind;
use super::{Definition, Node, refusal};
use crate::Error;

/// How the rows for one discrete parent's new states are made from those for its old ones.
pub(super) struct Reshaping {
    /// The state counts of the discrete parents. One that is coming counts as having one state.
    shape: Vec<usize>,
    /// That parent's place among them.
    axis: usize,
    /// For each new state: old states, with weights that sum to 1.
    sources: Vec<Vec<(usize, f64)>>,
    change: Change,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Comes,
    Stays,
    Goes,
}

impl Reshaping {
    /// A new last parent with so many `states`, none of which makes any difference.
    pub(super) fn new_parent(mut shape: Vec<usize>, states: usize) -> Self {
        shape.push(1);
        let sources = vec![vec![(0, 1.0)]; states];
        Self { axis: shape.len() - 1, shape, sources, change: Change::Comes }
    }

    /// Each new state has the rows of the old state that is listed for it.
    pub(super) fn new_states(shape: Vec<usize>, axis: usize, old: &[usize]) -> Self {
        let sources = old.iter().map(|&state| vec![(state, 1.0)]).collect();
        Self { shape, axis, sources, change: Change::Stays }
    }

    /// The parent goes, and its rows are averaged with these `weights`, which sum to 1.
    pub(super) fn without_parent(shape: Vec<usize>, axis: usize, weights: &[f64]) -> Self {
        let sources = weights.iter().copied().enumerate().filter(|source| source.1 > 0.0).collect();
        Self { shape, axis, sources: vec![sources], change: Change::Goes }
    }

    pub(super) fn apply(&self, node: &mut Node) -> Result<(), Error> {
        let shape = self.new_shape();
        let is_gate = matches!(node.definition, Definition::Chance(Cpd::NoisyMax(_)));
        let has_rows = !is_gate && !matches!(node.definition, Definition::Decision);
        let entries = Table::entry_count(node.states.len().max(1), &shape);
        if has_rows && !entries.is_ok_and(|entries| entries <= Table::MAX_EXPANDED) {
            return Err(node.table_error(TableError::TooLarge));
        }
        node.definition = match &node.definition {
            Definition::Decision => Definition::Decision,
            Definition::Utility { values, weight } => {
                Definition::Utility { values: self.numbers(values), weight: *weight }
            }
            Definition::Chance(Cpd::Gaussian(gaussian)) => {
                let regressions = self.blocks(gaussian.regressions(), average_regressions);
                let regressions = regressions.into_iter().collect::<Option<_>>().ok_or_else(|| {
                    refusal(format!(
                        "the weights of `{}` differ with that parent, so its rows have no average; keep one state's",
                        node.name
                    ))
                })?;
                gaussian_of(node, gaussian.parent_dimensions(), &shape, regressions)?
            }
            Definition::Chance(cpd) => {
                let changed = match cpd {
                    Cpd::NoisyMax(gate) => self.gate(gate).map(Cpd::from),
                    _ => self.table(cpd).map(|table| of_like_kind(cpd, table)),
                };
                Definition::Chance(changed.map_err(|fault| node.table_error(fault))?)
            }
        };
        Ok(())
    }

    fn new_shape(&self) -> Vec<usize> {
        let mut shape = self.shape.clone();
        shape[self.axis] = self.sources.len();
        if self.change == Change::Goes {
            shape.remove(self.axis);
        }
        shape
    }

    /// The new entries, each the `average` of some `old` ones. These are laid out by the shape,
    /// with any number for each row.
    fn blocks<T, U>(&self, old: &[T], average: impl Fn(&[(&T, f64)]) -> U) -> Vec<U> {
        let outer: usize = self.shape[..self.axis].iter().product();
        let inner = old.len() / outer / self.shape[self.axis];
        let mut new = Vec::with_capacity(outer * self.sources.len() * inner);
        let mut terms = Vec::new();
        for block in old.chunks(old.len() / outer) {
            for sources in &self.sources {
                for at in 0..inner {
                    terms.clear();
                    terms.extend(
                        sources.iter().map(|&(state, weight)| (&block[state * inner + at], weight)),
                    );
                    new.push(average(&terms));
                }
            }
        }
        new
    }

    fn numbers(&self, old: &[f64]) -> Vec<f64> {
        self.blocks(old, |terms| average(terms.iter().map(|&(&value, weight)| (value, weight))))
    }

    fn table(&self, cpd: &Cpd) -> Result<Table, TableError> {
        Table::new(cpd.states(), &self.new_shape(), self.numbers(cpd.to_table()?.values()))
    }

    /// A new cause has no effect. One that goes joins the leak.
    fn gate(&self, gate: &NoisyMax) -> Result<NoisyMax, TableError> {
        let (states, absent) = (gate.states(), gate.absent());
        let mut causes = Vec::from_iter(gate.causes().map(<[f64]>::to_vec));
        let mut leak = gate.leak().to_vec();
        if self.change == Change::Comes {
            let weakest = if absent == Absent::First { 0 } else { states - 1 };
            causes.push((0..states).map(|state| f64::from(state == weakest)).collect());
        }
        let alone = Self {
            shape: vec![self.shape[self.axis]],
            axis: 0,
            sources: self.sources.clone(),
            change: self.change,
        };
        causes[self.axis] = alone.numbers(&causes[self.axis]);
        if self.change == Change::Goes {
            let effects = [causes.remove(self.axis), leak.clone()].concat();
            NoisyMax::new(states, &[1], absent, effects)?.distribution(&[0], &mut leak);
        }
        NoisyMax::new(states, &self.new_shape(), absent, [causes.concat(), leak].concat())
    }
}

/// Equal values keep every digit.
fn average(mut terms: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let sum = terms.clone().map(|(value, weight)| value * weight).sum();
    match terms.next() {
        Some((first, _)) if terms.all(|(value, _)| value == first) => first,
        _ => sum,
    }
}

/// The regression with the mean and covariance of their mixture. There is none if their weights
/// differ, since that covariance then changes with the continuous parents.
fn average_regressions(terms: &[(&Regression, f64)]) -> Option<Regression> {
    let weights = &terms[0].0.weights;
    if terms.iter().any(|(own, _)| own.weights != *weights) {
        return None;
    }
    let mean = |part: fn(&Regression) -> &[f64]| {
        let entry = |at| average(terms.iter().map(|&(own, weight)| (part(own)[at], weight)));
        Vec::from_iter((0..part(terms[0].0).len()).map(entry))
    };
    let intercept = mean(|own| &own.intercept);
    let mut covariance = mean(|own| &own.covariance);
    for &(own, weight) in terms {
        let offset = |component: usize| own.intercept[component] - intercept[component];
        for (at, entry) in covariance.iter_mut().enumerate() {
            *entry += weight * (offset(at / intercept.len()) * offset(at % intercept.len()));
        }
    }
    Some(Regression { intercept, weights: weights.clone(), covariance })
}

fn gaussian_of(
    node: &Node,
    inputs: &[usize],
    shape: &[usize],
    regressions: Vec<Regression>,
) -> Result<Definition, Error> {
    let gaussian = Gaussian::new(inputs, shape, regressions)
        .map_err(|fault| Error::Gaussian { variable: node.name.clone(), fault })?;
    Ok(Definition::Chance(gaussian.into()))
}

/// The Gaussian `node` with a new last continuous parent of this `dimension`, whose weights are zero.
pub(super) fn with_input(
    node: &Node,
    old: &Gaussian,
    dimension: usize,
) -> Result<Definition, Error> {
    let width: usize = old.parent_dimensions().iter().sum();
    let mut regressions = old.regressions().to_vec();
    for regression in &mut regressions {
        for component in (1..=old.dimension()).rev() {
            let end = component * width;
            regression.weights.splice(end..end, vec![0.0; dimension]);
        }
    }
    let inputs = [old.parent_dimensions(), &[dimension]].concat();
    gaussian_of(node, &inputs, old.parent_states(), regressions)
}

/// The Gaussian `node` with one of its continuous parents held at a `value`.
pub(super) fn without_input(
    node: &Node,
    old: &Gaussian,
    input: usize,
    value: &[f64],
) -> Result<Definition, Error> {
    let mut inputs = old.parent_dimensions().to_vec();
    let width: usize = inputs.iter().sum();
    let offset: usize = inputs[..input].iter().sum();
    inputs.remove(input);
    let mut regressions = old.regressions().to_vec();
    for regression in &mut regressions {
        for component in (0..old.dimension()).rev() {
            let start = component * width + offset;
            let weights = regression.weights.drain(start..start + value.len());
            let shift: f64 = weights.zip(value).map(|(weight, x)| weight * x).sum();
            regression.intercept[component] += shift;
        }
    }
    gaussian_of(node, &inputs, old.parent_states(), regressions)
}
