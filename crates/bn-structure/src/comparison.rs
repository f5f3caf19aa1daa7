//! How far one graph is from another.

use std::collections::BTreeMap;

use bn_graph::{Mark, MixedGraph, Pdag};

use crate::cpdag;
use crate::extension::{find_extension, ranked};

/// Compares the equivalence classes of an `estimate` and a `reference`, so that an arrow which
/// data cannot tell, such as one from knowledge, counts for nothing. A graph that no DAG fits has
/// no class, and is taken as it is drawn.
pub fn compare(estimate: &Pdag, reference: &Pdag) -> Comparison {
    compare_as_drawn(&class_of(estimate), &class_of(reference))
}

fn class_of(graph: &Pdag) -> Pdag {
    match find_extension(graph) {
        Some(extension) => cpdag(&ranked(graph, &extension.rank)),
        None => graph.clone(),
    }
}

/// Compares the edges as they stand. Nodes are matched by name, and one that a graph lacks counts
/// as having no edges there.
pub fn compare_as_drawn(estimate: &Pdag, reference: &Pdag) -> Comparison {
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
        bidirected: Overlap::default(),
        misoriented: adjacencies.shared - arrows.shared - same_undirected,
    }
}

/// Like [`compare_as_drawn`], for diagrams and PAGs. A pair is misoriented if any of its marks differs.
pub fn compare_marks(estimate: &MixedGraph, reference: &MixedGraph) -> Comparison {
    let mut found = Comparison {
        adjacencies: Overlap::default(),
        arrows: Overlap::default(),
        bidirected: Overlap::default(),
        misoriented: 0,
    };
    let mut pairs: BTreeMap<[&str; 2], [Vec<[Mark; 2]>; 2]> = BTreeMap::new();
    for (side, graph) in [estimate, reference].into_iter().enumerate() {
        for edge in graph.edges() {
            let mut names = edge.nodes.map(|node| &graph.names()[node]);
            let mut marks = edge.marks;
            if names[0] > names[1] {
                names.reverse();
                marks.reverse();
            }
            pairs.entry(names).or_default()[side].push(marks);
        }
    }
    for [mut ours, mut theirs] in pairs.into_values() {
        ours.sort_unstable();
        theirs.sort_unstable();
        found.adjacencies.count(!ours.is_empty(), !theirs.is_empty());
        for arrow in [[Mark::Tail, Mark::Arrow], [Mark::Arrow, Mark::Tail]] {
            found.arrows.count(ours.contains(&arrow), theirs.contains(&arrow));
        }
        found
            .bidirected
            .count(ours.contains(&[Mark::Arrow; 2]), theirs.contains(&[Mark::Arrow; 2]));
        found.misoriented += usize::from(!ours.is_empty() && !theirs.is_empty() && ours != theirs);
    }
    found
}

/// The result of [`compare`], [`compare_as_drawn`] or [`compare_marks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// The pairs of nodes that any edge joins.
    pub adjacencies: Overlap,
    /// The directed edges.
    pub arrows: Overlap,
    /// The bidirected edges.
    pub bidirected: Overlap,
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    fn count(&mut self, is_in_estimate: bool, is_in_reference: bool) {
        self.estimate += usize::from(is_in_estimate);
        self.reference += usize::from(is_in_reference);
        self.shared += usize::from(is_in_estimate && is_in_reference);
    }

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
