//! Influence diagrams, as a sequence of [`Problem`](crate::problem::Problem)s.
//!
//! The chance variables are lowered once, as a Bayesian network, to the tables of a [`Graph`]. Each
//! policy then comes from an [`expectation`] over the few tables that bear on it. [`recall`] goes
//! back from the last decision, and [`limited`] improves one policy at a time.

pub(crate) mod expectation;
mod graph;
pub(crate) mod limited;
pub(crate) mod policy;
pub(crate) mod recall;
mod term;

pub(crate) use graph::Graph;
pub use policy::Policy;
pub(crate) use term::Term;

use crate::lower::Request;
use crate::lower::hybrid::posterior;
use crate::{Engine, Error, Evidence, InfluenceDiagram, Options, Query};

/// The question about a diagram's chance variables, once its findings are known to make sense.
pub(crate) fn request(
    diagram: &InfluenceDiagram,
    evidence: &Evidence,
    options: &Options,
) -> Result<Request, Error> {
    let net = diagram.network();
    let evidence = &with_decisions_forced(diagram, evidence)?;
    check_timing(diagram, evidence)?;
    let options = Options {
        engine: Engine::Auto,
        targets: Some(net.discrete().collect()),
        families: false,
        joint: false,
        ..options.clone()
    };
    if !evidence.is_empty() {
        // No policy sees every finding, so none would notice that they are impossible.
        net.log_likelihood(evidence, &options)?;
    }
    let mut request = Request::new(&net.into(), evidence, &options)?;
    if net.has_continuous() {
        posterior::lower(net, evidence, Engine::Auto, &mut request)?;
    }
    Ok(request)
}

/// A finding about a decision says that it has been made, and tells nothing about what it observed.
fn with_decisions_forced(
    diagram: &InfluenceDiagram,
    evidence: &Evidence,
) -> Result<Evidence, Error> {
    diagram.check(evidence)?;
    let mut forced = evidence.clone();
    for (variable, state) in evidence.iter() {
        if diagram.is_decision(variable) {
            forced.intervene(variable, state);
        }
    }
    for (variable, _) in evidence.likelihoods() {
        if diagram.is_decision(variable) {
            return Err(Error::UncertainDecision { decision: diagram.name(variable).into() });
        }
    }
    Ok(forced)
}

/// Refuses a finding that depends on a decision that is still open.
pub(crate) fn check_timing(diagram: &InfluenceDiagram, evidence: &Evidence) -> Result<(), Error> {
    if evidence.is_empty() {
        return Ok(());
    }
    let net = diagram.network();
    let mut has_finding = Vec::from_iter((0..net.len()).map(|v| evidence.is_known(v)));
    for (variable, _) in evidence.likelihoods() {
        has_finding[variable] = true;
    }
    // By variable: an open decision that it depends on.
    let mut awaited = vec![None; net.len()];
    for &variable in net.dag().topological_order() {
        if diagram.is_decision(variable) {
            awaited[variable] = (!evidence.is_known(variable)).then_some(variable);
        } else if !evidence.is_intervened(variable) {
            awaited[variable] = net.parents(variable).iter().find_map(|&parent| awaited[parent]);
            if let Some(decision) = awaited[variable]
                && has_finding[variable]
            {
                let (variable, decision) = (net.name(variable).into(), net.name(decision).into());
                return Err(Error::Premature { variable, decision });
            }
        }
    }
    Ok(())
}
