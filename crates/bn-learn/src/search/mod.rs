//! Searches for the DAG with the highest score.

mod ancestors;
pub(crate) mod exact;
pub(crate) mod ges;
pub(crate) mod order;
pub(crate) mod tabu;

use std::sync::Arc;

use crate::score::Points;
use crate::score::families::{Families, Family, Set};
use crate::{Dag, Names};

/// A DAG, as each variable's family.
pub(crate) type Structure = Vec<Arc<Family>>;

pub(crate) fn total(structure: &[Arc<Family>]) -> Points {
    structure.iter().map(|family| family.score).sum()
}

pub(crate) fn to_dag(names: &Names, structure: &[Arc<Family>]) -> Dag {
    let edges = structure
        .iter()
        .flat_map(|family| family.parents.iter().map(|&parent| (parent, family.child)));
    Dag::new(names.clone(), &Vec::from_iter(edges)).expect("searches keep the graph acyclic")
}

/// The families of a DAG.
pub(crate) fn structure_of(families: &Families<'_>, dag: &Dag) -> Structure {
    (0..families.len()).map(|child| family_in(families, dag, child)).collect()
}

pub(crate) fn family_in(families: &Families<'_>, dag: &Dag, child: usize) -> Arc<Family> {
    let mut parents = Set::from_slice(dag.parents(child));
    parents.sort_unstable();
    families.get(child, parents)
}
