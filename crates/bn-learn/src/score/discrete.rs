//! BIC and BDeu on counts.

use std::cell::RefCell;

use bn_data::stats::{Counter, Strata, Tally};

use super::{Addition, MOST_POINTS, POINTS_PER_NAT, Points, Score, points};

thread_local! {
    pub(crate) static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// The buffers that a thread counts in.
#[derive(Default)]
pub(crate) struct Scratch {
    pub(crate) strata: Strata,
    /// Each stratum against the states of a column.
    pub(crate) counts: Vec<u32>,
    /// Those counts, with the last split of the strata undone.
    pub(crate) merged: Vec<u32>,
    tally: Tally,
}

/// n·ln(n), from a table while n is small.
pub(crate) struct Entropies {
    table: Vec<f64>,
}

impl Entropies {
    const LAST: usize = 1 << 16;

    pub(crate) fn new(rows: usize) -> Self {
        Self { table: (0..=rows.min(Self::LAST) as u32).map(Self::compute).collect() }
    }

    fn compute(count: u32) -> f64 {
        f64::from(count) * f64::from(count.max(1)).ln()
    }

    /// The sum over `counts`, none of which exceeds the rows.
    #[inline]
    pub(crate) fn of(&self, counts: &[u32]) -> f64 {
        // A loop that may call `ln` keeps its sums in memory, so the usual case has its own.
        if self.table.len() <= Self::LAST {
            return sum(counts, |n| self.table[n as usize]);
        }
        sum(counts, |n| self.table.get(n as usize).copied().unwrap_or_else(|| Self::compute(n)))
    }
}

/// In four parts, so that an addition need not wait for the last.
#[inline(always)]
fn sum(counts: &[u32], term: impl Fn(u32) -> f64) -> f64 {
    let (fours, rest) = counts.as_chunks::<4>();
    let add = |sums: [f64; 4], four: &[u32; 4]| std::array::from_fn(|i| sums[i] + term(four[i]));
    let [a, b, c, d] = fours.iter().fold([0.0; 4], add);
    rest.iter().fold((a + b) + (c + d), |sum, &n| sum + term(n))
}

pub(crate) struct Discrete<'d> {
    counter: &'d Counter,
    /// For BDeu, whose penalty is 0.
    prior_rows: Option<f64>,
    entropies: Entropies,
    /// BIC's charge for a parameter.
    charge: f64,
}

impl<'d> Discrete<'d> {
    pub(crate) fn new(counter: &'d Counter, penalty: f64, prior_rows: Option<f64>) -> Self {
        let charge = 0.5 * penalty * (counter.rows().max(1) as f64).ln();
        Self { counter, prior_rows, entropies: Entropies::new(counter.rows()), charge }
    }

    fn cells(&self, variables: &[usize]) -> f64 {
        variables.iter().map(|&v| self.counter.states(v) as f64).product()
    }

    /// The score of a set with these `counts`, among `cells` that it could have.
    #[inline]
    fn of_counts(&self, counts: &[u32], cells: f64) -> f64 {
        match self.prior_rows {
            None => self.entropies.of(counts) - self.charge * cells,
            Some(prior_rows) => {
                let prior = prior_rows / cells;
                let occupied = counts.iter().filter(|&&n| n > 0);
                let empty = libm::lgamma(prior);
                occupied.map(|&n| libm::lgamma(prior + f64::from(n)) - empty).sum()
            }
        }
    }
}

impl Score for Discrete<'_> {
    fn of_set(&self, variables: &[usize]) -> Option<Points> {
        let cells = self.cells(variables);
        if cells * self.charge.max(1.0) >= MOST_POINTS / POINTS_PER_NAT {
            return None;
        }
        let Some((&last, others)) = variables.split_last() else {
            return Some(points(self.of_counts(&[self.counter.rows() as u32], 1.0)));
        };
        SCRATCH.with_borrow_mut(|Scratch { strata, counts, .. }| {
            self.counter.stratify(others, strata);
            self.counter.cross(strata, last, counts);
            Some(points(self.of_counts(counts, cells)))
        })
    }

    fn gains(&self, child: usize, parents: &[usize], candidates: &[usize]) -> Vec<Addition> {
        SCRATCH.with_borrow_mut(|Scratch { strata, merged, tally, .. }| {
            let rows = self.cells(parents);
            let own = self.counter.states(child) as f64;
            self.counter.stratify(parents, strata);
            let given = self.of_counts(strata.sizes(), rows);
            self.counter.split(strata, child);
            let before = self.of_counts(strata.sizes(), rows * own) - given;
            let rows_with = |candidate: usize| rows * self.counter.states(candidate) as f64;
            // Even a perfect fit would not pay for too many parameters.
            let is_hopeless = |candidate: usize| {
                self.charge * rows_with(candidate) * (own - 1.0) > -before && self.charge > 0.0
            };
            let mut hopeful = candidates.to_vec();
            hopeful.retain(|&candidate| !is_hopeless(candidate));
            let mut gains = Vec::with_capacity(hopeful.len());
            self.counter.cross_each(strata, &hopeful, tally, |candidate, counts| {
                let rows = rows_with(candidate);
                strata.merge(counts, self.counter.states(candidate), merged);
                let after = self.of_counts(counts, rows * own) - self.of_counts(merged, rows);
                gains.push(Addition { parent: candidate as u32, gain: (after - before) as f32 });
            });
            gains
        })
    }

    fn interacts(&self, _child: usize, _parents: &[usize]) -> bool {
        true
    }

    fn gain_cost(&self, child: usize, parents: &[usize]) -> f64 {
        let strata = self.cells(parents) * self.counter.states(child) as f64;
        self.counter.rows() as f64 * (strata / 1000.0).min(0.5)
    }

    fn set_cost(&self) -> f64 {
        1000.0 + 8.0 * self.counter.rows() as f64
    }
}
