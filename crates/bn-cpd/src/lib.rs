//! Conditional probability distributions.

mod cpd;
mod table;

pub use cpd::Cpd;
pub use table::{RowFault, Table, TableError};
