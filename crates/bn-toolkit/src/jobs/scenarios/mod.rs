//! Posteriors under a few named sets of findings and interventions, side by side.
//!
//! ```
//! use bn_toolkit::scenarios::{Scenario, compare};
//! use bn_toolkit::{Evidence, Network, pearl::Options};
//!
//! let mut net = Network::builder();
//! let flu = net.node("Flu", &["no", "yes"], &[], [0.9, 0.1])?;
//! net.node("Fever", &["no", "yes"], &[flu], [1.0, 0.0, 0.25, 0.75])?;
//! let net = net.build()?;
//!
//! let scenarios = [Scenario::parse("Seen: Fever=yes", &net)?, Scenario::parse("do(Fever=yes)", &net)?];
//! let report = compare(&net, &Evidence::new(), &scenarios, &Options::default())?;
//! let has_flu = report.outcomes.iter().map(|outcome| outcome.beliefs.marginal(flu).unwrap()[1]);
//! assert_eq!(Vec::from_iter(has_flu), [0.1, 1.0, 0.1]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod reading;
mod report;

use bn_net::{Evidence, Model};
use bn_pearl::{Options, Query, Strategy};

pub use self::report::{Line, Outcome, ScenarioReport};
use crate::guess;
use crate::report::reported;

/// More columns than this are not read side by side.
const MOST_SCENARIOS: usize = 50;

const BASELINE: &str = "baseline";

/// Some findings and interventions, with a name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    /// The heading of its column.
    pub name: String,
    /// What it says of a variable replaces what the common findings say.
    pub evidence: Evidence,
}

/// Why there is no comparison.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("two scenarios are named `{0}`")]
    Repeated(String),
    #[error(
        "there is room for {MOST_SCENARIOS} scenarios side by side; `predict` answers a table of any length"
    )]
    TooMany,
    #[error("in the scenario `{scenario}`: {cause}")]
    Inference { scenario: String, cause: Box<bn_pearl::Error> },
    #[error(transparent)]
    Finding(#[from] bn_io::Error),
    #[error(transparent)]
    Table(#[from] crate::predict::Error),
}

/// Answers each scenario on top of the `common` findings. Those alone come first, as `baseline`,
/// unless a scenario has that name or adds nothing.
///
/// Without targets, it covers each variable that some scenario leaves unknown. An influence diagram
/// follows each scenario's own best strategy.
pub fn compare(
    model: impl Into<Model>,
    common: &Evidence,
    scenarios: &[Scenario],
    options: &Options,
) -> Result<ScenarioReport, Error> {
    let model = model.into();
    if scenarios.len() > MOST_SCENARIOS {
        return Err(Error::TooMany);
    }
    let mut columns = Vec::new();
    if !scenarios
        .iter()
        .any(|own| own.evidence.is_empty() || own.name.eq_ignore_ascii_case(BASELINE))
    {
        columns.push(Scenario { name: BASELINE.into(), evidence: common.clone() });
    }
    for Scenario { name, evidence } in scenarios {
        if columns.iter().any(|earlier| earlier.name == *name) {
            return Err(Error::Repeated(name.clone()));
        }
        columns.push(Scenario { name: name.clone(), evidence: on_top_of(common, evidence) });
    }
    let is_always_known = |&v: &usize| columns.iter().all(|own| own.evidence.is_known(v));
    let unknown = || (0..model.len()).filter(|v| !is_always_known(v)).collect();
    let options =
        Options { targets: options.targets.clone().or_else(|| Some(unknown())), ..options.clone() };
    let mut outcomes = Vec::new();
    for scenario in columns {
        let name = scenario.name.clone();
        let outcome = answer(&model, scenario, &options);
        outcomes.push(
            outcome.map_err(|cause| Error::Inference { scenario: name, cause: cause.into() })?,
        );
    }
    let targets = reported(model.len(), options.targets.as_deref(), |_| false);
    Ok(ScenarioReport { model, targets, outcomes })
}

fn answer(
    model: &Model,
    scenario: Scenario,
    options: &Options,
) -> Result<Outcome, bn_pearl::Error> {
    let evidence = &scenario.evidence;
    let Some(diagram) = model.diagram() else {
        let beliefs =
            model.query_with(evidence, options).map_err(guess::explained(model, evidence))?;
        return Ok(Outcome { scenario, beliefs, expected_utility: None });
    };
    let strategy = Strategy::best(diagram, evidence, options)?;
    let beliefs = strategy.network()?.query_with(evidence, options)?;
    Ok(Outcome { scenario, beliefs, expected_utility: Some(strategy.expected_utility()) })
}

/// `own`, and what is `common` about the variables that it says nothing of.
fn on_top_of(common: &Evidence, own: &Evidence) -> Evidence {
    let is_open = |v: usize| !own.is_known(v) && own.likelihoods().all(|(other, _)| other != v);
    let mut all = own.clone();
    for (variable, state) in common.iter().filter(|&(v, _)| is_open(v)) {
        if common.is_intervened(variable) {
            all.intervene(variable, state);
        } else {
            all.observe(variable, state);
        }
    }
    for (variable, value) in common.values().filter(|&(v, _)| is_open(v)) {
        if common.is_intervened(variable) {
            all.intervene_value(variable, value);
        } else {
            all.observe_value(variable, value);
        }
    }
    for (variable, weights) in common.likelihoods().filter(|&(v, _)| is_open(v)) {
        all.add_likelihood(variable, weights);
    }
    all
}
