//! A model of any kind, and the questions that it answers.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Mutex;

use bn_toolkit::net::{DynamicNetwork, InfluenceDiagram};
use bn_toolkit::pearl::{Interrupt, Options};
use bn_toolkit::report::QueryReport;
use bn_toolkit::{Evidence, MarkovNetwork, Model, Numbering, PlanCache, ask, io, picture, window};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::asking::{Findings, Settings};
use crate::drawing::Drawing;
use crate::fault::{Fault, Result, warn};
use crate::graph::Graph;
use crate::reading::Reading;
use crate::work::{Wait, is_unforked, plain, run};
use crate::{sample, table};

#[pyclass(frozen, module = "bnrs._core")]
pub(crate) struct Network {
    pub(crate) model: Model,
    plans: Mutex<PlanCache>,
}

impl Network {
    pub(crate) fn new(model: impl Into<Model>) -> Self {
        let model = model.into();
        Self { plans: Mutex::new(PlanCache::new(&model)), model }
    }

    pub(crate) fn bayesian(&self) -> Result<&bn_toolkit::Network> {
        self.model.bayesian().ok_or_else(|| self.wrong_kind("a Bayesian network"))
    }

    pub(crate) fn diagram(&self) -> Result<&InfluenceDiagram> {
        self.model.diagram().ok_or_else(|| self.wrong_kind("an influence diagram"))
    }

    pub(crate) fn dynamic(&self) -> Result<&DynamicNetwork> {
        self.model.dynamic().ok_or_else(|| self.wrong_kind("a dynamic network"))
    }

    fn wrong_kind(&self, needed: &str) -> Fault {
        let own = self.model.description();
        PyTypeError::new_err(format!("this needs {needed}, not {own}")).into()
    }

    /// The diagram, or a dynamic network's two slices.
    fn choices(&self) -> Option<&InfluenceDiagram> {
        self.model.diagram().or(self.model.dynamic().map(DynamicNetwork::two_slices))
    }

    fn markov(&self) -> Result<&MarkovNetwork> {
        self.model.markov().ok_or_else(|| self.wrong_kind("a Markov network"))
    }
}

#[pymethods]
impl Network {
    #[staticmethod]
    fn read(py: Python<'_>, reading: Reading) -> Result<Self> {
        Ok(Self::new(reading.model(py)?))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        Ok(warn(py, run(py, |_| Ok(io::write_model(path, &self.model)?))?)?)
    }

