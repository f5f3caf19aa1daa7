//! The questions that only an influence diagram answers.

use bn_toolkit::pearl::{self, Interrupt, Options};
use bn_toolkit::predict::{self, Adviser, unused_column_notes};
use bn_toolkit::report::StrategyReport;
use bn_toolkit::{data::Texts, decide};
use pyo3::prelude::*;

use crate::asking::{Findings, Settings};
use crate::fault::{Result, warn};
use crate::network::Network;
use crate::predictor::{self, Limits};
use crate::table::{self, Table};
use crate::work::{plain, run};

/// Its report can have millions of rows, so that is made only when it is asked for.
#[pyclass(frozen, module = "bnrs._core")]
pub(crate) struct Strategy {
    inner: pearl::Strategy,
    options: Options,
}

#[pymethods]
impl Strategy {
    #[new]
    fn new(
        py: Python<'_>,
        model: &Network,
        findings: Findings,
        settings: Settings,
    ) -> Result<Self> {
        let diagram = model.diagram()?;
        model.ask(py, findings, settings, |evidence, options| {
            let inner = pearl::Strategy::best(diagram, evidence, options)?;
            Ok(Self { inner, options: Options { interrupt: Interrupt::NEVER, ..options.clone() } })
        })
    }

    fn expected_utility(&self) -> f64 {
        self.inner.expected_utility()
    }

    fn is_proved_best(&self) -> bool {
        self.inner.is_proved_best()
    }

    fn report(&self, py: Python<'_>) -> Result<Py<PyAny>> {
        let report = run(py, |interrupt| {
            let options = Options { interrupt: interrupt.clone(), ..self.options.clone() };
            Ok(StrategyReport::of(self.inner.clone(), &options)?)
        })?;
        plain(py, &report)
    }

    fn network(&self) -> Result<Network> {
        Ok(Network::new(self.inner.network()?))
    }
}

#[pyfunction]
pub(crate) fn value_of_information(
    py: Python<'_>,
    network: &Network,
    findings: Findings,
    settings: Settings,
    decision: &str,
    costs: Vec<(String, f64)>,
) -> Result<Py<PyAny>> {
    let model = &network.model;
    let decision = model.variable(decision)?;
    let costs = network.costs(&costs)?;
    let report = network.ask(py, findings, settings, |evidence, options| {
        Ok(decide::value_of_information(model, evidence, decision, &costs, options)?)
    })?;
    warn(py, report.notes())?;
    plain(py, &report)
}

#[pyfunction]
pub(crate) fn thresholds(
    py: Python<'_>,
    network: &Network,
    findings: Findings,
    settings: Settings,
    decision: Option<&str>,
) -> Result<Py<PyAny>> {
    let model = &network.model;
    let decision = decision.map(|name| model.variable(name)).transpose()?;
    let report = network.ask(py, findings, settings, |evidence, options| {
        Ok(decide::thresholds(model, evidence, decision, options)?)
    })?;
    plain(py, &report)
}

/// The positions of the columns that are copied, and the results as a record batch.
#[pyfunction]
pub(crate) fn advise(
    py: Python<'_>,
    network: &Network,
    table: &Bound<'_, PyAny>,
    targets: Option<Vec<String>>,
    keep_going: bool,
    limits: Limits,
    limited_memory: bool,
) -> Result<(Vec<usize>, Py<PyAny>)> {
    let model = &network.model;
    let targets = network.variables(targets)?;
    let reader = Table::new(table)?.open()?;
    let header = reader.header().to_vec();
    let read = reader.notes();
    let (advice, adviser) = run(py, |interrupt| {
        let options = predictor::options(keep_going, limits, interrupt)?;
        let options = predict::Options { targets, limited_memory, ..options };
        let mut adviser = Adviser::new(model, &header, &options)?;
        Ok((adviser.collect(reader)?, adviser))
    })?;
    warn(py, read.list())?;
    warn(py, unused_column_notes(model, &header, adviser.roles()))?;
    warn(py, adviser.summary().notes(model, "blank"))?;
    let options = Vec::from_iter(model.states(adviser.decision()).iter());
    let mut choices = Texts::default();
    for &choice in &advice.choices {
        choices.push(options.get(choice as usize).unwrap_or(&""));
    }
    let mut columns = vec![table::texts(&choices)];
    columns.extend(advice.numbers.into_iter().map(table::numbers));
    let kept = (0..header.len()).filter(|&at| adviser.roles()[at].is_kept()).collect();
    Ok((kept, table::export(py, adviser.result_names().iter().zip(columns))?))
}
