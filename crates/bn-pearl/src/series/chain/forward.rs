//! A chain's forward pass: sums for filtering and smoothing, or maxima for Viterbi's path.

use std::ops::Range;

use super::vectors::{fold, through, times};
use super::{Chain, LEAST_WEIGHT, Readings};
use crate::Posteriors;
use crate::plan::LANES;
use crate::series::Job;

impl Chain {
    #[inline(always)]
    pub(super) fn run_forward<const W: usize, const MAX: bool>(
        &self,
        readings: &Readings<'_>,
        rows: Range<usize>,
        beliefs: &mut [f64],
        job: Job,
        reads: bool,
        out: &mut Posteriors,
    ) -> usize {
        let beliefs = beliefs.as_chunks_mut::<W>().0;
        if !self.is_plain(&beliefs[0]) {
            return rows.start;
        }
        // Where only the sum of the logarithms is wanted, one stands for many rows.
        let pools = matches!(job, Job::Expect | Job::Path);
        let mut pooled = 1.0;
        // The belief is `weights` times `scale`. Dividing late keeps the division out of the way.
        let mut weights = beliefs[0];
        let mut scale = 1.0;
        let mut end = rows.start;
        for (row, belief) in rows.clone().zip(&mut beliefs[1..]) {
            let emission = self.emission::<W>(readings, row);
            let predicted = times(&through::<W, MAX>(&weights, &self.transition), &[scale; W]);
            let next = times(&predicted, &emission);
            let total = fold::<W, MAX>(next);
            if total < LEAST_WEIGHT || !self.is_sound(&next, &predicted, &emission) {
                break;
            }
            weights = next;
            scale = 1.0 / total;
            // Dividing each entry makes a certainty exactly 1.
            *belief =
                if reads { next.map(|weight| weight / total) } else { times(&next, &[scale; W]) };
            let (log_likelihoods, answer) = out.tile_mut(row);
            pooled *= total;
            log_likelihoods[row % LANES] = 0.0;
            if !pools || pooled < LEAST_WEIGHT {
                log_likelihoods[row % LANES] = if pools { seldom_ln(pooled) } else { pooled.ln() };
                pooled = 1.0;
            }
            if reads {
                self.show(readings, row, belief, answer);
            }
            end = row + 1;
        }
        if end > rows.start {
            out.tile_mut(end - 1).0[(end - 1) % LANES] += pooled.ln();
        }
        end
    }
}

/// The compiler would take a plain logarithm at every step, to save a branch.
#[cold]
#[inline(never)]
fn seldom_ln(number: f64) -> f64 {
    std::hint::black_box(number).ln()
}
