//! The answer to a query.

use std::ops::Range;

use bn_cpd::Wide;

use super::{Mixture, Moments};
use crate::allocation::zeros;
use crate::lower::Request;
use crate::problem::Solution;
use crate::{Convergence, Engine, Error};

/// Posterior distributions, and the probability of the findings.
#[derive(Clone, Debug, PartialEq)]
pub struct Beliefs {
    pub(crate) engine: Engine,
    pub(crate) log_likelihood: f64,
    /// Each target's marginal in turn, then each one's family, their joint, and the factors read.
    pub(crate) values: Vec<f64>,
    pub(super) places: Places,
    pub(crate) moments: Moments,
    pub(crate) convergence: Option<Convergence>,
    pub(crate) effective_samples: Option<f64>,
    /// Laid out like `values`, or empty.
    pub(crate) standard_errors: Vec<f64>,
}

/// Where each distribution is among the values. One that was not asked for is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Places {
    /// By variable.
    pub(crate) marginals: Vec<Range<usize>>,
    /// By variable, if families were asked for.
    pub(crate) families: Vec<Range<usize>>,
    pub(crate) joint: Range<usize>,
    /// For each factor of the request that is read: its index, and its place.
    pub(crate) factors: Vec<(usize, Range<usize>)>,
    /// How many values there are.
    pub(crate) len: usize,
}

impl Places {
    pub(crate) fn new(request: &Request) -> Self {
        let sizes = request.model.state_counts();
        let mut places = Self { marginals: vec![0..0; sizes.len()], ..Self::default() };
        for &target in &request.targets {
            places.marginals[target] = places.take(sizes[target]);
        }
        if request.families {
            places.families = vec![0..0; sizes.len()];
            for &target in &request.targets {
                places.families[target] = places.take(request.family_size(target));
            }
        }
        places.joint = places.take(request.joint_size() as usize);
        for &factor in &request.read_factors {
            let place = places.take(request.factors[factor].size());
            places.factors.push((factor, place));
        }
        places
    }

    fn take(&mut self, size: usize) -> Range<usize> {
        let start = self.len;
        self.len = start.saturating_add(size);
        start..self.len
    }
}

impl Beliefs {
    /// What the engine found for `request`.
    pub(crate) fn new(request: &Request, engine: Engine, solution: Solution) -> Self {
        Self {
            engine,
            log_likelihood: solution.log_total,
            values: solution.values,
            places: Places::new(request),
            moments: Moments::default(),
            convergence: None,
            effective_samples: None,
            standard_errors: Vec::new(),
        }
    }

    /// Room for everything that `request` asks for.
    pub(crate) fn zeros(request: &Request, engine: Engine) -> Result<Self, Error> {
        let mut beliefs =
            Self::new(request, engine, Solution { log_total: 0.0, values: Vec::new() });
        beliefs.values = zeros(beliefs.places.len)?;
        Ok(beliefs)
    }

    pub(crate) fn into_solution(self) -> Solution {
        Solution { log_total: self.log_likelihood, values: self.values }
    }

    /// The place of a node's marginal. As for Pearl's messages, the nodes are the variables and then
    /// the request's factors.
    #[inline]
    pub(crate) fn marginal_place(&self, node: usize) -> Range<usize> {
        self.places.marginals.get(node).cloned().unwrap_or_default()
    }

    /// The place of a node's joint posterior with its parents.
    #[inline]
    pub(crate) fn joint_place(&self, node: usize) -> Range<usize> {
        let Places { marginals, families, factors, .. } = &self.places;
        let Some(factor) = node.checked_sub(marginals.len()) else {
            return families.get(node).cloned().unwrap_or_default();
        };
        let found = factors.binary_search_by_key(&factor, |read| read.0);
        found.map_or(0..0, |at| factors[at].1.clone())
    }

    /// The posterior of one of the factors that are read, by its place among those.
    pub(crate) fn read_factor(&self, read: usize) -> &[f64] {
        &self.values[self.places.factors[read].1.clone()]
    }

    /// Drops the posteriors that only served to weigh mixtures.
    pub(crate) fn forget_read_factors(&mut self) {
        self.places.factors.clear();
        self.places.len = self.places.joint.end;
        self.values.truncate(self.places.len);
    }

