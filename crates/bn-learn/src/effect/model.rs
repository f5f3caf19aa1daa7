//! Weighted linear and logistic regression.

use bn_cpd::kernel::vectorised;

use super::design::{Design, add_scaled};
use super::sample::Sample;
use crate::regression::{dot, factorise, solve};

/// Newton's method needs about six steps, or this many where the terms tell the response for sure.
const MOST_STEPS: usize = 25;

/// It has converged when no row's log-odds move further than this.
const CONVERGED: f64 = 1e-7;

/// A longer step in some row's log-odds may overshoot, and is shortened.
const LONGEST_STEP: f64 = 10.0;

/// Chances are kept this far from 0 and 1.
const LEAST_CHANCE: f64 = 1e-9;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    Identity,
    Logit,
}

pub(super) struct Model {
    /// The expected response in every row, even one without weight.
    pub(super) means: Vec<f64>,
    /// By row: the derivative of its mean by its linear predictor.
    pub(super) slopes: Vec<f64>,
    information: Vec<Vec<f64>>,
}

pub(super) fn products(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

impl Model {
    pub(super) fn fit(design: &Design, response: &[f64], weights: &[f64], link: Link) -> Self {
        let rows = response.len();
        let mut predictors = vec![0.0; rows];
        let mut model =
            Self { means: vec![0.0; rows], slopes: vec![1.0; rows], information: Vec::new() };
        if link == Link::Logit {
            model.set_log_odds(&predictors);
        }
        for _ in 0..MOST_STEPS {
            model.information = information(design, &products(weights, &model.slopes));
            let step = model.spread(design, &products(weights, &model.residuals(response)));
            if link == Link::Identity {
                model.means = step;
                break;
            }
            let fitted = (0..rows).filter(|&row| weights[row] > 0.0);
            // A row that is already certain may move as far as it likes.
            let in_doubt = fitted.filter(|&row| model.slopes[row] > 2.0 * LEAST_CHANCE);
            let longest = in_doubt.map(|row| step[row].abs()).fold(0.0, f64::max);
            let share = (LONGEST_STEP / longest).min(1.0);
            for (predictor, change) in predictors.iter_mut().zip(&step) {
                *predictor += share * change;
            }
            model.set_log_odds(&predictors);
            if longest < CONVERGED {
                break;
            }
        }
        model
    }

    fn set_log_odds(&mut self, log_odds: &[f64]) {
        for (row, odds) in log_odds.iter().enumerate() {
            let chance = (1.0 / (1.0 + (-odds).exp())).clamp(LEAST_CHANCE, 1.0 - LEAST_CHANCE);
            self.means[row] = chance;
            self.slopes[row] = chance * (1.0 - chance);
        }
    }

    pub(super) fn residuals(&self, response: &[f64]) -> Vec<f64> {
        response.iter().zip(&self.means).map(|(value, mean)| value - mean).collect()
    }

    /// `X (X'WX)⁻¹ X' values`, where `X` is the design.
    pub(super) fn spread(&self, design: &Design, values: &[f64]) -> Vec<f64> {
        let right = inner_products(&design.terms, values);
        design.combined(&solve(|i, j| self.information[i][j], &right))
    }

    /// The residuals that each case would have if it were left out of the fit. Plain ones are too
    /// small in a small sample, and so would the intervals be (HC3: MacKinnon and White 1985).
    pub(super) fn left_out_residuals(
        &self,
        sample: &Sample<'_>,
        design: &Design,
        response: &[f64],
    ) -> Vec<f64> {
        /// A case that has a term to itself has leverage 1, and no residual to scale.
        const MOST_LEVERAGE: f64 = 0.9;
        let forms = self.quadratic_forms(design);
        let mut residuals = self.residuals(response);
        for (row, residual) in residuals.iter_mut().enumerate() {
            let leverage = forms[row] * self.slopes[row] * sample.weights[row] / sample.cases[row];
            *residual /= 1.0 - leverage.clamp(0.0, MOST_LEVERAGE);
        }
        residuals
    }

    /// `x' (X'WX)⁻¹ x` for each row `x`, which is its squared length once the terms are whitened.
    fn quadratic_forms(&self, design: &Design) -> Vec<f64> {
        let cholesky = factorise(|i, j| self.information[i][j], &vec![0.0; design.terms.len()]);
        let mut forms = vec![0.0; self.means.len()];
        let mut whitened: Vec<(usize, Vec<f64>)> = Vec::new();
        for (i, term) in design.terms.iter().enumerate() {
            let pivot = cholesky.row(i)[i];
            if pivot <= 0.0 {
                continue;
            }
            let mut own = term.clone();
            for (earlier, other) in &whitened {
                add_scaled(&mut own, -cholesky.row(*earlier)[i], other);
            }
            let scale = pivot.recip();
            for (value, form) in own.iter_mut().zip(&mut forms) {
                *value *= scale;
                *form += *value * *value;
            }
            whitened.push((i, own));
        }
        forms
    }
}

fn inner_products(terms: &[Vec<f64>], values: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; terms.len()];
    vectorised(
        #[inline(always)]
        || {
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum = dot(term, values);
            }
        },
    );
    sums
}

/// `X'WX`.
fn information(design: &Design, weights: &[f64]) -> Vec<Vec<f64>> {
    let size = design.terms.len();
    let mut matrix = vec![vec![0.0; size]; size];
    for (i, term) in design.terms.iter().enumerate() {
        let weighted = products(term, weights);
        for (j, sum) in (i..).zip(inner_products(&design.terms[i..], &weighted)) {
            matrix[i][j] = sum;
            matrix[j][i] = sum;
        }
    }
    matrix
}
