//! What to observe next, why a posterior is what it is, and how much it rests on each parameter.

use bn_net::{Evidence, Model, Network, Variables};
use bn_pearl::{Derivative, Influences, Information, Marginal, ParameterRow, Sensitivity};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::gaussian::Moments;
use super::{Either, Map};

/// It serialises as `target`, `entropy`, `information: {VARIABLE: bits}`, `left_out` and, with costs,
/// `per_cost` likewise. The largest come first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NextReport {
    pub(crate) model: Model,
    pub(crate) target: usize,
    /// The engine's own result.
    pub information: Information,
    /// The bits per unit of cost, if any cost was given.
    pub per_cost: Option<Vec<(usize, f64)>>,
}

impl Serialize for NextReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let named = |&(variable, bits): &(usize, f64)| (self.model.name(variable), bits);
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("target", self.model.name(self.target))?;
        map.serialize_entry("entropy", &self.information.entropy)?;
        map.serialize_entry("information", &Map(self.information.bits.iter().map(named)))?;
        let left_out = self.information.left_out.iter().map(|&v| self.model.name(v));
        map.serialize_entry("left_out", &Vec::from_iter(left_out))?;
        if let Some(values) = &self.per_cost {
            map.serialize_entry("per_cost", &Map(values.iter().map(named)))?;
        }
        map.end()
    }
}

/// It serialises as `target`, `posterior`, `conflicting`, `total_conflict`, and `without`, `shift` and `conflict`
/// by observed variable. Those that move the target most come first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WhyReport {
    pub(crate) model: Model,
    pub(crate) target: usize,
    /// The engine's own result.
    pub influences: Influences,
}

impl WhyReport {
    fn named<'s>(&'s self, marginal: &'s Marginal) -> impl Serialize + 's {
        match marginal {
            Marginal::Discrete(p) => {
                Either::Discrete(Map(self.model.states(self.target).iter().zip(p)))
            }
            Marginal::Gaussian { mean, covariance } => {
                Either::Continuous(Moments::new(mean, covariance))
            }
        }
    }
}

impl Serialize for WhyReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Influences { posterior, findings, conflict, .. } = &self.influences;
        let all = || findings.iter().map(|each| (self.model.name(each.variable), each));
        let without =
            all().map(|(name, each)| (name, each.without.as_ref().map(|m| self.named(m))));
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("target", self.model.name(self.target))?;
        map.serialize_entry("posterior", &self.named(posterior))?;
        map.serialize_entry("without", &Map(without))?;
        map.serialize_entry("shift", &Map(all().map(|(name, each)| (name, each.shift))))?;
        map.serialize_entry("conflict", &Map(all().map(|(name, each)| (name, each.conflict))))?;
        let conflicting = self.influences.conflicting().map(|v| self.model.name(v));
        map.serialize_entry("conflicting", &Vec::from_iter(conflicting))?;
        map.serialize_entry("total_conflict", conflict)?;
        map.end()
    }
}

/// It serialises as `probability`, `derivatives: {"P(c=s | a=x, b=y)": d}`, the steepest first, and
/// the names of those in the [`ranking`](Sensitivity::ranking).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SensitivityReport {
    pub(crate) network: Network,
    /// The engine's own result.
    pub sensitivity: Sensitivity,
}

impl SensitivityReport {
    /// A parameter's name. A gate's are `P(c=s | only a=x)` and `P(c=s | leak)`.
    pub fn name(&self, of: &Derivative) -> String {
        probability_name(&self.network, of.variable, of.row, of.state)
    }
}

pub(crate) fn probability_name(
    net: &Network,
    variable: usize,
    row: ParameterRow,
    state: usize,
) -> String {
    let mut name = String::with_capacity(128);
    let write = |out: &mut String, v: usize, state: usize| {
        out.extend([net.name(v), "=", &net.states(v)[state]])
    };
    name += "P(";
    write(&mut name, variable, state);
    if row == ParameterRow::Leak || !net.parents(variable).is_empty() {
        name += " | ";
    }
    write_conditions(&mut name, net, variable, row, write);
    name + ")"
}

/// When one of a variable's distributions holds, with each parent's state as `equation` spells it.
pub(crate) fn conditions(
    net: &Network,
    variable: usize,
    row: ParameterRow,
    equation: impl Fn(usize, usize) -> String,
) -> String {
    let mut text = String::new();
    write_conditions(&mut text, net, variable, row, |out, v, state| *out += &equation(v, state));
    text
}

fn write_conditions(
    out: &mut String,
    net: &Network,
    variable: usize,
    row: ParameterRow,
    write: impl Fn(&mut String, usize, usize),
) {
    match row {
        ParameterRow::Table(row) => {
            let parents = net.parents(variable);
            let mut stride = parents.iter().map(|&p| net.state_counts()[p]).product::<usize>();
            for (at, &parent) in parents.iter().enumerate() {
                let count = net.state_counts()[parent];
                stride /= count;
                *out += if at == 0 { "" } else { ", " };
                write(out, parent, row / stride % count);
            }
        }
        ParameterRow::Cause { parent, state } => {
            *out += "only ";
            write(out, parent, state);
        }
        ParameterRow::Leak => *out += "leak",
    }
}

/// Every finding, for people.
pub(crate) fn all_findings(variables: &Variables, evidence: &Evidence) -> Vec<String> {
    (0..variables.len()).flat_map(|variable| variables.findings(evidence, variable)).collect()
}

impl Serialize for SensitivityReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let named = self.sensitivity.derivatives.iter().map(|each| (self.name(each), each.slope));
        let mut map = serializer.serialize_map(Some(3))?;
        map.serialize_entry("probability", &self.sensitivity.probability)?;
        map.serialize_entry("derivatives", &Map(named))?;
        let ranking = self.sensitivity.ranking().map(|each| self.name(each));
        map.serialize_entry("ranking", &Vec::from_iter(ranking))?;
        map.end()
    }
}
