//! What a causal diagram says about its nodes, besides their edges.

use std::collections::{BTreeMap, BTreeSet};

use crate::Measure;

/// A part that a node plays in a study. A node may have several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// It was not measured.
    Latent,
    /// The sample is conditioned on it.
    Selected,
    /// Its effect is in question.
    Exposure,
    /// The effect on it is in question.
    Outcome,
    /// The diagram's author adjusts for it.
    Adjusted,
}

impl Role {
    /// Every role.
    pub const ALL: [Self; 5] =
        [Self::Latent, Self::Selected, Self::Exposure, Self::Outcome, Self::Adjusted];

    /// Its name in lower case, which is also dagitty's.
    pub fn name(self) -> &'static str {
        match self {
            Self::Latent => "latent",
            Self::Selected => "selected",
            Self::Exposure => "exposure",
            Self::Outcome => "outcome",
            Self::Adjusted => "adjusted",
        }
    }

    /// The role with this [name](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.name() == name)
    }
}

/// The nodes that have each [`Role`], and the [`Measure`] of those that have one. A graph hands them
/// on to every graph that is made from it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Roles {
    nodes: [BTreeSet<usize>; Role::ALL.len()],
    measures: BTreeMap<usize, Measure>,
}

impl Roles {
    /// Whether `node` has `role`.
    pub fn has(&self, node: usize, role: Role) -> bool {
        self.nodes[role as usize].contains(&node)
    }

    /// The nodes that have `role`, in ascending order.
    pub fn nodes(&self, role: Role) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.nodes[role as usize].iter().copied()
    }

    /// The roles of `node`.
    pub fn of(&self, node: usize) -> impl Iterator<Item = Role> + Clone {
        Role::ALL.into_iter().filter(move |&role| self.has(node, role))
    }

    /// The roles that some node has.
    pub fn in_use(&self) -> impl Iterator<Item = Role> + Clone {
        Role::ALL.into_iter().filter(|&role| !self.nodes[role as usize].is_empty())
    }

    /// Whether `node` was measured and can vary in the sample: it is neither latent nor selected.
    pub fn is_observed(&self, node: usize) -> bool {
        !self.has(node, Role::Latent) && !self.has(node, Role::Selected)
    }

    /// The type of `node`, if it is known.
    pub fn measure(&self, node: usize) -> Option<&Measure> {
        self.measures.get(&node)
    }

    /// Each node whose type is known, in ascending order.
    pub fn measures(&self) -> impl ExactSizeIterator<Item = (usize, &Measure)> + Clone {
        self.measures.iter().map(|(&node, measure)| (node, measure))
    }

    pub(crate) fn set_measure(&mut self, node: usize, measure: Measure) {
        self.measures.insert(node, measure);
    }

    pub(crate) fn insert(&mut self, node: usize, role: Role) {
        self.nodes[role as usize].insert(node);
    }
}
