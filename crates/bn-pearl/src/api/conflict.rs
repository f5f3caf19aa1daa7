//! What is to blame when the total is zero: some findings, or a Markov network's own factors.

use crate::engines::answer;
use crate::lower::{Goal, Lowered, Request};
use crate::plan::Probe;
use crate::problem::{Kind, Potential, Role};
use crate::{Engine, Error};

impl Request {
    /// Names the culprits if an engine found the findings impossible.
    pub(crate) fn explain(&self, error: Error) -> Error {
        if error == Error::IMPOSSIBLE { culprits(self) } else { error }
    }
}

/// What can be withdrawn.
#[derive(Clone, Copy)]
enum Suspect {
    /// The observation and the likelihoods of a variable.
    Findings(usize),
    Factor(usize),
}

impl Suspect {
    fn index(self) -> usize {
        let (Self::Findings(index) | Self::Factor(index)) = self;
        index
    }
}

fn culprits(full: &Request) -> Error {
    let model = &full.model;
    let has_findings = |&v: &usize| full.is_observed(v) || !full.likelihoods_of(v).is_empty();
    let suspects = Vec::from_iter((0..model.len()).filter(has_findings).map(Suspect::Findings));
    let mut search = Search { request: full.likelihood_only(), full, is_out_of_reach: false };
    search.assume(&suspects, false);
    if model.markov().is_some() && (suspects.is_empty() || search.is_impossible()) {
        return search.blame_factors();
    }
    let found = search.minimal_findings(&suspects);
    search.assume(&found, true);
    let mut variables = Vec::from_iter(found.into_iter().map(Suspect::index));
    variables.extend(search.needed_interventions(&variables));
    variables.sort_unstable();
    variables.dedup();

    let mut findings = Vec::new();
    for &variable in &variables {
        let name = model.name(variable);
        if let Some(state) = full.roles[variable].state() {
            let finding = format!("{name}={}", &model.states(variable)[state as usize]);
            findings.push(if full.is_forced[variable] {
                format!("do({finding})")
            } else {
                finding
            });
        }
        for (_, weights) in full.likelihoods_of(variable) {
            findings.push(model.spell_likelihood(variable, weights));
        }
        findings.dedup();
    }
    Error::Impossible { variables, findings }
}

struct Search<'a> {
    /// Holds what is assumed at the moment.
    request: Request,
    full: &'a Request,
    is_out_of_reach: bool,
}

