//! A table of steps in time, with each step set beside the one before it.

use super::build::clean;
use super::{Cells, Column, Table, TableError, Type, Typing, Values, load};
use crate::{ReadError, Reader, Sequences};

impl Table {
    /// Reads a table whose rows are steps. The result has a row for each step that follows another
    /// of its sequence, and each column twice: first all the earlier cells, and then the later.
    /// `name` makes a column's new name from its own, and 0 or 1.
    pub fn read_lagged(
        reader: Reader,
        typing: &Typing,
        sequences: Option<Sequences>,
        name: impl Fn(&str, usize) -> String,
    ) -> Result<Self, TableError> {
        if !reader.design()?.is_plain() {
            return Err(ReadError::DesignOfSteps.into());
        }
        let header = reader.header().to_vec();
        let mut notes = Vec::new();
        let mut typing = typing.clone();
        if let Some(sequences) = &sequences {
            let heading = &header[sequences.column()];
            typing.types.retain(|(name, _)| name != heading);
            typing.types.push((heading.clone(), Type::Discrete));
            if let Some(only) = &mut typing.only {
                only.push(heading.clone());
            }
        }
        let mut types = typing.of(&header, &mut notes)?;
        typing.set_aside(&reader, &mut types, &mut notes)?;
        let mut loaded = load::load(reader, &types, false)?;
        let mut names = Cells::Numbers(Vec::new());
        if let Some(sequences) = &sequences {
            std::mem::swap(&mut names, &mut loaded.columns[sequences.column()]);
            types[sequences.column()] = Some(Type::Ignored);
        }
        let may_lack_header = loaded.dialect.is_text && !typing.names_columns();
        clean(&header, &mut loaded, &types, may_lack_header)?;
        notes.splice(..0, loaded.dialect.notes.list());
        let lines = loaded.lines.clone();
        let steps = Self::typed(header, loaded, &typing, &types, Default::default(), notes)?;

        let is_blank = |row| steps.columns.iter().all(|column| column.values.is_blank(row));
        let mut followers = Vec::from_iter(1..steps.rows());
        if let (Some(mut sequences), Cells::Coded { texts, codes }) = (sequences, names) {
            followers.clear();
            for (row, (code, line)) in codes.into_iter().zip(lines).enumerate() {
                let name = texts.get(code as usize).map_or("", String::as_str);
                if !sequences.begins(name, line, || is_blank(row))? && row > 0 {
                    followers.push(row);
                }
            }
        }
        // Spreadsheets leave rows of separators below a table, and they tell nothing of any step.
        let end = (0..steps.rows()).rfind(|&row| !is_blank(row)).map_or(0, |last| last + 1);
        followers.retain(|&row| row < end);
        let mut columns = Vec::new();
        let mut cuts = std::collections::BTreeMap::new();
        for slice in [0, 1] {
            for column in &steps.columns {
                let values = column.values.pick(followers.iter().map(|row| row + slice - 1));
                columns.push(Column { name: name(&column.name, slice), values });
                if let Some(points) = steps.cuts(&column.name) {
                    cuts.insert(name(&column.name, slice), points.to_vec());
                }
            }
        }
        Ok(Self { columns, notes: steps.notes, cuts, gathering: steps.gathering })
    }
}

impl Values {
    fn pick(&self, rows: impl Iterator<Item = usize>) -> Self {
        match self {
            Self::Discrete { states, codes } => Self::Discrete {
                states: states.clone(),
                codes: rows.map(|row| codes[row]).collect(),
            },
            Self::Continuous(numbers) => Self::Continuous(rows.map(|row| numbers[row]).collect()),
        }
    }
}
