//! Completes a table by drawing each blank given the rest of its row.
//!
//! A search alternates with such draws, under the graph that it has so far: structural EM (Friedman
//! 1997), with a stochastic expectation step (Celeux and Diebolt 1985). The completed table is a sample
//! from the fitted model, so scores treat it as any other. That is sound if whether a cell is blank
//! depends only on cells that are not.

mod family;
mod search;

use bn_data::stats::Correlations;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::data::{Column, Rows};
use crate::score::Scores;
use family::{Family, Normal};
pub(crate) use search::complete;

/// A table with a value in every cell.
pub(crate) struct Cells<'a> {
    table: &'a Rows,
    /// By column. A continuous one has none.
    states: Vec<usize>,
    /// Column by column: states, and numbers whose known ones have mean 0 and variance 1.
    values: Vec<Vec<f64>>,
    /// Whether a family is fitted only to the rows that know its child.
    fits_known_only: bool,
}

impl Cells<'_> {
    fn len(&self) -> usize {
        self.table.len()
    }

    #[inline]
    fn get(&self, row: usize, column: usize) -> f64 {
        self.values[column][row]
    }

    /// How many inputs a column makes.
    #[inline]
    fn width(&self, column: usize) -> usize {
        if self.states[column] == 0 { 1 } else { self.states[column] - 1 }
    }

    /// The rows to fit the family of `column` to, with their weights. No experiment forced it in them.
    fn natural_rows(&self, column: usize) -> impl Iterator<Item = (usize, f64)> {
        let rows = (0..self.len()).filter(move |&row| self.table.is_natural(column, row));
        let is_skipped =
            move |row| self.fits_known_only && self.table.columns[column].is_blank(row);
        rows.filter(move |&row| !is_skipped(row)).map(|row| (row, self.table.weight(row)))
    }
}

/// A family, and whether its effects interact.
pub(crate) struct Outline {
    pub(crate) parents: Vec<usize>,
    pub(crate) interacts: bool,
}

/// Each family, given its ascending `parents`.
pub(crate) fn outlines(scores: &Scores<'_>, parents: &[impl AsRef<[usize]>]) -> Vec<Outline> {
    let mut outlines = Vec::new();
    for (child, parents) in parents.iter().map(AsRef::as_ref).enumerate() {
        let interacts = scores.of(child).interacts(child, parents);
        outlines.push(Outline { parents: parents.to_vec(), interacts });
    }
    outlines
}

pub(crate) struct Imputer<'a> {
    cells: Cells<'a>,
    /// By column: the rows that lack it.
    blanks: Vec<Vec<usize>>,
    /// By column: the mean and the deviation that its numbers were standardised by.
    scales: Vec<(f64, f64)>,
    rng: Xoshiro256PlusPlus,
}

impl<'a> Imputer<'a> {
    /// Starts with each blank drawn from the known cells of its column.
    pub(crate) fn new(table: &'a Rows, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (mut values, mut blanks, mut scales) = (Vec::new(), Vec::new(), Vec::new());
        for column in &table.columns {
            let (lacking, known): (Vec<_>, Vec<_>) =
                (0..table.len()).partition(|&row| column.is_blank(row));
            let (mut own, scale) = match column {
                Column::Discrete(states) => {
                    (states.iter().map(|&state| state.into()).collect(), (0.0, 1.0))
                }
                Column::Continuous(numbers) => standardised(numbers, &known),
            };
            for &row in &lacking {
                own[row] = if known.is_empty() {
                    0.0
                } else {
                    own[known[rng.random_range(0..known.len())]]
                };
            }
            values.push(own);
            blanks.push(if column.is_constant() { Vec::new() } else { lacking });
            scales.push(scale);
        }
        let states = table.columns.iter().map(Column::states).collect();
        Self { cells: Cells { table, states, values, fits_known_only: false }, blanks, scales, rng }
    }

    /// The table as it is now completed.
    pub(crate) fn completed(&self) -> Rows {
        let mut table = self.cells.table.clone();
        for ((column, values), (mean, deviation)) in
            table.columns.iter_mut().zip(&self.cells.values).zip(&self.scales)
        {
            match column {
                Column::Discrete(states) => {
                    *states = values.iter().map(|&state| state as u8).collect()
                }
                Column::Continuous(numbers) => {
                    for (number, value) in
                        numbers.iter_mut().zip(values).filter(|(x, _)| x.is_nan())
                    {
                        *number = mean + deviation * value;
                    }
                }
            }
        }
        table
    }

    /// Draws the blanks of one column from a family that is fitted to the rows that know it. That is
    /// a quick start: EM moves slowly where most of a column is its own draws.
    pub(crate) fn draw_from(&mut self, column: usize, outline: &Outline) {
        if !self.blanks[column].is_empty() {
            self.cells.fits_known_only = true;
            let family = Family::fit(&self.cells, column, &outline.parents, outline.interacts);
            self.cells.fits_known_only = false;
            self.redraw_column(column, &[&family]);
        }
    }

