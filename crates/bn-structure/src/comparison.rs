//! How far one graph is from another.

use bn_graph::Pdag;

use crate::cpdag;

/// Compares an `estimate` with a `reference`. Nodes are matched by name, and one that a graph lacks
/// counts as having no edges there. A DAG is replaced by its CPDAG first.
pub fn compare(estimate: &Pdag, reference: &Pdag) -> Comparison {
    let classes = [estimate, reference].map(|graph| {
        let is_directed = graph.undirected_edges().next().is_none();
        is_directed.then(|| graph.to_dag(|_, _| true).ok()).flatten().map(|dag| cpdag(&dag))
    });
    let estimate = classes[0].as_ref().unwrap_or(estimate);
    let reference = classes[1].as_ref().unwrap_or(reference);
    let theirs: Vec<_> =
        estimate.names().iter().map(|name| reference.names().index_of(name)).collect();
    let sizes = |size: fn(&Pdag) -> usize| Overlap {
        shared: 0,
        estimate: size(estimate),
        reference: size(reference),
    };
    let mut adjacencies = sizes(|graph| graph.edges().count());
    let mut arrows = sizes(|graph| graph.directed_edges().count());
    let mut same_undirected = 0;
    for edge in estimate.edges() {
        let (a, b) = edge.ends();
        let Some((a, b)) = theirs[a].zip(theirs[b]) else { continue };
        adjacencies.shared += usize::from(reference.is_adjacent(a, b));
        arrows.shared += usize::from(edge.is_directed() && reference.has_directed(a, b));
        same_undirected += usize::from(!edge.is_directed() && reference.has_undirected(a, b));
    }
    Comparison {
        adjacencies,
        arrows,
        misoriented: adjacencies.shared - arrows.shared - same_undirected,
    }
}

/// The result of [`compare`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// The pairs of nodes that any edge joins.
    pub adjacencies: Overlap,
    /// The directed edges.
    pub arrows: Overlap,
    /// The pairs that both graphs join, but in different ways.
    pub misoriented: usize,
}

impl Comparison {
    /// The structural Hamming distance: the pairs of nodes whose edge differs.
    pub fn shd(&self) -> usize {
        self.adjacencies.extra() + self.adjacencies.missing() + self.misoriented
    }
}

/// How many of something two graphs have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overlap {
    /// In both.
    pub shared: usize,
    /// In the estimate.
    pub estimate: usize,
    /// In the reference.
    pub reference: usize,
}

impl Overlap {
    /// How many only the estimate has.
    pub fn extra(&self) -> usize {
        self.estimate - self.shared
    }

    /// How many only the reference has.
    pub fn missing(&self) -> usize {
        self.reference - self.shared
    }

    /// The share of the estimate's that are right, unless it has none.
    pub fn precision(&self) -> Option<f64> {
        (self.estimate > 0).then(|| self.shared as f64 / self.estimate as f64)
    }

    /// The share of the reference's that were found, unless it has none.
    pub fn recall(&self) -> Option<f64> {
        (self.reference > 0).then(|| self.shared as f64 / self.reference as f64)
    }
}
