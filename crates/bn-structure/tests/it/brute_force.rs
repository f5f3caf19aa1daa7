//! The definitions, with no cleverness.

use std::collections::BTreeSet;

use bn_structure::{Edge, Pdag};

pub(crate) type Arrows = BTreeSet<(usize, usize)>;

pub(crate) fn numbered(n: usize, edges: &[Edge]) -> Pdag {
    Pdag::new((0..n).map(|v| v.to_string()).collect(), edges).unwrap()
}

/// The arrows that all the DAGs share, or none if the graph on `nodes` stands for no DAG.
pub(crate) fn common_arrows(graph: &Pdag, nodes: &[usize]) -> Option<Arrows> {
    dags_on(graph, nodes).into_iter().reduce(|one, other| &one & &other)
}

pub(crate) fn all_dags(graph: &Pdag) -> Vec<Arrows> {
    dags_on(graph, &Vec::from_iter(0..graph.node_count()))
}

fn dags_on(graph: &Pdag, nodes: &[usize]) -> Vec<Arrows> {
    let inside = |(a, b): &(usize, usize)| nodes.contains(a) && nodes.contains(b);
    let arrows: Vec<_> = graph.directed_edges().filter(inside).collect();
    if arrows.iter().any(|&(a, b)| reaches(&arrows, b, a)) {
        return Vec::new();
    }
    let mut partial = vec![arrows];
    for (x, y) in graph.undirected_edges().filter(inside) {
        let choices = partial.iter().flat_map(|arrows| [(arrows, (x, y)), (arrows, (y, x))]);
        let allowed = choices.filter(|&(arrows, arrow)| !spoils(graph, arrows, arrow));
        partial = allowed.map(|(arrows, arrow)| [&arrows[..], &[arrow]].concat()).collect();
    }
    partial.into_iter().map(Arrows::from_iter).collect()
}

/// Whether `a -> b` makes an unshielded collider or a cycle with `arrows`.
pub(crate) fn spoils(graph: &Pdag, arrows: &[(usize, usize)], (a, b): (usize, usize)) -> bool {
    arrows.iter().any(|&(c, head)| head == b && c != a && !graph.is_adjacent(a, c))
        || reaches(arrows, b, a)
}

fn reaches(arrows: &[(usize, usize)], from: usize, to: usize) -> bool {
    let mut reached = vec![from];
    while let Some(&(_, b)) =
        arrows.iter().find(|(a, b)| reached.contains(a) && !reached.contains(b))
    {
        reached.push(b);
    }
    reached.contains(&to)
}
