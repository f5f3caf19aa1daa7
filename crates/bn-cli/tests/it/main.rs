//! The command, run as a user runs it.

mod causal;
mod complete;
mod convert;
mod fit;
mod gaussian;
mod learn;
mod predict;
mod query;
