//! The table that a structure is learned from.

mod combinations;
mod rows;
mod statistics;

pub(crate) use combinations::Combinations;
pub(crate) use rows::Rows;
pub use rows::{BLANK, Column};
pub(crate) use statistics::{Statistics, Summary};

use std::sync::OnceLock;

use crate::score::gaussian::dependent_columns;
use crate::{Dag, Error, Names};

/// Columns of states or numbers, which may have blanks, weights and experiments.
///
/// ```
/// use bn_learn::{BLANK, Column, Data};
///
/// let smokes = Column::Discrete(vec![0, 1, BLANK, 1]);
/// let weight = Column::Continuous(vec![61.5, 80.0, 72.0, f64::NAN]);
/// let data = Data::new(["smokes", "weight"].into_iter().collect(), vec![smokes, weight])?;
/// assert_eq!(data.with_weights(vec![1.0, 3.0, 1.0, 2.0])?.rows(), 7);
/// # Ok::<(), bn_learn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Data {
    names: Names,
    /// Searches see the columns in the order of their names, so that the user's order breaks no tie.
    pub(crate) sorted_names: Names,
    /// By column: its place in that order.
    places: Vec<usize>,
    pub(crate) table: Rows,
    /// What scores read, once it has been asked for. A table with blanks has none.
    summary: OnceLock<Summary>,
    /// Whether mixed columns interact, once a score has found out.
    pub(crate) interacts: OnceLock<bool>,
}

impl Data {
    /// The most columns in a table. Searches take time and memory quadratic in their number.
    pub const MAX_COLUMNS: usize = 20_000;

    /// A table of any columns. A discrete one has the states that occur, whatever their numbers.
    pub fn new(names: Names, columns: Vec<Column>) -> Result<Self, Error> {
        let rows = columns.first().map_or(0, Column::len);
        if names.len() != columns.len() || columns.iter().any(|column| column.len() != rows) {
            return Err(Error::Ragged);
        } else if rows < 2 {
            return Err(Error::TooSmall { columns: columns.len(), rows });
        } else if columns.len() > Self::MAX_COLUMNS {
            return Err(Error::TooWide(columns.len()));
        } else if u32::try_from(rows).is_err() {
            return Err(Error::Setting("a search takes fewer than 2^32 rows"));
        } else if let Some(column) = columns.iter().position(Column::has_infinity) {
            return Err(Error::NotFinite(names[column].into()));
        }
        let mut named = Vec::from_iter(columns.into_iter().enumerate());
        named.sort_by_key(|&(column, _)| &names[column]);
        let mut places = vec![0; names.len()];
        for (place, &(column, _)) in named.iter().enumerate() {
            places[column] = place;
        }
        let sorted_names = named.iter().map(|&(column, _)| &names[column]).collect();
        let table = Rows::new(named.into_iter().map(|(_, column)| column).collect());
        Ok(Self {
            names,
            sorted_names,
            places,
            table,
            summary: OnceLock::new(),
            interacts: OnceLock::new(),
        })
    }

    /// A table of states, in which [`BLANK`] is a missing one.
    pub fn discrete(names: Names, columns: Vec<Vec<u8>>) -> Result<Self, Error> {
        Self::new(names, columns.into_iter().map(Column::Discrete).collect())
    }

    /// A complete table of numbers, none of whose columns is a linear function of others.
    pub fn gaussian(names: Names, columns: Vec<Vec<f64>>) -> Result<Self, Error> {
        if let Some(column) = columns.iter().position(|column| column.iter().any(|x| x.is_nan())) {
            return Err(Error::NotFinite(names.iter().nth(column).unwrap_or_default().into()));
        }
        let data = Self::new(names, columns.into_iter().map(Column::Continuous).collect())?;
        if let Some(dependent) = data.linear_functions().into_iter().next() {
            return Err(Error::Collinear(
                dependent.iter().map(|&v| data.names[v].into()).collect(),
            ));
        }
        Ok(data)
    }

    /// Lets each row stand for so many cases. A weight may be fractional, or zero.
    pub fn with_weights(self, weights: Vec<f64>) -> Result<Self, Error> {
        /// Beyond this, doubles no longer count whole cases.
        const MOST_CASES: f64 = 1e15;
        let total: f64 = weights.iter().sum();
        if weights.len() != self.table.len() || self.table.weights.is_some() {
            return Err(Error::Setting("each row takes one weight"));
        } else if !weights.iter().all(|&weight| weight >= 0.0) {
            return Err(Error::Setting("a weight must be a number that is not negative"));
        } else if !(2.0..=MOST_CASES).contains(&total) {
            return Err(Error::Setting("the weights must add up to between 2 and 1e15 cases"));
        }
        Ok(self.with_table(self.table.weighted(&weights)))
    }

