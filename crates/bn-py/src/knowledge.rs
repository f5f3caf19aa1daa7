//! What is known about a graph's edges.

use bn_toolkit::structure::{self, Names, Tier};
use bn_toolkit::{causal, io};
use pyo3::prelude::*;

use crate::fault::{Result, warn};
use crate::reading::Reading;

type Pair = (String, String);

#[pyclass(frozen, module = "bnrs._core")]
pub(crate) struct Knowledge(structure::Knowledge);

#[pymethods]
impl Knowledge {
    #[new]
    fn new(tiers: Vec<Vec<String>>, forbidden: Vec<Pair>, required: Vec<Pair>) -> Self {
        let mut knowledge = structure::Knowledge::new();
        for (number, members) in (1..).zip(&tiers) {
            knowledge = knowledge.with_tier(Tier::new(number), members);
        }
        for (from, to) in &forbidden {
            knowledge = knowledge.with_forbidden(from, to);
        }
        for (from, to) in &required {
            knowledge = knowledge.with_required(from, to);
        }
        Self(knowledge)
    }

    #[staticmethod]
    fn read(reading: Reading) -> Result<Self> {
        Ok(Self(io::parse_knowledge(&reading.open()?.0)?))
    }
}

impl Knowledge {
    /// Warns of what it says about anything but `names`.
    pub(crate) fn about(&self, py: Python<'_>, names: &Names) -> Result<&structure::Knowledge> {
        warn(py, causal::unmatched(&self.0, names)?)?;
        Ok(&self.0)
    }
}
