//! Conditional probability tables.

use smallvec::SmallVec;

/// P(child | parents), with one row for each combination of the parents' states.
///
/// The first parent varies slowest and the child fastest. Every row sums to 1.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(try_from = "stored::Unchecked"))]
pub struct Table {
    values: Box<[f64]>,
    parent_states: SmallVec<[usize; 2]>,
    states: usize,
    has_zeros: bool,
}

/// Why some numbers are not a [`Table`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// The child or a parent has no states.
    #[error("a variable needs at least one state")]
    NoStates,
    /// The entries cannot be counted, or are too many to expand another kind of CPD into.
    #[error("the table would have too many entries to hold")]
    TooLarge,
    /// There are too few or too many numbers.
    #[error("expected {expected} probabilities, found {found}")]
    Length {
        /// The product of the child's and the parents' state counts.
        expected: usize,
        /// How many were given.
        found: usize,
    },
    /// A function has too few or too many outcomes.
    #[error("expected {expected} outcomes, found {found}")]
    Outcomes {
        /// The product of the parents' state counts.
        expected: usize,
        /// How many were given.
        found: usize,
    },
    /// A function's outcome is not a state.
    #[error("outcome {row} is state {state}, which the variable does not have")]
    Outcome {
        /// The combination of the parents' states, counted from 0.
        row: usize,
        /// The outcome.
        state: usize,
    },
    /// A row is not a distribution.
    #[error("row {row} {fault}")]
    Row {
        /// The row, counted from 0.
        row: usize,
        /// What is wrong with it.
        fault: RowFault,
    },
}

/// Why a row is not a distribution.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum RowFault {
    /// An entry is negative, infinite or NaN.
    #[error("holds {0:?}, which is not a probability")]
    Entry(f64),
    /// The sum is too far from 1.
    #[error("sums to {:?}, not 1", rounded(*.0))]
    Sum(f64),
    /// Every entry is zero.
    #[error("is all zeros, so it cannot sum to 1")]
    Zero,
}

/// Drops the noise that adding decimal fractions leaves in the last digits.
fn rounded(sum: f64) -> f64 {
    format!("{sum:.9e}").parse().unwrap_or(sum)
}

impl Table {
    /// How far from 1 a row may sum in [`Table::new`]. Files often round to two decimals.
    pub const TOLERANCE: f64 = 0.011;

    /// The most entries that another kind of CPD is expanded into: 1 GiB of them.
    pub const MAX_EXPANDED: usize = 1 << 27;

    /// A table whose rows each sum to within [`Table::TOLERANCE`] of 1.
    ///
    /// Rows are rescaled to sum to 1. One that does so already, up to floating-point rounding, is
    /// kept bit for bit.
    pub fn new(
        states: usize,
        parent_states: &[usize],
        values: impl Into<Vec<f64>>,
    ) -> Result<Self, TableError> {
        // The slack admits a sum of exactly 0.989, which is not a binary fraction.
        Self::rescaled(states, parent_states, values.into(), Self::TOLERANCE + 1e-12)
    }

    /// A table from counts or other weights: each row is divided by its sum.
    pub fn from_weights(
        states: usize,
        parent_states: &[usize],
        weights: impl Into<Vec<f64>>,
    ) -> Result<Self, TableError> {
        Self::rescaled(states, parent_states, weights.into(), f64::MAX)
    }

    /// How many entries a table of this shape has.
    pub fn entry_count(states: usize, parent_states: &[usize]) -> Result<usize, TableError> {
        match parent_states.iter().try_fold(states, |size, &count| size.checked_mul(count)) {
            None => Err(TableError::TooLarge),
            Some(0) => Err(TableError::NoStates),
            Some(size) => Ok(size),
        }
    }

    fn rescaled(
        states: usize,
        parent_states: &[usize],
        mut values: Vec<f64>,
        tolerance: f64,
    ) -> Result<Self, TableError> {
        let expected = Self::entry_count(states, parent_states)?;
        if values.len() != expected {
            return Err(TableError::Length { expected, found: values.len() });
        }
        for (row, entries) in values.chunks_exact_mut(states).enumerate() {
            rescale(entries, tolerance).map_err(|fault| TableError::Row { row, fault })?;
        }
        Ok(Self {
            has_zeros: values.contains(&0.0),
            values: values.into(),
            parent_states: SmallVec::from_slice(parent_states),
            states,
        })
    }

