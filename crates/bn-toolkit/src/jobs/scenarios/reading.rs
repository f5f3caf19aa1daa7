//! Scenarios from a line of text, or from the rows of a table.

use bn_data::Reader;
use bn_io::{parse_finding, parse_intervention, parse_likelihood};
use bn_net::{Evidence, Model, Variables};

use super::{Error, MOST_SCENARIOS, Scenario};
use crate::predict::named_rows;
use crate::report::all_findings;
use crate::text::argument;

impl Scenario {
    /// Reads `NAME: FINDING, FINDING`. Without a name, the findings serve as one.
    ///
    /// A finding is `X=a`, `X=a|b`, `X!=a`, `do(X=a)` or `likelihood(X=1,3)`, and the last two may
    /// also be written `do(X)=a`. If there is a semicolon, only semicolons part the findings.
    pub fn parse(text: &str, variables: &Variables) -> Result<Self, Error> {
        let starts_with_variable =
            text.split_once('=').is_some_and(|(name, _)| variables.variable(name.trim()).is_ok());
        let (name, findings) = match text.split_once(':') {
            Some((name, findings)) if !name.contains('=') && !starts_with_variable => {
                (name.trim(), findings)
            }
            _ => (text.trim(), text),
        };
        Self::named(name, findings, variables)
    }

    /// The same, with the name given apart.
    pub fn named(name: &str, findings: &str, variables: &Variables) -> Result<Self, Error> {
        let origin = format!("the scenario `{name}`");
        let mut evidence = Evidence::new();
        let mut interventions = Vec::new();
        for finding in separated(findings) {
            let is_plain =
                finding.split_once('=').is_some_and(|(name, _)| variables.variable(name).is_ok());
            match (call("do", &finding), call("likelihood", &finding)) {
                (Some(forced), _) if !is_plain => interventions.push(forced),
                (_, Some(weights)) if !is_plain => {
                    parse_likelihood(&origin, &weights, variables, &mut evidence)?
                }
                _ => parse_finding(&origin, &finding, variables, &mut evidence)?,
            }
        }
        // These come last, since observing a forced state must not undo the intervention.
        for forced in interventions {
            parse_intervention(&origin, &forced, variables, &mut evidence)?;
        }
        Ok(Self { name: name.into(), evidence })
    }

    /// Reads a scenario from each row of a table such as [`predict`](crate::predict) takes. The
    /// first column has their names, unless it is a variable's; then one headed `name` or `scenario` may.
    pub fn read(reader: Reader, model: impl Into<Model>) -> Result<Vec<Self>, Error> {
        let model = model.into();
        let rows = named_rows(&model, reader, MOST_SCENARIOS)?;
        let mut scenarios = Vec::new();
        for (name, evidence) in rows {
            let name = match name.trim() {
                "" => all_findings(&model, &evidence).join(", "),
                name => name.into(),
            };
            scenarios.push(Self { name, evidence });
        }
        Ok(scenarios)
    }
}

/// A comma may also stand within a list of numbers or a state's name, and then no `=` follows it.
fn separated(text: &str) -> Vec<String> {
    let separator = if text.contains(';') { ';' } else { ',' };
    let mut findings: Vec<String> = Vec::new();
    for piece in text.split(separator).filter(|piece| !piece.trim().is_empty()) {
        match findings.last_mut() {
            Some(last) if separator == ',' && !piece.contains('=') => *last += &format!(",{piece}"),
            _ => findings.push(piece.trim_start().into()),
        }
    }
    findings
}

/// `X=a`, from `function(X=a)` or `function(X)=a`.
fn call(function: &str, finding: &str) -> Option<String> {
    if let Some((left, value)) = finding.split_once('=')
        && let Some(variable) = argument(function, left)
    {
        return Some(format!("{variable}={value}"));
    }
    argument(function, finding).map(String::from)
}
