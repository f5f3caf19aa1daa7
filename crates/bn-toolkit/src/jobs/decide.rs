//! The questions that only an influence diagram answers, each with its [report](crate::report).

use bn_net::{Evidence, InfluenceDiagram, Model};
use bn_pearl::{Error, InformationValue, Options, Strategy, Thresholds};

use crate::report::{StrategyReport, ThresholdReport, ValueReport};

/// The diagram, or a refusal that says what the model is.
pub fn diagram(model: &Model) -> Result<&InfluenceDiagram, Error> {
    match model {
        Model::Decision(diagram) => Ok(diagram),
        Model::Dynamic(_) => Err(Error::NoWindow),
        _ => Err(Error::NoDecisions { model: model.description() }),
    }
}

/// The best strategy, with all that follows from it.
pub fn strategy(
    model: impl Into<Model>,
    evidence: &Evidence,
    options: &Options,
) -> Result<StrategyReport, Error> {
    StrategyReport::of(Strategy::best(diagram(&model.into())?, evidence, options)?, options)
}

/// What observing each variable before `decision` would gain. `costs` are in units of utility, and
/// a variable that is not among them is free.
pub fn value_of_information(
    model: impl Into<Model>,
    evidence: &Evidence,
    decision: usize,
    costs: &[(usize, f64)],
    options: &Options,
) -> Result<ValueReport, Error> {
    let diagram = diagram(&model.into())?.clone();
    let mut cost_of = vec![0.0; diagram.len()];
    for &(variable, cost) in costs {
        if !cost.is_finite() {
            return Err(Error::Setting("a cost must be a finite number"));
        }
        *cost_of.get_mut(variable).ok_or(Error::Target(variable))? = cost;
    }
    let value = InformationValue::before(&diagram, evidence, decision, options)?;
    let mut net_gains = None;
    if !costs.is_empty() {
        let mut gains = Vec::from_iter(value.gains.iter().map(|&(v, gain)| (v, gain - cost_of[v])));
        gains.sort_by(|a, b| b.1.total_cmp(&a.1));
        net_gains = Some(gains);
    }
    Ok(ValueReport { diagram, decision, value, net_gains })
}

/// The parameter values at which the first open decision changes. If that `decision` is named, it
/// is checked.
pub fn thresholds(
    model: impl Into<Model>,
    evidence: &Evidence,
    decision: Option<usize>,
    options: &Options,
) -> Result<ThresholdReport, Error> {
    let diagram = diagram(&model.into())?.clone();
    let first = Strategy::order_of(&diagram).into_iter().find(|&own| !evidence.is_known(own));
    if decision.is_some() && decision != first {
        return Err(Error::Setting(
            "thresholds are found for the first open decision; to study a later one, say which options were taken before it",
        ));
    }
    let thresholds = Thresholds::find(&diagram, evidence, options)?;
    Ok(ThresholdReport { diagram, thresholds })
}