    /// The rows, back to back.
    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The child's distribution for each combination of the parents' states.
    #[inline]
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.states)
    }

    /// How many states the child has.
    #[inline]
    pub fn states(&self) -> usize {
        self.states
    }

    /// How many states each parent has.
    #[inline]
    pub fn parent_states(&self) -> &[usize] {
        &self.parent_states
    }

    /// Whether any entry is zero.
    #[inline]
    pub fn has_zeros(&self) -> bool {
        self.has_zeros
    }
}

#[inline]
fn rescale(row: &mut [f64], tolerance: f64) -> Result<(), RowFault> {
    let (mut sum, mut signed) = (0.0, false);
    for entry in row.iter() {
        sum += entry;
        signed |= entry.is_sign_negative();
    }
    if signed || !sum.is_finite() {
        if let Some(&entry) = row.iter().find(|&&entry| entry < 0.0 || !entry.is_finite()) {
            return Err(RowFault::Entry(entry));
        }
        // A negative zero would surface as "-0" in results.
        row.iter_mut().for_each(|entry| *entry = entry.abs());
    }
    let error = (sum - 1.0).abs();
    if sum == 0.0 {
        return Err(RowFault::Zero);
    } else if error > tolerance {
        return Err(RowFault::Sum(sum));
    } else if error > row.len() as f64 * f64::EPSILON {
        row.iter_mut().for_each(|entry| *entry /= sum);
    }
    Ok(())
}

#[cfg(feature = "serde")]
mod stored {
    use serde::ser::{Serialize, SerializeStruct, Serializer};

    use super::{Table, TableError};

    #[derive(serde::Deserialize)]
    #[serde(rename = "Table", deny_unknown_fields)]
    pub(super) struct Unchecked {
        states: usize,
        parent_states: Vec<usize>,
        values: Vec<f64>,
    }

    impl TryFrom<Unchecked> for Table {
        type Error = TableError;

        fn try_from(table: Unchecked) -> Result<Self, TableError> {
            Self::new(table.states, &table.parent_states, table.values)
        }
    }

    impl Serialize for Table {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let mut table = serializer.serialize_struct("Table", 3)?;
            table.serialize_field("states", &self.states)?;
            table.serialize_field("parent_states", self.parent_states())?;
            table.serialize_field("values", self.values())?;
            table.end()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_near_one_are_rescaled_once() {
        let table = Table::new(3, &[2], [0.33, 0.33, 0.329, 0.1, 0.2, 0.7]).unwrap();
        assert!((table.values()[2] - 0.329 / 0.989).abs() < 1e-15);
        assert_eq!(table.values()[3..], [0.1, 0.2, 0.7]);
        assert_eq!(Table::new(3, &[2], table.values()).unwrap(), table);
        assert!(!table.has_zeros());
    }

    #[test]
    fn weights_are_divided_by_their_sum() {
        let table = Table::from_weights(3, &[], [3.0, -0.0, 1.0]).unwrap();
        assert_eq!(format!("{:?}", table.values()), "[0.75, 0.0, 0.25]");
        assert!(table.has_zeros());
    }

    #[test]
    fn faults_name_the_row_and_cause() {
        let fault = |row: [f64; 2]| {
            Table::new(2, &[2], [[0.5, 0.5], row].concat()).unwrap_err().to_string()
        };
        assert_eq!(fault([0.1, 0.2]), "row 1 sums to 0.3, not 1");
        assert_eq!(fault([1.5, -0.5]), "row 1 holds -0.5, which is not a probability");
        assert_eq!(fault([f64::NAN, 1.0]), "row 1 holds NaN, which is not a probability");
        assert_eq!(fault([0.0, 0.0]), "row 1 is all zeros, so it cannot sum to 1");
        assert!(Table::from_weights(2, &[], [f64::MAX, f64::MAX]).is_err());
    }

    #[test]
    fn shapes_are_checked() {
        assert_eq!(Table::new(0, &[], []), Err(TableError::NoStates));
        assert_eq!(Table::new(2, &[2; 70], []), Err(TableError::TooLarge));
        assert_eq!(Table::new(2, &[3], [1.0]), Err(TableError::Length { expected: 6, found: 1 }));
    }
}
