//! A graph as a square matrix, with or without a header and row names.

use std::io::{self, Write};
use std::str::FromStr;

use bn_structure::bnt::{self, MatrixError};
use bn_structure::{Names, Pdag};

use crate::error::excerpt;
use crate::{Error, Source};

/// What a matrix's entries mean. Tools disagree, so it is never guessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatrixConvention {
    /// The Bayes Net Toolbox's: `a -> b` is -1 in row `a` with 0 in row `b`; `a -- b` is 1 in both.
    Bnt,
}

impl FromStr for MatrixConvention {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        if name.eq_ignore_ascii_case("bnt") { Ok(Self::Bnt) } else { Err("expected bnt") }
    }
}

/// A larger matrix would be past the default limit on the size of a file that is read.
const MAX_WRITTEN_NODES: usize = 20_000;

/// A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\''];

pub(super) fn parse(source: &Source) -> Result<Pdag, Error> {
    let has_content =
        |line: &&str| !line.starts_with(['#', '%']) && line.contains(|c| !",;\t".contains(c));
    let lines: Vec<&str> = source.lines().filter(has_content).collect();
    let last = lines.last().ok_or_else(|| source.file_error("the file has no rows"))?;
    let unquoted = last.split('"').step_by(2).collect::<String>();
    let separator = ['\t', ';', ','].into_iter().find(|&mark| unquoted.contains(mark));
    let cells = |line| split(line, separator);
    let width = cells(last).len();
    let is_title = |line| matches!(cells(line)[..], [cell] if width > 2 && entry(cell).is_none());
    let lines = &lines[lines.iter().take_while(|line| is_title(line)).count()..];

    // The shape tells which labels there are, even where the names are numbers.
    let first = cells(lines[0]);
    let is_label = |cell: &&str| entry(cell).is_none();
    let (has_header, has_row_names) = if lines.len() == width {
        let both = first.len() + 1 == width && first.iter().any(is_label) || is_label(&first[0]);
        (both, both)
    } else {
        let is_label_row = |line| is_label(&cells(line)[0]);
        (
            lines.len() == width + 1 && first.iter().any(is_label),
            lines.len() + 1 == width && lines.iter().any(|line| is_label_row(line)),
        )
    };
    let lines = &lines[usize::from(has_header)..];
    let (n, skipped) = (lines.len(), usize::from(has_row_names));
    if n == 0 || n + skipped != width {
        let message = format!(
            "the matrix must be square, but it has {n} rows and the last has {width} cells"
        );
        return Err(source.error(last, message));
    }

    let (mut rows, mut row_names) = (Vec::new(), Vec::new());
    for line in lines {
        let cells = cells(line);
        if cells.len() != width {
            let message = format!("this row has {} cells, but the last has {width}", cells.len());
            return Err(source.error(line, message));
        }
        row_names.extend_from_slice(&cells[..skipped]);
        let read = |&cell| {
            let fault = || format!("expected -1, 0 or 1, found `{}`", excerpt(cell));
            entry(cell).ok_or_else(|| source.error(cell, fault()))
        };
        rows.push(cells[skipped..].iter().map(read).collect::<Result<Vec<_>, _>>()?);
    }
    let header = &first[usize::from(has_row_names && first.len() == width)..];
    let names = node_names(source, has_header.then_some(header), &row_names, n)?;
    bnt::from_matrix(names, &rows).map_err(|fault| match fault {
        MatrixError::Entry { row, column, .. } => {
            source.error(cells(lines[row])[skipped + column], fault)
        }
        MatrixError::Diagonal(row) => source.error(cells(lines[row])[skipped + row], fault),
        _ => source.file_error(fault),
    })
}

fn node_names(
    source: &Source,
    header: Option<&[&str]>,
    rows: &[&str],
    n: usize,
) -> Result<Names, Error> {
    let labels = header.unwrap_or(rows);
    if labels.is_empty() {
        return Ok((1..=n).map(|number| number.to_string()).collect());
    } else if labels.len() != n {
        let message = format!("the header has {} names for {n} rows", labels.len());
        return Err(source.error(labels[0], message));
    }
    let mut names = Names::new();
    for (i, label) in labels.iter().enumerate() {
        source.check_name(label)?;
        if names.intern(&name_in(label)) != i {
            return Err(source.error(label, "this name is used twice"));
        }
    }
    // R and pandas number the rows when they have no names.
    let count_from =
        |start| rows.iter().zip(start..).all(|(row, i)| name_in(row).parse() == Ok::<usize, _>(i));
    let differing = (0..rows.len()).find(|&i| name_in(rows[i]) != names[i]);
    let names_nodes = || rows.iter().all(|row| names.index_of(&name_in(row)).is_some());
    match differing {
        Some(i) if names_nodes() || !(count_from(0) || count_from(1)) => {
            let message = format!(
                "rows must be in the header's order, which has `{}` here",
                excerpt(&names[i])
            );
            Err(source.error(rows[i], message))
        }
        _ => Ok(names),
    }
}

/// The cells of a line, trimmed, up to the last that is not empty. With no separator, blanks part them.
fn split(line: &str, separator: Option<char>) -> Vec<&str> {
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

/// Matlab and numpy write integers as `-1.0000000e+00`.
fn entry(cell: &str) -> Option<i8> {
    if cell == "0" {
        return Some(0);
    }
    let value: f64 = unquoted(cell).parse().ok()?;
    [-1, 0, 1].into_iter().find(|&entry| f64::from(entry) == value)
}

fn name_in(cell: &str) -> String {
    let name = unquoted(cell);
    let guarded = name.strip_prefix('\'').filter(|rest| needs_guard(rest));
    guarded.unwrap_or(name).replace("\"\"", "\"")
}

/// Besides formulas, a name that looks like an entry is marked as text.
fn needs_guard(name: &str) -> bool {
    name.starts_with(FORMULA_STARTS) || entry(name).is_some()
}

/// Writes the matrix as CSV, under a header of names unless they are 1, 2, 3 and so on.
///
/// # Errors
/// Those of `out`, a name with a control character, and a graph of more than 20,000 nodes.
pub fn write_matrix(
    graph: &Pdag,
    convention: MatrixConvention,
    out: &mut (impl Write + ?Sized),
) -> io::Result<()> {
    let MatrixConvention::Bnt = convention;
    let names = graph.names();
    super::check_writable(names)?;
    if names.len() > MAX_WRITTEN_NODES {
        let message =
            format!("a matrix holds at most {MAX_WRITTEN_NODES} nodes; use the text form");
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    if !names.iter().zip(1usize..).all(|(name, number)| name == number.to_string()) {
        let cell = |name: &str| {
            format!("\"{}{}\"", if needs_guard(name) { "'" } else { "" }, name.replace('"', "\"\""))
        };
        writeln!(out, "{}", names.iter().map(cell).collect::<Vec<_>>().join(","))?;
    }
    bnt::to_matrix(graph).try_for_each(|row| {
        let cells: Vec<_> =
            row.iter().map(|&entry| ["-1", "0", "1"][(entry + 1) as usize]).collect();
        writeln!(out, "{}", cells.join(","))
    })
}
