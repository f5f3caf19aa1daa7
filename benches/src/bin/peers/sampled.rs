//! Tables drawn from a known graph, for the searches to learn from.

use std::f64::consts::TAU;
use std::path::PathBuf;

use bn_benches::graphs::{Shape, dag};
use bn_learn::{Dag, Data, Names};
use bn_net::{Network, Sampler};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::{Result, scratch};

const DISCRETE_ROWS: usize = 20_000;
const GAUSSIAN_ROWS: usize = 5_000;

/// The columns are shuffled, so that their order says nothing of the graph.
pub(crate) struct Sampled {
    pub(crate) names: Names,
    pub(crate) truth: Dag,
    columns: Columns,
}

enum Columns {
    /// With the names of each column's states.
    Discrete(Vec<Vec<u8>>, Vec<Vec<String>>),
    Gaussian(Vec<Vec<f64>>),
}

impl Sampled {
    pub(crate) fn discrete(net: &Network) -> Self {
        let cases = Sampler::new(net, 0).cases(0..DISCRETE_ROWS as u64);
        let mut drawn = Vec::from_iter(cases.columns());
        drawn.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        let codes = drawn.iter().map(|(_, codes)| codes.iter().map(|&code| code as u8).collect());
        let states = drawn.iter().map(|&(v, _)| net.states(v).iter().map(String::from).collect());
        Self {
            names: drawn.iter().map(|&(v, _)| net.name(v)).collect(),
            truth: net.dag().clone(),
            columns: Columns::Discrete(codes.collect(), states.collect()),
        }
    }

    /// Standardised columns of a linear model with `2 n` random edges.
    pub(crate) fn gaussian(n: usize) -> Self {
        let (truth, mut rng) = (dag(Shape::Sparse, n, 1), ChaCha8Rng::seed_from_u64(0));
        let mut columns = vec![Vec::new(); n];
        for &v in truth.topological_order() {
            let variance = rng.random_range(0.5..2.0);
            let mut column = Vec::from_iter((0..GAUSSIAN_ROWS).map(|_| {
                let (radius, angle): (f64, f64) = rng.random();
                (-2.0 * variance * (1.0 - radius).ln()).sqrt() * (TAU * angle).cos()
            }));
            for &parent in truth.parents(v) {
                let weight = rng.random_range(0.25..1.0) * if rng.random() { 1.0 } else { -1.0 };
                column.iter_mut().zip(&columns[parent]).for_each(|(x, p)| *x += weight * p);
            }
            columns[v] = column;
        }
        for column in &mut columns {
            let mean = column.iter().sum::<f64>() / GAUSSIAN_ROWS as f64;
            let squares = column.iter().map(|x| (x - mean).powi(2)).sum::<f64>();
            let deviation = (squares / GAUSSIAN_ROWS as f64).sqrt();
            column.iter_mut().for_each(|x| *x = (*x - mean) / deviation);
        }
        Self { names: truth.names().clone(), truth, columns: Columns::Gaussian(columns) }
    }

    pub(crate) fn data(&self) -> Result<Data> {
        Ok(match &self.columns {
            Columns::Discrete(codes, _) => Data::discrete(self.names.clone(), codes.clone())?,
            Columns::Gaussian(numbers) => Data::gaussian(self.names.clone(), numbers.clone())?,
        })
    }

    /// Writes the columns for a peer, one after another, as bytes or doubles.
    pub(crate) fn job(&self) -> Result<Value> {
        let (discrete, bytes) = match &self.columns {
            Columns::Discrete(codes, _) => (true, codes.concat()),
            Columns::Gaussian(all) => {
                (false, all.iter().flatten().flat_map(|x| x.to_ne_bytes()).collect())
            }
        };
        let path = scratch("columns.bin")?;
        std::fs::write(&path, bytes)?;
        Ok(json!({ "path": path, "columns": self.names.len(), "discrete": discrete }))
    }

    /// Writes the table with its states' names.
    pub(crate) fn csv(&self) -> Result<PathBuf> {
        let Columns::Discrete(codes, states) = &self.columns else {
            return Err("only a discrete table is written as CSV".into());
        };
        let mut text = Vec::from_iter(self.names.iter()).join(",") + "\n";
        for row in 0..DISCRETE_ROWS {
            let cells = codes.iter().zip(states).map(|(c, states)| &*states[usize::from(c[row])]);
            text += &(Vec::from_iter(cells).join(",") + "\n");
        }
        let path = scratch("table.csv")?;
        std::fs::write(&path, text)?;
        Ok(path)
    }
}
