//! Applies Zhang's rules until none fits.

use std::collections::VecDeque;

use bn_graph::{Mark, MixedEdge, MixedGraph};

use super::rules::{
    r1_avoids_collider, r2_avoids_cycle, r3_follows_collider, r4_discriminates, r8_follows_chain,
    r9_follows_path, r10_follows_two_paths,
};
use super::{AncestralError, PagRule, PagStep, mag};

/// A PAG, and how it got its marks.
#[derive(Clone, Debug)]
pub struct Orientation {
    graph: MixedGraph,
    steps: Vec<PagStep>,
    /// The nodes whose edges have changed since the local rules last looked.
    pending: VecDeque<usize>,
    is_pending: Vec<bool>,
}

/// What the independences say of the nodes between two that are not adjacent.
pub trait Colliders {
    /// On a path from `first` that ends `before`, `middle`, `last`: whether `middle` is in no set that
    /// separates `first` from `last`. On a path of three, `before` is `first`.
    fn is_collider(&self, first: usize, before: usize, middle: usize, last: usize) -> bool;
}

/// A MAG answers from its own marks.
impl Colliders for MixedGraph {
    fn is_collider(&self, _first: usize, before: usize, middle: usize, last: usize) -> bool {
        [before, last]
            .iter()
            .all(|&other| self.end(middle, other).is_some_and(|end| end.near == Mark::Arrow))
    }
}

/// The PAG of a diagram, over its observed nodes: the marks that all the MAGs with its independences share.
///
/// ```
/// use bn_structure::{MixedEdge, MixedGraph, pag};
///
/// let edges = [MixedEdge::directed(0, 1), MixedEdge::bidirected(1, 2), MixedEdge::directed(3, 2)];
/// let diagram = MixedGraph::new(["a", "b", "c", "d"].into_iter().collect(), &edges)?;
/// assert_eq!(pag(&diagram)?.graph().to_string(), "a o-> b\nb <-> c\nd o-> c\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn pag(diagram: &MixedGraph) -> Result<Orientation, AncestralError> {
    let mag = mag(diagram)?;
    let mut orientation = orient_pag(&mag, &mag);
    orientation.add_tails();
    Ok(orientation)
}

/// Every arrowhead that the adjacencies of `skeleton` and the `colliders` imply, by R1 to R4. The tails
/// of R8 to R10 are left to [`Orientation::add_tails`]. It is a valid PAG only if some MAG has those colliders.
pub fn orient_pag(skeleton: &MixedGraph, colliders: &dyn Colliders) -> Orientation {
    let open =
        Vec::from_iter(skeleton.edges().map(|edge| MixedEdge { marks: [Mark::Circle; 2], ..edge }));
    let graph = skeleton.with_edges(&open, true).expect("equal edges do not contradict");
    let is_pending = vec![false; graph.node_count()];
    let mut orientation =
        Orientation { graph, steps: Vec::new(), pending: VecDeque::new(), is_pending };
    for a in 0..skeleton.node_count() {
        let neighbours = skeleton.ends(a).iter().map(|end| end.other);
        for b in neighbours.clone() {
            let collides = |&c: &usize| {
                c != b && colliders.is_collider(b, b, a, c) && !skeleton.is_adjacent(b, c)
            };
            if let Some(c) = neighbours.clone().find(collides) {
                orientation.set(PagRule::Collider, [a, b], [Mark::Arrow, Mark::Circle], &[c]);
            }
        }
    }
    orientation.add_arrowheads(colliders);
    orientation
}

impl Orientation {
    /// The PAG.
    pub fn graph(&self) -> &MixedGraph {
        &self.graph
    }

    /// Takes the PAG.
    pub fn into_graph(self) -> MixedGraph {
        self.graph
    }

    /// Each change to an edge, after those that it rests on.
    pub fn steps(&self) -> &[PagStep] {
        &self.steps
    }

    /// Replaces the circles of an edge by `known` marks, where a circle says nothing, and follows that
    /// up with R1 to R4.
    pub fn add_knowledge(&mut self, known: &[MixedEdge], colliders: &dyn Colliders) {
        for edge in known {
            self.set(PagRule::Knowledge, edge.nodes, edge.marks, &[]);
        }
        self.add_arrowheads(colliders);
    }

