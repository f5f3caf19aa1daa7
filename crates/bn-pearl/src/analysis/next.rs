//! The mutual information of a target with every other variable.

use std::f64::consts::LN_2;

use super::relevance::Relevance;
use super::{about, affordable, check_engine};
use crate::plan::probe::Probe;
use crate::request::Request;
use crate::{Beliefs, Engine, Error, Evidence, Gaussian, Network, Options, Query, Regression};

/// How much each unobserved variable would tell about a target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Information {
    /// The entropy of a discrete target in bits, which is the most that can be learned.
    pub entropy: Option<f64>,
    /// Each variable with its mutual information in bits, the largest first.
    pub bits: Vec<(usize, f64)>,
    /// The Gaussian variables that depend on a discrete target. Their information has no closed form.
    pub left_out: Vec<usize>,
}

impl Information {
    /// Each variable with its bits per unit of `cost`, the largest first. Costs must be positive.
    pub fn per_cost(&self, cost: impl Fn(usize) -> f64) -> Result<Vec<(usize, f64)>, Error> {
        let value = |&(variable, bits): &(usize, f64)| match cost(variable) {
            cost @ 1e-100..=1e100 => Ok((variable, bits / cost)),
            _ => Err(Error::Setting("a cost must be a positive number, from 1e-100 to 1e100")),
        };
        self.bits.iter().map(value).collect::<Result<_, _>>().map(ranked)
    }
}

fn ranked(mut values: Vec<(usize, f64)>) -> Vec<(usize, f64)> {
    values.sort_by(|a, b| b.1.total_cmp(&a.1));
    values
}

pub(crate) fn next(
    net: &Network,
    evidence: &Evidence,
    target: usize,
    options: &Options,
) -> Result<Information, Error> {
    check_engine(options)?;
    let own = net.query_with(evidence, &about(&[target], options))?;
    let mut others = Relevance::new(net, evidence, target).connected;
    others.retain(|&v| v != target);
    let is_mixture = |v: &mut usize| net.dimension(target) == 0 && net.dimension(*v) > 0;
    let left_out = Vec::from_iter(others.extract_if(.., is_mixture));
    let (options, mut nats) = (&about(&others, options), vec![0.0; net.len()]);
    match own.marginal(target) {
        _ if others.is_empty() => {}
        Some(weights) => {
            let given = given_each_state(net, evidence, target, weights, options)?;
            others.iter().for_each(|&v| nats[v] = divergence(&given, v));
        }
        None => {
            // A covariance does not depend on the value that is observed.
            let mut more = evidence.clone();
            more.observe_value(target, own.mean(target).unwrap_or_default());
            let (before, after) =
                (net.query_with(evidence, options)?, net.query_with(&more, options)?);
            for &v in &others {
                nats[v] = log_spread(&before, v)? - log_spread(&after, v)?;
            }
        }
    }
    let open = (0..net.len()).filter(|&v| v != target && !evidence.is_known(v));
    let open = open.filter(|v| left_out.binary_search(v).is_err());
    let entropy = |all: &[f64]| all.iter().filter(|&&p| p > 0.0).fold(0.0, |h, p| h - p * p.log2());
    Ok(Information {
        entropy: own.marginal(target).map(entropy),
        bits: ranked(open.map(|v| (v, if nats[v] > 0.0 { nats[v] / LN_2 } else { 0.0 })).collect()),
        left_out,
    })
}

/// The probability of each possible state of the target, with the beliefs given that state.
fn given_each_state(
    net: &Network,
    evidence: &Evidence,
    target: usize,
    weights: &[f64],
    options: &Options,
) -> Result<Vec<(f64, Beliefs)>, Error> {
    let states = || weights.iter().copied().enumerate().filter(|state| state.1 > 0.0);
    // One plan serves every state, unless Pearl's engine needs none.
    let shared = || {
        let request = Request::new(net, evidence, options)?;
        let mut probe = Probe::new(request, target, states().count())?;
        states().map(|(state, p)| Ok((p, probe.beliefs(|s| s == state)?))).collect()
    };
    let is_forest = net.dag().edge_count() < net.len();
    let is_planless = net.has_continuous()
        || is_forest && net.estimate(evidence, options)?.engine == Engine::Polytree;
    if !is_planless && let Some(given) = affordable(shared())? {
        return Ok(given);
    }
    let mut more = evidence.clone();
    let query = |(state, p)| {
        more.observe(target, state);
        Ok((p, net.query_with(&more, options)?))
    };
    states().map(query).collect()
}

/// How far, on average, the marginal of `variable` given a state is from their mixture.
fn divergence(given: &[(f64, Beliefs)], variable: usize) -> f64 {
    let rows = || given.iter().filter_map(|(p, beliefs)| Some((p, beliefs.marginal(variable)?)));
    let of_state = |state: usize| {
        let mixed = rows().map(|(p, row)| p * row[state]).sum::<f64>();
        let cells = rows().filter(|(p, row)| *p * row[state] > 0.0);
        cells.map(|(p, row)| p * row[state] * (row[state].ln() - mixed.ln())).sum::<f64>()
    };
    (0..rows().next().map_or(0, |(_, row)| row.len())).map(of_state).sum()
}

/// Half the logarithm of the determinant of a Gaussian variable's covariance.
fn log_spread(beliefs: &Beliefs, variable: usize) -> Result<f64, Error> {
    let Some((mean, covariance)) = beliefs.mean(variable).zip(beliefs.covariance(variable)) else {
        return Ok(0.0);
    };
    let (intercept, covariance) = (mean.into(), covariance.into());
    let normal = Gaussian::new(&[], &[], [Regression { intercept, weights: vec![], covariance }]);
    let normal = normal.map_err(|_| Error::Overflow)?;
    Ok(normal.cholesky(0).iter().step_by(mean.len() + 1).map(|root| root.ln()).sum())
}
