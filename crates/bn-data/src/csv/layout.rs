//! Works out a file's separator, header and dialect from its first rows.

use super::header::{Header, is_above_empty_line};
use super::margins::Margins;
use super::rows::Rows;
use super::sample::{Sampled, Text};
use super::spaces::{Spaces, TAB};
use super::style;
use crate::dialect::Dialect;
use crate::numbers::looks_numeric;
use crate::states::composed;
use crate::{MAX_COLUMNS, MAX_ROW_BYTES, ReadError, ReadOptions};

const SAMPLE_ROWS: usize = 32;

/// Sets the separator, consumes the header and whatever is above it, and returns the column names.
pub(crate) fn read_header(
    rows: &mut Rows,
    options: &ReadOptions,
) -> Result<(Vec<String>, Dialect), ReadError> {
    let breaks =
        |bytes: &[u8]| memchr::memchr2_iter(b'\n', b'\r', bytes).take(2 * SAMPLE_ROWS).count();
    while !rows.ended
        && rows.pending.len() <= MAX_ROW_BYTES
        && breaks(&rows.pending) < 2 * SAMPLE_ROWS
    {
        rows.fill(rows.pending.len().max(1 << 18))?;
        if rows.is_paused && has_header_and_case(&rows.pending) {
            break;
        }
    }
    if super::covariance::opens(&rows.pending) {
        return Err(ReadError::Covariance);
    }
    // Excel's own way to name the separator.
    let declared = match rows.pending[..] {
        [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] if separator.is_ascii() => {
            rows.pending.drain(..5);
            Some(separator)
        }
        _ => None,
    };
    match options.separator.or(declared) {
        Some(separator) => rows.separator = separator,
        None => choose_separator(rows),
    }

    let (sample, stop) = rows.text().sample(rows.separator, SAMPLE_ROWS);
    if sample.is_empty() {
        return Err(stop);
    }
    let header = Header::find(&sample, rows.separator);
    let row = &sample[header.index];
    let cases = &sample[header.index + 1..];
    let written = rows.pending[row.found.row.start as usize..row.found.row.end as usize].to_vec();
    if str::from_utf8(&written).is_err() {
        return Err(ReadError::NotUtf8 { line: row.line });
    }
    if header.width(&sample) > MAX_COLUMNS {
        return Err(ReadError::TooManyColumns(header.width(&sample)));
    }
    let names = header.names(&sample);
    rows.skip_to_line(row.next_line);

    let mut dialect = Dialect::of_text();
    let margins = Margins::new(rows, written, &names, cases, dialect.notes.clone());
    if let Some(units) = margins.row_of_units(cases) {
        rows.skip_to_line(units.next_line);
    }
    rows.keeps_empty_lines = names.len() == 1 && !is_double_spaced(&sample[header.index..]);
    dialect.quoting = style::quoting(cases);
    if options.decimal.is_none() && style::may_have_decimal_commas(rows, cases) {
        dialect.notations =
            style::notations(margins.head(), &names, rows.separator, &dialect.notes);
    }
    rows.margins = Some(margins);
    Ok((names.iter().map(|name| composed(name).into_owned()).collect(), dialect))
}

/// Whether two whole lines have come, below any empty ones and comments.
fn has_header_and_case(bytes: &[u8]) -> bool {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
    let is_preamble = |line: &&[u8]| line.trim_ascii().is_empty() || line.starts_with(b"# ");
    lines.skip_while(is_preamble).nth(1).is_some()
}

/// Whether an empty line follows every row, so that none of them is a case.
fn is_double_spaced(rows: &[Sampled]) -> bool {
    rows.len() > 2 && rows.windows(2).all(|pair| pair[1].line == pair[0].next_line + 1)
}

/// How well a separator splits the first rows.
struct Fit {
    separator: u8,
    sample: Vec<Sampled>,
    header: Header,
    width: usize,
    /// The header, and the rows below that are as wide.
    rows: usize,
}

impl Fit {
    /// `None` if the separator gives one column.
    fn new(text: Text<'_>, separator: u8) -> Option<Self> {
        let (sample, _) = text.sample(separator, SAMPLE_ROWS);
        if sample.is_empty() {
            return None;
        }
        let header = Header::find(&sample, separator);
        let width = header.width(&sample);
        let rows = 1 + sample[header.index + 1..].iter().filter(|row| row.width == width).count();
        (width > 1).then_some(Self { separator, sample, header, width, rows })
    }

    fn share(&self) -> f64 {
        self.rows as f64 / (self.sample.len() - self.header.index) as f64
    }

    /// Decimal commas can split the cases of a table of spaces evenly, but not its header.
    fn is_convincing(&self) -> bool {
        let names = self.header.names(&self.sample);
        let may_be_case = self.header.index > 0 && names.iter().any(|name| looks_numeric(name));
        self.share() >= 0.5 && !may_be_case
    }

    /// A single column of phrases has spaces too, so these must fit nearly every row, and only
    /// a comment or an empty line can set a title apart.
    fn is_convincing_for_spaces(&self) -> bool {
        const NEARLY_ALL: f64 = 0.9;
        let (titles, table) = self.sample.split_at(self.header.index);
        let is_set_apart =
            |title: &Sampled| title.cell(0).starts_with('#') || is_above_empty_line(title, table);
        self.rows > 1 && self.share() >= NEARLY_ALL && titles.last().is_none_or(is_set_apart)
    }
}

/// Takes the separator under which most rows are as wide as the header, or failing that spaces.
fn choose_separator(rows: &mut Rows) {
    let fits = b"|,;\t".iter().filter_map(|&separator| Fit::new(rows.text(), separator));
    let best = fits.max_by_key(|fit| (fit.rows, fit.width));
    rows.separator = best.as_ref().map_or(b',', |fit| fit.separator);
    if best.as_ref().is_some_and(Fit::is_convincing) {
        return;
    }
    // In an aligned table whose cells hold single spaces, it takes two to end a cell.
    for gap in [1, 2] {
        let mut spaces = Spaces::new(gap);
        let mut bytes = Vec::new();
        spaces.rewrite(&rows.pending, &mut bytes);
        let fit = Fit::new(Text { bytes: &bytes, ..rows.text() }, TAB);
        let rows_to_beat = best.as_ref().map_or(0, |best| best.rows);
        if fit.is_some_and(|fit| fit.is_convincing_for_spaces() && fit.rows > rows_to_beat) {
            rows.pending = bytes;
            rows.separator = TAB;
            rows.spaces = Some(spaces);
            return;
        }
    }
}
