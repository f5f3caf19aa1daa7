//! The likelihood of a set of mixed columns, under each model that a score may choose.

use std::ops::{Range, Sub};

use bn_data::stats::Correlations;
use smallvec::SmallVec;

use super::strata::Strata;
use crate::data::{Column, Rows};
use crate::score::gaussian::Residuals;
use crate::{Data, Error};

/// A number with no greater share of its variance left counts as a function of the others.
pub(super) const LEAST_SHARE: f64 = 1e-10;

/// Complete columns, with each category also written as indicators of all its states but the commonest.
#[derive(Clone, Debug)]
pub(crate) struct MixedTable {
    /// The continuous ones have mean 0 and variance 1.
    pub(super) rows: Rows,
    pub(super) cases: f64,
    /// By column. A continuous one has none.
    pub(super) states: Vec<usize>,
    /// By column: its log-likelihood alone.
    pub(super) alone: Vec<f64>,
    /// Of the numbers and the indicators, unless the columns are all discrete.
    pub(super) embedded: Option<Correlations>,
    /// By column: where it is among those.
    pub(super) spans: Vec<Range<usize>>,
    /// Just enough that a category that another determines has a finite likelihood.
    pub(super) least_ridge: Ridge,
    /// Taken for Gaussians, two rare states that meet in one row look like overwhelming evidence.
    /// This discounts a state by how few cases have it.
    pub(super) rarity_ridge: Ridge,
}

/// Noise that is added to the indicators.
#[derive(Clone, Debug, Default)]
pub(super) struct Ridge {
    /// By embedded column: 1, and the noise's variance.
    variances: Vec<f64>,
    /// By column: the logarithm of the determinant of its own covariances.
    log_determinants: Vec<f64>,
}

/// What a model gains over independent columns, and what that costs.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fit {
    pub(super) log_likelihood: f64,
    pub(super) parameters: f64,
}

impl Fit {
    pub(super) fn score(self, charge: f64) -> f64 {
        self.log_likelihood - charge * self.parameters
    }
}

impl Sub for Fit {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            log_likelihood: self.log_likelihood - other.log_likelihood,
            parameters: self.parameters - other.parameters,
        }
    }
}

/// A set's columns that vary, by kind.
#[derive(Default)]
pub(super) struct Members {
    pub(super) discrete: SmallVec<[usize; 8]>,
    pub(super) continuous: SmallVec<[usize; 8]>,
}

impl MixedTable {
    pub(crate) fn new(rows: &Rows, embeds: bool) -> Result<Self, Error> {
        let mut table = Self {
            rows: rows.clone(),
            cases: rows.cases(),
            states: rows.columns.iter().map(Column::states).collect(),
            alone: vec![0.0; rows.columns.len()],
            embedded: None,
            spans: Vec::new(),
            least_ridge: Ridge::default(),
            rarity_ridge: Ridge::default(),
        };
        let mut width = 0;
        for (v, column) in rows.columns.iter().enumerate() {
            let own =
                if column.is_constant() { 0 } else { table.states[v].saturating_sub(1).max(1) };
            table.spans.push(width..width + own);
            width += own;
            table.alone[v] =
                Strata::new(rows, &table.states, &[v]).log_likelihood(rows, table.cases);
        }
        if embeds && width > Data::MAX_COLUMNS {
            return Err(Error::Setting(
                "the states and numbers of mixed columns may add up to 20,000",
            ));
        } else if embeds {
            table.embed();
        }
        Ok(table)
    }

    fn embed(&mut self) {
        /// A state with so many cases counts for half. The noise falls with their square, so that it
        /// leaves nothing of a common state unexplained.
        const RARE: f64 = 20.0;
        const LEAST_NOISE: f64 = 1e-9;
        let weights = self.rows.weights.clone();
        let mut columns = Vec::new();
        let (mut least, mut by_rarity) = (Vec::new(), Vec::new());
        for v in (0..self.states.len()).filter(|&v| !self.spans[v].is_empty()) {
            match &self.rows.columns[v] {
                Column::Continuous(numbers) => {
                    columns.push(numbers.clone());
                    least.push(1.0);
                    by_rarity.push(1.0);
                }
                Column::Discrete(states) => {
                    let sizes = Strata::new(&self.rows, &self.states, &[v]).sizes(&self.rows);
                    let mut rarest_first = Vec::from_iter(0..self.states[v]);
                    rarest_first.sort_by(|&a, &b| sizes[a].total_cmp(&sizes[b]));
                    for &state in &rarest_first[..self.spans[v].len()] {
                        columns.push(
                            states
                                .iter()
                                .map(|&own| f64::from(usize::from(own) == state))
                                .collect(),
                        );
                        // In a small table, a state is rare only beside the others.
                        let rare = RARE.min(self.cases / RARE);
                        least.push(1.0 + LEAST_NOISE);
                        by_rarity.push(1.0 + LEAST_NOISE + (rare / sizes[state]).powi(2));
                    }
                }
            }
        }
        let embedded = Correlations::weighted(self.rows.len(), &columns, weights.as_deref());
        for (v, column) in self.rows.columns.iter_mut().enumerate() {
            if let Column::Continuous(numbers) = column
                && let Some(log_variance) =
                    self.spans[v].clone().find_map(|at| embedded.log_variance(at))
            {
                self.alone[v] =
                    -0.5 * self.cases * (std::f64::consts::TAU.ln() + 1.0 + log_variance);
                *numbers = Correlations::scores(numbers, weights.as_deref());
            }
        }
        self.embedded = Some(embedded);
        self.least_ridge = self.ridge(least);
        self.rarity_ridge = self.ridge(by_rarity);
    }

