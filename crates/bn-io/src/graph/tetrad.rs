//! Tetrad's text for a graph, which causal-learn writes too.

use std::io::{self, Write};

use bn_structure::{Names, Role};

use super::assembly::{Assembly, Parsed};
use super::links::{marks_of, spelled};
use super::written::Written;
use super::{TITLE_LINES, strip_heading};
use crate::error::excerpt;
use crate::{Error, Source};

const NODES: &str = "Graph Nodes:";
const EDGES: &str = "Graph Edges:";

/// The graph attribute of a PAG that has no circle to show it.
const PAG_FLAG: &str = "PAG: true";

/// What a bootstrap puts between two nodes that most of its samples left apart.
const NO_EDGE: &str = "...";

/// The roles that Tetrad has, and what it puts around the name for each. A node has at most one,
/// the first that applies.
const WRAPPERS: [(Role, char, char); 2] = [(Role::Selected, '[', ']'), (Role::Latent, '(', ')')];

/// Sections that may follow the edges, and that change none of them.
const TRAILERS: [&str; 6] = [
    "Graph Attributes",
    "Graph Node Attributes",
    "Graph Edge Attributes",
    "Ambiguous triples",
    "Underline triples",
    "Dotted underline triples",
];

pub(super) fn opens(source: &Source) -> bool {
    source.lines().take(TITLE_LINES).any(|line| strip_heading(line, NODES).is_some())
}

pub(super) fn parse(source: &Source) -> Result<Parsed, Error> {
    let mut graph = Assembly::new(source);
    let mut lines = source.lines();
    let mut listed = Vec::from_iter(lines.find_map(|line| strip_heading(line, NODES)));
    let first_edge = loop {
        let line = lines.next().ok_or_else(|| source.file_error("`Graph Edges:` is missing"))?;
        match strip_heading(line, EDGES) {
            Some(rest) => break rest.trim(),
            None => listed.push(line),
        }
    };
    let separator = [';', ','].into_iter().find(|&c| listed.iter().any(|line| line.contains(c)));
    let parts = |c: char| separator.map_or(c.is_whitespace(), |separator| c == separator);
    for written in listed.iter().flat_map(|line| line.split(parts)).map(str::trim) {
        if !written.is_empty() {
            let node = graph.node(written, plain(written))?;
            graph.roles.extend(unwrapped(written).map(|(_, role)| (node, role)));
        }
    }
    let longest = graph.names.iter().map(str::len).max().unwrap_or(0) + "()".len();

    let is_trailer = |line: &str| TRAILERS.iter().any(|name| strip_heading(line, name).is_some());
    for line in [first_edge].into_iter().filter(|line| !line.is_empty()).chain(lines) {
        let is_link = |word: &&str| *word == NO_EDGE || marks_of(word).is_some();
        let Some(link) = line.split_whitespace().find(is_link) else {
            if is_trailer(line) {
                break;
            }
            return Err(source.error(line, "expected an edge such as `1. a --> b`"));
        };
        let (left, right) = line.split_at(source.span_of(link).start - source.span_of(line).start);
        let (left, right) = (left.trim(), right[link.len()..].trim());
        let numbered = left.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('.');
        let left = numbered.filter(|rest| rest.starts_with(char::is_whitespace)).unwrap_or(left);
        let node = |name: &str| graph.names.index_of(plain(name.trim()));
        let unknown = |name: &str| {
            let name = name.trim();
            source.error(name, format_args!("`{}` is not listed under `{NODES}`", excerpt(name)))
        };
        // Properties such as `dd nl`, or bootstrap frequencies, may follow the second name.
        let ends = right.match_indices(char::is_whitespace).map(|(at, _)| at).chain([right.len()]);
        let head = ends.take_while(|&end| end <= longest).filter_map(|end| node(&right[..end]));
        let ends =
            (node(left).ok_or_else(|| unknown(left))?, head.last().ok_or_else(|| unknown(right))?);
        if let Some(marks) = marks_of(link) {
            graph.edge(link, ends, marks);
        }
    }
    graph.pag_flag = source.lines().find(|line| line.eq_ignore_ascii_case(PAG_FLAG));
    graph.finish()
}

/// The name inside `(U)` or `[S]`, and the role that this gives it.
fn unwrapped(written: &str) -> Option<(&str, Role)> {
    WRAPPERS.into_iter().find_map(|(role, open, close)| {
        let name = written.strip_prefix(open)?.strip_suffix(close)?;
        Some((name, role))
    })
}

fn plain(written: &str) -> &str {
    unwrapped(written).map_or(written, |(name, _)| name)
}

fn wrapper(graph: &impl Written, node: usize) -> Option<(Role, char, char)> {
    WRAPPERS.into_iter().find(|&(role, ..)| graph.roles().has(node, role))
}

/// The one role of `node` that is written, if any.
pub(super) fn written_role(graph: &impl Written, node: usize) -> Option<Role> {
    wrapper(graph, node).map(|(role, ..)| role)
}

/// The nearest name that Tetrad's text can hold.
pub(super) fn legal(name: &str) -> String {
    let name = name.replace(|c: char| c.is_whitespace() || c == ';' || c == ',', "_");
    let is_misread =
        name.is_empty() || name == NO_EDGE || plain(&name) != name || marks_of(&name).is_some();
    if is_misread { format!("_{name}") } else { name }
}

pub(super) fn write(
    graph: &impl Written,
    names: &Names,
    out: &mut (impl Write + ?Sized),
) -> io::Result<()> {
    let wrapped = |(node, name): (usize, &str)| match wrapper(graph, node) {
        Some((_, open, close)) => format!("{open}{name}{close}"),
        None => name.to_owned(),
    };
    let listed: Vec<_> = names.iter().enumerate().map(wrapped).collect();
    writeln!(out, "{NODES}\n{}\n\n{EDGES}", listed.join(";"))?;
    for (edge, number) in graph.marked_edges().zip(1u64..) {
        let [a, b] = edge.nodes.map(|node| &names[node]);
        writeln!(out, "{number}. {a} {} {b}", spelled(edge.marks))?;
    }
    if graph.needs_pag_flag() {
        writeln!(out, "\nGraph Attributes:\n{PAG_FLAG}")?;
    }
    Ok(())
}
