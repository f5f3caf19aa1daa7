//! Learning a graph, and fitting its parameters.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use bn_toolkit::data::table::Type;
use bn_toolkit::fit::{self, Job, Model, Report};
use bn_toolkit::graph::Pdag;
use bn_toolkit::learn::fit::Fitter;
use bn_toolkit::pearl::Interrupt;
use bn_toolkit::picture::{Annotated, AnnotatedGraph};
use bn_toolkit::search::{self, Criterion, Options, Prepared, Uncut};
use pyo3::prelude::*;

use crate::cluster::{Merged, answers, from_bytes, to_bytes};
use crate::fault::{Fault, Result, warn};
use crate::graph::Graph;
use crate::knowledge::Knowledge;
use crate::network::Network;
use crate::reading::choice;
use crate::table::Table;
use crate::work::{patience, plain, run};

/// The columns of each type.
#[derive(Clone, FromPyObject)]
pub(crate) struct Columns {
    discrete: Vec<String>,
    continuous: Vec<String>,
    ignore: Vec<String>,
    bins: Vec<(String, Bins)>,
    /// Whether a search's rows are steps in time.
    are_steps: bool,
    sequence: Option<String>,
}

/// How many of equal frequency, or the target that they follow.
#[derive(Clone, FromPyObject)]
enum Bins {
    Following(String),
    Even(usize),
}

impl Columns {
    pub(crate) fn types(self) -> Vec<(String, Type)> {
        let plain = [
            (self.discrete, Type::Discrete),
            (self.continuous, Type::Continuous),
            (self.ignore, Type::Ignored),
        ];
        let plain =
            plain.into_iter().flat_map(|(all, to)| all.into_iter().map(move |name| (name, to)));
        let mut types = Vec::from_iter(plain);
        for (name, bins) in self.bins {
            match bins {
                Bins::Even(count) => types.push((name, Type::Binned(count))),
                Bins::Following(target) => {
                    types.extend([(name, Type::BinnedByTarget), (target, Type::Target)]);
                }
            }
        }
        types
    }

    pub(crate) fn prepare(
        self,
        table: &Bound<'_, PyAny>,
        graph: Option<&Pdag>,
    ) -> Result<Prepared> {
        let (py, reader) = (table.py(), Table::new(table)?.open()?);
        let prepared = run(py, |_| {
            if !self.are_steps {
                return Ok(Prepared::read_for(reader, self.types(), graph)?);
            }
            let sequence = self.sequence.clone();
            Ok(Prepared::read_steps_for(reader, self.types(), graph, sequence.as_deref())?)
        })?;
        warn(py, prepared.notes())?;
        Ok(prepared)
    }
}

#[derive(FromPyObject)]
pub(crate) struct Scoring(String, Option<f64>, Option<f64>);

impl Scoring {
    fn criterion(&self) -> Result<Criterion> {
        Criterion::named(&self.0, self.1, self.2).map_err(Fault::value)
    }
}

#[derive(FromPyObject)]
pub(crate) struct Search {
    method: String,
    alpha: Option<f64>,
    restarts: Option<usize>,
    bootstrap: Option<usize>,
    time_limit: Option<f64>,
    seed: u64,
    target: Option<String>,
    folds: Option<usize>,
    hidden_causes: bool,
}

