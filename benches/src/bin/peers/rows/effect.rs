//! An adjusted effect with its interval, on a table the size of LaLonde's.

use bn_learn::Column;
use bn_learn::effect::{Contrast, Observations, Question, Route, estimate};
use bn_structure::{Dag, Identification, Method, MixedGraph, Names, identify};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use super::Row;
use crate::Result;
use crate::measure::{Outcome, median};
use crate::peer::Field;

const ROWS: usize = 614;
const NUMBERS: usize = 4;
const FLAGS: usize = 4;

/// With a discrete treatment ours is doubly robust, and agrees with a regression only to within noise.
const NOISE: f64 = 0.1;

pub(super) fn rows() -> Vec<Row> {
    vec![
        Row::new("effect", "regression-614", 30.0, || contest(false, 1e-6)),
        Row::new("effect", "doubly-robust-614", 30.0, || contest(true, NOISE)),
    ]
}

/// The treatment, the outcome and their common causes, of which the last are 0 or 1.
fn table() -> Vec<Vec<f64>> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut normal = || bn_net::standard_normal(rng.random(), 0);
    let mut columns = vec![Vec::new(); 2 + NUMBERS + FLAGS];
    for _ in 0..ROWS {
        let mut causes = Vec::from_iter((0..NUMBERS).map(|_| normal()));
        causes.extend((0..FLAGS).map(|_| f64::from(normal() > 0.0)));
        let total: f64 = causes.iter().sum();
        let treatment = f64::from(0.2 * total + normal() > 0.8);
        let outcome = treatment + total + normal();
        for (column, value) in columns.iter_mut().zip([treatment, outcome].iter().chain(&causes)) {
            column.push(*value);
        }
    }
    columns
}

fn contest(is_discrete: bool, tolerance: f64) -> Result<Outcome> {
    let numbers = table();
    let names: Names = (0..numbers.len()).map(|v| format!("v{v}")).collect();
    let mut edges = vec![(0, 1)];
    edges.extend((2..numbers.len()).flat_map(|cause| [(cause, 0), (cause, 1)]));
    let graph = MixedGraph::from(&Dag::new(names.clone(), &edges)?);
    let mut columns = Vec::new();
    for (v, own) in numbers.iter().enumerate() {
        if (v == 0 && is_discrete) || v >= 2 + NUMBERS {
            columns.push(Column::Discrete(own.iter().map(|&x| x as u8).collect()));
        } else {
            columns.push(Column::Continuous(own.clone()));
        }
    }
    let contrast =
        if is_discrete { Contrast::States { from: 0, to: 1 } } else { Contrast::PerUnit };
    let question = Question { treatment: 0, outcome: 1, contrast, scores: Vec::new() };
    let (seconds, value) = median(|| {
        let Identification::Identified(estimand) = identify(&graph, &[0], &[1])? else {
            return Err("the effect is not identified".into());
        };
        let Method::Adjustment { set } = estimand.method else {
            return Err("there is no adjustment set".into());
        };
        let table = Observations::new(names.clone(), columns.clone(), None)?;
        Ok(estimate(&table, &question, &Route::Adjust(set))?.effect.value)
    })?;
    let field = Field::run("effect", &["DoWhy"], &json!({ "columns": numbers, "edges": edges }))?;
    field.against(seconds, &vec![vec![value]], tolerance)
}
