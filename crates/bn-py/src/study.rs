//! What a table says of a causal graph, and of the size of an effect.

use bn_toolkit::causal::{self, Ends, causal_graph};
use bn_toolkit::check::{self as checking, observed_nodes};
use bn_toolkit::estimate::{self as estimating, Asked, EffectReport, Study};
use bn_toolkit::structure::MixedGraph;
use pyo3::prelude::*;

use crate::fault::{Fault, Result, warn};
use crate::graph::Graph;
use crate::knowledge::Knowledge;
use crate::learning::Columns;
use crate::table::Table;
use crate::work::{plain, run};

/// The report, and its text.
#[pyfunction]
pub(crate) fn check(
    table: &Bound<'_, PyAny>,
    columns: Columns,
    graph: &Graph,
    alpha: f64,
) -> Result<(Py<PyAny>, String)> {
    let graph = graph.any().into_mixed();
    let prepared = columns.prepare(table, Some(&observed_nodes(&graph)))?;
    let checked =
        run(table.py(), |_| checking::check(&graph, &prepared, alpha).map_err(Fault::value))?;
    Ok((plain(table.py(), &checked)?, checked.to_string()))
}

/// The graph to ask about effects, with what the knowledge directs.
fn informed(py: Python<'_>, graph: &Graph, knowledge: Option<&Knowledge>) -> Result<MixedGraph> {
    causal_graph(graph.any(), knowledge.is_some(), |_| graph.class(py, knowledge))
}

#[pyfunction]
pub(crate) fn adjust(
    py: Python<'_>,
    graph: &Graph,
    ends: [Vec<String>; 2],
    knowledge: Option<&Knowledge>,
    own: Option<Vec<String>>,
    most_minimal: Option<usize>,
) -> Result<Py<PyAny>> {
    let graph = informed(py, graph, knowledge)?;
    let ends = Ends::new(&graph, &ends[0], &ends[1])?;
    plain(py, &run(py, |_| Ok(causal::adjust_any(&graph, &ends, own.as_deref(), most_minimal)?))?)
}

#[pyfunction]
pub(crate) fn identify(
    py: Python<'_>,
    graph: &Graph,
    ends: [Vec<String>; 2],
    knowledge: Option<&Knowledge>,
) -> Result<Py<PyAny>> {
    let graph = informed(py, graph, knowledge)?;
    let ends = Ends::new(&graph, &ends[0], &ends[1])?;
    plain(py, &run(py, |_| Ok(causal::identify(&graph, &ends)?))?)
}

/// Which effect is meant.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Question {
    treatments: Vec<String>,
    outcomes: Vec<String>,
    treated: Option<String>,
    control: Option<String>,
    event: Option<String>,
    assume_linear: bool,
}

/// The report, and its text.
#[pyfunction]
pub(crate) fn estimate(
    table: &Bound<'_, PyAny>,
    columns: Columns,
    graph: &Graph,
    question: Question,
    knowledge: Option<&Knowledge>,
) -> Result<(Py<PyAny>, String)> {
    let py = table.py();
    let Question { treatments, outcomes, treated, control, event, assume_linear } = question;
    let graph = informed(py, graph, knowledge)?;
    let ends = Ends::new(&graph, &treatments, &outcomes)?;
    let reader = Table::new(table)?.open()?;
    let study = run(py, |_| Ok(Study::read(reader, columns.types(), &graph)?))?;
    warn(py, study.notes())?;
    let asked = Asked { control, treated, event, assume_linear };
    let found = run(py, |_| {
        estimating::estimate(&graph, &study, &ends.treatments, &ends.outcomes, &asked)
            .map_err(Fault::value)
    })?;
    let text = found.to_string();
    let report =
        EffectReport { identification: causal::identify(&graph, &ends)?, estimate: Some(found) };
    Ok((plain(py, &report)?, text))
}
