//! What a table says of a causal graph, and of the size of an effect.

use bn_toolkit::check::{self as checking, observed_nodes};
use pyo3::prelude::*;

use crate::fault::{Fault, Result};
use crate::graph::Graph;
use crate::learning::Columns;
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
