//! BIC on correlations.

use std::f64::consts::TAU;

use bn_cpd::kernel::vectorised;
use bn_data::stats::Correlations;

use super::{Points, Score, points};

/// A share of variance below which a column counts as a linear function of others.
const SINGULAR: f64 = 1e-11;

/// What remains of some columns when others are regressed out: a Cholesky factorisation that runs
/// along all the columns at once.
pub(crate) struct Residuals<'d> {
    correlations: &'d Correlations,
    columns: &'d [usize],
    /// For each regressor, its orthogonal part's correlation with each column.
    loadings: Vec<f64>,
    /// By column: the share of its variance that is left.
    pub(crate) variances: Vec<f64>,
}

impl<'d> Residuals<'d> {
    pub(crate) fn new(correlations: &'d Correlations, columns: &'d [usize]) -> Self {
        Self {
            correlations,
            columns,
            loadings: Vec::with_capacity(8 * columns.len()),
            variances: vec![1.0; columns.len()],
        }
    }

    /// Regresses the next column out of the later ones, and returns the share of its variance that
    /// was left. It explains nothing if that is next to none.
    pub(crate) fn advance(&mut self) -> Option<f64> {
        let (len, start) = (self.columns.len(), self.loadings.len());
        let (place, variance) = (start / len, self.variances[start / len]);
        self.loadings.resize(start + len, 0.0);
        (variance > SINGULAR).then_some(())?;
        let (earlier, own) = self.loadings.split_at_mut(start);
        let (own, row) = (&mut own[place..], self.correlations.row(self.columns[place]));
        own.iter_mut().zip(&self.columns[place..]).for_each(|(own, &column)| *own = row[column]);
        vectorised(
            #[inline(always)]
            || {
                for loadings in earlier.chunks_exact(len) {
                    let shared = loadings[place];
                    for (own, loading) in own.iter_mut().zip(&loadings[place..]) {
                        *own -= shared * loading;
                    }
                }
                let scale = variance.sqrt().recip();
                for (loading, left) in own.iter_mut().zip(&mut self.variances[place..]) {
                    *loading *= scale;
                    *left -= *loading * *loading;
                }
            },
        );
        Some(variance)
    }

    /// The squared partial correlation of the next column with each later one, where there is one.
    pub(crate) fn squared_correlations(&mut self) -> impl Iterator<Item = Option<f64>> {
        let (before, place) = (self.variances.clone(), self.loadings.len() / self.columns.len());
        let is_regular = self.advance().is_some();
        let own = &self.loadings[self.loadings.len() - self.columns.len()..];
        let later = own.iter().zip(before).skip(place + 1);
        later.map(move |(loading, variance)| {
            (is_regular && variance > SINGULAR).then(|| loading * loading / variance)
        })
    }
}

/// Some columns of which the last is a linear function of the others, if there are such.
pub(crate) fn dependent_columns(correlations: &Correlations, count: usize) -> Option<Vec<usize>> {
    /// The whole factorisation takes cubic time, so it stops here.
    const FACTORISED: usize = 2000;
    let is_twin = |v: usize| {
        Some(vec![(0..v).find(|&u| 1.0 - correlations.row(v)[u].powi(2) <= SINGULAR)?, v])
    };
    (0..count).find_map(is_twin).or_else(|| {
        // With as few rows as columns, some dependence is inevitable and means nothing.
        let all =
            Vec::from_iter(0..count.min(FACTORISED).min(correlations.rows().saturating_sub(10)));
        let mut residuals = Residuals::new(correlations, &all);
        let last = all.iter().copied().find(|_| residuals.advance().is_none())?;
        // Back-substitution gives the coefficients, and so the columns that take part.
        let rows = Vec::from_iter(residuals.loadings.chunks_exact(all.len()));
        let mut coefficients = vec![0.0; last];
        for v in (0..last).rev() {
            let explained: f64 = (v + 1..last).map(|u| rows[v][u] * coefficients[u]).sum();
            coefficients[v] = (rows[v][last] - explained) / rows[v][v];
        }
        Some((0..last).filter(|&v| coefficients[v].abs() > 1e-5).chain([last]).collect())
    })
}

pub(crate) struct Gaussian<'d> {
    correlations: &'d Correlations,
    /// Half the number of rows.
    half: f64,
    charge: f64,
}

impl<'d> Gaussian<'d> {
    pub(crate) fn new(correlations: &'d Correlations, penalty: f64) -> Self {
        let rows = correlations.rows() as f64;
        Self { correlations, half: 0.5 * rows, charge: 0.5 * penalty * rows.ln() }
    }

    /// Whether a family of this size leaves enough rows for a variance. More would fit perfectly.
    fn has_room(&self, members: usize) -> bool {
        members <= 1 || members + 2 <= self.correlations.rows()
    }
}

impl Score for Gaussian<'_> {
    fn of_set(&self, variables: &[usize]) -> Option<Points> {
        self.has_room(variables.len()).then_some(())?;
        let mut residuals = Residuals::new(self.correlations, variables);
        let log_determinant: f64 =
            variables.iter().map(|_| Some(residuals.advance()?.ln())).sum::<Option<_>>()?;
        Some(points(-self.half * log_determinant))
    }

    /// A constant has no density, and scores nothing.
    fn of_size(&self, child: usize, parents: usize) -> Points {
        let alone = self
            .correlations
            .log_variance(child)
            .map(|log| -self.half * (TAU.ln() + 1.0 + log) - 2.0 * self.charge);
        points(alone.unwrap_or(0.0)) - parents as Points * points(self.charge)
    }

    fn gains(&self, child: usize, parents: &[usize], candidates: &[usize]) -> Vec<(u32, f32)> {
        let columns = [parents, &[child], candidates].concat();
        let mut residuals = Residuals::new(self.correlations, &columns);
        if !self.has_room(parents.len() + 2)
            || !parents.iter().all(|_| residuals.advance().is_some())
        {
            return Vec::new();
        }
        // Most candidates are far from paying for themselves, and need no logarithm to tell.
        let promising = -(-0.25 * self.charge / self.half).exp_m1()..1.0 - SINGULAR;
        let gain = |(squared, &candidate): (Option<f64>, &usize)| {
            let squared = squared.filter(|squared| promising.contains(squared))?;
            Some((candidate as u32, (-self.half * (-squared).ln_1p() - self.charge) as f32))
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