    /// Says, for each column, in which rows an experiment forced its value. Give this before any weights.
    pub fn with_experiments(self, forced: Vec<Vec<usize>>) -> Result<Self, Error> {
        let rows = self.table.len();
        if forced.len() != self.names.len() || forced.iter().flatten().any(|&row| row >= rows) {
            return Err(Error::Setting("each column takes a list of the rows that forced it"));
        }
        let mut table = self.table.clone();
        for (own, &place) in forced.iter().zip(&self.places).filter(|(own, _)| !own.is_empty()) {
            table.is_forced[place] = vec![false; rows];
            own.iter().for_each(|&row| table.is_forced[place][row] = true);
        }
        Ok(self.with_table(table))
    }

    /// The same columns with other rows.
    pub(crate) fn with_table(&self, table: Rows) -> Self {
        Self {
            names: self.names.clone(),
            sorted_names: self.sorted_names.clone(),
            places: self.places.clone(),
            table,
            summary: OnceLock::new(),
            interacts: OnceLock::new(),
        }
    }

    /// The rows in which nothing was forced, if there are experiments.
    pub(crate) fn without_experiments(&self) -> Option<Self> {
        let table = &self.table;
        let is_watched = |&row: &usize| (0..table.columns.len()).all(|v| table.is_natural(v, row));
        let watched = || Vec::from_iter((0..table.len()).filter(is_watched));
        table.has_experiments().then(|| self.with_table(table.picked(&watched())))
    }

    /// What scores read. The table must have no blanks.
    pub(crate) fn summary(&self) -> Result<&Summary, Error> {
        if let Some(summary) = self.summary.get() {
            return Ok(summary);
        }
        let summary = Summary::new(&self.table)?;
        Ok(self.summary.get_or_init(|| summary))
    }

    /// The columns' names.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// How many cases the rows stand for, to the nearest whole one.
    pub fn rows(&self) -> usize {
        self.table.cases().round() as usize
    }

    /// Whether every column that varies is discrete.
    pub fn is_discrete(&self) -> bool {
        self.table.is_discrete()
    }

    /// Whether some columns that vary are discrete, and others continuous.
    pub fn is_mixed(&self) -> bool {
        !self.table.is_discrete() && !self.table.is_continuous()
    }

    /// Whether the rows are so few for the columns that the default penalty rises.
    pub fn is_wide(&self) -> bool {
        /// With fewer rows than this for each column, some of the many pairs look dependent by chance.
        const AMPLE_ROWS: f64 = 2.0;
        self.table.cases() < AMPLE_ROWS * self.names.len() as f64
    }

    /// How many cells are blank.
    pub fn blanks(&self) -> usize {
        self.table.columns.iter().map(Column::blanks).sum()
    }

    /// Whether a column has a single value. It is learned as an isolated node.
    pub fn is_constant(&self, column: usize) -> bool {
        self.table.columns[self.places[column]].is_constant()
    }

    /// Groups of continuous columns, each of whose last by name is a linear function of the others, in the
    /// rows that have them all. No score is finite until that one is left out.
    pub fn linear_functions(&self) -> Vec<Vec<usize>> {
        let mut numeric = Vec::from_iter((0..self.names.len()).map(|place| self.column_at(place)));
        numeric.retain(|&column| self.table.columns[self.places[column]].is_continuous());
        let places = Vec::from_iter(numeric.iter().map(|&column| self.places[column]));
        let is_plain = self.table.is_continuous() && !self.table.has_blanks();
        let summary = if is_plain { self.summary().ok() } else { None };
        let mut groups = match summary.map(|summary| &summary.shared) {
            Some(Statistics::Gaussian(correlations)) => dependent_columns(correlations, &places),
            _ => self.table.linear_functions(&places),
        };
        for place in groups.iter_mut().flatten() {
            *place = numeric[*place];
        }
        groups
    }

    /// The column at a place of the searches' order.
    pub(crate) fn column_at(&self, place: usize) -> usize {
        self.names.index_of(&self.sorted_names[place]).expect("they are the same names")
    }

    /// A DAG that a search found, over the columns in the user's order.
    pub(crate) fn unsorted(&self, dag: &Dag) -> Dag {
        let mut edges =
            Vec::from_iter(dag.edges().map(|(a, b)| (self.column_at(a), self.column_at(b))));
        edges.sort_unstable();
        Dag::new(self.names.clone(), &edges).expect("it is the same graph")
    }

    /// Whether some experiment forced one of two columns and not the other, which directs their edge.
    pub(crate) fn tells_apart(&self, a: usize, b: usize) -> bool {
        self.table.is_forced[self.places[a]] != self.table.is_forced[self.places[b]]
    }
}
