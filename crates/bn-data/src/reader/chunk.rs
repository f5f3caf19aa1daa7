//! Rows on their way from the reader to a decoder.

use std::sync::Arc;

use crate::Texts;
use crate::csv::rows::Row;

/// A chunk takes no further row once it is this large.
pub(crate) const CHUNK_BYTES: usize = 8 << 20;

/// Rows that are cut from a file and not yet decoded. Reading into the same chunk again reuses its memory.
#[derive(Clone, Debug, Default)]
pub struct Chunk {
    pub(crate) lines: Vec<u64>,
    pub(crate) bytes: Vec<u8>,
    pub(crate) rows: Vec<Row>,
    /// Used in place of `bytes` and `rows` by a format that stores columns.
    pub(crate) columns: Vec<Stored>,
}

/// A column as a list of values, and each row's position in it or [`MISSING`](crate::MISSING).
#[derive(Clone, Debug, Default)]
pub(crate) struct Stored {
    pub(crate) values: Arc<Texts>,
    pub(crate) positions: Vec<u32>,
    /// In place of those, positions that fit a byte. A missing one is past the values.
    pub(crate) narrow: Vec<u8>,
    /// In place of all those, a column that holds numbers, with NaN where one is missing.
    pub(crate) numbers: Vec<f64>,
}

impl Chunk {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }
}
