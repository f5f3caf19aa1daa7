//! The types that a user asks of the columns.

use super::{MAX_STATES, TableError};
use crate::purpose::Purpose;
use crate::{Design, Note, ReadError, Reader, composed};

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

impl Typing {
    /// A user who names columns has read the header.
    pub(super) fn names_columns(&self) -> bool {
        self.only.is_some() || self.types.iter().any(|(_, asked)| *asked != Type::Ignored)
    }

    pub(super) fn refuse_other_uses(
        &self,
        design: &Design,
        header: &[String],
    ) -> Result<(), ReadError> {
        let typed = self.types.iter().filter(|(_, asked)| *asked != Type::Ignored);
        for name in typed.map(|(name, _)| name).chain(self.only.iter().flatten()) {
            if design.columns().any(|column| composed(&header[column]) == composed(name)) {
                return Err(ReadError::TwoUses(name.clone()));
            }
        }
        Ok(())
    }

    /// The type asked of each column.
    pub(super) fn of(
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
    pub(super) fn set_aside(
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
