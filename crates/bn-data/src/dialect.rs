//! How one table writes its cells.

use crate::design::Headings;
use crate::markers::Markers;
use crate::numbers::Notation;
use crate::{Decimal, Notes, ReadOptions};

/// What the source and the options say about reading cells.
#[derive(Clone, Debug)]
pub(crate) struct Dialect {
    /// Whether the names come from a first row, which might be a case.
    pub(crate) is_text: bool,
    pub(crate) markers: Markers,
    /// By column, as the first rows show them.
    pub(crate) notations: Vec<Notation>,
    /// The user's word, which overrides those.
    pub(crate) decimal: Option<Decimal>,
    pub(crate) quoting: Quoting,
    pub(crate) unknown_is_blank: bool,
    pub(crate) headings: Headings,
    pub(crate) notes: Notes,
}

/// Which cells the first rows have in quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quoting {
    /// Some text is bare, so quotes mean nothing.
    AsNeeded,
    /// All text, but not the numbers or `NA`. R writes so.
    Text,
    /// Every cell. R writes so too, if it has only text.
    All,
}

impl Dialect {
    /// For a source in which a missing value can only be written as text.
    pub(crate) fn of_text() -> Self {
        Self {
            is_text: true,
            markers: Markers::Usual,
            notations: Vec::new(),
            decimal: None,
            quoting: Quoting::AsNeeded,
            unknown_is_blank: false,
            headings: Headings::default(),
            notes: Notes::default(),
        }
    }

    /// For a source that has true nulls, so that all its text is meant.
    pub(crate) fn with_nulls() -> Self {
        Self { is_text: false, markers: Markers::none(), ..Self::of_text() }
    }

    pub(crate) fn follow(&mut self, options: &ReadOptions) {
        if let Some(texts) = &options.missing {
            self.markers = Markers::given(texts);
        }
        self.decimal = options.decimal;
        self.unknown_is_blank = options.unknown_is_blank;
        self.headings = Headings::of(options);
    }

    pub(crate) fn notation(&self, column: usize) -> Notation {
        match self.decimal {
            Some(decimal) => Notation::Known(decimal),
            None => self.notations.get(column).copied().unwrap_or_default(),
        }
    }

    /// Whether an `NA` without quotes is missing even where a state has that name.
    pub(crate) fn bare_na_is_blank(&self) -> bool {
        self.quoting != Quoting::AsNeeded && self.markers.are_usual()
    }
}
