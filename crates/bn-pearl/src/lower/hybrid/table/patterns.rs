//! Connected groups of blank Gaussians. The cases that have the same group, with the same discrete
//! parents, go through its factorisation together as right-hand sides.

use std::ops::Range;

use bn_net::Columns;
use foldhash::fast::RandomState;
use hashbrown::HashMap;

use super::{Member, Sites};
use crate::api::{MomentTiles, mix_in};
use crate::conditioning::combinations;
use crate::gaussian::{Covariances, Equations, Factorised, SparseQr, System};
use crate::lanewise::Lanes;
use crate::lower::hybrid::{in_order, state_in};
use crate::plan::LANES;
use crate::problem::Role;
use crate::{Cases, Error, Posteriors};

/// The most cases in one factorisation, so that their right-hand sides stay in the cache.
pub(super) const TOGETHER: usize = 256;
/// About how many numbers the result of one job may have.
const JOB_NUMBERS: usize = 1 << 17;

/// The groups of blanks in one table.
pub(crate) struct Patterns<'c> {
    pub(super) columns: Columns<'c>,
    pub(super) patterns: Vec<Pattern>,
}

pub(super) struct Pattern {
    /// The blanks and their children, ascending.
    variables: Vec<usize>,
    pub(super) cases: Vec<usize>,
    pub(super) site: usize,
    has_findings: bool,
    has_targets: bool,
}

/// Some cases of a pattern.
pub(super) struct Job<'a> {
    pub(super) pattern: &'a Pattern,
    pub(super) cases: &'a [usize],
}

/// A pattern that is ready to be solved.
pub(super) struct Prepared<'a> {
    sites: &'a Sites,
    columns: &'a Columns<'a>,
    pattern: &'a Pattern,
    pub(super) system: System,
    pub(super) qr: SparseQr,
    /// Its blank discrete parents.
    open: Vec<usize>,
    /// By entry of the site: the combination of those parents.
    combination_of: Vec<usize>,
}

impl<'c> Patterns<'c> {
    pub(super) fn new(sites: &Sites, columns: Columns<'c>) -> Self {
        let linked = Vec::from_iter(sites.members.iter().filter(|member| !member.is_alone));
        let mut found = Self { columns, patterns: Vec::new() };
        if linked.is_empty() {
            return found;
        }
        let mut known: HashMap<Vec<u32>, usize, RandomState> = HashMap::default();
        let mut latest = vec![usize::MAX; sites.net.len()];
        let mut key = Vec::new();
        for cases in found.alike(sites, &linked) {
            let case = cases[0];
            for member in &linked {
                let is_blank = found.columns.value(member.variable, case).is_none();
                if !is_blank || latest[member.variable] == case {
                    continue;
                }
                let variables = found.connected(sites, member.variable, case, &mut latest);
                key.clear();
                for &v in &variables {
                    key.extend([v as u32, u32::from(found.columns.value(v, case).is_none())]);
                    key.extend(sites.net.discrete_parents(v).map(|p| found.code(p, case)));
                }
                let index = *known.entry_ref(&key[..]).or_insert(found.patterns.len());
                if index == found.patterns.len() {
                    found.patterns.push(found.pattern(sites, variables, member.site, case));
                }
                found.patterns[index].cases.extend(&cases);
            }
        }
        found
    }

    fn code(&self, variable: usize, case: usize) -> u32 {
        self.columns.states[variable].get(case).copied().unwrap_or(Cases::BLANK)
    }

    /// Sorts the cases by their blanks among the `linked` members, and by those members' parents.
    fn alike(&self, sites: &Sites, linked: &[&Member]) -> Vec<Vec<usize>> {
        let optional = linked.iter().filter(|member| member.role == Role::Optional);
        let optional = Vec::from_iter(optional.map(|member| member.variable));
        let parents = linked.iter().flat_map(|member| sites.net.discrete_parents(member.variable));
        let mut parents = Vec::from_iter(parents);
        parents.sort_unstable();
        parents.dedup();
        let mut known: HashMap<Vec<u32>, usize, RandomState> = HashMap::default();
        let mut groups: Vec<Vec<usize>> = Vec::new();
        let mut key = Vec::new();
        for case in 0..self.columns.len {
            key.clear();
            key.extend(parents.iter().map(|&parent| self.code(parent, case)));
            key.extend(optional.iter().map(|&v| u32::from(self.columns.value(v, case).is_none())));
            let group = *known.entry_ref(&key[..]).or_insert(groups.len());
            groups.resize_with(groups.len().max(group + 1), Vec::new);
            groups[group].push(case);
        }
        groups
    }

    /// The blanks that are linked to `first` in one case, and their children. `latest` has, by
    /// variable, the latest case in which it was reached.
    fn connected(
        &self,
        sites: &Sites,
        first: usize,
        case: usize,
        latest: &mut [usize],
    ) -> Vec<usize> {
        let net = &sites.net;
        let is_blank = |variable: &usize| self.columns.value(*variable, case).is_none();
        let mut variables = Vec::new();
        let mut pending = vec![first];
        while let Some(variable) = pending.pop() {
            if latest[variable] == case {
                continue;
            }
            latest[variable] = case;
            variables.push(variable);
            pending.extend(net.continuous_parents(variable).filter(is_blank));
            if is_blank(&variable) {
                let children = net.dag().children(variable).iter();
                pending.extend(children.filter(|&&child| sites.member_of[child].is_some()));
            }
        }
        variables.sort_unstable();
        variables
    }

