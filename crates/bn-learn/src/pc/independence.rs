//! G² for counts, Fisher's z for correlations, and a likelihood ratio for mixed columns.

use std::sync::OnceLock;

use bn_data::stats::{Correlations, Counter};
use statrs::function::erf::erfc_inv;
use statrs::function::gamma::gamma_ur;

use super::IndependenceTest;
use crate::data::Statistics;
use crate::score::discrete::{Entropies, SCRATCH, Scratch};
use crate::score::gaussian::Residuals;
use crate::score::mixed::MixedTable;

/// The usual test for the data, at significance level `alpha`.
pub(crate) fn test_for(statistics: &Statistics, alpha: f64) -> Box<dyn IndependenceTest + '_> {
    match statistics {
        Statistics::Discrete(counter) => {
            /// Larger tables are rare, and cost more to count than to test.
            const CACHED_FREEDOMS: usize = 512;
            let critical = (0..CACHED_FREEDOMS).map(|_| OnceLock::new()).collect();
            Box::new(GSquared {
                counter,
                alpha,
                entropies: Entropies::new(counter.rows()),
                critical,
            })
        }
        Statistics::Mixed(table) => Box::new(LikelihoodRatio { table, alpha }),
        Statistics::Gaussian(correlations) => {
            Box::new(FisherZ { correlations, critical: 2_f64.sqrt() * erfc_inv(alpha) })
        }
    }
}

/// A stratum's empty rows and columns add no degrees of freedom, and none at all means independent.
struct GSquared<'d> {
    counter: &'d Counter,
    alpha: f64,
    entropies: Entropies,
    /// By degrees of freedom: two values that the critical one lies between.
    critical: Vec<OnceLock<[f64; 2]>>,
}

impl GSquared<'_> {
    /// Whether independence stands. Most statistics are far from the critical value, and need no
    /// p-value to tell.
    fn accepts(&self, statistic: f64, freedom: usize) -> bool {
        if let Some(critical) = self.critical.get(freedom) {
            let [low, high] = *critical.get_or_init(|| self.bracket(freedom));
            if !(low..high).contains(&statistic) {
                return statistic < low;
            }
        }
        chi_squared_tail(statistic, freedom) > self.alpha
    }

    /// Two values that the critical one lies between, by bisection.
    fn bracket(&self, freedom: usize) -> [f64; 2] {
        /// These leave a thousandth of the range in doubt.
        const HALVINGS: usize = 10;
        let mut low = 0.0;
        // This is above the quantile, which is at most 2·freedom - 3·ln(alpha).
        let mut high = 4.0 * freedom as f64 - 8.0 * self.alpha.ln();
        for _ in 0..HALVINGS {
            let middle = 0.5 * (low + high);
            if chi_squared_tail(middle, freedom) > self.alpha {
                low = middle;
            } else {
                high = middle;
            }
        }
        [low, high]
    }
}

pub(crate) fn chi_squared_tail(statistic: f64, freedom: usize) -> f64 {
    if statistic <= 0.0 { 1.0 } else { gamma_ur(freedom as f64 / 2.0, statistic / 2.0) }
}

impl IndependenceTest for GSquared<'_> {
    fn is_independent(&self, x: usize, y: usize, given: &[usize]) -> bool {
        !self.independent_of(x, &[y], given).is_empty()
    }

    fn independent_of(&self, x: usize, others: &[usize], given: &[usize]) -> Vec<usize> {
        let mut independent = Vec::new();
        g_squared(self.counter, &self.entropies, x, others, given, |y, statistic, freedom| {
            if freedom == 0 || self.accepts(statistic, freedom) {
                independent.push(y);
            }
        });
        independent
    }
}

/// Gives `visit` each of `others`, with its G² against `x` and the degrees of freedom.
fn g_squared(
    counter: &Counter,
    entropies: &Entropies,
    x: usize,
    others: &[usize],
    given: &[usize],
    mut visit: impl FnMut(usize, f64, usize),
) {
    SCRATCH.with_borrow_mut(|Scratch { strata, counts, merged: totals, .. }| {
        counter.stratify(given, strata);
        let whole = entropies.of(strata.sizes());
        counter.split(strata, x);
        let margins = whole - entropies.of(strata.sizes());
        for &y in others {
            let states = counter.states(y);
            counter.cross(strata, y, counts);
            strata.merge(counts, states, totals);
            let mut freedom = 0;
            for (rows, columns) in
                strata.origins().chunk_by(|a, b| a == b).zip(totals.chunks_exact(states))
            {
                freedom += (rows.len() - 1) * (columns.iter().filter(|&&n| n > 0).count() - 1);
            }
            visit(y, 2.0 * (margins + entropies.of(counts) - entropies.of(totals)), freedom);
        }
    });
}

/// The same tests one at a time, for their p-values.
pub(crate) struct PValues<'d> {
    statistics: &'d Statistics,
    entropies: Entropies,
}

impl<'d> PValues<'d> {
    pub(crate) fn new(statistics: &'d Statistics) -> Self {
        let rows = if let Statistics::Discrete(counter) = statistics { counter.rows() } else { 0 };
        Self { statistics, entropies: Entropies::new(rows) }
    }

