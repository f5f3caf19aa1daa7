//! A table as its distinct rows, and its folds.

use std::cmp::Ordering;

use bn_data::table::{MAX_STATES, even_points, interval_codes, target_cuts};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::{BLANK, Column, Data, Error, Names};

/// The distinct rows of a table, in a fixed order, each with the cases that it stands for. So neither
/// the order of the rows nor the writing of a weight as repeated rows can change a choice.
#[derive(Clone, Debug)]
pub struct Sample {
    pub(super) names: Names,
    pub(super) columns: Vec<Column>,
    /// By column, in the whole table, so that every fold agrees. A continuous one has none.
    pub(super) states: Vec<usize>,
    /// All are above zero.
    pub(super) weights: Vec<f64>,
    /// By column: what the user has decided about its numbers.
    pub(super) cuttings: Vec<Option<Cutting>>,
}

/// How to cut a column of numbers. The points themselves come from the rows that are learned from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cutting {
    /// Not at all.
    Never,
    /// Into at most so many intervals of about equal frequency.
    Even(usize),
    /// Where this discrete column changes.
    Following(usize),
}

/// The rows that are learned from, and those that are held out.
pub(super) struct Split {
    pub(super) training: Sample,
    pub(super) test: Sample,
}

/// Some cases of one row.
#[derive(Clone, Copy)]
struct Share {
    row: usize,
    cases: f64,
}

/// The shares that have a target, in the order in which they go round the folds.
pub(super) struct Deal {
    shares: Vec<Share>,
    folds: usize,
    target: Option<usize>,
}

impl Sample {
    /// Takes columns, which may have blanks, and perhaps a weight for each row.
    pub fn new(names: Names, columns: Vec<Column>, weights: Option<&[f64]>) -> Result<Self, Error> {
        // A search's table has the same rules.
        let checked = Data::new(names.clone(), columns.clone())?;
        if let Some(weights) = weights {
            checked.with_weights(weights.to_vec())?;
        }
        let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
        let states = columns.iter().map(Column::states).collect();
        let cuttings = vec![None; columns.len()];
        let whole = Self { names, columns, states, weights: Vec::new(), cuttings };
        let by_name = whole.columns_by_name();
        let compare = |a: &usize, b: &usize| {
            let mut orders = by_name.iter().map(|&v| compare_cells(&whole.columns[v], *a, *b));
            orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        };
        let mut rows = Vec::from_iter((0..whole.columns[0].len()).filter(|&row| weight(row) > 0.0));
        rows.sort_by(compare);
        let mut totals = vec![0.0; whole.columns[0].len()];
        for equal in rows.chunk_by(|a, b| compare(a, b).is_eq()) {
            totals[equal[0]] = equal.iter().map(|&row| weight(row)).sum();
        }
        Ok(whole.reweighted(rows.into_iter(), &totals))
    }

    /// Decides how a column of numbers is cut, where a recipe would otherwise.
    pub fn with_cutting(mut self, column: usize, cutting: Cutting) -> Result<Self, Error> {
        let is_sound = match cutting {
            Cutting::Never => true,
            Cutting::Even(bins) => (2..=MAX_STATES).contains(&bins),
            Cutting::Following(guide) => self.states.get(guide).is_some_and(|&states| states > 0),
        };
        if !is_sound || column >= self.columns.len() {
            return Err(Error::Setting(
                "a column is cut into 2 to 255 bins, or to follow a discrete one",
            ));
        }
        self.cuttings[column] = Some(cutting);
        Ok(self)
    }

    /// The columns' names.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// `None` if the column is not cut.
    pub(super) fn cut_points(&self, column: usize, cutting: Cutting) -> Option<Vec<f64>> {
        let Column::Continuous(numbers) = &self.columns[column] else { return None };
        let weights = Some(&self.weights[..]);
        match cutting {
            // A constant has no Gaussian, and becomes a single interval.
            Cutting::Never => self.columns[column].is_constant().then(Vec::new),
            Cutting::Even(bins) => Some(even_points(numbers, weights, bins)),
            Cutting::Following(guide) => match &self.columns[guide] {
                Column::Discrete(classes) => Some(target_cuts(numbers, weights, classes)),
                Column::Continuous(_) => None,
            },
        }
    }

