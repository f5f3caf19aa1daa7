//! Readers and writers.

mod bif;
mod graph;