    fn pattern(&self, sites: &Sites, variables: Vec<usize>, site: usize, case: usize) -> Pattern {
        let is_blank = |variable: usize| self.columns.value(variable, case).is_none();
        let has_findings = variables.iter().any(|&v| !is_blank(v));
        let has_targets =
            variables.iter().any(|&v| is_blank(v) && sites.moments.place(v).is_some());
        Pattern { variables, cases: Vec::new(), site, has_findings, has_targets }
    }

    /// Cuts the patterns that are `wanted` into jobs of a moderate size.
    fn jobs(&self, sites: &Sites, wanted: impl Fn(&Pattern) -> bool) -> Vec<Job<'_>> {
        let mut jobs = Vec::new();
        for pattern in self.patterns.iter().filter(|pattern| wanted(pattern)) {
            let each = sites.sites[pattern.site].size + 2 * pattern.variables.len();
            let count = (JOB_NUMBERS / each).clamp(LANES, 8 * TOGETHER);
            jobs.extend(pattern.cases.chunks(count).map(|cases| Job { pattern, cases }));
        }
        jobs
    }

    /// Runs the jobs on as many threads as the worst of them leaves room for.
    fn run<R: Send>(
        &self,
        sites: &Sites,
        jobs: &[Job<'_>],
        compute: impl Fn(&Prepared<'_>, &[usize]) -> R + Sync,
        take: impl FnMut(&Job<'_>, R),
    ) -> Result<(), Error> {
        let width =
            |job: &Job<'_>| job.pattern.variables.iter().map(|&v| sites.net.dimension(v)).sum();
        let unknowns = jobs.iter().map(width).max().unwrap_or(0_usize) as f64;
        // A dense factor, at some 32 bytes for each entry and each right-hand side.
        let threads = sites.limits.threads_that_fit(32.0 * unknowns * (unknowns + TOGETHER as f64));
        let compute = |job: &Job<'_>| Ok(compute(&self.prepare(sites, job)?, job.cases));
        in_order(threads, jobs, compute, take)
    }

    pub(super) fn prepare<'a>(
        &'a self,
        sites: &'a Sites,
        job: &Job<'a>,
    ) -> Result<Prepared<'a>, Error> {
        sites.limits.interrupt.check()?;
        let net = &sites.net;
        let columns = &self.columns;
        let Job { pattern, cases } = *job;
        let system = System::new(net, &pattern.variables, |v| columns.value(v, cases[0]).is_none());
        let qr = SparseQr::new(&system, &sites.limits)?;
        sites.limits.afford(qr.bytes(cases.len().min(TOGETHER)))?;
        let parents = pattern.variables.iter().flat_map(|&variable| net.discrete_parents(variable));
        let mut open = Vec::from_iter(parents.filter(|&p| columns.state(p, cases[0]).is_none()));
        open.sort_unstable();
        open.dedup();
        let site = &sites.sites[pattern.site];
        let sizes = net.state_counts();
        let combination = |entry| {
            let state = |parent| state_in(sizes, &site.parents, entry, parent).unwrap_or(0);
            open.iter().fold(0, |index, &parent| index * sizes[parent] + state(parent))
        };
        let combination_of = (0..site.size).map(combination).collect();
        Ok(Prepared { sites, columns, pattern, system, qr, open, combination_of })
    }

    /// Adds each group's log-density to the entries of its site. Those of the site without parents
    /// weigh nothing, and wait to be found together with the moments.
    pub(super) fn add_log_densities(&self, sites: &Sites, logs: &mut [Lanes]) -> Result<(), Error> {
        let jobs = self.jobs(sites, |pattern| pattern.site != 0 && pattern.has_findings);
        let compute = |prepared: &Prepared<'_>, cases: &[usize]| {
            let mut by_combination = vec![Vec::new(); prepared.combinations()];
            for (combination, logs) in by_combination.iter_mut().enumerate() {
                let equations = prepared.equations(combination);
                for chunk in cases.chunks(TOGETHER) {
                    logs.extend(prepared.factorise(&equations, chunk).log_densities);
                }
            }
            (by_combination, prepared.combination_of.clone())
        };
        self.run(sites, &jobs, compute, |job, (by_combination, combination_of)| {
            for (entry, combination) in (sites.sites[job.pattern.site].start..).zip(combination_of)
            {
                for (&case, log) in job.cases.iter().zip(&by_combination[combination]) {
                    logs[case / LANES * sites.width + entry][case % LANES] += log;
                }
            }
        })
    }

    /// Writes the blank targets' moments, and adds the log-densities that were left to `log_scales`.
    pub(super) fn write_moments(
        &self,
        sites: &Sites,
        posteriors: &Posteriors,
        moments: &mut MomentTiles,
        log_scales: &mut [f64],
    ) -> Result<(), Error> {
        let is_constant = |pattern: &Pattern| pattern.site == 0 && pattern.has_findings;
        let jobs = self.jobs(sites, |pattern| pattern.has_targets || is_constant(pattern));
        let compute = |prepared: &Prepared<'_>, cases: &[usize]| prepared.mix(cases, posteriors);
        self.run(sites, &jobs, compute, |job, mixed| {
            for (at, &case) in job.cases.iter().enumerate() {
                if is_constant(job.pattern) {
                    log_scales[case] += mixed.log_densities[at];
                }
                let own = &mixed.moments[at * mixed.places.len()..];
                let tile = &mut moments.tiles[case / LANES * moments.width..];
                for (&place, x) in mixed.places.iter().zip(own) {
                    // Adding 0 turns −0 into 0.
                    tile[place][case % LANES] = x + 0.0;
                }
            }
        })
    }
}

