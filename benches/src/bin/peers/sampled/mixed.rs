//! Tables with categories of two to four states, and twice as many random edges as columns.

use std::collections::HashMap;

use bn_benches::graphs::{Shape, dag};
use bn_learn::{Column, Dag};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Sampled, noise_deviation, normal, standardised, weight};

impl Sampled {
    /// Half the columns are categories. Any column may be any other's parent, and effects add up:
    /// in a number's mean, or in a category's log-odds.
    pub(crate) fn additive(columns: usize, rows: usize, seed: u64) -> Self {
        let mut draw = Draw::new(rows, seed);
        let states = draw.state_counts(columns, 0.5);
        draw.table(dag(Shape::Sparse, columns, seed), &states, Draw::additive)
    }

    /// Half the columns are categories, whose parents are all categories. Each combination of the
    /// states of a column's parents has its own probabilities or regression.
    pub(crate) fn interacting(columns: usize, rows: usize, seed: u64) -> Self {
        let mut draw = Draw::new(rows, seed);
        let states = draw.state_counts(columns, 0.5);
        let any = dag(Shape::Sparse, columns, seed);
        let from_category = |(a, b): (usize, usize)| {
            if states[a] == 0 && states[b] > 0 { (b, a) } else { (a, b) }
        };
        let edges = Vec::from_iter(any.edges().map(from_category));
        let truth = Dag::new(any.names().clone(), &edges).expect("no edge returns to a category");
        draw.table(truth, &states, Draw::interacting)
    }

    /// Categories alone, with random tables.
    pub(crate) fn categories(columns: usize, rows: usize, seed: u64) -> Self {
        let mut draw = Draw::new(rows, seed);
        let states = draw.state_counts(columns, 1.0);
        draw.table(dag(Shape::Sparse, columns, seed), &states, Draw::interacting)
    }
}

struct Draw {
    rows: usize,
    rng: ChaCha8Rng,
}

/// Draws a column with so many states, or none for a number, given its parents' columns.
type Family = fn(&mut Draw, usize, &[&Column]) -> Column;

struct Regression {
    intercept: f64,
    weights: Vec<f64>,
    deviation: f64,
}

impl Draw {
    fn new(rows: usize, seed: u64) -> Self {
        // The graph is drawn from `seed` itself.
        Self { rows, rng: ChaCha8Rng::seed_from_u64(!seed) }
    }

    fn state_counts(&mut self, columns: usize, discrete_share: f64) -> Vec<usize> {
        let rng = &mut self.rng;
        let count = |_| if rng.random_bool(discrete_share) { rng.random_range(2..=4) } else { 0 };
        (0..columns).map(count).collect()
    }

    fn table(mut self, truth: Dag, states: &[usize], family: Family) -> Sampled {
        let mut columns = vec![Column::Discrete(Vec::new()); states.len()];
        for &v in truth.topological_order() {
            let parents = Vec::from_iter(truth.parents(v).iter().map(|&parent| &columns[parent]));
            columns[v] = family(&mut self, states[v], &parents);
        }
        let named = |&count: &usize| (0..count).map(|state| format!("s{state}")).collect();
        let states = states.iter().map(named).collect();
        Sampled { names: truth.names().clone(), truth, columns, states }
    }

    fn additive(&mut self, states: usize, parents: &[&Column]) -> Column {
        if states == 0 {
            let deviation = noise_deviation(&mut self.rng);
            let means = self.summed_effects(parents);
            let noisy = means.iter().map(|mean| mean + deviation * normal(&mut self.rng));
            return standardised(noisy.collect());
        }
        /// A category's own noise is larger than a number's, so its parents pull harder.
        const PULL: f64 = 1.5;
        let log_odds = Vec::from_iter((0..states).map(|_| self.summed_effects(parents)));
        let state = |row: usize| {
            let odds = Vec::from_iter(log_odds.iter().map(|own| (PULL * own[row]).exp()));
            self.state(&odds)
        };
        Column::Discrete((0..log_odds[0].len()).map(state).collect())
    }

    /// By row: the sum of a random multiple of each number, and a random shift for each state.
    fn summed_effects(&mut self, parents: &[&Column]) -> Vec<f64> {
        let mut sums = vec![0.0; self.rows];
        for parent in parents {
            let effects: Vec<f64> = match parent {
                Column::Continuous(numbers) => {
                    let weight = weight(&mut self.rng);
                    numbers.iter().map(|x| weight * x).collect()
                }
                Column::Discrete(states) => {
                    let last = states.iter().copied().max().unwrap_or(0);
                    let shifts = Vec::from_iter((0..=last).map(|_| normal(&mut self.rng)));
                    states.iter().map(|&state| shifts[usize::from(state)]).collect()
                }
            };
            for (sum, effect) in sums.iter_mut().zip(effects) {
                *sum += effect;
            }
        }
        sums
    }

    fn interacting(&mut self, states: usize, parents: &[&Column]) -> Column {
        let mut combinations = vec![Vec::new(); self.rows];
        let mut numbers = Vec::new();
        for parent in parents {
            match parent {
                Column::Continuous(own) => numbers.push(&own[..]),
                Column::Discrete(own) => {
                    for (combination, &state) in combinations.iter_mut().zip(own) {
                        combination.push(state);
                    }
                }
            }
        }
        if states == 0 {
            self.regressions(&combinations, &numbers)
        } else {
            self.probabilities(&combinations, states)
        }
    }

    fn regressions(&mut self, combinations: &[Vec<u8>], numbers: &[&[f64]]) -> Column {
        let rng = &mut self.rng;
        let mut regressions = HashMap::new();
        let mut column = Vec::new();
        for (row, combination) in combinations.iter().enumerate() {
            let own = regressions.entry(combination).or_insert_with(|| Regression {
                intercept: normal(rng),
                weights: numbers.iter().map(|_| weight(rng)).collect(),
                deviation: noise_deviation(rng),
            });
            let effects: f64 = own.weights.iter().zip(numbers).map(|(w, x)| w * x[row]).sum();
            column.push(own.intercept + effects + own.deviation * normal(rng));
        }
        standardised(column)
    }

    fn probabilities(&mut self, combinations: &[Vec<u8>], states: usize) -> Column {
        let mut table = HashMap::new();
        let mut column = Vec::new();
        for combination in combinations {
            // Exponential odds are uniform over all distributions.
            let odds = table.entry(combination).or_insert_with(|| {
                Vec::from_iter((0..states).map(|_| -(1.0 - self.rng.random::<f64>()).ln()))
            });
            column.push(self.state(odds));
        }
        Column::Discrete(column)
    }

    fn state(&mut self, odds: &[f64]) -> u8 {
        let mut rest = self.rng.random::<f64>() * odds.iter().sum::<f64>();
        let mut state = 0;
        while state + 1 < odds.len() && rest >= odds[state] {
            rest -= odds[state];
            state += 1;
        }
        state as u8
    }
}
