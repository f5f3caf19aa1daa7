//! A description of a network.

use bn_net::{Evidence, Network};
use bn_pearl::{Error, Options, Query};
use serde::Serialize;

/// A network's graph and size, and what it takes to compute every marginal without findings.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NetworkReport<'a> {
    /// The variables' names.
    pub nodes: Vec<&'a str>,
    /// Each edge as parent and child.
    pub directed: Vec<[&'a str; 2]>,
    /// Always empty. It makes the serialised form that of a graph.
    undirected: [[&'a str; 2]; 0],
    /// The free parameters, tied ones counting once.
    pub parameters: usize,
    /// The most states that one variable has.
    pub max_states: usize,
    /// The most parents that one variable has.
    pub max_parents: usize,
    /// The engine that `auto` picks.
    pub engine: String,
    /// That engine's working memory, in bytes.
    pub memory: f64,
    /// The table entries that the engine works through.
    pub entries: f64,
}

impl<'a> NetworkReport<'a> {
    /// Describes `network`, without running any inference.
    pub fn new(network: &'a Network) -> Result<Self, Error> {
        let estimate = network.estimate(&Evidence::new(), &Options::default())?;
        let dag = network.dag();
        Ok(Self {
            nodes: dag.names().iter().collect(),
            directed: dag.edges().map(|(a, b)| [network.name(a), network.name(b)]).collect(),
            undirected: [],
            parameters: network.cpds().iter().map(|cpd| cpd.free_parameters()).sum(),
            max_states: network.state_counts().iter().copied().max().unwrap_or(0),
            max_parents: (0..network.len()).map(|v| dag.parents(v).len()).max().unwrap_or(0),
            engine: estimate.engine.to_string(),
            memory: estimate.memory,
            entries: estimate.entries,
        })
    }
}
