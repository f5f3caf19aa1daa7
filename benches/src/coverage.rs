//! Simulations with a known effect, which count how often each estimator's 95% interval covers it.

use bn_learn::effect::{Contrast, Method, Observations, Question, Route, estimate};
use bn_learn::{BLANK, Column};
use bn_structure::Formula;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A way to make rows of a treatment, an outcome and a third column, and to estimate the effect.
pub struct Scenario {
    /// What it tries.
    pub name: &'static str,
    /// The estimator that it should get.
    pub method: Method,
    /// The true effect.
    pub truth: f64,
    route: Route,
    is_discrete: [bool; 3],
    row: fn(&mut Dice) -> [f64; 3],
}

struct Dice(ChaCha8Rng);

impl Dice {
    fn normal(&mut self) -> f64 {
        bn_net::standard_normal(self.0.random(), 0)
    }

    fn coin(&mut self, chance: f64) -> f64 {
        f64::from(self.0.random_bool(chance))
    }

    fn logistic(&mut self, log_odds: f64) -> f64 {
        self.coin(1.0 / (1.0 + (-log_odds).exp()))
    }
}

/// At least one for each estimator.
pub fn scenarios() -> Vec<Scenario> {
    let adjusted = |name, method, truth, is_discrete, row| Scenario {
        name,
        method,
        truth,
        route: Route::Adjust(vec![2]),
        is_discrete,
        row,
    };
    vec![
        adjusted("unequal variances", Method::Regression, 0.5, [false; 3], |dice| {
            let z = dice.normal();
            let x = z + dice.normal();
            [x, 0.5 * x + z + (0.5 + x.abs()) * dice.normal(), z]
        }),
        adjusted(
            "an effect that varies",
            Method::DoublyRobust,
            1.0,
            [true, false, false],
            |dice| {
                let z = dice.normal();
                let x = dice.logistic(0.8 * z);
                [x, x * (1.0 + z) + z * z + dice.normal(), z]
            },
        ),
        adjusted(
            "a wrong model of a risk",
            Method::DoublyRobust,
            0.2,
            [true, true, false],
            |dice| {
                let z = dice.normal();
                let x = dice.logistic(0.8 * z);
                [x, dice.coin(0.2 + 0.2 * x + 0.4 * f64::from(z > 0.0)), z]
            },
        ),
        adjusted("blank outcomes", Method::DoublyRobust, 1.0, [true, false, false], |dice| {
            let z = dice.normal();
            let x = dice.logistic(0.5 * z);
            let y = x * (1.0 + 0.5 * z) + z + dice.normal();
            [x, if dice.logistic(0.7 * z - 1.0) > 0.0 { f64::NAN } else { y }, z]
        }),
        adjusted("a back door", Method::Frequencies, 0.2, [true; 3], |dice| {
            let z = dice.coin(0.4);
            let x = dice.coin(0.3 + 0.4 * z);
            [x, dice.coin(0.2 + 0.2 * x + 0.4 * z), z]
        }),
        Scenario {
            name: "a front door",
            method: Method::Frequencies,
            truth: 0.4 * 0.3,
            route: Route::Formula(front_door()),
            is_discrete: [true; 3],
            row: |dice| {
                let hidden = dice.coin(0.5);
                let x = dice.coin(0.25 + 0.5 * hidden);
                let m = dice.coin(0.3 + 0.4 * x);
                [x, dice.coin(0.15 + 0.3 * m + 0.4 * hidden), m]
            },
        },
        Scenario {
            name: "a front door",
            method: Method::LinearFrontDoor,
            truth: 0.8 * 0.5,
            route: Route::LinearFrontDoor(vec![2]),
            is_discrete: [false; 3],
            row: |dice| {
                let hidden = dice.normal();
                let x = hidden + dice.normal();
                let m = 0.8 * x + dice.normal();
                [x, 0.5 * m + hidden + dice.normal(), m]
            },
        },
        Scenario {
            name: "an instrument",
            method: Method::TwoStage,
            truth: 0.5,
            route: Route::Instrument { instrument: 2, given: Vec::new() },
            is_discrete: [false; 3],
            row: |dice| {
                let hidden = dice.normal();
                let z = dice.normal();
                let x = 0.5 * z + hidden + dice.normal();
                [x, 0.5 * x + hidden + dice.normal(), z]
            },
        },
    ]
}

