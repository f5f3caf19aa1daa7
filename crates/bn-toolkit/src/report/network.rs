//! A description of a network.

use std::collections::BTreeMap;

use bn_net::{Cpd, Evidence, Network};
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
    /// How many variables have each kind of distribution that occurs.
    pub kinds: BTreeMap<&'static str, usize>,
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
        let mut kinds = BTreeMap::new();
        (0..network.len()).for_each(|v| *kinds.entry(kind(network.cpd(v))).or_default() += 1);
        Ok(Self {
            nodes: dag.names().iter().collect(),
            directed: dag.edges().map(|(a, b)| [network.name(a), network.name(b)]).collect(),
            undirected: [],
            kinds,
            parameters: network.cpds().iter().map(|cpd| cpd.free_parameters()).sum(),
            max_states: network.state_counts().iter().copied().max().unwrap_or(0),
            max_parents: (0..network.len()).map(|v| dag.parents(v).len()).max().unwrap_or(0),
            engine: estimate.engine.to_string(),
            memory: estimate.memory,
            entries: estimate.entries,
        })
    }
}

fn kind(cpd: &Cpd) -> &'static str {
    match cpd {
        Cpd::Table(_) => "table",
        Cpd::NoisyMax(_) if cpd.states() == 2 => "noisy-or",
        Cpd::NoisyMax(_) => "noisy-max",
        Cpd::Deterministic(_) => "deterministic",
        Cpd::Gaussian(_) => "gaussian",
        _ => "custom",
    }
}

#[test]
fn a_wide_gate_is_described_without_being_expanded() -> Result<(), Box<dyn std::error::Error>> {
    let (mut net, states) = (Network::builder(), &["off", "on"]);
    let causes = (0..200).map(|i| net.node(&format!("cause{i}"), states, &[], [0.9, 0.1]));
    let causes = causes.collect::<Result<Vec<_>, _>>()?;
    let (gate, copy) = (net.declare("gate", states)?, net.declare("copy", states)?);
    net.cpd(gate, &causes, bn_cpd::NoisyMax::or(0.01, &[0.5; 200])?)?;
    net.cpd(copy, &[gate], bn_cpd::Deterministic::new(2, &[2], [0, 1])?)?;
    let net = net.build()?;
    let report = NetworkReport::new(&net)?;
    assert_eq!(report.kinds, [("deterministic", 1), ("noisy-or", 1), ("table", 200)].into());
    assert_eq!((report.parameters, report.max_parents), (401, 200));
    assert!(report.memory < 1e6);
    Ok(())
}
