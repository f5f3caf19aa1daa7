//! The way in for network files.

use std::path::Path;

use bn_net::Network;

use crate::{Error, ReadOptions, Source, bif, format_extension, json};

/// Reads a network from a BIF or JSON file, gzipped or not.
pub fn read_network(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Network, Error> {
    parse_network(&Source::open(path, options)?, options)
}

/// Parses a network in BIF or JSON.
pub fn parse_network(source: &Source, options: &ReadOptions) -> Result<Network, Error> {
    if is_json(source) { json::parse(source, options) } else { bif::parse(source, options) }
}

/// Whether `source` holds a network rather than a graph, going by its extension or its opening.
pub fn is_network(source: &Source) -> bool {
    format_extension(source.name()).is_some_and(|extension| extension == "bif")
        || bif::opens(source)
        || is_json(source)
}

fn is_json(source: &Source) -> bool {
    json::opens(source)
        || format_extension(source.name()).is_some_and(|extension| extension == "json")
            && !bif::opens(source)
}
