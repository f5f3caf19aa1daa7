//! Bayesian networks in one dependency.

pub mod report;

pub use bn_cpd as cpd;
pub use bn_graph as graph;
pub use bn_io as io;
pub use bn_net as net;
pub use bn_net::{Evidence, Network};
