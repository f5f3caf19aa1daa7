//! Results with names in place of indices, ready to print or to serialise.
//!
//! Their serialised form is the JSON that the `bn` command prints.

mod graph;
mod network;
mod query;

pub use graph::{CompletionReport, GraphReport};
pub use network::NetworkReport;
pub use query::QueryReport;

/// A list of names for a message, cut short if it is long.
pub fn some_names(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 12;
    let shown = names.iter().take(SHOWN).map(|name| format!("`{}`", name.as_ref()));
    let shown = shown.collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
