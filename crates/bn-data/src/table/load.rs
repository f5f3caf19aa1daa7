//! From a file to untyped columns. The first rows show how the rest can be decoded fastest.

use std::collections::BTreeSet;

use super::blanks::count_marker;
use super::typing::{MAX_INTEGERS, MAX_UNASKED};
use super::{Cells, Type};
use crate::dialect::Dialect;
use crate::{Block, Chunk, Dictionary, ReadError, Reader, Want};

const FIRST_ROWS: usize = 128;
const CHUNK_CELLS: usize = 1 << 15;
/// Chunks that are cut before any is decoded.
const BATCH: usize = 8;
/// An outline keeps every row until it has this many cells.
const OUTLINE_CELLS: usize = 1 << 22;

/// A table's columns before they are typed.
pub(super) struct Loaded {
    pub(super) columns: Vec<Cells>,
    /// The line of each row.
    pub(super) lines: Vec<u64>,
    pub(super) dialect: Dialect,
    /// Whether every row was kept.
    pub(super) is_whole: bool,
}

struct Growing {
    dictionary: Dictionary,
    codes: Vec<u32>,
    numbers: Vec<f64>,
}

/// With `thin`, late rows that show nothing new are dropped.
pub(super) fn load(
    mut reader: Reader,
    types: &[Option<Type>],
    thin: bool,
) -> Result<Loaded, ReadError> {
    let text = |asked: &_| if *asked == Some(Type::Ignored) { Want::Skip } else { Want::Text };
    let wants = Vec::from_iter(types.iter().map(text));
    let decoder = reader.decoder(wants.clone()).for_typing(reader.header(), wants);
    let mut chunk = Chunk::default();
    let mut first = Block::default();
    reader.read_chunk(&mut chunk, FIRST_ROWS)?;
    decoder.decode(&chunk, &mut first)?;
    let mut lines = first.lines.clone();

    // The estimate is only a guess, so it may not claim much memory.
    let rows = reader.estimated_rows().unwrap_or(0).min((1 << 26) / types.len().max(1) as u64);
    let rows = rows as usize + rows as usize / 16;
    let mut columns = Vec::from_iter(types.iter().map(|_| Growing::new()));
    let wants = columns.iter_mut().zip(types).enumerate().map(|(at, (column, &asked))| {
        column.dictionary.encode(first.texts(at), &mut column.codes);
        column.plan(at, &reader.header()[at], asked, &decoder.dialect, rows)
    });
    let wants = Vec::from_iter(wants);
    let decoder = decoder.for_typing(reader.header(), wants.clone());

    let chunk_rows = (CHUNK_CELLS / types.len().max(1)).max(128);
    let mut batch =
        Vec::from_iter((0..BATCH).map(|_| (Chunk::default(), Block::default(), Ok(()))));
    let mut is_whole = true;
    loop {
        let mut filled = 0;
        while filled < BATCH && reader.read_chunk(&mut batch[filled].0, chunk_rows)? {
            filled += 1;
        }
        for_each(&mut batch[..filled], |(chunk, block, done)| *done = decoder.decode(chunk, block));
        for (_, block, done) in &mut batch[..filled] {
            std::mem::replace(done, Ok(()))?;
            let start = lines.len();
            let known = Vec::from_iter(columns.iter().map(|c| c.dictionary.names().len() as u32));
            lines.extend(block.lines());
            for (at, column) in columns.iter_mut().enumerate() {
                column.numbers.extend(block.numbers(at));
                column.codes.extend(block.codes(at));
                column.dictionary.encode(block.texts(at), &mut column.codes);
            }
            for cell in block.unknown() {
                let column = &mut columns[cell.column];
                column.codes[start + cell.row] = column.dictionary.code(&cell.value);
            }
            if thin && start * types.len() > OUTLINE_CELLS {
                keep_novel(&mut columns, &mut lines, start, known);
                is_whole = false;
            }
        }
        if filled < BATCH {
            break;
        }
    }
    let cells = columns.into_iter().zip(wants).map(|(column, want)| match want {
        Want::Number => Cells::Numbers(column.numbers),
        _ => Cells::Coded { texts: column.dictionary.names().to_vec(), codes: column.codes },
    });
    Ok(Loaded { columns: cells.collect(), lines, dialect: decoder.dialect, is_whole })
}

/// From row `start` on, keeps the rows in which a code beyond the `known` ones first occurs.
fn keep_novel(columns: &mut [Growing], lines: &mut Vec<u64>, start: usize, known: Vec<u32>) {
    /// A column with more spellings than this cannot be states.
    const ENOUGH: u32 = 16 * super::MAX_STATES as u32;
    fn keep<T: Copy>(column: &mut Vec<T>, start: usize, rows: &BTreeSet<usize>) {
        if column.len() > start {
            for (&from, to) in rows.iter().zip(start..) {
                column[to] = column[from];
            }
            column.truncate(start + rows.len());
        }
    }
    let mut rows = BTreeSet::new();
    for (column, mut next) in columns.iter().zip(known) {
        if next < ENOUGH.min(column.dictionary.names().len() as u32) {
            for (row, &code) in column.codes.iter().enumerate().skip(start) {
                if code == next {
                    rows.insert(row);
                    next += 1;
                }
            }
        }
    }
    keep(lines, start, &rows);
    for column in columns {
        keep(&mut column.codes, start, &rows);
        keep(&mut column.numbers, start, &rows);
    }
}

impl Growing {
    fn new() -> Self {
        Self { dictionary: Dictionary::verbatim(), codes: Vec::new(), numbers: Vec::new() }
    }

    /// How to decode the rest, given the first rows. It affects only the speed.
    fn plan(
        &mut self,
        column: usize,
        name: &str,
        asked: Option<Type>,
        dialect: &Dialect,
        rows: usize,
    ) -> Want {
        let texts = self.dictionary.names();
        let is_marker = |text: &str| dialect.markers.contains(text, true);
        let numbers = texts.iter().map(|text| {
            if is_marker(text) { Some(f64::NAN) } else { dialect.notation(column).parse(text) }
        });
        let suits_numbers = match asked {
            None => texts.len() > 3 * MAX_INTEGERS,
            Some(asked) => !matches!(asked, Type::Discrete | Type::Target),
        };
        let numbers: Option<Vec<f64>> = if suits_numbers { numbers.collect() } else { None };
        if asked == Some(Type::Ignored) {
            Want::Skip
        } else if let Some(numbers) = numbers {
            for (code, text) in texts.iter().enumerate().filter(|(_, text)| is_marker(text)) {
                count_marker(column, name, text, code, &self.codes, dialect);
            }
            let number = |code: u32| numbers.get(code as usize).copied().unwrap_or(f64::NAN);
            self.numbers.reserve(rows);
            self.numbers.extend(self.codes.drain(..).map(number));
            Want::Number
        } else if texts.is_empty() || texts.len() > MAX_UNASKED {
            Want::Text
        } else {
            self.codes.reserve(rows);
            Want::Codes(texts.to_vec())
        }
    }
}

fn for_each<T: Send>(items: &mut [T], each: impl Fn(&mut T) + Send + Sync) {
    #[cfg(feature = "rayon")]
    if items.len() > 1 {
        use rayon::prelude::*;
        return items.par_iter_mut().for_each(each);
    }
    items.iter_mut().for_each(each);
}