/// The blank targets of a job's cases.
struct Mixed {
    /// Where each of a case's numbers goes among its moments.
    places: Vec<usize>,
    /// Case after case.
    moments: Vec<f64>,
    /// By case, under the last combination of the parents.
    log_densities: Vec<f64>,
}

impl Prepared<'_> {
    pub(super) fn combinations(&self) -> usize {
        combinations(self.sites.net.state_counts(), &self.open) as usize
    }

    pub(super) fn equations(&self, combination: usize) -> Equations<'_> {
        let net = &self.sites.net;
        self.system.equations(net, |parent| {
            let open = state_in(net.state_counts(), &self.open, combination, parent);
            open.or_else(|| self.columns.state(parent, self.pattern.cases[0])).unwrap_or(0)
        })
    }

    pub(super) fn factorise(&self, equations: &Equations<'_>, cases: &[usize]) -> Factorised {
        self.qr.factorise(equations, cases.len(), |at, v| self.columns.value(v, cases[at]))
    }

    /// By combination of the parents, its posterior in each of `cases`.
    pub(super) fn weights(&self, cases: &[usize], posteriors: &Posteriors) -> Vec<Vec<f64>> {
        let mut weights = vec![vec![0.0; cases.len()]; self.combinations()];
        for (entry, &combination) in self.combination_of.iter().enumerate() {
            for (weight, &case) in weights[combination].iter_mut().zip(cases) {
                let lanes =
                    self.sites.posterior(self.pattern.site, entry, posteriors, case / LANES);
                *weight += lanes[case % LANES];
            }
        }
        weights
    }

    fn mix(&self, cases: &[usize], posteriors: &Posteriors) -> Mixed {
        let mut targets: Vec<Range<usize>> = Vec::new();
        let mut places = Vec::new();
        for node in (0..self.system.len()).filter(|&node| self.system.is_hidden(node)) {
            if let Some((mean, covariance)) = self.sites.moments.place(self.system.variable(node)) {
                targets.push(self.qr.unknowns_of(&self.system, node));
                places.extend(mean.start..covariance.end);
            }
        }
        let width = places.len();
        let mut mixed =
            Mixed { places, moments: vec![0.0; width * cases.len()], log_densities: Vec::new() };
        let mut so_far = vec![0.0; cases.len()];
        for (combination, weights) in self.weights(cases, posteriors).iter().enumerate() {
            let equations = self.equations(combination);
            let mut component = Vec::new();
            mixed.log_densities.clear();
            for (first, chunk) in (0..).step_by(TOGETHER).zip(cases.chunks(TOGETHER)) {
                let factorised = self.factorise(&equations, chunk);
                mixed.log_densities.extend(&factorised.log_densities);
                if targets.is_empty() {
                    continue;
                }
                if first == 0 {
                    component = self.covariances(&factorised, &targets);
                }
                let means = self.qr.means(&factorised);
                for (lane, at) in (first..first + chunk.len()).enumerate() {
                    let total = &mut mixed.moments[at * width..];
                    let mut start = 0;
                    for unknowns in &targets {
                        let n = unknowns.len();
                        for (mean, unknown) in component[start..].iter_mut().zip(unknowns.clone()) {
                            *mean = means[unknown * chunk.len() + lane];
                        }
                        let mut before = so_far[at];
                        mix_in(
                            &mut total[start..],
                            n,
                            &mut before,
                            weights[at],
                            &component[start..],
                        );
                        start += n + n * n;
                    }
                    so_far[at] += weights[at];
                }
            }
        }
        mixed
    }

    /// The targets' moments with the means left at 0. Covariances do not depend on the case.
    fn covariances(&self, factorised: &Factorised, targets: &[Range<usize>]) -> Vec<f64> {
        let covariances = Covariances::new(&self.qr, factorised);
        let mut moments = Vec::new();
        for unknowns in targets {
            moments.resize(moments.len() + unknowns.len(), 0.0);
            moments.extend(covariances.within(unknowns.clone()));
        }
        moments
    }
}
