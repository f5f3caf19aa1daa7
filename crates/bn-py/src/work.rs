//! Long calls: on the pool, without the GIL, and attentive to Ctrl-C.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use bn_toolkit::pearl::Interrupt;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::fault::{Fault, Result};

/// How many threads are wanted, and the pool with the process that made it. It is locked only
/// under the GIL, so never across a fork.
static POOL: Mutex<(usize, Option<Owned>)> = Mutex::new((0, None));

type Owned = (u32, Arc<ThreadPool>);

/// 0 is one for each core.
#[pyfunction]
pub(crate) fn set_threads(count: usize) {
    let _ = pool();
    *POOL.lock().unwrap_or_else(PoisonError::into_inner) = (count, None);
}

fn pool() -> Result<Arc<ThreadPool>> {
    let (count, known) = &mut *POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pool)) = known.as_ref().filter(|(process, _)| *process == std::process::id()) {
        return Ok(pool.clone());
    }
    // A forked child has none of its parent's threads, and must not signal them.
    std::mem::forget(known.take());
    let pool = ThreadPoolBuilder::new().num_threads(*count).build().map_err(Fault::value)?;
    Ok(known.insert((std::process::id(), pool.into())).1.clone())
}

/// Runs `job` on the pool. On Ctrl-C it raises `interrupt`, and waits for the job to notice.
pub(crate) fn run_with<T: Send>(
    py: Python<'_>,
    interrupt: &Interrupt,
    job: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    const TICK: Duration = Duration::from_millis(50);
    let pool = pool()?;
    py.detach(|| {
        let ((sender, receiver), mut signal) = (channel(), None);
        let result = pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(job())));
            loop {
                match receiver.recv_timeout(TICK) {
                    Err(RecvTimeoutError::Timeout) if signal.is_none() => {
                        signal = Python::attach(|py| py.check_signals().err());
                        interrupt.set(signal.is_some());
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    result => return result,
                }
            }
        });
        interrupt.set(false);
        signal
            .map_or_else(|| result.expect("a panic has left the scope"), |error| Err(error.into()))
    })
}

/// [`run_with`] an interrupt of its own.
pub(crate) fn run<T: Send>(
    py: Python<'_>,
    job: impl FnOnce(&Interrupt) -> Result<T> + Send,
) -> Result<T> {
    let interrupt = Interrupt::lowered();
    run_with(py, &interrupt, || job(&interrupt))
}

/// Whether this is the first process to ask. Only there may work run outside the pool, since it
/// could reach rayon's global one, which does not survive a fork.
pub(crate) fn is_unforked() -> bool {
    static FIRST: OnceLock<u32> = OnceLock::new();
    *FIRST.get_or_init(std::process::id) == std::process::id()
}

/// A report as the dicts and lists that its JSON would give.
pub(crate) fn plain(py: Python<'_>, report: &impl serde::Serialize) -> Result<Py<PyAny>> {
    Ok(pythonize::pythonize(py, report)?.unbind())
}
