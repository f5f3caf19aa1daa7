//! Splits the targets into groups, each with a tree that leaves out the variables barren for it.
//!
//! The *core* is what the findings need: their ancestors. One tree for all the targets also joins
//! the parents of every other variable, and can be far larger than the trees of all the groups
//! together. The core is propagated once, and each group takes its messages.

mod barren;
mod shared;

use bn_cpd::kernel::{Dim, Threads};
use bn_graph::triangulate_within;

use super::cost::{dense, search};
use super::draft::{Draft, Survey};
use super::layouts::graph_of;
use super::posteriors::{Size, solve_whole};
use super::simplify::factors::Factors;
use crate::Error;
use crate::limits::Limits;
use crate::problem::{Kind, Potential, Problem, Solution};
use barren::Barren;
use shared::{Calibrated, CoreTree};

/// The share of the patience that any group may take, since the estimates of their costs are rough.
const LEAST_PATIENCE: f64 = 0.3;

pub(super) struct Groups<'f> {
    factors: &'f Factors<'f>,
    barren: Barren<'f>,
    /// The targets that are ancestors of no other. A group is a run of them.
    sinks: Vec<usize>,
    /// It asks for its own targets, and for every variable that a group can have as a parent.
    core: Problem<'f>,
}

struct Group {
    sinks: Vec<usize>,
    /// In nanoseconds.
    cost: f64,
}

/// Groups, and the core's tree if they share it.
struct Division {
    groups: Vec<Group>,
    shared: Option<CoreTree>,
    /// Nanoseconds for the core and all the groups.
    cost: f64,
}

impl<'f> Groups<'f> {
    /// `None` if the surveyed tree is small, or its targets cannot be split.
    pub(super) fn new(survey: &'f Survey<'f>) -> Option<Self> {
        let factors = &survey.factors;
        if !survey.is_large() || !factors.problem.outputs.joints.is_empty() || !factors.are_fixed()
        {
            return None;
        }
        let barren = Barren::new(factors);
        let sinks = barren.sinks();
        if sinks.len() < 2 {
            return None;
        }
        let mut core = factors.blank_problem();
        core.potentials.extend(barren.core.iter().map(|&factor| factors.potential(factor)));
        let asked = &mut core.outputs.marginals;
        asked.extend(barren.targets().filter(|&target| barren.is_in_core(target)));
        asked.extend(barren.ancestry(&sinks).boundary);
        asked.sort_unstable();
        asked.dedup();
        Some(Self { factors, barren, sinks, core })
    }

    /// The size of the groups' trees, or `None` if one tree is less work.
    pub(super) fn size(&self, limits: &Limits) -> Result<Option<Size>, Error> {
        let serial = limits.with_threads(Threads::One);
        let mut draft = Draft::verbatim(&self.core, &serial);
        let Some(division) = self.plan(&mut draft)? else { return Ok(None) };
        let mut size = Size { bytes: 0.0, entries: draft.entries };
        for group in &division.groups {
            let problem = self.problem(&group.sinks, division.shared.as_ref(), None);
            let own = Draft::verbatim(&problem, limits);
            size.bytes = size.bytes.max(own.bytes);
            size.entries += own.entries;
        }
        size.bytes += if division.shared.is_some() { draft.bytes } else { 0.0 };
        Ok(Some(size))
    }

    /// The posteriors, or `None` if one tree is less work.
    pub(super) fn solve(&self, limits: &Limits) -> Result<Option<Solution>, Error> {
        // Laid out for one thread, so that the memory it holds does not depend on their number.
        let serial = limits.with_threads(Threads::One);
        let mut draft = Draft::verbatim(&self.core, &serial);
        let Some(mut division) = self.plan(&mut draft)? else {
            return Ok(None);
        };
        let core_limits = limits.part(core_cost(&draft) / division.cost);
        let held = draft.bytes as u64;
        draft.limits = &core_limits;
        let mut calibrated = None;
        if division.shared.is_some() {
            calibrated = Calibrated::new(&mut draft)?;
        }
        let core = if let Some(calibrated) = &calibrated {
            calibrated.solution.clone()
        } else if division.shared.is_some() {
            // The attempt to calibrate has used up the draft.
            let Some(unshared) = self.divide(&draft, None)? else { return Ok(None) };
            division = unshared;
            solve_whole(Draft::verbatim(&self.core, &core_limits))?
        } else {
            solve_whole(draft.within(&core_limits))?
        };
        let mut marginals = vec![Vec::new(); self.factors.states.len()];
        take_marginals(&self.core, &core, &mut marginals);
        for group in &division.groups {
            let least_patience = LEAST_PATIENCE * limits.patience;
            let mut limits = limits.part(group.cost / division.cost);
            limits.patience = limits.patience.max(least_patience);
            limits.memory -= if calibrated.is_some() { held } else { 0 };
            let mut problem =
                self.problem(&group.sinks, division.shared.as_ref(), calibrated.as_ref());
            problem.outputs.marginals.retain(|&target| marginals[target].is_empty());
            let solution = solve_whole(Draft::verbatim(&problem, &limits))?;
            take_marginals(&problem, &solution, &mut marginals);
        }
        Ok(Some(Solution { log_total: core.log_total, values: self.over_all_states(&marginals) }))
    }