#[pyfunction]
pub(crate) fn learn(
    table: &Bound<'_, PyAny>,
    columns: Columns,
    scoring: Scoring,
    search: Search,
    knowledge: Option<&Knowledge>,
) -> Result<(Graph, Py<PyAny>)> {
    let (py, defaults) = (table.py(), Options::default());
    let time_limit = search.time_limit.map(Duration::try_from_secs_f64).transpose();
    let options = Options {
        method: choice(&search.method)?,
        criterion: scoring.criterion()?,
        alpha: search.alpha.unwrap_or(defaults.alpha),
        restarts: search.restarts,
        seed: search.seed,
        time_limit: time_limit.map_err(Fault::value)?,
        ..defaults
    };
    let mut uncut = None;
    if search.target.is_some() || search.folds.is_some() {
        if search.hidden_causes {
            return Err(Fault::value(
                "a target and folds need a DAG, and hidden causes give a PAG",
            ));
        } else if columns.are_steps || search.bootstrap.is_some() {
            return Err(Fault::value("a target and folds take no sequence and no bootstrap"));
        }
        let reader = Table::new(table)?.open()?;
        let types = columns.clone().types();
        uncut = Some(run(py, |_| Ok(Uncut::read(reader, types, search.target.as_deref())?))?);
    }
    if let (Some(uncut), Some(_)) = (&uncut, &search.target) {
        warn(py, uncut.notes())?;
        let knowledge = knowledge.map(|known| known.about(py, uncut.names())).transpose()?;
        let options = Options { knowledge, ..options };
        let choice = run_search(py, options, |options| uncut.choose(options, search.folds))?;
        return Ok((choice.graph.clone().into(), plain(py, &choice)?));
    }
    let prepared = match table.cast::<Merged>() {
        Ok(merged) => merged.get().0.clone(),
        Err(_) => Arc::new(columns.prepare(table, None)?),
    };
    let knowledge = knowledge.map(|known| known.about(py, prepared.data().names())).transpose()?;
    if search.hidden_causes {
        let options = Options { knowledge, ..options };
        let found =
            run_search(py, options, |options| prepared.learn_pag(options, search.bootstrap))?;
        return Ok((Annotated::from(&found).into(), plain(py, &found)?));
    }
    let found = run_search(py, Options { knowledge, ..options }, |options| {
        let mut found = match search.bootstrap {
            Some(samples) => prepared.bootstrap(options, samples)?,
            None => prepared.learn(options)?,
        };
        if let (Some(uncut), Some(folds)) = (&uncut, search.folds) {
            found.cross_validation = Some(uncut.cross_validate(options, folds)?);
        }
        Ok(found)
    })?;
    Ok((AnnotatedGraph::from(&found).into(), plain(py, &found)?))
}

/// Runs `job` with options that stop it on an interrupt.
fn run_search<T: Send>(
    py: Python<'_>,
    options: Options<'_>,
    job: impl FnOnce(&Options<'_>) -> std::result::Result<T, search::Error> + Send,
) -> Result<T> {
    run(py, |interrupt| {
        let watcher = |_| interrupt.check().map_or(ControlFlow::Break(()), ControlFlow::Continue);
        Ok(job(&Options { watcher: Some(&watcher), ..options })?)
    })
}

#[pyfunction]
pub(crate) fn graph_for_filling(
    table: &Bound<'_, PyAny>,
    columns: Columns,
    seed: u64,
    knowledge: Option<&Knowledge>,
) -> Result<Graph> {
    let py = table.py();
    let reader = Table::new(table)?.open()?;
    let header = reader.header().iter().collect();
    let knowledge = knowledge.map(|known| known.about(py, &header)).transpose()?;
    let options = Options { knowledge, seed, ..Options::default() };
    let (graph, notes) = run_search(py, options, |options| {
        search::graph_for_filling(reader, columns.types(), options)
    })?;
    warn(py, notes)?;
    Ok(graph.into())
}

#[pyfunction]
pub(crate) fn score(
    table: &Bound<'_, PyAny>,
    columns: Columns,
    scoring: Scoring,
    graph: &Graph,
) -> Result<f64> {
    let (prepared, criterion) =
        (columns.prepare(table, Some(graph.pdag()?))?, scoring.criterion()?);
    let scored = run(table.py(), |_| Ok(prepared.score(graph.pdag()?, criterion)?))?;
    warn(table.py(), scored.choices())?;
    Ok(scored.score)
}

#[derive(FromPyObject)]
struct Fitting {
    columns: Columns,
    hidden: Vec<(String, Vec<String>)>,
    folds: Option<usize>,
    targets: Vec<String>,
    pseudocount: Option<f64>,
    prior_rows: Option<f64>,
    tolerance: Option<f64>,
    max_iterations: Option<usize>,
    seed: u64,
    memory: Option<u64>,
    patience: Option<f64>,
}

#[derive(FromPyObject)]
enum Given<'py> {
    Graph(Bound<'py, Graph>),
    Network(Bound<'py, Network>),
}

impl Given<'_> {
    fn model(&self) -> Result<Model<'_>> {
        Ok(match self {
            Self::Graph(graph) => Model::Graph(graph.get().pdag()?),
            Self::Network(network) => Model::of(&network.get().model)?,
        })
    }
}

