//! A graph as a square matrix, with or without a header and row names.

use std::io::{self, Write};

use bn_structure::{Mark, Names, Pdag};

use super::assembly::{Assembly, Parsed};
use super::cells::{code, entry, has_content, name_in, quoted, split};
use super::convention::{CONFOUNDED_ARROW, MatrixConvention};
use super::written::Written;
use crate::error::excerpt;
use crate::{Error, Source};

/// A larger matrix would be past the default limit on the size of a file that is read.
const MAX_WRITTEN_NODES: usize = 20_000;

pub(super) fn parse(source: &Source, convention: MatrixConvention) -> Result<Parsed, Error> {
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
            let fault =
                || format!("expected {}, found `{}`", convention.listed_entries(), excerpt(cell));
            code(cell, convention.largest_entry()).ok_or_else(|| source.error(cell, fault()))
        };
        rows.push(cells[skipped..].iter().map(read).collect::<Result<Vec<_>, _>>()?);
    }
    let header = &first[usize::from(has_row_names && first.len() == width)..];
    let mut graph = Assembly::new(source);
    graph.names = node_names(source, has_header.then_some(header), &row_names, n)?;
    for (a, line) in lines.iter().enumerate() {
        for (b, cell) in cells(line).into_iter().skip(skipped).enumerate().skip(a) {
            let entries = [rows[a][b], rows[b][a]];
            if entries == [0, 0] {
                continue;
            }
            let edges = convention.edges(entries);
            if a == b || edges.is_empty() {
                return Err(source.error(cell, no_edge(convention, [a + 1, b + 1], entries)));
            }
            for marks in edges {
                graph.edge(cell, (a, b), marks);
            }
        }
    }
    if convention == MatrixConvention::PcalgPag {
        graph.pag_flag = Some(lines[0]);
    }
    graph.finish()
}

/// Why the entries in row `r` and column `c`, and the other way round, are no edge.
fn no_edge(convention: MatrixConvention, [r, c]: [usize; 2], [x, y]: [i8; 2]) -> String {
    if r == c {
        return format!("m[{r},{c}] is not 0, but no node can be joined to itself");
    }
    let [tail, head] = convention.entries([Mark::Tail, Mark::Arrow]).unwrap_or_default();
    let [both, _] = convention.entries([Mark::Tail; 2]).unwrap_or_default();
    format!(
        "m[{r},{c}] = {x} with m[{c},{r}] = {y} is not an edge: \
        a -> b is {tail} with {head}, and a -- b is {both} with {both}"
    )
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
    write(graph, convention, out)
}

pub(super) fn write(
    graph: &impl Written,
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
    if convention == MatrixConvention::PcalgPag && !graph.is_pag() {
        let message = "pcalg-pag holds only a PAG; use causal-learn for this graph";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    if !names.iter().zip(1usize..).all(|(name, number)| name == number.to_string()) {
        let cell = |name| quoted(name, true);
        writeln!(out, "{}", names.iter().map(cell).collect::<Vec<_>>().join(","))?;
    }
    for a in 0..names.len() {
        let mut row = vec![0; names.len()];
        for edge in graph.edges_at(a) {
            let [entry, _] = convention.entries(edge.marks).expect("the format has every mark");
            let cell = &mut row[edge.nodes[1]];
            // Only an arrow and a bidirected edge share a pair. At the head their entries are equal.
            *cell = match *cell {
                0 => entry,
                earlier if earlier == entry => CONFOUNDED_ARROW[1],
                _ => CONFOUNDED_ARROW[0],
            };
        }
        let spelled = |&entry: &i8| ["-1", "0", "1", "2", "3", "4", "5"][(entry + 1) as usize];
        writeln!(out, "{}", Vec::from_iter(row.iter().map(spelled)).join(","))?;
    }
    Ok(())
}
