//! Learning PAGs.

use bn_learn::{Data, Knowledge, Mark, Options, bootstrap_pag, learn_pag};
use bn_net::standard_normal;
use bn_structure::{mag_in, pag};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Rows of a linear network, without its first `hidden` variables. Edges run upwards.
fn table(
    nodes: usize,
    hidden: usize,
    edges: &[(usize, usize, f64)],
    rows: usize,
    seed: u64,
) -> Data {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let mut columns: Vec<Vec<f64>> = Vec::new();
    for node in 0..nodes {
        let mut column = Vec::from_iter((0..rows).map(|_| standard_normal(rng.random(), 0)));
        for &(parent, _, weight) in edges.iter().filter(|edge| edge.1 == node) {
            column.iter_mut().zip(&columns[parent]).for_each(|(own, cause)| *own += weight * cause);
        }
        columns.push(column);
    }
    let names = (hidden..nodes).map(|v| format!("v{v}")).collect();
    Data::gaussian(names, columns.split_off(hidden)).unwrap()
}

fn confounded() -> Data {
    table(5, 1, &[(0, 3, 1.0), (0, 4, 1.0), (1, 3, 0.8), (2, 4, 0.8)], 4000, 1)
}

#[test]
fn a_hidden_common_cause_becomes_a_bidirected_edge() {
    let learned = learn_pag(&confounded(), &Options::default()).unwrap();
    assert_eq!(learned.graph.to_string(), "v1 o-> v3\nv2 o-> v4\nv3 <-> v4\n");
    assert_eq!(learned.removed, 1);
}

#[test]
fn knowledge_settles_circles() {
    let mut knowledge = Knowledge::default();
    knowledge.require("v1", "v3", 0);
    let options = Options { knowledge: Some(&knowledge), ..Options::default() };
    let learned = learn_pag(&confounded(), &options).unwrap();
    assert_eq!(learned.graph.to_string(), "v1 -> v3\nv2 o-> v4\nv3 <-> v4\n");
}

#[test]
fn the_bootstrap_counts_each_kind_of_edge() {
    let found = bootstrap_pag(&confounded(), &Options::default(), 20).unwrap();
    let hidden =
        found.strengths.iter().find(|strength| strength.edge.marks == [Mark::Arrow; 2]).unwrap();
    assert_eq!((hidden.edge.nodes, hidden.frequency, found.samples), ([2, 3], 1.0, 20));
    assert!(hidden.agreement > 0.5);
}

#[test]
fn the_result_is_a_valid_pag_even_on_few_rows() {
    let mut removed = 0;
    for seed in 0..30 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut edges = Vec::new();
        for child in 4..14 {
            for parent in 0..child {
                edges.extend(
                    rng.random_bool(0.3).then(|| (parent, child, rng.random_range(-1.0..1.0))),
                );
            }
        }
        let learned = learn_pag(&table(14, 4, &edges, 300, seed), &Options::default()).unwrap();
        assert_eq!(
            pag(&mag_in(&learned.graph).unwrap()).unwrap().graph(),
            &learned.graph,
            "seed {seed}"
        );
        removed += learned.removed;
    }
    assert!(removed > 10);
}
