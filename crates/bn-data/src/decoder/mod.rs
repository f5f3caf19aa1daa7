//! Turns chunks into blocks of typed columns.

mod csv;
mod stored;

use crate::block::{Column, MarkerTally};
use crate::csv::lookup::Lookup;
use crate::dialect::Dialect;
use crate::numbers::Notation;
use crate::states::{MARKER, States};
use crate::{Block, Chunk, MISSING, ReadError, Unknown};

/// What to make of a column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Want {
    /// Nothing.
    Skip,
    /// Its text. A [`Dictionary`](crate::Dictionary) can then give codes to states that are not known beforehand.
    Text,
    /// Each cell's position among these states.
    Codes(Vec<String>),
    /// Both its codes and its text.
    CodesAndText(Vec<String>),
    /// Finite numbers.
    Number,
    /// Both its numbers and its text. A cell that is no number is [`Unknown`], and not an error.
    NumberAndText,
}

/// Decodes the chunks of one [`Reader`](crate::Reader), in any order and on any number of threads.
#[derive(Clone, Debug)]
pub struct Decoder {
    width: usize,
    jobs: Vec<Job>,
    /// `None` for a format that stores columns.
    separator: Option<u8>,
    pub(crate) dialect: Dialect,
    purpose: Purpose,
    /// The columns in which a cell may name several states.
    set_columns: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Purpose {
    /// Cells are matched to states that are known.
    Matching,
    /// The states are yet to be worked out, so every spelling is kept apart, and so are the markers.
    Typing,
}

#[derive(Clone, Debug)]
struct Job {
    column: usize,
    name: String,
    form: Form,
    notation: Notation,
}

#[derive(Clone, Debug)]
enum Form {
    Text,
    Codes(Box<States>, Lookup),
    Number,
    NumberOrUnknown,
}

impl Decoder {
    pub(crate) fn new(
        header: &[String],
        wants: Vec<Want>,
        separator: Option<u8>,
        dialect: &Dialect,
    ) -> Self {
        Self::with_purpose(header, wants, separator, dialect, Purpose::Matching)
    }

    /// A decoder of the same file, to which a marker or any other spelling of a state is unknown.
    pub(crate) fn for_typing(&self, header: &[String], wants: Vec<Want>) -> Self {
        Self::with_purpose(header, wants, self.separator, &self.dialect, Purpose::Typing)
    }

    fn with_purpose(
        header: &[String],
        wants: Vec<Want>,
        separator: Option<u8>,
        dialect: &Dialect,
        purpose: Purpose,
    ) -> Self {
        let mut jobs = Vec::new();
        for (column, want) in wants.iter().enumerate() {
            let notation = dialect.notation(column);
            let mut add =
                |form| jobs.push(Job { column, name: header[column].clone(), form, notation });
            if let Want::Codes(names) | Want::CodesAndText(names) = want {
                let states = match purpose {
                    Purpose::Matching => States::new(names, &dialect.markers, notation),
                    Purpose::Typing => States::exact(names),
                };
                let lookup = Lookup::new(&states, dialect.bare_na_is_blank());
                add(Form::Codes(Box::new(states), lookup));
            }
            match want {
                Want::Text | Want::CodesAndText(_) => add(Form::Text),
                Want::Number => add(Form::Number),
                Want::NumberAndText => {
                    add(Form::NumberOrUnknown);
                    add(Form::Text);
                }
                Want::Skip | Want::Codes(_) => {}
            }
        }
        Self {
            width: header.len(),
            jobs,
            separator,
            dialect: dialect.clone(),
            purpose,
            set_columns: Vec::new(),
        }
    }

    /// Lets a number select one of the codes that are wanted of `column`, as when its states are
    /// intervals. `steps` has rising numbers, each with the code that holds from it on, if any.
    pub fn select_by_number(&mut self, column: usize, steps: &[(f64, Option<u32>)]) {
        for job in self.jobs.iter_mut().filter(|job| job.column == column) {
            if let Form::Codes(states, _) = &mut job.form {
                states.steps = steps.to_vec();
            }
        }
    }

    /// Lets a cell of `column` name several states, as `a|b` does. A state of that very name wins.
    pub fn accept_sets(&mut self, column: usize) {
        self.set_columns.push(column);
    }

