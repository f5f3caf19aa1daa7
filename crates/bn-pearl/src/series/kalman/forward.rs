//! The recursion forwards. It remembers its steps, since they do not depend on the values.
//!
//! A root that has stopped changing leads back to itself, so a long sequence soon costs only its
//! means. Sequences that start alike share their steps in the same way.

use std::sync::Arc;

use foldhash::HashMap;

use super::equations::Equations;
use super::findings::{Findings, Pattern};
use super::layout::Layout;
use super::rows::{Block, Rows, zero_row};
use super::step::{Factors, Purpose, Root, Scratch, Step};
use crate::Error;

/// The belief after a slice.
#[derive(Clone)]
pub(super) struct Belief {
    /// The step that led to it, unless the sequence has yet to start.
    pub(super) step: Option<Arc<Step>>,
    /// By column.
    pub(super) means: Vec<Block>,
}

pub(super) struct Forward {
    layout: Arc<Layout>,
    purpose: Purpose,
    memo: Memo,
    /// The root of a state of which nothing is carried over.
    start: Arc<Root>,
    last_id: u64,
    pattern: Pattern,
    values: Vec<f64>,
    means: Vec<Block>,
    scratch: Scratch,
}

#[derive(Default)]
struct Memo {
    patterns: HashMap<Pattern, Known>,
    bytes: usize,
}

/// What has been worked out for one pattern.
struct Known {
    equations: Arc<Equations>,
    /// By the root before.
    steps: HashMap<u64, Arc<Step>>,
    /// The root at which a run of this pattern settles.
    limit: Option<Arc<Root>>,
}

/// A clone leaves the memo behind, so that it is cheap.
impl Clone for Forward {
    fn clone(&self) -> Self {
        Self { last_id: self.last_id, ..Self::new(&self.layout, self.purpose) }
    }
}

impl Forward {
    pub(super) fn new(layout: &Arc<Layout>, purpose: Purpose) -> Self {
        let width = purpose.width(layout);
        Self {
            layout: Arc::clone(layout),
            purpose,
            memo: Memo::default(),
            start: Arc::new(Root { id: 0, rows: Rows::zeros(layout.state, layout.state) }),
            last_id: 0,
            pattern: Pattern::default(),
            values: Vec::new(),
            means: zero_row(width),
            scratch: Scratch::new(width),
        }
    }

    /// The belief before a sequence.
    pub(super) fn start(&self) -> Belief {
        Belief { step: None, means: zero_row(self.purpose.width(&self.layout)) }
    }

    /// How much is remembered.
    pub(super) fn bytes(&self) -> usize {
        self.memo.bytes
    }

    pub(super) fn forget(&mut self) {
        self.memo = Memo::default();
    }

    /// Moves `belief` on by one slice, and returns the log-density of that slice's findings.
    #[inline]
    pub(super) fn advance(
        &mut self,
        belief: &mut Belief,
        findings: &Findings<'_>,
    ) -> Result<f64, Error> {
        findings.read(&self.layout, &mut self.pattern, &mut self.values)?;
        let step = match belief.step.take() {
            Some(last) if self.repeats(&last) => last,
            last => self.step_after(last.as_deref())?,
        };
        let state = &belief.means.as_flattened()[..self.layout.state];
        let log_density = step.update(state, &self.values, &mut self.means)?;
        std::mem::swap(&mut belief.means, &mut self.means);
        belief.step = Some(step);
        Ok(log_density)
    }

    #[inline]
    fn repeats(&self, last: &Step) -> bool {
        Arc::ptr_eq(&last.before, &last.after) && last.equations.pattern == self.pattern
    }

    fn step_after(&mut self, last: Option<&Step>) -> Result<Arc<Step>, Error> {
        let before = last.map_or(&self.start, |last| &last.after);
        let Memo { patterns, bytes } = &mut self.memo;
        let known = match patterns.get_mut(&self.pattern) {
            Some(known) => known,
            None => {
                let width = self.purpose.width(&self.layout);
                let equations = Arc::new(Equations::new(&self.layout, &self.pattern, width));
                *bytes += equations.bytes();
                let known = Known { equations, steps: HashMap::default(), limit: None };
                patterns.entry(self.pattern.clone()).or_insert(known)
            }
        };
        if let Some(step) = known.steps.get(&before.id) {
            return Ok(Arc::clone(step));
        }

        let equations = Arc::clone(&known.equations);
        let factors =
            Factors::new(&self.layout, self.purpose, &equations, &before.rows, &mut self.scratch)?;
        self.last_id += 1;
        let id = self.last_id;
        let rows = factors.root();
        let after = match &known.limit {
            Some(limit) if rows.is_rounding_of(&limit.rows) => Arc::clone(limit),
            _ if rows.is_rounding_of(&before.rows) => {
                known.limit = Some(Arc::clone(before));
                Arc::clone(before)
            }
            _ => Arc::new(Root { id, rows }),
        };
        let step = Arc::new(Step { id, equations, before: Arc::clone(before), after, factors });
        *bytes += step.bytes();
        known.steps.insert(before.id, Arc::clone(&step));
        Ok(step)
    }
}
