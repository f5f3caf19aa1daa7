//! Readers and writers.

mod graph;