/// A fit, whole or in parts.
#[pyclass(frozen, module = "bnrs._core")]
pub(crate) struct Fit(Job);

impl Fit {
    fn job(&self, interrupt: &Interrupt) -> Job {
        let mut job = self.0.clone();
        job.options.interrupt = interrupt.clone();
        job
    }
}

fn fitted(py: Python<'_>, report: Report) -> Result<(Network, Py<PyAny>)> {
    warn(py, &report.notes)?;
    Ok((Network::new(report.model()), plain(py, &report)?))
}

#[pymethods]
impl Fit {
    #[new]
    fn new(given: Fitting) -> Result<Self> {
        let Fitting { hidden, folds, targets, pseudocount, prior_rows, seed, .. } = given;
        let defaults = fit::Options::default().with_prior(pseudocount, prior_rows)?;
        let options = fit::Options {
            seed,
            tolerance: given.tolerance.unwrap_or(defaults.tolerance),
            max_iterations: given.max_iterations.unwrap_or(defaults.max_iterations),
            memory: given.memory.unwrap_or(defaults.memory),
            patience: patience(given.patience)?.unwrap_or(defaults.patience),
            ..defaults
        };
        let sequence = given.columns.sequence.clone();
        Ok(Self(Job { options, types: given.columns.types(), hidden, folds, targets, sequence }))
    }

    fn run(
        &self,
        py: Python<'_>,
        model: Given<'_>,
        table: &Bound<'_, PyAny>,
    ) -> Result<(Network, Py<PyAny>)> {
        let model = model.model()?;
        let table = Table::new(table)?;
        fitted(
            py,
            run(py, |interrupt| Ok(self.job(interrupt).run(model, || table.open(), |_| {})?))?,
        )
    }

    fn template(
        &self,
        py: Python<'_>,
        model: Given<'_>,
        table: &Bound<'_, PyAny>,
    ) -> Result<Network> {
        let model = model.model()?;
        let table = Table::new(table)?;
        let (template, notes) = run(py, |_| Ok(self.0.template(model, || table.open())?))?;
        warn(py, notes)?;
        Ok(Network::new(template))
    }

    fn tally(
        &self,
        py: Python<'_>,
        template: &Network,
        table: &Bound<'_, PyAny>,
    ) -> Result<(Vec<u8>, Vec<String>)> {
        let table = Table::new(table)?;
        run(py, |interrupt| {
            let job = self.job(interrupt);
            let (part, notes) = job.tally_with_notes(template.bayesian()?, || table.open())?;
            let notes = notes.iter().map(ToString::to_string).collect();
            Ok((to_bytes(&part)?, notes))
        })
    }

    /// What the `part` that [`Self::tally`] gave, which has this `number`, says to a question.
    fn answer(
        &self,
        py: Python<'_>,
        part: &[u8],
        number: usize,
        question: &[u8],
    ) -> Result<Vec<u8>> {
        run(py, |interrupt| {
            let fitter: Fitter = from_bytes(part)?;
            to_bytes(&fitter.answer(
                number,
                &from_bytes(question)?,
                &self.job(interrupt).options,
            )?)
        })
    }

    /// Fits the parts, each of whose answers `ask` gets. It stays off the pool, since workers in
    /// this process need that.
    fn finish(&self, template: &Network, ask: &Bound<'_, PyAny>) -> Result<(Network, Py<PyAny>)> {
        let mut fault = None;
        let report =
            self.0.finish_apart(template.bayesian()?, |question| match answers(ask, question) {
                Ok(answers) => Some(answers),
                Err(cause) => {
                    fault = Some(cause);
                    None
                }
            });
        match fault {
            Some(fault) => Err(fault),
            None => fitted(ask.py(), report?),
        }
    }
}
