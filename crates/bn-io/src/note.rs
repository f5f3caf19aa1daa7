//! What a reader tells the user about a network that it accepted.

use std::fmt;

use crate::error::excerpt;

/// A way in which a network differs from what its file says, with the variables concerned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// What was done.
    pub kind: NoteKind,
    /// The variables, in the order in which they were met.
    pub variables: Vec<String>,
}

/// The kinds of [`Note`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoteKind {
    /// A row's sum was further from 1 than the rounding of its digits explains.
    Rescaled,
    /// A row of zeros became uniform.
    ZeroRow,
    /// Missing numbers or placeholders became uniform.
    Placeholder,
    /// A Netica node has no table, or rows marked undefined or impossible. These became uniform.
    Undefined,
    /// The table stored beside an expression was used.
    Expression,
    /// Evidence saved in the file was not applied.
    SavedEvidence,
    /// A UAI file marked `BAYES` has rows that do not sum to 1, and became a Markov network.
    Unnormalised,
    /// A utility has no values, and became zero.
    NoUtilities,
    /// In Hugin these decisions see only their parents, and here they also remember by default.
    LimitedMemory,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_NAMED: usize = 20;
        let named = self.variables.iter().take(MOST_NAMED);
        let mut names = Vec::from_iter(named.map(|name| format!("`{}`", excerpt(name)))).join(", ");
        if self.variables.len() > MOST_NAMED {
            names += &format!(" and {} more", self.variables.len() - MOST_NAMED);
        }
        match self.kind {
            NoteKind::Rescaled => {
                write!(f, "rescaled rows of {names}, which miss 1 by more than rounding explains")
            }
            NoteKind::ZeroRow => write!(f, "made the all-zero rows of {names} uniform"),
            NoteKind::Placeholder => {
                write!(f, "took the missing or placeholder numbers of {names} as uniform")
            }
            NoteKind::Undefined => {
                write!(f, "the file leaves rows of {names} undefined, so they are uniform")
            }
            NoteKind::Expression => {
                write!(f, "used the stored numbers of {names}, and not the expressions beside them")
            }
            NoteKind::Unnormalised => write!(
                f,
                "rows of {names} do not sum to 1, so the file is read as a Markov network; \
                 --normalize rescales them instead"
            ),
            NoteKind::NoUtilities => write!(f, "took the missing values of {names} as zero"),
            NoteKind::LimitedMemory => write!(
                f,
                "Hugin lets {names} see only the parents drawn; here a decision also remembers \
                 earlier ones and what they saw, unless --limited-memory is given"
            ),
            NoteKind::SavedEvidence => {
                write!(f, "the evidence on {names} that is saved in the file is not applied")
            }
        }
    }
}

/// Gathers one note of each kind.
#[derive(Default)]
pub(crate) struct Notes(pub(crate) Vec<Note>);

impl Notes {
    /// Repeats of a variable are dropped if they follow one another.
    pub(crate) fn add(&mut self, kind: NoteKind, variable: &str) {
        match self.0.iter_mut().find(|note| note.kind == kind) {
            Some(note) if note.variables.last().is_some_and(|last| last == variable) => {}
            Some(note) => note.variables.push(variable.into()),
            None => self.0.push(Note { kind, variables: vec![variable.into()] }),
        }
    }
}
