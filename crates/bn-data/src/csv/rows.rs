//! Cuts a stream of bytes into rows.

use std::collections::VecDeque;
use std::io::{ErrorKind, Read};

use super::cell::{self, Quote};
use super::margins::{Margins, TAIL_ROWS};
use super::sample::{Sampled, Text};
use super::spaces::Spaces;
use super::split::quotes_are_plain;
use crate::reader::CHUNK_BYTES;
use crate::{Chunk, MAX_ROW_BYTES, ReadError};

const READ_BYTES: usize = 1 << 16;

/// A row's place in a buffer, without its line break.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// Whether every separator in it ends a cell.
    pub(crate) plain: bool,
}

pub(crate) struct Rows {
    input: Box<dyn Read + Send>,
    /// Bytes read and not yet handed out.
    pub(crate) pending: Vec<u8>,
    pub(crate) ended: bool,
    /// Whether the input [reports pauses](super::live::Live).
    pub(crate) is_live: bool,
    /// Whether the last read met one.
    pub(super) is_paused: bool,
    pub(crate) separator: u8,
    /// The line on which `pending` begins.
    pub(crate) line: u64,
    /// For a table of spaces, what rewrites the input.
    pub(super) spaces: Option<Spaces>,
    /// In a single column, an empty line is a blank cell.
    pub(super) keeps_empty_lines: bool,
    /// Set once the header is read.
    pub(super) margins: Option<Margins>,
    is_trimmed: bool,
}

impl Rows {
    pub(crate) fn new(input: Box<dyn Read + Send>) -> Self {
        Self {
            input,
            pending: Vec::new(),
            ended: false,
            is_live: false,
            is_paused: false,
            separator: b',',
            line: 1,
            spaces: None,
            keeps_empty_lines: false,
            margins: None,
            is_trimmed: false,
        }
    }

    /// Reads a whole `count` of bytes, so that nothing depends on how a pipe delivers them. Only a
    /// live input's pause cuts that short.
    pub(crate) fn fill(&mut self, count: usize) -> Result<(), ReadError> {
        let start = self.pending.len();
        self.pending.reserve(count);
        let read = self.input.by_ref().take(count as u64).read_to_end(&mut self.pending);
        self.is_paused =
            self.is_live && read.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
        if !self.is_paused {
            self.ended = read? < count;
        }
        if let Some(spaces) = &mut self.spaces {
            let fresh = self.pending.split_off(start);
            spaces.rewrite(&fresh, &mut self.pending);
        }
        Ok(())
    }

