//! The command, run as a user runs it.

mod complete;
mod gaussian;
mod predict;
mod query;
