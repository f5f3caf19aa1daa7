//! The answers to some scenarios, as the lines of a table and as JSON.

use bn_net::Model;
use bn_pearl::Beliefs;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::Scenario;
use crate::numbers::NumberFormat;
use crate::report::{Either, Map, Moments, all_findings, log_total_name};

/// It serialises as `scenarios: {NAME: {findings, log_likelihood, marginals}}`, with `log_partition`
/// for a Markov network, and `expected_utility` too for an influence diagram.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScenarioReport {
    pub(super) model: Model,
    /// The variables that are reported.
    pub targets: Vec<usize>,
    /// One for each column.
    pub outcomes: Vec<Outcome>,
}

/// The answer to one scenario.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// With the common findings among its own.
    pub scenario: Scenario,
    /// The targets' posteriors.
    pub beliefs: Beliefs,
    /// That of an influence diagram's best strategy.
    pub expected_utility: Option<f64>,
}

/// One number under each scenario.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// The variable that it is about. The expected utility has none.
    pub variable: Option<usize>,
    /// A state, or what is said of a Gaussian.
    pub name: String,
    /// Whether the numbers are probabilities.
    pub is_probability: bool,
    /// By scenario.
    pub values: Vec<f64>,
    /// The same for people. All probabilities share one format, and so do all other numbers.
    pub texts: Vec<String>,
}

impl Line {
    /// How far a scenario differs from the first.
    fn gap(&self) -> f64 {
        self.values.iter().map(|value| (value - self.values[0]).abs()).fold(0.0, f64::max)
    }
}

impl ScenarioReport {
    /// What is known in one scenario, as in `Rain=yes` and `do(Sprinkler=on)`.
    pub fn findings(&self, outcome: &Outcome) -> Vec<String> {
        all_findings(&self.model, &outcome.scenario.evidence)
    }

    /// A line for each state of each target, or for a Gaussian's mean and standard deviation, and
    /// then one for any expected utility.
    pub fn lines(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut add = |variable, name, is_probability, of: &dyn Fn(&Outcome) -> Option<f64>| {
            if let Some(values) = self.outcomes.iter().map(of).collect() {
                lines.push(Line { variable, name, is_probability, values, texts: Vec::new() });
            }
        };
        for &v in &self.targets {
            for (state, name) in self.model.states(v).iter().enumerate() {
                add(Some(v), name.into(), true, &|own| Some(own.beliefs.marginal(v)?[state]));
            }
            let dimension = self.model.dimension(v);
            for (at, component) in self.model.component_names(v).enumerate() {
                let of = if dimension == 1 { String::new() } else { format!(" of {component}") };
                add(Some(v), format!("mean{of}"), false, &|own| Some(own.beliefs.mean(v)?[at]));
                let deviation =
                    |own: &Outcome| Some(own.beliefs.covariance(v)?[at * (dimension + 1)].sqrt());
                add(Some(v), format!("sd{of}"), false, &deviation);
            }
        }
        add(None, "expected".into(), false, &|own| own.expected_utility);
        for is_probability in [true, false] {
            let alike = lines.iter().filter(|line| line.is_probability == is_probability);
            let gap = alike.clone().map(Line::gap).fold(0.0, f64::max);
            let values = alike.flat_map(|line| line.values.iter().copied());
            let format = NumberFormat::showing(values, gap);
            for line in lines.iter_mut().filter(|line| line.is_probability == is_probability) {
                line.texts = line.values.iter().map(|&value| format.text(value)).collect();
            }
        }
        lines
    }
}

impl Serialize for ScenarioReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let columns =
            self.outcomes.iter().map(|outcome| (&outcome.scenario.name, Column(self, outcome)));
        serializer.collect_map([("scenarios", Map(columns))])
    }
}

struct Column<'a>(&'a ScenarioReport, &'a Outcome);

impl Serialize for Column<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(report, outcome) = self;
        let (model, beliefs) = (&report.model, &outcome.beliefs);
        let marginal = |v: usize| match beliefs.marginal(v) {
            Some(marginal) => Some(Either::Discrete(Map(model.states(v).iter().zip(marginal)))),
            None => {
                Some(Either::Continuous(Moments::new(beliefs.mean(v)?, beliefs.covariance(v)?)))
            }
        };
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("findings", &report.findings(outcome))?;
        map.serialize_entry(log_total_name(model), &beliefs.log_likelihood())?;
        map.serialize_entry(
            "marginals",
            &Map(report.targets.iter().map(|&v| (model.name(v), marginal(v)))),
        )?;
        if let Some(expected_utility) = outcome.expected_utility {
            map.serialize_entry("expected_utility", &expected_utility)?;
        }
        map.end()
    }
}
