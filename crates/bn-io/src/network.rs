//! The way in for network files.

use std::path::Path;

use bn_net::{Model, Network, Pdag};

use crate::{
    Error, Note, ReadOptions, Source, bif, dsc, format_extension, hugin, json, netica, uai, xml,
};

/// How much of a network file the caller needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// Every distribution, as inference does.
    Probabilities,
    /// A starting point for fitting. Sound numbers are kept, and missing ones or placeholders become
    /// uniform. A row that is neither, such as `0.5, 0.7`, is still refused.
    Template,
    /// The variables and edges alone. The numbers are not checked, and the distributions mean nothing.
    Graph,
}

/// A network, and what its user should know about how it was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The network.
    pub network: Network,
    /// How it differs from what the file says.
    pub notes: Vec<Note>,
}

/// A model of any kind, and what its user should know about how it was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadedModel {
    /// The model.
    pub model: Model,
    /// How it differs from what the file says.
    pub notes: Vec<Note>,
}

struct Reader {
    extensions: &'static [&'static str],
    /// Whether a text begins as this format does.
    opens: fn(&Source) -> bool,
    parse: fn(&Source, &ReadOptions, Need) -> Result<LoadedModel, Error>,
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

/// Formats that are not read: their extensions, their name, and a way out.
const UNREAD: &[(&[&str], &str, &str)] = &[
    (&["neta"], "Netica's binary files", "save the net as .dne"),
    (&["hkb"], "Hugin's binary files", "save the network as .net"),
    (&["pgmx"], "OpenMarkov's ProbModelXML (.pgmx) files", EXPORT),
    (&["cmp", "cmpx"], "AgenaRisk's .cmp and .cmpx files", EXPORT),
    (&["xbl"], "BayesiaLab's .xbl files", EXPORT),
    (&["bayes"], "Bayes Server's .bayes files", EXPORT),
    (&["elv"], "Elvira's .elv files", EXPORT),
    (&["xbn"], "MSBNx's .xbn files", EXPORT),
    (&["ubf"], "UnBBayes's .ubf files", "save the network as .net"),
    (
        &["dsl", "erg"],
        "the old .dsl and Ergo files",
        "open the network in GeNIe and save it as .xdsl",
    ),
    (&["o3prm", "bgum"], "aGrUM's .o3prm and .bgum files", "save the network from pyAgrum as .bif"),
    (&["rda", "rds", "rdata"], "R's data files", "write the network with bnlearn's write.bif"),
    (&["pkl", "pickle"], "Python's pickles", "load the network in Python and save it as .bif"),
];
const EXPORT: &str = "export or convert the network to .net, .xdsl, .bif or XMLBIF";

