//! Scoring tables, and filling their blanks.

use std::sync::{Mutex, PoisonError};

use bn_toolkit::pearl::Interrupt;
use bn_toolkit::predict::{self, Filler, Options, unused_column_notes_but};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use crate::fault::{Result, warn};
use crate::network::Network;
use crate::table::{self, Table};
use crate::work::{self, Wait, plain, run};

/// It keeps its plan from one table to the next.
#[pyclass(frozen, module = "bnrs._core")]
pub(crate) struct Predictor {
    net: bn_toolkit::Model,
    inner: Mutex<predict::Predictor>,
    interrupt: Interrupt,
    /// The positions of the columns that are copied to the result.
    #[pyo3(get)]
    kept: Vec<usize>,
}

/// The memory in bytes, and the patience in seconds.
#[derive(FromPyObject)]
pub(crate) struct Limits(Option<u64>, Option<f64>);

/// The column of sequences, whether to smooth, and how far to look ahead.
#[derive(FromPyObject)]
struct Time(Option<String>, bool, Option<usize>);

pub(crate) fn options(keep_going: bool, limits: Limits, interrupt: &Interrupt) -> Result<Options> {
    let Limits(memory, patience) = limits;
    let defaults = Options::default();
    Ok(Options {
        keep_going,
        memory: memory.unwrap_or(defaults.memory),
        patience: work::patience(patience)?.unwrap_or(defaults.patience),
        interrupt: interrupt.clone(),
        ..defaults
    })
}

#[pymethods]
impl Predictor {
    /// With `rows`, it plans once for that many, whichever cells turn out blank.
    #[new]
    #[expect(clippy::too_many_arguments, reason = "these are the arguments of Python's class")]
    fn new(
        py: Python<'_>,
        network: &Network,
        header: Vec<String>,
        targets: Option<Vec<String>>,
        keep_going: bool,
        limits: Limits,
        rows: Option<u64>,
        time: Time,
    ) -> Result<Self> {
        let Time(sequence, smooth, ahead) = time;
        let net = network.model.clone();
        let interrupt = Interrupt::lowered();
        let options = Options {
            targets: network.variables(targets)?,
            sequence,
            smooth,
            ahead,
            ..options(keep_going, limits, &interrupt)?
        };
        let mut inner = predict::Predictor::new(&net, &header, &options)?;
        warn(
            py,
            unused_column_notes_but(&net, &header, inner.roles(), options.sequence.as_deref()),
        )?;
        if let Some(rows) = rows {
            inner.expect(rows);
            inner.expect_blanks();
        }
        let kept = (0..header.len()).filter(|&at| inner.roles()[at].is_kept()).collect();
        Ok(Self { net, kept, inner: inner.into(), interrupt })
    }

    /// The results as a record batch, and the summary of every row so far.
    fn predict(&self, py: Python<'_>, table: &Bound<'_, PyAny>) -> Result<(Py<PyAny>, Py<PyAny>)> {
        let reader = Table::new(table)?.open()?;
        let read = reader.notes();
        // The lock is taken here, since a thread of the pool that waited for it could be its holder.
        let inner = &mut *self.inner.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        let before = inner.summary().clone();
        let columns = Wait::default().run(py, &self.interrupt, || {
            Ok(Vec::from_iter(inner.collect(reader)?.into_iter().map(table::numbers)))
        })?;
        warn(py, read.list())?;
        let summary = inner.summary();
        if (summary.impossible, summary.skipped) != (before.impossible, before.skipped) {
            warn(py, summary.notes(&self.net, "blank"))?;
        }
        let scores = summary.scores.iter().filter(|score| score.rows > 0).map(|score| {
            (self.net.name(score.variable), score.accuracy(), score.log_loss(), score.rows)
        });
        let summary = (summary.rows, summary.impossible, summary.skipped, Vec::from_iter(scores));
        Ok((table::export(py, inner.result_names().iter().zip(columns))?, plain(py, &summary)?))
    }
}

/// The completed columns as text, and then the log-probabilities.
#[pyfunction]
pub(crate) fn fill(
    py: Python<'_>,
    network: &Network,
    table: &Bound<'_, PyAny>,
    keep_going: bool,
    limits: Limits,
    sequence: Option<String>,
) -> Result<Py<PyAny>> {
    let net = &network.model;
    let reader = Table::new(table)?.open()?;
    let header = reader.header().to_vec();
    let read = reader.notes();
    let ((columns, log_probabilities), result_name, notes) = run(py, |interrupt| {
        let options = Options { sequence, ..options(keep_going, limits, interrupt)? };
        let mut filler = Filler::new(net, &header, &options)?;
        let filled = filler.collect(reader)?;
        let mut notes =
            unused_column_notes_but(net, &header, filler.roles(), options.sequence.as_deref());
        notes.extend(filler.summary().notes(net, "as given"));
        Ok((filled, filler.result_name(), notes))
    })?;
    warn(py, read.list())?;
    warn(py, notes)?;
    let filled = header
        .iter()
        .zip(&columns)
        .filter_map(|(name, all)| Some((&**name, table::texts(all.as_ref()?))));
    table::export(py, filled.chain([(result_name, table::numbers(log_probabilities))]))
}
