//! The witness that no DAG fits a graph.

use std::fmt;

use bn_graph::{Edge, Names, Pdag};

use crate::Step;

/// Proof that a graph stands for no DAG: the part of it on [`nodes`](Self::nodes) alone has none.
///
/// It displays as a sentence, with the steps that lead to it on further lines.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Conflict(Box<Witness>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Witness {
    kind: ConflictKind,
    steps: Vec<Step>,
    edges: Vec<Edge>,
    message: String,
}

/// What goes wrong in a [`Conflict`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ConflictKind {
    /// Given or forced arrows run from each of these nodes to the next, and back to the first.
    DirectedCycle(Vec<usize>),
    /// The edge between these nodes is forced in both directions, by the last two steps.
    ForcedBothWays(usize, usize),
    /// These four or more nodes form an undirected cycle with no chord, so every acyclic
    /// orientation makes a new collider.
    ChordlessCycle(Vec<usize>),
}

/// A message shows this many steps or nodes, half from each end.
const SHOWN: usize = 12;

impl Conflict {
    pub(crate) fn new(input: &Pdag, kind: ConflictKind, steps: Vec<Step>) -> Self {
        let mut pairs = Vec::new();
        if let ConflictKind::DirectedCycle(nodes) | ConflictKind::ChordlessCycle(nodes) = &kind {
            pairs.extend(cycle_edges(nodes));
        }
        for step in &steps {
            pairs.extend(step.premises().into_iter().map(Edge::ends));
            pairs.extend(step.adjacent().into_iter().chain([step.arrow()]));
        }
        let as_given = |(a, b): (usize, usize)| {
            if input.has_undirected(a, b) {
                Edge::Undirected(a.min(b), a.max(b))
            } else if input.has_directed(a, b) {
                Edge::Directed(a, b)
            } else {
                Edge::Directed(b, a)
            }
        };
        let mut edges: Vec<_> = pairs.into_iter().map(as_given).collect();
        edges.sort_unstable();
        edges.dedup();
        let message = describe(input.names(), &kind, &steps);
        Self(Box::new(Witness { kind, steps, edges, message }))
    }

    /// What goes wrong.
    pub fn kind(&self) -> &ConflictKind {
        &self.0.kind
    }

    /// The orientations that lead there, in order.
    pub fn steps(&self) -> &[Step] {
        &self.0.steps
    }

    /// The edges at fault, as the input has them.
    pub fn edges(&self) -> &[Edge] {
        &self.0.edges
    }

    /// The ends of those edges, in ascending order.
    pub fn nodes(&self) -> Vec<usize> {
        let ends = self.edges().iter().flat_map(|edge| <[usize; 2]>::from(edge.ends()));
        let mut nodes: Vec<_> = ends.collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }
}

/// Each node with the next, and the last with the first.
pub(crate) fn cycle_edges(nodes: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    nodes.iter().copied().zip(nodes.iter().copied().cycle().skip(1))
}

fn describe(names: &Names, kind: &ConflictKind, steps: &[Step]) -> String {
    let ring = |nodes: &[usize], link| {
        format!("{}{link}{}", abridged(nodes, |&v| &names[v]).join(link), &names[nodes[0]])
    };
    let headline = match kind {
        ConflictKind::DirectedCycle(nodes) if steps.is_empty() => {
            format!("the arrows form a cycle: {}", ring(nodes, " -> "))
        }
        ConflictKind::DirectedCycle(nodes) => {
            format!("the arrows force a cycle: {}", ring(nodes, " -> "))
        }
        &ConflictKind::ForcedBothWays(a, b) => {
            format!("{} is forced in both directions", Edge::Undirected(a, b).display(names))
        }
        ConflictKind::ChordlessCycle(nodes) => format!(
            "{} has no chord, so orienting it makes a cycle or a new collider",
            ring(nodes, " -- ")
        ),
    };
    [vec![headline], abridged(steps, |step| step.display(names))].concat().join("\n  ")
}

pub(crate) fn abridged<T, D: fmt::Display>(items: &[T], show: impl Fn(&T) -> D) -> Vec<String> {
    let all = |items: &[T]| items.iter().map(|item| show(item).to_string()).collect::<Vec<_>>();
    if items.len() <= SHOWN + 1 {
        return all(items);
    }
    let gap = vec![format!("({} more)", items.len() - SHOWN)];
    [all(&items[..SHOWN / 2]), gap, all(&items[items.len() - SHOWN / 2..])].concat()
}
