//! The statistics that learning needs: counts of discrete columns, and correlations of numeric ones.

mod correlations;
mod counter;

pub use correlations::Correlations;
pub use counter::{Counter, Strata, Tally};
