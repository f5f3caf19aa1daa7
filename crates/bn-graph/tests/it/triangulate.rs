use std::collections::BTreeSet;

use bn_graph::{Search, Triangulation, UndirectedGraph, triangulate};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn graph_of(n: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> UndirectedGraph {
    let mut graph = UndirectedGraph::new(n);
    edges.into_iter().for_each(|(a, b)| graph.add_edge(a, b));
    graph
}

fn grid(side: usize) -> UndirectedGraph {
    let n = side * side;
    let across = (0..n).filter(|v| v % side > 0).map(|v| (v - 1, v));
    graph_of(n, across.chain((side..n).map(|v| (v - side, v))))
}

/// Cliques of up to three nodes, each within `reach` of its first.
fn random_graph(rng: &mut ChaCha8Rng, n: usize, reach: usize) -> (UndirectedGraph, Vec<usize>) {
    let mut graph = UndirectedGraph::new(n);
    for _ in 0..rng.random_range(0..=n) {
        let first = rng.random_range(0..n);
        let size = rng.random_range(0..4);
        let clique: Vec<_> = (0..size).map(|_| (first + rng.random_range(0..reach)) % n).collect();
        graph.add_clique(&clique);
    }
    (graph, (0..n).map(|_| rng.random_range(1..5)).collect())
}

fn assert_is_an_order(result: &Triangulation, n: usize, last: &[usize]) {
    let mut sorted = result.order().to_vec();
    sorted.sort_unstable();
    assert!(sorted.into_iter().eq(0..n));
    assert!(result.order()[n - last.len()..].iter().all(|v| last.contains(v)));
}

/// The maximal cliques of an elimination are those of a chordal graph that holds `graph`.
fn assert_equals_a_replay(graph: &UndirectedGraph, states: &[usize], result: &Triangulation) {
    let mut rows: Vec<BTreeSet<usize>> =
        (0..states.len()).map(|v| graph.neighbours(v).chain([v]).collect()).collect();
    let mut cliques: Vec<BTreeSet<usize>> = Vec::new();
    for &v in result.order() {
        let clique = rows[v].clone();
        for &u in &clique {
            rows[u].extend(&clique);
            rows[u].remove(&v);
        }
        if !cliques.iter().any(|earlier| clique.is_subset(earlier)) {
            cliques.push(clique);
        }
    }
    let cliques: Vec<Vec<usize>> = cliques.into_iter().map(Vec::from_iter).collect();
    assert_eq!(result.cliques(), cliques);
    let sizes = cliques.iter().map(|clique| clique.iter().map(|&v| states[v] as f64).product());
    assert_eq!(result.entries(), sizes.clone().sum::<f64>());
    assert_eq!(result.largest(), sizes.fold(0.0, f64::max));
}

#[test]
fn cliques_and_sizes_equal_a_replay_of_the_order() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for n in (1..70).chain([200, 256, 257, 768, 769, 1200]) {
        let (graph, states) = random_graph(&mut rng, n, 20);
        for last in [vec![], (0..n).filter(|_| rng.random_bool(0.1)).take(5).collect()] {
            let mut search = Search { last, effort: 0.0 };
            let first = triangulate(&graph, &states, &search);
            search.effort = 1e6 / first.entries();
            let refined = triangulate(&graph, &states, &search);
            assert!(refined.entries() <= first.entries());
            assert_eq!(refined.order(), triangulate(&graph, &states, &search).order());
            for result in [first, refined] {
                assert_is_an_order(&result, n, &search.last);
                assert_equals_a_replay(&graph, &states, &result);
            }
        }
    }
}

#[test]
fn a_chordal_graph_gains_no_edge() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for n in 1..100 {
        let (graph, states) = random_graph(&mut rng, n, n);
        let mut cliques = triangulate(&graph, &states, &Search::default()).cliques();
        let mut chordal = UndirectedGraph::new(n);
        cliques.iter().for_each(|clique| chordal.add_clique(clique));
        let mut again = triangulate(&chordal, &states, &Search::default()).cliques();
        cliques.sort();
        again.sort();
        assert_eq!(again, cliques);
    }
}

#[test]
fn effort_finds_a_smaller_tree() {
    let entries =
        |effort| triangulate(&grid(12), &[2; 144], &Search { last: vec![], effort }).entries();
    assert!(entries(200.0) < entries(0.0));
}

#[test]
fn chains_stars_and_wheels_scale() {
    let n = 100_000;
    let entries = |graph| triangulate(&graph, &vec![2; n], &Search::default()).entries();
    let spokes = (1..n).map(|v| (0, v));
    assert_eq!(entries(graph_of(n, (1..n).map(|v| (v - 1, v)))), 4.0 * (n - 1) as f64);
    assert_eq!(entries(graph_of(n, spokes.clone())), 4.0 * (n - 1) as f64);
    let rim = (1..n).map(|v| (v, v % (n - 1) + 1));
    assert_eq!(entries(graph_of(n, spokes.chain(rim))), 16.0 * (n - 3) as f64);
}

#[test]
fn hopeless_graphs_get_an_order_and_a_lower_bound() {
    let mut complete = UndirectedGraph::new(1500);
    complete.add_clique(&Vec::from_iter(0..1500));
    for graph in [grid(70), complete] {
        let n = graph.node_count();
        let search = Search { last: vec![7, 3], effort: 1.0 };
        let result = triangulate(&graph, &vec![2; n], &search);
        assert!(result.is_lower_bound());
        assert!(result.largest() >= 2f64.powi(60) && result.entries().is_finite());
        assert_is_an_order(&result, n, &search.last);
    }
}

#[test]
fn an_empty_graph_has_no_cliques() {
    let result = triangulate(&UndirectedGraph::new(0), &[], &Search { last: vec![], effort: 1.0 });
    assert_eq!((result.order().len(), result.cliques().len(), result.entries()), (0, 0, 0.0));
}

#[test]
fn look_ups_see_later_additions_and_ignore_repeats() {
    let mut graph = graph_of(4, [(2, 0), (0, 2), (1, 1)]);
    assert_eq!(graph.edge_count(), 1);
    graph.add_clique(&[3, 2, 0]);
    assert!(graph.neighbours(2).eq([0, 3]));
    assert!(graph.has_edge(3, 0) && !graph.has_edge(1, 1));
}
