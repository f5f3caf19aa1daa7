//! Seeded DAGs, and tables drawn from them.

use bn_learn::{Dag, Data, Names};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub(crate) fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub(crate) fn names(n: usize) -> Names {
    (0..n).map(|v| format!("v{v}")).collect()
}

pub(crate) fn dag(n: usize, density: f64, rng: &mut ChaCha8Rng) -> Dag {
    let mut order = Vec::from_iter(0..n);
    order.shuffle(rng);
    let pairs =
        (0..n).flat_map(|j| (0..j).map(move |i| (i, j))).filter(|_| rng.random_bool(density));
    Dag::new(names(n), &Vec::from_iter(pairs.map(|(i, j)| (order[i], order[j])))).unwrap()
}

pub(crate) fn numbers(dag: &Dag, rows: usize, rng: &mut ChaCha8Rng) -> Vec<Vec<f64>> {
    let mut columns = vec![Vec::<f64>::new(); dag.node_count()];
    for &v in dag.topological_order() {
        let mut column = Vec::from_iter((0..rows).map(|_| rng.random_range(-1.0..1.0)));
        for &parent in dag.parents(v) {
            let weight = rng.random_range(0.5..1.0) * if rng.random() { 1.0 } else { -1.0 };
            column.iter_mut().zip(&columns[parent]).for_each(|(x, p)| *x += weight * p);
        }
        columns[v] = column;
    }
    columns
}

pub(crate) fn states(dag: &Dag, rows: usize, rng: &mut ChaCha8Rng) -> Vec<Vec<u8>> {
    let cut = |column: Vec<f64>| {
        column.into_iter().map(|x| u8::from(x > -0.4) + u8::from(x > 0.6)).collect()
    };
    numbers(dag, rows, rng).into_iter().map(cut).collect()
}

/// Discrete or Gaussian, by chance.
pub(crate) fn data(dag: &Dag, rows: usize, rng: &mut ChaCha8Rng) -> Data {
    match rng.random() {
        true => Data::discrete(dag.names().clone(), states(dag, rows, rng)).unwrap(),
        false => Data::gaussian(dag.names().clone(), numbers(dag, rows, rng)).unwrap(),
    }
}
