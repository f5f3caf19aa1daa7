//! The way in for network files.

use std::path::Path;

use bn_net::Network;

use crate::{
    Error, ReadOptions, Source, bif, dsc, format_extension, hugin, json, netica, uai, xml,
};

struct Reader {
    extensions: &'static [&'static str],
    /// Whether a text begins as this format does.
    opens: fn(&Source) -> bool,
    parse: fn(&Source, &ReadOptions) -> Result<Network, Error>,
}

/// DSC comes before BIF, whose header it can share.
const READERS: &[Reader] = &[
    Reader { extensions: &["json"], opens: json::opens, parse: json::parse },
    Reader {
        extensions: &["xml", "bifxml", "xmlbif", "xdsl"],
        opens: xml::opens,
        parse: xml::parse,
    },
    Reader { extensions: &["dsc"], opens: dsc::opens, parse: dsc::parse },
    Reader { extensions: &["bif"], opens: bif::opens, parse: bif::parse },
    Reader { extensions: &["net", "oobn"], opens: hugin::opens, parse: hugin::parse },
    Reader { extensions: &["dne", "dnet"], opens: netica::opens, parse: netica::parse },
    Reader { extensions: &["uai"], opens: uai::opens, parse: uai::parse },
];

/// Reads a network from a file, gzipped or not, in any format that [`parse_network`] knows.
pub fn read_network(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Network, Error> {
    parse_network(&Source::open(path, options)?, options)
}

/// Parses a network in BIF, XMLBIF, XDSL, Hugin's NET, Netica's DNET, DSC, UAI or JSON.
///
/// The text's opening tells the format, and failing that the extension of its name.
pub fn parse_network(source: &Source, options: &ReadOptions) -> Result<Network, Error> {
    if let Some(reader) = reader(source) {
        return (reader.parse)(source, options);
    }
    let message = match format_extension(source.name()).as_deref() {
        Some("neta") => "Netica's binary files are not supported; save the net as .dne",
        Some("hkb") => "Hugin's binary files are not supported; save the network as .net",
        _ => "expected a network in BIF, XMLBIF, XDSL, Hugin .net, Netica .dne, DSC, UAI or JSON",
    };
    Err(source
        .lines()
        .next()
        .map_or_else(|| source.file_error(message), |at| source.error(at, message)))
}

/// Whether `source` holds a network rather than a graph, going by its opening or its extension.
pub fn is_network(source: &Source) -> bool {
    reader(source).is_some() && !json::holds_graph(source)
}

fn reader(source: &Source) -> Option<&'static Reader> {
    READERS.iter().find(|reader| (reader.opens)(source)).or_else(|| {
        let extension = format_extension(source.name())?;
        READERS.iter().find(|reader| reader.extensions.contains(&extension.as_str()))
    })
}
