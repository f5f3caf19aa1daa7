//! Progress reports, and stopping early.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being counted, such as `restarts`.
    pub stage: &'static str,
    /// How many of them are done.
    pub done: usize,
    /// How many there will be, if that is known.
    pub total: Option<usize>,
}

/// Hears of progress, often and from any thread. Breaking ends the search with the best graph so far.
pub type Watcher<'w> = &'w (dyn Fn(Progress) -> ControlFlow<()> + Sync);

pub(crate) struct Watch<'w> {
    deadline: Option<Instant>,
    watcher: Option<Watcher<'w>>,
    stopped: AtomicBool,
}

impl<'w> Watch<'w> {
    pub(crate) fn new(limit: Option<Duration>, watcher: Option<Watcher<'w>>) -> Self {
        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        Self { deadline, watcher, stopped: AtomicBool::new(false) }
    }

    /// Reports, and returns whether to go on.
    pub(crate) fn report(&self, stage: &'static str, done: usize, total: Option<usize>) -> bool {
        if self.watcher.is_some_and(|watcher| watcher(Progress { stage, done, total }).is_break()) {
            self.stopped.store(true, Ordering::Relaxed);
        }
        self.goes_on()
    }

    pub(crate) fn goes_on(&self) -> bool {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            self.stopped.store(true, Ordering::Relaxed);
        }
        !self.has_stopped()
    }

    pub(crate) fn has_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }
}
