//! BIC on correlations.

use std::borrow::Cow;
use std::f64::consts::TAU;

use bn_cpd::Cholesky;
use bn_data::stats::Correlations;

use super::{Addition, Points, Score, points};
use crate::regression::coefficients;

/// The relative error of a correlation, which is a rounded sum over all rows. A column with no
/// greater share of its variance left counts as a linear function of others.
const PRECISION: f64 = 1e-11;

/// What remains of some columns as the first of them are regressed out, one after another.
pub(crate) struct Residuals<'d> {
    correlations: &'d Correlations,
    columns: Cow<'d, [usize]>,
    cholesky: Cholesky,
}

impl<'d> Residuals<'d> {
    pub(crate) fn new(correlations: &'d Correlations, columns: &'d [usize]) -> Self {
        Self::with_variances(correlations, columns.into(), vec![1.0; columns.len()])
    }

    /// The same where noise has raised the columns' variances above 1.
    pub(crate) fn with_variances(
        correlations: &'d Correlations,
        columns: Cow<'d, [usize]>,
        variances: Vec<f64>,
    ) -> Self {
        Self { correlations, columns, cholesky: Cholesky::new(variances, PRECISION) }
    }

    /// What is left of each column's variance.
    pub(crate) fn variances(&self) -> &[f64] {
        self.cholesky.variances()
    }

    /// Regresses the next column out of the later ones, and returns the share of its variance that
    /// was left. It explains nothing if that is next to none.
    pub(crate) fn advance(&mut self) -> Option<f64> {
        let columns = &self.columns[self.cholesky.steps()..];
        let row = self.correlations.row(columns[0]);
        self.cholesky.advance(columns.iter().map(|&column| row[column]))
    }

    /// The squared partial correlation of the next column with each later one, where there is one.
    pub(crate) fn squared_correlations(&mut self) -> impl Iterator<Item = Option<f64>> {
        let place = self.cholesky.steps();
        let variances = self.cholesky.variances()[place + 1..].to_vec();
        let is_regular = self.advance().is_some();
        let loadings = &self.cholesky.row(place)[place + 1..];
        loadings.iter().zip(variances).map(move |(loading, variance)| {
            (is_regular && variance > PRECISION).then(|| loading * loading / variance)
        })
    }
}

/// Groups of places among `columns`, each of whose last is a linear function of the others.
pub(crate) fn dependent_columns(correlations: &Correlations, columns: &[usize]) -> Vec<Vec<usize>> {
    /// The whole factorisation takes cubic time, so it stops here.
    const FACTORISED: usize = 2000;
    /// With nearly as few rows as columns, some dependence is inevitable and means nothing.
    const SPARE_ROWS: usize = 10;
    /// A smaller standardised coefficient is rounding, and its column takes no part.
    const NEGLIGIBLE: f64 = 1e-5;
    let mut groups = Vec::new();
    let mut distinct: Vec<usize> = Vec::new();
    for (place, &column) in columns.iter().enumerate() {
        let row = correlations.row(column);
        match distinct.iter().find(|&&other| 1.0 - row[columns[other]].powi(2) <= PRECISION) {
            Some(&twin) => groups.push(vec![twin, place]),
            None => distinct.push(place),
        }
    }
    distinct.truncate(FACTORISED.min(correlations.rows().saturating_sub(SPARE_ROWS)));
    let factorised = Vec::from_iter(distinct.iter().map(|&place| columns[place]));
    let mut residuals = Residuals::new(correlations, &factorised);
    for last in 0..distinct.len() {
        if residuals.advance().is_none() {
            let coefficients = coefficients(&residuals.cholesky, last);
            let inputs = (0..last).filter(|&v| coefficients[v].abs() > NEGLIGIBLE);
            groups.push(inputs.chain([last]).map(|v| distinct[v]).collect());
        }
    }
    groups
}

pub(crate) struct Gaussian<'d> {
    correlations: &'d Correlations,
    /// Half the number of rows.
    half: f64,
    /// BIC's charge for a parameter.
    charge: f64,
}

impl<'d> Gaussian<'d> {
    pub(crate) fn new(correlations: &'d Correlations, penalty: f64) -> Self {
        let rows = correlations.cases();
        Self { correlations, half: 0.5 * rows, charge: 0.5 * penalty * rows.max(1.0).ln() }
    }

    /// Whether a family of this size leaves enough rows for a variance. More would fit perfectly.
    fn has_room(&self, members: usize) -> bool {
        members <= 1 || (members + 2) as f64 <= self.correlations.cases()
    }
}

impl Score for Gaussian<'_> {
    fn of_set(&self, variables: &[usize]) -> Option<Points> {
        if !self.has_room(variables.len()) {
            return None;
        }
        let mut residuals = Residuals::new(self.correlations, variables);
        let mut log_determinant = 0.0;
        for _ in variables {
            log_determinant += residuals.advance()?.ln();
        }
        Some(points(-self.half * log_determinant))
    }

    /// A constant has no density, and scores nothing.
    fn of_size(&self, child: usize, parents: usize) -> Points {
        let alone = match self.correlations.log_variance(child) {
            // Its mean and its variance are two parameters.
            Some(log_variance) => -self.half * (TAU.ln() + 1.0 + log_variance) - 2.0 * self.charge,
            None => 0.0,
        };
        points(alone) - parents as Points * points(self.charge)
    }

    fn gains(&self, child: usize, parents: &[usize], candidates: &[usize]) -> Vec<Addition> {
        /// A candidate is left out unless it wins back this share of its charge.
        const NEAR_MISS: f64 = 0.25;
        if !self.has_room(parents.len() + 2) {
            return Vec::new();
        }
        let columns = [parents, &[child], candidates].concat();
        let mut residuals = Residuals::new(self.correlations, &columns);
        for _ in parents {
            if residuals.advance().is_none() {
                return Vec::new();
            }
        }
        // Most candidates are far from paying for themselves, and need no logarithm to tell.
        let least = -(-NEAR_MISS * self.charge / self.half).exp_m1();
        let promising = least..1.0 - PRECISION;
        let gain = |(squared, &candidate): (Option<f64>, &usize)| {
            let squared = squared.filter(|squared| promising.contains(squared))?;
            let gain = -self.half * (-squared).ln_1p() - self.charge;
            Some(Addition { parent: candidate as u32, gain: gain as f32 })
        };
        residuals.squared_correlations().zip(candidates).filter_map(gain).collect()
    }

    fn gain_cost(&self, _child: usize, parents: &[usize]) -> f64 {
        2.0 * (1 + parents.len()) as f64
    }

    fn set_cost(&self) -> f64 {
        2000.0
    }
}
