//! Runs a plan over a table: vector lanes across cases, and threads across tiles of them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use bn_cpd::Wide;
use bn_cpd::kernel::{Threads, WideLanes};

use super::plan::Gaussians;
use super::workspace::Tried;
use crate::allocation::{get_or_make, zeros};
use crate::plan::{Case, Compiled, LANES, Lift, Memory};
use crate::problem::Role;
use crate::{Cases, Error, Plan, Posteriors, Workspace};

/// Each thread takes about this many stretches of a table, so that they all finish together.
const STRETCHES_PER_THREAD: usize = 16;
/// Up to this many improbable cases of a tile are cheaper alone than in wide lanes.
const FEW_CASES: usize = 2;

/// Working memory that threads borrow, and that outlasts a table.
#[derive(Default)]
pub(super) struct Workers {
    idle: Mutex<Vec<Worker>>,
    /// The plan's first full tile settles it, so it does not depend on the threads.
    lift: OnceLock<Option<Lift>>,
}

impl Workers {
    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Worker {
    alone: Workspace,
    /// By variable.
    findings: Vec<[u32; LANES]>,
    lanes: Option<Memory<f64, LANES>>,
    wide: Vec<WideLanes<LANES>>,
}

/// Answers the discrete part of each case. `weights` has each tile's varying factors in turn.
pub(super) fn run(
    plan: &Plan,
    cases: &Cases<'_>,
    weights: &[[f64; LANES]],
    all_fit: bool,
    posteriors: &mut Posteriors,
    workers: &Workers,
) -> Result<(), Error> {
    let shared = &*plan.0;
    let (mut tiles, width) = posteriors.reset(cases.len(), &shared.blank.places)?;
    let weights_per_case = match &shared.gaussians {
        Gaussians::Shared(sites) => sites.width(),
        _ => 0,
    };
    let job = Job { plan, cases, weights, weights_per_case, all_fit, workers };
    let mut first = 0;
    if let Some(compiled) = &shared.compiled
        && Lift::may_suit(compiled)
        && workers.lift.get().is_none()
        && cases.len() >= LANES
    {
        let typical;
        (typical, tiles) = tiles.split_at_mut(width);
        job.run(0, typical, 1)?;
        let lift = job.find_lift(compiled, typical[0])?;
        workers.lift.get_or_init(|| lift);
        first = 1;
    }
    // A worker has a lane for each case or one narrow copy, and a wide copy for a case alone.
    let copies = |plan: &Compiled| if plan.takes_lanes() { LANES as f64 + 2.0 } else { 3.0 };
    let bytes = shared.compiled.as_ref().map_or(0.0, |plan| plan.bytes() * copies(plan));
    let shares = if cases.len() > LANES { Threads::Pool.count() } else { 1 };
    if shares > 1 && bytes * shares as f64 <= shared.options.memory as f64 {
        let stretch = (tiles.len() / width).div_ceil(STRETCHES_PER_THREAD * shares).max(1);
        let has_failed = AtomicBool::new(false);
        Threads::Pool.for_each(tiles.chunks_mut(stretch * width).enumerate(), |(i, tiles)| {
            if !has_failed.load(Relaxed) && job.run(first + i * stretch, tiles, shares).is_err() {
                has_failed.store(true, Relaxed);
            }
        });
        if !has_failed.into_inner() {
            return Ok(());
        }
    }
    // Here a case has all the memory, and the threads work within it.
    job.run(first, tiles, 1)
}

struct Job<'a> {
    plan: &'a Plan,
    cases: &'a Cases<'a>,
    weights: &'a [[f64; LANES]],
    weights_per_case: usize,
    /// Whether every case observes what the plan was compiled for.
    all_fit: bool,
    workers: &'a Workers,
}

/// For each lane, what has been tried if it still needs an answer.
type Unanswered = [Option<Tried>; LANES];

