//! What reading a table has to tell the user.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Unknown;

/// Something that was done to a table, or noticed in it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Note {
    /// This column, counted from 1, has no name and was left out.
    Unnamed(usize),
    /// This column is the index of a pandas frame, and was left out.
    Index(String),
    /// This column holds lists or records, and was left out.
    Nested(String),
    /// This column has too many different texts to be states, and was left out.
    Varied { name: String, distinct: usize, rows: usize },
    /// Two spellings were taken as one state.
    Merged { name: String, spelling: String, state: String },
    /// This continuous column counts up by one from row to row.
    RowNumbers(String),
    /// This marker of a missing value was met in these columns, each with its count of cells.
    Marker { marker: String, columns: Vec<(String, u64)> },
    /// This many cells of a column name no state, and were taken as blank.
    UnknownStates { first: Unknown, count: u64 },
    /// This line, just below the header, gives units.
    Units(u64),
    /// This line, at the end, has totals or averages.
    Totals { line: u64, label: String },
    /// This line, at the end, is a remark.
    Footer(u64),
    /// The header occurs this many more times.
    RepeatedHeader { first_line: u64, count: u64 },
    /// The points in the numbers of these columns mark thousands.
    Thousands { names: Vec<String>, example: String },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unnamed(column) => write!(f, "left out column {column}, which has no name"),
            Self::Index(name) => write!(
                f,
                "left out `{name}`, which is pandas' index; to use it, name it as discrete or continuous"
            ),
            Self::Nested(name) => write!(f, "left out `{name}`, which holds lists or records"),
            Self::Varied { name, distinct, rows } => write!(
                f,
                "left out `{name}`, which looks like an id or free text, with {distinct} distinct values in {rows} rows; to use it, name it as discrete"
            ),
            Self::Merged { name, spelling, state } => {
                write!(f, "in the column `{name}`, `{spelling}` is read as `{state}`")
            }
            Self::RowNumbers(name) => {
                write!(f, "the column `{name}` only counts the rows; if it is an id, ignore it")
            }
            Self::Marker { marker, columns } => {
                let counted = columns.iter().map(|(name, n)| format!("`{name}` ({})", cells(*n)));
                write!(f, "`{marker}` is read as a blank in {}", listed(counted))
            }
            Self::UnknownStates { first: Unknown { name, value, line, .. }, count } => write!(
                f,
                "in the column `{name}`, an unknown state is read as a blank ({}); the first is `{value}` on line {line}",
                cells(*count)
            ),
            Self::Units(line) => write!(f, "left out line {line}, which gives units"),
            Self::Totals { line, label } => {
                write!(f, "left out line {line} (`{label}`), which sums up the other rows")
            }
            Self::Footer(line) => write!(f, "left out line {line}, a remark below the table"),
            Self::RepeatedHeader { first_line, count: 1 } => {
                write!(f, "left out line {first_line}, which repeats the header")
            }
            Self::RepeatedHeader { first_line, count } => write!(
                f,
                "left out {count} lines that repeat the header; the first is line {first_line}"
            ),
            Self::Thousands { names, example } => write!(
                f,
                "the file has decimal commas, so a point as in `{example}` marks thousands in {}",
                listed(names.iter().map(|name| format!("`{name}`")))
            ),
        }
    }
}

/// A list of columns, of which a very wide table shows only the first.
fn listed(columns: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 100;
    let hidden = columns.len().saturating_sub(SHOWN);
    let shown = Vec::from_iter(columns.take(SHOWN)).join(", ");
    if hidden == 0 { shown } else { format!("{shown} and {hidden} more columns") }
}

fn cells(count: u64) -> String {
    if count == 1 { "1 cell".into() } else { format!("{count} cells") }
}

/// The notes of one [`Reader`](crate::Reader) and its decoders. They grow as the table is read,
/// and outlive the reader.
#[derive(Clone, Debug, Default)]
pub struct Notes(Arc<Mutex<Log>>);

/// The maps are ordered by column, so that the order of decoding leaves no trace.
#[derive(Debug, Default)]
struct Log {
    layout: Vec<Note>,
    first_repeated_header: u64,
    repeated_headers: u64,
    /// For each marker, the name and the count of each column that has it.
    markers: BTreeMap<String, BTreeMap<usize, (String, u64)>>,
    unknown: BTreeMap<usize, UnknownCount>,
}

#[derive(Debug)]
struct UnknownCount {
    first: Unknown,
    count: u64,
}

impl Notes {
    /// The notes on what has been read and decoded so far.
    pub fn list(&self) -> Vec<Note> {
        let log = self.log();
        let mut notes = log.layout.clone();
        if log.repeated_headers > 0 {
            let first_line = log.first_repeated_header;
            notes.push(Note::RepeatedHeader { first_line, count: log.repeated_headers });
        }
        for (marker, columns) in &log.markers {
            let columns = columns.values().cloned().collect();
            notes.push(Note::Marker { marker: marker.clone(), columns });
        }
        for UnknownCount { first, count } in log.unknown.values() {
            notes.push(Note::UnknownStates { first: first.clone(), count: *count });
        }
        notes
    }

    pub(crate) fn add(&self, note: Note) {
        self.log().layout.push(note);
    }

    pub(crate) fn count_repeated_header(&self, line: u64) {
        let mut log = self.log();
        if log.repeated_headers == 0 {
            log.first_repeated_header = line;
        }
        log.repeated_headers += 1;
    }

    pub(crate) fn count_marker(&self, column: usize, name: &str, marker: &str, count: u64) {
        let mut log = self.log();
        let columns = log.markers.entry(marker.to_owned()).or_default();
        let (_, total) = columns.entry(column).or_insert_with(|| (name.to_owned(), 0));
        *total += count;
    }

    pub(crate) fn has_marker(&self, column: usize, marker: &str) -> bool {
        self.log().markers.get(marker).is_some_and(|columns| columns.contains_key(&column))
    }

    pub(crate) fn count_unknown(&self, cells: impl Iterator<Item = Unknown>) {
        let mut log = self.log();
        for cell in cells {
            let empty = || UnknownCount { first: cell.clone(), count: 0 };
            let own = log.unknown.entry(cell.column).or_insert_with(empty);
            own.count += 1;
            if cell.line < own.first.line {
                own.first = cell;
            }
        }
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
