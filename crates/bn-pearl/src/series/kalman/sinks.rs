//! Turns beliefs into posteriors, or into the expected statistics that EM needs.

use std::ops::Range;

use super::backward::Smoothed;
use super::layout::{Layout, Member};
use super::rows::{Block, zero_row};
use super::smoother::{Sink, Slice};
use super::step::Step;
use crate::{Expected, Moment, Posteriors};

/// Writes to the posteriors of a table.
pub(super) struct Answers<'a> {
    out: &'a mut Posteriors,
    /// The members that are asked for, and where the moments of each start.
    targets: Vec<(&'a Member, usize)>,
}

impl<'a> Answers<'a> {
    pub(super) fn new(layout: &'a Layout, out: &'a mut Posteriors) -> Self {
        let mut targets = Vec::new();
        for member in &layout.members {
            if let Some(start) = out.moments_start(member.variable) {
                targets.push((member, start));
            }
        }
        Self { out, targets }
    }

    pub(super) fn has_targets(&self) -> bool {
        !self.targets.is_empty()
    }

    #[inline]
    pub(super) fn write(&mut self, row: usize, means: &[f64], covariances: &[f64]) {
        for &(Member { columns, covariance, .. }, start) in &self.targets {
            self.out.set_moments(row, start, &means[columns.clone()]);
            self.out.set_moments(row, start + columns.len(), &covariances[covariance.clone()]);
        }
    }
}

impl Sink for Answers<'_> {
    #[inline]
    fn weigh(&mut self, row: usize, log_density: f64) -> bool {
        let total = self.out.log_likelihoods().get(row) + log_density;
        self.out.set_log_likelihood(row, total);
        total > f64::NEG_INFINITY
    }

    fn rule_out(&mut self, rows: Range<usize>, first: usize) {
        for row in first..rows.end {
            self.out.set_log_likelihood(row, f64::NEG_INFINITY);
        }
        self.out.clear(rows);
    }

    #[inline]
    fn slice(&mut self, slice: &Slice<'_>) {
        if let Some(row) = slice.row {
            self.write(row, slice.means, &slice.smoothed.covariances);
        }
    }
}

/// Gives a visitor the terms of each family's expected statistics.
pub(super) struct Statistics<'a> {
    pub(super) log_likelihood: f64,
    layout: &'a Layout,
    visit: &'a mut dyn FnMut(Expected<'_>),
    state_before: Vec<Block>,
    family: Vec<f64>,
}

impl<'a> Statistics<'a> {
    pub(super) fn new(layout: &'a Layout, visit: &'a mut dyn FnMut(Expected<'_>)) -> Self {
        let state_before = zero_row(layout.state);
        Self { log_likelihood: 0.0, layout, visit, state_before, family: Vec::new() }
    }

    /// Visits each family's part of `row`, whose sources move `self.state_before`. It is the mean
    /// of one slice, or else a part of the spread of so many.
    fn visit_families(&mut self, step: &Step, row: &[f64], spread_of: Option<usize>) {
        let layout = self.layout;
        step.before.rows.combine(&row[layout.state_before()], &mut self.state_before);
        let state_before = self.state_before.as_flattened();
        let pattern = &step.equations.pattern;
        for (family, given) in layout.slices[pattern.slice].iter().zip(&pattern.families) {
            let Some(variable) = family.copy else { continue };
            self.family.clear();
            self.family.extend(family.inputs.iter().map(|&input| {
                input.checked_sub(layout.columns).map_or(row[input], |column| state_before[column])
            }));
            self.family.extend_from_slice(&row[layout.members[family.member].columns.clone()]);
            let (weight, moment) = match spread_of {
                None => (1.0, Moment::Mean(&self.family)),
                Some(_) if self.family.iter().all(|&x| x == 0.0) => continue,
                Some(slices) => (slices as f64, Moment::Spread(&self.family)),
            };
            (self.visit)(Expected { variable, regression: given.regression, weight, moment });
        }
    }
}

impl Sink for Statistics<'_> {
    fn weigh(&mut self, _row: usize, log_density: f64) -> bool {
        self.log_likelihood += log_density;
        log_density > f64::NEG_INFINITY
    }

    /// An impossible sequence has no terms.
    fn rule_out(&mut self, _rows: Range<usize>, _first: usize) {}

    fn slice(&mut self, slice: &Slice<'_>) {
        self.state_before.as_flattened_mut()[..self.layout.state]
            .copy_from_slice(slice.state_before);
        self.visit_families(&slice.smoothed.step, slice.means, None);
    }

    fn retire(&mut self, smoothed: &Smoothed) {
        for part in [&smoothed.carried, &smoothed.step.factors.rest] {
            for row in 0..part.len() {
                self.state_before.as_flattened_mut().fill(0.0);
                self.visit_families(&smoothed.step, part.numbers(row), Some(smoothed.uses));
            }
        }
    }
}