    /// Normalises `weights` into a place, which may be empty.
    pub(crate) fn store(&mut self, place: Range<usize>, weights: &[Wide]) {
        let total = weights.iter().copied().sum();
        self.values[place].iter_mut().zip(weights).for_each(|(p, weight)| *p = weight.ratio(total));
    }

    #[inline]
    fn at(&self, place: Option<&Range<usize>>) -> Option<&[f64]> {
        place.filter(|place| !place.is_empty()).map(|place| &self.values[place.clone()])
    }

    /// The engine that answered. It is never [`Engine::Auto`].
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// Whether the engine was an exact one.
    pub fn is_exact(&self) -> bool {
        !matches!(self.engine, Engine::Loopy | Engine::Sampling)
    }

    /// How [`Engine::Loopy`] ended.
    pub fn convergence(&self) -> Option<Convergence> {
        self.convergence
    }

    /// How many unweighted samples those of [`Engine::Sampling`] are worth. When this is small,
    /// neither the estimates nor their standard errors can be trusted.
    pub fn effective_samples(&self) -> Option<f64> {
        self.effective_samples
    }

    /// The standard error of each probability in a target's marginal, from [`Engine::Sampling`].
    pub fn standard_errors(&self, variable: usize) -> Option<&[f64]> {
        self.standard_errors
            .get(self.places.marginals.get(variable)?.clone())
            .filter(|errors| !errors.is_empty())
    }

    /// The natural logarithm of the findings' probability, or density, and 0 if there are none.
    /// For a Markov network it is the [`log_partition`](Self::log_partition).
    pub fn log_likelihood(&self) -> f64 {
        self.log_likelihood
    }

    /// The natural logarithm of the total weight of the states that agree with the findings. In a
    /// Bayesian network weights are probabilities, so this is the log-likelihood.
    pub fn log_partition(&self) -> f64 {
        self.log_likelihood
    }

    /// The probability of each state of `variable`, if it was a target.
    #[inline]
    pub fn marginal(&self, variable: usize) -> Option<&[f64]> {
        self.at(self.places.marginals.get(variable))
    }

    /// The joint distribution of the targets, the last of them changing fastest, if
    /// [`Options::joint`](crate::Options::joint) asked for it.
    pub fn joint(&self) -> Option<&[f64]> {
        self.at(Some(&self.places.joint))
    }

    /// The joint distribution of a target's parents and itself, laid out like its table, if
    /// [`Options::families`](crate::Options::families) asked for it. A variable that was intervened
    /// on has no parents.
    pub fn family(&self, variable: usize) -> Option<&[f64]> {
        self.at(self.places.families.get(variable))
    }

    /// The posterior mean of each component of a Gaussian variable, if it was a target.
    pub fn mean(&self, variable: usize) -> Option<&[f64]> {
        Some(&self.moments.values[self.moments.place(variable)?.0])
    }

    /// The posterior covariance matrix of a Gaussian target, row by row: for a scalar, its variance.
    pub fn covariance(&self, variable: usize) -> Option<&[f64]> {
        Some(&self.moments.values[self.moments.place(variable)?.1])
    }

    /// The whole posterior of a Gaussian target, for its components, quantiles and density.
    /// [`Engine::Sampling`] and a [`Filter`](crate::Filter) give only moments.
    pub fn mixture(&self, variable: usize) -> Option<Mixture> {
        if self.engine == Engine::Sampling || self.moments.is_summary {
            None
        } else {
            self.moments.mixture(variable)
        }
    }

    /// The means of Gaussian targets back to back, in the order asked for, if
    /// [`Options::joint`](crate::Options::joint) was set.
    pub fn joint_mean(&self) -> Option<&[f64]> {
        self.moments.joint.as_ref().map(|(mean, _)| &mean[..])
    }

    /// The covariance matrix that goes with [`joint_mean`](Self::joint_mean), row by row.
    pub fn joint_covariance(&self) -> Option<&[f64]> {
        self.moments.joint.as_ref().map(|(_, covariance)| &covariance[..])
    }
}
