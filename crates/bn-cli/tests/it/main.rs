//! The command, run as a user runs it.

mod causal;
mod complete;
mod convert;
mod fit;
mod folder;
mod gaussian;
mod learn;
#[cfg(unix)]
mod manual;
mod predict;
mod query;