/// Reads a network from a file, gzipped or not, in any format that [`parse_network`] knows.
pub fn read_network(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Network, Error> {
    parse_network(&Source::open(path, options)?, options)
}

/// Parses a network in BIF, XMLBIF, XDSL, Hugin's NET, Netica's DNET, DSC, UAI or JSON.
///
/// The text's opening tells the format, and failing that the extension of its name.
pub fn parse_network(source: &Source, options: &ReadOptions) -> Result<Network, Error> {
    Ok(load_network(source, options, Need::Probabilities)?.network)
}

/// Like [`parse_network`], but also returns the notes, and asks no more of the file than `need`.
///
/// ```
/// use bn_io::{Need, NoteKind, ReadOptions, Source, load_network};
///
/// let text = "variable Coin { type discrete [ 2 ] { heads, tails }; } probability ( Coin ) { }";
/// let source = Source::new("coin.bif", text);
/// let loaded = load_network(&source, &ReadOptions::default(), Need::Template)?;
/// assert_eq!(loaded.notes[0].kind, NoteKind::Placeholder);
/// # Ok::<(), bn_io::Error>(())
/// ```
pub fn load_network(source: &Source, options: &ReadOptions, need: Need) -> Result<Loaded, Error> {
    let LoadedModel { model, notes } = load_as_marked(source, options, need)?;
    match model {
        Model::Bayesian(network) => Ok(Loaded { network, notes }),
        other => Err(not_bayesian(source, &other)),
    }
}

/// The graph of a Bayesian network, or of an influence diagram's chance variables and decisions.
pub(crate) fn graph_of_network(source: &Source, options: &ReadOptions) -> Result<Pdag, Error> {
    match load_as_marked(source, options, Need::Graph)?.model {
        Model::Bayesian(network) => Ok(network.graph()),
        Model::Decision(diagram) => Ok(diagram.dag().as_pdag().clone()),
        other => Err(not_bayesian(source, &other)),
    }
}

/// Says what the model is, and what takes it.
fn not_bayesian(source: &Source, model: &Model) -> Error {
    let (difference, takers) = match model {
        Model::Decision(_) => (
            "decisions or utilities",
            "`decide`, `query`, `next`, `sensitivity`, `predict`, `draw`, `serve`, `info` and `convert`",
        ),
        Model::Dynamic(_) => (
            "time slices that `convert --slices N` unrolls",
            "`query`, `mpe`, `decide`, `predict`, `fit`, `sample`, `draw`, `serve`, `info` and `convert`",
        ),
        _ => (
            "no arrows",
            "`query`, `mpe`, `sample`, `predict`, `next`, `why`, `draw`, `info` and `convert`",
        ),
    };
    let kind = model.description();
    source.file_error(format_args!(
        "this is {kind}, which has {difference}, and a Bayesian network is needed here; {takers} \
         take {kind}, as does `read_model` in Rust"
    ))
}

/// Reads a model of any kind from a file, gzipped or not.
pub fn read_model(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Model, Error> {
    parse_model(&Source::open(path, options)?, options)
}

/// Like [`parse_network`], but also takes a Markov network, an influence diagram or a dynamic network.
pub fn parse_model(source: &Source, options: &ReadOptions) -> Result<Model, Error> {
    Ok(load_model(source, options, Need::Probabilities)?.model)
}

/// Like [`load_network`], but takes any kind of model. A Markov network's weights are always needed.
///
/// A UAI file marked `BAYES` whose rows do not sum to 1 is read as a Markov network, with a note,
/// unless the options say to [`normalize`](ReadOptions::normalize) it.
pub fn load_model(
    source: &Source,
    options: &ReadOptions,
    need: Need,
) -> Result<LoadedModel, Error> {
    match load_as_marked(source, options, need) {
        Err(refusal) if uai::is_marked_bayes(source) => {
            uai::parse_unnormalised(source, options, refusal)
        }
        loaded => loaded,
    }
}

/// Reads the kind of model that the file claims to hold.
fn load_as_marked(
    source: &Source,
    options: &ReadOptions,
    need: Need,
) -> Result<LoadedModel, Error> {
    let loaded = match reader(source) {
        Some(reader) => (reader.parse)(source, options, need),
        None => Err(no_network(source)),
    };
    loaded.map_err(|error| unread_format(source).unwrap_or(error))
}

fn no_network(source: &Source) -> Error {
    let message =
        "expected a network in BIF, XMLBIF, XDSL, Hugin .net, Netica .dne, DSC, UAI or JSON";
    match source.lines().next() {
        Some(line) => source.error(line, message),
        None => source.file_error(message),
    }
}

/// The refusal of a format that is known by its extension, and not read.
fn unread_format(source: &Source) -> Option<Error> {
    let extension = format_extension(source.name())?;
    let (_, name, way_out) =
        UNREAD.iter().find(|(known, ..)| known.contains(&extension.as_str()))?;
    Some(source.file_error(format_args!("{name} are not supported; {way_out}")))
}

/// Whether `source` holds a network rather than a graph, going by its opening or its extension.
pub fn is_network(source: &Source) -> bool {
    let is_known = reader(source).is_some() || unread_format(source).is_some();
    is_known && !json::holds_graph(source)
}

fn reader(source: &Source) -> Option<&'static Reader> {
    READERS.iter().find(|reader| (reader.opens)(source)).or_else(|| {
        let extension = format_extension(source.name())?;
        READERS.iter().find(|reader| reader.extensions.contains(&extension.as_str()))
    })
}
