//! What typing a table has to say.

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
    #[error("cut points must all follow one target, which is among the columns that are used")]
    OneTarget,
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
    #[error(
        "the column `{name}` has `{marker}` among codes such as `{code}`, so it may be a state or a blank; list the texts that are blanks (--missing)"
    )]
    AmbiguousMarker { name: String, marker: String, code: String },
    #[error(
        "the first row, which begins with `{first}`, looks like a case and not a header; add a header that names the columns, or give a column its type if these are the names"
    )]
    NoHeader { first: String },
}
