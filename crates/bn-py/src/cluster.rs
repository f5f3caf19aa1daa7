//! The pieces of a search or a fit whose table is spread over workers. What travels is bytes.

use std::sync::Arc;

use bn_toolkit::data::table::Type;
use bn_toolkit::learn::fit::{Answer, Question};
use bn_toolkit::search::{self, Digest, Prepared};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::fault::{Fault, Result, warn};
use crate::learning::Columns;
use crate::table::Table;
use crate::work::run;

pub(crate) fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(Fault::value)
}

pub(crate) fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(Fault::value)
}

/// Puts a question to the workers through `ask`, which takes bytes and gives a list of them.
pub(crate) fn answers(ask: &Bound<'_, PyAny>, question: &Question) -> Result<Vec<Answer>> {
    let answers: Vec<PyBackedBytes> = ask.call1((to_bytes(question)?,))?.extract()?;
    answers.iter().map(|answer| from_bytes(answer)).collect()
}

/// The types that the partitions' columns share.
#[pyclass(frozen, module = "bnrs._core")]
pub(crate) struct Outline(search::Outline);

/// The merged digests, which `learn` takes in place of a table.
#[pyclass(frozen, module = "bnrs._core")]
pub(crate) struct Merged(pub(crate) Arc<Prepared>);

#[pymethods]
impl Outline {
    #[new]
    fn new(table: &Bound<'_, PyAny>, columns: Columns, resamples: bool) -> Result<Self> {
        let reader = Table::new(table)?.open()?;
        let outline = run(table.py(), |_| Ok(search::Outline::read(reader, columns.types())?))?;
        if resamples {
            outline.check_bootstrap().map_err(Fault::value)?;
        }
        Ok(Self(outline))
    }

    /// Each used column's name, and whether it is discrete.
    fn columns(&self) -> Vec<(String, bool)> {
        self.0.types().iter().map(|(name, kind)| (name.clone(), *kind == Type::Discrete)).collect()
    }

    /// Merges what [`digest`] gave, one part at a time.
    fn merge(&self, py: Python<'_>, parts: &Bound<'_, PyAny>) -> Result<Merged> {
        let mut whole = Digest::default();
        for part in parts.try_iter()? {
            let part = part?.extract::<PyBackedBytes>().map_err(PyErr::from)?;
            run(py, |_| Ok(whole.merge(from_bytes(&part)?)?))?;
        }
        let prepared = run(py, |_| Ok(self.0.clone().prepare(whole)?))?;
        warn(py, prepared.notes())?;
        Ok(Merged(prepared.into()))
    }
}

/// A partition's digest and notes, given [`Outline::columns`].
#[pyfunction]
pub(crate) fn digest(
    table: &Bound<'_, PyAny>,
    columns: Vec<(String, bool)>,
) -> Result<(Vec<u8>, Vec<String>)> {
    let mut types = Vec::new();
    for (name, is_discrete) in columns {
        types.push((name, if is_discrete { Type::Discrete } else { Type::Continuous }));
    }
    let reader = Table::new(table)?.open()?;
    run(table.py(), |_| {
        let (digest, notes) = search::Outline::digest(reader, types)?;
        Ok((to_bytes(&digest)?, notes.iter().map(ToString::to_string).collect()))
    })
}
