//! Evaluates an identified formula on a table's own frequencies.
//!
//! The formula is a function of the weights of cells in a few marginal tables. A pass backwards
//! through it gives its derivative by each of them, and so by each row's weight.

use std::collections::BTreeMap;

use bn_structure::Formula;
use foldhash::HashMap;

use super::sample::{Linearised, Sample};
use super::{Question, Refusal};
use crate::regression::dot;

/// The most probabilities that one evaluation may look up.
const MOST_LOOKUPS: f64 = 2e6;

pub(super) struct Frequencies<'a> {
    sample: &'a Sample<'a>,
    question: &'a Question,
    formula: &'a Formula,
    /// A probability must be conditioned on at least this many cases.
    least_cases: f64,
    /// By column: the states that occur.
    states: Vec<Vec<u8>>,
    /// By column: the state that it has at this point of the formula.
    current: Vec<u8>,
    /// By columns, and then by their states.
    margins: BTreeMap<Vec<usize>, HashMap<Vec<u8>, Cell>>,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    weight: f64,
    cases: f64,
    derivative: f64,
}

/// The distinct states, in ascending order.
pub(super) fn occurring(states: &[u8]) -> Vec<u8> {
    let mut occurs = [false; 256];
    for &state in states {
        occurs[usize::from(state)] = true;
    }
    (0..=u8::MAX).filter(|&state| occurs[usize::from(state)]).collect()
}

/// `Σ_set P(set) P(outcome | treatment, set)`.
pub(super) fn adjustment(treatment: usize, outcome: usize, set: &[usize]) -> Formula {
    let stratum = Formula::Probability { of: set.to_vec(), given: Vec::new() };
    let response = Formula::Probability { of: vec![outcome], given: [set, &[treatment]].concat() };
    Formula::Sum { over: set.to_vec(), body: Box::new(Formula::Product(vec![stratum, response])) }
}

impl<'a> Frequencies<'a> {
    pub(super) fn new(
        sample: &'a Sample<'a>,
        question: &'a Question,
        formula: &'a Formula,
        least_cases: f64,
    ) -> Result<Self, Refusal> {
        let mut states = vec![Vec::new(); sample.columns.len()];
        for column in [question.treatment, question.outcome].into_iter().chain(formula.nodes()) {
            let continuous = || Refusal::Continuous(sample.names[column].into());
            states[column] = occurring(sample.states(column).ok_or_else(continuous)?);
        }
        if lookups(formula, &states) > MOST_LOOKUPS {
            return Err(Refusal::TooLarge);
        }
        let current = vec![0; states.len()];
        Ok(Self {
            sample,
            question,
            formula,
            least_cases,
            states,
            current,
            margins: BTreeMap::new(),
        })
    }

    /// The probability of each of the outcome's states, when the treatment is set to `state`.
    pub(super) fn distribution(&mut self, state: u8) -> Result<Vec<f64>, Refusal> {
        self.current[self.question.treatment] = state;
        let mut probabilities = vec![0.0; self.question.scores.len()];
        for own in self.states[self.question.outcome].clone() {
            self.current[self.question.outcome] = own;
            probabilities[usize::from(own)] = self.value(self.formula)?;
        }
        Ok(probabilities)
    }

    /// The outcome's mean score, when the treatment is set to `state`.
    pub(super) fn mean(&mut self, state: u8) -> Result<Linearised, Refusal> {
        let mut mean = Linearised::zero(self.sample.len());
        mean.value = dot(&self.distribution(state)?, &self.question.scores);
        for own in self.states[self.question.outcome].clone() {
            self.current[self.question.outcome] = own;
            self.differentiate(self.formula, self.question.scores[usize::from(own)])?;
        }
        for (columns, cells) in &mut self.margins {
            for (row, influence) in mean.influence.iter_mut().enumerate() {
                *influence += cells[&key_of(self.sample, columns, row)].derivative;
            }
            for cell in cells.values_mut() {
                cell.derivative = 0.0;
            }
        }
        Ok(mean)
    }

