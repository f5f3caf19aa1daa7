//! Why a PAG has each of its marks.

use std::fmt;

use bn_graph::{MixedEdge, Names};

/// What settled a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PagRule {
    /// Two nodes that are not adjacent collide at a third. Zhang calls it R0.
    Collider,
    /// Away from a collider that is not there.
    R1,
    /// Away from a cycle.
    R2,
    /// Into a collider, from a node between its two causes.
    R3,
    /// By a discriminating path, on which the node is no collider.
    R4,
    /// The same rule, where it is one.
    R4Collider,
    /// A tail, along a chain.
    R8,
    /// A tail, by a path that goes round.
    R9,
    /// A tail, by two paths to parents.
    R10,
    /// Background knowledge.
    Knowledge,
}

/// One change to an edge.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PagStep {
    /// The rule.
    pub rule: PagRule,
    /// The edge afterwards. The circle that the rule asked about was at its first node.
    pub edge: MixedEdge,
    /// The other nodes of the rule's pattern.
    pub others: Vec<usize>,
}

impl fmt::Display for PagRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Collider => f.pad("collider"),
            Self::Knowledge => f.pad("knowledge"),
            Self::R4Collider => f.pad("R4"),
            rule => f.pad(&format!("{rule:?}")),
        }
    }
}

impl PagStep {
    /// Why the edge is so, as a clause.
    pub fn reason(&self, names: &Names) -> String {
        let [a, b] = self.edge.nodes.map(|node| &names[node]);
        let others = Vec::from_iter(self.others.iter().map(|&node| &names[node]));
        let (c, d) = (
            others.first().copied().unwrap_or_default(),
            others.last().copied().unwrap_or_default(),
        );
        match self.rule {
            PagRule::Collider => {
                format!("{b} and {c} are not adjacent, and {a} is in no set that separates them")
            }
            PagRule::R1 => format!(
                "{c} points into {a} and is not adjacent to {b}, so an arrowhead at {a} would be a new collider"
            ),
            PagRule::R2 => format!(
                "{b} points into {c} and {c} into {a}, one of them as a cause, so {a} cannot cause {b}"
            ),
            PagRule::R3 => format!(
                "{c} and {d} collide at {a} but not at {b}, so {b} causes one of them, and {a} cannot cause {b}"
            ),
            PagRule::R4 => format!(
                "a discriminating path leads from {c} to {d}, and {a} is in every set that separates them"
            ),
            PagRule::R4Collider => format!(
                "a discriminating path leads from {c} to {d}, and {a} is in no set that separates them"
            ),
            PagRule::R8 => format!("{a} -> {c} -> {b}, so {a} causes {b}"),
            PagRule::R9 => format!(
                "an arrowhead at {a} would direct a path from {a} through {c} to {b}, and make {a} a cause after all"
            ),
            PagRule::R10 => format!(
                "an arrowhead at {a} would direct a path from {a} to {c} or {d}, which both cause {b}"
            ),
            PagRule::Knowledge => "the knowledge says so".to_owned(),
        }
    }
}
