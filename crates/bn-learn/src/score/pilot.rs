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

/// What interactions must gain, as a share of what the additive effects do. Where effects add up
/// it is next to nothing, and where every cell has a regression of its own it is about half.
const LEAST_SHARE: f64 = 0.03;

/// Finds a graph for additive effects, and tries interactions in each of its families.
pub(super) fn has_interactions(table: &MixedTable, names: &Names, penalty: f64) -> bool {
    let additive = Mixed::new(table, Model::Additive, penalty.max(PENALTY));
    let scores = Scores::new(Box::new(additive), names.len());
    let constraints = Constraints::new(names, &Knowledge::default()).expect("it says nothing");
    let structure =
        order::search(&Families::new(&scores, &constraints), None, 0, 0, &Watch::new(None, None));
    let either = Mixed::new(table, Model::Either, PENALTY);
    let mut interactions = 0.0;
    let mut additive = 0.0;
    for family in &structure {
        // The additive score does not care which way a lone edge points, but only one way has cells.
        let reversed = || match family.parents[..] {
            [parent] => either.evidence_of_interaction(parent, &[family.child]),
            _ => None,
        };
        let evidence = either.evidence_of_interaction(family.child, &family.parents);
        if let Some((extra, gain)) = evidence.or_else(reversed) {
            interactions += extra.max(0.0);
            additive += gain;
        }
    }
    interactions > LEAST_SHARE * additive
}
