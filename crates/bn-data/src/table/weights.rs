//! A table's weights and experiments.

use std::collections::BTreeMap;

use super::load::Loaded;
use super::{Cells, Table, TableError};
use crate::{Design, ReadError};

/// What the columns of a [`Design`] say of each row.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Gathering {
    /// All are above zero.
    pub(super) weights: Option<Vec<f64>>,
    /// By the name of a column that some row forced: whether each row did.
    forced: BTreeMap<String, Vec<bool>>,
}

impl Gathering {
    /// Reads the design's columns, and drops the rows that weigh nothing.
    pub(super) fn read(
        design: &Design,
        header: &[String],
        loaded: &mut Loaded,
    ) -> Result<Self, ReadError> {
        let mut gathering = Self::default();
        if let Some(column) = design.intervened_column() {
            let forced = read_cells(loaded, column, |cell, line| design.forced(cell, line))?;
            for (row, columns) in forced.iter().enumerate() {
                for &column in columns {
                    let rows = gathering.forced.entry(header[column].clone()).or_default();
                    rows.resize(forced.len(), false);
                    rows[row] = true;
                }
            }
        }
        if let Some(column) = design.weights_column() {
            let weights = read_cells(loaded, column, |cell, line| design.weight(cell, line))?;
            let is_kept = Vec::from_iter(weights.iter().map(|&weight| weight > 0.0));
            gathering.weights = Some(weights);
            gathering.keep_rows(&is_kept);
            keep_rows(&mut loaded.lines, &is_kept);
            for cells in &mut loaded.columns {
                match cells {
                    Cells::Numbers(numbers) => keep_rows(numbers, &is_kept),
                    Cells::Coded { codes, .. } => keep_rows(codes, &is_kept),
                }
            }
        }
        Ok(gathering)
    }

    pub(super) fn keep_rows(&mut self, is_kept: &[bool]) {
        if let Some(weights) = &mut self.weights {
            keep_rows(weights, is_kept);
        }
        for rows in self.forced.values_mut() {
            keep_rows(rows, is_kept);
        }
    }
}

pub(super) fn keep_rows<T>(column: &mut Vec<T>, is_kept: &[bool]) {
    let mut verdicts = is_kept.iter();
    column.retain(|_| verdicts.next() == Some(&true));
}

/// What `read` makes of each row's text. It sees each distinct text once.
fn read_cells<T: Clone>(
    loaded: &Loaded,
    column: usize,
    read: impl Fn(&str, u64) -> Result<T, ReadError>,
) -> Result<Vec<T>, ReadError> {
    let Cells::Coded { texts, codes } = &loaded.columns[column] else {
        unreachable!("a design's columns are loaded as text")
    };
    // The last place is the blank's.
    let mut by_code = vec![None; texts.len() + 1];
    let mut rows = Vec::with_capacity(codes.len());
    for (&code, &line) in codes.iter().zip(&loaded.lines) {
        let code = texts.len().min(code as usize);
        if by_code[code].is_none() {
            by_code[code] = Some(read(texts.get(code).map_or("", String::as_str), line)?);
        }
        rows.extend(by_code[code].clone());
    }
    Ok(rows)
}

impl Table {
    /// Gives the rows their weights, and says by a column's name whether each row forced it.
    #[doc(hidden)]
    pub fn with_design(
        self,
        weights: Option<Vec<f64>>,
        forced: BTreeMap<String, Vec<bool>>,
    ) -> Result<Self, TableError> {
        let lengths = forced.iter().map(|(name, rows)| (name.as_str(), rows.len()));
        for (name, found) in lengths.chain(weights.iter().map(|all| ("weights", all.len()))) {
            if found != self.rows() {
                return Err(TableError::Length { name: name.into(), expected: self.rows(), found });
            }
        }
        Ok(Self { gathering: Gathering { weights, forced }, ..self })
    }

    /// How many cases each row stands for, if the table was read with
    /// [weights](crate::ReadOptions::weights). Rows that weigh nothing have been left out.
    pub fn weights(&self) -> Option<&[f64]> {
        self.gathering.weights.as_deref()
    }

    /// How many cases one row stands for.
    pub fn weight(&self, row: usize) -> f64 {
        self.weights().map_or(1.0, |weights| weights[row])
    }

    /// How many cases all the rows stand for.
    pub fn cases(&self) -> f64 {
        self.weights().map_or(self.rows() as f64, |weights| weights.iter().sum())
    }

    /// Whether each row's [experiment](crate::ReadOptions::intervened) forced a column, if any did.
    pub fn forced(&self, column: &str) -> Option<&[bool]> {
        self.gathering.forced.get(column).map(Vec::as_slice)
    }
}
