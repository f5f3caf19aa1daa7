//! Graph files.

mod assembly;
mod cells;
mod convention;
mod dot;
mod edge_list;
mod flags;
mod format;
mod json;
mod knowledge;
mod links;
mod matrix;
mod strengths;
mod tetrad;
mod text;
mod written;

use std::path::Path;

use bn_structure::{AnyGraph, MixedGraph, Pdag};

pub use convention::MatrixConvention;
pub use format::GraphFormat;
pub use knowledge::{parse_knowledge, read_knowledge};
pub use matrix::write_matrix;
pub use strengths::parse_strengths;
pub use text::write_graph;

use self::assembly::Parsed;
use self::dot::Dialect;
use crate::network::graph_of_network;
use crate::{Error, ErrorKind, ReadOptions, Source, is_network};

/// The deepest that braces nest.
const MAX_NESTING: usize = 100;

/// The most edges that a file's groups, as in `{a b} -> {c d}`, multiply out to.
const MAX_GROUP_EDGES: usize = 4_000_000;

/// A format's opening is looked for in this many lines, since a title may come first.
const TITLE_LINES: usize = 10;

/// Reads a graph from a file, gzipped or not, as [`parse_graph`] describes.
pub fn read_graph(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Pdag, Error> {
    parse_graph(&Source::open(path, options)?, options)
}

/// Parses a graph in any [`GraphFormat`] or in JSON, or a network, of which it keeps the
/// [graph](bn_net::Network::graph).
///
/// The content tells the format, or failing that the extension. A matrix is read only if
/// [`ReadOptions::matrix`] gives its convention.
///
/// # Errors
/// Besides faults of grammar: bidirected edges and PAGs, which [`parse_mixed_graph`] takes; braces
/// nested more than 100 deep; and groups that multiply out to more than 4,000,000 edges.
pub fn parse_graph(source: &Source, options: &ReadOptions) -> Result<Pdag, Error> {
    parse(source, options)?.plain()
}

/// Reads a graph from a file, gzipped or not, as [`parse_mixed_graph`] describes.
pub fn read_mixed_graph(
    path: impl AsRef<Path>,
    options: &ReadOptions,
) -> Result<MixedGraph, Error> {
    parse_mixed_graph(&Source::open(path, options)?, options)
}

/// Like [`parse_graph`], but the graph may have bidirected edges or be a PAG.
///
/// It is a PAG if it has a circle, or if its file says so. A MAG is read as a PAG without circles,
/// since its arrows too speak of ancestors and may hide a common cause.
pub fn parse_mixed_graph(source: &Source, options: &ReadOptions) -> Result<MixedGraph, Error> {
    Ok(parse_any_graph(source, options)?.into_mixed())
}

/// Reads a graph from a file, gzipped or not, as [`parse_any_graph`] describes.
pub fn read_any_graph(path: impl AsRef<Path>, options: &ReadOptions) -> Result<AnyGraph, Error> {
    parse_any_graph(&Source::open(path, options)?, options)
}

/// Like [`parse_mixed_graph`], but a graph that a [`Pdag`] can hold comes as one.
pub fn parse_any_graph(source: &Source, options: &ReadOptions) -> Result<AnyGraph, Error> {
    Ok(parse(source, options)?.any())
}

fn parse(source: &Source, options: &ReadOptions) -> Result<Parsed, Error> {
    if let Some(dialect) = dot::opens(source) {
        dot::parse(source, dialect)
    } else if tetrad::opens(source) {
        tetrad::parse(source)
    } else if is_network(source) {
        graph_of_network(source, options).map(Parsed::Plain)
    } else if crate::json::opens(source) {
        json::parse(source)
    } else if knowledge::opens(source) {
        Err(source.file_error("this file holds knowledge, not a graph"))
    } else if let Some(convention) = options.matrix {
        matrix::parse(source, convention)
    } else if let Some(header) = edge_list::header(source) {
        edge_list::parse(source, &header)
    } else {
        parse_without_opening(source)
    }
}

/// The text form has no opening to know it by, so the extension picks the complaint if it fails.
fn parse_without_opening(source: &Source) -> Result<Parsed, Error> {
    let format = GraphFormat::of_path(source.name());
    let parsed = text::parse(source);
    let is_other_format = match &parsed {
        // A table of one column is not a list of nodes: its header would become one.
        Ok(Parsed::Plain(graph)) => {
            format == Some(GraphFormat::EdgeList) && graph.edges().next().is_none()
        }
        Ok(Parsed::Mixed { .. }) => false,
        Err(error) => error.kind() == ErrorKind::NotAnEdge,
    };
    match format.filter(|_| is_other_format) {
        Some(GraphFormat::Dot) => dot::parse(source, Dialect::Dot),
        Some(GraphFormat::Dagitty) => dot::parse_bare_dagitty(source),
        Some(GraphFormat::Tetrad) => Err(source.file_error("`Graph Nodes:` is missing")),
        Some(GraphFormat::EdgeList) => {
            let message = "expected the header `from,to`, or a matrix with its convention";
            let first = source.lines().next().unwrap_or(source.text());
            Err(source.error(first, message).of_kind(ErrorKind::NotAnEdge))
        }
        _ if is_other_format && dot::is_bare_dagitty(source) => dot::parse_bare_dagitty(source),
        _ => parsed,
    }
}

/// What follows `heading`, in any letter case, at the start of `line`.
fn strip_heading<'a>(line: &'a str, heading: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(heading.len())?;
    start.eq_ignore_ascii_case(heading).then_some(rest)
}

fn too_many_edges(source: &Source, place: &str) -> Error {
    let message = format!("the groups expand past the limit of {MAX_GROUP_EDGES} edges");
    source.error(place, message).of_kind(ErrorKind::TooLarge)
}

fn check_writable(names: &bn_structure::Names) -> std::io::Result<()> {
    let Some(name) = names.iter().find(|name| crate::source::has_control(name)) else {
        return Ok(());
    };
    let message = format!("the name {name:?} holds a control character");
    Err(std::io::Error::new(std::io::ErrorKind::InvalidInput, message))
}
