//! Readers and writers.

mod bif;
mod choices;
mod export;
mod graph;
mod graph_formats;
mod graph_marks;
mod graph_roles;
mod json;
mod loading;
mod models;
mod mutation;
mod remembered;
mod text;
mod xml;
