//! The result of a validation. Its serialised form is what `bn validate` prints.

use std::fmt;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{DiscreteMetrics, GaussianMetrics, StateMetrics};
use crate::report::Map;

/// How well each target was predicted.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// All the cases of the table.
    pub rows: Count,
    /// Those without a prediction, as their findings have probability 0. They are not scored.
    pub impossible: Count,
    /// In the order in which they were asked for.
    #[serde(serialize_with = "by_name")]
    pub targets: Vec<Target>,
    /// What the user should know.
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// A variable, or one component of a vector.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// Its name.
    pub name: String,
    /// How well it was predicted.
    pub metrics: Metrics,
}

/// The metrics that suit a target's kind.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Metrics {
    /// For states.
    Discrete(DiscreteMetrics),
    /// For numbers.
    Gaussian(GaussianMetrics),
}

/// A number of cases, which weights can make fractional. A whole one is written as an integer.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Count(pub f64);

impl Report {
    pub(super) fn new(
        rows: Count,
        impossible: Count,
        targets: Vec<Target>,
        mut notes: Vec<String>,
    ) -> Self {
        if impossible.0 > 0.0 {
            notes.push(format!(
                "the network holds the findings of {impossible} of {rows} rows impossible, so those have no prediction to score"
            ));
        }
        for Target { name, metrics } in &targets {
            let blanks = Count(rows.0 - impossible.0 - metrics.rows().0);
            // Sums of fractional weights differ by their rounding.
            if blanks.0 > 1e-9 * rows.0 {
                notes
                    .push(format!("`{name}` is blank, and not scored, in {blanks} of {rows} rows"));
            }
            if let Metrics::Discrete(DiscreteMetrics { ruled_out, .. }) = metrics
                && ruled_out.0 > 0.0
            {
                notes.push(format!(
                    "the true state of `{name}` has probability 0 in {ruled_out} of {rows} rows, so its log loss is infinite"
                ));
            }
        }
        Self { rows, impossible, targets, notes }
    }
}

impl Metrics {
    /// The cases that were scored.
    pub fn rows(&self) -> Count {
        match self {
            Self::Discrete(metrics) => metrics.rows,
            Self::Gaussian(metrics) => metrics.rows,
        }
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(format!("{:.4}", self.0 + 0.0).trim_end_matches('0').trim_end_matches('.'))
    }
}

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let whole = self.0 as u64;
        if whole as f64 == self.0 {
            whole.serialize(serializer)
        } else {
            self.0.serialize(serializer)
        }
    }
}

fn by_name<S: Serializer>(targets: &[Target], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(targets.iter().map(|target| (&target.name, &target.metrics)))
}

impl DiscreteMetrics {
    fn by_state<'a, T: Serialize>(
        &'a self,
        value: impl Fn(&'a StateMetrics) -> T + Clone,
    ) -> impl Serialize {
        Map(self.states.iter().map(move |state| (&state.name, value(state))))
    }
}

impl Serialize for DiscreteMetrics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let names = self.states.iter().map(|state| &state.name);
        let confusion = self.by_state(|state| Map(names.clone().zip(&state.predicted_as)));
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("rows", &self.rows)?;
        map.serialize_entry("accuracy", &self.accuracy)?;
        map.serialize_entry("baseline_accuracy", &self.baseline_accuracy)?;
        map.serialize_entry("log_loss", &self.log_loss)?;
        map.serialize_entry("baseline_log_loss", &self.baseline_log_loss)?;
        map.serialize_entry("ruled_out", &self.ruled_out)?;
        map.serialize_entry("brier", &self.brier)?;
        map.serialize_entry("auc", &self.by_state(|state| state.auc))?;
        map.serialize_entry("confusion", &confusion)?;
        map.serialize_entry("calibration_error", &self.calibration_error)?;
        map.serialize_entry("confidence", &self.confidence)?;
        map.serialize_entry("calibration", &self.by_state(|state| &state.calibration))?;
        map.serialize_entry("roc", &self.by_state(|state| &state.roc))?;
        map.end()
    }
}
