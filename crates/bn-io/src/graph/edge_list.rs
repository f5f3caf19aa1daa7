//! A table with the columns `from` and `to`, in which an undirected edge is listed both ways.

use std::collections::HashSet;
use std::io::{self, Write};

use bn_structure::Mark;

use super::TITLE_LINES;
use super::assembly::{Assembly, Parsed};
use super::cells::{has_content, name_in, quoted, split};
use super::links::marks_of;
use super::written::Written;
use crate::{Error, Source};

const HEADINGS: [[&str; 2]; 3] = [["from", "to"], ["source", "target"], ["parent", "child"]];

/// Columns that would change what a row means.
const QUALIFIERS: [&str; 7] = ["direction", "directed", "dir", "type", "edge", "edge_type", "mark"];

pub(super) struct Header<'a> {
    /// How many lines come before the first edge.
    lines: usize,
    separator: Option<char>,
    cells: Vec<&'a str>,
    columns: [usize; 2],
}

fn is_named(cell: &str, name: &str) -> bool {
    name_in(cell).trim().eq_ignore_ascii_case(name)
}

pub(super) fn header(source: &Source) -> Option<Header<'_>> {
    let lines = source.lines().filter(has_content).take(TITLE_LINES).zip(1..);
    let mut layouts = lines.filter(|(line, _)| !line.starts_with('#')).flat_map(|line| {
        [Some(','), Some(';'), Some('\t'), None].map(|separator| (line, separator))
    });
    layouts.find_map(|((line, lines), separator)| {
        let cells = split(line, separator);
        let column = |name| cells.iter().position(|cell| is_named(cell, name));
        let columns = HEADINGS.iter().find_map(|[a, b]| Some([column(a)?, column(b)?]))?;
        // Otherwise `from -> to`, or a sentence, would be a header.
        (separator.is_some() || cells.len() == 2).then_some(())?;
        let is_edge = cells.iter().any(|cell| cell.contains('#') || marks_of(cell).is_some());
        (!is_edge).then_some(Header { lines, separator, cells, columns })
    })
}

pub(super) fn parse(source: &Source, header: &Header) -> Result<Parsed, Error> {
    let qualifies = |cell: &&&str| QUALIFIERS.iter().any(|name| is_named(cell, name));
    if let Some(cell) = header.cells.iter().find(qualifies) {
        let message = "this column may change what a row means; \
            remove it, and list each undirected edge in both directions";
        return Err(source.error(cell, message));
    }
    let lines = || source.lines().filter(has_content).skip(header.lines);
    // R leaves the column of row numbers out of the header.
    let skipped = usize::from(lines().all(|line| {
        let cells = split(line, header.separator);
        cells.len() == header.cells.len() + 1 && name_in(cells[0]).parse::<u64>().is_ok()
    }));
    let (mut graph, mut arrows) = (Assembly::new(source), Vec::new());
    for line in lines() {
        let cells = split(line, header.separator);
        if let Some(extra) = cells.get(header.cells.len() + skipped) {
            return Err(source.error(extra, "this row has more cells than the header"));
        } else if cells == header.cells {
            return Err(source.error(line, "the header is repeated here"));
        }
        let [from, to] = header.columns.map(|column| match cells.get(column + skipped) {
            Some(cell) if !cell.is_empty() => graph.node(cell, &name_in(cell)),
            _ => Err(source.error(line, "expected a name at both ends of the edge")),
        });
        if line.matches('"').count() % 2 == 1 {
            return Err(source.error(line, "a quote is not closed on this line"));
        }
        arrows.push((line, (from?, to?)));
    }
    let listed: HashSet<_> = arrows.iter().map(|&(_, ends)| ends).collect();
    for (line, (a, b)) in arrows {
        let head = if listed.contains(&(b, a)) { Mark::Tail } else { Mark::Arrow };
        graph.edge(line, (a, b), [Mark::Tail, head]);
    }
    graph.finish()
}

pub(super) fn write(graph: &impl Written, out: &mut (impl Write + ?Sized)) -> io::Result<()> {
    if graph.marked_edges().next().is_none() {
        let message = "a from,to list cannot hold a graph that has no edges";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    let cells: Vec<_> = graph.names().iter().map(|name| quoted(name, false)).collect();
    writeln!(out, "from,to")?;
    for edge in graph.marked_edges() {
        let [a, b] = edge.nodes.map(|node| &cells[node]);
        writeln!(out, "{a},{b}")?;
        if edge.marks == [Mark::Tail; 2] {
            writeln!(out, "{b},{a}")?;
        }
    }
    Ok(())
}
