//! A description of a network.

use std::collections::BTreeMap;

use bn_net::{Arrow, Cpd, DynamicNetwork, InfluenceDiagram, MarkovNetwork, Model, Network};
use bn_pearl::Estimate;
use serde::Serialize;

/// A network's graph and size, and what it takes to compute every marginal without findings.
///
/// That query is on a dynamic network's first two slices, and takes a decision as a uniform root.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct NetworkReport {
    /// The variables' names.
    pub nodes: Vec<String>,
    /// Each edge as parent and child.
    pub directed: Vec<[String; 2]>,
    /// In a Markov network, each pair of variables that share a factor.
    pub undirected: Vec<[String; 2]>,
    /// How many factors a Markov network has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub factors: Option<usize>,
    /// The most variables that one of them has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_scope: Option<usize>,
    /// The decisions of an influence diagram or a dynamic network.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<String>,
    /// Its utilities, which are not among the `nodes` but may end an edge.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub utilities: Vec<String>,
    /// In a dynamic network, each edge from one slice to the next. `directed` has the others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temporal: Option<Vec<[String; 2]>>,
    /// How many slices its window has by default, if its author said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slices: Option<usize>,
    /// The slice of a sequence's first step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_step: Option<usize>,
    /// How many variables have each kind of distribution that occurs.
    pub kinds: BTreeMap<&'static str, usize>,
    /// The free parameters, tied ones counting once. In a Markov network, every weight counts.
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

impl NetworkReport {
    /// Describes `model`, given the size of that query.
    pub fn of(model: &Model, estimate: Estimate) -> Self {
        let mut report = Self {
            nodes: model.names().iter().map(String::from).collect(),
            max_states: model.state_counts().iter().copied().max().unwrap_or(0),
            decisions: model.decisions().into_iter().map(|v| model.name(v).into()).collect(),
            engine: estimate.engine.to_string(),
            memory: estimate.memory,
            entries: estimate.entries,
            ..Self::default()
        };
        match model {
            Model::Bayesian(network) => report.add_distributions(network),
            Model::Markov(network) => report.add_factors(network),
            Model::Decision(diagram) => report.add_diagram(diagram),
            Model::Dynamic(net) => report.add_slices(net),
        }
        report
    }

    fn add_distributions(&mut self, network: &Network) {
        self.directed = network.dag().edges().map(|edge| self.ends(edge)).collect();
        self.parameters = network.cpds().iter().map(|cpd| cpd.free_parameters()).sum();
        for variable in 0..network.len() {
            *self.kinds.entry(kind(network.cpd(variable))).or_default() += 1;
            self.max_parents = self.max_parents.max(network.parents(variable).len());
        }
    }

    fn add_diagram(&mut self, diagram: &InfluenceDiagram) {
        self.add_choices(diagram, 0..diagram.len());
        self.directed = diagram.dag().edges().map(|edge| self.ends(edge)).collect();
        for utility in diagram.utilities() {
            self.utilities.push(utility.name.clone());
            for &parent in &utility.parents {
                self.directed.push([diagram.name(parent).into(), utility.name.clone()]);
            }
        }
    }

    fn add_slices(&mut self, net: &DynamicNetwork) {
        self.add_choices(net.two_slices(), (0..net.len()).map(|v| net.copies(v).later()));
        self.utilities = (0..net.utilities().len()).map(|u| net.utility_name(u).into()).collect();
        let names = [&self.nodes[..], &self.utilities[..]].concat();
        let mut temporal = Vec::new();
        for Arrow { parent, child, is_temporal } in net.arrows() {
            let list = if is_temporal { &mut temporal } else { &mut self.directed };
            list.push([names[parent].clone(), names[child].clone()]);
        }
        self.temporal = Some(temporal);
        self.slices = net.slices();
        self.first_step = Some(net.first_step());
    }

    /// Counts the parameters of `diagram`, and the kinds of the `counted` variables and their parents.
    fn add_choices(&mut self, diagram: &InfluenceDiagram, counted: impl Iterator<Item = usize>) {
        let network = diagram.network();
        self.parameters = network.cpds().iter().map(|cpd| cpd.free_parameters()).sum();
        for decision in diagram.decisions() {
            self.parameters -= network.cpd(decision.variable).free_parameters();
        }
        for variable in counted {
            let kind = if diagram.is_decision(variable) {
                "decision"
            } else {
                kind(network.cpd(variable))
            };
            *self.kinds.entry(kind).or_default() += 1;
            self.max_parents = self.max_parents.max(diagram.dag().parents(variable).len());
        }
    }

    fn add_factors(&mut self, network: &MarkovNetwork) {
        let factors = network.factors();
        self.undirected = network.edges().into_iter().map(|edge| self.ends(edge)).collect();
        self.parameters = factors.iter().map(|factor| factor.values().len()).sum();
        self.factors = Some(factors.len());
        self.max_scope =
            Some(factors.iter().map(|factor| factor.scope().count()).max().unwrap_or(0));
    }

    fn ends(&self, (from, to): (usize, usize)) -> [String; 2] {
        [self.nodes[from].clone(), self.nodes[to].clone()]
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
