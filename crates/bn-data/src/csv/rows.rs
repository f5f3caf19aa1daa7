//! Cuts a stream of bytes into rows.

use std::io::Read;

use super::cell::{self, Quote};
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
    pub(crate) separator: u8,
    /// The line on which `pending` begins.
    pub(crate) line: u64,
}

impl Rows {
    pub(crate) fn new(input: Box<dyn Read + Send>) -> Self {
        Self { input, pending: Vec::new(), ended: false, separator: b',', line: 1 }
    }

    /// Reads a whole `count` of bytes, so that nothing depends on how a pipe delivers them.
    pub(crate) fn fill(&mut self, count: usize) -> Result<(), ReadError> {
        self.pending.reserve(count);
        self.ended = self.input.by_ref().take(count as u64).read_to_end(&mut self.pending)? < count;
        Ok(())
    }

    pub(crate) fn cut(&mut self, chunk: &mut Chunk, max_rows: usize) -> Result<(), ReadError> {
        chunk.bytes.clear();
        let mut at = 0;
        while chunk.rows.len() < max_rows
            && at < CHUNK_BYTES
            && !(self.ended && at == self.pending.len())
        {
            let found = find(&self.pending, at, self.separator, self.ended);
            let length = found.as_ref().map_or(self.pending.len(), |found| found.next) - at;
            match found {
                _ if length > MAX_ROW_BYTES => {
                    return Err(ReadError::RowTooLong { line: self.line });
                }
                Ok(Found { row, next, lines }) => {
                    let text = &self.pending[at..row.end as usize];
                    if !text
                        .iter()
                        .all(|&byte| byte.is_ascii_whitespace() && byte != self.separator)
                    {
                        chunk.rows.push(row);
                        chunk.lines.push(self.line);
                    } else if chunk.rows.is_empty() && next > READ_BYTES {
                        self.pending.drain(..next);
                        (at, self.line) = (0, self.line + lines);
                        continue;
                    }
                    (at, self.line) = (next, self.line + lines);
                }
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
    let (mut plain, mut lines) = (true, 1);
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
