//! The mean and the variance of a sum of utilities, as one product of factors.
//!
//! A chain of *tally* variables runs through the terms. It starts empty, and at each term it either
//! stays as it is, with weight 1, or picks that term up, with the term's value as the weight. So
//! the weight of ending empty is the probability, and that of ending full is the probability times
//! the sum. Gains and losses are tallied apart: no weight is negative, and no offset swamps a small
//! utility that stands beside a vast one.

use bn_cpd::Factor;
use bn_cpd::kernel::Dim;
use foldhash::HashMap;

use super::{Graph, Term};
use crate::conditioning::{combinations, possible};
use crate::problem::{Kind, Outputs, Potential, Problem, Role, Solution, Stages, dims};
use crate::{Error, plan};

/// What is expected under each combination of the states of some variables.
pub(crate) struct Expectation {
    /// Their probabilities, but for a common factor.
    pub(crate) weights: Vec<f64>,
    /// The logarithm of that factor.
    pub(crate) log_scale: f64,
    /// The mean of the sum, or NaN where the combination is impossible.
    pub(crate) means: Vec<f64>,
}

/// A weight below this may have lost digits to underflow.
const FAINT: f64 = 1e-200;

/// The mean of the sum of `terms` given `scope`, under the tables of `nodes`.
pub(crate) fn given(
    graph: &Graph<'_>,
    nodes: &[usize],
    terms: &[&Term],
    scope: &[usize],
) -> Result<Expectation, Error> {
    // A term that the scope settles needs no inference, and adding it last keeps it exact.
    let is_settled = |term: &&Term| term.variables.iter().all(|v| scope.contains(v));
    let (settled, uncertain): (Vec<&Term>, Vec<&Term>) = terms.iter().partition(|t| is_settled(t));
    let tables = graph.tables(nodes);
    let mut found = given_each(graph, &tables, &uncertain, &[scope])?.remove(0);
    let mut is_faint = Vec::from_iter(found.weights.iter().map(|&weight| weight < FAINT));
    let may_underflow = is_faint.contains(&true) && least_product(&tables) < FAINT;
    // Rows that are all but impossible beside the others are asked again, without the others.
    while may_underflow && is_faint.contains(&true) {
        let mask = Vec::from_iter(is_faint.iter().map(|&is_faint| f64::from(is_faint)));
        let mask = Potential::new(dims(&graph.sizes, scope.iter().copied()), Kind::Weights, mask);
        let masked = [&tables[..], &[&mask]].concat();
        let Some(again) = possible(given_each(graph, &masked, &uncertain, &[scope]))? else {
            break;
        };
        let mut is_done = true;
        for (row, &weight) in again[0].weights.iter().enumerate() {
            if weight >= FAINT {
                found.means[row] = again[0].means[row];
                is_faint[row] = false;
                is_done = false;
            }
        }
        if is_done {
            break;
        }
    }
    for term in settled {
        term.add_to(&mut found.means, &graph.sizes, scope);
    }
    Ok(found)
}

/// A lower bound on any product of positive entries, one from each table.
fn least_product(tables: &[&Potential<'_>]) -> f64 {
    // A negative entry is the logarithm of a tiny one.
    let least = |table: &&Potential<'_>| {
        let entries = table.values().iter().filter(|&&value| value != 0.0);
        entries.fold(1.0, |least: f64, &value| least.min(value.max(0.0)))
    };
    tables.iter().map(least).product()
}

