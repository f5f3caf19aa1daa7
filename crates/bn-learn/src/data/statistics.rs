//! What scores and tests read of a table without blanks.

use bn_data::stats::{Correlations, Counter};

use super::{Column, Rows};
use crate::Error;
use crate::score::mixed::MixedTable;

/// The statistics of some rows, in the quickest form that suits their columns.
#[derive(Clone, Debug)]
pub(crate) enum Statistics {
    Discrete(Counter),
    Gaussian(Correlations),
    /// Columns of both kinds, or weighted counts.
    Mixed(MixedTable),
}

#[derive(Clone, Debug)]
pub(crate) struct Summary {
    /// Of all the rows.
    pub(crate) shared: Statistics,
    /// By column, if experiments forced it: those of the rows that left it alone.
    pub(crate) natural: Vec<Option<Statistics>>,
}

impl Summary {
    pub(crate) fn new(table: &Rows) -> Result<Self, Error> {
        /// Each forced column has a copy of the statistics. This is the most numbers in all of them.
        const MOST_NUMBERS: usize = 1 << 29;
        let columns = table.columns.len();
        let forced = table.is_forced.iter().filter(|rows| !rows.is_empty()).count();
        let each = columns * if table.is_continuous() { columns } else { columns + table.len() };
        if forced.saturating_mul(each) > MOST_NUMBERS {
            return Err(Error::Setting(
                "the experiments force too many variables for a table of this size",
            ));
        }
        let mut natural = vec![None; columns];
        for column in (0..columns).filter(|&column| !table.is_forced[column].is_empty()) {
            let rows =
                Vec::from_iter((0..table.len()).filter(|&row| table.is_natural(column, row)));
            natural[column] = Some(Statistics::new(&table.picked(&rows), table)?);
        }
        Ok(Self { shared: Statistics::new(table, table)?, natural })
    }
}

impl Statistics {
    /// `rows` are some of those of `whole`, whose columns decide the form. In the first two forms,
    /// a column of the other kind is constant.
    fn new(rows: &Rows, whole: &Rows) -> Result<Self, Error> {
        let len = rows.len();
        if whole.is_discrete() && rows.weights.is_none() {
            let states = |column: &Column| match column {
                Column::Discrete(states) => states.clone(),
                Column::Continuous(_) => vec![0; len],
            };
            Ok(Self::Discrete(Counter::new(len, rows.columns.iter().map(states).collect())))
        } else if whole.is_continuous() && !whole.is_discrete() {
            let zeros = vec![0.0; len];
            let columns = Vec::from_iter(rows.columns.iter().map(|column| match column {
                Column::Continuous(numbers) => &numbers[..],
                Column::Discrete(_) => &zeros[..],
            }));
            Ok(Self::Gaussian(Correlations::weighted(len, &columns, rows.weights.as_deref())))
        } else {
            Ok(Self::Mixed(MixedTable::new(rows, !whole.is_discrete())?))
        }
    }
}
