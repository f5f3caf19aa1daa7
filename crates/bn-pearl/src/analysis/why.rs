//! What a target's posterior would be without each finding, and which findings conflict.

use super::{about, affordable, check_engine};
use crate::plan::probe::Probe;
use crate::request::{Goal, Request};
use crate::{Beliefs, Error, Evidence, Network, Options, Query};

/// What each finding does to a target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Influences {
    /// The target's posterior given all the findings.
    pub posterior: Marginal,
    /// One for each variable that has a finding, those that move the target most first.
    pub findings: Vec<Influence>,
    /// Jensen's measure, log(Π P(finding) / P(findings)). Findings that fit together make it negative.
    pub conflict: f64,
}

impl Influences {
    /// The variables whose findings the others make less than half as likely.
    pub fn conflicting(&self) -> impl Iterator<Item = usize> {
        let conflicts = |each: &&Influence| each.conflict > Some(std::f64::consts::LN_2);
        self.findings.iter().filter(conflicts).map(|each| each.variable)
    }
}

/// What the findings about one variable do.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Influence {
    /// The variable.
    pub variable: usize,
    /// The target's posterior with them withdrawn. There is none if a Gaussian variable needs them.
    pub without: Option<Marginal>,
    /// How far they move the target: the total variation distance or, for a Gaussian target, the
    /// largest change of a mean in standard deviations.
    pub shift: Option<f64>,
    /// log(P(finding) / P(finding | the others)), which is positive if the others speak against it.
    /// An intervention has none.
    pub conflict: Option<f64>,
}

/// One variable's distribution.
#[derive(Clone, Debug, PartialEq)]
pub enum Marginal {
    /// The probability of each state.
    Discrete(Vec<f64>),
    /// A normal distribution.
    Gaussian {
        /// One for each component.
        mean: Vec<f64>,
        /// Row by row.
        covariance: Vec<f64>,
    },
}

impl Marginal {
    fn of(beliefs: &Beliefs, variable: usize) -> Self {
        let [mean, covariance] = [beliefs.mean(variable), beliefs.covariance(variable)]
            .map(|numbers| numbers.unwrap_or_default().to_vec());
        beliefs
            .marginal(variable)
            .map_or(Self::Gaussian { mean, covariance }, |p| Self::Discrete(p.into()))
    }

    fn shift(&self, to: &Self) -> f64 {
        let (Self::Discrete(from) | Self::Gaussian { mean: from, .. }) = self;
        let (Self::Discrete(to) | Self::Gaussian { mean: to, .. }) = to;
        let changes = from.iter().zip(to).map(|(from, to)| (to - from).abs());
        match self {
            Self::Discrete(_) => changes.sum::<f64>() / 2.0,
            Self::Gaussian { covariance, .. } => {
                let spreads = covariance.iter().step_by(from.len() + 1).map(|x| x.sqrt());
                // An observed target's 0 / 0 is passed over.
                changes.zip(spreads).map(|(change, spread)| change / spread).fold(0.0, f64::max)
            }
        }
    }
}

/// The target's posterior without a finding, and log P(the finding | the others).
type Withdrawn = (Marginal, f64);

pub(crate) fn why(
    net: &Network,
    evidence: &Evidence,
    target: usize,
    options: &Options,
) -> Result<Influences, Error> {
    check_engine(options)?;
    let options = &about(&[target], options);
    let beliefs = net.query_with(evidence, options)?;
    let (posterior, log_likelihood) = (Marginal::of(&beliefs, target), beliefs.log_likelihood());
    let mut counts = vec![0; net.len()];
    evidence.likelihoods().for_each(|(variable, _)| counts[variable] += 1);
    (0..net.len()).for_each(|v| counts[v] += usize::from(evidence.is_known(v)));
    let variables = Vec::from_iter((0..net.len()).filter(|&v| counts[v] > 0));

    let mut withdrawn = vec![None; net.len()];
    if let Some(weights) = beliefs.marginal(target).filter(|_| !net.has_continuous()) {
        let is_simple = |&v: &usize| counts[v] == 1 && !evidence.is_intervened(v);
        let simple = Vec::from_iter(variables.iter().copied().filter(is_simple));
        let found = affordable(all_at_once(net, evidence, &simple, (target, weights), options))?;
        found.into_iter().flatten().for_each(|(v, found)| withdrawn[v] = Some(found));
    }
    let priors = log_priors(net, evidence, &variables, options)?;
    let influence = |(&variable, &prior): (&usize, &f64)| {
        let found = match withdrawn[variable].take() {
            None => alone(net, evidence, variable, options)?
                .map(|rest| (Marginal::of(&rest, target), log_likelihood - rest.log_likelihood())),
            found => found,
        };
        let (without, given_others) = found.unzip();
        let conflict = given_others.filter(|_| !evidence.is_intervened(variable));
        let shift = without.as_ref().map(|without| without.shift(&posterior));
        Ok(Influence { variable, without, shift, conflict: conflict.map(|log| prior - log) })
    };
    let mut findings =
        variables.iter().zip(&priors).map(influence).collect::<Result<Vec<_>, Error>>()?;
    findings.sort_by(|a, b| b.shift.unwrap_or(-1.0).total_cmp(&a.shift.unwrap_or(-1.0)));
    let conflict = priors.iter().fold(0.0, |sum, prior| sum + prior) - log_likelihood;
    Ok(Influences { posterior, findings, conflict })
}

