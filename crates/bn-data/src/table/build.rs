//! Makes a table of a file or of columns in memory: loads, cleans and types them.

use std::collections::BTreeMap;

use super::load::{self, Loaded};
use super::strays::{self, Untyped};
use super::weights::Gathering;
use super::{Cells, Column, Table, TableError, Type, Typing, Values, blanks, target_cuts, typing};
use crate::dialect::Dialect;
use crate::{Note, Reader};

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

    pub(super) fn typed(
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
}

/// Erases the markers of missing values, and refuses rows that are out of place.
pub(super) fn clean(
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
