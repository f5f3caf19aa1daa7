//! A query in the form that the engines read.

use bn_cpd::kernel::Threads;

use crate::{Error, Evidence, Network, Options};

/// What is known of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Hidden,
    Observed(u32),
    /// Observed in every case, in a state that a plan is told when it runs.
    Given,
    /// Observed in some cases.
    Optional,
    /// Hidden, and a target of a plan that finds marginals by differentiation.
    Probed,
}

#[derive(Clone)]
pub(crate) struct Request<'n> {
    pub(crate) net: &'n Network,
    pub(crate) roles: Vec<Role>,
    /// Distinct.
    pub(crate) targets: Vec<usize>,
    pub(crate) families: bool,
    pub(crate) memory: u64,
    pub(crate) threads: Threads,
}

impl<'n> Request<'n> {
    pub(crate) fn new(
        net: &'n Network,
        evidence: &Evidence,
        options: &Options,
    ) -> Result<Self, Error> {
        let mut targets = options.targets.clone().unwrap_or_else(|| (0..net.len()).collect());
        targets.sort_unstable();
        targets.dedup();
        if let Some(&target) = targets.last().filter(|&&target| target >= net.len()) {
            return Err(Error::Target(target));
        }
        let Options { families, memory, .. } = *options;
        let mut request =
            Self { net, roles: Vec::new(), targets, families, memory, threads: Threads::Pool };
        net.check(evidence)?;
        request.observe(evidence);
        Ok(request)
    }

    /// Replaces the findings with some that have been checked.
    pub(crate) fn observe(&mut self, evidence: &Evidence) {
        self.roles.clear();
        self.roles.resize(self.net.len(), Role::Hidden);
        evidence.iter().for_each(|(v, state)| self.roles[v] = Role::Observed(state as u32));
    }

    /// The targets, the observed variables and their ancestors. The rest are barren: they sum to 1.
    pub(crate) fn relevant(&self) -> Vec<bool> {
        let mut relevant: Vec<bool> = self.roles.iter().map(|&role| role != Role::Hidden).collect();
        self.targets.iter().for_each(|&target| relevant[target] = true);
        for &variable in self.net.dag().topological_order().iter().rev() {
            if relevant[variable] {
                self.net.parents(variable).iter().for_each(|&parent| relevant[parent] = true);
            }
        }
        relevant
    }

    /// How many entries the joint distribution of a variable and its parents has.
    pub(crate) fn family_size(&self, variable: usize) -> usize {
        let states = self.net.state_counts();
        let parents = self.net.parents(variable).iter();
        parents.fold(states[variable], |size, &parent| size.saturating_mul(states[parent]))
    }

    /// Refuses `needed` bytes if they are over the limit.
    pub(crate) fn afford(&self, needed: f64) -> Result<(), Error> {
        // Engines address their numbers with 32 bits.
        let limit = self.memory.min(8 * u64::from(u32::MAX));
        if needed > limit as f64 { Err(Error::TooLarge { needed, limit }) } else { Ok(()) }
    }
}
