//! A filter that takes one step at a time.

use std::sync::{Mutex, PoisonError};

use bn_toolkit::pearl::{self, Interrupt, Options};
use bn_toolkit::report::QueryReport;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use crate::asking::Findings;
use crate::fault::Result;
use crate::network::Network;
use crate::work::{Wait, plain};

#[pyclass(frozen, module = "bnrs._core")]
pub(crate) struct Filter {
    network: Py<Network>,
    options: Options,
    inner: Mutex<pearl::Filter>,
}

#[pymethods]
impl Filter {
    #[new]
    fn new(
        network: Py<Network>,
        targets: Option<Vec<String>>,
        ahead: usize,
        memory: Option<u64>,
    ) -> Result<Self> {
        let net = network.get().dynamic()?;
        let targets = network.get().variables(targets)?;
        let defaults = Options::default();
        let options = Options {
            targets: targets.or_else(|| Some(net.step_variables().collect())),
            memory: memory.unwrap_or(defaults.memory),
            interrupt: Interrupt::lowered(),
            ..defaults
        };
        let inner = pearl::Filter::new(net, &options)?.ahead(ahead).into();
        Ok(Self { network, options, inner })
    }

    fn step(&self, py: Python<'_>, findings: Findings) -> Result<Py<PyAny>> {
        let network = self.network.get();
        let evidence = network.evidence(findings)?;
        let inner = &mut *self.inner.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        let beliefs =
            Wait::default().run(py, &self.options.interrupt, || Ok(inner.step(&evidence)?))?;
        // The findings are not passed on, since a forecast is about another step than theirs.
        plain(py, &QueryReport::of(&network.model, &Default::default(), &self.options, beliefs))
    }

    fn restart(&self, py: Python<'_>) {
        self.inner.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner).restart();
    }
}
