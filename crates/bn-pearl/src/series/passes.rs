//! The forward and backward passes over the rows of a table.

use std::ops::Range;

use bn_cpd::kernel::Reduce;

use super::Job;
use super::chain::{Chain, Tallies};
use super::stage::{Rows, Stage};
use crate::allocation::resize;
use crate::limits::Limits;
use crate::{Error, Posteriors};

/// The numbers of a stretch of beliefs that stays in the cache.
const CACHED: usize = 1 << 14;

/// The rows of one sequence that are in a table.
#[derive(Clone)]
pub(super) struct Sequence {
    pub(super) rows: Range<usize>,
    /// Its row among the first steps, unless it began in an earlier table.
    pub(super) opening: Option<usize>,
}

/// A stage, the rows that it reads, and their answers.
pub(super) struct Track<'a> {
    pub(super) stage: &'a mut Stage,
    pub(super) rows: Rows<'a>,
    pub(super) out: &'a mut Posteriors,
}

/// What the backward pass gathers, besides each row's posteriors.
#[derive(Default)]
pub(super) struct Gathered {
    /// For expectations, by variable of the two slices.
    pub(super) counts: Vec<Vec<f64>>,
    /// What the chain has counted, in its own layout.
    pub(super) tallies: Tallies,
    /// For a path, by variable: its state in each row.
    pub(super) states: Vec<Vec<u32>>,
}

pub(super) struct Passes<'a> {
    pub(super) job: Job,
    /// It has a row for each sequence that starts in the table.
    pub(super) first: Track<'a>,
    /// It has every row, and skips those.
    pub(super) later: Track<'a>,
    pub(super) chain: Option<&'a Chain>,
    /// How many numbers a belief takes.
    pub(super) stride: usize,
    pub(super) limits: &'a Limits,
    /// Beliefs back to back: the one before a stretch of rows, and then the one after each.
    pub(super) beliefs: &'a mut Vec<f64>,
    pub(super) gathered: &'a mut Gathered,
}

