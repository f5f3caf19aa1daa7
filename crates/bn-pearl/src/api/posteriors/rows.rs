//! Writing the answers one row at a time, as the steps of a sequence come.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::{MomentTiles, Posteriors};
use crate::plan::LANES;
use crate::{Beliefs, Engine, lanewise};

impl Posteriors {
    /// The log-likelihoods and the probabilities of the tile that has `case`.
    #[inline(always)]
    pub(crate) fn tile_mut(&mut self, case: usize) -> (&mut [f64; LANES], &mut [[f64; LANES]]) {
        let tile = &mut self.tiles[case / LANES * self.width..][..self.width];
        tile.split_first_mut().expect("a tile has the log-likelihoods")
    }

    #[inline(always)]
    pub(crate) fn set_log_likelihood(&mut self, case: usize, log_likelihood: f64) {
        self.tiles[case / LANES * self.width][case % LANES] = log_likelihood;
    }

    /// Turns the plain likelihoods that `cases` were given into their logarithms.
    #[inline(always)]
    pub(crate) fn take_logarithms(&mut self, cases: Range<usize>) {
        for first in (cases.start / LANES * LANES..cases.end).step_by(LANES) {
            let cells = self.tile_mut(first).0;
            for (lane, cell) in cells.iter_mut().enumerate() {
                let is_own = (cases.start <= first + lane) & (first + lane < cases.end);
                *cell = select_unpredictable(is_own, lanewise::ln(*cell), *cell);
            }
        }
    }

    /// Writes the first probabilities of `case`.
    pub(crate) fn set_values(&mut self, case: usize, values: impl Iterator<Item = f64>) {
        for (lanes, value) in self.tile_mut(case).1.iter_mut().zip(values) {
            lanes[case % LANES] = value;
        }
    }

    /// Writes the probabilities of `case` from `start` on.
    pub(crate) fn set_marginal(&mut self, case: usize, start: usize, marginal: &[f64]) {
        for (lanes, &probability) in self.tile_mut(case).1[start..].iter_mut().zip(marginal) {
            lanes[case % LANES] = probability;
        }
    }

    /// Where a Gaussian target's mean, and then its covariance matrix, are among the moments.
    pub(crate) fn moments_start(&self, variable: usize) -> Option<usize> {
        Some(self.moments.layout.place(variable)?.0.start)
    }

    /// Writes the moments of `case` from `start` on.
    #[inline]
    pub(crate) fn set_moments(&mut self, case: usize, start: usize, moments: &[f64]) {
        for (lanes, &moment) in self.moments.tile_mut(case)[start..].iter_mut().zip(moments) {
            lanes[case % LANES] = moment;
        }
    }

    pub(crate) fn mark_all_impossible(&mut self) {
        for lanes in self.tiles.iter_mut().step_by(self.width) {
            *lanes = [f64::NEG_INFINITY; LANES];
        }
    }

    pub(crate) fn add_to_log_likelihoods(&mut self, term: f64) {
        for log_likelihood in self.tiles.iter_mut().step_by(self.width).flatten() {
            *log_likelihood += term;
        }
    }

    /// Zeroes all that impossible cases have, besides their log-likelihoods.
    pub(crate) fn clear_impossible(&mut self) {
        for case in 0..self.len.next_multiple_of(LANES) {
            if self.tile_mut(case).0[case % LANES] == f64::NEG_INFINITY {
                self.clear(case..case + 1);
            }
        }
    }

    /// Zeroes all that `cases` have, besides their log-likelihoods.
    pub(crate) fn clear(&mut self, cases: Range<usize>) {
        for case in cases {
            self.set_values(case, std::iter::repeat(0.0));
            for lanes in self.moments.tile_mut(case) {
                lanes[case % LANES] = 0.0;
            }
        }
    }

    /// Makes zeroed room for `len` cases with the targets of `other`.
    pub(crate) fn reset_like(&mut self, len: usize, other: &Self) -> Result<(), crate::Error> {
        self.reset(len, &other.places)?.0.fill([0.0; LANES]);
        self.moments = self.take_moment_tiles(&other.moments.layout)?;
        Ok(())
    }

    /// Takes the log-likelihood, marginals and moments of a case of `other`, which has the same targets.
    pub(crate) fn copy_case(&mut self, case: usize, other: &Self, from: usize) {
        let marginals = self.places.joint.end;
        let source = &other.tiles[from / LANES * other.width..];
        self.set_log_likelihood(case, source[0][from % LANES]);
        self.set_values(case, source[1..=marginals].iter().map(|lanes| lanes[from % LANES]));
        let moments = other.moments.tile(from);
        for (lanes, source) in self.moments.tile_mut(case).iter_mut().zip(moments) {
            lanes[case % LANES] = source[from % LANES];
        }
    }

    /// The marginals and moments of `case`, unless it is impossible.
    pub(crate) fn beliefs(&self, case: usize) -> Option<Beliefs> {
        let log_likelihood = self.log_likelihoods().get(case);
        let in_lane = |lanes: &[f64; LANES]| lanes[case % LANES];
        let tile = &self.tiles[case / LANES * self.width..][1..self.width];
        let values = self.moments.tile(case).iter().map(in_lane).collect();
        let mut beliefs = Beliefs {
            engine: Engine::JunctionTree,
            log_likelihood,
            values: tile.iter().map(in_lane).collect(),
            places: self.places.clone(),
            moments: self.moments.layout.summary(values),
            convergence: None,
            effective_samples: None,
            standard_errors: Vec::new(),
        };
        beliefs.forget_read_factors();
        log_likelihood.is_finite().then_some(beliefs)
    }
}

impl MomentTiles {
    fn tile(&self, case: usize) -> &[[f64; LANES]] {
        &self.tiles[case / LANES * self.width..][..self.width]
    }

    #[inline]
    fn tile_mut(&mut self, case: usize) -> &mut [[f64; LANES]] {
        &mut self.tiles[case / LANES * self.width..][..self.width]
    }
}