/// The mean of the sum of `terms` given each of `scopes`, in one propagation.
pub(crate) fn given_each(
    graph: &Graph<'_>,
    tables: &[&Potential<'_>],
    terms: &[&Term],
    scopes: &[&[usize]],
) -> Result<Vec<Expectation>, Error> {
    let has = |test: fn(&f64) -> bool| terms.iter().any(|term| term.values.iter().any(test));
    let tally = match (has(|&value| value > 0.0), has(|&value| value < 0.0)) {
        (false, false) => Tally::Nothing,
        (true, false) => Tally::Gains,
        (false, true) => Tally::Losses,
        (true, true) => Tally::Both,
    };
    let unit = terms.iter().map(|term| term.reach()).sum();
    let solution = solve(graph, tables, terms, scopes, tally, unit)?;
    let mut rows = solution.values.chunks_exact(tally.states());
    let mut all = Vec::with_capacity(scopes.len());
    for scope in scopes {
        let count = combinations(&graph.sizes, scope) as usize;
        let mut weights = Vec::with_capacity(count);
        let mut means = Vec::with_capacity(count);
        for row in rows.by_ref().take(count) {
            weights.push(row[EMPTY]);
            means.push(tally.sum(row) / row[EMPTY] * unit);
        }
        all.push(Expectation { weights, log_scale: solution.log_total, means });
    }
    Ok(all)
}

/// The root of the mean square of the sum of `terms`.
pub(crate) fn root_mean_square(
    graph: &Graph<'_>,
    tables: &[&Potential<'_>],
    terms: &[&Term],
) -> Result<f64, Error> {
    let unit = terms.iter().map(|term| term.reach()).sum();
    if unit == 0.0 {
        return Ok(0.0);
    }
    let weights = solve(graph, tables, terms, &[&[]], Tally::Square, unit)?.values;
    let square = plan::difference(weights[LIKE_PAIR], weights[UNLIKE_PAIR]) / weights[EMPTY];
    Ok(square.max(0.0).sqrt() * unit)
}

/// What a tally can pick up.
#[derive(Clone, Copy, PartialEq)]
enum Tally {
    Nothing,
    Gains,
    Losses,
    Both,
    /// Up to two terms, for the square of the sum.
    Square,
}

// The states of a tally. With one sign only, `GAIN` holds the magnitude.
const EMPTY: usize = 0;
const GAIN: usize = 1;
const LOSS: usize = 2;
const LIKE_PAIR: usize = 3;
const UNLIKE_PAIR: usize = 4;

impl Tally {
    fn states(self) -> usize {
        match self {
            Self::Nothing => 1,
            Self::Gains | Self::Losses => 2,
            Self::Both => 3,
            Self::Square => 5,
        }
    }

    /// The signed weight of ending with one term.
    fn sum(self, weights: &[f64]) -> f64 {
        match self {
            Self::Nothing => 0.0,
            Self::Gains => weights[GAIN],
            Self::Losses => 0.0 - weights[GAIN],
            Self::Both | Self::Square => plan::difference(weights[GAIN], weights[LOSS]),
        }
    }

    /// Writes the weight of each state that can follow `before`, at a term of this `value`.
    fn step(self, before: usize, value: f64, after: &mut [f64]) {
        after[before] = 1.0;
        let sign = if value < 0.0 && self != Self::Losses { LOSS } else { GAIN };
        if before == EMPTY {
            after[sign] = value.abs();
        }
        if self == Self::Square {
            match before {
                EMPTY => after[LIKE_PAIR] = value * value,
                GAIN | LOSS if before == sign => after[LIKE_PAIR] = 2.0 * value.abs(),
                GAIN | LOSS => after[UNLIKE_PAIR] = 2.0 * value.abs(),
                _ => {}
            }
        }
    }
}

/// The joint posterior of each scope and the last tally. `unit` bounds the sum's magnitude.
fn solve(
    graph: &Graph<'_>,
    tables: &[&Potential<'_>],
    terms: &[&Term],
    scopes: &[&[usize]],
    tally: Tally,
    unit: f64,
) -> Result<Solution, Error> {
    graph.limits.interrupt.check()?;
    let states = tally.states();
    let rows: f64 = scopes.iter().map(|scope| combinations(&graph.sizes, scope)).sum();
    let linked: f64 = terms.iter().map(|term| term.values.len() as f64).sum();
    graph.limits.afford(8.0 * states as f64 * (rows + linked))?;
    let mut part = Part::new(graph);
    for table in tables {
        let dims = part.dims(table.variables());
        let factor = Factor::from_dims(dims, table.values().into());
        let (kind, has_zeros) = (table.kind, table.has_zeros);
        part.problem.potentials.push(Potential { factor, kind, has_zeros });
    }
    let mut last = None;
    if tally != Tally::Nothing {
        for term in part.along_tree(terms, scopes)? {
            let befores = if last.is_some() { states } else { 1 };
            graph.limits.afford(8.0 * (term.values.len() * befores * states) as f64)?;
            let mut weights = vec![0.0; term.values.len() * befores * states];
            for (value, block) in term.values.iter().zip(weights.chunks_exact_mut(befores * states))
            {
                for (before, after) in block.chunks_exact_mut(states).enumerate() {
                    tally.step(before, value / unit, after);
                }
            }
            let mut dims = part.dims(term.variables.iter().copied());
            dims.extend(last);
            last = Some(part.add_variable(states, Role::Hidden));
            dims.extend(last);
            part.problem.potentials.push(Potential::new(dims, Kind::Weights, weights));
        }
    }
    let last = last.unwrap_or_else(|| part.add_variable(1, Role::Hidden));
    for scope in scopes {
        let mut dims = part.dims(scope.iter().copied());
        dims.push(last);
        part.problem.outputs.joints.push(part.problem.potentials.len());
        part.problem.potentials.push(Potential::blank(dims, Kind::Ones));
    }
    plan::solve_in_one_tree(&part.problem, graph.limits)
}

/// A problem over a few of the graph's variables, numbered afresh so that its cost is its own.
struct Part<'p> {
    graph: &'p Graph<'p>,
    problem: Problem<'p>,
    numbers: HashMap<usize, Dim>,
}

impl<'p> Part<'p> {
    fn new(graph: &'p Graph<'p>) -> Self {
        let problem = Problem {
            sizes: Vec::new(),
            roles: Vec::new(),
            potentials: Vec::new(),
            log_scale: 0.0,
            stages: Stages::Sum,
            outputs: Outputs::default(),
        };
        Self { graph, problem, numbers: HashMap::default() }
    }

    fn add_variable(&mut self, states: usize, role: Role) -> Dim {
        self.problem.sizes.push(states);
        self.problem.roles.push(role);
        Dim { variable: self.problem.sizes.len() as u32 - 1, states: states as u32 }
    }

    fn dims(&mut self, variables: impl Iterator<Item = usize>) -> Vec<Dim> {
        let mut dims = Vec::new();
        for variable in variables {
            if !self.numbers.contains_key(&variable) {
                let dim = self.add_variable(self.graph.sizes[variable], self.graph.roles[variable]);
                self.numbers.insert(variable, dim);
            }
            dims.push(self.numbers[&variable]);
        }
        dims
    }

    /// The terms in the order of a walk round the junction tree. A chain in that order crosses each
    /// separator at most twice, where another order could tie far branches together.
    fn along_tree<'t>(
        &mut self,
        terms: &[&'t Term],
        scopes: &[&[usize]],
    ) -> Result<Vec<&'t Term>, Error> {
        /// A chain through so few has at most two links to cross with.
        const FEW: usize = 3;
        if terms.len() <= FEW {
            return Ok(terms.to_vec());
        }
        let first = self.problem.potentials.len();
        for scope in terms.iter().map(|term| &term.variables[..]).chain(scopes.iter().copied()) {
            let dims = self.dims(scope.iter().copied());
            self.problem.potentials.push(Potential::blank(dims, Kind::Ones));
        }
        let places = plan::places_in_tree(&self.problem)?;
        self.problem.potentials.truncate(first);
        let mut order = Vec::from_iter(0..terms.len());
        order.sort_by_key(|&term| places[first + term]);
        Ok(order.into_iter().map(|term| terms[term]).collect())
    }
}
