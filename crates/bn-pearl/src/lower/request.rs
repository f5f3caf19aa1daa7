//! A question in the form that the engines read.

use super::markov;
use crate::limits::Limits;
use crate::problem::{Kind, Potential, Role};
use crate::{Engine, Error, Evidence, Loopy, Model, Network, Options, Sampling};

#[derive(Clone)]
pub(crate) struct Request {
    pub(crate) model: Model,
    /// By variable. A continuous one is always hidden here, since its findings become `factors`.
    pub(crate) roles: Vec<Role>,
    /// By variable: whether an intervention has cut it from its parents.
    pub(crate) is_forced: Vec<bool>,
    /// Sorted by variable. Each has been divided by its largest weight.
    pub(crate) likelihoods: Vec<(usize, Vec<f64>)>,
    /// The factors that are no variable's own table: a Markov network's, or what Gaussian variables
    /// say of their discrete parents.
    pub(crate) factors: Vec<Potential<'static>>,
    /// Those of `factors` whose joint posterior is wanted.
    pub(crate) read_factors: Vec<usize>,
    /// The logarithm of what the likelihoods and the factors have been divided by.
    pub(crate) log_scale: f64,
    /// The discrete targets: distinct, and ascending.
    pub(crate) targets: Vec<usize>,
    /// The continuous targets: distinct, and in the order asked for.
    pub(crate) continuous_targets: Vec<usize>,
    pub(crate) families: bool,
    /// The discrete targets in the order asked for, if their joint distribution is wanted.
    pub(crate) joint: Option<Vec<usize>>,
    /// Whether the joint distribution of the continuous targets is wanted.
    pub(crate) continuous_joint: bool,
    pub(crate) limits: Limits,
    pub(crate) loopy: Loopy,
    pub(crate) sampling: Sampling,
}

impl Request {
    /// Checks the question. What continuous findings say is left for [`hybrid`](super::hybrid) to add.
    pub(crate) fn new(
        model: &Model,
        evidence: &Evidence,
        options: &Options,
    ) -> Result<Self, Error> {
        options.interrupt.check()?;
        if options.engine == Engine::Search {
            return Err(Error::Unsupported { engine: Engine::Search, question: "posteriors" });
        }
        let asked = distinct_targets(model.len(), options)?;
        model.check(evidence)?;
        let (mut targets, continuous_targets): (Vec<_>, Vec<_>) =
            asked.iter().partition(|&&target| model.is_discrete(target));
        let continuous_joint = options.joint && !continuous_targets.is_empty();
        if continuous_joint && !targets.is_empty() {
            return Err(Error::MixedJoint);
        }
        let joint = (options.joint && !continuous_joint).then(|| targets.clone());
        targets.sort_unstable();
        let mut request = Self {
            model: model.clone(),
            roles: vec![Role::Hidden; model.len()],
            is_forced: vec![false; model.len()],
            likelihoods: Vec::new(),
            factors: Vec::new(),
            read_factors: Vec::new(),
            log_scale: 0.0,
            targets,
            continuous_targets,
            families: options.families,
            joint,
            continuous_joint,
            limits: Limits::new(options),
            loopy: options.loopy,
            sampling: options.sampling,
        };
        match model {
            Model::Bayesian(net) if options.joint => {
                net.check_joint_interventions(evidence, &asked)?
            }
            Model::Bayesian(net) => net.check_interventions(evidence, &asked)?,
            Model::Markov(net) => markov::add_factors(net, evidence, &mut request)?,
            Model::Decision(_) => return Err(Error::NoStrategy),
            Model::Dynamic(_) => return Err(Error::NoWindow),
        }
        request.observe(evidence);
        Ok(request)
    }

    /// Refuses interventions that leave the joint distribution of the targets open.
    pub(crate) fn check_jointly(&self, evidence: &Evidence) -> Result<(), Error> {
        let Some(net) = self.model.bayesian().filter(|_| !evidence.is_plain()) else {
            return Ok(());
        };
        let targets = [&self.targets[..], &self.continuous_targets].concat();
        Ok(net.check_joint_interventions(evidence, &targets)?)
    }

    /// Adds the findings about discrete variables, which must have been checked.
    pub(crate) fn observe(&mut self, evidence: &Evidence) {
        for (variable, state) in evidence.iter() {
            self.roles[variable] = Role::Known(state as u32);
            self.is_forced[variable] = evidence.is_intervened(variable);
        }
        for (variable, weights) in evidence.likelihoods() {
            let largest = weights.iter().copied().fold(0.0, f64::max);
            let scaled = weights.iter().map(|weight| weight / largest).collect();
            self.likelihoods.push((variable, scaled));
            self.log_scale += largest.ln();
        }
        self.likelihoods.sort_by_key(|likelihood| likelihood.0);
    }

