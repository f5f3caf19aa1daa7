//! Readers and writers.

mod bif;
mod export;
mod graph;
mod graph_formats;
mod json;
mod mutation;
mod text;
mod xml;
