//! Answers one problem that asks for posteriors.

use std::sync::Mutex;

use bn_cpd::Wide;
use bn_cpd::kernel::Threads;

use super::cost::ENTRY_BYTES;
use super::draft::{Draft, Survey};
use super::groups::Groups;
use super::run::compiled::{Compiled, Memory};
use super::run::ports::Case;
use super::run::scaled;
use super::slicing::{self, within_memory};
use crate::Error;
use crate::allocation::{get_or_make, zeros};
use crate::conditioning::{Conditioning, combinations};
use crate::limits::Limits;
use crate::problem::{Kind, Problem, Role, Solution};

/// Runs one tree for all the targets, or one for each group of them if that is less work.
pub(crate) fn solve(problem: &Problem<'_>, limits: &Limits) -> Result<Solution, Error> {
    limits.afford(ENTRY_BYTES * problem.solution_size() as f64)?;
    let survey = Survey::new(problem)?;
    if let Some(groups) = Groups::new(&survey)
        && let Some(solution) = groups.solve(limits)?
    {
        return Ok(solution);
    }
    solve_whole(survey.draft(limits))
}

/// [`solve`] for a problem that has no barren variables to spare a group.
pub(crate) fn solve_in_one_tree(problem: &Problem<'_>, limits: &Limits) -> Result<Solution, Error> {
    solve_whole(Draft::new(problem, limits)?)
}

/// The size of what [`solve`] would do.
pub(crate) struct Size {
    /// The most memory that it would take at once, without slices.
    pub(crate) bytes: f64,
    /// The entries of all its trees' cliques.
    pub(crate) entries: f64,
}

pub(crate) fn size(problem: &Problem<'_>, limits: &Limits) -> Result<Size, Error> {
    let survey = Survey::new(problem)?;
    if let Some(groups) = Groups::new(&survey)
        && let Some(size) = groups.size(limits)?
    {
        return Ok(size);
    }
    let Draft { bytes, entries, .. } = survey.draft(limits);
    Ok(Size { bytes, entries })
}

/// Runs the draft's tree, in slices if they are faster or it would not fit.
pub(super) fn solve_whole(draft: Draft<'_>) -> Result<Solution, Error> {
    within_memory(draft, &|draft| {
        if let Some(solution) = solve_in_cache(draft)? {
            return Ok(solution);
        }
        let plan = draft.compile()?;
        solve_case(draft.problem, &plan, Case::NONE, &mut None, draft.limits)
    })
}

/// Fresh memory costs several times what the products do. So where some variables are in most of the
/// large tables, it pays to compile one small plan that is given their states, and run it for each.
fn solve_in_cache(whole: &Draft<'_>) -> Result<Option<Solution>, Error> {
    /// Enough to keep many threads busy. The sum depends on this, and not on the threads.
    const STRETCHES: f64 = 64.0;
    let Some(variables) = slicing::for_speed(whole) else { return Ok(None) };
    let mut problem = whole.problem.clone();
    variables.iter().for_each(|&variable| problem.roles[variable] = Role::Given);
    let count = combinations(&problem.sizes, &variables);
    let limits = whole.limits.with_threads(Threads::One);
    let mut slice = Draft::for_runs(&problem, &limits, count, true)?;
    let cost = slicing::cost(&slice, count);
    if cost > slicing::cost(whole, 1.0).min(limits.patience) || limits.afford(slice.bytes).is_err()
    {
        return Ok(None);
    }
    let plan = slice.compile()?;
    let spare = Mutex::new(Vec::new());
    let solve_slice = |roles: Vec<Role>, limits: &Limits| {
        let findings = Vec::from_iter(roles.iter().map(|role| [role.state().unwrap_or(0)]));
        let case = Case { findings: &findings, weights: &[] };
        let mut memory = spare.lock().expect("it is never held in a panic").pop();
        let solution =
            solve_case(&problem, &plan, case, &mut memory, &limits.with_threads(Threads::One));
        spare.lock().expect("it is never held in a panic").extend(memory);
        solution
    };
    let Problem { sizes, roles, .. } = &problem;
    let stretches = count.min(STRETCHES) as u64;
    let threads = whole.limits.threads_that_fit(slice.bytes);
    let slices = Conditioning { sizes, roles, variables: &variables, stretches };
    slices.run(&whole.limits.with_threads(threads), solve_slice).map(Some)
}

/// Runs a plan in the cheapest numbers that prove sound. `memory` is made if there is none.
fn solve_case(
    problem: &Problem<'_>,
    plan: &Compiled,
    case: Case<'_, 1>,
    memory: &mut Option<Memory<f64, 1>>,
    limits: &Limits,
) -> Result<Solution, Error> {
    let mut values = zeros(problem.solution_size())?;
    let out = values.as_chunks_mut().0;
    for numbers in Numbers::to_try(problem) {
        if let Some(used) = memory {
            plan.reset(used);
        }
        let total = match numbers {
            Numbers::Plain => {
                plan.run_watched(case, get_or_make(memory, || plan.memory())?, out, limits)?
            }
            Numbers::Scaled => {
                scaled::run(plan, case, get_or_make(memory, || plan.memory())?, out, limits)?
            }
            Numbers::Wide => {
                *memory = None;
                limits.afford(2.0 * plan.bytes())?;
                plan.run_watched::<Wide>(case, &mut plan.memory()?, out, limits)?
            }
        };
        if !total.is_zero() {
            return Ok(Solution { log_total: total.ln() + problem.log_scale, values });
        }
    }
    Err(Error::IMPOSSIBLE)
}

/// The ways to hold weights. Each gives a total of zero when it cannot be trusted.
#[derive(Clone, Copy)]
enum Numbers {
    Plain,
    Scaled,
    Wide,
}

impl Numbers {
    fn to_try(problem: &Problem<'_>) -> &'static [Self] {
        if problem.potentials.iter().any(|potential| potential.kind == Kind::Conditional) {
            &[Self::Plain, Self::Scaled, Self::Wide]
        } else {
            // Weights that disagree with each other make a tiny total even without findings.
            &[Self::Scaled, Self::Plain, Self::Wide]
        }
    }
}