    /// Lets each discrete variable be observed in some cases.
    pub(crate) fn make_optional(&mut self) {
        for variable in self.model.discrete() {
            self.roles[variable] = Role::Optional;
        }
    }

    /// The network, if it has continuous variables.
    pub(crate) fn hybrid(&self) -> Option<Network> {
        self.model.bayesian().filter(|net| net.has_continuous()).cloned()
    }

    #[inline]
    pub(crate) fn likelihoods_of(&self, variable: usize) -> &[(usize, Vec<f64>)] {
        let from = &self.likelihoods[self.likelihoods.partition_point(|l| l.0 < variable)..];
        &from[..from.partition_point(|l| l.0 == variable)]
    }

    /// Whether `variable` was seen to be in a state, and not forced into it.
    #[inline]
    pub(crate) fn is_observed(&self, variable: usize) -> bool {
        self.roles[variable].state().is_some() && !self.is_forced[variable]
    }

    /// Whether the total is 1 by definition, before it is scaled.
    pub(crate) fn is_certain(&self) -> bool {
        self.model.bayesian().is_some()
            && self.likelihoods.is_empty()
            && self.factors.iter().all(|factor| factor.kind == Kind::Ones)
            && !(0..self.roles.len()).any(|variable| self.is_observed(variable))
    }

    /// The parents of a discrete variable that no intervention has cut off. Others have none.
    #[inline]
    pub(crate) fn parents(&self, variable: usize) -> &[usize] {
        match &self.model {
            Model::Bayesian(net) if net.is_discrete(variable) && !self.is_forced[variable] => {
                net.parents(variable)
            }
            _ => &[],
        }
    }

    /// The same findings, asked only whether they are possible, and only if that is quick to tell.
    pub(crate) fn likelihood_only(&self) -> Self {
        let mut request = Self { targets: Vec::new(), joint: None, ..self.clone() };
        request.read_factors.clear();
        request.limits.patience = 0.0;
        if self.model.bayesian().is_some() {
            // A density is never zero.
            request.factors.clear();
        }
        request
    }

    /// By variable: whether it is a target, has a finding or a factor, or is an ancestor of such a
    /// one. The rest are barren: they sum to 1.
    pub(crate) fn relevant(&self) -> Vec<bool> {
        let mut relevant: Vec<bool> = self.roles.iter().map(|&role| role != Role::Hidden).collect();
        let weighted = self.likelihoods.iter().map(|likelihood| likelihood.0);
        let in_factors = self.factors.iter().flat_map(Potential::variables);
        for variable in self.targets.iter().copied().chain(weighted).chain(in_factors) {
            relevant[variable] = true;
        }
        let Some(net) = self.model.bayesian() else { return relevant };
        for &variable in net.dag().topological_order().iter().rev() {
            if relevant[variable] {
                self.parents(variable).iter().for_each(|&parent| relevant[parent] = true);
            }
        }
        relevant
    }

    /// How many entries the joint distribution of a variable and its parents has. It saturates.
    pub(crate) fn family_size(&self, variable: usize) -> usize {
        let states = self.model.state_counts();
        let parents = self.parents(variable).iter();
        parents.fold(states[variable], |size, &parent| size.saturating_mul(states[parent]))
    }

    /// How many entries the discrete targets' joint distribution has, or 0 if it is not wanted.
    pub(crate) fn joint_size(&self) -> f64 {
        let sizes = self.model.state_counts();
        self.joint.as_ref().map_or(0.0, |joint| crate::conditioning::combinations(sizes, joint))
    }

    /// Refuses families and joints that would not fit in memory by themselves.
    pub(crate) fn afford_answer(&self) -> Result<(), Error> {
        let mut entries = self.joint_size();
        if self.families {
            entries += self.targets.iter().map(|&v| self.family_size(v) as f64).sum::<f64>();
        }
        self.limits.afford(8.0 * entries)
    }
}

/// The targets in the order asked for, each once.
fn distinct_targets(variables: usize, options: &Options) -> Result<Vec<usize>, Error> {
    let Some(asked) = &options.targets else { return Ok((0..variables).collect()) };
    let mut targets = Vec::new();
    let mut is_listed = vec![false; variables];
    for &target in asked {
        let is_listed = is_listed.get_mut(target).ok_or(Error::Target(target))?;
        if !*is_listed {
            *is_listed = true;
            targets.push(target);
        }
    }
    Ok(targets)
}
