//! The answer to a query.

use std::ops::Range;

use bn_cpd::Wide;
use bn_cpd::kernel::Number;

use crate::Engine;
use crate::request::Request;

/// Posterior distributions, and the probability of the findings.
#[derive(Clone, Debug, PartialEq)]
pub struct Beliefs {
    pub(crate) engine: Engine,
    pub(crate) log_likelihood: f64,
    pub(crate) marginals: Distributions,
    pub(crate) families: Distributions,
}

impl Beliefs {
    /// Room for everything that `request` asks for.
    pub(crate) fn zeros(request: &Request<'_>, engine: Engine, likelihood: Wide) -> Self {
        let (net, targets) = (request.net, request.targets.iter());
        let marginals = targets.clone().map(|&target| (target, net.state_counts()[target]));
        let families = targets.map(|&target| (target, request.family_size(target)));
        Self {
            engine,
            log_likelihood: likelihood.ln(),
            marginals: Distributions::zeros(net.len(), marginals),
            families: match request.families {
                true => Distributions::zeros(net.len(), families),
                false => Distributions::default(),
            },
        }
    }

    /// The engine that answered. It is never [`Engine::Auto`].
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// The natural logarithm of the findings' probability, and 0 if there are none.
    pub fn log_likelihood(&self) -> f64 {
        self.log_likelihood
    }

    /// The probability of each state of `variable`, if it was a target.
    #[inline]
    pub fn marginal(&self, variable: usize) -> Option<&[f64]> {
        self.marginals.get(variable)
    }

    /// The joint distribution of a target's parents and itself, laid out like its table, if
    /// [`Options::families`](crate::Options::families) asked for it.
    pub fn family(&self, variable: usize) -> Option<&[f64]> {
        self.families.get(variable)
    }
}

/// A distribution for some of the variables, in one buffer.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Distributions {
    places: Vec<Range<usize>>,
    values: Vec<f64>,
}

impl Distributions {
    /// Zeros for each `(variable, number of entries)`.
    fn zeros(variables: usize, sizes: impl Iterator<Item = (usize, usize)>) -> Self {
        let (mut places, mut end) = (vec![0..0; variables], 0);
        for (variable, size) in sizes {
            places[variable] = end..end + size;
            end += size;
        }
        Self { places, values: vec![0.0; end] }
    }

    #[inline]
    fn get(&self, variable: usize) -> Option<&[f64]> {
        let place = self.places.get(variable).filter(|place| !place.is_empty())?;
        Some(&self.values[place.clone()])
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, variable: usize) -> &mut [f64] {
        &mut self.values[self.places[variable].clone()]
    }
}

/// The weights divided by their sum, which is not zero.
#[inline]
pub(crate) fn normalised<N: Number>(weights: &[N]) -> impl Iterator<Item = f64> {
    let total = weights.iter().fold(N::ZERO, |sum, &weight| sum + weight);
    weights.iter().map(move |weight| weight.ratio(total))
}
