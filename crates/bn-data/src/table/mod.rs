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

mod bins;
mod blanks;
mod entropy;
mod error;
mod load;
mod steps;
mod strays;
mod typing;
mod weights;

use std::collections::BTreeMap;
use std::fmt;

pub use bins::{even_points, interval_codes};
pub use entropy::target_cuts;
pub use error::TableError;

pub use crate::Note;
use crate::dialect::Dialect;
use crate::purpose::Purpose;
use crate::{Design, ReadError, Reader, composed};
use load::Loaded;
use strays::Untyped;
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

/// A named column.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name.
    pub name: String,
    /// Its values.
    pub values: Values,
}

/// A typed column's values. It displays as its type.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// States. A wholly blank column has none.
    Discrete {
        /// The states that occur: numbers ascending, or else in alphabetical order.
        states: Vec<String>,
        /// Each row's state, or [`BLANK`].
        codes: Vec<u8>,
    },
    /// Each row's number, or NaN where it is missing.
    Continuous(Vec<f64>),
}

/// A column before it is typed.
#[derive(Clone, Debug, PartialEq)]
pub enum Cells {
    /// Each row's number, or NaN where it is missing.
    Numbers(Vec<f64>),
    /// Text, as a [`Dictionary`](crate::Dictionary) or a categorical column holds it.
    Coded {
        /// The texts.
        texts: Vec<String>,
        /// Each row's position among them. Any past their end is missing.
        codes: Vec<u32>,
    },
}

/// What to make of a column, whatever it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// Each distinct value is a state.
    Discrete,
    /// Numbers.
    Continuous,
    /// Numbers, cut into at most this many states of about equal frequency.
    Binned(usize),
    /// Nothing.
    Ignored,
    /// Numbers, cut where the [`Target`](Self::Target) column changes.
    BinnedByTarget,
    /// Discrete, and what those cut points follow.
    Target,
}

impl Type {
    /// Whether it cuts numbers into states.
    pub fn is_binned(self) -> bool {
        matches!(self, Self::Binned(_) | Self::BinnedByTarget)
    }
}

/// How columns get their types. Unless told otherwise, text and at most 12 distinct integers are
/// discrete, other numbers are continuous, and text that is too varied to be states is left out
/// with a note, or refused if it is among the `only` columns.
#[derive(Clone, Debug, Default)]
pub struct Typing {
    /// Types by column name.
    pub types: Vec<(String, Type)>,
    /// If given, columns with other names are ignored. These need not all be columns.
    pub only: Option<Vec<String>>,
}

impl Table {
    /// Reads the rest of a file. With the `rayon` feature, it decodes on the current thread pool.
    pub fn read(reader: Reader, typing: &Typing) -> Result<Self, TableError> {
        Ok(Self::load(reader, typing, false)?.0)
    }

    /// Finds the types and states of a file that may not fit in memory. Beyond the first rows, it
    /// keeps only those that show a new value. Also says whether it kept all, as bins
    /// and weights need.
    /// If it did not, it lacks the [reader's notes](Reader::notes), whose counts take a full pass.
    pub fn outline(reader: Reader, typing: &Typing) -> Result<(Self, bool), TableError> {
        let has_bins = typing.types.iter().any(|(_, asked)| asked.is_binned());
        let is_plain = reader.design()?.is_plain();
        Self::load(reader, typing, is_plain && !has_bins)
    }

    fn load(reader: Reader, typing: &Typing, thin: bool) -> Result<(Self, bool), TableError> {
        let header = reader.header().to_vec();
        let mut notes = Vec::new();
        let design = reader.design()?;
        let mut types = typing.of(&header, &mut notes)?;
        typing.set_aside(&reader, &mut types, &mut notes)?;
        typing.refuse_other_uses(&design, &header)?;
        for column in design.columns() {
            types[column] = Some(Type::Discrete);
        }
        let mut loaded = load::load(reader, &types, thin)?;
        let gathering = Gathering::read(&design, &header, &mut loaded)?;
        for column in design.columns() {
            types[column] = Some(Type::Ignored);
        }
        let is_whole = loaded.is_whole;
        let may_lack_header =
            loaded.dialect.is_text && !typing.names_columns() && design.is_plain();
        clean(&header, &mut loaded, &types, may_lack_header)?;
        if is_whole {
            notes.splice(..0, loaded.dialect.notes.list());
        }
        let table = Self::typed(header, loaded, typing, &types, gathering, notes)?;
        Ok((table.without_blank_rows(), is_whole))
    }

