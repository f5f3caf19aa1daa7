//! The arrows of a dynamic network, with each node drawn once.

use std::collections::BTreeSet;

use super::{Copies, DynamicNetwork};

/// An arrow between nodes: the variables, followed by the [utilities](DynamicNetwork::utilities).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arrow {
    /// A variable.
    pub parent: usize,
    /// A variable or a utility.
    pub child: usize,
    /// Whether the parent is in the slice before the child's.
    pub is_temporal: bool,
}

impl DynamicNetwork {
    /// Each arrow that any slice has, once, in order.
    pub fn arrows(&self) -> Vec<Arrow> {
        let two = self.two_slices();
        let nodes = self.parts.copies.iter().chain(self.utilities());
        let mut arrows = BTreeSet::new();
        for (child, &copies) in nodes.enumerate() {
            let first = if let Copies::Plate { first, .. } = copies { first } else { None };
            for copy in first.into_iter().chain([copies.later()]) {
                let parents = if child < self.len() {
                    two.dag().parents(copy)
                } else {
                    &two.utilities()[copy].parents
                };
                for &parent in parents {
                    let original = self.original(parent);
                    let is_temporal = original.slice == Some(0) && Some(copy) != first;
                    arrows.insert(Arrow { parent: original.variable, child, is_temporal });
                }
            }
        }
        arrows.into_iter().collect()
    }
}
