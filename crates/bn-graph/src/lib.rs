//! Graphs for Bayesian networks. Nodes are numbered from 0 and carry unique [`Names`].

mod dag;
mod names;

pub use dag::{Cycle, Dag};
pub use names::Names;