    pub(super) fn text(&self) -> Text<'_> {
        Text { bytes: &self.pending, ended: self.ended, first_line: self.line }
    }

    /// Drops the rows above `line`, which must all be pending.
    pub(super) fn skip_to_line(&mut self, line: u64) {
        let mut at = 0;
        while self.line < line
            && let Ok(found) = find(&self.pending, at, self.separator, self.ended)
        {
            at = found.next;
            self.line += found.lines;
        }
        self.pending.drain(..at);
    }

    /// Drops the totals, remarks and empty lines that end the file. The next row begins at `start`.
    fn trim_tail(&mut self, start: usize) {
        self.is_trimmed = true;
        let Some(margins) = &self.margins else { return };
        let mut last = VecDeque::new();
        let mut end = start;
        let mut at = start;
        let mut line = self.line;
        while at < self.pending.len() {
            // A faulty row is reported when its turn comes.
            let Ok(found) = find(&self.pending, at, self.separator, true) else { return };
            let is_empty = self.is_empty_line(&found.row);
            if !is_empty {
                end = found.next;
            }
            // One empty line stands for a run of them.
            if !is_empty || end == at {
                last.push_back((found, line));
            }
            if last.len() > TAIL_ROWS {
                last.pop_front();
            }
            at = found.next;
            line += found.lines;
        }
        let split = |(found, line)| Sampled::new(&self.pending, found, self.separator, line);
        let tail = Vec::from_iter(last.into_iter().map(split));
        let end = margins.start_of_footer(&tail).map_or(end, |row| row.found.row.start as usize);
        self.pending.truncate(end);
    }

    #[inline]
    fn is_empty_line(&self, row: &Row) -> bool {
        let text = &self.pending[row.start as usize..row.end as usize];
        text.iter().all(|&byte| byte.is_ascii_whitespace() && byte != self.separator)
    }

    #[inline]
    fn is_case(&self, row: &Row) -> bool {
        if self.is_empty_line(row) {
            return self.keeps_empty_lines;
        }
        let text = &self.pending[row.start as usize..row.end as usize];
        !self.margins.as_ref().is_some_and(|margins| margins.repeats_header(text, self.line))
    }

    pub(crate) fn cut(&mut self, chunk: &mut Chunk, max_rows: usize) -> Result<(), ReadError> {
        chunk.bytes.clear();
        let mut at = 0;
        let tail_bytes = self.margins.as_ref().map_or(0, |margins| margins.tail_bytes);
        while chunk.rows.len() < max_rows && at < CHUNK_BYTES {
            if self.pending.len() - at <= tail_bytes && !self.is_paused {
                if !self.ended {
                    self.fill(READ_BYTES.max(tail_bytes))?;
                    continue;
                }
                if !self.is_trimmed {
                    self.trim_tail(at);
                }
                if at == self.pending.len() {
                    break;
                }
            }
            let found = find(&self.pending, at, self.separator, self.ended);
            let length = found.as_ref().map_or(self.pending.len(), |found| found.next) - at;
            match found {
                _ if length > MAX_ROW_BYTES => {
                    return Err(ReadError::RowTooLong { line: self.line });
                }
                Ok(Found { row, next, lines }) => {
                    if self.is_case(&row) {
                        chunk.rows.push(row);
                        chunk.lines.push(self.line);
                    } else if chunk.rows.is_empty() && next > READ_BYTES {
                        self.pending.drain(..next);
                        (at, self.line) = (0, self.line + lines);
                        continue;
                    }
                    (at, self.line) = (next, self.line + lines);
                }
                Err(Quote::Open) if self.is_paused && !chunk.rows.is_empty() => break,
                // Doubling keeps the rescans of a long row linear.
                Err(Quote::Open) if !self.ended => self.fill(length.max(READ_BYTES))?,
                Err(_) => return Err(ReadError::OpenQuote { line: self.line }),
            }
        }
        // The chunk takes the buffer, so only the bytes left over are copied.
        chunk.bytes.extend_from_slice(&self.pending[at..]);
        std::mem::swap(&mut chunk.bytes, &mut self.pending);
        chunk.bytes.truncate(at);
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Found {
    pub(crate) row: Row,
    /// Where the next row begins.
    pub(crate) next: usize,
    /// The lines that the row spans.
    pub(crate) lines: u64,
}

/// The row that begins at `start`. [`Quote::Open`] also stands for a row that more input may lengthen.
#[inline]
pub(crate) fn find(bytes: &[u8], start: usize, separator: u8, ended: bool) -> Result<Found, Quote> {
    let rest = &bytes[start..];
    let mut len = memchr::memchr3(b'\n', b'\r', b'"', rest).unwrap_or(rest.len());
    let mut plain = true;
    let mut lines = 1;
    if rest.get(len) == Some(&b'"') {
        len = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        plain = quotes_are_plain(rest, len, separator);
        if !plain {
            len = cell::row_end(rest, 0, separator, |_| ())?;
            let breaks = memchr::memchr2_iter(b'\n', b'\r', &rest[..len]);
            lines += breaks.filter(|&at| !rest[at..].starts_with(b"\r\n")).count() as u64;
        }
    }
    let line_break = match rest[len..] {
        [] | [b'\r'] if !ended => return Err(Quote::Open),
        [] => 0,
        [b'\r', b'\n', ..] => 2,
        _ => 1,
    };
    let row = Row { start: start as u32, end: (start + len) as u32, plain };
    Ok(Found { row, next: start + len + line_break, lines })
}
