//! Tables drawn from a known graph, for the searches to learn from.

mod blanks;
mod linear;
mod mixed;

use std::path::PathBuf;

use bn_learn::{BLANK, Column, Dag, Data, Names, Pdag};
use bn_net::{Network, Sampler};
use bn_structure::{Edge, compare, cpdag};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::measure::Answers;
use crate::{Result, scratch};

const NETWORK_ROWS: usize = 20_000;

/// The columns are shuffled, so that their order says nothing of the graph.
#[derive(Clone)]
pub(crate) struct Sampled {
    pub(crate) names: Names,
    pub(crate) truth: Dag,
    columns: Vec<Column>,
    /// By column: the names of its states. A continuous one has none.
    states: Vec<Vec<String>>,
}

impl Sampled {
    pub(crate) fn discrete(net: &Network) -> Self {
        let cases = Sampler::new(net, 0).cases(0..NETWORK_ROWS as u64);
        let mut drawn = Vec::from_iter(cases.columns());
        drawn.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        let codes = drawn.iter().map(|(_, codes)| codes.iter().map(|&code| code as u8).collect());
        let states = drawn.iter().map(|&(v, _)| net.states(v).iter().map(String::from).collect());
        Self {
            names: drawn.iter().map(|&(v, _)| net.name(v)).collect(),
            truth: net.dag().clone(),
            columns: codes.map(Column::Discrete).collect(),
            states: states.collect(),
        }
    }

    pub(crate) fn data(&self) -> Result<Data> {
        Ok(Data::new(self.names.clone(), self.columns.clone())?)
    }

    /// The structural Hamming distance from the true class.
    pub(crate) fn distance(&self, graph: &Pdag) -> usize {
        compare(graph, &cpdag(&self.truth)).shd()
    }

    /// Writes the columns for a peer, one after another, as doubles. A blank is NaN.
    pub(crate) fn job(&self) -> Result<Value> {
        let cells = self.columns.iter().flat_map(numbers);
        let path = scratch("columns.bin")?;
        std::fs::write(&path, Vec::from_iter(cells.flat_map(f64::to_ne_bytes)))?;
        let is_discrete = Vec::from_iter(self.states.iter().map(|states| !states.is_empty()));
        Ok(json!({ "path": path, "is_discrete": is_discrete }))
    }

    /// A peer's graph, from the ends of its directed, and then its undirected, edges.
    pub(crate) fn graph(&self, answers: &Answers) -> Result<Pdag> {
        let mut edges = Vec::new();
        for (ends, edge) in answers.iter().zip([Edge::Directed, Edge::Undirected]) {
            edges.extend(ends.as_chunks().0.iter().map(|&[a, b]| edge(a as usize, b as usize)));
        }
        Ok(Pdag::new(self.names.clone(), &edges)?)
    }

    /// Writes a table without blanks, with its states' names, and its numbers to six places.
    pub(crate) fn csv(&self) -> Result<PathBuf> {
        let mut text = Vec::from_iter(self.names.iter()).join(",") + "\n";
        for row in 0..self.rows() {
            let cells =
                self.columns.iter().zip(&self.states).map(|(column, states)| match column {
                    Column::Discrete(codes) => states[usize::from(codes[row])].clone(),
                    Column::Continuous(numbers) => format!("{:.6}", numbers[row]),
                });
            text += &(Vec::from_iter(cells).join(",") + "\n");
        }
        let path = scratch("table.csv")?;
        std::fs::write(&path, text)?;
        Ok(path)
    }

    fn rows(&self) -> usize {
        numbers(&self.columns[0]).len()
    }
}

fn numbers(column: &Column) -> Vec<f64> {
    let number = |&state: &u8| if state == BLANK { f64::NAN } else { f64::from(state) };
    match column {
        Column::Discrete(states) => states.iter().map(number).collect(),
        Column::Continuous(numbers) => numbers.clone(),
    }
}

fn normal(rng: &mut ChaCha8Rng) -> f64 {
    let (radius, angle): (f64, f64) = rng.random();
    (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * angle).cos()
}

/// A coefficient that is large enough to be found.
fn weight(rng: &mut ChaCha8Rng) -> f64 {
    rng.random_range(0.25..1.0) * if rng.random() { 1.0 } else { -1.0 }
}

fn noise_deviation(rng: &mut ChaCha8Rng) -> f64 {
    rng.random_range(0.5..2.0_f64).sqrt()
}

/// The sizes of the variances would give the causal order away.
fn standardised(numbers: Vec<f64>) -> Column {
    let rows = numbers.len() as f64;
    let mean = numbers.iter().sum::<f64>() / rows;
    let deviation = (numbers.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / rows).sqrt();
    Column::Continuous(numbers.iter().map(|x| (x - mean) / deviation).collect())
}
