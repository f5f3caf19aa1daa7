//! Variables that are functions of their parents.

use crate::discrete::row_index;
use crate::{Discrete, Table, TableError};

/// One certain state for each combination of the parents' states, the last parent changing fastest.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Unchecked")
)]
pub struct Deterministic {
    states: usize,
    parent_states: Box<[usize]>,
    outcomes: Box<[usize]>,
}

impl Deterministic {
    /// A function with the given `outcomes`, each of them below `states`.
    pub fn new(
        states: usize,
        parent_states: &[usize],
        outcomes: impl Into<Vec<usize>>,
    ) -> Result<Self, TableError> {
        let (outcomes, expected) =
            (outcomes.into(), Table::entry_count(states, parent_states)? / states);
        if outcomes.len() != expected {
            return Err(TableError::Outcomes { expected, found: outcomes.len() });
        } else if let Some(row) = outcomes.iter().position(|&state| state >= states) {
            return Err(TableError::Outcome { row, state: outcomes[row] });
        }
        Ok(Self { states, parent_states: parent_states.into(), outcomes: outcomes.into() })
    }

    /// The state for each combination of the parents' states.
    pub fn outcomes(&self) -> &[usize] {
        &self.outcomes
    }
}

impl Discrete for Deterministic {
    fn states(&self) -> usize {
        self.states
    }

    fn parent_states(&self) -> &[usize] {
        &self.parent_states
    }

    fn distribution(&self, parents: &[usize], out: &mut [f64]) {
        out.fill(0.0);
        out[self.outcomes[row_index(&self.parent_states, parents)]] = 1.0;
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
#[serde(rename = "Deterministic", deny_unknown_fields)]
struct Unchecked {
    states: usize,
    parent_states: Vec<usize>,
    outcomes: Vec<usize>,
}

#[cfg(feature = "serde")]
impl TryFrom<Unchecked> for Deterministic {
    type Error = TableError;

    fn try_from(stored: Unchecked) -> Result<Self, TableError> {
        Self::new(stored.states, &stored.parent_states, stored.outcomes)
    }
}
