//! A chain's forward pass: sums for filtering and smoothing, or maxima for Viterbi's path.

use std::hint::cold_path;
use std::ops::Range;

use super::vectors::{largest, sum, through, times};
use super::{Chain, DRIFT, LEAST_WEIGHT, Readings};
use crate::Posteriors;

impl Chain {
    #[inline(always)]
    pub(super) fn run_forward<const W: usize, const MAX: bool>(
        &self,
        readings: &Readings<'_>,
        rows: Range<usize>,
        beliefs: &mut [f64],
        reads: bool,
        out: &mut Posteriors,
    ) -> usize {
        let beliefs = beliefs.as_chunks_mut::<W>().0;
        if !self.is_plain(&beliefs[0]) {
            return rows.start;
        }
        // The belief is `weights` times `scale`.
        let mut weights = beliefs[0];
        let mut scale = 1.0;
        let mut end = rows.start;
        for (row, belief) in rows.clone().zip(&mut beliefs[1..]) {
            let emission = self.emission::<W>(readings, row);
            let predicted = through::<W, MAX>(&weights, &self.transition);
            let next = times(&predicted, &emission);
            let total = if MAX { largest(&next) } else { sum(next) };
            if total < LEAST_WEIGHT || !self.is_sound(&next, &predicted, &emission) {
                break;
            }
            // Its logarithm is taken below, with those of its neighbours.
            out.set_log_likelihood(row, total * scale);
            weights = next;
            scale = 1.0 / total;
            // Dividing each entry makes a certainty exactly 1.
            *belief =
                if reads { next.map(|weight| weight / total) } else { times(&next, &[scale; W]) };
            if total < DRIFT {
                cold_path();
                weights = *belief;
                scale = 1.0;
            }
            end = row + 1;
        }
        out.take_logarithms(rows.start..end);
        if reads {
            self.show(readings, rows.start..end, &beliefs[1..], out);
        }
        end
    }
}