    /// Types columns that are already in memory. An error's line is the row, counted from 1.
    pub fn from_columns(
        columns: impl IntoIterator<Item = (String, Cells)>,
        typing: &Typing,
    ) -> Result<Self, TableError> {
        let (header, cells): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let header = crate::reader::checked(header)?;
        let mut notes = Vec::new();
        let rows = cells.first().map_or(0, Cells::len);
        if let Some(odd) = cells.iter().position(|column| column.len() != rows) {
            let name = header[odd].clone();
            let found = cells[odd].len();
            return Err(TableError::Length { name, expected: rows, found });
        }
        let types = typing.of(&header, &mut notes)?;
        let lines = (1..=rows as u64).collect();
        let mut loaded =
            Loaded { columns: cells, lines, dialect: Dialect::with_nulls(), is_whole: true };
        clean(&header, &mut loaded, &types, false)?;
        Ok(Self::typed(header, loaded, typing, &types, Gathering::default(), notes)?
            .without_blank_rows())
    }

    fn typed(
        header: Vec<String>,
        loaded: Loaded,
        typing: &Typing,
        types: &[Option<Type>],
        gathering: Gathering,
        notes: Vec<Note>,
    ) -> Result<Self, TableError> {
        let mut table = Self { columns: Vec::new(), notes, cuts: BTreeMap::new(), gathering };
        let mut followers = Vec::new();
        let mut targets = Vec::new();
        for (at, (name, cells)) in header.into_iter().zip(loaded.columns).enumerate() {
            let asked = types[at];
            match asked {
                Some(Type::BinnedByTarget) => followers.push(table.columns.len()),
                Some(Type::Target) => targets.push(table.columns.len()),
                _ => {}
            }
            if asked == Some(Type::Ignored) {
                continue;
            }
            let origin = typing::Origin {
                lines: &loaded.lines,
                notation: loaded.dialect.notation(at),
                weights: table.gathering.weights.as_deref(),
            };
            let mut notes = Vec::new();
            match typing::values(&name, cells, asked, &origin, &mut notes) {
                Err(TableError::TooVaried { name, distinct, rows }) if typing.only.is_none() => {
                    table.notes.push(Note::Varied { name, distinct, rows });
                    continue;
                }
                values => table.columns.push(Column { name: name.clone(), values: values? }),
            }
            table.notes.extend(notes);
            if let Some(Type::Binned(count)) = asked {
                table.cut(&name, &table.even_cuts(&name, count))?;
            }
        }
        for column in followers {
            table.cut_by_target(column, &targets)?;
        }
        Ok(table)
    }

    fn cut_by_target(&mut self, column: usize, targets: &[usize]) -> Result<(), TableError> {
        let &[target] = targets else { return Err(TableError::OneTarget) };
        let Column { name, values } = &self.columns[column];
        if let (Values::Continuous(numbers), Values::Discrete { codes, .. }) =
            (values, &self.columns[target].values)
        {
            let points = target_cuts(numbers, self.weights(), codes);
            self.cut(&name.clone(), &points)?;
        }
        Ok(())
    }

    fn without_blank_rows(mut self) -> Self {
        if self.columns.iter().all(|column| column.values.blanks() > 0) {
            self.keep_rows(|blanks, columns| blanks < columns);
        }
        self
    }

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

/// Erases the markers of missing values, and refuses rows that are out of place.
fn clean(
    header: &[String],
    loaded: &mut Loaded,
    types: &[Option<Type>],
    may_lack_header: bool,
) -> Result<(), TableError> {
    let mut used = Vec::new();
    for (at, cells) in loaded.columns.iter_mut().enumerate() {
        if types[at] == Some(Type::Ignored) {
            continue;
        }
        let name = &header[at];
        if let Cells::Coded { texts, codes } = cells {
            blanks::erase_markers(at, name, texts, codes, types[at], &loaded.dialect)?;
        }
        used.push(Untyped { name, cells, notation: loaded.dialect.notation(at) });
    }
    if may_lack_header {
        strays::refuse_missing_header(&used)?;
    }
    strays::refuse_totals(&used, &loaded.lines, loaded.is_whole)
}

impl Typing {
    /// A user who names columns has read the header.
    fn names_columns(&self) -> bool {
        self.only.is_some() || self.types.iter().any(|(_, asked)| *asked != Type::Ignored)
    }

