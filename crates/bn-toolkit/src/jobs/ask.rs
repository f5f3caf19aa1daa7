//! The questions that a model of any kind answers, each with its [report](crate::report).

use bn_net::{Evidence, Model};
use bn_pearl::{Error, Options, Query, Strategy};

use crate::guess;
use crate::report::{
    MpeReport, NetworkReport, NextReport, QueryReport, SensitivityReport, WhyReport,
    strategy_followed,
};

/// Posteriors. Without targets, the report covers every unobserved variable, and with families or
/// the joint the observed ones too.
pub fn query(
    model: impl Into<Model>,
    evidence: &Evidence,
    options: &Options,
) -> Result<QueryReport, Error> {
    let model = model.into();
    if let Some(diagram) = model.diagram() {
        // A decision's family is its policy's.
        let network = Strategy::best(diagram, evidence, options)?.network()?;
        let mut report = query(network, evidence, options)?;
        report.strategy = strategy_followed(&model, options);
        return Ok(report);
    }
    let beliefs =
        model.query_with(evidence, options).map_err(guess::explained(&model, evidence))?;
    Ok(QueryReport::of(model, evidence, options, beliefs))
}

/// The likelihood of the findings alone, or a Markov network's partition function: a report with no
/// marginals, which takes one pass.
pub fn likelihood(
    model: impl Into<Model>,
    evidence: &Evidence,
    options: &Options,
) -> Result<QueryReport, Error> {
    query(model, evidence, &Options { targets: Some(Vec::new()), ..options.clone() })
}

/// The most probable states of every unobserved variable or, if `options` names targets, of those
/// with the others summed out.
pub fn mpe(
    model: impl Into<Model>,
    evidence: &Evidence,
    options: &Options,
) -> Result<MpeReport, Error> {
    let model = model.into();
    let explanation = model.mpe(evidence, options).map_err(guess::explained(&model, evidence))?;
    Ok(MpeReport::of(model, evidence, options, explanation))
}

/// What each unobserved variable would tell about `target`. One that is not among `costs` costs 1.
pub fn next(
    model: impl Into<Model>,
    evidence: &Evidence,
    target: usize,
    costs: &[(usize, f64)],
    options: &Options,
) -> Result<NextReport, Error> {
    let model = model.into();
    let information =
        model.next(evidence, target, options).map_err(guess::explained(&model, evidence))?;
    let mut per_cost = None;
    if !costs.is_empty() {
        let mut cost_of = vec![1.0; model.len()];
        for &(variable, cost) in costs {
            *cost_of.get_mut(variable).ok_or(Error::Target(variable))? = cost;
        }
        per_cost = Some(information.per_cost(|variable| cost_of[variable])?);
    }
    Ok(NextReport { model, target, information, per_cost })
}

/// The posterior of `target` with each finding withdrawn in turn.
pub fn why(
    model: impl Into<Model>,
    evidence: &Evidence,
    target: usize,
    options: &Options,
) -> Result<WhyReport, Error> {
    let model = model.into();
    let influences =
        model.why(evidence, target, options).map_err(guess::explained(&model, evidence))?;
    Ok(WhyReport { model, target, influences })
}

/// The derivatives of P(`target` = `state` | findings). A Markov network is refused, and an
/// influence diagram's best strategy is held fixed.
pub fn sensitivity(
    model: impl Into<Model>,
    evidence: &Evidence,
    target: usize,
    state: usize,
    options: &Options,
) -> Result<SensitivityReport, Error> {
    let model = model.into();
    if let Some(diagram) = model.diagram() {
        let network = Strategy::best(diagram, evidence, options)?.network()?;
        return sensitivity(network, evidence, target, state, options);
    }
    let Some(network) = model.bayesian() else {
        let question = "give derivatives by conditional probabilities".to_owned();
        return Err(Error::Undirected { question });
    };
    let sensitivity = network
        .sensitivity(evidence, target, state, options)
        .map_err(guess::explained(network, evidence))?;
    Ok(SensitivityReport { network: network.clone(), sensitivity })
}

/// A model's graph and size. It plans a query for every marginal, but does not run it.
pub fn describe(model: impl Into<Model>) -> Result<NetworkReport, Error> {
    let model = model.into();
    let asked: Model = match &model {
        Model::Decision(diagram) => diagram.network().into(),
        Model::Dynamic(net) => net.two_slices().network().into(),
        _ => model.clone(),
    };
    let estimate = asked.estimate(&Evidence::new(), &Options::default())?;
    Ok(NetworkReport::of(&model, estimate))
}

impl QueryReport {
    /// The same as [`query`].
    pub fn new(
        model: impl Into<Model>,
        evidence: &Evidence,
        options: &Options,
    ) -> Result<Self, Error> {
        query(model, evidence, options)
    }
}

impl MpeReport {
    /// The same as [`mpe`].
    pub fn new(
        model: impl Into<Model>,
        evidence: &Evidence,
        options: &Options,
    ) -> Result<Self, Error> {
        mpe(model, evidence, options)
    }
}

impl NextReport {
    /// The same as [`next`].
    pub fn new(
        model: impl Into<Model>,
        evidence: &Evidence,
        target: usize,
        costs: &[(usize, f64)],
        options: &Options,
    ) -> Result<Self, Error> {
        next(model, evidence, target, costs, options)
    }
}

impl WhyReport {
    /// The same as [`why`].
    pub fn new(
        model: impl Into<Model>,
        evidence: &Evidence,
        target: usize,
        options: &Options,
    ) -> Result<Self, Error> {
        why(model, evidence, target, options)
    }
}

impl SensitivityReport {
    /// The same as [`sensitivity`].
    pub fn new(
        model: impl Into<Model>,
        evidence: &Evidence,
        (target, state): (usize, usize),
        options: &Options,
    ) -> Result<Self, Error> {
        sensitivity(model, evidence, target, state, options)
    }
}

impl NetworkReport {
    /// The same as [`describe`].
    pub fn new(model: impl Into<Model>) -> Result<Self, Error> {
        describe(model)
    }
}