    /// The cell that has the current states of `columns`, if any row does.
    fn cell(&mut self, columns: &[usize]) -> Option<&mut Cell> {
        let sample = self.sample;
        let cells = self.margins.entry(columns.to_vec()).or_insert_with(|| {
            let mut cells: HashMap<Vec<u8>, Cell> = HashMap::default();
            for row in 0..sample.len() {
                let cell = cells.entry(key_of(sample, columns, row)).or_default();
                cell.weight += sample.weights[row];
                cell.cases += sample.cases[row];
            }
            cells
        });
        cells.get_mut(&Vec::from_iter(columns.iter().map(|&column| self.current[column])))
    }

    fn value(&mut self, formula: &Formula) -> Result<f64, Refusal> {
        match formula {
            Formula::Probability { of, given } => {
                let condition = self.cell(given).map_or_else(Cell::default, |cell| *cell);
                if condition.cases < self.least_cases {
                    return Err(self.sparse(given, condition.cases));
                }
                let joint = self.cell(&[&of[..], given].concat());
                Ok(joint.map_or(0.0, |cell| cell.weight) / condition.weight)
            }
            Formula::Product(factors) => {
                let values = Vec::from_iter(factors.iter().map(|factor| self.value(factor)));
                // What never happens needs no conditional distribution.
                if values.contains(&Ok(0.0)) { Ok(0.0) } else { values.into_iter().product() }
            }
            Formula::Sum { over, body } => self.sum(over, &mut |this| this.value(body)),
            Formula::Ratio { numerator, denominator } => {
                let divisor = self.value(denominator)?;
                if divisor == 0.0 {
                    return Err(self.sparse(&denominator.free_nodes(), 0.0));
                }
                Ok(self.value(numerator)? / divisor)
            }
        }
    }

    /// Adds `factor` times the derivatives of `formula` to the cells, and returns its value.
    /// A term that is zero stays so whatever the rows' weights.
    fn differentiate(&mut self, formula: &Formula, factor: f64) -> Result<f64, Refusal> {
        let value = self.value(formula)?;
        if value == 0.0 || factor == 0.0 {
            return Ok(value);
        }
        match formula {
            Formula::Probability { of, given } => {
                for (columns, sign) in [(&[&of[..], given].concat(), 1.0), (given, -1.0)] {
                    if let Some(cell) = self.cell(columns) {
                        cell.derivative += sign * factor * value / cell.weight;
                    }
                }
            }
            Formula::Product(factors) => {
                for own in factors {
                    let others = value / self.value(own)?;
                    self.differentiate(own, factor * others)?;
                }
            }
            Formula::Sum { over, body } => {
                self.sum(over, &mut |this| this.differentiate(body, factor))?;
            }
            Formula::Ratio { numerator, denominator } => {
                let divisor = self.value(denominator)?;
                self.differentiate(numerator, factor / divisor)?;
                self.differentiate(denominator, -factor * value / divisor)?;
            }
        }
        Ok(value)
    }

    /// The sum of `term` over all states of `columns`, which then get their present states back.
    fn sum(
        &mut self,
        columns: &[usize],
        term: &mut dyn FnMut(&mut Self) -> Result<f64, Refusal>,
    ) -> Result<f64, Refusal> {
        let Some((&first, rest)) = columns.split_first() else { return term(self) };
        let outer = self.current[first];
        let terms = self.states[first].clone().into_iter().map(|state| {
            self.current[first] = state;
            self.sum(rest, term)
        });
        let total = terms.sum();
        self.current[first] = outer;
        total
    }

    fn sparse(&self, columns: &[usize], cases: f64) -> Refusal {
        let states = columns.iter().map(|&column| (column, self.current[column])).collect();
        Refusal::SparseCell { states, cases }
    }
}

fn key_of(sample: &Sample<'_>, columns: &[usize], row: usize) -> Vec<u8> {
    columns.iter().filter_map(|&column| sample.states(column)).map(|own| own[row]).collect()
}

fn lookups(formula: &Formula, states: &[Vec<u8>]) -> f64 {
    match formula {
        Formula::Probability { .. } => 1.0,
        Formula::Product(factors) => factors.iter().map(|factor| lookups(factor, states)).sum(),
        Formula::Sum { over, body } => {
            over.iter().map(|&v| states[v].len() as f64).product::<f64>() * lookups(body, states)
        }
        Formula::Ratio { numerator, denominator } => {
            lookups(numerator, states) + lookups(denominator, states)
        }
    }
}
