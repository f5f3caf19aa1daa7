//! Sums over the rows, for each combination of the states of some discrete columns.

use std::array;

use bn_cpd::Cholesky;
use bn_cpd::kernel::vectorised;
use bn_data::table::MAX_STATES;
use foldhash::HashMap;

use super::table::LEAST_SHARE;
use crate::data::{Column, Rows};

/// Each row's combination of states. Where the combinations outnumber the rows, only those that
/// occur have a number.
pub(super) struct Strata {
    of_row: Vec<u32>,
    count: usize,
}

impl Strata {
    /// `states` is by column.
    pub(super) fn new(rows: &Rows, states: &[usize], columns: &[usize]) -> Self {
        let mut strata = Self { of_row: vec![0; rows.len()], count: 1 };
        for &v in columns {
            let Column::Discrete(own) = &rows.columns[v] else { continue };
            let radix = states[v] as u32;
            for (stratum, &state) in strata.of_row.iter_mut().zip(own) {
                *stratum = stratum.wrapping_mul(radix).wrapping_add(state.into());
            }
            strata.count *= states[v];
            if strata.count > rows.len().max(MAX_STATES) {
                strata.renumber();
            }
        }
        strata
    }

    fn renumber(&mut self) {
        let mut numbers = HashMap::default();
        for stratum in &mut self.of_row {
            let next = numbers.len() as u32;
            *stratum = *numbers.entry(*stratum).or_insert(next);
        }
        self.count = numbers.len();
    }

    /// The weight of each.
    pub(super) fn sizes(&self, rows: &Rows) -> Vec<f64> {
        let mut sizes = vec![0.0; self.count];
        if let Some(weights) = &rows.weights {
            for (&stratum, weight) in self.of_row.iter().zip(weights) {
                sizes[stratum as usize] += weight;
            }
            return sizes;
        }
        let mut counts = vec![0_u32; self.count];
        for &stratum in &self.of_row {
            counts[stratum as usize] += 1;
        }
        sizes.iter_mut().zip(counts).for_each(|(size, count)| *size = count.into());
        sizes
    }

    /// That of the rows' strata, at their own frequencies.
    pub(super) fn log_likelihood(&self, rows: &Rows, cases: f64) -> f64 {
        let sizes = self.sizes(rows);
        sizes.iter().filter(|&&size| size > 0.0).map(|size| size * (size / cases).ln()).sum()
    }

    /// The same, plus what standardised `columns` gain over independence with a mean and a covariance
    /// for each stratum. `None` if some covariance is singular, or there are more columns than it takes.
    pub(super) fn gaussian_log_likelihood(
        &self,
        rows: &Rows,
        columns: &[usize],
        prior_rows: f64,
    ) -> Option<f64> {
        let numbers = Vec::from_iter(columns.iter().filter_map(|&v| match &rows.columns[v] {
            Column::Continuous(numbers) => Some(&numbers[..]),
            Column::Discrete(_) => None,
        }));
        match numbers.len() {
            1 => self.gain_of::<1, 2>(rows, &numbers, prior_rows),
            2..4 => self.gain_of::<3, 4>(rows, &numbers, prior_rows),
            4..8 => self.gain_of::<7, 8>(rows, &numbers, prior_rows),
            8..32 => self.gain_of::<31, 32>(rows, &numbers, prior_rows),
            _ => None,
        }
    }

    /// For at most `N` columns. A row's *point* is 1 and then its numbers, padded to `W`.
    fn gain_of<const N: usize, const W: usize>(
        &self,
        rows: &Rows,
        numbers: &[&[f64]],
        prior_rows: f64,
    ) -> Option<f64> {
        let count = numbers.len();
        // Repeating the last column costs less than a test in the loop.
        let columns: [&[f64]; N] = array::from_fn(|at| &numbers[at.min(count - 1)][..rows.len()]);
        // By stratum: the weight, and each number times the point.
        let mut moments = vec![(0.0, [[0.0; W]; N]); self.count];
        vectorised(
            #[inline(always)]
            || {
                for (row, &stratum) in self.of_row.iter().enumerate() {
                    let weight = rows.weight(row);
                    let mut point = [weight; W];
                    for at in 0..N {
                        point[at + 1] *= columns[at][row];
                    }
                    let (size, sums) = &mut moments[stratum as usize];
                    *size += weight;
                    for at in 0..N {
                        let number = columns[at][row];
                        sums[at] = array::from_fn(|lane| sums[at][lane] + number * point[lane]);
                    }
                }
            },
        );
        moments.retain(|&(size, _)| size > 0.0);
        let scatter = |(size, sums): &(f64, [[f64; W]; N]), i: usize, j: usize| {
            sums[i][j + 1] - sums[i][0] * sums[j][0] / size
        };
        let cases: f64 = moments.iter().map(|&(size, _)| size).sum();
        let pooled = |i, j| moments.iter().map(|own| scatter(own, i, j)).sum::<f64>() / cases;
        let pooled = Vec::from_iter((0..count * count).map(|at| pooled(at / count, at % count)));
        let mut gain = 0.0;
        for own in &moments {
            let covariance = |i: usize, j: usize| {
                (scatter(own, i, j) + prior_rows * pooled[i * count + j]) / (own.0 + prior_rows)
            };
            let mut cholesky = Cholesky::new((0..count).map(|i| covariance(i, i)).collect(), 0.0);
            let mut determinant = 1.0;
            for i in 0..count {
                let share = cholesky.advance((i..count).map(|j| covariance(i, j)));
                determinant *= share.filter(|&share| share > LEAST_SHARE)?;
            }
            gain += own.0 * (own.0 / cases / determinant.sqrt()).ln();
        }
        Some(gain)
    }
}
