//! Decodes the chunks of a CSV file.

use super::{Decoder, Form, Purpose};
use crate::block::Column;
use crate::csv::cell;
use crate::csv::split::cell_ends;
use crate::markers::NA;
use crate::{Block, Chunk, MISSING, ReadError};

/// Rows split at a time: few enough that their cells are still in cache when each column is decoded.
const TILE: usize = 64;

impl Decoder {
    pub(super) fn decode_csv(
        &self,
        chunk: &Chunk,
        separator: u8,
        block: &mut Block,
    ) -> Result<(), ReadError> {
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
}
