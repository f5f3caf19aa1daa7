//! The kinds of conditional probability distribution.

use crate::Table;

/// The distribution of a variable given its parents.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Cpd {
    /// One row of probabilities for each combination of the parents' states.
    Table(Table),
}

impl Cpd {
    /// How many states the variable has.
    #[inline]
    pub fn states(&self) -> usize {
        match self {
            Self::Table(table) => table.states(),
        }
    }

    /// How many states each parent has.
    #[inline]
    pub fn parent_states(&self) -> &[usize] {
        match self {
            Self::Table(table) => table.parent_states(),
        }
    }

    /// How many of its numbers can be chosen freely.
    pub fn free_parameters(&self) -> usize {
        match self {
            Self::Table(table) => table.rows().len() * (table.states() - 1),
        }
    }
}

impl From<Table> for Cpd {
    fn from(table: Table) -> Self {
        Self::Table(table)
    }
}
