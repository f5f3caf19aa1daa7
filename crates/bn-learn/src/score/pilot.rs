//! Asks the data whether its effects interact, or merely add up.
//!
//! Where they add up, a search that may also choose interactions only finds more false edges: it
//! uses them to patch what the additive model approximates.

use super::Scores;
use super::families::Families;
use super::mixed::{Mixed, MixedTable, Model};
use crate::constraints::Constraints;
use crate::search::order;
use crate::watch::Watch;
use crate::{Knowledge, Names};

/// The penalty of the pilot's search, which is the usual one for additive effects.
const PENALTY: f64 = 2.0;

/// Finds a graph for additive effects, and tries interactions in each of its families.
pub(super) fn has_interactions(table: &MixedTable, names: &Names, penalty: f64) -> bool {
    let additive = Mixed::new(table, Model::Additive, penalty.max(PENALTY));
    let scores = Scores::new(Box::new(additive), names.len());
    let constraints = Constraints::new(names, &Knowledge::default()).expect("it says nothing");
    let structure =
        order::search(&Families::new(&scores, &constraints), None, 0, 0, &Watch::new(None, None));
    let either = Mixed::new(table, Model::Either, PENALTY);
    let (mut tried, mut won, mut excess, mut total) = (0, 0, 0.0, 0.0);
    for family in &structure {
        if let Some((extra, gain)) = either.evidence_of_interaction(family.child, &family.parents) {
            tried += 1;
            won += usize::from(extra > 0.0);
            excess += extra.max(0.0);
            total += gain;
        }
    }
    if super::mixed::env("V", 0.0) > 0.0 {
        eprintln!(
            "  pilot {won}/{tried} excess {excess:.0} total {total:.0} = {:.3}",
            excess / total
        );
    }
    excess > super::mixed::env("EX", 0.1) * total
}
