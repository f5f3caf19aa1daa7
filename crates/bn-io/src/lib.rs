#![doc = include_str!("../README.md")]
//!
//! # Where to look
//!
//! [`read_network`] takes a path. A [`Source`] is text with a name, from a file or from memory.
//! [`load_network`] also returns the reader's notes, and can take a network that has no numbers yet.
//! [`read_model`] and its kin also take a Markov network, an influence diagram or a dynamic network.
//! [`write_model`] writes the format that a path's extension names. [`read_graph`] and
//! [`GraphFormat`] are for graphs.

mod assembler;
mod bif;
mod dsc;
mod error;
mod export;
mod findings;
mod graph;
mod hugin;
mod interval_names;
mod json;
mod memory;
mod mirror;
mod netica;
mod network;
mod note;
mod options;
mod properties;
mod rows;
mod scanner;
mod source;
mod uai;
mod weights;
mod write;
mod xml;

pub use bn_net::{
    Cpd, Dag, DynamicNetwork, Evidence, InfluenceDiagram, MarkovNetwork, Model, Names, Network,
    Variables,
};
pub use bn_structure::{AnyGraph, Knowledge, MixedGraph, Pdag};
pub use encoding_rs::Encoding;
pub use error::{Error, ErrorKind, Place};
pub use export::{Change, Export, ExportError, NetworkFormat, write_model, write_network};
pub use findings::{parse_finding, parse_findings, parse_intervention, parse_likelihood};
pub use graph::{
    GraphFormat, MatrixConvention, parse_any_graph, parse_graph, parse_knowledge,
    parse_mixed_graph, parse_strengths, read_any_graph, read_graph, read_knowledge,
    read_mixed_graph, write_graph, write_matrix,
};
pub use json::write_json;
pub use network::{
    Loaded, LoadedModel, Need, is_network, load_model, load_network, parse_model, parse_network,
    read_model, read_network,
};
pub use note::{Note, NoteKind};
pub use options::{ParentOrder, ReadOptions};
pub use source::Source;
pub use uai::tasks::{UaiResult, parse_uai_query};
pub use write::{
    Destination, abandon_writes, check_writable, format_extension, keep_original, write_file,
};
