//! The best strategy of an influence diagram.

use bn_net::{Model, Variables};
use bn_pearl::{Error, Options, Outlook, Policy, PolicyOutlook, Strategy};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::Map;

/// A strategy by name, with what to expect of it.
///
/// It serialises as `expected_utility`, `standard_deviation`, `shares: {UTILITY: mean}`, `order`,
/// `memory` (`full` or `limited`), `proved_best`, `made: {DECISION: OPTION}` and
/// `policies: {DECISION: {observed, rows}}`. A row is
/// `{given: {VARIABLE: STATE}, probability, choice, expected_utility: {OPTION: mean}}`, and the last
/// two are null if it cannot occur.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StrategyReport {
    /// The engine's own result.
    pub strategy: Strategy,
    /// What follows from it.
    pub outlook: Outlook,
}

/// One policy of a [`StrategyReport`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PolicyReport<'r> {
    variables: &'r Variables,
    /// The choices.
    pub policy: &'r Policy,
    /// The figures for each row.
    pub outlook: &'r PolicyOutlook,
}

impl StrategyReport {
    /// Works out what follows from `strategy`.
    pub fn of(strategy: Strategy, options: &Options) -> Result<Self, Error> {
        Ok(Self { outlook: strategy.outlook(options)?, strategy })
    }

    /// The policies of the open decisions, in the order in which they are made.
    pub fn policies(&self) -> impl ExactSizeIterator<Item = PolicyReport<'_>> + Clone {
        let variables: &Variables = self.strategy.diagram();
        let pairs = self.strategy.policies().iter().zip(&self.outlook.policies);
        pairs.map(move |(policy, outlook)| PolicyReport { variables, policy, outlook })
    }

    /// Each utility's name, with its share of the expected utility.
    pub fn shares(&self) -> impl ExactSizeIterator<Item = (&str, f64)> + Clone {
        let utilities = self.strategy.diagram().utilities().iter();
        utilities.zip(&self.outlook.shares).map(|(utility, &share)| (&*utility.name, share))
    }

    /// Each decision that had been made, with its option.
    pub fn made(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        let diagram = self.strategy.diagram();
        self.strategy.order().iter().filter_map(move |&decision| {
            let option = self.strategy.evidence().get(decision)?;
            Some((diagram.name(decision), &diagram.states(decision)[option]))
        })
    }
}

impl<'r> PolicyReport<'r> {
    /// Each observation's name, with its state in this row.
    pub fn given(&self, row: usize) -> Vec<(&'r str, &'r str)> {
        states_in_row(self.variables, self.policy.observed(), row)
    }

    /// The option to take in this row, unless the row cannot occur.
    pub fn choice(&self, row: usize) -> Option<&'r str> {
        self.policy.values(row)?;
        Some(&self.variables.states(self.policy.decision())[self.policy.choices()[row]])
    }
}

/// The names of `scope`, each with its state in one row of a table over them.
pub(super) fn states_in_row<'v>(
    variables: &'v Variables,
    scope: &[usize],
    mut row: usize,
) -> Vec<(&'v str, &'v str)> {
    let mut states = Vec::with_capacity(scope.len());
    for &variable in scope.iter().rev() {
        let count = variables.state_counts()[variable];
        states.push((variables.name(variable), &variables.states(variable)[row % count]));
        row /= count;
    }
    states.reverse();
    states
}

/// What the open decisions follow when `model` is asked about its variables, if it has decisions.
pub fn strategy_followed(model: &Model, options: &Options) -> Option<&'static str> {
    if model.diagram()?.decisions().is_empty() {
        None
    } else if options.limited_memory {
        Some("the best strategy found with limited memory")
    } else {
        Some("the best strategy")
    }
}

impl Serialize for StrategyReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let strategy = &self.strategy;
        let diagram = strategy.diagram();
        let order = Vec::from_iter(strategy.order().iter().map(|&decision| diagram.name(decision)));
        let memory = if strategy.has_limited_memory() { "limited" } else { "full" };
        let policies = self.policies().map(|own| (diagram.name(own.policy.decision()), own));
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("expected_utility", &strategy.expected_utility())?;
        map.serialize_entry("standard_deviation", &self.outlook.standard_deviation)?;
        map.serialize_entry("shares", &Map(self.shares()))?;
        map.serialize_entry("order", &order)?;
        map.serialize_entry("memory", memory)?;
        map.serialize_entry("proved_best", &strategy.is_proved_best())?;
        map.serialize_entry("made", &Map(self.made()))?;
        map.serialize_entry("policies", &Map(policies))?;
        map.end()
    }
}

impl Serialize for PolicyReport<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let observed = self.policy.observed().iter().map(|&v| self.variables.name(v));
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("observed", &Vec::from_iter(observed))?;
        map.serialize_entry("rows", &Rows(self))?;
        map.end()
    }
}

/// A policy's rows, which serialise without being collected first.
struct Rows<'a>(&'a PolicyReport<'a>);

struct Row<'a>(&'a PolicyReport<'a>, usize);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.0.policy.choices().len()).map(|row| Row(self.0, row)))
    }
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(report, row) = *self;
        let options = report.variables.states(report.policy.decision());
        let totals = report.outlook.expected_utilities(row);
        let mut map = serializer.serialize_map(Some(4))?;
        map.serialize_entry("given", &Map(report.given(row).iter().copied()))?;
        map.serialize_entry("probability", &report.outlook.probabilities()[row])?;
        map.serialize_entry("choice", &report.choice(row))?;
        map.serialize_entry("expected_utility", &totals.map(|all| Map(options.iter().zip(all))))?;
        map.end()
    }
}
