//! A network from the nodes that `bnrs.Builder` has collected.

use bn_toolkit::net::{Builder, Error};
use bn_toolkit::pearl::{Absent, Deterministic, Gaussian, NoisyMax, Regression};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::fault::{Fault, Result};
use crate::network::Network;

#[derive(Deserialize)]
struct Node {
    name: String,
    /// Empty for a Gaussian variable.
    states: Vec<String>,
    dimension: usize,
    parents: Vec<String>,
    cpd: Kind,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Table(Vec<f64>),
    NoisyOr(f64, Vec<f64>),
    NoisyMax(Absent, Vec<f64>),
    Deterministic(Vec<String>),
    Gaussian(Vec<Regression>),
    Tied(String),
}

#[pyfunction]
pub(crate) fn build(title: &str, nodes: &Bound<'_, PyAny>) -> Result<Network> {
    let (mut net, nodes) = (Builder::default(), pythonize::depythonize::<Vec<Node>>(nodes)?);
    net.set_title(title);
    for node in &nodes {
        match node.dimension {
            0 => net.declare(&node.name, &node.states)?,
            n => net.declare_continuous(&node.name, n)?,
        };
    }
    let dimensions = Vec::from_iter(nodes.iter().map(|node| node.dimension));
    let mut nodes = Vec::from_iter(nodes.into_iter().enumerate());
    nodes.sort_by_key(|(_, node)| matches!(node.cpd, Kind::Tied(_)));
    nodes.into_iter().try_for_each(|(v, node)| define(&mut net, v, node, &dimensions))?;
    Ok(net.build()?.into())
}

fn define(net: &mut Builder, v: usize, node: Node, dimensions: &[usize]) -> Result<()> {
    let parents =
        node.parents.iter().map(|name| Ok(net.variable(name)?)).collect::<Result<Vec<_>>>()?;
    let shape = Vec::from_iter(parents.iter().map(|&p| net.states(p).len()).filter(|&n| n > 0));
    let (states, variable) = (node.states.len(), || node.name.clone());
    let unsound = |fault| Fault::from(Error::Table { variable: variable(), fault });
    match node.cpd {
        Kind::Table(values) => net.table(v, &parents, values)?,
        Kind::Tied(original) => net.tie(v, &parents, net.variable(&original)?)?,
        Kind::NoisyOr(leak, links) => {
            net.cpd(v, &parents, NoisyMax::or(leak, &links).map_err(unsound)?)?
        }
        Kind::NoisyMax(absent, effects) => {
            net.cpd(v, &parents, NoisyMax::new(states, &shape, absent, effects).map_err(unsound)?)?;
        }
        Kind::Deterministic(outcomes) => {
            let outcomes = outcomes.iter().map(|name| Ok(net.state(v, name)?));
            let function =
                Deterministic::new(states, &shape, outcomes.collect::<Result<Vec<_>>>()?);
            net.cpd(v, &parents, function.map_err(unsound)?)?;
        }
        Kind::Gaussian(regressions) => {
            let inputs = Vec::from_iter(parents.iter().map(|&p| dimensions[p]).filter(|&n| n > 0));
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