    /// That of the independence of `x` and `y`, unless the data has nothing to test it with.
    pub(crate) fn of(&self, x: usize, y: usize, given: &[usize]) -> Option<f64> {
        let mut chi_squared = (0.0, 0);
        match self.statistics {
            Statistics::Discrete(counter) => {
                g_squared(counter, &self.entropies, x, &[y], given, |_, statistic, freedom| {
                    chi_squared = (statistic, freedom);
                });
            }
            Statistics::Mixed(table) => {
                let (statistic, freedom) = table.likelihood_ratio(x, y, given);
                chi_squared = (statistic, freedom.round() as usize);
            }
            Statistics::Gaussian(correlations) => {
                let squared = squared_partial_correlations(correlations, x, &[y], given)[0]?;
                let freedom = fisher_freedom(correlations, given);
                let z = squared.sqrt().min(1.0 - f64::EPSILON).atanh();
                chi_squared = (freedom * z * z, usize::from(freedom > 0.0));
            }
        }
        let (statistic, freedom) = chi_squared;
        (freedom > 0).then(|| chi_squared_tail(statistic, freedom))
    }
}

struct LikelihoodRatio<'d> {
    table: &'d MixedTable,
    alpha: f64,
}

impl IndependenceTest for LikelihoodRatio<'_> {
    fn is_independent(&self, x: usize, y: usize, given: &[usize]) -> bool {
        let (statistic, freedom) = self.table.likelihood_ratio(x, y, given);
        freedom < 1.0 || chi_squared_tail(statistic, freedom.round() as usize) > self.alpha
    }
}

struct FisherZ<'d> {
    correlations: &'d Correlations,
    critical: f64,
}

impl IndependenceTest for FisherZ<'_> {
    fn is_independent(&self, x: usize, y: usize, given: &[usize]) -> bool {
        !self.independent_of(x, &[y], given).is_empty()
    }

    fn independent_of(&self, x: usize, others: &[usize], given: &[usize]) -> Vec<usize> {
        // The test is turned into a limit on the squared partial correlation.
        let limit =
            (self.critical / fisher_freedom(self.correlations, given).sqrt()).tanh().powi(2);
        let mut independent = Vec::new();
        for (squared, &y) in
            squared_partial_correlations(self.correlations, x, others, given).iter().zip(others)
        {
            // A variable that the conditions determine has nothing left to depend with.
            if squared.is_none_or(|squared| squared <= limit) {
                independent.push(y);
            }
        }
        independent
    }
}

fn fisher_freedom(correlations: &Correlations, given: &[usize]) -> f64 {
    (correlations.cases() - (given.len() + 3) as f64).max(0.0)
}

/// Of `x` with each of `others`, where there is one.
fn squared_partial_correlations(
    correlations: &Correlations,
    x: usize,
    others: &[usize],
    given: &[usize],
) -> Vec<Option<f64>> {
    let columns = [given, &[x], others].concat();
    let mut residuals = Residuals::new(correlations, &columns);
    for _ in given {
        residuals.advance();
    }
    residuals.squared_correlations().collect()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use statrs::distribution::{ChiSquared, ContinuousCDF};

    use super::test_for;
    use crate::Data;

    const STATES: usize = 3;

    /// The p-value of G² = 2 Σ observed · ln(observed / expected), for the first two columns.
    fn p_value(columns: &[Vec<u8>], given: &[usize]) -> f64 {
        let mut tables = vec![[[0.0; STATES]; STATES]; STATES.pow(given.len() as u32)];
        for (row, (&x, &y)) in columns[0].iter().zip(&columns[1]).enumerate() {
            let stratum = given.iter().fold(0, |at, &v| at * STATES + usize::from(columns[v][row]));
            tables[stratum][usize::from(x)][usize::from(y)] += 1.0;
        }
        let mut statistic = 0.0;
        let mut freedom = 0;
        for table in tables {
            let by_x = table.map(|row| row.iter().sum::<f64>());
            let by_y: [f64; STATES] = std::array::from_fn(|y| table.iter().map(|row| row[y]).sum());
            let total: f64 = by_x.iter().sum();
            for (row, x_total) in table.iter().zip(by_x) {
                for (&observed, y_total) in row.iter().zip(by_y) {
                    if observed > 0.0 {
                        statistic += 2.0 * observed * (observed * total / x_total / y_total).ln();
                    }
                }
            }
            let free = |sums: [f64; STATES]| sums.iter().filter(|&&n| n > 0.0).skip(1).count();
            freedom += free(by_x) * free(by_y);
        }
        if freedom == 0 { 1.0 } else { ChiSquared::new(freedom as f64).unwrap().sf(statistic) }
    }

    #[test]
    fn g_squared_changes_its_verdict_at_the_p_value() {
        let mut compared = 0;
        for seed in 0..60 {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            let rows = rng.random_range(15..200);
            let mut columns = vec![Vec::new(); 4];
            for _ in 0..rows {
                let common = rng.random_range(0..STATES as u8);
                for column in &mut columns {
                    let noise = rng.random_range(0..STATES as u8);
                    column.push(if rng.random_bool(0.3) { common } else { noise });
                }
            }
            let names = ["a", "b", "c", "d"].into_iter().collect();
            let data = Data::discrete(names, columns.clone()).unwrap();
            for given in [&[][..], &[2], &[2, 3]] {
                let p = p_value(&columns, given);
                if (1e-9..0.99).contains(&p) {
                    let is_independent = |alpha| {
                        test_for(&data.summary().unwrap().shared, alpha).is_independent(0, 1, given)
                    };
                    assert!(is_independent(0.9999 * p) && is_independent(0.5 * p), "seed {seed}");
                    assert!(!is_independent(1.0001 * p), "seed {seed}");
                    assert!(!is_independent(0.5 + 0.5 * p), "seed {seed}");
                    compared += 1;
                }
            }
        }
        assert!(compared > 150);
    }
}