    fn to_json(&self) -> Result<String> {
        let mut bytes = Vec::new();
        io::write_json(&self.model, &mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn equals(&self, other: &Self) -> bool {
        self.model == other.model
    }

    fn kind(&self) -> &'static str {
        match self.model {
            Model::Bayesian(_) => "bayesian",
            Model::Markov(_) => "markov",
            Model::Decision(_) => "decision",
            Model::Dynamic(_) => "dynamic",
        }
    }

    fn decisions(&self) -> Vec<&str> {
        self.model.decisions().into_iter().map(|decision| self.model.name(decision)).collect()
    }

    #[expect(clippy::type_complexity, reason = "these are the fields of Python's `Utility`")]
    fn utilities(&self) -> Result<Vec<(&str, Vec<&str>, Vec<f64>, f64)>> {
        let diagram = self.diagram()?;
        let mut utilities = Vec::new();
        for utility in diagram.utilities() {
            let parents = utility.parents.iter().map(|&parent| diagram.name(parent)).collect();
            utilities.push((&utility.name[..], parents, utility.values.clone(), utility.weight));
        }
        Ok(utilities)
    }

    fn slices(&self) -> Result<Option<usize>> {
        Ok(self.dynamic()?.slices())
    }

    fn first_step(&self) -> Result<usize> {
        Ok(self.dynamic()?.first_step())
    }

    fn unroll(&self, slices: Option<usize>) -> Result<Self> {
        let window = window::of(self.model.clone(), slices).map_err(|error| match error {
            window::Error::NoSlices => Fault::value(format!("{error}; pass `slices`")),
            _ => Fault::value(error.to_string()),
        });
        Ok(Self::new(window?))
    }

    /// The dynamic network that has this model as its first two slices.
    fn repeat(&self, slices: Option<NonZeroUsize>, prior_slice: bool) -> Result<Self> {
        let net = DynamicNetwork::new(&self.model)?.with_slices(slices.map(usize::from));
        Ok(Self::new(if prior_slice { net.with_prior_slice() } else { net }))
    }

    fn graph(&self) -> Result<Graph> {
        Ok(self.bayesian()?.graph().into())
    }

    /// The pairs of a Markov network's variables that share a factor.
    fn edges(&self) -> Result<Vec<(&str, &str)>> {
        let net = self.markov()?;
        Ok(net.edges().into_iter().map(|(a, b)| (net.name(a), net.name(b))).collect())
    }

    /// The variables and the weights of each of a Markov network's factors.
    fn factors(&self) -> Result<Vec<(Vec<&str>, Vec<f64>)>> {
        let net = self.markov()?;
        let mut factors = Vec::new();
        for factor in net.factors() {
            let names = factor.scope().map(|(variable, _)| net.name(variable)).collect();
            factors.push((names, factor.values().to_vec()));
        }
        Ok(factors)
    }

    fn names(&self) -> Vec<&str> {
        self.model.names().iter().collect()
    }

    fn states(&self, name: &str) -> Result<Vec<&str>> {
        Ok(self.model.states(self.model.variable(name)?).iter().collect())
    }

    fn parents(&self, name: &str) -> Result<Vec<&str>> {
        let (net, dag) = match self.choices() {
            Some(diagram) => (diagram.network(), diagram.dag()),
            None => (self.bayesian()?, self.bayesian()?.dag()),
        };
        Ok(dag.parents(net.variable(name)?).iter().map(|&parent| net.name(parent)).collect())
    }

    fn parameters(&self, py: Python<'_>, name: &str) -> Result<Py<PyAny>> {
        let net = match self.choices() {
            Some(diagram) if diagram.is_decision(diagram.variable(name)?) => {
                return Err(Fault::value(format!(
                    "`{name}` is a decision, which has no parameters"
                )));
            }
            Some(diagram) => diagram.network(),
            None => self.bayesian()?,
        };
        let variable = net.variable(name)?;
        if let Some(gaussian) = net.gaussian(variable) {
            return plain(py, &gaussian.regressions());
        }
        let fail = |fault| bn_toolkit::net::Error::Table { variable: name.into(), fault };
        plain(py, &Vec::from_iter(net.cpd(variable).to_table().map_err(fail)?.rows()))
    }

    fn info(&self, py: Python<'_>) -> Result<Py<PyAny>> {
        plain(py, &run(py, |_| Ok(ask::describe(&self.model)?))?)
    }

    /// The findings in a file, by name.
    fn read_evidence(&self, reading: Reading) -> Result<Vec<(&str, String)>> {
        let net = &self.model;
        let mut evidence = Evidence::new();
        io::parse_findings(&reading.open()?.0, net, &mut evidence)?;
        Ok((0..net.len()).filter_map(|v| Some((net.name(v), net.finding(&evidence, v)?))).collect())
    }

    /// Every marginal from the cache of plans, unless another thread is using it.
    fn query_quickly(&self, py: Python<'_>, findings: Findings) -> Result<Option<Py<PyAny>>> {
        let Ok(mut guard) = self.plans.try_lock() else { return Ok(None) };
        let plans = &mut *guard;
        let evidence = self.evidence(findings)?;
        let beliefs = if plans.is_planned() && is_unforked() {
            plans.query(&evidence)?
        } else {
            let interrupt = Interrupt::lowered();
            let wait = Wait { shows_progress: true, ..Wait::default() };
            wait.run(py, &interrupt, || Ok(plans.query_until(&evidence, &interrupt)?))?
        };
        let report = QueryReport::of(&self.model, &evidence, &Options::default(), beliefs);
        plain(py, &report).map(Some)
    }

    fn query(
        &self,
        py: Python<'_>,
        findings: Findings,
        settings: Settings,
        quantiles: Option<Vec<f64>>,
        components: bool,
    ) -> Result<Py<PyAny>> {
        let report = self.ask(py, findings, settings, |evidence, options| {
            let mut report = ask::query(&self.model, evidence, options)?;
            if let Some(levels) = &quantiles {
                report = report.with_quantiles(levels)?;
            }
            if components {
                report = report.with_components()?;
            }
            Ok(report)
        })?;
        plain(py, &report)
    }

    fn mpe(&self, py: Python<'_>, findings: Findings, settings: Settings) -> Result<Py<PyAny>> {
        plain(py, &self.explain(py, findings, settings)?)
    }

    fn log_total(&self, py: Python<'_>, findings: Findings, settings: Settings) -> Result<f64> {
        self.ask(py, findings, settings, |evidence, options| {
            Ok(ask::likelihood(&self.model, evidence, options)?.beliefs().log_likelihood())
        })
    }

    /// The text of a UAI result file.
    fn uai_result(
        &self,
        py: Python<'_>,
        findings: Findings,
        settings: Settings,
        task: &str,
    ) -> Result<String> {
        let result = match (task, settings.targets.is_some()) {
            ("PR", false) => io::UaiResult::LogPartition(self.log_total(py, findings, settings)?),
            ("MAR", false) => self.ask(py, findings, settings, |evidence, options| {
                Ok(ask::query(&self.model, evidence, options)?.uai_marginals()?)
            })?,
            ("MAP", false) | ("MMAP", true) => self.explain(py, findings, settings)?.uai()?,
            _ => return Err(Fault::value("expected PR, MAR or MAP, or else MMAP with targets")),
        };
        Ok(result.to_string())
    }

    /// The names of the variables in a UAI query file.
    fn read_query(&self, reading: Reading) -> Result<Vec<&str>> {
        let targets = io::parse_uai_query(&reading.open()?.0, &self.model)?;
        Ok(targets.into_iter().map(|target| self.model.name(target)).collect())
    }

    fn next(
        &self,
        py: Python<'_>,
        findings: Findings,
        settings: Settings,
        target: &str,
        costs: Vec<(String, f64)>,
    ) -> Result<Py<PyAny>> {
        let target = self.model.variable(target)?;
        let costs = self.costs(&costs)?;
        let report = self.ask(py, findings, settings, |evidence, options| {
            Ok(ask::next(&self.model, evidence, target, &costs, options)?)
        })?;
        plain(py, &report)
    }

    fn why(
        &self,
        py: Python<'_>,
        findings: Findings,
        settings: Settings,
        target: &str,
    ) -> Result<Py<PyAny>> {
        let target = self.model.variable(target)?;
        let report = self.ask(py, findings, settings, |evidence, options| {
            Ok(ask::why(&self.model, evidence, target, options)?)
        })?;
        plain(py, &report)
    }

    fn sensitivity(
        &self,
        py: Python<'_>,
        findings: Findings,
        settings: Settings,
        target: &str,
        state: &str,
    ) -> Result<Py<PyAny>> {
        let target = self.model.variable(target)?;
        let state = self.model.state(target, state)?;
        let report = self.ask(py, findings, settings, |evidence, options| {
            Ok(ask::sensitivity(&self.model, evidence, target, state, options)?)
        })?;
        plain(py, &report)
    }

    /// Blocks of rows, as record batches. A dynamic network's may have a column of `sequences`,
    /// given by its name and their length.
    fn sample(
        &self,
        py: Python<'_>,
        findings: Findings,
        settings: Settings,
        rows: u64,
        sequences: Option<(String, Option<NonZeroU64>)>,
    ) -> Result<Vec<Py<PyAny>>> {
        let seed = settings.seed;
        let numbering = sequences.map(|(column, steps)| Numbering { column, steps });
        let blocks = self.ask(py, findings, settings, |evidence, options| {
            sample::blocks(&self.model, evidence, options, rows, seed, numbering.as_ref())
        })?;
        blocks.into_iter().map(|block| table::export(py, block)).collect()
    }

    fn draw(
        &self,
        py: Python<'_>,
        findings: Findings,
        settings: Settings,
        drawing: Drawing,
        look: (bool, bool, bool),
    ) -> Result<String> {
        let (bars, arrange, has_strengths) = look;
        let job = picture::Drawing { bars, arrange, ..drawing.job() };
        self.ask(py, findings, settings, |evidence, options| {
            let mut picture = job.model(&self.model, evidence, options)?;
            if has_strengths {
                bn_toolkit::strength::arcs(&self.model, options)?.widen(&mut picture);
            }
            drawing.render(&picture)
        })
    }

    /// Tells `announce` the address, and serves until Ctrl-C.
    fn serve(
        &self,
        py: Python<'_>,
        findings: Findings,
        settings: Settings,
        port: u16,
        announce: &Bound<'_, PyAny>,
    ) -> Result<()> {
        let server = self.ask(py, findings, settings, |evidence, options| {
            Ok(bn_serve::Server::bind(&self.model, evidence, options, port)?)
        })?;
        announce.call1((server.url(),))?;
        let mut signal = Ok(());
        py.detach(|| {
            server.run(|| {
                signal = Python::attach(|py| py.check_signals());
                signal.is_err()
            })
        })?;
        Ok(signal?)
    }
}
