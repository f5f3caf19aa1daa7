//! Results with names in place of indices, ready to print or to serialise.
//!
//! Their serialised form is the JSON that the `bn` command prints.

mod graph;
mod network;
mod query;

pub use graph::{CompletionReport, GraphReport};
pub use network::NetworkReport;
pub use query::QueryReport;
