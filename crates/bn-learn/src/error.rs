//! Why nothing could be learned.

/// Why nothing could be learned.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no column, or fewer than two rows.
    #[error(
        "learning needs at least one column and two complete rows, but the table has {columns} and {rows}"
    )]
    TooSmall {
        /// How many columns there are.
        columns: usize,
        /// How many rows there are.
        rows: usize,
    },
    /// The names and columns differ in number, or the columns in length.
    #[error("each column needs a name of its own, and the same number of rows as the others")]
    Ragged,
    /// There are more columns than [`Data::MAX_COLUMNS`](crate::Data::MAX_COLUMNS).
    #[error("the table has {0} columns, and the limit is {max}", max = crate::Data::MAX_COLUMNS)]
    TooWide(usize),
    /// A number is infinite or NaN.
    #[error("the column `{0}` holds a number that is not finite")]
    NotFinite(String),
    /// The last of these columns is a linear function of the others, so there is no finite score.
    #[error("these columns are collinear, so no score is finite; leave one out: {}", .0.join(", "))]
    Collinear(Vec<String>),
    /// A family has so many parameters that the data cannot score it.
    #[error("`{0}` has too many parents for this data to score")]
    Unscorable(String),
    /// A graph's node is not a column.
    #[error("the data has no column `{0}`")]
    NoColumn(String),
    /// An option is out of range, or does not suit the data.
    #[error("{0}")]
    Setting(&'static str),
    /// The knowledge contradicts itself.
    #[error(transparent)]
    Knowledge(#[from] bn_structure::KnowledgeConflict),
}