fn alone(
    net: &Network,
    evidence: &Evidence,
    variable: usize,
    options: &Options,
) -> Result<Option<Beliefs>, Error> {
    let mut rest = evidence.clone();
    rest.withdraw(variable);
    match net.query_with(&rest, options) {
        // Lifting an intervention can make the other findings impossible.
        Err(Error::HiddenParent { .. } | Error::Impossible { .. }) => Ok(None),
        result => result.map(Some),
    }
}

/// Takes each finding for a likelihood. The derivatives by its weights add up to the probability
/// of the other findings (Darwiche 2003), so one pass for each state of the target withdraws them
/// all. It gives nothing if a query for each finding is cheaper.
fn all_at_once(
    net: &Network,
    evidence: &Evidence,
    variables: &[usize],
    (target, weights): (usize, &[f64]),
    options: &Options,
) -> Result<Vec<(usize, Withdrawn)>, Error> {
    /// Planning for one variable, in products.
    const PLANNING: f64 = 2000.0;
    let runs = weights.len() + 1;
    let mut softened = evidence.clone();
    for &variable in variables {
        if let Some(state) = evidence.get(variable) {
            softened.withdraw(variable);
            let states = 0..net.state_counts()[variable];
            softened
                .add_likelihood(variable, Vec::from_iter(states.map(|s| f64::from(s == state))));
        }
    }
    if variables.len() < 2 || softened.is_known(target) {
        return Ok(Vec::new());
    }
    let request = Request::new(net, &softened, options)?;
    let mut probe = Probe::new(Request { goal: Goal::Likelihoods, ..request }, target, runs)?;
    let each = net.estimate(evidence, options)?.entries + PLANNING * net.len() as f64;
    if probe.work * runs as f64 > each * variables.len() as f64 {
        return Ok(Vec::new());
    }
    let whole = probe.gradient(|_| true)?;
    let part = |(state, &share)| probe.part(|s| s == state, share, &whole);
    let parts = weights.iter().enumerate().map(part).collect::<Result<Vec<_>, _>>()?;
    // The engine divides each likelihood by its largest weight.
    let mut scales = vec![1.0; net.len()];
    softened.likelihoods().for_each(|(v, all)| scales[v] = all.iter().copied().fold(0.0, f64::max));
    let wanted = probe.owners.iter().filter(|owner| variables.binary_search(&owner.0).is_ok());
    let found = wanted.map(|(variable, entries)| {
        let sum = |part: &Vec<f64>| part[entries.clone()].iter().sum::<f64>().max(0.0);
        let total = parts.iter().map(sum).sum::<f64>();
        let without = Marginal::Discrete(parts.iter().map(|part| sum(part) / total).collect());
        (*variable, (without, scales[*variable].ln() - total.ln()))
    });
    Ok(found.collect())
}

/// log P(finding) for each variable, given only the interventions. A Gaussian finding is given the
/// discrete ones too, since it may need them.
fn log_priors(
    net: &Network,
    evidence: &Evidence,
    variables: &[usize],
    options: &Options,
) -> Result<Vec<f64>, Error> {
    let mut forced = Evidence::new();
    let is_forced = |&v: &usize| evidence.is_intervened(v);
    variables.iter().filter(|v| is_forced(v)).for_each(|&v| adopt(&mut forced, evidence, v));
    let discrete = Vec::from_iter(variables.iter().copied().filter(|&v| net.dimension(v) == 0));
    let together = affordable(net.query_with(&forced, &about(&discrete, options)))?;
    let mut is_weighted = vec![false; net.len()];
    evidence.likelihoods().for_each(|(variable, _)| is_weighted[variable] = true);
    let nothing = &about(&[], options);
    let mut switches = forced.clone();
    evidence.iter().for_each(|(v, _)| adopt(&mut switches, evidence, v));
    let base = if net.has_continuous() {
        net.query_with(&switches, nothing)?.log_likelihood()
    } else {
        0.0
    };
    let prior = |&v: &usize| {
        let marginal = together.as_ref().and_then(|together| together.marginal(v));
        if let Some((marginal, state)) = marginal.zip(evidence.get(v))
            && marginal[state].is_normal()
            && !is_weighted[v]
        {
            return Ok(marginal[state].ln());
        }
        let (mut one, base) =
            if net.dimension(v) == 0 { (forced.clone(), 0.0) } else { (switches.clone(), base) };
        adopt(&mut one, evidence, v);
        evidence.likelihoods().filter(|l| l.0 == v).for_each(|(_, all)| one.add_likelihood(v, all));
        Ok(net.query_with(&one, nothing)?.log_likelihood() - base)
    };
    variables.iter().map(prior).collect()
}

/// Copies the state or the value of `variable`.
fn adopt(to: &mut Evidence, from: &Evidence, variable: usize) {
    match (from.get(variable), from.value(variable), from.is_intervened(variable)) {
        (Some(state), _, false) => to.observe(variable, state),
        (Some(state), _, true) => to.intervene(variable, state),
        (_, Some(value), false) => to.observe_value(variable, value),
        (_, Some(value), true) => to.intervene_value(variable, value),
        _ => {}
    }
}
