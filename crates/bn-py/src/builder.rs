//! A network from the nodes or factors that a builder in `bnrs` has collected.

use std::collections::{BTreeMap, BTreeSet};

use bn_toolkit::net::{Builder, Error, MarkovNetwork, Utility, Variables};
use bn_toolkit::pearl::{Absent, Deterministic, Gaussian, NoisyMax, Regression};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::fault::{Fault, Result, warn};
use crate::network::Network;

#[derive(Deserialize)]
struct Node {
    name: String,
    /// Empty for a Gaussian variable.
    states: Vec<String>,
    /// Only a Gaussian variable has one.
    dimension: Option<usize>,
    parents: Vec<String>,
    cpd: Kind,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Table(Vec<f64>),
    /// The leak, the links, and the state that means present for the variables that were given one.
    NoisyOr(f64, Vec<f64>, BTreeMap<String, String>),
    NoisyMax(Option<Absent>, Vec<f64>),
    Deterministic(Vec<String>),
    Gaussian(Vec<Regression>),
    Tied(String),
    Decision(()),
}

#[derive(Deserialize)]
struct Term {
    name: String,
    parents: Vec<String>,
    values: Vec<f64>,
    weight: f64,
}

#[pyfunction]
pub(crate) fn build(
    py: Python<'_>,
    title: &str,
    nodes: &Bound<'_, PyAny>,
    utilities: &Bound<'_, PyAny>,
) -> Result<Network> {
    let nodes: Vec<Node> = pythonize::depythonize(nodes)?;
    let utilities: Vec<Term> = pythonize::depythonize(utilities)?;
    let of_utilities = utilities.iter().flat_map(|term| &term.parents);
    let parents =
        BTreeSet::from_iter(nodes.iter().flat_map(|node| &node.parents).chain(of_utilities));
    if let Some(term) = utilities.iter().find(|term| parents.contains(&term.name)) {
        return Err(Error::UtilityAsParent { name: term.name.clone() }.into());
    }
    let mut net = Builder::default();
    net.set_title(title);
    for node in &nodes {
        match node.dimension {
            Some(dimension) => net.declare_continuous(&node.name, dimension)?,
            None => net.declare(&node.name, &node.states)?,
        };
    }
    // A tie needs its original's parameters, so ties come last.
    let mut nodes = Vec::from_iter(nodes.into_iter().enumerate());
    nodes.sort_by_key(|(_, node)| matches!(node.cpd, Kind::Tied(_)));
    let mut notes = Vec::new();
    for (v, node) in nodes {
        define(&mut net, v, node, &mut notes)?;
    }
    for Term { name, parents, values, weight } in utilities {
        let mut utility = Utility::new(name, &find_all(&net, &parents)?, values);
        utility.weight = weight;
        net.utility(utility)?;
    }
    warn(py, notes)?;
    Ok(Network::new(net.build_model()?))
}

fn find_all(net: &Variables, names: &[String]) -> Result<Vec<usize>> {
    names.iter().map(|name| Ok(net.variable(name)?)).collect()
}

/// Each variable has its name and states, and each factor its variables and weights.
#[pyfunction]
pub(crate) fn build_markov(
    title: &str,
    variables: Vec<(String, Vec<String>)>,
    factors: Vec<(Vec<String>, Vec<f64>)>,
) -> Result<Network> {
    let mut net = MarkovNetwork::builder();
    net.set_title(title);
    for (name, states) in &variables {
        net.declare(name, states)?;
    }
    for (names, weights) in factors {
        let scope = find_all(&net, &names)?;
        net.factor(&scope, weights)?;
    }
    Ok(Network::new(net.build()?))
}

fn define(net: &mut Builder, v: usize, node: Node, notes: &mut Vec<String>) -> Result<()> {
    let parents = find_all(net, &node.parents)?;
    let (discrete, continuous): (Vec<usize>, Vec<usize>) =
        parents.iter().partition(|&&p| net.is_discrete(p));
    let shape = Vec::from_iter(discrete.iter().map(|&p| net.states(p).len()));
    let states = node.states.len();
    let variable = || node.name.clone();
    let unsound = |fault| Fault::from(Error::Table { variable: variable(), fault });
    match node.cpd {
        Kind::Table(values) => net.table(v, &parents, values)?,
        Kind::Decision(()) => net.set_decision(v, &parents)?,
        Kind::Tied(original) => net.tie(v, &parents, net.variable(&original)?)?,
        Kind::NoisyOr(leak, links, present) => {
            for name in present.keys() {
                net.variable(name)?;
            }
            let mut ends = Vec::new();
            for &member in [v].iter().chain(&parents) {
                ends.push(absent_end(net, member, &present, notes)?);
            }
            let mut gate = NoisyMax::or(leak, &links).map_err(unsound)?;
            gate.orient(ends[0], ends[1..].iter().copied()).map_err(unsound)?;
            net.cpd(v, &parents, gate)?;
        }
        Kind::NoisyMax(absent, effects) => {
            let absent = absent.or(Absent::of(net.states(v).iter())).unwrap_or_else(|| {
                let first = &net.states(v)[0];
                notes.push(format!(
                    "took `{first}` as the weakest state of `{}`; `absent` says which end is",
                    node.name
                ));
                Absent::First
            });
            net.cpd(v, &parents, NoisyMax::new(states, &shape, absent, effects).map_err(unsound)?)?;
        }
        Kind::Deterministic(outcomes) => {
            let outcomes = outcomes.iter().map(|name| Ok(net.state(v, name)?));
            let function =
                Deterministic::new(states, &shape, outcomes.collect::<Result<Vec<_>>>()?);
            net.cpd(v, &parents, function.map_err(unsound)?)?;
        }
        Kind::Gaussian(regressions) => {
            let inputs = Vec::from_iter(continuous.iter().map(|&p| net.dimension(p)));
            let gaussian = Gaussian::new(&inputs, &shape, regressions);
            net.cpd(
                v,
                &parents,
                gaussian.map_err(|fault| Error::Gaussian { variable: variable(), fault })?,
            )?;
        }
    }
    Ok(())
}

/// Which state of a noisy-OR's variable or parent is off: as the user says, or its names show, or else the first.
fn absent_end(
    net: &Builder,
    variable: usize,
    present: &BTreeMap<String, String>,
    notes: &mut Vec<String>,
) -> Result<Absent> {
    let name = &net.names()[variable];
    let states = net.states(variable);
    if let Some(state) = present.get(name) {
        return Ok(if net.state(variable, state)? == 0 { Absent::Last } else { Absent::First });
    }
    let named = Absent::of(states.iter());
    if named.is_none() && states.len() == 2 {
        let second = &states[1];
        notes.push(format!(
            "took `{name}={second}` as present in a noisy-OR; `present` says which state is"
        ));
    }
    Ok(named.unwrap_or(Absent::First))
}
