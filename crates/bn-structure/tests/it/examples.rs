use bn_structure::Edge::{Directed, Undirected};
use bn_structure::bnt::{MatrixError, from_matrix};
use bn_structure::{ConflictKind, Edge, Names, OrientError, Rule, complete, complete_best_effort};

use crate::brute_force::numbered;

fn graph(directed: &[(usize, usize)], undirected: &[(usize, usize)]) -> bn_structure::Pdag {
    let directed = directed.iter().map(|&(a, b)| Directed(a, b));
    let edges: Vec<_> = directed.chain(undirected.iter().map(|&(a, b)| Undirected(a, b))).collect();
    numbered(12, &edges)
}

#[test]
fn a_chain_is_oriented_whatever_its_numbering() {
    for code in 0..5usize.pow(5) {
        let [a, b, c, d, e] = [1, 5, 25, 125, 625].map(|unit| code / unit % 5);
        if [a, b, c, d, e].iter().map(|v| 1 << v).sum::<usize>() == 0b11111 {
            let done = complete(&graph(&[(e, d)], &[(a, b), (b, c), (c, d)])).unwrap();
            assert_eq!(done.graph(), &graph(&[(e, d), (d, c), (c, b), (b, a)], &[]));
        }
    }
}

#[test]
fn r4_follows_r1() {
    let done = complete(&graph(&[(0, 2)], &[(1, 2), (3, 0), (3, 1), (3, 2)])).unwrap();
    let steps: Vec<_> = done.steps().iter().map(|step| (step.arrow(), step.rule())).collect();
    assert_eq!(steps, [((2, 1), Some(Rule::R1)), ((3, 1), Some(Rule::R4))]);
}

#[test]
fn r3_needs_two_nodes_that_are_not_adjacent() {
    let done = complete(&graph(&[(2, 0), (0, 1)], &[(1, 2), (3, 0), (3, 1), (3, 2)])).unwrap();
    assert_eq!(done.graph(), &graph(&[(2, 0), (0, 1), (2, 1)], &[(3, 0), (3, 1), (3, 2)]));
}

#[test]
fn squares_that_no_dag_fits_are_refused() {
    let conflict = complete(&graph(&[(0, 2), (1, 3)], &[(0, 3), (1, 2)])).unwrap_err();
    assert!(matches!(conflict.kind(), ConflictKind::DirectedCycle(nodes) if nodes.len() == 4));
    let conflict = complete(&graph(&[], &[(0, 1), (1, 2), (2, 3), (3, 0), (3, 4)])).unwrap_err();
    assert!(matches!(conflict.kind(), ConflictKind::ChordlessCycle(_)));
    assert_eq!(conflict.nodes(), [0, 1, 2, 3]);
}

#[test]
fn best_effort_leaves_a_disputed_path_and_orients_the_rest() {
    let given = [(0, 1), (5, 4)];
    let disputed = [(1, 2), (2, 3), (3, 4), (2, 8)];
    let result = complete_best_effort(&graph(&given, &[&disputed[..], &[(1, 6), (6, 7)]].concat()));
    assert_eq!(result.graph, graph(&[&given[..], &[(1, 6), (6, 7)]].concat(), &disputed));
    assert_eq!(result.conflicts.len(), 1);
    assert_eq!(result.conflicts[0].nodes(), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn a_refused_orientation_changes_nothing() {
    let mut done = complete(&graph(&[(0, 1)], &[(1, 2)])).unwrap();
    assert_eq!(done.orient(2, 1), Err(OrientError::Reversed("2".into(), "1".into())));
    assert_eq!(done.orient(0, 2), Err(OrientError::NotAdjacent("0".into(), "2".into())));
    assert_eq!(done.orient(0, 99), Err(OrientError::UnknownNode(99)));
    assert_eq!(done.orient(1, 2), Ok(&[][..]));
    assert_eq!(done.graph(), &graph(&[(0, 1), (1, 2)], &[]));
}

#[test]
fn matrices_of_other_conventions_are_refused() {
    let read = |rows: &[&[i8]]| from_matrix(Names::from_iter(["a", "b"]), rows);
    assert!(read(&[&[0, -1], &[0, 0]]).unwrap().has_directed(0, 1));
    let entry = |values| Err(MatrixError::Entry { row: 0, column: 1, values });
    assert_eq!(read(&[&[0, 1], &[0, 0]]), entry([1, 0]));
    assert_eq!(read(&[&[0, -1], &[-1, 0]]), entry([-1, -1]));
    assert_eq!(read(&[&[0, 0], &[0, 1]]), Err(MatrixError::Diagonal(1)));
    assert_eq!(read(&[&[0, 0]]), Err(MatrixError::RowCount { rows: 1, nodes: 2 }));
}

#[test]
fn long_and_wide_graphs_need_no_deep_stack() {
    let n = 100_000;
    let path = || (2..n - 1).map(|v| Undirected(v - 1, v));
    let with = |more: &[Edge]| numbered(n, &path().chain(more.iter().copied()).collect::<Vec<_>>());
    assert_eq!(complete(&with(&[Directed(0, 1)])).unwrap().steps().len(), n - 3);

    let fan: Vec<_> = (1..n - 1).map(|v| Undirected(0, v)).collect();
    let mut done = complete(&with(&fan)).unwrap();
    assert_eq!(done.orient(1, 2).unwrap().len(), 2 * n - 7);

    let clash = complete(&with(&[Directed(0, 1), Directed(n - 1, n - 2)])).unwrap_err();
    assert_eq!(clash.nodes().len(), n);
    assert!(clash.to_string().lines().count() < 20);
    assert_eq!(complete(&with(&[Undirected(1, n - 2)])).unwrap_err().nodes().len(), n - 2);
}
