//! What typing a table has to say.

use std::fmt;

use super::MAX_STATES;
use crate::ReadError;

/// Why a table could not be typed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum TableError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("the table has no column `{0}`")]
    NoColumn(String),
    #[error("the column `{0}` is given two different types")]
    TwoTypes(String),
    #[error("the column `{0}` must be cut into between 2 and {MAX_STATES} bins")]
    Bins(String),
    #[error("the column `{name}` has {found} rows, but the first has {expected}")]
    Length { name: String, expected: usize, found: usize },
    #[error(
        "the column `{name}` has {distinct} distinct values in {rows} rows, so it looks like an id or free text, not states"
    )]
    TooVaried { name: String, distinct: usize, rows: usize },
    #[error("the column `{name}` has {distinct} distinct values; the limit is {MAX_STATES} states")]
    TooManyStates { name: String, distinct: usize },
    #[error("the column `{name}` has both `{first}` and `{second}`, which may be one state or two")]
    AmbiguousCase { name: String, first: String, second: String },
}

/// Something that was done to a table, or noticed in it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Note {
    /// This column, counted from 1, has no name and was left out.
    Unnamed(usize),
    /// Two spellings were taken as one state.
    Merged { name: String, spelling: String, state: String },
    /// This continuous column counts up by one from row to row.
    RowNumbers(String),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unnamed(column) => write!(f, "left out column {column}, which has no name"),
            Self::Merged { name, spelling, state } => {
                write!(f, "in the column `{name}`, `{spelling}` is read as `{state}`")
            }
            Self::RowNumbers(name) => {
                write!(f, "the column `{name}` only counts the rows; if it is an id, ignore it")
            }
        }
    }
}
