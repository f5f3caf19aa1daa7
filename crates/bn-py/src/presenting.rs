//! Scenarios, tornados, the strengths of arcs, and the report that has them all.

use std::path::{Path, PathBuf};

use bn_toolkit::document::{Contents, Target};
use bn_toolkit::io::{format_extension, write_file};
use bn_toolkit::scenarios::{Scenario, compare};
use bn_toolkit::tornado::Ranges;
use pyo3::prelude::*;

use crate::asking::{Findings, Settings};
use crate::fault::{Fault, Result, warn};
use crate::network::Network;
use crate::table::Table;
use crate::work::plain;

/// Named scenarios, or a table of them.
#[derive(FromPyObject)]
pub(crate) enum Scenarios<'py> {
    Named(Vec<(String, Assumed)>),
    Rows(Bound<'py, PyAny>),
}

/// Findings as the command spells them, or by name.
#[derive(FromPyObject)]
pub(crate) enum Assumed {
    Text(String),
    Findings(Findings),
}

impl Scenarios<'_> {
    fn read(self, network: &Network) -> Result<Vec<Scenario>> {
        let named = match self {
            Self::Named(named) => named,
            Self::Rows(table) => {
                let reader = Table::new(&table)?.open()?;
                let notes = reader.notes();
                let scenarios = Scenario::read(reader, &network.model)?;
                warn(table.py(), notes.list())?;
                return Ok(scenarios);
            }
        };
        let mut scenarios = Vec::new();
        for (name, assumed) in named {
            scenarios.push(match assumed {
                Assumed::Text(text) => Scenario::named(&name, &text, &network.model)?,
                Assumed::Findings(findings) => {
                    Scenario { name, evidence: network.evidence(findings)? }
                }
            });
        }
        Ok(scenarios)
    }
}

/// What a report holds, and where it goes.
#[derive(FromPyObject)]
pub(crate) struct Outline {
    title: Option<String>,
    targets: Vec<(String, Option<String>)>,
    ranges: Vec<String>,
    top: usize,
    whole: bool,
    path: Option<PathBuf>,
}

/// A tornado's variable and state, its ranges, how many bars it has, and where it goes.
#[derive(FromPyObject)]
pub(crate) struct Study(String, String, Vec<String>, usize, Option<PathBuf>);

fn read_ranges(texts: &[String]) -> Result<Ranges> {
    let mut ranges = Ranges::default();
    for text in texts {
        ranges.add(text)?;
    }
    Ok(ranges)
}

fn check_extension(path: Option<&Path>, allowed: &[&str]) -> Result<()> {
    match path.and_then(format_extension) {
        Some(other) if !allowed.contains(&&other[..]) => {
            Err(Fault::value(format!("this is written as .{}, not as .{other}", allowed[0])))
        }
        _ => Ok(()),
    }
}

fn save(path: Option<&Path>, text: &str) -> Result<()> {
    if let Some(path) = path {
        write_file(path, |out| out.write_all(text.as_bytes()))?;
    }
    Ok(())
}

/// The JSON form, and each line of the table as its variable, its name and its numbers.
#[pyfunction]
pub(crate) fn scenarios(
    py: Python<'_>,
    network: &Network,
    findings: Findings,
    settings: Settings,
    scenarios: Scenarios<'_>,
) -> Result<Py<PyAny>> {
    let model = &network.model;
    let scenarios = scenarios.read(network)?;
    let report = network.ask(py, findings, settings, |evidence, options| {
        Ok(compare(model, evidence, &scenarios, options)?)
    })?;
    let mut lines = Vec::new();
    for line in report.lines() {
        lines.push((line.variable.map_or("utility", |v| model.name(v)), line.name, line.values));
    }
    plain(py, &(&report, lines))
}

/// The JSON form, and the diagram as SVG.
#[pyfunction]
pub(crate) fn tornado(
    py: Python<'_>,
    network: &Network,
    findings: Findings,
    settings: Settings,
    study: Study,
) -> Result<Py<PyAny>> {
    let Study(target, state, ranges, top, path) = study;
    check_extension(path.as_deref(), &["svg"])?;
    let model = &network.model;
    let target = model.variable(&target)?;
    let state = model.state(target, &state)?;
    let ranges = read_ranges(&ranges)?;
    let report = network.ask(py, findings, settings, |evidence, options| {
        Ok(bn_toolkit::tornado::tornado(model, evidence, target, state, &ranges, options)?)
    })?;
    let svg = report.figure(top).svg();
    save(path.as_deref(), &svg)?;
    plain(py, &(&report, svg))
}

#[pyfunction]
pub(crate) fn strength(
    py: Python<'_>,
    network: &Network,
    findings: Findings,
    settings: Settings,
) -> Result<Py<PyAny>> {
    let report = network.ask(py, findings, settings, |_, options| {
        Ok(bn_toolkit::strength::arcs(&network.model, options)?)
    })?;
    plain(py, &report)
}

/// The page.
#[pyfunction]
pub(crate) fn report(
    py: Python<'_>,
    network: &Network,
    findings: Findings,
    settings: Settings,
    scenarios: Scenarios<'_>,
    outline: Outline,
) -> Result<String> {
    let Outline { title, targets: named, ranges, top, whole, path } = outline;
    check_extension(path.as_deref(), &["html", "htm"])?;
    let model = &network.model;
    let mut targets = Vec::new();
    for (name, state) in named {
        let variable = model.variable(&name)?;
        let state = state.map(|state| model.state(variable, &state)).transpose()?;
        targets.push(Target { variable, state });
    }
    let scenarios = scenarios.read(network)?;
    let contents =
        Contents { title, targets, scenarios, ranges: read_ranges(&ranges)?, top, whole };
    let page = network.ask(py, findings, settings, |evidence, options| {
        Ok(contents.write(model, evidence, options)?.html())
    })?;
    save(path.as_deref(), &page)?;
    Ok(page)
}
