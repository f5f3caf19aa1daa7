//! Completion of a graph that some DAG fits.

use std::cmp::Reverse;

use bn_graph::{Dag, Pdag};

use crate::best_effort::smallest_conflict;
use crate::extension::{Extension, find_extension};
use crate::propagation::{Frozen, propagate, wake_around};
use crate::worklist::Worklist;
use crate::{Conflict, Step, rules};

/// Orients every edge that points the same way in all the DAGs that `graph` stands for.
///
/// It finds one such DAG and applies the rules in one sweep over its topological order, after
/// Luttermann, Wienöbst and Liśkiewicz (arXiv 2302.14386). Memory is linear in nodes + edges, and
/// time is near-linear while nodes have few parents.
///
/// # Errors
/// If the graph stands for no DAG.
pub fn complete(graph: &Pdag) -> Result<Completion, Conflict> {
    Completion::by_sweep(graph).ok_or_else(|| smallest_conflict(graph))
}

/// A graph that some DAG fits and in which every compelled edge is oriented.
#[derive(Clone, Debug)]
pub struct Completion {
    pub(crate) graph: Pdag,
    pub(crate) steps: Vec<Step>,
    /// Kept between orientations, so that each costs only what it touches.
    worklist: Worklist,
}

/// Why [`Completion::orient`] refused an arrow.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OrientError {
    /// The graph has no node with this number.
    #[error("there is no node {0}")]
    UnknownNode(usize),
    /// The nodes, named here, have no edge between them.
    #[error("{0} -> {1} cannot hold: they are not adjacent")]
    NotAdjacent(String, String),
    /// The edge between the nodes named here points the other way in every DAG.
    #[error("{0} -> {1} cannot hold: every DAG that fits has {1} -> {0}")]
    Reversed(String, String),
}

impl Completion {
    pub(crate) fn by_sweep(graph: &Pdag) -> Option<Self> {
        let Extension { rank, heads } = find_extension(graph)?;
        let mut graph = graph.clone();
        let mut steps = Vec::new();
        let mut tails = Vec::new();
        for b in heads.into_iter().map(|v| v as usize) {
            tails.clear();
            tails.extend(graph.undirected(b).filter(|&a| rank[a] < rank[b]));
            // The edges among earlier nodes are final. Of the arrows into b, R4 needs only those
            // from R1, and R2 those from later tails.
            tails.retain(|&a| !apply(rules::forced_by_tail(&graph, a, b), &mut graph, &mut steps));
            tails.sort_unstable_by_key(|&a| Reverse(rank[a]));
            for &a in &tails {
                apply(rules::forced_by_head(&graph, a, b), &mut graph, &mut steps);
            }
        }
        Some(Self { worklist: Worklist::new(&graph), graph, steps })
    }

    /// The completed graph.
    pub fn graph(&self) -> &Pdag {
        &self.graph
    }

    /// The completed graph, without the reasons.
    pub fn into_graph(self) -> Pdag {
        self.graph
    }

    /// One of the DAGs that the graph stands for, always the same one.
    pub fn dag(&self) -> Dag {
        crate::extend(&self.graph).expect("some DAG fits a completed graph")
    }

    /// One step for each edge that was oriented. Each rests on the input and on earlier steps.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Adds the knowledge `from -> to` and orients what follows, looking only near the changes.
    /// Returns the new steps: none if the arrow was already there. Either direction of an
    /// undirected edge is accepted, since some DAG has it.
    ///
    /// # Errors
    /// If no DAG that the graph stands for has that arrow. Nothing changes then.
    pub fn orient(&mut self, from: usize, to: usize) -> Result<&[Step], OrientError> {
        let Self { graph, steps, worklist } = self;
        if from.max(to) >= graph.node_count() {
            return Err(OrientError::UnknownNode(from.max(to)));
        }
        let known = steps.len();
        let name = |v: usize| graph.names()[v].to_owned();
        if !graph.is_adjacent(from, to) {
            return Err(OrientError::NotAdjacent(name(from), name(to)));
        } else if graph.has_directed(to, from) {
            return Err(OrientError::Reversed(name(from), name(to)));
        } else if graph.orient(from, to) {
            steps.push(Step::by_knowledge(from, to, [0; 2]));
            wake_around(graph, to, worklist);
            propagate(graph, steps, worklist, &mut Frozen::default());
        }
        Ok(&steps[known..])
    }
}

#[inline]
fn apply(step: Option<Step>, graph: &mut Pdag, steps: &mut Vec<Step>) -> bool {
    let Some(step) = step else { return false };
    let (a, b) = step.arrow();
    steps.push(step);
    graph.orient(a, b)
}
