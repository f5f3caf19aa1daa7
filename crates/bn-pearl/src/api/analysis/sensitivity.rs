//! The derivatives of one posterior probability by every parameter.

use std::ops::Range;

use super::parameters::{ParameterRow, is_ranked, parameter_rows, parameters};
use super::relevance::Relevance;
use super::{about, check_options};
use crate::lower::hybrid::posterior;
use crate::lower::{Goal, Lowered, Request, link_entry};
use crate::plan::{Probe, difference};
use crate::problem::Role;
use crate::{Cpd, Engine, Error, Evidence, Model, Network, NoisyMax, Options, Query};

/// How one posterior probability depends on the parameters.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sensitivity {
    /// The posterior probability.
    pub probability: f64,
    /// One for each parameter of a table or a gate, the steepest first. A parameter equal to 1 has
    /// none, since the rest of its row cannot vary in proportion.
    pub derivatives: Vec<Derivative>,
}

/// The derivative by one parameter, as the rest of its row varies in proportion.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Derivative {
    /// Whose parameter it is. Tied variables share theirs, which stand under the first of them.
    pub variable: usize,
    /// The distribution that it is part of.
    pub row: ParameterRow,
    /// The state whose probability it is.
    pub state: usize,
    /// Its value.
    pub value: f64,
    /// The derivative.
    pub slope: f64,
    is_ranked: bool,
}

impl Sensitivity {
    /// The derivatives that are worth reading, the steepest first. Left out are those that are zero,
    /// those by a probability of 0, and those by the larger of two probabilities that make up a row.
    pub fn ranking(&self) -> impl Iterator<Item = &Derivative> + Clone {
        self.derivatives.iter().take_while(|each| each.slope != 0.0).filter(|each| each.is_ranked)
    }
}

pub(crate) fn sensitivity(
    model: &Model,
    evidence: &Evidence,
    target: usize,
    state: usize,
    options: &Options,
) -> Result<Sensitivity, Error> {
    let Gradients { net, probability, slopes, .. } =
        &Gradients::new(model, evidence, target, state, options)?;
    let mut derivatives =
        Vec::with_capacity(net.cpds().iter().map(|cpd| parameters(cpd).len()).sum());
    let mut is_listed = vec![false; slopes.len()];
    let mut idle = Vec::new();
    for variable in net.discrete() {
        let index = net.cpd_index(variable);
        if is_listed[index] {
            continue;
        }
        is_listed[index] = true;
        if slopes[index].is_empty() {
            idle.push(variable);
        } else {
            covary(net, variable, &slopes[index], &mut derivatives);
        }
    }
    derivatives.sort_by(|a, b| b.slope.abs().total_cmp(&a.slope.abs()));
    idle.into_iter().for_each(|variable| covary(net, variable, &[], &mut derivatives));
    Ok(Sensitivity { probability: *probability, derivatives })
}

/// The derivatives by single entries, as if the rest of each row stayed as it is. They are listed by
/// distribution, and empty for one that cannot matter.
pub(super) struct Gradients {
    pub(super) net: Network,
    pub(super) probability: f64,
    /// Those of the posterior.
    pub(super) slopes: Vec<Vec<f64>>,
    /// Those of the logarithm of the findings' probability.
    pub(super) likelihood_slopes: Vec<Vec<f64>>,
}

impl Gradients {
    pub(super) fn new(
        model: &Model,
        evidence: &Evidence,
        target: usize,
        state: usize,
        options: &Options,
    ) -> Result<Self, Error> {
        check_options(options)?;
        let no_tables =
            || Error::Undirected { question: "vary a row of a conditional table".into() };
        let net = model.bayesian().ok_or_else(no_tables)?;
        net.check(&Evidence::from_iter([(target, state)]))?;
        let beliefs = net.query_with(evidence, &about(&[target], options))?;
        let marginal = beliefs.marginal(target).ok_or(Error::Target(target))?;
        let mut requisite = Relevance::new(model, evidence, target).requisite;
        requisite.retain(|&v| !parameters(net.cpd(v)).is_empty());
        let mut gradients = Self {
            net: net.clone(),
            probability: marginal[state],
            slopes: vec![Vec::new(); net.cpds().len()],
            likelihood_slopes: vec![Vec::new(); net.cpds().len()],
        };
        if !requisite.is_empty() {
            let mut request = Request::new(model, evidence, &about(&requisite, options))?;
            if net.has_continuous() {
                posterior::lower(net, evidence, Engine::Auto, &mut request)?;
            }
            request.roles[target] = Role::Probed;
            gradients.add(&request, target, state, marginal)?;
        }
        Ok(gradients)
    }

