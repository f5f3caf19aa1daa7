//! One step of the square-root filter.

use std::sync::Arc;

use bn_cpd::kernel::vectorised;

use super::equations::Equations;
use super::layout::Layout;
use super::rows::{Block, Mixed, Rows, add_scaled, is_finite};
use crate::{Error, Gaussian};

/// An upper triangular square root of the covariance of a state. Its rows are the state's
/// *sources*. A column that is known has a row of zeros.
pub(super) struct Root {
    /// Tells it from the other roots of its recursion.
    pub(super) id: u64,
    pub(super) rows: Rows,
}

/// What follows from a root and some equations, whatever the values are.
pub(super) struct Step {
    pub(super) id: u64,
    pub(super) equations: Arc<Equations>,
    pub(super) before: Arc<Root>,
    pub(super) after: Arc<Root>,
    pub(super) factors: Factors,
}

/// A square root of the covariance of a slice given the earlier ones, in three parts.
pub(super) struct Factors {
    /// A row for each observed value: the part of it that the earlier values do not predict.
    gains: Rows,
    /// A row for each source of the new state.
    pub(super) carried: Rows,
    /// The rows on which nothing later depends. A filter keeps none.
    pub(super) rest: Rows,
    /// Each member's covariance matrix given the findings so far. A smoother keeps none.
    pub(super) covariances: Vec<f64>,
    /// The log-density of the findings, were they just as predicted.
    log_peak: f64,
}

/// Whether steps keep what a pass backwards needs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Filtering,
    /// The sources of the state before get columns, so each step says how they are revised.
    Smoothing,
}

impl Purpose {
    pub(super) fn width(self, layout: &Layout) -> usize {
        match self {
            Self::Filtering => layout.columns,
            Self::Smoothing => layout.state_before().end,
        }
    }
}

/// Working memory for reflections.
#[derive(Clone)]
pub(super) struct Scratch {
    pub(super) rows: Rows,
    pub(super) mixed: Mixed,
}

impl Scratch {
    pub(super) fn new(width: usize) -> Self {
        Self { rows: Rows::zeros(0, width), mixed: Mixed::new() }
    }
}

impl Factors {
    pub(super) fn new(
        layout: &Layout,
        purpose: Purpose,
        equations: &Equations,
        before: &Rows,
        scratch: &mut Scratch,
    ) -> Result<Self, Error> {
        let width = purpose.width(layout);
        let Scratch { rows, mixed } = scratch;
        vectorised(
            #[inline(always)]
            || {
                rows.clear();
                for source in 0..layout.state {
                    let loadings = &before.numbers(source)[..layout.state];
                    if loadings[source] != 0.0 {
                        let row = rows.push();
                        equations.of_state.combine(loadings, row);
                        if purpose == Purpose::Smoothing {
                            row.as_flattened_mut()[layout.columns + source] = 1.0;
                        }
                    }
                }
                rows.extend(&equations.of_noise);

                let mut gains = Rows::zeros(equations.observed.len(), width);
                for (value, &column) in equations.observed.iter().enumerate() {
                    rows.eliminate(column, mixed, gains.row_mut(value));
                }
                let mut carried = Rows::zeros(layout.state, width);
                for column in 0..layout.state {
                    rows.eliminate(column, mixed, carried.row_mut(column));
                }
                let (rest, covariances) = match purpose {
                    Purpose::Smoothing => (rows.clone(), Vec::new()),
                    Purpose::Filtering => {
                        let all = layout.covariances([&carried, rows], &equations.is_observed);
                        (Rows::zeros(0, width), all)
                    }
                };
                if !(gains.is_finite() && carried.is_finite() && is_finite(&covariances)) {
                    return Err(Error::Overflow);
                }
                let log_peak = log_peak(&gains, &equations.observed);
                Ok(Self { gains, carried, rest, covariances, log_peak })
            },
        )
    }

    /// The root of the new state.
    pub(super) fn root(&self) -> Rows {
        let state = self.carried.len();
        let mut root = Rows::zeros(state, state);
        for source in 0..state {
            root.numbers_mut(source)[..state]
                .copy_from_slice(&self.carried.numbers(source)[..state]);
        }
        root
    }
}

fn log_peak(gains: &Rows, observed: &[usize]) -> f64 {
    /// Deviations are multiplied while they stay in this range, which saves logarithms.
    const SAFE: std::ops::Range<f64> = 1e-100..1e100;
    let mut log_peak = 0.0;
    let mut product = 1.0_f64;
    for (value, &column) in observed.iter().enumerate() {
        let deviation = gains.numbers(value)[column];
        if deviation == 0.0 {
            continue;
        }
        log_peak -= Gaussian::HALF_LN_TAU;
        if SAFE.contains(&(product * deviation)) {
            product *= deviation;
        } else {
            log_peak -= deviation.ln();
        }
    }
    log_peak - product.ln()
}

impl Step {
    /// Writes the mean of each column, given the mean of the `state` before and the observed
    /// `values`, and returns their log-density. That is −∞ if a constant is given a second value.
    #[inline]
    pub(super) fn update(
        &self,
        state: &[f64],
        values: &[f64],
        means: &mut [Block],
    ) -> Result<f64, Error> {
        let equations = &*self.equations;
        let Factors { gains, log_peak, .. } = &self.factors;
        vectorised(
            #[inline(always)]
            || {
                means.copy_from_slice(&equations.intercepts);
                equations.of_values.combine(values, means);
                equations.of_state.combine(state, means);
                let mut misfit = 0.0;
                for (value, &column) in equations.observed.iter().enumerate() {
                    let deviation = gains.numbers(value)[column];
                    let excess = means.as_flattened()[column];
                    if deviation != 0.0 {
                        let innovation = excess * -deviation.recip();
                        misfit += innovation * innovation;
                        add_scaled(means, innovation, gains.row(value));
                    } else if excess != 0.0 {
                        return Ok(f64::NEG_INFINITY);
                    }
                }
                if !(misfit.is_finite() && is_finite(means.as_flattened())) {
                    return Err(Error::Overflow);
                }
                for (&column, &value) in equations.observed.iter().zip(values) {
                    means.as_flattened_mut()[column] = value;
                }
                Ok(log_peak - misfit / 2.0)
            },
        )
    }

    pub(super) fn bytes(&self) -> usize {
        let Factors { gains, carried, rest, covariances, .. } = &self.factors;
        let matrices = gains.bytes() + carried.bytes() + rest.bytes() + self.after.rows.bytes();
        size_of::<Self>() + matrices + size_of_val(&covariances[..])
    }
}
