//! Shows on a terminal that a long question is being worked on.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use bn_toolkit::pearl::{Interrupt, Options};
use bn_toolkit::waiting::{QUIET, status};
use indicatif::ProgressBar;

/// Runs `job` on this thread, with options that report its progress.
pub(crate) fn watched<T>(options: &Options, job: impl FnOnce(&Options) -> T) -> T {
    if !io::stderr().is_terminal() {
        return job(options);
    }
    let mut options = options.clone();
    if options.interrupt == Interrupt::NEVER {
        options.interrupt = Interrupt::lowered();
    }
    thread::scope(|scope| {
        // The watcher ends when the sender is dropped.
        let (_sender, end) = channel();
        let interrupt = &options.interrupt;
        // If the system refuses a thread, only the display is lost.
        let _ = thread::Builder::new().spawn_scoped(scope, move || show(interrupt, &end));
        job(&options)
    })
}

fn show(interrupt: &Interrupt, end: &Receiver<()>) {
    const TICK: Duration = Duration::from_millis(100);
    let start = Instant::now();
    let goes_on_after = |wait| end.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !goes_on_after(QUIET) {
        return;
    }
    let bar = ProgressBar::new_spinner();
    while goes_on_after(TICK) {
        bar.set_message(status(interrupt, start.elapsed()));
        bar.tick();
    }
    bar.finish_and_clear();
}
