//! What preparing a table for a search has to say.

use std::fmt;

use bn_data::table;
use bn_structure::Conflict;

/// Why nothing could be learned or scored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("the table is empty: it has no rows of values in the columns that are used")]
    Empty,
    #[error("the table has only one row, and learning needs at least two")]
    OneRow,
    #[error(
        "learning needs two steps that follow another of their sequence, and the table has {0}"
    )]
    FewTransitions(usize),
    #[error(
        "learning needs two rows without blanks, but there are {used} among the {rows}; the column `{column}` has the most blanks, {blanks}"
    )]
    Incomplete { rows: usize, used: usize, column: String, blanks: usize },
    /// Each column's name and type.
    #[error("the columns are a mix of discrete and continuous, and must be all of one type:{}", list(.0))]
    Mixed(Vec<(String, String)>),
    #[error("the table has no values for the node `{0}`")]
    NoValues(String),
    #[error("no DAG fits the graph: {0}")]
    NoDag(Box<Conflict>),
    #[error(transparent)]
    Table(#[from] table::TableError),
    #[error(transparent)]
    Search(#[from] bn_learn::Error),
}

fn list(types: &[(String, String)]) -> String {
    let width = types.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(40);
    types.iter().map(|(name, kind)| format!("\n  {name:width$}  {kind}")).collect()
}

/// Something that was done to a table, or noticed in it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Note {
    /// These columns are not in the graph that is scored.
    Unscored(Vec<String>),
    /// From typing the columns.
    Table(table::Note),
    /// This column is wholly blank, and was left out.
    Blank(String),
    /// Rows with blanks were left out, and this column had the most.
    Incomplete { rows: usize, used: usize, column: String, blanks: usize },
    /// This column has one value.
    Constant(String),
    /// These columns differ at most in the names of their states.
    Duplicate(String, String),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Table(note) => note.fmt(f),
            Self::Blank(name) => write!(f, "left out the column `{name}`, which is all blank"),
            Self::Incomplete { rows, used, .. } if rows - used == 1 => {
                write!(f, "left out 1 row with blanks, and used the other {used}")
            }
            Self::Incomplete { rows, used, column, blanks } => write!(
                f,
                "left out {} rows with blanks, and used the other {used}; the column `{column}` has the most blanks, {blanks}",
                rows - used
            ),
            Self::Unscored(names) => {
                write!(f, "not in the graph, so not scored: {}", crate::report::some_names(names))
            }
            Self::Constant(name) => {
                write!(f, "the column `{name}` is constant, so the data supports no edge at it")
            }
            Self::Duplicate(first, second) => write!(
                f,
                "the column `{second}` duplicates `{first}`, so the data cannot tell which of them an edge belongs to"
            ),
        }
    }
}