    /// Those of `rows` that have some weight.
    fn reweighted(&self, rows: impl Iterator<Item = usize>, weights: &[f64]) -> Self {
        let rows = Vec::from_iter(rows.filter(|&row| weights[row] > 0.0));
        Self {
            names: self.names.clone(),
            columns: self.columns.iter().map(|column| column.picked(&rows)).collect(),
            states: self.states.clone(),
            cuttings: self.cuttings.clone(),
            weights: rows.iter().map(|&row| weights[row]).collect(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.weights.len()
    }

    /// Whether the distinct rows are so few that some columns would fit any other exactly.
    pub(super) fn is_wide(&self) -> bool {
        self.len() <= self.columns.len()
    }

    /// Ties are broken in this order, so that the order of the columns does not matter.
    pub(super) fn columns_by_name(&self) -> Vec<usize> {
        let mut columns = Vec::from_iter(0..self.names.len());
        columns.sort_by_key(|&v| &self.names[v]);
        columns
    }

    /// How many cases are not blank in a column.
    pub(super) fn cases_with(&self, column: usize) -> f64 {
        let rows = (0..self.len()).filter(|&row| !self.columns[column].is_blank(row));
        rows.map(|row| self.weights[row]).sum()
    }

    /// The table for a search.
    pub(super) fn data(&self) -> Result<Data, Error> {
        Data::new(self.names.clone(), self.columns.clone())?.with_weights(self.weights.clone())
    }

    /// The same rows, with each column that has cut points as intervals.
    pub(super) fn cut(&self, cuts: &[Option<Vec<f64>>]) -> Self {
        let mut cut = self.clone();
        for (v, points) in cuts.iter().enumerate() {
            if let (Some(points), Column::Continuous(numbers)) = (points, &self.columns[v]) {
                cut.columns[v] = Column::Discrete(interval_codes(numbers, points));
                cut.states[v] = points.len() + 1;
            }
        }
        cut
    }

    /// Deals the cases at random, so that each fold has its share of each of the target's states.
    pub(super) fn deal(&self, target: Option<usize>, folds: usize, seed: u64) -> Deal {
        /// Beyond this many cases, a heavy row's are dealt several at a time.
        const MOST_SHARES: f64 = 1e6;
        let cases_per_share = (self.weights.iter().sum::<f64>() / MOST_SHARES).max(1.0);
        let mut shares = Vec::new();
        for row in (0..self.len()).filter(|&row| self.can_score(target, row)) {
            let count = (self.weights[row] / cases_per_share).floor().max(1.0);
            let share = Share { row, cases: self.weights[row] / count };
            shares.extend(std::iter::repeat_n(share, count as usize));
        }
        shares.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        if let Some(Column::Discrete(classes)) = target.map(|v| &self.columns[v]) {
            shares.sort_by_key(|share| classes[share.row]);
        }
        Deal { shares, folds, target }
    }

    fn can_score(&self, target: Option<usize>, row: usize) -> bool {
        target.is_none_or(|column| !self.columns[column].is_blank(row))
    }
}

impl Deal {
    /// How many shares there are.
    pub(super) fn len(&self) -> usize {
        self.shares.len()
    }

    /// Rows without a target cannot be scored, and are learned from in every fold.
    pub(super) fn split(&self, sample: &Sample, fold: usize) -> Split {
        let mut training = vec![0.0; sample.len()];
        let mut test = vec![0.0; sample.len()];
        for row in (0..sample.len()).filter(|&row| !sample.can_score(self.target, row)) {
            training[row] = sample.weights[row];
        }
        for (turn, share) in self.shares.iter().enumerate() {
            let side = if turn % self.folds == fold { &mut test } else { &mut training };
            side[share.row] += share.cases;
        }
        Split {
            training: sample.reweighted(0..sample.len(), &training),
            test: sample.reweighted(0..sample.len(), &test),
        }
    }
}

fn compare_cells(column: &Column, a: usize, b: usize) -> Ordering {
    match column {
        Column::Discrete(states) => states[a].cmp(&states[b]),
        Column::Continuous(numbers) => {
            let by_blanks = || numbers[a].is_nan().cmp(&numbers[b].is_nan());
            numbers[a].partial_cmp(&numbers[b]).unwrap_or_else(by_blanks)
        }
    }
}

/// The index of a state, unless it is blank.
pub(super) fn known(state: u8) -> Option<usize> {
    (state != BLANK).then_some(state.into())
}
