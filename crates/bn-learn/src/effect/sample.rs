//! The rows that an estimate rests on.

use super::Refusal;
use super::design::Design;
use super::model::{Link, Model};
use crate::regression::dot;
use crate::{Column, Error, Names};

/// A row with a smaller chance of being complete has no complete row to stand for it.
const NEVER_COMPLETE: f64 = 1e-4;

/// A greater share of such rows could move the estimate.
const MOST_LOST: f64 = 0.02;

/// A table of cases that were only watched. States keep their numbers.
#[derive(Clone, Debug)]
pub struct Observations {
    names: Names,
    columns: Vec<Column>,
    /// How many cases each row stands for.
    cases: Vec<f64>,
}

/// The rows that have every column of one estimate.
pub(super) struct Sample<'a> {
    pub(super) names: &'a Names,
    /// Those that are not used are empty.
    pub(super) columns: Vec<Column>,
    pub(super) cases: Vec<f64>,
    /// The cases, scaled up to stand also for like rows that have a blank.
    pub(super) weights: Vec<f64>,
    /// How many cases had a blank.
    pub(super) incomplete: f64,
}

/// An estimate, and its derivative by each row's weight. These give its variance by the delta method.
#[derive(Clone)]
pub(super) struct Linearised {
    pub(super) value: f64,
    pub(super) influence: Vec<f64>,
}

impl Observations {
    /// A row stands for as many cases as its weight, which may be fractional or zero.
    pub fn new(
        names: Names,
        columns: Vec<Column>,
        weights: Option<Vec<f64>>,
    ) -> Result<Self, Error> {
        let rows = columns.first().map_or(0, Column::len);
        let cases = weights.unwrap_or_else(|| vec![1.0; rows]);
        if names.len() != columns.len() || columns.iter().any(|own| own.len() != cases.len()) {
            return Err(Error::Ragged);
        } else if let Some(column) = columns.iter().position(Column::has_infinity) {
            return Err(Error::NotFinite(names[column].into()));
        } else if !cases.iter().all(|&weight| weight >= 0.0 && weight.is_finite()) {
            return Err(Error::Setting("a weight must be a number that is not negative"));
        }
        Ok(Self { names, columns, cases })
    }

    /// The columns' names.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The rows without a blank in the `used` columns. Each is weighted by the inverse of its chance
    /// of being complete, given those of the columns that are never blank.
    pub(super) fn sample(&self, used: &[usize]) -> Result<Sample<'_>, Refusal> {
        if used.iter().any(|&v| v >= self.columns.len()) {
            return Err(Refusal::Question("it names a column that the table lacks"));
        }
        let mut rows = Vec::from_iter((0..self.cases.len()).filter(|&row| self.cases[row] > 0.0));
        let all = self.picked(used, &rows);
        let is_complete = |row| used.iter().all(|&v| !all.columns[v].is_blank(row));
        let complete = Vec::from_iter((0..rows.len()).filter(|&row| is_complete(row)));
        if complete.is_empty() {
            return Err(Refusal::FewCases);
        } else if complete.len() == rows.len() {
            return Ok(all);
        }
        let never_blank = used.iter().copied().filter(|&v| all.columns[v].blanks() == 0);
        let design = Design::flexible(&all, &Vec::from_iter(never_blank))?;
        let response = Vec::from_iter((0..all.len()).map(|row| f64::from(is_complete(row))));
        let chances = Model::fit(&design, &response, &all.weights, Link::Logit).means;
        let lost = (0..all.len()).filter(|&row| chances[row] < NEVER_COMPLETE && !is_complete(row));
        let share = lost.map(|row| all.cases[row]).sum::<f64>() / all.total_cases();
        if share > MOST_LOST {
            return Err(Refusal::AlwaysBlank { share });
        }

        rows = complete.iter().map(|&at| rows[at]).collect();
        let mut sample = self.picked(used, &rows);
        for (weight, &at) in sample.weights.iter_mut().zip(&complete) {
            *weight /= chances[at];
        }
        sample.incomplete = all.total_cases() - sample.total_cases();
        Ok(sample)
    }

    fn picked(&self, used: &[usize], rows: &[usize]) -> Sample<'_> {
        let mut columns = vec![Column::Discrete(Vec::new()); self.columns.len()];
        for &v in used {
            columns[v] = self.columns[v].picked(rows);
        }
        let cases = Vec::from_iter(rows.iter().map(|&row| self.cases[row]));
        Sample { names: &self.names, columns, weights: cases.clone(), cases, incomplete: 0.0 }
    }
}

impl Sample<'_> {
    pub(super) fn len(&self) -> usize {
        self.cases.len()
    }

    pub(super) fn total_cases(&self) -> f64 {
        self.cases.iter().sum()
    }

    pub(super) fn total_weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// Each row's state, if the column is discrete.
    pub(super) fn states(&self, column: usize) -> Option<&[u8]> {
        match &self.columns[column] {
            Column::Discrete(states) => Some(states),
            Column::Continuous(_) => None,
        }
    }

    /// 1 in the rows that have this state, and 0 in the rest.
    pub(super) fn indicator(&self, column: usize, state: u8) -> Vec<f64> {
        let states = self.states(column).unwrap_or_default();
        states.iter().map(|&own| f64::from(own == state)).collect()
    }

    /// The weighted sum of the products.
    pub(super) fn inner(&self, a: &[f64], b: &[f64]) -> f64 {
        (0..self.len()).map(|row| self.weights[row] * a[row] * b[row]).sum()
    }

    pub(super) fn mean(&self, values: &[f64]) -> f64 {
        dot(&self.weights, values) / self.total_weight()
    }

    pub(super) fn covariance(&self, a: &Linearised, b: &Linearised) -> f64 {
        let term = |row: usize| {
            self.weights[row].powi(2) / self.cases[row] * a.influence[row] * b.influence[row]
        };
        (0..self.len()).map(term).sum()
    }
}

impl Linearised {
    pub(super) fn zero(rows: usize) -> Self {
        Self { value: 0.0, influence: vec![0.0; rows] }
    }

    /// Adds `factor` times another estimate.
    pub(super) fn add(&mut self, factor: f64, other: &Self) {
        self.value += factor * other.value;
        for (own, other) in self.influence.iter_mut().zip(&other.influence) {
            *own += factor * other;
        }
    }
}
