//! Turns chunks into blocks of typed columns.

use fearless_simd::{Level, dispatch};

use crate::block::{Column, MarkerTally};
use crate::csv::{cell, lookup::Lookup, split::cell_ends};
use crate::dialect::Dialect;
use crate::markers::NA;
use crate::numbers::Notation;
use crate::reader::Stored;
use crate::states::{MARKER, States};
use crate::{Block, Chunk, MISSING, ReadError, Unknown};

/// Rows split at a time: few enough that their cells are still in cache when each column is decoded.
const TILE: usize = 64;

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

    fn decode_columns(&self, chunk: &Chunk, block: &mut Block) -> Result<(), ReadError> {
        let Block { lines, columns, unknown, ends: codes, .. } = block;
        for job in &self.jobs {
            let Some(Stored { values, positions, narrow, numbers }) = chunk.columns.get(job.column)
            else {
                continue;
            };
            let column = &mut columns[job.column];
            if !numbers.is_empty() {
                self.decode_numbers(job, numbers, lines, column, unknown)?;
                continue;
            }
            if let Form::Codes(states, _) = &job.form
                && values.len() <= lines.len()
            {
                // Each distinct value is looked up once, unless a row has an unknown one or a marker to report.
                const UNKNOWN: u32 = MARKER;
                codes.clear();
                codes.extend(values.iter().map(|text| states.code(text).unwrap_or(UNKNOWN)));
                recode(positions, codes, &mut column.codes);
                recode(narrow, codes, &mut column.codes);
                if !(codes.contains(&UNKNOWN) && column.codes.contains(&UNKNOWN)) {
                    continue;
                }
                column.codes.clear();
            }
            let positions = positions.iter().copied().chain(narrow.iter().map(|&at| at.into()));
            for (row, (at, &line)) in positions.zip(&*lines).enumerate() {
                let text = if at as usize >= values.len() { "" } else { values.get(at as usize) };
                self.push(job, text, row, line, column, unknown)?;
            }
        }
        Ok(())
    }

    fn decode_numbers(
        &self,
        job: &Job,
        numbers: &[f64],
        lines: &[u64],
        column: &mut Column,
        unknown: &mut Vec<Unknown>,
    ) -> Result<(), ReadError> {
        if matches!(job.form, Form::Number | Form::NumberOrUnknown)
            && !numbers.iter().any(|number| number.is_infinite())
            && !self.dialect.markers.numbers().iter().any(|marker| numbers.contains(marker))
        {
            column.numbers.extend(numbers);
            return Ok(());
        }
        // The codes of recent numbers, so that a state is spelt and looked up once.
        let mut recent = [None; 256];
        for (row, (&number, &line)) in numbers.iter().zip(lines).enumerate() {
            let bits = number.to_bits();
            let slot = &mut recent[(bits.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as usize];
            if let Some((_, code)) = slot.filter(|&(known, _)| known == bits) {
                column.codes.push(code);
                continue;
            }
            let text = if number.is_nan() { String::new() } else { (number + 0.0).to_string() };
            self.push(job, &text, row, line, column, unknown)?;
            // An unknown state or a marker is reported each time.
            if matches!(job.form, Form::Codes(..))
                && (column.codes[row] != MISSING || number.is_nan())
            {
                *slot = Some((bits, column.codes[row]));
            }
        }
        Ok(())
    }

    fn decode_csv(&self, chunk: &Chunk, separator: u8, block: &mut Block) -> Result<(), ReadError> {
        let Block { lines, columns, unknown, ends, .. } = block;
        let bytes = &chunk.bytes[..];
        let text = str::from_utf8(bytes).map_err(|error| {
            let row = chunk.rows.partition_point(|row| row.end as usize <= error.valid_up_to());
            ReadError::NotUtf8 { line: lines.get(row).copied().unwrap_or_default() }
        })?;
        let bare_na_is_blank = self.dialect.bare_na_is_blank();
        for (rows, first) in chunk.rows.chunks(TILE).zip((0..).step_by(TILE)) {
            ends.clear();
            for (row, &line) in rows.iter().zip(&lines[first..]) {
                // As if a cell ended just before the row, so that each cell starts one past the entry before its own.
                ends.push(row.start.wrapping_sub(1));
                let before = ends.len();
                cell_ends(bytes, row, separator, ends);
                let found = ends.len() - before;
                if found != self.width {
                    // Separators left over at the end of a row lose nothing.
                    let is_spare = |byte: &u8| *byte == separator || *byte == b' ';
                    let last = ends.get(before + self.width - 1);
                    if !last.is_some_and(|&last| {
                        bytes[last as usize..row.end as usize].iter().all(is_spare)
                    }) {
                        return Err(ReadError::Ragged { line, expected: self.width, found });
                    }
                    ends.truncate(before + self.width);
                }
            }
            for job in &self.jobs {
                let column = &mut columns[job.column];
                let cells = ends.chunks_exact(self.width + 1).map(|row| {
                    row[job.column].wrapping_add(1) as usize..row[job.column + 1] as usize
                });
                if let Form::Codes(states, lookup) = &job.form {
                    let Column { codes, markers, .. } = column;
                    codes.extend(cells.zip(first..).map(|(cell, row)| {
                        let known = lookup.get(&bytes[cell.start..], cell.end - cell.start);
                        known.unwrap_or_else(|| {
                            let raw = &text[cell];
                            if bare_na_is_blank && raw == NA {
                                markers.add(NA, 1);
                                return MISSING;
                            }
                            job.code(states, &cell::text(raw), row, lines[row], markers, unknown)
                        })
                    }));
                } else {
                    let erases_na = bare_na_is_blank && self.purpose == Purpose::Typing;
                    for (cell, row) in cells.zip(first..) {
                        let mut raw = &text[cell];
                        if erases_na && raw == NA {
                            column.markers.add(NA, 1);
                            raw = "";
                        }
                        self.push(job, &cell::text(raw), row, lines[row], column, unknown)?;
                    }
                }
            }
        }
        for job in &self.jobs {
            if let Form::Codes(_, lookup) = &job.form {
                lookup.erase_markers(&mut columns[job.column]);
            }
        }
        Ok(())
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

/// Appends the code at each position, or [`MISSING`] past their end.
fn recode<P: Copy + Into<u32>>(mut positions: &[P], codes: &[u32], out: &mut Vec<u32>) {
    /// Up to this many, a vector comparison for each beats looking them up.
    const FEW: usize = 8;
    if codes.len() <= FEW {
        let tiles;
        (tiles, positions) = positions.as_chunks::<64>();
        dispatch!(Level::new(), _ => for tile in tiles {
            let mut found = [MISSING; 64];
            for (own, &code) in (0..).zip(codes) {
                for (found, &at) in found.iter_mut().zip(tile) {
                    *found &= if at.into() == own { code } else { MISSING };
                }
            }
            out.extend_from_slice(&found);
        });
    }
    out.extend(positions.iter().map(|&at| *codes.get(at.into() as usize).unwrap_or(&MISSING)));
}
