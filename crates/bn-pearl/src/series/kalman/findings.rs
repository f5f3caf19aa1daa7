//! Reads what a table says of one slice.

use bn_net::Columns;

use super::layout::{Lag, Layout, Selector};
use crate::Error;

/// One slice of a sequence.
#[derive(Clone, Copy)]
pub(super) struct Findings<'a> {
    pub(super) columns: &'a Columns<'a>,
    /// By variable: the states in the row before the table's first.
    pub(super) before_table: &'a [Option<usize>],
    pub(super) row: usize,
    pub(super) time: Time,
}

/// Where a slice is, seen from a row.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Time {
    /// It comes before the row, which starts a sequence.
    Prior,
    /// It is the row, which starts a sequence.
    First,
    /// It is the row, which goes on from another.
    Later,
    /// It comes so many steps after the row.
    Ahead(usize),
}

/// All that a slice's equations depend on: which slice it is like, and what each family is given.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Pattern {
    pub(super) slice: usize,
    pub(super) families: Vec<Given>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Given {
    pub(super) regression: usize,
    pub(super) is_observed: bool,
}

impl Findings<'_> {
    /// Whether the slice is a row of the table.
    pub(super) fn is_row(&self) -> bool {
        matches!(self.time, Time::First | Time::Later)
    }

    /// Writes the slice's pattern, and its observed values in the order of the families.
    #[inline]
    pub(super) fn read(
        &self,
        layout: &Layout,
        pattern: &mut Pattern,
        values: &mut Vec<f64>,
    ) -> Result<(), Error> {
        pattern.slice = match self.time {
            Time::Prior => 0,
            Time::First => layout.net.first_step(),
            Time::Later | Time::Ahead(_) => 1,
        };
        pattern.families.clear();
        values.clear();
        for family in &layout.slices[pattern.slice] {
            let variable = layout.members[family.member].variable;
            let mut regression = 0;
            for selector in &family.selectors {
                let Some(state) = self.state(selector) else {
                    let [variable, switch] =
                        [variable, selector.variable].map(|v| layout.net.name(v).to_owned());
                    return Err(Error::Unbounded { variable, switch });
                };
                regression = regression * selector.states + state;
            }
            let value = if self.is_row() { self.columns.value(variable, self.row) } else { None };
            values.extend(value.unwrap_or_default().iter().copied());
            pattern.families.push(Given { regression, is_observed: value.is_some() });
        }
        Ok(())
    }

    #[inline]
    fn state(&self, selector: &Selector) -> Option<usize> {
        let in_row = |row: usize| self.columns.state(selector.variable, row);
        match (selector.lag, self.time) {
            (Lag::Constant, _)
            | (Lag::SameSlice, Time::First | Time::Later)
            | (Lag::SliceBefore, Time::Ahead(1)) => in_row(self.row),
            (Lag::SliceBefore, Time::Later) if self.row > 0 => in_row(self.row - 1),
            (Lag::SliceBefore, Time::Later) => self.before_table[selector.variable],
            _ => None,
        }
    }
}
