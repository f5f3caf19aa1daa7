//! Decoded rows, held by column.

use std::ops::Range;

use crate::ReadError;

/// The code of a missing value.
pub const MISSING: u32 = u32::MAX;

/// Consecutive rows of a table, by column. Decoding into the same block again reuses its memory.
///
/// Columns are numbered as in the header. Asking for a column in a form that was not wanted gives an empty one.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub(crate) lines: Vec<u64>,
    pub(crate) columns: Vec<Column>,
    pub(crate) unknown: Vec<Unknown>,
    pub(crate) sets: Vec<StateSet>,
    /// Scratch: where the cells of a few rows end, or the codes of a column's distinct values.
    pub(crate) ends: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Column {
    pub(crate) codes: Vec<u32>,
    pub(crate) numbers: Vec<f64>,
    pub(crate) texts: Texts,
    pub(crate) markers: MarkerTally,
}

impl Column {
    pub(crate) fn clear(&mut self) {
        self.codes.clear();
        self.numbers.clear();
        self.texts.clear();
        self.markers.0.clear();
    }
}

/// Each marker that was met, and how often.
#[derive(Clone, Debug, Default)]
pub(crate) struct MarkerTally(Vec<(String, u64)>);

impl MarkerTally {
    pub(crate) fn add(&mut self, marker: &str, count: u64) {
        match self.0.iter_mut().find(|(known, _)| known == marker) {
            Some((_, total)) => *total += count,
            None => self.0.push((marker.to_owned(), count)),
        }
    }

    pub(crate) fn drain(&mut self) -> impl Iterator<Item = (String, u64)> {
        self.0.drain(..)
    }
}

/// A cell that names none of its column's states, or is not a number. It is decoded as missing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unknown {
    /// The row within the block, from 0.
    pub row: usize,
    /// The line in the file, from 1.
    pub line: u64,
    /// The column, from 0.
    pub column: usize,
    /// The column's name.
    pub name: String,
    /// The cell's text.
    pub value: String,
}

/// A cell such as `a|b`, which names several of its column's states. It is decoded as missing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateSet {
    /// The row within the block, from 0.
    pub row: usize,
    /// The column, from 0.
    pub column: usize,
    /// The states.
    pub codes: Vec<u32>,
}

impl Block {
    /// The cells that name several states, row by row, where the decoder
    /// [accepts](crate::Decoder::accept_sets) them.
    pub fn sets(&self) -> &[StateSet] {
        &self.sets
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The line on which each row starts, from 1. For Parquet, the row's number.
    pub fn lines(&self) -> &[u64] {
        &self.lines
    }

    /// Each row's state, or [`MISSING`].
    pub fn codes(&self, column: usize) -> &[u32] {
        &self.columns[column].codes
    }

    /// Each row's number, or NaN where it is missing.
    pub fn numbers(&self, column: usize) -> &[f64] {
        &self.columns[column].numbers
    }

    /// Each row's text.
    pub fn texts(&self, column: usize) -> &Texts {
        &self.columns[column].texts
    }

    /// The cells that name no state, in file order.
    pub fn unknown(&self) -> &[Unknown] {
        &self.unknown
    }

    /// Fails with the first cell that names no state, if there is one.
    pub fn refuse_unknown(&self) -> Result<(), ReadError> {
        self.unknown.first().map_or(Ok(()), |cell| Err(ReadError::UnknownState(cell.clone())))
    }
}

/// A column of strings in one buffer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texts {
    text: String,
    ends: Vec<usize>,
}

impl Texts {
    /// The number of strings.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// One string. Panics if `row` is out of range.
    #[inline]
    pub fn get(&self, row: usize) -> &str {
        let start = if row == 0 { 0 } else { self.ends[row - 1] };
        &self.text[start..self.ends[row]]
    }

    /// The strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// Appends a string.
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    /// Appends all of `other`.
    pub fn append(&mut self, other: &Self) {
        self.append_rows(other, 0..other.len());
    }

    /// Appends some rows of `other`. Panics if they are out of range.
    pub fn append_rows(&mut self, other: &Self, rows: Range<usize>) {
        let start_of = |row: usize| if row == 0 { 0 } else { other.ends[row - 1] };
        let start = start_of(rows.start);
        let end = start_of(rows.end);
        self.ends.extend(other.ends[rows].iter().map(|end| self.text.len() + end - start));
        self.text.push_str(&other.text[start..end]);
    }

    #[cfg(any(feature = "arrow", feature = "parquet", feature = "xlsx"))]
    pub(crate) fn push_display(&mut self, value: impl std::fmt::Display) -> Option<()> {
        std::fmt::Write::write_fmt(&mut self.text, format_args!("{value}")).ok()?;
        self.ends.push(self.text.len());
        Some(())
    }

    /// Removes every string and keeps the memory.
    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }
}
