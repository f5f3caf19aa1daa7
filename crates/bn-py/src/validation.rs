//! Measuring how well a network predicts a table.

use bn_toolkit::predict::Options;
use pyo3::prelude::*;

use crate::fault::{Result, warn};
use crate::network::Network;
use crate::predictor::{Limits, options};
use crate::table::Table;
use crate::work::{plain, run};

/// The report, and its plots as SVG.
#[pyfunction]
pub(crate) fn validate(
    py: Python<'_>,
    network: &Network,
    table: &Bound<'_, PyAny>,
    targets: Vec<String>,
    limits: Limits,
    sequence: Option<String>,
) -> Result<(Py<PyAny>, String)> {
    let targets = network.variables(Some(targets))?;
    let reader = Table::new(table)?.open()?;
    let report = run(py, |interrupt| {
        let options = Options { targets, sequence, ..options(false, limits, interrupt)? };
        Ok(bn_toolkit::validate::validate(&network.model, reader, &options)?)
    })?;
    warn(py, &report.notes)?;
    Ok((plain(py, &report)?, report.plot().svg()))
}
