//! A block of rows as the engine reads it, whether it came from a file or from the caller.

use bn_data::StateSet;

/// Columns that follow a table's header. One that is not there reads as empty.
pub(super) struct Findings<'a> {
    pub(super) rows: usize,
    states: Vec<&'a [u32]>,
    values: &'a [Vec<f64>],
    /// The rows that get no answer.
    pub(super) skipped: &'a [usize],
    /// In a table of steps, the rows that begin a sequence.
    pub(super) starts: &'a [usize],
    /// Empty unless the table has weights.
    pub(super) weights: &'a [f64],
    /// The cells that name several states, row by row.
    pub(super) sets: &'a [StateSet],
    /// Each row's line, if they come from a file.
    lines: &'a [u64],
}

impl<'a> Findings<'a> {
    pub(super) fn new(
        rows: usize,
        states: &'a [impl AsRef<[u32]>],
        values: &'a [Vec<f64>],
        skipped: &'a [usize],
    ) -> Self {
        Self {
            rows,
            states: states.iter().map(AsRef::as_ref).collect(),
            values,
            skipped,
            starts: &[],
            weights: &[],
            sets: &[],
            lines: &[],
        }
    }

    pub(super) fn with_starts(self, starts: &'a [usize]) -> Self {
        Self { starts, ..self }
    }

    pub(super) fn with_weights(self, weights: &'a [f64]) -> Self {
        Self { weights, ..self }
    }

    pub(super) fn with_sets(self, sets: &'a [StateSet]) -> Self {
        Self { sets, ..self }
    }

    pub(super) fn with_lines(self, lines: &'a [u64]) -> Self {
        Self { lines, ..self }
    }

    /// Where a row is in its file, or else its number from 1.
    pub(super) fn line(&self, row: usize) -> u64 {
        self.lines.get(row).copied().unwrap_or(row as u64 + 1)
    }

    /// A discrete variable's column.
    pub(super) fn states(&self, column: usize) -> &'a [u32] {
        self.states.get(column).copied().unwrap_or_default()
    }

    /// A Gaussian variable's column, as [`Cases::with_values`](bn_net::Cases::with_values) takes it.
    pub(super) fn values(&self, column: usize) -> &'a [f64] {
        self.values.get(column).map_or(&[], Vec::as_slice)
    }
}
