//! The work behind each command: it runs the crates below, and gives a report or a table.

pub mod ancestral;
pub mod ask;
pub mod causal;
pub mod check;
pub mod decide;
mod declared;
pub mod document;
pub mod estimate;
pub mod fit;
mod identify;
pub mod predict;
pub(crate) mod sample;
pub(crate) mod sample_steps;
pub mod scenarios;
pub mod search;
pub mod separation;
pub mod show;
pub(crate) mod stream;
pub mod strength;
pub mod tornado;
pub mod validate;
