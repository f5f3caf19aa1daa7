//! Decodes the chunks of a format that stores columns.

use fearless_simd::{Level, dispatch};

use super::{Decoder, Form, Job};
use crate::block::Column;
use crate::reader::Stored;
use crate::states::MARKER;
use crate::{Block, Chunk, MISSING, ReadError, Unknown};

impl Decoder {
    pub(super) fn decode_columns(&self, chunk: &Chunk, block: &mut Block) -> Result<(), ReadError> {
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
