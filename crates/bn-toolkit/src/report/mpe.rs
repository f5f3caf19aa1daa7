//! The most probable explanation.

use bn_io::UaiResult;
use bn_net::Model;
use bn_pearl::{Engine, Error, Evidence, Explanation, Options};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::gaussian::Value;
use super::{Either, Map, log_weight_name, reported};

/// The most probable states by name.
///
/// It serialises as `engine`, `exact`, `log_probability` and `assignment: {VARIABLE: STATE}`.
/// A Markov network has `log_weight` in place of `log_probability`.
/// A Gaussian variable has a number, or an array of them, in place of a state.
/// An influence diagram adds `decisions_follow`, which says what strategy its decisions follow.
/// If a search was stopped early, `exact` is false, and `log_bound` is what no states can exceed.
#[derive(Clone, Debug)]
pub struct MpeReport {
    model: Model,
    explanation: Explanation,
    variables: Vec<usize>,
    has_targets: bool,
    strategy: Option<&'static str>,
}

impl MpeReport {
    /// Names the explanation that was found for this question.
    pub fn of(
        model: impl Into<Model>,
        evidence: &Evidence,
        options: &Options,
        explanation: Explanation,
    ) -> Self {
        let model = model.into();
        let variables = reported(model.len(), options.targets.as_deref(), |v| evidence.is_known(v));
        let strategy = super::strategy_followed(&model, options);
        Self { model, explanation, variables, strategy, has_targets: options.targets.is_some() }
    }

    /// The engine that answered.
    pub fn engine(&self) -> Engine {
        self.explanation.engine()
    }

    /// What to tell a reader if the states are not proved to be the best.
    pub fn caveat(&self) -> Option<String> {
        let bound = self.explanation.log_bound()?;
        let measure = log_weight_name(&self.model).replace('_', "-");
        Some(format!(
            "the search was stopped early, so these states are not proved best; the best have a {measure} of at most {bound:.6}"
        ))
    }

    /// UAI's MMAP result if there were targets, and otherwise its MAP result.
    pub fn uai(&self) -> Result<UaiResult, Error> {
        const GAUSSIAN: &str = "a UAI result has no place for a Gaussian variable";
        let state = |v: usize| self.explanation.state(v).ok_or(Error::Setting(GAUSSIAN));
        if self.has_targets {
            let assignment = self.variables.iter().map(|&v| Ok((v, state(v)?)));
            assignment.collect::<Result<_, _>>().map(UaiResult::MarginalMap)
        } else {
            (0..self.model.len()).map(state).collect::<Result<_, _>>().map(UaiResult::MostProbable)
        }
    }

    /// The engine's own result.
    pub fn explanation(&self) -> &Explanation {
        &self.explanation
    }

    /// Each reported Gaussian variable with its most probable value.
    pub fn values(&self) -> impl Iterator<Item = (usize, &[f64])> + Clone {
        self.variables.iter().filter_map(|&v| Some((v, self.explanation.value(v)?)))
    }

    /// Each reported discrete variable with its state, in the order of the targets or of the network.
    pub fn assignment(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        let net = &self.model;
        let named =
            move |&v: &usize| Some((net.name(v), &net.states(v)[self.explanation.state(v)?]));
        self.variables.iter().filter_map(named)
    }
}

impl Serialize for MpeReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("engine", &self.engine().to_string())?;
        map.serialize_entry("exact", &self.explanation.log_bound().is_none())?;
        if let Some(strategy) = self.strategy {
            map.serialize_entry("decisions_follow", strategy)?;
        }
        map.serialize_entry(log_weight_name(&self.model), &self.explanation.log_weight())?;
        if let Some(bound) = self.explanation.log_bound() {
            map.serialize_entry("log_bound", &bound)?;
        }
        let states = self.assignment().map(|(name, state)| (name, Either::Discrete(state)));
        let values = self
            .values()
            .map(|(v, value)| (self.model.name(v), Either::Continuous(Value::from(value))));
        map.serialize_entry("assignment", &Map(states.chain(values)))?;
        map.end()
    }
}
