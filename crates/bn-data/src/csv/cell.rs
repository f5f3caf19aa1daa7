//! The grammar of one cell.

use std::borrow::Cow;

/// Whether CSV must put an apostrophe before this text so that no spreadsheet runs it. Reading removes that apostrophe.
pub fn needs_apostrophe(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err()
}

/// A cell's text, without the spaces and quotes around it.
#[inline]
pub(crate) fn text(raw: &str) -> Cow<'_, str> {
    let raw = raw.trim();
    let quoted = raw.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let inner = quoted.unwrap_or(raw);
    let inner = inner.strip_prefix('\'').filter(|rest| needs_apostrophe(rest)).unwrap_or(inner);
    if quoted.is_some() && inner.contains('"') {
        inner.replace("\"\"", "\"").into()
    } else {
        inner.into()
    }
}

/// Where the cell that begins at `start` ends: at a separator, a line break or the end of `bytes`.
/// A quote in the middle of a cell is an ordinary character.
pub(crate) fn end(bytes: &[u8], start: usize, separator: u8) -> Result<usize, Quote> {
    let ends_cell = |byte: u8| byte == separator || byte == b'\n' || byte == b'\r';
    let skip_spaces = |from: usize| {
        from + bytes[from..]
            .iter()
            .take_while(|&&b| b == b' ' || (b == b'\t' && b != separator))
            .count()
    };
    let mut at = skip_spaces(start);
    if bytes.get(at) != Some(&b'"') {
        return Ok(at + bytes[at..].iter().take_while(|&&byte| !ends_cell(byte)).count());
    }
    while bytes.get(at) == Some(&b'"') {
        at += 2 + bytes[at + 1..].iter().position(|&byte| byte == b'"').ok_or(Quote::Open)?;
    }
    at = skip_spaces(at);
    if bytes.get(at).is_none_or(|&byte| ends_cell(byte)) { Ok(at) } else { Err(Quote::Stray) }
}

/// What is wrong with a quoted cell.
#[derive(Debug)]
pub(crate) enum Quote {
    /// The bytes end inside it.
    Open,
    /// Text follows its closing quote, as when a quote left open swallows rows up to the next quoted cell.
    Stray,
}

/// Calls `each` with the end of every cell in the row that begins at `start`, and returns the last.
pub(crate) fn row_end(
    bytes: &[u8],
    mut start: usize,
    separator: u8,
    mut each: impl FnMut(usize),
) -> Result<usize, Quote> {
    loop {
        let end = end(bytes, start, separator)?;
        each(end);
        if bytes.get(end) != Some(&separator) {
            return Ok(end);
        }
        start = end + 1;
    }
}
