use bn_structure::Edge::{Directed, Undirected};
use bn_structure::{Edge, Pdag, Rule, Step, bnt, complete, complete_best_effort};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::brute_force::{Arrows, common_arrows, numbered, spoils};

fn pairs(n: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..n).flat_map(|b| (0..b).map(move |a| (a, b)))
}

/// Applies the steps one by one, checking what each claims.
fn replay(input: &Pdag, steps: &[Step]) -> Pdag {
    let mut graph = input.clone();
    for step in steps {
        for edge in step.premises() {
            let (a, b) = edge.ends();
            let holds = if edge.is_directed() { Pdag::has_directed } else { Pdag::has_undirected };
            assert!(holds(&graph, a, b), "{step:?} in {input:?}");
        }
        assert!(step.adjacent().is_none_or(|(a, b)| graph.is_adjacent(a, b)));
        assert!(step.not_adjacent().is_none_or(|(a, b)| a != b && !graph.is_adjacent(a, b)));
        assert!(graph.orient(step.arrow().0, step.arrow().1));
    }
    graph
}

/// Compares both modes with brute force on `nodes`, which hold every edge. Returns the rules used.
fn check(graph: &Pdag, nodes: &[usize]) -> Vec<Rule> {
    let effort = complete_best_effort(graph);
    assert_eq!(replay(graph, &effort.steps), effort.graph);
    match (complete(graph), common_arrows(graph, nodes)) {
        (Ok(done), Some(expected)) => {
            assert_eq!(done.graph().directed_edges().collect::<Arrows>(), expected, "{graph:?}");
            assert_eq!((done.graph(), done.steps()), (&effort.graph, &effort.steps[..]));
            assert!(effort.conflicts.is_empty());
            assert!(complete(done.graph()).unwrap().steps().is_empty());
        }
        (Err(conflict), None) => {
            assert!(!effort.conflicts.is_empty());
            for conflict in effort.conflicts.iter().chain([&conflict]) {
                assert_eq!(
                    common_arrows(graph, &conflict.nodes()),
                    None,
                    "{conflict} in {graph:?}"
                );
                assert!(conflict.edges().iter().all(|&edge| graph.edges().any(|e| e == edge)));
            }
            let arrows: Vec<_> = effort.graph.directed_edges().collect();
            assert!(effort.steps.iter().all(|s| !spoils(graph, &arrows, s.arrow())), "{graph:?}");
        }
        (got, expected) => panic!("{got:?} but expected {expected:?} for {graph:?}"),
    }
    effort.steps.iter().filter_map(|step| step.rule()).collect()
}

#[test]
fn every_graph_up_to_four_nodes_equals_brute_force() {
    let mut used = Vec::new();
    for n in 0..=4 {
        for code in 0..1usize << (2 * pairs(n).count()) {
            let edge = |(i, (a, b))| {
                let kinds =
                    [None, Some(Directed(a, b)), Some(Directed(b, a)), Some(Undirected(a, b))];
                kinds[code >> (2 * i) & 3usize]
            };
            let graph = numbered(n, &pairs(n).enumerate().filter_map(edge).collect::<Vec<_>>());
            used.extend(check(&graph, &Vec::from_iter(0..n)));
            let matrix: Vec<_> = bnt::to_matrix(&graph).collect();
            assert_eq!(bnt::from_matrix(graph.names().clone(), &matrix).unwrap(), graph);
        }
    }
    assert!([Rule::R1, Rule::R2, Rule::R3, Rule::R4].iter().all(|rule| used.contains(rule)));
}

/// `count` nodes out of `n`, so that rows span several words.
fn scattered(rng: &mut ChaCha8Rng, n: usize, count: usize) -> Vec<usize> {
    let mut nodes = Vec::from_iter(0..n);
    nodes.partial_shuffle(rng, count).0.to_vec()
}

/// A DAG's skeleton and colliders, with some other arrows. Half of the DAGs are nearly chordal.
fn pattern(rng: &mut ChaCha8Rng, nodes: &[usize]) -> Vec<Edge> {
    let (density, chordal) = (rng.random_range(0.2..0.9), rng.random_bool(0.5));
    let mut parents: Vec<Vec<usize>> = vec![vec![]];
    for v in 1..nodes.len() {
        let u = rng.random_range(0..v);
        let family = chordal && rng.random_bool(0.9);
        let pool = if family { [&parents[u][..], &[u]].concat() } else { Vec::from_iter(0..v) };
        let chance = if family { 0.9 } else { f64::min(density, 5.0 / v as f64) };
        parents.push(pool.into_iter().filter(|_| rng.random_bool(chance)).collect());
    }
    let apart = |a: usize, c: usize| a != c && !parents[a.max(c)].contains(&a.min(c));
    let known = pairs(nodes.len()).filter(|&(a, b)| !apart(a, b)).map(|(a, b)| {
        let directed = parents[b].iter().any(|&c| apart(a, c)) || rng.random_bool(0.12);
        (if directed { Directed } else { Undirected })(nodes[a], nodes[b])
    });
    known.collect()
}

#[test]
fn seeded_graphs_equal_brute_force() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for round in 0..12_000 {
        let n = if round % 20 < 2 { 900 } else { 9 };
        let nodes = scattered(rng, n, 5 + round / 20 % 4);
        let mut edges = Vec::new();
        if round % 2 == 0 {
            edges = pattern(rng, &nodes);
        } else {
            let (density, directed) = (rng.random_range(0.3..0.8), rng.random_range(0.0..0.5));
            for (a, b) in pairs(nodes.len()).map(|(a, b)| (nodes[a], nodes[b])) {
                let arrow = if rng.random_bool(0.8) { Directed(a, b) } else { Directed(b, a) };
                let edge = if rng.random_bool(directed) { arrow } else { Undirected(a, b) };
                edges.extend(rng.random_bool(density).then_some(edge));
            }
        }
        check(&numbered(n, &edges), &nodes);
    }
}

#[test]
fn adding_an_orientation_equals_starting_again() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    for round in 0..1500 {
        let n = if round % 50 == 0 { 200 } else { 5 + round % 12 };
        let nodes = scattered(rng, n, n);
        let input = numbered(n, &pattern(rng, &nodes));
        let mut known = input.clone();
        let mut done = complete(&input).unwrap();
        while let Some(&(a, b)) = Vec::from_iter(done.graph().undirected_edges()).choose(rng) {
            let (a, b) = if rng.random() { (a, b) } else { (b, a) };
            assert_eq!(done.orient(a, b).unwrap()[0].arrow(), (a, b));
            known.orient(a, b);
            assert_eq!(done.graph(), complete(&known).unwrap().graph());
        }
        assert_eq!(&replay(&input, done.steps()), done.graph());
    }
}