    fn ridge(&self, variances: Vec<f64>) -> Ridge {
        let mut ridge = Ridge { variances, log_determinants: Vec::new() };
        ridge.log_determinants =
            (0..self.states.len()).map(|v| self.log_determinant(&[v], &ridge)).collect();
        ridge
    }

    pub(super) fn members(&self, variables: &[usize]) -> Members {
        let mut members = Members::default();
        for &v in variables.iter().filter(|&&v| !self.spans[v].is_empty()) {
            if self.states[v] > 0 {
                members.discrete.push(v);
            } else {
                members.continuous.push(v);
            }
        }
        members
    }

    /// How many embedded columns `variables` have.
    pub(super) fn width(&self, variables: &[usize]) -> f64 {
        variables.iter().map(|&v| self.spans[v].len() as f64).sum()
    }

    pub(super) fn cells(&self, variables: &[usize]) -> f64 {
        variables.iter().map(|&v| self.states[v] as f64).product()
    }

    /// The embedded columns of `variables`, ready to be regressed out in turn.
    pub(super) fn residuals(
        &self,
        variables: impl Iterator<Item = usize>,
        ridge: &Ridge,
    ) -> Residuals<'_> {
        let columns = Vec::from_iter(variables.flat_map(|v| self.spans[v].clone()));
        let variances = columns.iter().map(|&column| ridge.variances[column]).collect();
        let embedded = self.embedded.as_ref().expect("mixed columns are embedded");
        Residuals::with_variances(embedded, columns.into(), variances)
    }

    fn log_determinant(&self, variables: &[usize], ridge: &Ridge) -> f64 {
        let mut residuals = self.residuals(variables.iter().copied(), ridge);
        let shares =
            (0..self.width(variables) as usize).map(|_| residuals.advance().unwrap_or(LEAST_SHARE));
        shares.map(f64::ln).sum()
    }

    /// Additive effects: the indicators are taken for Gaussians (Andrews, Ramsey and Cooper 2019).
    pub(super) fn additive(&self, variables: &[usize], ridge: &Ridge) -> Fit {
        let own: f64 = variables.iter().map(|&v| ridge.log_determinants[v]).sum();
        let within: f64 = variables.iter().map(|&v| self.width(&[v]).powi(2)).sum();
        Fit {
            log_likelihood: -0.5 * self.cases * (self.log_determinant(variables, ridge) - own),
            parameters: 0.5 * (self.width(variables).powi(2) - within),
        }
    }

    /// Interactions: each of the `strata` has a probability, and a mean and a covariance for the
    /// continuous members. Each covariance is drawn towards the pooled one by so many `prior_rows`.
    pub(super) fn conditional(
        &self,
        members: &Members,
        strata: &Strata,
        prior_rows: f64,
    ) -> Option<Fit> {
        let Members { discrete, continuous } = members;
        let alone: f64 = discrete.iter().map(|&v| self.alone[v]).sum();
        let count = continuous.len() as f64;
        let each = 1.0 + count + 0.5 * count * (count + 1.0);
        let own = match continuous.is_empty() {
            true => strata.log_likelihood(&self.rows, self.cases),
            false => strata.gaussian_log_likelihood(&self.rows, continuous, prior_rows)?,
        };
        Some(Fit {
            log_likelihood: own - alone,
            parameters: self.cells(discrete) * each - 1.0 - self.width(discrete) - 2.0 * count,
        })
    }

    /// The likelihood-ratio statistic for the independence of `x` and `y`, and its degrees of freedom.
    pub(crate) fn likelihood_ratio(&self, x: usize, y: usize, given: &[usize]) -> (f64, f64) {
        let fit = |added: &[usize]| {
            let variables = [given, added].concat();
            if self.embedded.is_some() {
                return self.additive(&variables, &self.rarity_ridge);
            }
            let members = self.members(&variables);
            let strata = Strata::new(&self.rows, &self.states, &members.discrete);
            self.conditional(&members, &strata, 0.0).unwrap_or_default()
        };
        let gain = (fit(&[x, y]) - fit(&[x])) - (fit(&[y]) - fit(&[]));
        (2.0 * gain.log_likelihood, gain.parameters)
    }
}