    /// Adds the derivatives by the parameters of the request's targets.
    fn add(
        &mut self,
        request: &Request,
        target: usize,
        state: usize,
        marginal: &[f64],
    ) -> Result<(), Error> {
        let Lowered { problem, owners } = request.lower(Goal::Parameters)?;
        let mut probe = Probe::new(&problem, &request.limits, target, 2)?;
        // Near certainty, the other states' probability has the more significant digits.
        let is_direct = marginal[state] <= 0.5;
        let sign = if is_direct { 1.0 } else { -1.0 };
        let kept = |s: usize| (s == state) == is_direct;
        let share = (0..marginal.len()).filter(|&s| kept(s)).map(|s| marginal[s]).sum();
        let whole = probe.gradient(|_| true)?;
        let part = probe.part(kept, share, &whole)?;
        let slope = |entry: usize| sign * difference(part[entry], share * whole[entry]);
        let mut entries = &probe.entries[..];
        for owned in owners.chunk_by(|a, b| a == b) {
            let (tables, later) = entries.split_at(owned.len());
            entries = later;
            let cpd = self.net.cpd(owned[0]);
            let index = self.net.cpd_index(owned[0]);
            add_entries(cpd, tables, slope, &mut self.slopes[index]);
            add_entries(cpd, tables, |entry| whole[entry], &mut self.likelihood_slopes[index]);
        }
        Ok(())
    }
}

/// Adds the slopes by the entries of the `tables` that stand for `cpd` to those by its parameters.
fn add_entries(
    cpd: &Cpd,
    tables: &[Range<usize>],
    slope: impl Fn(usize) -> f64,
    out: &mut Vec<f64>,
) {
    out.resize(parameters(cpd).len(), 0.0);
    if let Cpd::NoisyMax(gate) = cpd {
        return fold_links(gate, tables, slope, out);
    }
    for (out, entry) in out.iter_mut().zip(tables[0].clone()) {
        *out += slope(entry);
    }
}

/// The slope as one entry of a row rises and the rest fall in proportion, if they have any.
pub(super) fn along_row(values: &[f64], slopes: &[f64], state: usize) -> Option<f64> {
    let others = (0..values.len()).filter(|&other| other != state);
    let mass: f64 = others.clone().map(|other| values[other]).sum();
    let pull: f64 = others.map(|other| values[other] * slopes[other]).sum();
    (mass > 0.0).then(|| difference(slopes[state], pull / mass))
}

/// Adds up the slopes of a gate's chain: the leak's table, and then a link for each cause.
fn fold_links(
    gate: &NoisyMax,
    tables: &[Range<usize>],
    slope: impl Fn(usize) -> f64,
    out: &mut [f64],
) {
    let states = gate.leak().len();
    let mut out = out.iter_mut();
    for (cause, link) in gate.causes().zip(&tables[1..]) {
        for (at, out) in (0..cause.len()).zip(&mut out) {
            let entry = |before| link_entry(gate, cause.len(), before, at);
            *out += (0..states).map(|before| slope(link.start + entry(before))).sum::<f64>();
        }
    }
    out.zip(tables[0].clone()).for_each(|(out, entry)| *out += slope(entry));
}

/// Turns the slopes by single entries into those along each row's proportional changes.
/// No slopes stand for zeros.
fn covary(net: &Network, variable: usize, slopes: &[f64], out: &mut Vec<Derivative>) {
    let cpd = net.cpd(variable);
    let states = cpd.states();
    let mut after = vec![[0.0; 2]; states + 1];
    let rows = parameters(cpd).chunks(states).zip(parameter_rows(net, variable));
    for (at, (values, row)) in rows.enumerate() {
        let Some(slopes) = slopes.get(at * states..(at + 1) * states) else {
            let possible = values.iter().filter(|&&value| value > 0.0).count();
            let flat = |(state, &value)| Derivative {
                variable,
                row,
                state,
                value,
                slope: 0.0,
                is_ranked: false,
            };
            let all = values.iter().enumerate().map(flat);
            out.extend(all.filter(|each| possible > 1 || each.value == 0.0));
            continue;
        };
        // Sums from both ends give the rest of the row without cancellation.
        let add =
            |[mass, pull]: [f64; 2], s: usize| [mass + values[s], pull + values[s] * slopes[s]];
        (0..states).rev().for_each(|s| after[s] = add(after[s + 1], s));
        let mut before = [0.0; 2];
        for (state, &value) in values.iter().enumerate() {
            let [mass, pull] = [0, 1].map(|i| before[i] + after[state + 1][i]);
            if mass > 0.0 {
                let slope = difference(slopes[state], pull / mass);
                let is_ranked = is_ranked(values, state);
                out.push(Derivative { variable, row, state, value, slope, is_ranked });
            }
            before = add(before, state);
        }
    }
}