    /// The states that an unknown cell lists, if it lists nothing else.
    fn set_in(&self, cell: &Unknown) -> Option<crate::StateSet> {
        if !cell.value.contains('|') || !self.set_columns.contains(&cell.column) {
            return None;
        }
        let job = self.jobs.iter().find(|job| job.column == cell.column)?;
        let Form::Codes(states, _) = &job.form else { return None };
        let code =
            |part: &str| states.code(part.trim()).filter(|code| ![MISSING, MARKER].contains(code));
        let codes = cell.value.split('|').map(code).collect::<Option<_>>()?;
        Some(crate::StateSet { row: cell.row, column: cell.column, codes })
    }

    /// Replaces `block` with the chunk's rows.
    ///
    /// An unknown state is no error here: call [`Block::refuse_unknown`], or look at [`Block::unknown`] and go on.
    pub fn decode(&self, chunk: &Chunk, block: &mut Block) -> Result<(), ReadError> {
        block.lines.clone_from(&chunk.lines);
        block.unknown.clear();
        block.columns.resize_with(self.width, Column::default);
        block.columns.iter_mut().for_each(Column::clear);
        if let Some(separator) = self.separator {
            self.decode_csv(chunk, separator, block)?;
        } else {
            self.decode_columns(chunk, block)?;
        }
        block.unknown.sort_unstable_by_key(|cell| (cell.row, cell.column));
        block.sets.clear();
        for cell in std::mem::take(&mut block.unknown) {
            match self.set_in(&cell) {
                Some(set) => block.sets.push(set),
                None => block.unknown.push(cell),
            }
        }
        self.take_notes(block);
        Ok(())
    }

    /// Counts the block's markers and, if they are to be blanks, its unknown states.
    fn take_notes(&self, block: &mut Block) {
        let notes = &self.dialect.notes;
        for job in &self.jobs {
            for (marker, count) in block.columns[job.column].markers.drain() {
                notes.count_marker(job.column, &job.name, &marker, count);
            }
        }
        if self.dialect.unknown_is_blank && self.purpose == Purpose::Matching {
            let is_state = |cell: &mut Unknown| !block.columns[cell.column].codes.is_empty();
            notes.count_unknown(block.unknown.extract_if(.., is_state));
        }
    }

    #[inline]
    fn push(
        &self,
        job: &Job,
        text: &str,
        row: usize,
        line: u64,
        column: &mut Column,
        unknown: &mut Vec<Unknown>,
    ) -> Result<(), ReadError> {
        match &job.form {
            Form::Text => column.texts.push(text),
            Form::Codes(states, _) => {
                column.codes.push(job.code(states, text, row, line, &mut column.markers, unknown));
            }
            Form::Number => match self.number(job, text, &mut column.markers) {
                Some(number) => column.numbers.push(number),
                None => return Err(job.notation.fault(&job.name, text, line)),
            },
            Form::NumberOrUnknown => {
                let number = self.number(job, text, &mut column.markers);
                if number.is_none() {
                    unknown.push(job.unknown(text, row, line));
                }
                column.numbers.push(number.unwrap_or(f64::NAN));
            }
        }
        Ok(())
    }

    /// A cell's number, or NaN if it is missing.
    #[inline]
    fn number(&self, job: &Job, text: &str, met: &mut MarkerTally) -> Option<f64> {
        if text.is_empty() {
            return Some(f64::NAN);
        }
        let markers = &self.dialect.markers;
        match job.notation.parse(text) {
            Some(number) if !markers.numbers().contains(&number) => Some(number),
            None if !markers.contains(text, true) => None,
            _ => {
                met.add(text, 1);
                Some(f64::NAN)
            }
        }
    }
}

impl Job {
    #[inline(never)]
    fn code(
        &self,
        states: &States,
        text: &str,
        row: usize,
        line: u64,
        markers: &mut MarkerTally,
        unknown: &mut Vec<Unknown>,
    ) -> u32 {
        match states.code(text) {
            Some(MARKER) => markers.add(text.trim(), 1),
            Some(code) => return code,
            None => unknown.push(self.unknown(text, row, line)),
        }
        MISSING
    }

    fn unknown(&self, text: &str, row: usize, line: u64) -> Unknown {
        Unknown { row, line, column: self.column, name: self.name.clone(), value: text.to_owned() }
    }
}
