//! Reads models, findings and graphs from files, gzipped or not.
//!
//! [`read_network`] takes a path. A [`Source`] is text with a name, from a file or from memory.
//! Every [`Error`] about its content gives the line, the column and the cause. [`load_network`] also
//! returns the reader's notes, and can take a network that has no numbers yet. [`read_model`] and
//! its kin also take a Markov network, an influence diagram or a dynamic network.
//!
//! ```
//! use bn_io::{ReadOptions, Source, parse_network};
//!
//! let text = "
//!     variable Coin { type discrete [ 2 ] { heads, tails }; }
//!     probability ( Coin ) { table 0.5, 0.5; }";
//! let options = ReadOptions::default();
//! let net = parse_network(&Source::new("coin.bif", text), &options)?;
//! assert_eq!(&net.states(0)[1], "tails");
//!
//! let bent = Source::new("bent.bif", text.replace("0.5;", "0.7;"));
//! let error = parse_network(&bent, &options).unwrap_err();
//! assert_eq!(error.to_string(), "bent.bif:3:28: the row P(Coin) sums to 1.2, not 1");
//! # Ok::<(), bn_io::Error>(())
//! ```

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

pub use bn_net::{Evidence, MarkovNetwork, Model, Network};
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
