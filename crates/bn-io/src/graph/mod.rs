//! Graph files.

mod matrix;
mod text;

use std::path::Path;

use bn_structure::Pdag;

pub use matrix::{MatrixConvention, write_matrix};
pub use text::write_graph;

use crate::{Error, ReadOptions, Source, is_network, parse_network};

/// Reads a graph from a file, gzipped or not, as [`parse_graph`] describes.
pub fn read_graph(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Pdag, Error> {
    parse_graph(&Source::open(path, options)?, options)
}

/// Parses a network and keeps its DAG, or else a matrix if [`ReadOptions::matrix`] is set, or else
/// the text form: a line for each edge, `a -> b` or `a -- b`.
pub fn parse_graph(source: &Source, options: &ReadOptions) -> Result<Pdag, Error> {
    if is_network(source) {
        return Ok(parse_network(source, options)?.dag().into());
    }
    match options.matrix {
        Some(MatrixConvention::Bnt) => matrix::parse(source),
        None => text::parse(source),
    }
}

fn check_writable(names: &bn_structure::Names) -> std::io::Result<()> {
    let Some(name) = names.iter().find(|name| crate::source::has_control(name)) else {
        return Ok(());
    };
    let message = format!("the name {name:?} holds a control character");
    Err(std::io::Error::new(std::io::ErrorKind::InvalidInput, message))
}
