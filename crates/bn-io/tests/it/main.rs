//! Readers and writers.

mod bif;
mod graph;
mod json;
