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
    pub(crate) fn renumbered(self, number: impl Fn(usize) -> usize) -> Self {
        match self {
            Self::DroppedCollider(nodes) => Self::DroppedCollider(nodes.map(number)),
            Self::AddedCollider(nodes) => Self::AddedCollider(nodes.map(number)),
            Self::DroppedEdge(nodes) => Self::DroppedEdge(nodes.map(number)),
        }
    }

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

/// An unshielded triple a - b - c: its ends are not adjacent.
struct Triple {
    nodes: [usize; 3],
    /// Whether the tests ask for a -> b <- c.
    is_collider: bool,
}

pub(super) fn orient(
    test: &dyn IndependenceTest,
    neighbours: &[Vec<usize>],
    separators: &Separators,
    constraints: &Constraints,
) -> PcResult {
    let mut pairs = Vec::new();
    let mut edges = Vec::new();
    for (a, own) in neighbours.iter().enumerate() {
        for &b in own.iter().filter(|&&b| a < b) {
            pairs.push((a, b));
            if constraints.may_have(a, b) || constraints.may_have(b, a) {
                edges.push(Edge::Undirected(a, b));
            }
        }
    }
    let skeleton = Pdag::new(constraints.names.clone(), &edges).expect("the pairs are distinct");

    let mut triples = unshielded_triples(&skeleton, neighbours);
    Threads::Pool.for_each(&mut triples, |triple| {
        let [a, b, c] = triple.nodes;
        let given = separator(separators, a, c);
        // A weak dependence can pass for none. A true collider shows when it joins the conditions.
        triple.is_collider =
            !given.contains(&b) && !test.is_independent(a, c, &[given, &[b]].concat());
    });

    let mut graph = with_knowledge(skeleton, &pairs, constraints);
    orient_colliders(&mut graph, &triples, separators);
    let dag = extend(&graph).unwrap_or_else(|_| force(&graph));

    let mut resolutions = Vec::new();
    for (a, b) in pairs {
        if !graph.is_adjacent(a, b) {
            resolutions.push(Resolution::DroppedEdge([a, b]));
        }
    }
    for Triple { nodes, is_collider } in triples {
        let [a, b, c] = nodes;
        let has_collider = dag.has_edge(a, b) && dag.has_edge(c, b);
        if is_collider && !has_collider {
            resolutions.push(Resolution::DroppedCollider(nodes));
        } else if has_collider && !is_collider {
            resolutions.push(Resolution::AddedCollider(nodes));
        }
    }
    PcResult { graph: constraints.class_of(&dag), dag, resolutions }
}

/// The set given which `a` and the higher `c` were found independent.
fn separator(separators: &Separators, a: usize, c: usize) -> &[usize] {
    separators.get(&(a, c)).map_or(&[], |given| given)
}

/// Those whose ends the tests parted, and not merely the knowledge. None is a collider yet.
fn unshielded_triples(skeleton: &Pdag, neighbours: &[Vec<usize>]) -> Vec<Triple> {
    let mut triples = Vec::new();
    for b in 0..skeleton.node_count() {
        for a in skeleton.adjacent(b) {
            for c in skeleton.adjacent(b) {
                if a < c && neighbours[a].binary_search(&c).is_err() {
                    triples.push(Triple { nodes: [a, b, c], is_collider: false });
                }
            }
        }
    }
    triples
}

/// Directs the required edges, and then those that may point only one way. One that would close a
/// cycle is left out.
fn with_knowledge(mut graph: Pdag, pairs: &[(usize, usize)], constraints: &Constraints) -> Pdag {
    let both_ways = pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    let arrows = Vec::from_iter(both_ways.filter(|&(a, b)| graph.is_adjacent(a, b)));
    let required = arrows.iter().filter(|&&(a, b)| constraints.requires(a, b));
    let one_way = arrows.iter().filter(|&&(a, b)| !constraints.may_have(b, a));
    let mut dropped = Vec::new();
    for &(a, b) in required.chain(one_way) {
        if leads_to(&graph, b, a) {
            dropped.extend([(a, b), (b, a)]);
        } else {
            graph.orient(a, b);
        }
    }
    let kept = Vec::from_iter(graph.edges().filter(|edge| !dropped.contains(&edge.ends())));
    Pdag::new(graph.names().clone(), &kept).expect("the pairs are distinct")
}

/// Directs each collider that neither turns an arrow round nor closes a cycle.
fn orient_colliders(graph: &mut Pdag, triples: &[Triple], separators: &Separators) {
    let colliders = triples.iter().filter(|triple| triple.is_collider);
    let mut colliders = Vec::from_iter(colliders.map(|triple| triple.nodes));
    // A collider that rests on a smaller condition rests on a more powerful test.
    colliders.sort_by_key(|&[a, _, c]| separator(separators, a, c).len());
    for [a, b, c] in colliders {
        let can_point = |end: usize| {
            graph.has_directed(end, b) || (graph.has_undirected(end, b) && !leads_to(graph, b, end))
        };
        if can_point(a) && can_point(c) {
            graph.orient(a, b);
            graph.orient(c, b);
        }
    }
}

fn leads_to(graph: &Pdag, from: usize, to: usize) -> bool {
    let mut seen = vec![false; graph.node_count()];
    let mut stack = vec![from];
    while let Some(v) = stack.pop() {
        for child in graph.children(v) {
            if !seen[child] {
                seen[child] = true;
                stack.push(child);
            }
        }
    }
    seen[to]
}

/// A DAG with the graph's arrows and few new colliders: it removes sinks as Dor and Tarsi do, each
/// time the one that makes the fewest.
fn force(graph: &Pdag) -> Dag {
    let n = graph.node_count();
    let mut is_left = vec![true; n];
    let mut edges = Vec::new();
    let mut costs = Vec::from_iter((0..n).map(|v| colliders_as_sink(graph, v, &is_left)));
    while let Some((_, sink)) = (0..n).filter_map(|v| Some((costs[v]?, v))).min() {
        is_left[sink] = false;
        costs[sink] = None;
        for v in graph.adjacent(sink).filter(|&v| is_left[v]) {
            edges.push((v, sink));
            costs[v] = colliders_as_sink(graph, v, &is_left);
        }
    }
    Dag::new(graph.names().clone(), &edges).expect("every edge points to a node removed earlier")
}

/// How many colliders come of directing the remaining edges of `v` into it, unless it has a child.
fn colliders_as_sink(graph: &Pdag, v: usize, is_left: &[bool]) -> Option<usize> {
    if graph.children(v).any(|child| is_left[child]) {
        return None;
    }
    let colliders = |u: usize| {
        graph.adjacent(v).filter(|&w| is_left[w] && w != u && !graph.is_adjacent(u, w)).count()
    };
    Some(graph.undirected(v).filter(|&u| is_left[u]).map(colliders).sum())
}
