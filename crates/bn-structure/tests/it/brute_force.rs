//! The definitions, with no cleverness.

use std::collections::BTreeSet;

use bn_structure::{Edge, Pdag};

pub(crate) type Arrows = BTreeSet<(usize, usize)>;

pub(crate) fn numbered(n: usize, edges: &[Edge]) -> Pdag {
    Pdag::new((0..n).map(|v| v.to_string()).collect(), edges).unwrap()
}

/// The arrows that all the DAGs share, or none if the graph on `nodes` stands for no DAG.
pub(crate) fn common_arrows(graph: &Pdag, nodes: &[usize]) -> Option<Arrows> {
    let inside = |(a, b): &(usize, usize)| nodes.contains(a) && nodes.contains(b);
    let mut arrows: Vec<_> = graph.directed_edges().filter(inside).collect();
    if arrows.iter().any(|&(a, b)| reaches(&arrows, b, a)) {
        return None;
    }
    let open: Vec<_> = graph.undirected_edges().filter(inside).collect();
    common_below(graph, &mut arrows, &open)
}

fn common_below(
    graph: &Pdag,
    arrows: &mut Vec<(usize, usize)>,
    open: &[(usize, usize)],
) -> Option<Arrows> {
    let Some((&(x, y), rest)) = open.split_first() else {
        return Some(arrows.iter().copied().collect());
    };
    let choices = [(x, y), (y, x)].into_iter().filter_map(|arrow| {
        if spoils(graph, arrows, arrow) {
            return None;
        }
        arrows.push(arrow);
        let common = common_below(graph, arrows, rest);
        arrows.pop();
        common
    });
    choices.reduce(|one, other| &one & &other)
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
