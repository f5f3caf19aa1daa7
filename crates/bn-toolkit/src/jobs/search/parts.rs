//! Learning from a table whose parts are in other processes.

use bn_data::Reader;
use bn_data::table::{Column, Table, Type, Typing, Values};

use super::redundant::is_id;
use super::{Digest, Error, Note, Prepared, leave_out};

/// The type of each column, which all the parts of a table must share.
///
/// Each part gives a [`Digest`]. Those are merged, and then [prepared](Self::prepare) for a search.
#[derive(Clone, Debug)]
pub struct Outline {
    /// The types that the user asked for.
    asked: Vec<(String, Type)>,
    /// Those of the columns that are used.
    types: Vec<(String, Type)>,
    notes: Vec<Note>,
}

impl Outline {
    /// Types a table that shows each column's values in about their shares.
    pub fn read(reader: Reader, asked: Vec<(String, Type)>) -> Result<Self, Error> {
        if asked.iter().any(|(_, kind)| matches!(kind, Type::Binned(_) | Type::BinnedByTarget)) {
            return Err(Error::BinsOfParts);
        }
        let table = Table::read(reader, &Typing { types: asked.clone(), only: None })?;
        let mut notes = Vec::new();
        for note in table.notes() {
            match note {
                // Its counts would be the outline's own.
                bn_data::Note::Varied { name, .. } => notes.push(Note::FreeText(name.clone())),
                bn_data::Note::Marker { .. } | bn_data::Note::RowNumbers(_) => {}
                _ => notes.push(Note::Table(note.clone())),
            }
        }
        let mut types = Vec::new();
        for column in table.into_columns() {
            let is_discrete = matches!(column.values, Values::Discrete { .. });
            types.push((column.name, if is_discrete { Type::Discrete } else { Type::Continuous }));
        }
        Ok(Self { asked, types, notes })
    }

    /// The columns that are used, with their types.
    pub fn types(&self) -> &[(String, Type)] {
        &self.types
    }

    /// Refuses a table whose digest cannot be resampled. Counts of states can be, but rows that
    /// only have the moments of others cannot.
    pub fn check_bootstrap(&self) -> Result<(), Error> {
        match self.types.iter().find(|(_, kind)| *kind == Type::Continuous) {
            Some((name, _)) => Err(Error::BootstrapOfParts(name.clone())),
            None => Ok(()),
        }
    }

    /// Digests one part, given an outline's [`types`](Self::types). The notes say what was read as blank.
    pub fn digest(part: Reader, types: Vec<(String, Type)>) -> Result<(Digest, Vec<Note>), Error> {
        let only = Some(types.iter().map(|(name, _)| name.clone()).collect());
        let table = Table::read(part, &Typing { types, only })?;
        let markers =
            table.notes().iter().filter(|note| matches!(note, bn_data::Note::Marker { .. }));
        let notes = markers.cloned().map(Note::Table).collect();
        Ok((Digest::new(table)?, notes))
    }

    /// Makes the digest of all the parts ready for a search.
    pub fn prepare(self, whole: Digest) -> Result<Prepared, Error> {
        let Self { mut asked, mut notes, .. } = self;
        let mut unrepeated = whole.unrepeated();
        unrepeated.retain(|name, _| asked.iter().all(|(other, _)| other != name));
        // The graph must say that they are continuous, though their stand-ins have fractions.
        asked.extend(whole.whole_numbers().map(|name| (name.clone(), Type::Continuous)));
        let mut table = whole.into_table()?;
        let mut ids = Vec::new();
        for (v, Column { name, .. }) in table.columns().iter().enumerate() {
            if unrepeated.get(name).is_some_and(|&ties| is_id(&table, v, ties)) {
                ids.push((name.clone(), Note::Id(name.clone())));
            }
        }
        leave_out(&mut table, ids, &mut notes);
        let mut prepared = Prepared::of_table(table, &asked, true)?;
        // The outline has said how the columns were read.
        prepared.notes.retain(|note| !matches!(note, Note::Table(_)));
        prepared.notes.splice(..0, notes);
        Ok(prepared)
    }
}
