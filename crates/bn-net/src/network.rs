//! Bayesian networks.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use bn_cpd::{Cpd, Gaussian};
use bn_graph::Dag;

use crate::origin::Origin;
use crate::{Builder, Error, Variables};

/// A valid Bayesian network. It never changes, so threads can share it and a clone costs nothing.
///
/// It dereferences to its [`Variables`], which have the names, the states and the findings.
#[derive(Clone, Debug)]
pub struct Network(pub(crate) Arc<Parts>);

#[derive(Debug)]
pub(crate) struct Parts {
    pub(crate) variables: Variables,
    pub(crate) dag: Dag,
    pub(crate) cpds: Vec<Cpd>,
    pub(crate) cpd_of: Vec<usize>,
    pub(crate) origin: Origin,
    /// Made when it is first asked for.
    pub(crate) discrete_part: OnceLock<Network>,
}

impl Deref for Network {
    type Target = Variables;

    #[inline]
    fn deref(&self) -> &Variables {
        &self.0.variables
    }
}

/// The order in which the distributions were given makes no difference.
impl PartialEq for Network {
    fn eq(&self, other: &Self) -> bool {
        let (own, theirs) = (&*self.0, &*other.0);
        if own.variables != theirs.variables
            || own.origin != theirs.origin
            || own.cpds.len() != theirs.cpds.len()
        {
            return false;
        }
        let mut counterparts = vec![None; own.cpds.len()];
        for variable in 0..self.len() {
            let counterpart = other.cpd_index(variable);
            let is_alike = match counterparts[self.cpd_index(variable)].replace(counterpart) {
                Some(earlier) => earlier == counterpart,
                None => self.cpd(variable) == other.cpd(variable),
            };
            if !is_alike || self.parents(variable) != other.parents(variable) {
                return false;
            }
        }
        true
    }
}

impl Network {
    /// Starts an empty network.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The graph, whose nodes are the variables.
    #[inline]
    pub fn dag(&self) -> &Dag {
        &self.0.dag
    }

    /// The parents of `variable`, in the order of its table.
    #[inline]
    pub fn parents(&self, variable: usize) -> &[usize] {
        self.0.dag.parents(variable)
    }

    /// The discrete parents of `variable`, in order.
    #[inline]
    pub fn discrete_parents(
        &self,
        variable: usize,
    ) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.parents(variable).iter().copied().filter(|&parent| self.is_discrete(parent))
    }

    /// The continuous parents of `variable`, in order.
    #[inline]
    pub fn continuous_parents(&self, variable: usize) -> impl Iterator<Item = usize> + Clone {
        self.parents(variable).iter().copied().filter(|&parent| self.is_continuous(parent))
    }

    /// The row of the distribution of `variable` that applies when each of its discrete parents is
    /// in the state that `state_of` gives: a table's row, or a Gaussian's regression.
    #[inline]
    pub fn row(&self, variable: usize, state_of: impl Fn(usize) -> usize) -> usize {
        let counts = self.state_counts();
        self.discrete_parents(variable).fold(0, |row, p| row * counts[p] + state_of(p))
    }

    /// The distribution of `variable` given its parents.
    #[inline]
    pub fn cpd(&self, variable: usize) -> &Cpd {
        &self.0.cpds[self.0.cpd_of[variable]]
    }

    /// The place of the variable's distribution in [`cpds`](Self::cpds). Tied variables share one.
    #[inline]
    pub fn cpd_index(&self, variable: usize) -> usize {
        self.0.cpd_of[variable]
    }

    /// Every distribution, a tied one appearing once.
    #[inline]
    pub fn cpds(&self) -> &[Cpd] {
        &self.0.cpds
    }

    /// The distribution of `variable`, if it is continuous.
    #[inline]
    pub fn gaussian(&self, variable: usize) -> Option<&Gaussian> {
        if let Cpd::Gaussian(gaussian) = self.cpd(variable) { Some(gaussian) } else { None }
    }

    /// The marginal distribution of the discrete variables, as a network that a format without
    /// continuous ones can hold. So that indices carry over, each continuous variable stays as an
    /// isolated one with a single state.
    pub fn discrete_part(&self) -> &Self {
        if !self.has_continuous() {
            return self;
        }
        let part = || self.without_continuous().expect("a part of a valid network is valid");
        self.0.discrete_part.get_or_init(part)
    }

    fn without_continuous(&self) -> Result<Self, Error> {
        let mut part = Self::builder();
        for v in 0..self.len() {
            if self.is_continuous(v) {
                part.node(self.name(v), &["any"], &[], [1.0])?;
            } else {
                part.declare(self.name(v), &Vec::from_iter(self.states(v).iter()))?;
            }
        }
        let mut owners = vec![None; self.cpds().len()];
        for v in self.discrete() {
            match owners[self.cpd_index(v)].replace(v) {
                Some(owner) => part.tie(v, self.parents(v), owner)?,
                None => part.cpd(v, self.parents(v), self.cpd(v).clone())?,
            }
        }
        part.build()
    }
}
