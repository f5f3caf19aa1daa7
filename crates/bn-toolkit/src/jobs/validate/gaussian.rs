//! The metrics of a Gaussian target.

use serde::Serialize;

use super::{Count, ratio};

/// Shares of a normal distribution, each with how many standard deviations about its mean hold it.
const INTERVALS: [(f64, f64); 5] = [
    (0.5, 0.674_489_750_196_081_7),
    (0.8, 1.281_551_565_544_600_4),
    (0.9, 1.644_853_626_951_472_2),
    (0.95, 1.959_963_984_540_054),
    (0.99, 2.575_829_303_548_900_4),
];

/// How well a number was predicted by its posterior mean. A figure that the rows do not define is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GaussianMetrics {
    /// The cases that were scored.
    pub rows: Count,
    /// The root of the mean squared error.
    pub rmse: Option<f64>,
    /// The same for always answering with the mean of the true values.
    pub baseline_rmse: Option<f64>,
    /// The mean absolute error.
    pub mae: Option<f64>,
    /// The mean of predicted minus true.
    pub bias: Option<f64>,
    /// The share of the baseline's squared error that is gone.
    pub r_squared: Option<f64>,
    /// From the narrowest interval.
    pub coverage: Vec<Coverage>,
}

/// How often the true value lay within so many posterior standard deviations of the posterior mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The share of a normal distribution that does.
    pub level: f64,
    /// How many standard deviations.
    pub deviations: f64,
    /// The share of the cases that did.
    pub observed: f64,
}

/// Weighted sums over the scored rows.
#[derive(Clone, Default)]
pub(super) struct Residuals {
    cases: f64,
    errors: f64,
    absolute_errors: f64,
    squared_errors: f64,
    true_mean: f64,
    true_squared_deviations: f64,
    covered: [f64; INTERVALS.len()],
}

impl Residuals {
    pub(super) fn add(&mut self, mean: f64, variance: f64, truth: f64, weight: f64) {
        let error = mean - truth;
        self.cases += weight;
        self.errors += weight * error;
        self.absolute_errors += weight * error.abs();
        self.squared_errors += weight * error * error;
        // Welford's update, which loses nothing to a large mean.
        let deviation = truth - self.true_mean;
        self.true_mean += deviation * (weight / self.cases);
        self.true_squared_deviations += weight * deviation * (truth - self.true_mean);
        for (covered, (_, deviations)) in self.covered.iter_mut().zip(INTERVALS) {
            if error.abs() <= deviations * variance.sqrt() {
                *covered += weight;
            }
        }
    }

    pub(super) fn metrics(&self) -> GaussianMetrics {
        let mut coverage = Vec::new();
        for (&covered, (level, deviations)) in self.covered.iter().zip(INTERVALS) {
            if let Some(observed) = ratio(covered, self.cases) {
                coverage.push(Coverage { level, deviations, observed });
            }
        }
        let unexplained = ratio(self.squared_errors, self.true_squared_deviations);
        GaussianMetrics {
            rows: Count(self.cases),
            rmse: ratio(self.squared_errors, self.cases).map(f64::sqrt),
            baseline_rmse: ratio(self.true_squared_deviations, self.cases).map(f64::sqrt),
            mae: ratio(self.absolute_errors, self.cases),
            bias: ratio(self.errors, self.cases),
            r_squared: unexplained.map(|share| 1.0 - share),
            coverage,
        }
    }
}
