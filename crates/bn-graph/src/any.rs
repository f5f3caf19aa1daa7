//! A graph of either kind, as a file may hold.

use crate::{Measure, MixedGraph, Names, Pdag, Role, Roles};

/// A graph in the plainest type that can hold it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AnyGraph {
    /// It has only directed and undirected edges, and is no PAG.
    Plain(Pdag),
    /// It has a bidirected edge, or is a PAG.
    Mixed(MixedGraph),
}

impl AnyGraph {
    /// The nodes' names.
    pub fn names(&self) -> &Names {
        match self {
            Self::Plain(graph) => graph.names(),
            Self::Mixed(graph) => graph.names(),
        }
    }

    /// What is noted about the nodes.
    pub fn roles(&self) -> &Roles {
        match self {
            Self::Plain(graph) => graph.roles(),
            Self::Mixed(graph) => graph.roles(),
        }
    }

    /// Gives `node` a role.
    pub fn add_role(&mut self, node: usize, role: Role) {
        match self {
            Self::Plain(graph) => graph.add_role(node, role),
            Self::Mixed(graph) => graph.add_role(node, role),
        }
    }

    /// Gives `node` a type.
    pub fn set_measure(&mut self, node: usize, measure: Measure) {
        match self {
            Self::Plain(graph) => graph.set_measure(node, measure),
            Self::Mixed(graph) => graph.set_measure(node, measure),
        }
    }

    /// The graph with a mark at each end of every edge.
    pub fn into_mixed(self) -> MixedGraph {
        match self {
            Self::Plain(graph) => MixedGraph::from(&graph),
            Self::Mixed(graph) => graph,
        }
    }
}

impl From<Pdag> for AnyGraph {
    fn from(graph: Pdag) -> Self {
        Self::Plain(graph)
    }
}

impl From<MixedGraph> for AnyGraph {
    fn from(graph: MixedGraph) -> Self {
        match graph.to_pdag() {
            Some(plain) => Self::Plain(plain),
            None => Self::Mixed(graph),
        }
    }
}