fn front_door() -> Formula {
    let p = |of, given: &[usize]| Formula::Probability { of: vec![of], given: given.to_vec() };
    let sum = |v, factors| Formula::Sum { over: vec![v], body: Formula::Product(factors).into() };
    sum(2, vec![p(2, &[0]), sum(0, vec![p(0, &[]), p(1, &[0, 2])])])
}

impl Scenario {
    fn rows(&self, count: usize, seed: u64) -> Vec<[f64; 3]> {
        let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed));
        (0..count).map(|_| (self.row)(&mut dice)).collect()
    }

    fn estimate(&self, rows: &[[f64; 3]], weights: Option<Vec<f64>>) -> bn_learn::effect::Estimate {
        let column = |at: usize| {
            let values = rows.iter().map(|row| row[at]);
            if self.is_discrete[at] {
                Column::Discrete(values.map(|x| if x.is_nan() { BLANK } else { x as u8 }).collect())
            } else {
                Column::Continuous(values.collect())
            }
        };
        let names = ["x", "y", "z"].into_iter().collect();
        let table = Observations::new(names, (0..3).map(column).collect(), weights);
        let contrast = if self.is_discrete[0] {
            Contrast::States { from: 0, to: 1 }
        } else {
            Contrast::PerUnit
        };
        let question = Question { treatment: 0, outcome: 1, contrast, scores: vec![0.0, 1.0] };
        let found = estimate(&table.expect("the table is sound"), &question, &self.route);
        found.unwrap_or_else(|refusal| panic!("{}: {refusal}", self.name))
    }

    /// In how many of a hundred tables the interval covers the truth.
    pub fn coverage(&self, rows: usize, tables: u64) -> f64 {
        let mut covered = 0;
        for seed in 0..tables {
            let interval = self.estimate(&self.rows(rows, seed), None).effect.interval;
            covered += u32::from((interval.low..=interval.high).contains(&self.truth));
        }
        100.0 * f64::from(covered) / tables as f64
    }
}

#[cfg(test)]
mod tests {
    use super::scenarios;

    #[test]
    fn intervals_cover_the_truth() {
        for scenario in scenarios() {
            let coverage = scenario.coverage(300, 400);
            // With so few tables, chance moves a coverage by about 1.
            assert!((92.0..=98.0).contains(&coverage), "{}: {coverage}", scenario.name);
        }
    }

    #[test]
    fn a_weighted_table_equals_its_expanded_twin() {
        for scenario in scenarios() {
            let rows = scenario.rows(400, 1);
            let copies = Vec::from_iter((0..rows.len()).map(|row| row % 4));
            let repeated = rows.iter().zip(&copies).flat_map(|(&row, &count)| vec![row; count]);
            let expanded = scenario.estimate(&Vec::from_iter(repeated), None);
            let weighted = |scale: f64| {
                scenario.estimate(&rows, Some(copies.iter().map(|&n| scale * n as f64).collect()))
            };
            assert_eq!(expanded.method, scenario.method);
            let effect = expanded.effect;
            assert!((weighted(1.0).effect.interval.low - effect.interval.low).abs() < 1e-7);
            assert!((weighted(1.0).effect.interval.high - effect.interval.high).abs() < 1e-7);
            let huge = weighted(1e8 / 3.0).effect;
            assert!((huge.value - effect.value).abs() < 1e-7, "{}", scenario.name);
            assert!(huge.interval.high - huge.interval.low < 1e-3);
        }
    }
}
