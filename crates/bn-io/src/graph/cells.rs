//! The cells of matrices and `from,to` lists.

/// Whether a line is more than a spreadsheet's empty row.
pub(super) fn has_content(line: &&str) -> bool {
    line.contains(|c: char| !",;".contains(c) && !c.is_whitespace())
}

/// The cells of a line, trimmed, up to the last that is not empty. With no separator, blanks part them.
pub(super) fn split(line: &str, separator: Option<char>) -> Vec<&str> {
    let mut quoted = false;
    let parts = line.split(|c: char| {
        quoted ^= c == '"';
        !quoted && separator.map_or(c.is_whitespace(), |mark| c == mark)
    });
    let mut cells: Vec<_> =
        parts.map(str::trim).filter(|cell| separator.is_some() || !cell.is_empty()).collect();
    while cells.len() > 1 && cells.last() == Some(&"") {
        cells.pop();
    }
    cells
}

fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// A matrix's entry. Matlab and numpy write integers as `-1.0000000e+00`.
pub(super) fn entry(cell: &str) -> Option<i8> {
    if cell == "0" {
        return Some(0);
    }
    let value: f64 = unquoted(cell).parse().ok()?;
    [-1, 0, 1].into_iter().find(|&entry| f64::from(entry) == value)
}

/// An entry that is at most `largest`, for the conventions that have codes for more marks.
pub(super) fn code(cell: &str, largest: i8) -> Option<i8> {
    entry(cell).or_else(|| {
        let value: f64 = unquoted(cell).parse().ok()?;
        (2..=largest).find(|&code| f64::from(code) == value)
    })
}

/// The name in a cell, without its quotes or the apostrophe that [`quoted`] adds.
pub(super) fn name_in(cell: &str) -> String {
    let name = unquoted(cell);
    let guarded = name.strip_prefix('\'').filter(|rest| needs_guard(rest, true));
    guarded.unwrap_or(name).replace("\"\"", "\"")
}

/// A name as a cell that no spreadsheet runs, and that is no entry of a matrix.
pub(super) fn quoted(name: &str, in_matrix: bool) -> String {
    let guard = if needs_guard(name, in_matrix) { "'" } else { "" };
    format!("\"{guard}{}\"", name.replace('"', "\"\""))
}

fn needs_guard(name: &str, in_matrix: bool) -> bool {
    let bare = name.trim_start_matches('\'');
    let is_formula = bare.starts_with(['=', '+', '-', '@', '\t']) && bare.parse::<f64>().is_err();
    is_formula || (in_matrix || bare != name) && entry(bare).is_some()
}
