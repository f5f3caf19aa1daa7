//! The way in for network files.

use std::path::Path;

use bn_net::Network;

use crate::{Error, ReadOptions, Source, bif, format_extension};

/// Reads a network from a BIF file, gzipped or not.
pub fn read_network(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Network, Error> {
    parse_network(&Source::open(path, options)?, options)
}

/// Parses a network in BIF.
pub fn parse_network(source: &Source, options: &ReadOptions) -> Result<Network, Error> {
    bif::parse(source, options)
}

/// Whether `source` holds a network rather than a graph, going by its extension or its opening.
pub fn is_network(source: &Source) -> bool {
    format_extension(source.name()).is_some_and(|extension| extension == "bif")
        || bif::opens(source)
}