impl Passes<'_> {
    /// Makes room for the beliefs around so many rows.
    pub(super) fn reserve(&mut self, rows: usize) -> Result<(), Error> {
        let size = (rows + 1) * self.stride;
        if size > self.beliefs.len() {
            self.limits.afford(8.0 * size as f64)?;
            resize(self.beliefs, size, 0.0)?;
        }
        Ok(())
    }

    /// The track of a row, and its place there.
    fn track(&mut self, sequence: &Sequence, row: usize) -> (Track<'_>, usize, &mut [f64]) {
        let opening = sequence.opening.filter(|_| row == sequence.rows.start);
        let Track { stage, rows, out } =
            if opening.is_some() { &mut self.first } else { &mut self.later };
        (Track { stage, rows: *rows, out }, opening.unwrap_or(row), self.beliefs)
    }

    /// Runs `rows` from the first of the beliefs, and `reads` their answers if asked to. Returns the
    /// row at which it stopped, which is before the end only if that row is impossible.
    pub(super) fn forward(
        &mut self,
        sequence: &Sequence,
        rows: Range<usize>,
        reads: bool,
    ) -> Result<usize, Error> {
        let (job, stride) = (self.job, self.stride);
        let reduce = if job == Job::Path { Reduce::Max } else { Reduce::Sum };
        let mut row = rows.start;
        while row < rows.end {
            self.limits.interrupt.check()?;
            let opens = sequence.opening.is_some() && row == sequence.rows.start;
            if let Some(chain) = self.chain.filter(|_| !opens) {
                let beliefs = &mut self.beliefs[(row - rows.start) * stride..];
                row = chain.forward(&mut self.later, row..rows.end, beliefs, job, reads);
                if row == rows.end {
                    break;
                }
            }
            let (Track { stage, rows: table, out }, at, beliefs) = self.track(sequence, row);
            let (before, next) = beliefs[(row - rows.start) * stride..].split_at_mut(stride);
            stage.load(table, at, before, None);
            let total = stage.forward(reduce, reads, next)?;
            if total.is_zero() {
                break;
            }
            out.set_log_likelihood(at, total.ln());
            if reads {
                out.set_values(at, stage.answer(stage.values(), 0));
            }
            row += 1;
        }
        Ok(row)
    }

    /// Filters a sequence, from the first of the beliefs, and leaves its last belief there. `visit`
    /// gets each stretch of rows with the beliefs after them. Returns the row at which it stopped.
    pub(super) fn filter(
        &mut self,
        sequence: &Sequence,
        mut visit: impl FnMut(Range<usize>, &[f64]) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        let stride = self.stride;
        let length = self.stretch_length(sequence.rows.len()).min(CACHED.div_ceil(stride));
        self.reserve(length)?;
        for rows in stretches(sequence.rows.clone(), length) {
            let end = self.forward(sequence, rows.clone(), true)?;
            visit(rows.start..end, &self.beliefs[stride..])?;
            if end < rows.end {
                return Ok(end);
            }
            self.beliefs.copy_within(rows.len() * stride..(rows.len() + 1) * stride, 0);
        }
        Ok(sequence.rows.end)
    }

    /// Writes the answers of `row` that lie so many `steps` after `belief`. The rows must be blank.
    pub(super) fn forecast(
        &mut self,
        row: usize,
        belief: &[f64],
        steps: usize,
    ) -> Result<(), Error> {
        let stride = self.stride;
        let sequence = Sequence { rows: row..row + 1, opening: None };
        self.reserve(1)?;
        self.beliefs[..stride].copy_from_slice(belief);
        for _ in 1..steps {
            self.forward(&sequence, row..row + 1, false)?;
            let (before, next) = self.beliefs[..2 * stride].split_at_mut(stride);
            if before == next {
                break;
            }
            before.copy_from_slice(next);
        }
        self.forward(&sequence, row..row + 1, true).map(drop)
    }

    /// Runs a whole sequence forward and then backward, as far as it is possible. Returns the row at
    /// which it stopped.
    ///
    /// Only one stretch keeps its beliefs. The others keep their first, and run again.
    pub(super) fn smooth(&mut self, sequence: &Sequence) -> Result<usize, Error> {
        let stride = self.stride;
        let length = self.stretch_length(sequence.rows.len());
        self.reserve(length)?;
        let mut checkpoints = Vec::new();
        let mut end = sequence.rows.start;
        for rows in stretches(sequence.rows.clone(), length) {
            if rows.start > sequence.rows.start {
                checkpoints.extend_from_slice(&self.beliefs[..stride]);
                self.beliefs.copy_within(length * stride..(length + 1) * stride, 0);
            }
            end = self.forward(sequence, rows.clone(), false)?;
            if end < rows.end {
                break;
            }
        }
        let mut after = vec![1.0; stride];
        let last_start = sequence.rows.start + checkpoints.len() / stride * length;
        self.backward(sequence, last_start..end, &mut after)?;
        let earlier = stretches(sequence.rows.start..last_start, length);
        for (rows, checkpoint) in earlier.zip(checkpoints.chunks(stride)).rev() {
            self.beliefs[..stride].copy_from_slice(checkpoint);
            self.forward(sequence, rows.clone(), false)?;
            self.backward(sequence, rows, &mut after)?;
        }
        Ok(end)
    }

    /// How many of a sequence's `rows` keep their beliefs at once.
    fn stretch_length(&self, rows: usize) -> usize {
        /// Numbers. Beyond this a chain's steps are quicker to repeat than fresh memory is to get.
        const CHAIN: usize = 1 << 21;
        /// At this width, repeating a step is also quicker than fetching its belief from beyond the
        /// cache. A narrower belief is fetched quickly, and a wider one takes long to compute.
        const QUICKLY_REPEATED: usize = 16;
        /// The share of the memory limit for beliefs.
        const SHARE: f64 = 0.25;
        let mut room = (SHARE * self.limits.memory as f64 / 8.0) as usize;
        if let Some(chain) = self.chain {
            let is_repeated = chain.width == QUICKLY_REPEATED && self.job == Job::Smooth;
            room = room.min(if is_repeated { CACHED } else { CHAIN });
        }
        // With less than the square root, the checkpoints would take more than the stretch.
        (room / self.stride).max(rows.isqrt()).min(rows).max(1)
    }

    /// Answers `rows`, the last first. `after` weighs the states at their end, and then at their start.
    fn backward(
        &mut self,
        sequence: &Sequence,
        rows: Range<usize>,
        after: &mut [f64],
    ) -> Result<(), Error> {
        let (job, stride) = (self.job, self.stride);
        let opens = sequence.opening.is_some() && rows.start == sequence.rows.start;
        let first_later = rows.start + usize::from(opens);
        let mut end = rows.end;
        while end > rows.start {
            self.limits.interrupt.check()?;
            if let Some(chain) = self.chain.filter(|_| end > first_later) {
                let beliefs = &mut self.beliefs[(first_later - rows.start) * stride..];
                let later = &mut self.later;
                end = chain.backward(later, first_later..end, beliefs, after, job, self.gathered);
                if end == rows.start {
                    break;
                }
            }
            end -= 1;
            let mut gathered = std::mem::take(self.gathered);
            let (Track { stage, rows: table, out }, at, beliefs) = self.track(sequence, end);
            let (before, filtered) = beliefs[(end - rows.start) * stride..].split_at(stride);
            stage.load(table, at, before, Some(after));
            if job == Job::Path {
                stage.trace(after, |variable, state| {
                    if let Some(column) = gathered.states.get_mut(variable) {
                        column[end] = state;
                    }
                })?;
            } else {
                let is_read = stage.read_interface(filtered, after, |start, marginal| {
                    out.set_marginal(at, start, marginal);
                });
                stage.backward(before, after, !is_read)?;
                if !is_read {
                    out.set_values(at, stage.answer(stage.values(), 0));
                    stage.count(stage.values(), &mut gathered.counts);
                }
            }
            *self.gathered = gathered;
        }
        Ok(())
    }
}

fn stretches(
    rows: Range<usize>,
    length: usize,
) -> impl DoubleEndedIterator<Item = Range<usize>> + ExactSizeIterator {
    rows.clone().step_by(length).map(move |start| start..rows.end.min(start + length))
}
