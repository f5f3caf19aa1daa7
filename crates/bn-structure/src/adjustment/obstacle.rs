//! Why an effect cannot be found.

use bn_graph::{Hedge, MixedGraph};

/// Why a set is no adjustment set, why there is none, or why an effect is not identified. It
/// displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Obstacle {
    kind: ObstacleKind,
    message: String,
}

/// What is wrong in an [`Obstacle`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObstacleKind {
    /// The graph has no node with this number.
    UnknownNode(usize),
    /// This node is both treatment and outcome, or is one of them and in the set.
    Overlap(usize),
    /// This path from treatment to outcome may be causal, and starts with an undirected edge or,
    /// in a PAG, with any edge but a visible arrow.
    Undecided(Vec<usize>),
    /// This member of the set is on a causal path, or descends from a node that is.
    Forbidden(usize),
    /// The set leaves open this path from treatment to outcome, which is not causal.
    OpenPath(Vec<usize>),
    /// This node is latent, and is the treatment, the outcome or in the set.
    Latent(usize),
    /// This node is selected, and is the treatment, is on a causal path or descends from one.
    Selected(usize),
    /// This path from the outcome to a selected node is open, so the effect in the sample need not
    /// be that in the population.
    Unrepresentative(Vec<usize>),
    /// Models that agree on the observed nodes differ in the effect, as this hedge shows.
    Hedge(Hedge),
    /// There is no treatment, or no outcome.
    NoQuestion,
    /// No causal diagram fits the graph.
    Unfit,
    /// The effect is identified, but its formula is too long to write.
    TooLong,
}

impl Obstacle {
    pub(crate) fn new(kind: ObstacleKind, message: String) -> Self {
        Self { kind, message }
    }

    /// What is wrong.
    pub fn kind(&self) -> &ObstacleKind {
        &self.kind
    }

    pub(super) fn check_nodes(graph: &MixedGraph, nodes: &[usize]) -> Result<(), Self> {
        let Some(&v) = nodes.iter().find(|&&v| v >= graph.node_count()) else { return Ok(()) };
        Err(Self { kind: ObstacleKind::UnknownNode(v), message: format!("there is no node {v}") })
    }
}
