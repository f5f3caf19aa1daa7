//! Inputs to completion: a random DAG's skeleton and colliders, with a tenth of the other edges
//! oriented and the nodes shuffled.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use bn_graph::{Dag, Edge, Names, Pdag};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A family of random DAGs.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// Twice as many edges as nodes.
    Sparse,
    /// Each pair is joined with probability 0.3.
    Dense,
    /// Each node takes 3 to 5 parents from one earlier family, so there are no colliders.
    Chordal,
    /// The same with 30 parents.
    ThirtyTree,
}

/// A random DAG on `n` nodes, named `v0`, `v1` and so on, in shuffled order.
pub fn dag(shape: Shape, n: usize, seed: u64) -> Dag {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let edges = match shape {
        Shape::Sparse => sparse(rng, n),
        Shape::Dense => {
            let pairs = (0..n).flat_map(|b| (0..b).map(move |a| (a, b)));
            pairs.filter(|_| rng.random_bool(0.3)).collect()
        }
        Shape::Chordal => chordal(rng, n, 3..=5),
        Shape::ThirtyTree => chordal(rng, n, 30..=30),
    };
    let mut label = Vec::from_iter(0..n);
    label.shuffle(rng);
    let edges: Vec<_> = edges.into_iter().map(|(a, b)| (label[a], label[b])).collect();
    let names: Names = (0..n).map(|v| format!("v{v}")).collect();
    Dag::new(names, &edges).expect("every edge runs from an earlier node to a later one")
}

/// The pattern of [`dag`], with a tenth of its undirected edges oriented as in the DAG.
pub fn pattern(shape: Shape, n: usize, seed: u64) -> Pdag {
    let dag = dag(shape, n, seed);
    let rng = &mut ChaCha8Rng::seed_from_u64(!seed);
    let apart = |a, c| a != c && !dag.has_edge(a, c) && !dag.has_edge(c, a);
    let edges = dag.edges().map(|(a, b)| {
        let known = dag.parents(b).iter().any(|&c| apart(a, c)) || rng.random_bool(0.1);
        if known { Edge::Directed(a, b) } else { Edge::Undirected(a, b) }
    });
    Pdag::new(dag.names().clone(), &edges.collect::<Vec<_>>()).expect("a DAG's edges are distinct")
}

fn sparse(rng: &mut ChaCha8Rng, n: usize) -> Vec<(usize, usize)> {
    let mut seen = HashSet::new();
    let pairs = std::iter::repeat_with(|| (rng.random_range(0..n), rng.random_range(0..n)));
    let fresh = pairs.filter(|&(a, b)| a < b && seen.insert((a, b)));
    fresh.take((2 * n).min(n * n.saturating_sub(1) / 2)).collect()
}

/// Starts from a clique, so that the first families are large enough to draw from.
fn chordal(rng: &mut ChaCha8Rng, n: usize, parents: RangeInclusive<usize>) -> Vec<(usize, usize)> {
    let first = *parents.end();
    let mut families: Vec<Vec<usize>> = Vec::with_capacity(n);
    let mut edges = Vec::new();
    for v in 0..n {
        let mut family = if v <= first {
            Vec::from_iter(0..v)
        } else {
            let count = rng.random_range(parents.clone());
            families[rng.random_range(first..v)].sample(rng, count).copied().collect()
        };
        edges.extend(family.iter().map(|&parent| (parent, v)));
        family.push(v);
        families.push(family);
    }
    edges
}
