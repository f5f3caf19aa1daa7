//! A block of a table's rows.

use std::ops::Range;

use bn_data::{ReadError, StateSet, Texts, Unknown};
use bn_net::Variables;

use super::findings::Findings;
use super::{Error, Role, Summary};

/// A block's pieces, joined. A column is empty in the form that was not wanted.
#[derive(Default)]
pub(super) struct Rows {
    pub(super) len: usize,
    pub(super) lines: Vec<u64>,
    pub(super) codes: Vec<Vec<u32>>,
    pub(super) values: Vec<Vec<f64>>,
    pub(super) texts: Vec<Texts>,
    pub(super) skipped: Vec<usize>,
    pub(super) first_unknown: Option<Unknown>,
    /// In a table of steps, the rows that begin a sequence.
    pub(super) starts: Vec<usize>,
    /// Empty unless the table has weights.
    pub(super) weights: Vec<f64>,
    /// The cells that name several states. A table of steps has none.
    pub(super) sets: Vec<StateSet>,
}

impl Rows {
    pub(super) fn findings(&self) -> Findings<'_> {
        Findings::new(self.len, &self.codes, &self.values, &self.skipped)
            .with_starts(&self.starts)
            .with_weights(&self.weights)
            .with_sets(&self.sets)
            .with_lines(&self.lines)
    }

    /// Removes every row, and keeps the memory.
    pub(super) fn clear(&mut self) {
        self.len = 0;
        self.lines.clear();
        self.codes.iter_mut().for_each(Vec::clear);
        self.values.iter_mut().for_each(Vec::clear);
        self.texts.iter_mut().for_each(Texts::clear);
        self.skipped.clear();
        self.first_unknown = None;
        self.starts.clear();
        self.weights.clear();
    }

    /// Adds some `rows` of another block of the same table.
    pub(super) fn append(&mut self, other: &Self, rows: Range<usize>) {
        let width = other.codes.len();
        self.codes.resize_with(width, Vec::new);
        self.values.resize_with(width, Vec::new);
        self.texts.resize_with(width, Texts::default);
        // A column has no cell for each row, or one, or a vector's several.
        let part = |cells: usize| rows.start * (cells / other.len)..rows.end * (cells / other.len);
        for at in 0..width {
            self.codes[at].extend_from_slice(&other.codes[at][part(other.codes[at].len())]);
            self.values[at].extend_from_slice(&other.values[at][part(other.values[at].len())]);
            self.texts[at].append_rows(&other.texts[at], part(other.texts[at].len()));
        }
        self.weights.extend_from_slice(&other.weights[part(other.weights.len())]);
        let lines = &other.lines[rows.clone()];
        self.lines.extend_from_slice(lines);
        let moved = |row: &usize| rows.contains(row).then(|| self.len + row - rows.start);
        self.skipped.extend(other.skipped.iter().filter_map(moved));
        self.starts.extend(other.starts.iter().filter_map(moved));
        if self.first_unknown.is_none() {
            self.first_unknown =
                other.first_unknown.clone().filter(|cell| lines.contains(&cell.line));
        }
        self.len += rows.len();
    }

    /// Gives an error about one of these rows its line.
    pub(super) fn place(&self, error: Error) -> Error {
        match error {
            Error::Inference(bn_pearl::Error::Undecided { decision, row }) => {
                Error::Undecided { line: self.lines[row], decision }
            }
            _ => error,
        }
    }

    /// Refuses the first unknown state or, with `keep_going`, notes it.
    pub(super) fn check(
        &self,
        net: &Variables,
        roles: &[Role],
        keep_going: bool,
        summary: &mut Summary,
    ) -> Result<(), Error> {
        let Some(cell) = &self.first_unknown else { return Ok(()) };
        if keep_going {
            summary.first_unknown.get_or_insert_with(|| cell.clone());
            return Ok(());
        }
        // The network can add the nearest state, and the valid ones.
        let Unknown { line, column, name, value, .. } = cell.clone();
        Err(match roles[column].variable().map(|variable| net.state(variable, &value)) {
            Some(Err(cause)) => Error::UnknownState { line, column, name, cause: cause.into() },
            _ => ReadError::UnknownState(cell.clone()).into(),
        })
    }
}
