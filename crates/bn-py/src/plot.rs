//! Beliefs over time, as a chart.

use std::path::PathBuf;

use bn_toolkit::io::{format_extension, write_file};
use bn_toolkit::predict::{Options, Predictor, unused_column_notes_but};
use pyo3::prelude::*;

use crate::fault::{Fault, Result, warn};
use crate::network::Network;
use crate::table::Table;
use crate::work::run;

/// The column of sequences, whether to smooth, and how far to look ahead.
type Time = (Option<String>, bool, Option<usize>);

/// The SVG of a table of steps, which is also written to `path` if there is one.
#[pyfunction]
pub(crate) fn plot(
    py: Python<'_>,
    network: &Network,
    table: &Bound<'_, PyAny>,
    targets: Option<Vec<String>>,
    time: Time,
    path: Option<PathBuf>,
) -> Result<String> {
    if path.as_ref().is_some_and(|path| format_extension(path).as_deref() != Some("svg")) {
        return Err(Fault::value("a plot is an .svg file"));
    }
    let (sequence, smooth, ahead) = time;
    let targets = network.variables(targets)?;
    let reader = Table::new(table)?.open()?;
    let read = reader.notes();
    let (svg, notes) = run(py, |interrupt| {
        let interrupt = interrupt.clone();
        let options = Options {
            targets,
            sequence,
            smooth,
            ahead,
            plot: true,
            interrupt,
            ..Options::default()
        };
        let mut predictor = Predictor::new(&network.model, reader.header(), &options)?;
        let sequence = options.sequence.as_deref();
        let mut notes =
            unused_column_notes_but(&network.model, reader.header(), predictor.roles(), sequence);
        predictor.collect(reader)?;
        notes.extend(predictor.summary().notes(&network.model, "blank"));
        let svg = predictor.chart().unwrap_or_default().svg();
        if let Some(path) = &path {
            write_file(path, |out| out.write_all(svg.as_bytes()))?;
        }
        Ok((svg, notes))
    })?;
    warn(py, read.list())?;
    warn(py, notes)?;
    Ok(svg)
}