impl Job<'_> {
    /// Fills consecutive tiles, with a worker from the pool and one of `shares` of the memory.
    fn run(&self, first: usize, tiles: &mut [[f64; LANES]], shares: usize) -> Result<(), Error> {
        let plan = &*self.plan.0;
        let idle = self.workers.idle().pop();
        let mut worker = idle.unwrap_or_else(|| Worker {
            alone: self.plan.workspace(),
            findings: Vec::new(),
            lanes: None,
            wide: Vec::new(),
        });
        worker.findings.clear();
        worker.findings.resize(plan.roles.len(), [Cases::BLANK; LANES]);
        for (tile, out) in (first..).zip(tiles.chunks_mut(1 + plan.blank.values.len())) {
            plan.options.interrupt.check()?;
            self.run_tile(tile, out, &mut worker, shares)?;
        }
        self.workers.idle().push(worker);
        Ok(())
    }

    /// A lift that would have saved the tile that has just been run from needing wide lanes.
    fn find_lift(
        &self,
        compiled: &Compiled,
        log_likelihoods: [f64; LANES],
    ) -> Result<Option<Lift>, Error> {
        let plan = &*self.plan.0;
        let mut idle = self.workers.idle();
        let Some(Worker { findings, lanes: Some(memory), wide, .. }) = idle.last_mut() else {
            return Ok(None);
        };
        if wide.is_empty() {
            return Ok(None);
        }
        let case = Case { findings, weights: &[] };
        let unscaled = log_likelihoods.map(|total| total - plan.request.log_scale);
        let Some(lift) = Lift::new(compiled, case, unscaled) else { return Ok(None) };
        let mut unused = zeros(plan.blank.values.len())?;
        let stays_in_range = lift.run(compiled, case, memory, &mut unused).is_some();
        Ok(stays_in_range.then_some(lift))
    }

    /// `out` has the log-likelihoods, and then the probabilities.
    fn run_tile(
        &self,
        tile: usize,
        out: &mut [[f64; LANES]],
        worker: &mut Worker,
        shares: usize,
    ) -> Result<(), Error> {
        let plan = &*self.plan.0;
        let count = LANES.min(self.cases.len() - tile * LANES);
        let common_bits = self.load(tile * LANES, count, &mut worker.findings);
        let weights = &self.weights[tile * self.weights_per_case..][..self.weights_per_case];
        let mut unanswered = [Some(Tried::Nothing); LANES];
        if !self.all_fit {
            for lane in (0..LANES).filter(|&lane| !self.fits(&worker.findings, lane)) {
                unanswered[lane] = Some(Tried::Everything);
            }
        }
        if let Some(compiled) = &plan.compiled
            && compiled.takes_lanes()
            && unanswered == [Some(Tried::Nothing); LANES]
        {
            unanswered = self.run_lanes(compiled, weights, out, worker, shares)?;
        }
        for lane in 0..count {
            if let Some(tried) = unanswered[lane] {
                worker.run_alone(lane, tried, weights, out, shares)?;
            }
            // The sums that should give 1 are only within rounding of it.
            if common_bits[lane] == Cases::BLANK
                && plan.request.model.bayesian().is_some()
                && weights.iter().skip(1).all(|weight| weight[lane] == 1.0)
            {
                out[0][lane] = 0.0;
            }
        }
        if count < LANES {
            // Padding is zeroed, so that equal answers compare equal.
            out.iter_mut().for_each(|lanes| lanes[count..].fill(0.0));
        }
        Ok(())
    }

    /// Copies `count` cases from `start` on, and repeats the last. Returns the bits that each case's
    /// findings have in common, which are those of a blank only if it has no finding.
    #[inline]
    fn load(&self, start: usize, count: usize, findings: &mut [[u32; LANES]]) -> [u32; LANES] {
        let mut common_bits = [Cases::BLANK; LANES];
        for (variable, states) in self.cases.columns() {
            let findings = &mut findings[variable];
            match states[start..].first_chunk() {
                Some(states) => *findings = *states,
                None => *findings = std::array::from_fn(|lane| states[start + lane.min(count - 1)]),
            }
            common_bits.iter_mut().zip(findings).for_each(|(bits, finding)| *bits &= *finding);
        }
        common_bits
    }

    fn fits(&self, findings: &[[u32; LANES]], lane: usize) -> bool {
        self.plan.0.roles.iter().zip(findings).all(|(role, findings)| match role {
            Role::Given => findings[lane] != Cases::BLANK,
            Role::Hidden => findings[lane] == Cases::BLANK,
            _ => true,
        })
    }

    /// Runs a circuit on the whole tile.
    #[inline]
    fn run_lanes(
        &self,
        compiled: &Compiled,
        weights: &[[f64; LANES]],
        out: &mut [[f64; LANES]],
        worker: &mut Worker,
        shares: usize,
    ) -> Result<Unanswered, Error> {
        let plan = &*self.plan.0;
        let case = Case { findings: &worker.findings, weights };
        let memory = get_or_make(&mut worker.lanes, || compiled.memory())?;
        let logarithm = |total: Wide| total.ln() + plan.request.log_scale;
        if let Some(Some(lift)) = self.workers.lift.get()
            && let Some(totals) = lift.run(compiled, case, memory, &mut out[1..])
        {
            out[0] = totals.map(logarithm);
            return Ok([None; LANES]);
        }
        let mut totals = compiled.run(case, memory, &mut out[1..], Threads::One);
        let mut unanswered = totals.map(|total| total.is_zero().then_some(Tried::Narrow));
        // Wide lanes take twice the room of the narrow ones, which are kept.
        let bytes = compiled.bytes() * ((3 * LANES + 2) * shares) as f64;
        let has_logarithms = || weights.iter().skip(1).flatten().any(|&packed| packed < 0.0);
        // Either way gives the same bits.
        if unanswered.iter().flatten().count() > FEW_CASES
            && compiled.can_widen()
            && bytes <= plan.options.memory as f64
            && !has_logarithms()
        {
            compiled.widen(case, (memory, &mut worker.wide), &mut out[1..], &mut totals)?;
            unanswered = [None; LANES];
        }
        out[0] = totals.map(logarithm);
        Ok(unanswered)
    }
}

impl Worker {
    /// Answers one lane of the tile by itself.
    fn run_alone(
        &mut self,
        lane: usize,
        tried: Tried,
        weights: &[[f64; LANES]],
        out: &mut [[f64; LANES]],
        shares: usize,
    ) -> Result<(), Error> {
        let alone = &mut self.alone;
        alone.findings.iter_mut().zip(&self.findings).for_each(|(to, from)| *to = [from[lane]]);
        alone.weights.clear();
        alone.weights.extend(weights.iter().map(|weight| [weight[lane]]));
        if !alone.solve(tried, shares)? {
            alone.beliefs.values.fill(0.0);
            alone.beliefs.log_likelihood = f64::NEG_INFINITY;
        }
        out[0][lane] = alone.beliefs.log_likelihood;
        out[1..].iter_mut().zip(&alone.beliefs.values).for_each(|(lanes, &p)| lanes[lane] = p);
        Ok(())
    }
}