    /// Replaces the circles on an edge by those `marks` that are no circles themselves.
    fn set(&mut self, rule: PagRule, [a, b]: [usize; 2], marks: [Mark; 2], others: &[usize]) {
        let at_a = marks[0] != Mark::Circle && self.graph.orient(a, b, marks[0]);
        let at_b = marks[1] != Mark::Circle && self.graph.orient(b, a, marks[1]);
        let Some(end) = self.graph.end(a, b).filter(|_| at_a || at_b) else { return };
        let edge = MixedEdge { nodes: [a, b], marks: [end.near, end.far] };
        self.steps.push(PagStep { rule, edge, others: others.to_vec() });
        for node in [a, b] {
            if !std::mem::replace(&mut self.is_pending[node], true) {
                self.pending.push_back(node);
            }
        }
    }

    /// Each `[a, b]` with a circle at `a`.
    fn circles(&self) -> Vec<[usize; 2]> {
        let at = |a: usize| {
            self.graph
                .ends(a)
                .iter()
                .filter(|end| end.near == Mark::Circle)
                .map(move |end| [a, end.other])
        };
        (0..self.graph.node_count()).flat_map(at).collect()
    }

    fn add_arrowheads(&mut self, colliders: &dyn Colliders) {
        while !self.pending.is_empty() {
            // A change can complete a pattern of R1 to R3 only for an edge that touches it.
            while let Some(node) = self.pending.pop_front() {
                self.is_pending[node] = false;
                for at in 0..self.graph.ends(node).len() {
                    let other = self.graph.ends(node)[at].other;
                    self.apply_local_rules(node, other);
                    self.apply_local_rules(other, node);
                }
            }
            for [a, b] in self.circles() {
                self.apply_r4(a, b, colliders);
            }
        }
    }

    fn has_circle(&self, a: usize, b: usize) -> bool {
        self.graph.end(a, b).is_some_and(|end| end.near == Mark::Circle)
    }

    fn apply_local_rules(&mut self, a: usize, b: usize) {
        const ARROWHEAD: [Mark; 2] = [Mark::Arrow, Mark::Circle];
        if !self.has_circle(a, b) {
            return;
        }
        if let Some(c) = r1_avoids_collider(&self.graph, a, b) {
            self.set(PagRule::R1, [a, b], [Mark::Tail, Mark::Arrow], &[c]);
        } else if let Some(c) = r2_avoids_cycle(&self.graph, a, b) {
            self.set(PagRule::R2, [a, b], ARROWHEAD, &[c]);
        } else if let Some(pair) = r3_follows_collider(&self.graph, a, b) {
            self.set(PagRule::R3, [a, b], ARROWHEAD, &pair);
        }
    }

    fn apply_r4(&mut self, a: usize, b: usize, colliders: &dyn Colliders) {
        let Some([first, before]) =
            r4_discriminates(&self.graph, a, b).filter(|_| self.has_circle(a, b))
        else {
            return;
        };
        if colliders.is_collider(first, before, a, b) {
            self.set(PagRule::R4Collider, [a, b], [Mark::Arrow; 2], &[first, b]);
            self.set(PagRule::R4Collider, [a, before], [Mark::Arrow; 2], &[first, b]);
        } else {
            self.set(PagRule::R4, [a, b], [Mark::Tail, Mark::Arrow], &[first, b]);
        }
    }

    /// Applies R8 to R10, which turn `a o-> b` into `a -> b`.
    pub fn add_tails(&mut self) {
        const TAIL: [Mark; 2] = [Mark::Tail, Mark::Arrow];
        let mut known = usize::MAX;
        while known != self.steps.len() {
            known = self.steps.len();
            for [a, b] in self.circles() {
                if self.graph.end(a, b).is_none_or(|end| end.far != Mark::Arrow) {
                    continue;
                }
                if let Some(c) = r8_follows_chain(&self.graph, a, b) {
                    self.set(PagRule::R8, [a, b], TAIL, &[c]);
                } else if let Some(c) = r9_follows_path(&self.graph, a, b) {
                    self.set(PagRule::R9, [a, b], TAIL, &[c]);
                } else if let Some(pair) = r10_follows_two_paths(&self.graph, a, b) {
                    self.set(PagRule::R10, [a, b], TAIL, &pair);
                }
            }
        }
    }
}
