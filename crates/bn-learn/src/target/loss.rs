//! Fitting a design, and scoring it on rows that it has not seen.

use std::f64::consts::TAU;
use std::fmt;

use bn_net::{Cases, Network};
use bn_pearl::{Batch, Posteriors};

use super::sample::{Split, known};
use super::{Design, Error, Sample};
use crate::Column;
use crate::fit::{self, Fitter};

/// How well a target was predicted on held-out cases.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Performance {
    /// How many cases were scored.
    pub rows: f64,
    /// The mean of −ln P(true state), or of the same for a normal density. Without a target, it is that
    /// of the whole row.
    pub log_loss: f64,
    /// For a discrete target, the share of cases whose likeliest state was the true one.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub accuracy: Option<f64>,
    /// For a continuous target, the root of the mean squared error.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub rmse: Option<f64>,
}

impl fmt::Display for Performance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.accuracy, self.rmse) {
            (Some(accuracy), _) => {
                write!(f, "accuracy {accuracy:.4}, log loss {:.4}", self.log_loss)
            }
            (_, Some(rmse)) if rmse < 1e-3 => write!(f, "RMS error {rmse:.3e}"),
            (_, Some(rmse)) => write!(f, "RMS error {rmse:.4}"),
            _ => write!(f, "log-likelihood {:.4} per row", -self.log_loss),
        }
    }
}

/// Sums over held-out cases.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Loss {
    cases: f64,
    log: f64,
    /// For a discrete target.
    right: Option<f64>,
    /// For a continuous one.
    squares: Option<f64>,
}

impl Loss {
    /// That of the `target` given the rest of each row or, without one, that of the whole row.
    pub(super) fn of(design: &Design, split: &Split, target: Option<usize>) -> Result<Self, Error> {
        let net = fitted(design, &split.training)?;
        let test = split.test.cut(&design.cuts);
        let mut evidence = cases(&test);
        evidence.retain(|variable| Some(variable) != target);
        let asked =
            bn_pearl::Options { targets: Some(Vec::from_iter(target)), ..Default::default() };
        let mut posteriors = Posteriors::default();
        let mut batch = Batch::new(&net, &asked).map_err(fit::Error::from)?;
        batch.run(&evidence, &mut posteriors).map_err(fit::Error::from)?;

        let mut loss = Self::default();
        for (row, &weight) in test.weights.iter().enumerate() {
            loss.cases += weight;
            let Some(target) = target else {
                loss.log -= weight * posteriors.log_likelihoods().get(row);
                continue;
            };
            match &test.columns[target] {
                Column::Discrete(classes) => {
                    let marginal = posteriors.marginal(row, target).into_iter().flatten();
                    loss.add_class(&Vec::from_iter(marginal), classes[row].into(), weight);
                }
                Column::Continuous(numbers) => {
                    let mean = posteriors.means(target, 0).map_or(f64::NAN, |all| all.get(row));
                    let variances = posteriors.variances(target, 0);
                    let variance = variances.map_or(f64::NAN, |all| all.get(row));
                    let square = (numbers[row] - mean).powi(2);
                    *loss.squares.get_or_insert(0.0) += weight * square;
                    loss.log += weight * 0.5 * ((TAU * variance).ln() + square / variance);
                }
            }
        }
        Ok(loss)
    }

    fn add_class(&mut self, marginal: &[f64], truth: usize, weight: f64) {
        let given = marginal.get(truth).copied().unwrap_or_default();
        // A Gaussian's far tail can round a probability to zero.
        self.log -= weight * given.max(f64::MIN_POSITIVE).ln();
        let first_as_likely = marginal.iter().position(|&other| other >= given);
        let is_right = first_as_likely == Some(truth) && marginal.iter().all(|&p| p <= given);
        *self.right.get_or_insert(0.0) += weight * f64::from(is_right);
    }

    /// Orders losses from the least. It leaves out the last digits, which rounding decides.
    pub(super) fn rank(self) -> u32 {
        let total = self.squares.map_or(self.log, f64::sqrt);
        // The bits of numbers that are not negative rise with them, and NaN comes last.
        (total as f32).abs().to_bits()
    }

    pub(super) fn performance(self) -> Performance {
        Performance {
            rows: self.cases,
            log_loss: self.log / self.cases,
            accuracy: self.right.map(|right| right / self.cases),
            rmse: self.squares.map(|squares| (squares / self.cases).sqrt()),
        }
    }
}

impl std::iter::Sum for Loss {
    fn sum<I: Iterator<Item = Self>>(losses: I) -> Self {
        losses.fold(Self::default(), |sum, loss| Self {
            cases: sum.cases + loss.cases,
            log: sum.log + loss.log,
            right: loss.right.map(|right| right + sum.right.unwrap_or(0.0)),
            squares: loss.squares.map(|squares| squares + sum.squares.unwrap_or(0.0)),
        })
    }
}

/// The network that a fit with the default options gives.
pub(super) fn fitted(design: &Design, sample: &Sample) -> Result<Network, fit::Error> {
    let sample = sample.cut(&design.cuts);
    let states = |v: usize| (0..sample.states[v]).map(|state| state.to_string()).collect();
    let mut fitter = Fitter::new(&fit::template(&design.dag, states)?)?;
    fitter.add(&cases(&sample).with_weights(&sample.weights[..]))?;
    Ok(fitter.fit(&fit::Options::default())?.network)
}

fn cases(sample: &Sample) -> Cases<'_> {
    let mut cases = Cases::new(sample.len());
    for (v, column) in sample.columns.iter().enumerate() {
        cases = match column {
            Column::Continuous(numbers) => cases.with_values(v, &numbers[..]),
            Column::Discrete(states) => {
                let widen = |&state: &u8| known(state).map_or(Cases::BLANK, |state| state as u32);
                cases.with_column(v, Vec::from_iter(states.iter().map(widen)))
            }
        };
    }
    cases
}
