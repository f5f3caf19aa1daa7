//! What the writers ask of a graph.

use bn_structure::{Mark, MixedEdge, MixedGraph, Names, Pdag, Roles};

/// A graph of either kind. A large [`Pdag`] is so written without being copied.
pub(super) trait Written {
    fn names(&self) -> &Names;

    fn roles(&self) -> &Roles;

    fn marked_edges(&self) -> impl Iterator<Item = MixedEdge>;

    /// Each edge at `node`, with `node` first.
    fn edges_at(&self, node: usize) -> impl Iterator<Item = MixedEdge>;

    fn is_pag(&self) -> bool;

    /// Whether it is a PAG that would be taken for a diagram, since it has no circle.
    fn needs_pag_flag(&self) -> bool {
        self.is_pag() && !self.marked_edges().any(|edge| edge.marks.contains(&Mark::Circle))
    }
}

impl Written for Pdag {
    fn names(&self) -> &Names {
        self.names()
    }

    fn roles(&self) -> &Roles {
        self.roles()
    }

    fn marked_edges(&self) -> impl Iterator<Item = MixedEdge> {
        self.edges().map(MixedEdge::from)
    }

    fn edges_at(&self, node: usize) -> impl Iterator<Item = MixedEdge> {
        let mark = |is_head| if is_head { Mark::Arrow } else { Mark::Tail };
        self.adjacent(node).map(move |other| MixedEdge {
            nodes: [node, other],
            marks: [mark(self.has_directed(other, node)), mark(self.has_directed(node, other))],
        })
    }

    fn is_pag(&self) -> bool {
        false
    }
}

impl Written for MixedGraph {
    fn names(&self) -> &Names {
        self.names()
    }

    fn roles(&self) -> &Roles {
        self.roles()
    }

    fn marked_edges(&self) -> impl Iterator<Item = MixedEdge> {
        self.edges()
    }

    fn edges_at(&self, node: usize) -> impl Iterator<Item = MixedEdge> {
        let ends = self.ends(node).iter();
        ends.map(move |end| MixedEdge { nodes: [node, end.other], marks: [end.near, end.far] })
    }

    fn is_pag(&self) -> bool {
        self.is_pag()
    }
}