    fn refuse_other_uses(&self, design: &Design, header: &[String]) -> Result<(), ReadError> {
        let typed = self.types.iter().filter(|(_, asked)| *asked != Type::Ignored);
        for name in typed.map(|(name, _)| name).chain(self.only.iter().flatten()) {
            if design.columns().any(|column| composed(&header[column]) == composed(name)) {
                return Err(ReadError::TwoUses(name.clone()));
            }
        }
        Ok(())
    }

    /// The type asked of each column.
    fn of(
        &self,
        header: &[String],
        notes: &mut Vec<Note>,
    ) -> Result<Vec<Option<Type>>, TableError> {
        let mut types = vec![None; header.len()];
        for (name, asked) in &self.types {
            let column = header.iter().position(|column| composed(column) == composed(name));
            let column = column.ok_or_else(|| TableError::NoColumn(name.clone()))?;
            types[column] = match (types[column], *asked) {
                (Some(Type::Target), Type::Discrete) | (Some(Type::Discrete), Type::Target) => {
                    Some(Type::Target)
                }
                (Some(earlier), _) if earlier != *asked => {
                    return Err(TableError::TwoTypes(name.clone()));
                }
                _ => Some(*asked),
            };
            if matches!(asked, Type::Binned(bins) if !(2..=MAX_STATES).contains(bins)) {
                return Err(TableError::Bins(name.clone()));
            }
        }
        let only = self
            .only
            .as_ref()
            .map(|names| foldhash::HashSet::from_iter(names.iter().map(|name| composed(name))));
        for (column, (name, asked)) in header.iter().zip(&mut types).enumerate() {
            // The second is what pandas calls an index that it has read back.
            let is_unnamed = name.is_empty() || (name == "Unnamed: 0" && asked.is_none());
            if only.as_ref().map_or(is_unnamed, |only| !only.contains(&composed(name))) {
                notes.extend(only.is_none().then_some(Note::Unnamed(column + 1)));
                *asked = Some(Type::Ignored);
            }
        }
        Ok(types)
    }

    /// Leaves out the columns that their file says are no variables, unless they were asked for by name.
    fn set_aside(
        &self,
        reader: &Reader,
        types: &mut [Option<Type>],
        notes: &mut Vec<Note>,
    ) -> Result<(), ReadError> {
        for ((name, purpose), asked) in reader.header().iter().zip(reader.purposes()).zip(types) {
            if *purpose == Purpose::Variable || *asked == Some(Type::Ignored) {
                continue;
            }
            let name = name.clone();
            let is_asked_for = asked.is_some() || self.only.is_some();
            if !is_asked_for {
                *asked = Some(Type::Ignored);
                notes.push(if *purpose == Purpose::Index {
                    Note::Index(name)
                } else {
                    Note::Nested(name)
                });
            } else if *purpose == Purpose::Nested {
                return Err(ReadError::ColumnType { name, found: "lists or records".into() });
            }
        }
        Ok(())
    }
}

impl Cells {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Coded { codes, .. } => codes.len(),
        }
    }
}

impl Values {
    fn len(&self) -> usize {
        match self {
            Self::Discrete { codes, .. } => codes.len(),
            Self::Continuous(numbers) => numbers.len(),
        }
    }

    fn is_blank(&self, row: usize) -> bool {
        match self {
            Self::Discrete { codes, .. } => codes[row] == BLANK,
            Self::Continuous(numbers) => numbers[row].is_nan(),
        }
    }

    /// How many values are missing.
    pub fn blanks(&self) -> usize {
        match self {
            Self::Discrete { codes, .. } => memchr::memchr_iter(BLANK, codes).count(),
            Self::Continuous(numbers) => numbers.iter().filter(|x| x.is_nan()).count(),
        }
    }
}

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Discrete { states, .. } if states.len() == 1 => f.write_str("discrete, 1 state"),
            Self::Discrete { states, .. } => write!(f, "discrete, {} states", states.len()),
            Self::Continuous(_) => f.write_str("continuous"),
        }
    }
}
