//! The command, run as a user runs it.

mod complete;
mod predict;
mod query;
