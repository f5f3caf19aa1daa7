//! The linear-Gaussian model that a query leaves.

use smallvec::SmallVec;

use super::triangle::{Row, dot};
use crate::{Error, Evidence, Network, Regression};

pub(super) struct Model<'n> {
    pub(super) net: &'n Network,
    /// By variable: its parameters and their Cholesky factor, unless it is discrete, barren or forced.
    families: Vec<Option<(&'n Regression, &'n [f64])>>,
    /// By variable: whether it has parameters and no finding.
    pub(super) hidden: Vec<bool>,
    /// Continuous and distinct, in the order asked for.
    pub(super) targets: &'n [usize],
}

/// One variable's distribution, with the discrete parents' states filled in.
#[derive(Clone, Copy)]
pub(super) struct Family<'n> {
    net: &'n Network,
    pub(super) variable: usize,
    regression: &'n Regression,
    cholesky: &'n [f64],
}

impl<'n> Model<'n> {
    pub(super) fn new(
        net: &'n Network,
        evidence: &Evidence,
        targets: &'n [usize],
    ) -> Result<Self, Error> {
        let (mut relevant, mut hidden) = (vec![false; net.len()], vec![true; net.len()]);
        targets.iter().for_each(|&target| relevant[target] = true);
        for (variable, _) in evidence.values() {
            (relevant[variable], hidden[variable]) = (true, false);
        }
        let mut families = vec![None; net.len()];
        for &variable in net.dag().topological_order().iter().rev() {
            let matters = relevant[variable] && !evidence.is_intervened(variable);
            let Some(gaussian) = net.gaussian(variable).filter(|_| matters) else {
                hidden[variable] = false;
                continue;
            };
            let mut row = 0;
            for &parent in net.parents(variable) {
                relevant[parent] = true;
                if let count @ 1.. = net.state_counts()[parent] {
                    let state = evidence.get(parent).ok_or_else(|| Error::HiddenParent {
                        variable: net.name(variable).into(),
                        parent: net.name(parent).into(),
                    })?;
                    row = row * count + state;
                }
            }
            families[variable] = Some((&gaussian.regressions()[row], gaussian.cholesky(row)));
        }
        Ok(Self { net, families, hidden, targets })
    }

    #[inline]
    pub(super) fn family(&self, variable: usize) -> Option<Family<'n>> {
        let (regression, cholesky) = self.families[variable]?;
        Some(Family { net: self.net, variable, regression, cholesky })
    }

    pub(super) fn families(&self) -> impl Iterator<Item = Family<'n>> {
        (0..self.net.len()).filter_map(|variable| self.family(variable))
    }

    /// The hidden members of a family.
    pub(super) fn scope(&self, variable: usize) -> SmallVec<[usize; 4]> {
        let members = self.net.parents(variable).iter().copied().chain([variable]);
        members.filter(|&member| self.hidden[member]).collect()
    }
}

impl Family<'_> {
    #[inline]
    pub(super) fn dimension(&self) -> usize {
        self.regression.intercept.len()
    }

    /// Each continuous parent, and the column at which its weights start.
    pub(super) fn inputs(&self) -> impl Iterator<Item = (usize, usize)> {
        let parents = self.net.parents(self.variable).iter();
        let continuous = parents.filter(|&&parent| self.net.state_counts()[parent] == 0);
        continuous.scan(0, |end, &parent| {
            Some((parent, std::mem::replace(end, *end + self.net.dimension(parent))))
        })
    }

    /// The weights of one component, from `column` on.
    #[inline]
    pub(super) fn weights(&self, component: usize, column: usize) -> &[f64] {
        let width = self.regression.weights.len() / self.dimension();
        &self.regression.weights[component * width..][column..width]
    }

    #[inline]
    pub(super) fn cholesky(&self, i: usize, j: usize) -> f64 {
        self.cholesky[i * self.dimension() + j]
    }

    /// The intercept plus what the known parents contribute, less the variable's own value if known.
    pub(super) fn offset<'v>(&self, value: impl Fn(usize) -> Option<&'v [f64]>) -> Row {
        let mut offset = Row::from_slice(&self.regression.intercept);
        for (parent, column) in self.inputs() {
            if let Some(value) = value(parent) {
                offset
                    .iter_mut()
                    .enumerate()
                    .for_each(|(i, sum)| *sum += dot(self.weights(i, column), value));
            }
        }
        offset
            .iter_mut()
            .zip(value(self.variable).unwrap_or_default())
            .for_each(|(sum, own)| *sum -= own);
        offset
    }
}
