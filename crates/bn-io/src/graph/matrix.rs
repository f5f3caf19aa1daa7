//! A graph as a square matrix, with or without a header and row names.

use std::io::{self, Write};
use std::str::FromStr;

use bn_structure::{Names, Pdag};

use super::assembly::{Assembly, CIRCLE, Mark};
use super::cells::{entry, has_content, name_in, quoted, split};
use crate::error::excerpt;
use crate::{Error, Source};

/// What a matrix's entries mean. Tools disagree, so it is never guessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatrixConvention {
    /// The Bayes Net Toolbox's: `a -> b` is -1 in row `a` with 0 in row `b`; `a -- b` is 1 in both.
    Bnt,
    /// bnlearn's and benchpress's: `a -> b` is 1 in row `a` with 0 in row `b`; `a -- b` is 1 in both.
    Adjacency,
    /// pcalg's `amat.cpdag`: `a -> b` is 0 in row `a` with 1 in row `b`; `a -- b` is 1 in both.
    Pcalg,
    /// causal-learn's: `a -> b` is -1 in row `a` with 1 in row `b`; `a -- b` is -1 in both.
    CausalLearn,
}

impl MatrixConvention {
    /// The entries in rows `a` and `b` for `a -> b`, and the entry in both for `a -- b`.
    fn entries(self) -> (i8, i8, i8) {
        match self {
            Self::Bnt => (-1, 0, 1),
            Self::Adjacency => (1, 0, 1),
            Self::Pcalg => (0, 1, 1),
            Self::CausalLearn => (-1, 1, -1),
        }
    }

    fn marks(self, values: (i8, i8)) -> Option<[Mark; 2]> {
        let (tail, head, undirected) = self.entries();
        Some(match values {
            _ if values == (tail, head) => [Mark::Tail, Mark::Arrow],
            _ if values == (head, tail) => [Mark::Arrow, Mark::Tail],
            _ if values == (undirected, undirected) => [Mark::Tail; 2],
            (1, 1) => [Mark::Arrow; 2],
            _ => return None,
        })
    }
}

impl FromStr for MatrixConvention {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match &*name.to_lowercase() {
            "bnt" => Ok(Self::Bnt),
            "adjacency" => Ok(Self::Adjacency),
            "pcalg" => Ok(Self::Pcalg),
            "causal-learn" => Ok(Self::CausalLearn),
            _ => Err("expected adjacency, pcalg, causal-learn or bnt"),
        }
    }
}

/// A larger matrix would be past the default limit on the size of a file that is read.
const MAX_WRITTEN_NODES: usize = 20_000;

pub(super) fn parse(source: &Source, convention: MatrixConvention) -> Result<Pdag, Error> {
    let is_row = |line: &&str| !line.starts_with(['#', '%']) && has_content(line);
    let lines: Vec<&str> = source.lines().filter(is_row).collect();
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
        let read = |&cell: &&str| {
            let fault = || match convention {
                MatrixConvention::CausalLearn if cell.parse() == Ok(2.0) => CIRCLE.to_owned(),
                _ => format!("expected -1, 0 or 1, found `{}`", excerpt(cell)),
            };
            entry(cell).ok_or_else(|| source.error(cell, fault()))
        };
        rows.push(cells[skipped..].iter().map(read).collect::<Result<Vec<_>, _>>()?);
    }
    let header = &first[usize::from(has_row_names && first.len() == width)..];
    let mut graph = Assembly::new(source);
    graph.names = node_names(source, has_header.then_some(header), &row_names, n)?;
    for (a, line) in lines.iter().enumerate() {
        for (b, cell) in cells(line).into_iter().skip(skipped).enumerate().skip(a) {
            let (values, r, c) = ((rows[a][b], rows[b][a]), a + 1, b + 1);
            let fault = match convention.marks(values) {
                _ if values == (0, 0) => continue,
                _ if a == b => format!("m[{r},{c}] is not 0, but no node can be joined to itself"),
                Some(marks) => {
                    graph.edge(cell, (a, b), marks)?;
                    continue;
                }
                None => {
                    let ((x, y), (tail, head, both)) = (values, convention.entries());
                    format!(
                        "m[{r},{c}] = {x} with m[{c},{r}] = {y} is not an edge: \
                        a -> b is {tail} with {head}, and a -- b is {both} with {both}"
                    )
                }
            };
            return Err(source.error(cell, fault));
        }
    }
    graph.finish()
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

/// Writes the matrix as CSV, under a header of names unless they are 1, 2, 3 and so on.
///
/// # Errors
/// Those of `out`, a name with a control character, and a graph of more than 20,000 nodes.
pub fn write_matrix(
    graph: &Pdag,
    convention: MatrixConvention,
    out: &mut (impl Write + ?Sized),
) -> io::Result<()> {
    let names = graph.names();
    super::check_writable(names)?;
    if names.len() > MAX_WRITTEN_NODES {
        let message =
            format!("a matrix holds at most {MAX_WRITTEN_NODES} nodes; use the text form");
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    if !names.iter().zip(1usize..).all(|(name, number)| name == number.to_string()) {
        let cell = |name| quoted(name, true);
        writeln!(out, "{}", names.iter().map(cell).collect::<Vec<_>>().join(","))?;
    }
    let (tail, head, undirected) = convention.entries();
    (0..names.len()).try_for_each(|a| {
        let mut row = vec![0; names.len()];
        graph.children(a).for_each(|b| row[b] = tail);
        graph.parents(a).for_each(|b| row[b] = head);
        graph.undirected(a).for_each(|b| row[b] = undirected);
        let cells: Vec<_> =
            row.iter().map(|&entry| ["-1", "0", "1"][(entry + 1) as usize]).collect();
        writeln!(out, "{}", cells.join(","))
    })
}
