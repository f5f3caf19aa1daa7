//! Graphs for Bayesian networks. Nodes are numbered from 0 and carry unique [`Names`].

mod dag;
mod names;
mod triangulate;
mod undirected;

pub use dag::{Cycle, Dag};
pub use names::Names;
pub use triangulate::{Search, Triangulation, triangulate};
pub use undirected::UndirectedGraph;
