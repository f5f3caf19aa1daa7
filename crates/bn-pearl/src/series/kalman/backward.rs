//! The recursion backwards, which revises the sources of each state by the later findings.
//!
//! A step writes the sources of the state before it as an orthogonal mixture of its innovations,
//! the sources of the new state, and a rest. So smoothing inverts nothing and subtracts no
//! variances. Like the recursion forwards, it remembers what does not depend on the values.

use std::sync::Arc;

use bn_cpd::kernel::vectorised;
use foldhash::HashMap;

use super::layout::Layout;
use super::rows::{Block, Rows, is_finite};
use super::step::{Root, Scratch, Step};
use crate::Error;

/// The covariance of a slice given its whole sequence.
pub(super) struct Smoothed {
    pub(super) step: Arc<Step>,
    /// With the step's rest, a square root of the covariance of all the columns.
    pub(super) carried: Rows,
    /// Each member's covariance matrix.
    pub(super) covariances: Vec<f64>,
    /// How many slices have had it.
    pub(super) uses: usize,
    /// The root of the sources of the state before.
    earlier: Arc<Root>,
}

pub(super) struct Backward<'a> {
    layout: &'a Layout,
    /// The mean of the sources of the current state.
    means: Vec<f64>,
    /// The root of their covariance.
    root: Arc<Root>,
    /// The root at the end of a sequence, where nothing revises the sources.
    end: Arc<Root>,
    last_id: u64,
    memo: Vec<Smoothed>,
    /// By step and root: the place in the memo.
    places: HashMap<[u64; 2], usize>,
    bytes: usize,
    scratch: Scratch,
}

impl<'a> Backward<'a> {
    pub(super) fn new(layout: &'a Layout) -> Self {
        let end = Arc::new(Root { id: 0, rows: Rows::identity(layout.state) });
        Self {
            layout,
            means: vec![0.0; layout.state],
            root: Arc::clone(&end),
            end,
            last_id: 0,
            memo: Vec::new(),
            places: HashMap::default(),
            bytes: 0,
            scratch: Scratch::new(layout.state),
        }
    }

    /// Goes to the end of a sequence.
    pub(super) fn restart(&mut self) {
        self.means.fill(0.0);
        self.root = Arc::clone(&self.end);
    }

    /// How much is remembered.
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Hands over what is remembered.
    pub(super) fn forget(&mut self) -> impl Iterator<Item = Smoothed> {
        self.places.clear();
        self.bytes = 0;
        self.memo.drain(..)
    }

    /// Turns the filtered `means` of a slice into smoothed ones, and moves to the slice before.
    #[inline]
    pub(super) fn retreat(
        &mut self,
        step: &Arc<Step>,
        means: &mut [Block],
    ) -> Result<&Smoothed, Error> {
        let is_finite = vectorised(
            #[inline(always)]
            || {
                step.factors.carried.combine(&self.means, means);
                is_finite(means.as_flattened())
            },
        );
        if !is_finite {
            return Err(Error::Overflow);
        }
        self.means.copy_from_slice(&means.as_flattened()[self.layout.state_before()]);

        let key = [step.id, self.root.id];
        let place = match self.places.get(&key) {
            Some(&place) => place,
            None => {
                let smoothed = self.smooth(step)?;
                self.bytes += smoothed.bytes();
                self.places.insert(key, self.memo.len());
                self.memo.push(smoothed);
                self.memo.len() - 1
            }
        };
        let smoothed = &mut self.memo[place];
        smoothed.uses += 1;
        if !Arc::ptr_eq(&self.root, &smoothed.earlier) {
            self.root = Arc::clone(&smoothed.earlier);
        }
        Ok(smoothed)
    }

    fn smooth(&mut self, step: &Arc<Step>) -> Result<Smoothed, Error> {
        let layout = self.layout;
        let state = layout.state;
        let Scratch { rows, mixed } = &mut self.scratch;
        let mut carried = Rows::zeros(state, layout.state_before().end);
        let mut earlier = Rows::zeros(state, state);
        let covariances = vectorised(
            #[inline(always)]
            || {
                for source in 0..state {
                    let loadings = &self.root.rows.numbers(source)[..state];
                    step.factors.carried.combine(loadings, carried.row_mut(source));
                }
                let parts = [&carried, &step.factors.rest];
                rows.clear();
                for part in parts {
                    for row in 0..part.len() {
                        let sources = &part.numbers(row)[layout.state_before()];
                        rows.push().as_flattened_mut()[..state].copy_from_slice(sources);
                    }
                }
                for source in 0..state {
                    rows.eliminate(source, mixed, earlier.row_mut(source));
                }
                layout.covariances(parts, &step.equations.is_observed)
            },
        );
        if !is_finite(&covariances) {
            return Err(Error::Overflow);
        }
        let earlier = if earlier.is_rounding_of(&self.root.rows) {
            Arc::clone(&self.root)
        } else {
            self.last_id += 1;
            Arc::new(Root { id: self.last_id, rows: earlier })
        };
        Ok(Smoothed { step: Arc::clone(step), carried, covariances, uses: 0, earlier })
    }
}

impl Smoothed {
    fn bytes(&self) -> usize {
        let matrices = self.carried.bytes() + self.earlier.rows.bytes();
        size_of::<Self>() + matrices + size_of_val(&self.covariances[..])
    }
}
