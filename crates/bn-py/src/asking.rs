//! From the names and settings that Python gives to a question that runs on the pool.

use bn_toolkit::pearl::{Interrupt, Options};
use bn_toolkit::report::MpeReport;
use bn_toolkit::waiting::could_give_best_so_far;
use bn_toolkit::{EngineSettings, Evidence, ask};
use pyo3::prelude::*;

use crate::fault::{Fault, Result, warn};
use crate::network::Network;
use crate::reading::choice;
use crate::work::{Wait, patience};

/// Observations, likelihoods and interventions, by name.
#[derive(FromPyObject)]
pub(crate) struct Findings(Vec<(String, Seen)>, Vec<(String, Vec<f64>)>, Vec<(String, String)>);

/// A state or a value; or some states, and whether they are the ones ruled out.
#[derive(FromPyObject)]
enum Seen {
    One(String),
    Several(Vec<String>, bool),
}

/// Each is left at its default by `None`.
#[derive(FromPyObject)]
pub(crate) struct Settings {
    pub(crate) targets: Option<Vec<String>>,
    memory: Option<u64>,
    patience: Option<f64>,
    best_so_far: bool,
    limited_memory: bool,
    engine: String,
    joint: bool,
    families: bool,
    damping: Option<f64>,
    tolerance: Option<f64>,
    max_iterations: Option<usize>,
    samples: Option<u64>,
    pub(crate) seed: u64,
}

impl Network {
    pub(crate) fn evidence(&self, Findings(seen, weighted, forced): Findings) -> Result<Evidence> {
        let model = &self.model;
        let mut evidence = Evidence::new();
        for (name, seen) in &seen {
            match seen {
                Seen::One(state) => model.add_finding(&mut evidence, name, state)?,
                Seen::Several(states, are_excluded) => {
                    let variable = model.variable(name)?;
                    let states = states.iter().map(|state| Ok(model.state(variable, state)?));
                    let states = states.collect::<Result<Vec<_>>>()?;
                    if *are_excluded {
                        model.add_none_of(&mut evidence, variable, &states)?;
                    } else {
                        model.add_one_of(&mut evidence, variable, &states)?;
                    }
                }
            }
        }
        for (name, weights) in weighted {
            evidence.add_likelihood(self.model.variable(&name)?, weights);
        }
        for (name, state) in &forced {
            self.model.add_intervention(&mut evidence, name, state)?;
        }
        Ok(evidence)
    }

    pub(crate) fn variables(&self, names: Option<Vec<String>>) -> Result<Option<Vec<usize>>> {
        let find =
            |names: Vec<String>| names.iter().map(|name| Ok(self.model.variable(name)?)).collect();
        names.map(find).transpose()
    }

    pub(crate) fn costs(&self, costs: &[(String, f64)]) -> Result<Vec<(usize, f64)>> {
        costs.iter().map(|(name, cost)| Ok((self.model.variable(name)?, *cost))).collect()
    }

    /// Runs `job` on the pool.
    pub(crate) fn ask<T: Send>(
        &self,
        py: Python<'_>,
        findings: Findings,
        settings: Settings,
        job: impl FnOnce(&Evidence, &Options) -> Result<T> + Send,
    ) -> Result<T> {
        let engine = EngineSettings {
            engine: choice(&settings.engine)?,
            memory: settings.memory,
            patience: patience(settings.patience)?,
            damping: settings.damping,
            tolerance: settings.tolerance,
            max_iterations: settings.max_iterations,
            samples: settings.samples,
            seed: Some(settings.seed),
        };
        let options = Options {
            targets: self.variables(settings.targets)?,
            families: settings.families,
            joint: settings.joint,
            best_so_far: settings.best_so_far,
            limited_memory: settings.limited_memory,
            interrupt: Interrupt::lowered(),
            ..engine.options()?
        };
        let evidence = self.evidence(findings)?;
        let wait = Wait { shows_progress: true, answers_after_ctrl_c: options.best_so_far };
        wait.run(py, &options.interrupt, || job(&evidence, &options))
    }

    /// The most probable states, with a note if they are not proved so.
    pub(crate) fn explain(
        &self,
        py: Python<'_>,
        findings: Findings,
        settings: Settings,
    ) -> Result<MpeReport> {
        const OTHER_WAYS: &str = "raise `memory` or `patience`, or pass `best_so_far=True` for the \
            best states that the search finds, with a bound";
        let report = self.ask(py, findings, settings, |evidence, options| {
            ask::mpe(&self.model, evidence, options).map_err(|error| {
                if could_give_best_so_far(&error, options) {
                    Fault::too_large(&error, OTHER_WAYS)
                } else {
                    error.into()
                }
            })
        })?;
        warn(py, report.caveat())?;
        Ok(report)
    }
}
