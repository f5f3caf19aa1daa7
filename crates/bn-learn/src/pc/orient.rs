//! From a skeleton and its separating sets to a graph that some DAG fits, even if tests have erred.

use std::fmt;

use bn_cpd::kernel::Threads;
use bn_structure::{Edge, extend};

use super::{IndependenceTest, PcResult, Separators};
use crate::constraints::Constraints;
use crate::{Dag, Names, Pdag};

/// Something that the tests asked for and that the graph could not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resolution {
    /// The tests make the middle one of these a collider, but that conflicts with others or the knowledge.
    DroppedCollider([usize; 3]),
    /// The tests do not make the middle one a collider, but no DAG was found without it.
    AddedCollider([usize; 3]),
    /// The tests find these two dependent, but the knowledge leaves no direction for an edge.
    DroppedEdge([usize; 2]),
}

impl Resolution {
    /// A sentence about it.
    pub fn display(self, names: &Names) -> impl fmt::Display {
        let collider = |[a, b, c]: [usize; 3]| {
            format!("the collider {} -> {} <- {}", &names[a], &names[b], &names[c])
        };
        match self {
            Self::DroppedCollider(nodes) => {
                format!("left out {}, which conflicts with other arrows", collider(nodes))
            }
            Self::AddedCollider(nodes) => {
                format!("added {}, which the other arrows force", collider(nodes))
            }
            Self::DroppedEdge([a, b]) => format!(
                "left out the edge {} -- {}, which the knowledge rules out",
                &names[a], &names[b]
            ),
        }
    }
}

pub(super) fn orient(
    test: &dyn IndependenceTest,
    neighbours: &[Vec<usize>],
    separators: &Separators,
    constraints: &Constraints,
) -> PcResult {
    let names = &constraints.names;
    let pairs = || {
        neighbours
            .iter()
            .enumerate()
            .flat_map(|(a, own)| own.iter().filter(move |&&b| a < b).map(move |&b| (a, b)))
    };
    let is_possible =
        |&(a, b): &(usize, usize)| constraints.may_have(a, b) || constraints.may_have(b, a);
    let edges = Vec::from_iter(pairs().filter(is_possible).map(|(a, b)| Edge::Undirected(a, b)));
    let mut graph = Pdag::new(names.clone(), &edges).expect("the pairs are distinct");
    let triples = Vec::from_iter((0..names.len()).flat_map(|b| {
        let ends = graph
            .adjacent(b)
            .flat_map(|a| graph.adjacent(b).filter(move |&c| a < c).map(move |c| [a, c]));
        let ends = Vec::from_iter(ends.filter(|[a, c]| neighbours[*a].binary_search(c).is_err()));
        ends.into_iter().map(move |[a, c]| [a, b, c])
    }));
    let mut triples = Vec::from_iter(triples.into_iter().map(|triple| (triple, false)));
    Threads::Pool.for_each(&mut triples, |([a, b, c], is_collider)| {
        // A weak dependence can pass for none. A true collider shows when it joins the conditions.
        let given = separators.get(&(*a, *c)).map_or(&[][..], |given| given);
        *is_collider = !given.contains(b) && !test.is_independent(*a, *c, &[given, &[*b]].concat());
    });

    // Knowledge comes first, with the required edges before those that merely lack a direction.
    let arrows = Vec::from_iter(
        pairs().flat_map(|(a, b)| [(a, b), (b, a)]).filter(|&(a, b)| graph.is_adjacent(a, b)),
    );
    let required = arrows.iter().filter(|&&(a, b)| constraints.requires(a, b));
    let mut dropped = Vec::new();
    for &(a, b) in required.chain(arrows.iter().filter(|&&(a, b)| !constraints.may_have(b, a))) {
        match leads_to(&graph, b, a) {
            true => dropped.push((a, b)),
            false => _ = graph.orient(a, b),
        }
    }
    let kept = Vec::from_iter(graph.edges().filter(|edge| {
        !dropped.contains(&edge.ends()) && !dropped.contains(&(edge.ends().1, edge.ends().0))
    }));
    let mut graph = Pdag::new(names.clone(), &kept).expect("the pairs are distinct");

    // A collider that rests on a smaller condition rests on a more powerful test.
    let mut colliders = Vec::from_iter(triples.iter().filter(|t| t.1).map(|t| t.0));
    colliders.sort_by_key(|[a, _, c]| separators.get(&(*a, *c)).map_or(0, |given| given.len()));
    for [a, b, c] in colliders {
        let can_point = |end: usize| {
            graph.has_directed(end, b) || graph.has_undirected(end, b) && !leads_to(&graph, b, end)
        };
        if can_point(a) && can_point(c) {
            graph.orient(a, b);
            graph.orient(c, b);
        }
    }
    let dag = extend(&graph).unwrap_or_else(|_| force(&graph));

    let lost = pairs()
        .filter(|&(a, b)| !graph.is_adjacent(a, b))
        .map(|(a, b)| Resolution::DroppedEdge([a, b]));
    let changed = triples.into_iter().filter_map(|(triple @ [a, b, c], is_collider)| {
        match (is_collider, dag.has_edge(a, b) && dag.has_edge(c, b)) {
            (true, false) => Some(Resolution::DroppedCollider(triple)),
            (false, true) => Some(Resolution::AddedCollider(triple)),
            _ => None,
        }
    });
    let resolutions = lost.chain(changed).collect();
    PcResult { graph: constraints.class_of(&dag), dag, resolutions }
}

fn leads_to(graph: &Pdag, from: usize, to: usize) -> bool {
    let (mut seen, mut stack) = (vec![false; graph.node_count()], vec![from]);
    while let Some(v) = stack.pop() {
        stack.extend(graph.children(v).filter(|&child| !std::mem::replace(&mut seen[child], true)));
    }
    seen[to]
}

/// A DAG with the graph's arrows and few new colliders: it removes sinks as Dor and Tarsi do, each
/// time the one that makes the fewest.
fn force(graph: &Pdag) -> Dag {
    let n = graph.node_count();
    let (mut is_left, mut edges) = (vec![true; n], Vec::new());
    let cost = |v: usize, is_left: &[bool]| {
        let colliders = |u: usize| {
            graph.adjacent(v).filter(|&w| is_left[w] && w != u && !graph.is_adjacent(u, w)).count()
        };
        let is_sink = is_left[v] && !graph.children(v).any(|child| is_left[child]);
        is_sink.then(|| graph.undirected(v).filter(|&u| is_left[u]).map(colliders).sum::<usize>())
    };
    let mut costs = Vec::from_iter((0..n).map(|v| cost(v, &is_left)));
    while let Some((_, sink)) = (0..n).filter_map(|v| Some((costs[v]?, v))).min() {
        is_left[sink] = false;
        edges.extend(graph.adjacent(sink).filter(|&u| is_left[u]).map(|u| (u, sink)));
        graph.adjacent(sink).chain([sink]).for_each(|v| costs[v] = cost(v, &is_left));
    }
    Dag::new(graph.names().clone(), &edges).expect("every edge points to a node removed earlier")
}
