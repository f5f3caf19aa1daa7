//! Works out a file's separator and header from its first rows.

use super::cell::{self, Quote};
use super::rows::{Rows, find};
use super::split::cell_ends;
use crate::{MAX_COLUMNS, MAX_ROW_BYTES, ReadError};

const SAMPLE_ROWS: usize = 32;

/// One of the first rows, as some separator splits it.
struct Sampled {
    /// Empty if there are too many.
    cells: Vec<String>,
    width: usize,
    utf8: bool,
    line: u64,
    next: usize,
    next_line: u64,
}

/// Sets the separator, consumes the header and whatever is above it, and returns the column names.
pub(crate) fn read_header(
    rows: &mut Rows,
    separator: Option<u8>,
) -> Result<Vec<String>, ReadError> {
    let breaks =
        |bytes: &[u8]| memchr::memchr2_iter(b'\n', b'\r', bytes).take(2 * SAMPLE_ROWS).count();
    while !rows.ended
        && rows.pending.len() <= MAX_ROW_BYTES
        && breaks(&rows.pending) < 2 * SAMPLE_ROWS
    {
        rows.fill(rows.pending.len().max(1 << 18))?;
    }
    // Excel's own way to name the separator.
    let declared = match rows.pending[..] {
        [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] if separator.is_ascii() => {
            rows.pending.drain(..5);
            Some(separator)
        }
        _ => None,
    };
    rows.separator = separator.or(declared).unwrap_or_else(|| likeliest_separator(rows));
    let (mut sample, stop) = sample(rows, rows.separator);
    if sample.is_empty() {
        return Err(stop);
    }
    let header = sample.swap_remove(header_index(&sample));
    if !header.utf8 {
        return Err(ReadError::NotUtf8 { line: header.line });
    }
    if header.width > MAX_COLUMNS {
        return Err(ReadError::TooManyColumns(header.width));
    }
    rows.pending.drain(..header.next);
    rows.line = header.next_line;
    Ok(header.cells)
}

/// The separator under which most rows are as wide as the header.
fn likeliest_separator(rows: &Rows) -> u8 {
    let fit = |separator: u8| {
        let sample = sample(rows, separator).0;
        let table = &sample[header_index(&sample)..];
        let width = table.first().map(|header| header.width).filter(|&width| width > 1)?;
        Some(((table.iter().filter(|row| row.width == width).count(), width), separator))
    };
    let best = b"|,;\t".iter().filter_map(|&separator| fit(separator)).max_by_key(|&(fit, _)| fit);
    best.map_or(b',', |(_, separator)| separator)
}

/// The first rows that hold any text, and the error to give if there are none.
fn sample(rows: &Rows, separator: u8) -> (Vec<Sampled>, ReadError) {
    let (bytes, mut sample, mut ends) = (&rows.pending, Vec::new(), Vec::new());
    let (mut at, mut line) = (0, 1);
    while sample.len() < SAMPLE_ROWS && at < bytes.len() {
        let found = match find(bytes, at, separator, rows.ended) {
            Ok(found) => found,
            Err(Quote::Open) if bytes.len() > MAX_ROW_BYTES => {
                return (sample, ReadError::RowTooLong { line });
            }
            Err(_) => return (sample, ReadError::OpenQuote { line }),
        };
        ends.clear();
        cell_ends(bytes, &found.row, separator, &mut ends);
        let width = ends.len();
        let utf8 = str::from_utf8(&bytes[at..found.next]).is_ok();
        let cells = ends.iter().filter(|_| width <= MAX_COLUMNS).map(|&end| {
            let raw = &bytes[std::mem::replace(&mut at, end as usize + 1)..end as usize];
            cell::text(&String::from_utf8_lossy(raw)).into_owned()
        });
        let cells: Vec<_> = cells.collect();
        if width > MAX_COLUMNS || cells.iter().any(|cell| !cell.is_empty()) {
            sample.push(Sampled {
                cells,
                width,
                utf8,
                line,
                next: found.next,
                next_line: line + found.lines,
            });
        }
        (at, line) = (found.next, line + found.lines);
    }
    (sample, ReadError::Empty)
}

/// Skips the rows that are plainly titles or comments.
fn header_index(sample: &[Sampled]) -> usize {
    let count = |width| sample.iter().filter(|row| row.width == width).count();
    let usual =
        sample.iter().map(|row| row.width).max_by_key(|&width| (count(width), width)).unwrap_or(1);
    let is_title = |row: &Sampled| {
        let filled =
            row.cells.iter().rposition(|cell| !cell.is_empty()).map_or(row.width, |last| last + 1);
        let comment =
            row.cells.first().is_some_and(|cell| cell.starts_with('#')) && row.width != usual;
        // In two columns, `name,` is a header with a trailing separator unless the rows below fill the second.
        let second_used =
            || sample.iter().any(|row| row.cells.iter().skip(1).any(|cell| !cell.is_empty()));
        let set_apart = row.width < usual && sample.iter().all(|below| below.line != row.next_line);
        comment || set_apart || (filled == 1 && usual > 1 && second_used()) || 2 * filled < usual
    };
    let index = sample.iter().position(|row| !is_title(row)).unwrap_or(0);
    let is_data = |row: &Sampled| row.cells.iter().all(|cell| cell.parse::<f64>().is_ok());
    if sample.get(index).is_some_and(is_data) { 0 } else { index }
}
