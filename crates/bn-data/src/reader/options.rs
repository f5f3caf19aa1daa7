//! The options and the limits of reading.

use crate::{Decimal, Encoding};

/// The most columns that a table may have.
pub const MAX_COLUMNS: usize = 1 << 20;
/// The most bytes that a row of CSV may have.
pub const MAX_ROW_BYTES: usize = 16 << 20;
/// The most bytes that the files inside a workbook may unpack to. Unlike CSV and Parquet, a sheet is held in memory.
pub const MAX_WORKBOOK_BYTES: u64 = 512 << 20;
/// The most cells that a sheet may span, with the empty ones.
pub const MAX_SHEET_CELLS: u64 = 50_000_000;

/// How to read a table. The default suits nearly every file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The text's encoding. By default UTF-8, or what a byte-order mark says.
    pub encoding: Option<&'static Encoding>,
    /// The ASCII character between cells. By default the comma, semicolon, tab, bar or run of spaces that fits the first rows.
    pub separator: Option<u8>,
    /// A workbook's sheet. By default the only one with data.
    pub sheet: Option<String>,
    /// The texts that stand for a missing value, besides the empty one. By default `NA`, `?`, `NULL`
    /// and the like, except in Parquet and Arrow, which have true nulls.
    pub missing: Option<Vec<String>>,
    /// The mark before a number's fraction. By default what the first rows show.
    pub decimal: Option<Decimal>,
    /// Whether a cell that names none of its column's states is a blank, which is counted in the
    /// [notes](crate::Reader::notes), and not an [unknown](crate::Block::unknown) cell.
    pub unknown_is_blank: bool,
    /// Whether the rows of a pipe are wanted as they arrive. When its writer pauses, a chunk then ends
    /// early, and the layout is judged from the rows so far.
    pub is_live: bool,
    /// The column that says how many cases each row stands for. See
    /// [`Reader::design`](crate::Reader::design).
    pub weights: Option<String>,
    /// The column that names the variables which an experiment forced in each row.
    pub intervened: Option<String>,
}
