//! What to observe before a decision, and how far each parameter can move before it changes.

use bn_net::InfluenceDiagram;
use bn_pearl::{InformationValue, Parameter, Switch, Threshold, Thresholds};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::analysis::probability_name;
use super::strategy::states_in_row;
use super::{Map, some_names};

/// It serialises as `target`, `expected_utility`, `value: {VARIABLE: gain}`, `left_out`,
/// `proved_best` and, with costs, `net_value` like `value`. The largest come first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ValueReport {
    pub(crate) diagram: InfluenceDiagram,
    pub(crate) decision: usize,
    /// The engine's own result.
    pub value: InformationValue,
    /// Each gain less its cost, if any cost was given.
    pub net_gains: Option<Vec<(usize, f64)>>,
}

impl ValueReport {
    /// What a reader should know about the figures.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.value.left_out.is_empty() {
            notes.push(format!(
                "no figure for {}: a policy cannot read a Gaussian variable, and must fit in memory",
                some_names(&self.left_out())
            ));
        }
        if !self.value.is_proved {
            notes.push("some of the strategies compared are only locally best".to_owned());
        }
        notes
    }

    fn left_out(&self) -> Vec<&str> {
        self.value.left_out.iter().map(|&variable| self.diagram.name(variable)).collect()
    }
}

impl Serialize for ValueReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let named = |&(variable, gain): &(usize, f64)| (self.diagram.name(variable), gain);
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("target", self.diagram.name(self.decision))?;
        map.serialize_entry("expected_utility", &self.value.expected_utility)?;
        map.serialize_entry("value", &Map(self.value.gains.iter().map(named)))?;
        map.serialize_entry("left_out", &self.left_out())?;
        map.serialize_entry("proved_best", &self.value.is_proved)?;
        if let Some(gains) = &self.net_gains {
            map.serialize_entry("net_value", &Map(gains.iter().map(named)))?;
        }
        map.end()
    }
}

/// It serialises as `decision` and `thresholds: {"P(c=s | a=x)": {value, below, above}}`. Each of
/// `below` and `above` is null or `{value, given: {VARIABLE: STATE}, from, to}`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ThresholdReport {
    pub(crate) diagram: InfluenceDiagram,
    /// The engine's own result.
    pub thresholds: Thresholds,
}

/// A [`Switch`] by name.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct SwitchReport<'r> {
    /// The parameter's value at which the two options are equally good.
    pub value: f64,
    /// The observations under which the choice changes.
    #[serde(serialize_with = "as_map")]
    pub given: Vec<(&'r str, &'r str)>,
    /// The best option as the diagram stands.
    pub from: &'r str,
    /// The best option beyond that value.
    pub to: &'r str,
}

fn as_map<S: Serializer>(pairs: &[(&str, &str)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().copied())
}

impl ThresholdReport {
    /// The decision's name.
    pub fn decision(&self) -> &str {
        self.diagram.name(self.thresholds.policy.decision())
    }

    /// A parameter's name: `P(c=s | a=x)`, or `Profit(a=x, b=y)` for a utility's value.
    pub fn name(&self, parameter: Parameter) -> String {
        match parameter {
            Parameter::Probability { variable, row, state } => {
                probability_name(self.diagram.network(), variable, row, state)
            }
            Parameter::Utility { utility, entry } => {
                let utility = &self.diagram.utilities()[utility];
                let states = states_in_row(&self.diagram, &utility.parents, entry);
                let states = states.iter().map(|(name, state)| format!("{name}={state}"));
                format!("{}({})", utility.name, Vec::from_iter(states).join(", "))
            }
        }
    }

    /// Names one of its switches.
    pub fn switch(&self, Switch { value, row, option, .. }: Switch) -> SwitchReport<'_> {
        let policy = &self.thresholds.policy;
        let options = self.diagram.states(policy.decision());
        let given = states_in_row(&self.diagram, policy.observed(), row);
        SwitchReport { value, given, from: &options[policy.choices()[row]], to: &options[option] }
    }
}

impl Serialize for ThresholdReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Named<'r> {
            value: f64,
            below: Option<SwitchReport<'r>>,
            above: Option<SwitchReport<'r>>,
        }
        let named = |own: &Threshold| {
            let below = own.below.map(|switch| self.switch(switch));
            let above = own.above.map(|switch| self.switch(switch));
            (self.name(own.parameter), Named { value: own.value, below, above })
        };
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("decision", self.decision())?;
        map.serialize_entry("thresholds", &Map(self.thresholds.thresholds.iter().map(named)))?;
        map.end()
    }
}
