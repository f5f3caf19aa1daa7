//! Takes each sequence forwards and then backwards, in stretches that fit in memory.

use std::ops::Range;
use std::sync::Arc;

use bn_net::Columns;

use super::backward::{Backward, Smoothed};
use super::findings::{Findings, Time};
use super::forward::{Belief, Forward};
use super::layout::Layout;
use super::rows::Rows;
use super::step::{Purpose, Step};
use super::{MEMO_BYTES, memo_bytes};
use crate::Error;
use crate::limits::Limits;

/// Beyond this size, fresh pages for a stretch cost more than filtering it a second time.
const STRETCH_BYTES: usize = 8 * MEMO_BYTES;

/// One slice, given its whole sequence.
pub(super) struct Slice<'a> {
    /// Its row, unless it comes before the first.
    pub(super) row: Option<usize>,
    /// By column. Those of the state before are of its sources.
    pub(super) means: &'a [f64],
    /// The filtered mean of the state before.
    pub(super) state_before: &'a [f64],
    pub(super) smoothed: &'a Smoothed,
}

/// Takes what smoothing finds.
pub(super) trait Sink {
    /// Takes the log-density of a row given the earlier ones, and says whether the row is possible.
    fn weigh(&mut self, row: usize, log_density: f64) -> bool;

    /// Learns that a sequence is impossible from its row `first` on.
    fn rule_out(&mut self, rows: Range<usize>, first: usize);

    fn slice(&mut self, slice: &Slice<'_>);

    /// Takes a covariance after the last of its uses.
    fn retire(&mut self, _smoothed: &Smoothed) {}
}

/// Some slices of a sequence, and the belief before them.
struct Stretch {
    slices: Range<usize>,
    before: Belief,
}

pub(super) struct Smoother<'a, S> {
    layout: &'a Layout,
    limits: &'a Limits,
    columns: &'a Columns<'a>,
    sink: &'a mut S,
    forward: Forward,
    backward: Backward<'a>,
    /// The steps of the current stretch.
    steps: Vec<Arc<Step>>,
    /// The filtered means before the stretch, and after each of its steps.
    means: Rows,
}

impl<'a, S: Sink> Smoother<'a, S> {
    pub(super) fn new(
        layout: &'a Arc<Layout>,
        limits: &'a Limits,
        columns: &'a Columns<'a>,
        sink: &'a mut S,
    ) -> Self {
        Self {
            layout,
            limits,
            columns,
            sink,
            forward: Forward::new(layout, Purpose::Smoothing),
            backward: Backward::new(layout),
            steps: Vec::new(),
            means: Rows::zeros(0, Purpose::Smoothing.width(layout)),
        }
    }

    pub(super) fn run(mut self, starts: &[usize]) -> Result<(), Error> {
        let mut start = 0;
        for &end in starts.iter().chain([&self.columns.len]) {
            if start < end {
                self.sequence(start..end)?;
            }
            start = end;
        }
        self.retire();
        Ok(())
    }

    fn sequence(&mut self, rows: Range<usize>) -> Result<(), Error> {
        let slices = self.layout.net.first_step() + rows.len();
        // The other half is for checkpoints, and for what the pass backwards remembers.
        let room = STRETCH_BYTES.min((self.limits.memory / 2).try_into().unwrap_or(usize::MAX));
        // A stretch that is filtered twice starts both times with nothing remembered. It then has
        // the same roots to the last bit, which gives its sources the same meaning.
        let most = self.forward.bytes() as f64 + slices as f64 * self.layout.step_bytes();
        if most > room as f64 || self.forward.bytes() > MEMO_BYTES {
            self.forget();
        }

        let mut checkpoints = Vec::new();
        let mut checkpoint_bytes = 0;
        let mut belief = self.forward.start();
        let mut stretch = Stretch { slices: 0..0, before: belief.clone() };
        self.begin(&belief);
        for slice in 0..slices {
            if self.bytes() > room && !stretch.slices.is_empty() {
                checkpoint_bytes += belief.step.as_deref().map_or(0, Step::bytes);
                self.limits.afford((room + checkpoint_bytes) as f64)?;
                checkpoints.push(stretch);
                stretch = Stretch { slices: slice..slice, before: belief.clone() };
                self.forget();
                self.begin(&belief);
            }
            let findings = self.findings(&rows, slice);
            let log_density = self.record(&mut belief, &findings)?;
            stretch.slices.end += 1;
            if findings.is_row() && !self.sink.weigh(findings.row, log_density) {
                self.sink.rule_out(rows, findings.row);
                return Ok(());
            }
        }

        self.backward.restart();
        self.go_back(&rows, stretch.slices)?;
        for Stretch { slices, before: mut belief } in checkpoints.into_iter().rev() {
            self.forget();
            self.begin(&belief);
            for slice in slices.clone() {
                self.record(&mut belief, &self.findings(&rows, slice))?;
            }
            self.go_back(&rows, slices)?;
        }
        Ok(())
    }

    fn findings(&self, rows: &Range<usize>, slice: usize) -> Findings<'a> {
        let (step, time) = match slice.checked_sub(self.layout.net.first_step()) {
            None => (0, Time::Prior),
            Some(0) => (0, Time::First),
            Some(step) => (step, Time::Later),
        };
        Findings { columns: self.columns, before_table: &[], row: rows.start + step, time }
    }

    fn begin(&mut self, belief: &Belief) {
        self.steps.clear();
        self.means.clear();
        self.means.push().copy_from_slice(&belief.means);
    }

    #[inline]
    fn record(&mut self, belief: &mut Belief, findings: &Findings<'_>) -> Result<f64, Error> {
        self.limits.interrupt.check()?;
        let log_density = self.forward.advance(belief, findings)?;
        self.steps.extend(belief.step.clone());
        self.means.push().copy_from_slice(&belief.means);
        Ok(log_density)
    }

    /// Smooths the recorded steps, which are those of `slices`.
    fn go_back(&mut self, rows: &Range<usize>, slices: Range<usize>) -> Result<(), Error> {
        let memo_bytes = memo_bytes(self.limits);
        for (index, slice) in slices.enumerate().rev() {
            self.limits.interrupt.check()?;
            if self.backward.bytes() > memo_bytes {
                self.retire();
            }
            let findings = self.findings(rows, slice);
            let means = self.means.row_mut(index + 1);
            let smoothed = self.backward.retreat(&self.steps[index], means)?;
            self.sink.slice(&Slice {
                row: findings.is_row().then_some(findings.row),
                means: self.means.numbers(index + 1),
                state_before: &self.means.numbers(index)[..self.layout.state],
                smoothed,
            });
        }
        Ok(())
    }

    /// What the current stretch takes.
    fn bytes(&self) -> usize {
        // The vectors double as they grow.
        let each = 2 * (size_of_val(self.means.row(0)) + size_of::<Arc<Step>>());
        self.forward.bytes() + self.steps.len() * each
    }

    fn forget(&mut self) {
        self.retire();
        self.forward.forget();
    }

    fn retire(&mut self) {
        for smoothed in self.backward.forget() {
            self.sink.retire(&smoothed);
        }
    }
}
