//! A column, before and after it is typed.

use std::fmt;

use super::BLANK;

/// A named column.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name.
    pub name: String,
    /// Its values.
    pub values: Values,
}

/// A typed column's values. It displays as its type.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// States. A wholly blank column has none.
    Discrete {
        /// The states that occur: numbers ascending, or else in alphabetical order.
        states: Vec<String>,
        /// Each row's state, or [`BLANK`].
        codes: Vec<u8>,
    },
    /// Each row's number, or NaN where it is missing.
    Continuous(Vec<f64>),
}

/// A column before it is typed.
#[derive(Clone, Debug, PartialEq)]
pub enum Cells {
    /// Each row's number, or NaN where it is missing.
    Numbers(Vec<f64>),
    /// Text, as a [`Dictionary`](crate::Dictionary) or a categorical column holds it.
    Coded {
        /// The texts.
        texts: Vec<String>,
        /// Each row's position among them. Any past their end is missing.
        codes: Vec<u32>,
    },
}

impl Cells {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Coded { codes, .. } => codes.len(),
        }
    }
}

impl Values {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Discrete { codes, .. } => codes.len(),
            Self::Continuous(numbers) => numbers.len(),
        }
    }

    pub(super) fn is_blank(&self, row: usize) -> bool {
        match self {
            Self::Discrete { codes, .. } => codes[row] == BLANK,
            Self::Continuous(numbers) => numbers[row].is_nan(),
        }
    }

    /// How many values are missing.
    pub fn blanks(&self) -> usize {
        match self {
            Self::Discrete { codes, .. } => memchr::memchr_iter(BLANK, codes).count(),
            Self::Continuous(numbers) => numbers.iter().filter(|x| x.is_nan()).count(),
        }
    }
}

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Discrete { states, .. } if states.len() == 1 => f.write_str("discrete, 1 state"),
            Self::Discrete { states, .. } => write!(f, "discrete, {} states", states.len()),
            Self::Continuous(_) => f.write_str("continuous"),
        }
    }
}