    /// Divides the targets, and has the core keep the messages that the groups will take.
    fn plan(&self, core: &mut Draft<'_>) -> Result<Option<Division>, Error> {
        /// The share of the memory that the core may hold while the groups run.
        const HELD: f64 = 0.8;
        let Some(division) = self.divide(core, CoreTree::new(core))? else { return Ok(None) };
        let Some(shared) = &division.shared else { return Ok(Some(division)) };
        let mut messages = Vec::new();
        for group in &division.groups {
            messages.extend(shared.messages_for(&self.barren.ancestry(&group.sinks).boundary));
        }
        core.keep(&messages);
        match core.limits.afford(core.bytes / HELD) {
            Ok(()) => Ok(Some(division)),
            Err(_) => self.divide(core, None),
        }
    }

    /// The cheapest groups that turn up, unless one tree for all costs no more.
    fn divide(
        &self,
        core: &Draft<'_>,
        shared: Option<CoreTree>,
    ) -> Result<Option<Division>, Error> {
        let mut sinks = self.sinks.clone();
        if let Some(shared) = &shared {
            let mut places = shared.places();
            self.barren.spread(&mut places);
            sinks.sort_by(|&a, &b| places[a].unwrap_or(0.0).total_cmp(&places[b].unwrap_or(0.0)));
        }
        let floor = if shared.is_some() { 0.0 } else { core_cost(core) };
        let mut groups = self.halve(&sinks, shared.as_ref(), floor, core.limits)?;
        // If one is out of reach, the refusal then comes before the others have run.
        groups.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        let cost = core_cost(core) + groups.iter().map(|group| group.cost).sum::<f64>();
        let whole = self.cost(&sinks, None, search::second_opinion(cost));
        Ok((cost < whole).then_some(Division { groups, shared, cost }))
    }

    /// Halves the sinks for as long as that can pay. No group costs less than `floor`.
    fn halve(
        &self,
        sinks: &[usize],
        shared: Option<&CoreTree>,
        floor: f64,
        limits: &Limits,
    ) -> Result<Vec<Group>, Error> {
        limits.interrupt.check()?;
        let cost = self.cost(sinks, shared, 0.0);
        if sinks.len() > 1 && search::repays_halving(cost, floor, self.factors.states.len()) {
            let (first, second) = sinks.split_at(sinks.len() / 2);
            let mut groups = self.halve(first, shared, floor, limits)?;
            groups.extend(self.halve(second, shared, floor, limits)?);
            if groups.iter().map(|group| group.cost).sum::<f64>() < cost {
                return Ok(groups);
            }
        }
        Ok(vec![Group { sinks: sinks.to_vec(), cost }])
    }

    /// Nanoseconds to answer a group, after so many have gone into a search for its tree.
    fn cost(&self, sinks: &[usize], shared: Option<&CoreTree>, allowance: f64) -> f64 {
        let problem = self.problem(sinks, shared, None);
        let graph = graph_of(problem.sizes.len(), problem.potentials.iter().map(Potential::dims));
        let entries = triangulate_within(&graph, &problem.sizes, &[], |_| allowance).entries();
        dense::alone(problem.potentials.iter().map(Potential::size), entries)
    }

    /// A group's problem. Until the core is `calibrated`, its messages are all ones.
    fn problem<'a>(
        &'a self,
        sinks: &[usize],
        shared: Option<&CoreTree>,
        calibrated: Option<&'a Calibrated>,
    ) -> Problem<'a> {
        let ancestry = self.barren.ancestry(sinks);
        let mut problem = self.factors.blank_problem();
        if let Some(shared) = shared {
            for table in shared.messages_for(&ancestry.boundary) {
                let dims = shared.dims(table).iter().copied();
                problem.potentials.push(match calibrated {
                    Some(tables) => Potential::new(dims, Kind::Weights, tables.table(table)),
                    None => Potential::blank(dims, Kind::Ones),
                });
            }
        } else {
            problem.potentials.extend(self.core.potentials.iter().map(Potential::borrowed));
        }
        for table in ancestry.tables {
            let Some(Dim { variable, .. }) = self.factors.layouts[table].last() else { continue };
            problem.outputs.marginals.push(*variable as usize);
            problem
                .potentials
                .push(Potential { kind: Kind::Conditional, ..self.factors.potential(table) });
        }
        problem
    }

    /// The targets' posteriors, from those of the free variables over their remaining states.
    fn over_all_states(&self, marginals: &[Vec<f64>]) -> Vec<f64> {
        let Factors { problem, variables, remaining, .. } = self.factors;
        let mut values = Vec::with_capacity(problem.solution_size());
        for &target in &problem.outputs.marginals {
            let start = values.len();
            values.resize(start + problem.sizes[target], 0.0);
            let marginal = variables[target].dim.map(|dim| &marginals[dim.variable as usize][..]);
            for (&state, &p) in remaining.of(target as u32).iter().zip(marginal.unwrap_or(&[1.0])) {
                values[start + state as usize] = p;
            }
        }
        values
    }
}

fn core_cost(core: &Draft<'_>) -> f64 {
    dense::alone(core.problem.potentials.iter().map(Potential::size), core.entries)
}

/// Files a solution's values by variable.
fn take_marginals(problem: &Problem<'_>, solution: &Solution, marginals: &mut [Vec<f64>]) {
    let mut values = solution.values.iter();
    for &target in &problem.outputs.marginals {
        marginals[target].extend(values.by_ref().take(problem.sizes[target]));
    }
}
