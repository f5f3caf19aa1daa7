//! `<mau>` nodes, which become weights on the utilities.
//!
//! The total is the sum of the utilities and maus that no mau takes. So a utility's weight is the
//! sum, over its paths to those, of the product of the weights on the way.

use bn_net::Dag;

use super::Reader;
use super::node::{Kind, Node};
use super::slices::{Parent, Time, copy_name};
use crate::Error;
use crate::xml::text::numbers;

/// A term of a mau's copy.
pub(super) struct Term<'a> {
    parent: Parent<'a>,
    weight: f64,
    mau: usize,
    /// The slice of the mau's copy.
    slice: Option<usize>,
}

/// A window this long has a first slice, a last one, and two between them. If those two have the
/// same weights, so do all that a longer window has between its ends.
const LONGEST_WINDOW: usize = 4;

/// The weight of each node in each slice. What does not repeat is in slice 0.
struct Window {
    nodes: usize,
    weights: Vec<f64>,
}

impl Window {
    fn weight(&self, node: usize, slice: usize) -> f64 {
        self.weights[slice * self.nodes + node]
    }
}

impl<'a> Reader<'a> {
    /// The terms of the copy in `slice` of the node `mau`, which `definition` gives.
    pub(super) fn terms(
        &self,
        mau: usize,
        slice: Option<usize>,
        definition: &Node<'a>,
        parents: &[Parent<'a>],
    ) -> Result<Vec<Term<'a>>, Error> {
        let (source, id) = (self.xml.source, definition.id);
        let is_value = |parent: &&Parent| self.nodes[parent.node].kind.is_value();
        if let Some(Parent { word, .. }) = parents.iter().find(|parent| !is_value(parent)) {
            let message = format!(
                "the <mau> `{id}` weighs utilities and other maus, and `{word}` is neither"
            );
            return Err(source.error(word, message));
        }
        let mut weights = Vec::new();
        numbers(source, definition.content, &mut weights)?;
        if weights.len() != parents.len() || !weights.iter().all(|weight| weight.is_finite()) {
            let count = parents.len();
            let message = format!("`{id}` needs {count} finite <weights>, one for each parent");
            return Err(source.error(id, message));
        }
        let terms = parents.iter().zip(weights);
        Ok(terms.map(|(&parent, weight)| Term { parent, weight, mau, slice }).collect())
    }

    /// Gives each utility the weight that the maus' `terms` add up to.
    pub(super) fn weigh(&mut self, terms: &[Term<'a>]) -> Result<(), Error> {
        let longest = if self.is_dynamic() { LONGEST_WINDOW } else { 1 };
        let windows: Vec<Window> =
            (1..=longest).map(|slices| self.window(terms, slices)).collect::<Result<_, _>>()?;
        let full = &windows[longest - 1];
        for (index, node) in self.nodes.iter().enumerate() {
            let is_steady = !node.time.repeats() || full.weight(index, 1) == full.weight(index, 2);
            if !is_steady {
                return Err(self.unsteady(node));
            } else if node.kind != Kind::Utility {
                continue;
            }
            for &slice in node.time.slices() {
                let first = slice.unwrap_or(0);
                let weight = full.weight(index, first);
                for (last, window) in windows.iter().enumerate() {
                    let last = if first == 0 { 0 } else { last };
                    if (first..=last).any(|slice| window.weight(index, slice) != weight) {
                        return Err(self.unsteady(node));
                    }
                }
                let utility = self.net.utility(&copy_name(node.id, slice));
                self.net.weigh_utility(utility.expect("each copy is declared"), weight);
            }
        }
        Ok(())
    }

    fn unsteady(&self, node: &Node<'a>) -> Error {
        let message = format!(
            "the maus give `{}` a weight that depends on the number of slices, which is not \
             supported; unroll the network in GeNIe",
            node.id
        );
        self.xml.source.error(node.id, message)
    }

    fn window(&self, terms: &[Term<'a>], slices: usize) -> Result<Window, Error> {
        let nodes = self.nodes.len();
        // For each copy, the maus that take it and the weights that they give it.
        let mut takers = vec![Vec::new(); nodes * slices];
        let mut edges = Vec::new();
        for term in terms {
            let own_slices = if term.slice == Some(1) { 1..slices } else { 0..1 };
            for own in own_slices {
                let parent_slice = match (term.parent.slice, self.nodes[term.mau].time) {
                    (None, _) => 0,
                    (Some(_), Time::Terminal) => slices - 1,
                    (slice, _) if slice == term.slice => own,
                    _ => own - 1,
                };
                let parent = parent_slice * nodes + term.parent.node;
                let mau = own * nodes + term.mau;
                takers[parent].push((mau, term.weight));
                edges.push((parent, mau));
            }
        }
        edges.sort_unstable();
        edges.dedup();
        let mut names = bn_net::Names::new();
        for copy in 0..takers.len() {
            names.intern(&copy.to_string());
        }
        let dag = Dag::new(names, &edges).map_err(|cycle| {
            let id = self.nodes[cycle.nodes[0] % nodes].id;
            self.xml.source.error(id, format_args!("the <mau> `{id}` is part of its own sum"))
        })?;
        let mut weights = vec![1.0; takers.len()];
        for &copy in dag.topological_order().iter().rev() {
            if !takers[copy].is_empty() {
                weights[copy] =
                    takers[copy].iter().map(|&(mau, weight)| weight * weights[mau]).sum();
            }
        }
        Ok(Window { nodes, weights })
    }
}