impl Search<'_> {
    /// Once exact inference is out of reach, only what loopy messages can prove counts.
    fn is_impossible(&mut self) -> bool {
        if !self.is_out_of_reach {
            match answer(&self.request, Engine::Auto) {
                Err(Error::TooLarge { .. } | Error::OutOfMemory { .. }) => {
                    self.is_out_of_reach = true
                }
                result => return result == Err(Error::IMPOSSIBLE),
            }
        }
        answer(&self.request, Engine::Loopy) == Err(Error::IMPOSSIBLE)
    }

    fn assume(&mut self, suspects: &[Suspect], holds: bool) {
        let Self { request, full, .. } = self;
        for &suspect in suspects {
            match suspect {
                Suspect::Findings(v) => {
                    if full.is_observed(v) {
                        request.roles[v] = if holds { full.roles[v] } else { Role::Hidden };
                    }
                    let start = request.likelihoods.partition_point(|likelihood| likelihood.0 < v);
                    let end = start + request.likelihoods_of(v).len();
                    let kept = if holds { full.likelihoods_of(v) } else { &[] };
                    request.likelihoods.splice(start..end, kept.iter().cloned());
                }
                Suspect::Factor(index) if holds => {
                    request.factors[index] = full.factors[index].clone()
                }
                Suspect::Factor(index) => {
                    let scope = full.factors[index].dims().iter().copied();
                    request.factors[index] = Potential::blank(scope, Kind::Ones);
                }
            }
        }
    }

    /// What [`minimal`](Self::minimal) finds, but without a query for each of very many culprits.
    fn minimal_findings(&mut self, mut suspects: &[Suspect]) -> Vec<Suspect> {
        /// Most conflicts have no more culprits than this, and are not worth differentiating.
        const FEW_CULPRITS: usize = 4;
        /// So few queries are quick in any case.
        const FEW_SUSPECTS: usize = 16;
        let mut found = Vec::new();
        let mut is_complete = false;
        while !is_complete && suspects.len() > FEW_SUSPECTS && found.len() < FEW_CULPRITS {
            let last = self.last_culprit(suspects);
            found.push(suspects[last]);
            self.assume(&suspects[last..=last], true);
            suspects = &suspects[..last];
            is_complete = self.is_impossible();
        }
        if !is_complete {
            let mut doubtful = suspects.to_vec();
            if found.len() == FEW_CULPRITS {
                self.assume(suspects, true);
                let is_needed = self.surely_needed(found[0].index()).unwrap_or_default();
                let needed: Vec<_>;
                (needed, doubtful) = suspects
                    .iter()
                    .partition(|suspect| is_needed.get(suspect.index()) == Some(&true));
                self.assume(&doubtful, false);
                found.extend(needed);
            }
            found.extend(self.minimal(&doubtful, !found.is_empty()));
        }
        self.assume(&found, false);
        found
    }

    /// Where the shortest run of `suspects` ends that is impossible with what is assumed, as all are.
    fn last_culprit(&mut self, suspects: &[Suspect]) -> usize {
        let mut possible = 0;
        let mut impossible = suspects.len();
        while impossible - possible > 1 {
            let middle = possible.midpoint(impossible);
            self.assume(&suspects[..middle], true);
            if self.is_impossible() {
                impossible = middle;
            } else {
                possible = middle;
            }
            self.assume(&suspects[..middle], false);
        }
        possible
    }

    /// By variable: whether it is proved that withdrawing its findings alone would end the conflict, as
    /// withdrawing the `culprit`'s would. There is no answer if a query for each is cheaper.
    ///
    /// The total's derivative by a finding's weights is the total without that finding (Darwiche 2003).
    /// Those of a total of zero are out of reach, so this takes them with the culprit in any state, and
    /// in the states that its findings rule out. The difference is what is wanted.
    fn surely_needed(&self, culprit: usize) -> Option<Vec<bool>> {
        /// Far more than rounding, since no sum has a negative term.
        const MARGIN: f64 = 1.0 + 1e-6;
        /// What a query spends on each variable, at the least, in products.
        const PLANNING: f64 = 2000.0;
        let assumed = &self.request;
        if self.is_out_of_reach || assumed.is_forced[culprit] {
            return None;
        }
        let sizes = assumed.model.state_counts();
        let mut softened = assumed.clone();
        for variable in (0..sizes.len()).filter(|&variable| assumed.is_observed(variable)) {
            let seen = assumed.roles[variable].state();
            let indicator = (0..sizes[variable] as u32).map(|state| f64::from(seen == Some(state)));
            softened.likelihoods.push((variable, indicator.collect()));
            softened.roles[variable] = Role::Hidden;
        }
        softened.likelihoods.sort_by_key(|likelihood| likelihood.0);
        let culprits_own = softened.likelihoods_of(culprit).to_vec();
        softened.likelihoods.retain(|likelihood| likelihood.0 != culprit);
        softened.roles[culprit] = Role::Probed;

        let Lowered { problem, owners } = softened.lower(Goal::Likelihoods).ok()?;
        let mut probe = Probe::new(&problem, &softened.limits, culprit, 2).ok()?;
        if probe.work > PLANNING * (sizes.len() * owners.len()) as f64 {
            return None;
        }
        let is_ruled_out = |state: usize| culprits_own.iter().any(|own| own.1[state] == 0.0);
        let in_any = probe.gradient(|_| true).ok()?;
        let in_others = probe.gradient(is_ruled_out).ok()?;
        let mut is_needed = vec![false; sizes.len()];
        for (variable, entries) in owners.into_iter().zip(&probe.entries) {
            let is_larger =
                |at: usize| in_any[at].is_normal() && in_any[at] > MARGIN * in_others[at];
            is_needed[variable] |= entries.clone().any(is_larger);
        }
        Some(is_needed)
    }

    /// A minimal part of `suspects` that is impossible together with what is assumed, as all of it is.
    /// This is Junker's QuickXplain: about k·log(n) queries for k culprits among n suspects.
    fn minimal(&mut self, suspects: &[Suspect], assumed_more: bool) -> Vec<Suspect> {
        if assumed_more && self.is_impossible() {
            return Vec::new();
        } else if suspects.len() <= 1 {
            return suspects.to_vec();
        }
        let (first, second) = suspects.split_at(suspects.len() / 2);
        let mut found = self.minimal_assuming(first, second);
        found.extend(self.minimal_assuming(&found, first));
        found
    }

    fn minimal_assuming(&mut self, assumed: &[Suspect], suspects: &[Suspect]) -> Vec<Suspect> {
        self.assume(assumed, true);
        let found = self.minimal(suspects, !assumed.is_empty());
        self.assume(assumed, false);
        found
    }

    /// Lifting an intervention can rule a finding out as well as in, so they are tried one by one.
    /// Only those on the `culprits` and their ancestors can matter.
    fn needed_interventions(&mut self, culprits: &[usize]) -> Vec<usize> {
        let full = self.full;
        let Some(net) = full.model.bayesian() else { return Vec::new() };
        let mut can_matter = vec![false; net.len()];
        let mut pending = culprits.to_vec();
        while let Some(variable) = pending.pop() {
            if !can_matter[variable] {
                can_matter[variable] = true;
                pending.extend(net.parents(variable));
            }
        }
        let mut needed = Vec::new();
        for forced in (0..full.roles.len()).filter(|&variable| full.is_forced[variable]) {
            self.request.roles[forced] = Role::Hidden;
            self.request.is_forced[forced] = false;
            if can_matter[forced] && !self.is_impossible() {
                self.request.roles[forced] = full.roles[forced];
                self.request.is_forced[forced] = true;
                needed.push(forced);
            }
        }
        needed
    }

    /// Names a minimal set of factors that leave no state any weight.
    fn blame_factors(&mut self) -> Error {
        let Request { model, factors, .. } = self.full;
        let with_zeros = (0..factors.len()).filter(|&index| factors[index].has_zeros);
        let suspects = Vec::from_iter(with_zeros.map(Suspect::Factor));
        self.assume(&suspects, false);
        let mut found =
            Vec::from_iter(self.minimal(&suspects, false).into_iter().map(Suspect::index));
        found.sort_unstable();
        let label =
            |&index: &usize| model.factor_label(index, &Vec::from_iter(factors[index].variables()));
        Error::NoWeight { labels: found.iter().map(label).collect(), factors: found }
    }
}
