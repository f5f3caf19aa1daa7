//! A whole table in memory, with each column typed as discrete or continuous.
//!
//! ```
//! use bn_data::table::{BLANK, Table, Typing, Values};
//! use bn_data::{ReadOptions, Reader};
//!
//! let file = "smoker,weight\nyes,61.5\n,80\nno,72\n";
//! let reader = Reader::new(file.as_bytes(), &ReadOptions::default())?;
//! let table = Table::read(reader, &Typing::default())?;
//!
//! let Values::Discrete { states, codes } = &table.columns()[0].values else { panic!() };
//! assert_eq!(states, &["no", "yes"]);
//! assert_eq!(codes, &[1, BLANK, 0]);
//! assert_eq!(table.columns()[1].values, Values::Continuous(vec![61.5, 80.0, 72.0]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod asked;
mod bins;
mod blanks;
mod build;
mod column;
mod entropy;
mod error;
mod load;
mod steps;
mod strays;
mod typing;
mod weights;

use std::collections::BTreeMap;

pub use asked::{Type, Typing};
pub use bins::{even_points, interval_codes};
pub use column::{Cells, Column, Values};
pub use entropy::target_cuts;
pub use error::TableError;

pub use crate::Note;
use weights::{Gathering, keep_rows};

/// The code of a missing state.
pub const BLANK: u8 = u8::MAX;
/// The most states that a column may have.
pub const MAX_STATES: usize = BLANK as usize;

/// Typed columns of one length. Rows that are wholly blank are left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    columns: Vec<Column>,
    notes: Vec<Note>,
    /// By the name of a binned column.
    cuts: BTreeMap<String, Vec<f64>>,
    gathering: Gathering,
}

impl Table {
    /// The columns that are not ignored, in their order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The rising cut points of a binned column. A number on one is in the lower interval.
    pub fn cuts(&self, column: &str) -> Option<&[f64]> {
        self.cuts.get(column).map(Vec::as_slice)
    }

    /// The points that would cut a column of numbers into at most `count` intervals of about equal
    /// frequency. A column that is not continuous has none.
    pub fn even_cuts(&self, column: &str, count: usize) -> Vec<f64> {
        match self.columns.iter().find(|own| own.name == column).map(|own| &own.values) {
            Some(Values::Continuous(numbers)) => {
                bins::even_points(numbers, self.weights(), count.min(MAX_STATES))
            }
            _ => Vec::new(),
        }
    }

    /// Makes states of a continuous column: the intervals between `points`, which must rise.
    pub fn cut(&mut self, column: &str, points: &[f64]) -> Result<(), TableError> {
        let found = self.columns.iter_mut().find(|own| own.name == column);
        let Column { values, .. } = found.ok_or_else(|| TableError::NoColumn(column.into()))?;
        let Values::Continuous(numbers) = values else {
            return Err(TableError::TwoTypes(column.into()));
        };
        if points.len() >= MAX_STATES || !points.is_sorted_by(|a, b| a < b) {
            return Err(TableError::Bins(column.into()));
        }
        *values = bins::cut(numbers, points);
        self.cuts.insert(column.into(), points.to_vec());
        Ok(())
    }

    /// Takes the columns.
    pub fn into_columns(self) -> Vec<Column> {
        self.columns
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values.len())
    }

    /// What was dropped or merged, for the user to see.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Keeps only some columns.
    pub fn retain_columns(&mut self, keep: impl FnMut(&Column) -> bool) {
        self.columns.retain(keep);
    }

    /// Leaves out every row that has a blank. The lists of states stay as they are.
    pub fn drop_incomplete_rows(&mut self) {
        if self.columns.iter().any(|column| column.values.blanks() > 0) {
            self.keep_rows(|blanks, _| blanks == 0);
        }
    }

    fn keep_rows(&mut self, keep: impl Fn(usize, usize) -> bool) {
        let mut blanks = vec![0; self.rows()];
        let width = self.columns.len();
        for Column { values, .. } in &self.columns {
            for (row, n) in (0..).zip(&mut blanks) {
                *n += usize::from(values.is_blank(row));
            }
        }
        let is_kept = Vec::from_iter(blanks.iter().map(|&blanks| keep(blanks, width)));
        for column in &mut self.columns {
            match &mut column.values {
                Values::Discrete { codes, .. } => keep_rows(codes, &is_kept),
                Values::Continuous(numbers) => keep_rows(numbers, &is_kept),
            }
        }
        self.gathering.keep_rows(&is_kept);
    }
}
