//! What [`identify`](crate::identify) answers. Nodes are numbered as in its graph.

use bn_graph::MixedEdge;

use super::Formula;
use crate::Obstacle;

/// Whether the observed distribution determines an effect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Identification {
    /// It does, in the same way in every diagram that the graph stands for.
    Identified(Estimand),
    /// It does not or, in a PAG, not by adjustment.
    Unidentified(Unidentified),
}

/// How to compute `P(outcomes | do(treatments))`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Estimand {
    /// The simplest method that applies.
    pub method: Method,
    /// The distribution itself.
    pub formula: Formula,
}

/// A way to identify an effect. Its lists of nodes ascend.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Method {
    /// No outcome descends from a treatment.
    NoEffect,
    /// Adjustment for covariates.
    Adjustment {
        /// The [best set](crate::Adjustment::best_set).
        set: Vec<usize>,
    },
    /// Pearl's front-door criterion.
    FrontDoor {
        /// Nodes that together intercept every causal path.
        mediators: Vec<usize>,
    },
    /// The ID algorithm, which finds a formula whenever there is one.
    General,
}

/// Why an effect is not identified, and what might help.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unidentified {
    /// The reason, which displays as a sentence.
    pub obstacle: Obstacle,
    /// In a class of graphs, the edges at the treatments that may or may not start a causal path,
    /// or may hide a common cause. Each has a treatment as its first node.
    pub deciding_edges: Vec<MixedEdge>,
    /// For one treatment and one outcome, the instruments, nearest to the treatment first.
    pub instruments: Vec<Instrument>,
}

/// A node that is associated with the treatment, and with the outcome only by way of the
/// treatment's effect. In a linear model it identifies that effect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instrument {
    /// The instrument.
    pub node: usize,
    /// What must be conditioned on for that to hold, in ascending order.
    pub given: Vec<usize>,
}