    /// Fits the graph's families and draws every blank again, so many times. Returns the logarithm of
    /// the probability, or the density, of the last draws.
    pub(crate) fn redraw(&mut self, graph: &[Outline], sweeps: usize) -> f64 {
        let mut children = vec![Vec::new(); graph.len()];
        let mut is_needed = Vec::from_iter(self.blanks.iter().map(|rows| !rows.is_empty()));
        for (child, outline) in graph.iter().enumerate() {
            for &parent in outline.parents.iter().filter(|&&parent| !self.blanks[parent].is_empty())
            {
                children[parent].push(child);
                is_needed[child] = true;
            }
        }
        let mut log_draws = 0.0;
        for _ in 0..sweeps {
            let fit = |(child, outline): (usize, &Outline)| {
                is_needed[child]
                    .then(|| Family::fit(&self.cells, child, &outline.parents, outline.interacts))
            };
            let families = Vec::from_iter(graph.iter().enumerate().map(fit));
            log_draws = 0.0;
            for (column, children) in children.iter().enumerate() {
                let around = [column].into_iter().chain(children.iter().copied());
                let around = Vec::from_iter(around.filter_map(|v| families[v].as_ref()));
                log_draws += self.redraw_column(column, &around);
            }
        }
        log_draws
    }

    /// `around` has the column's own family, and its children's.
    fn redraw_column(&mut self, column: usize, around: &[&Family]) -> f64 {
        let table = self.cells.table;
        let mut log_draws = 0.0;
        let mut natural = Vec::new();
        let mut odds = Vec::new();
        for at in 0..self.blanks[column].len() {
            let row = self.blanks[column][at];
            natural.clear();
            natural.extend(around.iter().filter(|family| table.is_natural(family.child, row)));
            let log_draw = if self.cells.states[column] > 0 {
                self.draw_state(column, row, &natural, &mut odds)
            } else {
                self.draw_number(column, row, &natural)
            };
            log_draws += table.weight(row) * log_draw;
        }
        log_draws
    }

    /// Gibbs' step.
    fn draw_state(
        &mut self,
        column: usize,
        row: usize,
        families: &[&Family],
        odds: &mut Vec<f64>,
    ) -> f64 {
        odds.clear();
        for state in 0..self.cells.states[column] {
            self.cells.values[column][row] = state as f64;
            odds.push(families.iter().map(|family| family.log_likelihood(&self.cells, row)).sum());
        }
        let largest = odds.iter().copied().fold(f64::MIN, f64::max);
        odds.iter_mut().for_each(|odds| *odds = (*odds - largest).exp());
        let total: f64 = odds.iter().sum();
        let mut left = total * self.rng.random::<f64>();
        let mut state = 0;
        while state + 1 < odds.len() && left >= odds[state] {
            left -= odds[state];
            state += 1;
        }
        self.cells.values[column][row] = state as f64;
        (odds[state] / total).max(f64::MIN_POSITIVE).ln()
    }

    /// Proposes from the Gaussian families, which is exact for them, and lets the discrete children
    /// accept or refuse, as Metropolis and Hastings do.
    fn draw_number(&mut self, column: usize, row: usize, families: &[&Family]) -> f64 {
        let cells = &mut self.cells;
        let old = cells.get(row, column);
        // An experiment's value has no distribution, so it gets its column's.
        let is_forced = families.first().is_none_or(|family| family.child != column);
        let mut precision = f64::from(is_forced);
        let mut weighted_mean = 0.0;
        for family in families {
            // Each family's error is linear in the number, so two points give its slope.
            let mut error_at = |value: f64| {
                cells.values[column][row] = value;
                let Normal { mean, variance } = family.normal(cells, row)?;
                Some((cells.get(row, family.child) - mean, variance))
            };
            if let (Some((at_zero, variance)), Some((at_one, _))) = (error_at(0.0), error_at(1.0)) {
                let slope = at_one - at_zero;
                precision += slope * slope / variance;
                weighted_mean -= slope * at_zero / variance;
            }
        }
        let proposal = Normal { mean: weighted_mean / precision, variance: precision.recip() };
        let new = proposal.mean
            + proposal.variance.sqrt() * bn_net::standard_normal(self.rng.random(), 0);
        let mut discrete_at = |value: f64| -> f64 {
            cells.values[column][row] = value;
            let discrete = families.iter().filter(|family| cells.states[family.child] > 0);
            discrete.map(|family| family.log_likelihood(cells, row)).sum()
        };
        let log_ratio = discrete_at(new) - discrete_at(old);
        let is_accepted = log_ratio >= 0.0 || self.rng.random::<f64>() < log_ratio.exp();
        let value = if is_accepted { new } else { old };
        cells.values[column][row] = value;
        proposal.log_density(value) - self.scales[column].1.ln()
    }
}

/// A column with its `known` rows standardised, and the mean and the deviation that this took.
fn standardised(numbers: &[f64], known: &[usize]) -> (Vec<f64>, (f64, f64)) {
    let present = Vec::from_iter(known.iter().map(|&row| numbers[row]));
    let scores = Correlations::scores(&present, None);
    let mut values = vec![0.0; numbers.len()];
    known.iter().zip(&scores).for_each(|(&row, &score)| values[row] = score);
    let count = known.len().max(1) as f64;
    let deviation: f64 = present.iter().zip(&scores).map(|(x, score)| x / count * score).sum();
    let mean = if deviation > 0.0 {
        present.iter().map(|x| x / count).sum()
    } else {
        *present.first().unwrap_or(&0.0)
    };
    (values, (mean, deviation))
}
