//! The adjustment sets from which no member can be spared.

use std::collections::{BTreeSet, VecDeque};

use super::Adjustment;

impl Adjustment<'_> {
    /// Up to `most` of the minimal valid sets, the smallest of them first. Each ascends. The time
    /// for each is polynomial, though there can be exponentially many.
    ///
    /// The search starts at the set that is nearest to the outcomes. Barring one of its members
    /// gives the nearest set beyond that member, and every minimal set is reached by such steps.
    pub fn minimal_sets(&self, most: usize) -> Vec<Vec<usize>> {
        if self.best_set().is_err() {
            return Vec::new();
        }
        let mut found = BTreeSet::new();
        let mut pending = VecDeque::from([Vec::new()]);
        while found.len() < most
            && let Some(barred) = pending.pop_front()
        {
            if let Some(set) = self.nearest_set(&barred)
                && found.insert(set.clone())
            {
                pending.extend(set.iter().map(|&member| [&barred[..], &[member]].concat()));
            }
        }
        let mut sets = Vec::from_iter(found);
        sets.sort_by_key(Vec::len);
        sets
    }

    /// The minimal set without `barred` nodes that is nearest to the outcomes.
    pub(super) fn nearest_set(&self, barred: &[usize]) -> Option<Vec<usize>> {
        self.back_door.minimal_separator_between(
            &self.outcomes,
            &self.treatments,
            &self.selected,
            |v| self.is_allowed(v) && !barred.contains(&v),
        )
    }
}
