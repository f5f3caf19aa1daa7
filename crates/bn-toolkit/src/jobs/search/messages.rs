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
    #[error("the table has no values for the node `{0}`")]
    NoValues(String),
    #[error("no DAG fits the graph: {0}")]
    NoDag(Box<Conflict>),
    #[error("bins need the whole table in one process")]
    BinsOfParts,
    #[error(
        "the bootstrap resamples rows, but the partitions send only the means and covariances of numbers such as `{0}`; ignore those columns, or collect a sample"
    )]
    BootstrapOfParts(String),
    #[error(
        "the partitions' statistics would pass {0} cells, because too many rows have a blank or a combination of states of their own; use fewer columns, or a sample of the rows"
    )]
    LargeDigest(usize),
    #[error("the partitions do not have the same columns")]
    OtherColumns,
    #[error(transparent)]
    Table(#[from] table::TableError),
    #[error(transparent)]
    Search(#[from] bn_learn::Error),
    #[error("the target `{0}` was left out, or holds text too varied to be states")]
    UnusableTarget(String),
    #[error("the table has no column to predict `{0}` from")]
    OnlyTarget(String),
    #[error(transparent)]
    Target(#[from] bn_learn::target::Error),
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
    /// This column has too many different texts among the parts of a table, and was left out.
    FreeText(String),
    /// This column numbers the rows, and was left out.
    Id(String),
    /// This column of numbers is an exact function of others, and was left out.
    Function { name: String, of: Vec<String> },
    /// This column has one value.
    Constant(String),
    /// This column differs from another at most in the names of its states, and was left out.
    Copy { name: String, of: String },
    /// These columns differ at most in the names of their states, and both are used.
    Duplicate(String, String),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Table(note) => note.fmt(f),
            Self::Blank(name) => write!(f, "left out the column `{name}`, which is all blank"),
            Self::FreeText(name) => {
                write!(f, "left out `{name}`, which has too many different texts to be states")
            }
            Self::Id(name) => write!(
                f,
                "left out `{name}`, which looks like an id; to use it, name it as continuous"
            ),
            Self::Function { name, of } => write!(
                f,
                "left out `{name}`, which is an exact function of {}",
                crate::report::some_names(of)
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
            Self::Copy { name, of } => write!(f, "left out `{name}`, which is a copy of `{of}`"),
        }
    }
}
