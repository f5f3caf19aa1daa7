//! A plan that is one link of a chain: its last joint is an input of its next run.
//!
//! An ordinary answer may lose entries that are negligible beside the total. Here a later run can
//! make any entry matter, so each must be right relative to its own size.

use std::ops::Range;

use bn_cpd::Wide;
use bn_cpd::kernel::Threads;

use super::compiled::{Compiled, LANES, Memory};
use super::ports::Case;
use crate::Error;
use crate::allocation::{get_or_make, zeros};
use crate::limits::Limits;
use crate::plan::{Demand, Draft, choose};
use crate::problem::{Kind, Problem, Stages};

/// Beside a number this large, all that underflow can lose is far below rounding.
const UNHARMED: f64 = 1e-280;

/// It takes `W` cases at a time.
pub(crate) struct Link<const W: usize> {
    plan: Compiled,
    /// No product of the stored tables is smaller, unless it is zero.
    least_product: f64,
    /// The places of the varying potentials among a case's weights.
    varying: Vec<Range<usize>>,
    narrow: Memory<f64, W>,
    wide: Option<Memory<Wide, 1>>,
    values: Vec<[f64; W]>,
    /// The slots of the last joint.
    joint_slots: Vec<u32>,
}

/// The weights of a link's last joint, in proportion.
pub(crate) enum Joint {
    /// Each is zero or above [`UNHARMED`], and none is above 1.
    Plain(Vec<f64>),
    Wide(Vec<Wide>),
}

impl<const W: usize> Link<W> {
    fn with(plan: Compiled, problem: &Problem<'_>) -> Result<Self, Error> {
        let mut least_product = 1.0;
        let mut varying = Vec::new();
        for potential in &problem.potentials {
            least_product *= least_weights(potential.values().as_chunks::<1>().0)[0];
            if let Kind::Varying { start } = potential.kind {
                varying.push(start..start + potential.size());
            }
        }
        let mut values = Vec::new();
        values.extend_from_slice(zeros::<f64>(W * problem.solution_size())?.as_chunks().0);
        let (narrow, joint_slots) = (plan.memory()?, last_joint(&plan).to_vec());
        Ok(Self { narrow, plan, least_product, varying, wide: None, values, joint_slots })
    }

    /// The posteriors of the last run.
    pub(crate) fn values(&self) -> &[[f64; W]] {
        &self.values
    }

    /// The totals, unless a case is impossible, or `f64` may have lost part of its last joint.
    pub(crate) fn run_narrow(&mut self, case: Case<'_, W>) -> Option<[Wide; W]> {
        let totals = self.plan.run(case, &mut self.narrow, &mut self.values, Threads::One);
        let slots = self.narrow.values().as_chunks::<W>().0;
        let mut joint = self.joint_slots.iter().map(|&slot| &slots[slot as usize]);
        let is_sound = joint.all(are_unharmed) || self.cannot_underflow(case);
        (is_sound && !totals.iter().any(|total| total.is_zero())).then_some(totals)
    }

    fn cannot_underflow(&self, case: Case<'_, W>) -> bool {
        let mut bounds = [self.least_product; W];
        for place in &self.varying {
            for (bound, least) in bounds.iter_mut().zip(least_weights(&case.weights[place.clone()]))
            {
                *bound *= least;
            }
        }
        are_unharmed(&bounds)
    }
}

impl Link<LANES> {
    /// `None` unless a circuit is the quickest way to run so many cases.
    pub(crate) fn in_lanes(
        problem: &Problem<'_>,
        limits: &Limits,
        runs: u64,
    ) -> Result<Option<Self>, Error> {
        circuit(problem, limits, runs, true).map(|plan| Self::with(plan, problem)).transpose()
    }
}

impl Link<1> {
    /// If it `passes_on` its last joint, that is left out of the [values](Self::values).
    pub(crate) fn new(
        problem: &Problem<'_>,
        limits: &Limits,
        runs: u64,
        passes_on: bool,
    ) -> Result<Self, Error> {
        /// Entries for each table. With more, vectors along the tables beat any circuit.
        const SMALL: f64 = 100.0;
        let limits = &limits.with_threads(Threads::One);
        let mut draft = Draft::for_runs(problem, limits, runs as f64, true)?;
        let mut plan = None;
        if problem.stages == Stages::Sum && draft.entries <= SMALL * problem.potentials.len() as f64
        {
            plan = circuit(problem, limits, runs, false);
        }
        let plan = plan.map_or_else(|| draft.compile(), Ok)?;
        // Wide numbers take twice the room of the narrow ones, which are kept.
        limits.afford(3.0 * plan.bytes())?;
        let mut link = Self::with(plan, problem)?;
        if passes_on {
            link.plan.outputs.sizes.pop();
        }
        Ok(link)
    }

    /// Returns the total, which is zero only if the case is impossible, and overwrites `joint`.
    pub(crate) fn run(&mut self, case: Case<'_, 1>, joint: &mut Joint) -> Result<Wide, Error> {
        if let Some([total]) = self.run_narrow(case) {
            let slots = self.narrow.values();
            let weights = self.joint_slots.iter().map(|&slot| slots[slot as usize]);
            match joint {
                Joint::Plain(room) => {
                    room.clear();
                    room.extend(weights);
                }
                Joint::Wide(_) => *joint = Joint::Plain(weights.collect()),
            }
            return Ok(total);
        }
        let wide = get_or_make(&mut self.wide, || self.plan.memory())?;
        let [total] = self.plan.run(case, wide, &mut self.values, Threads::One);
        let slots = wide.values();
        *joint = Joint::Wide(self.joint_slots.iter().map(|&slot| slots[slot as usize]).collect());
        Ok(total)
    }
}

/// A circuit that has lost no coefficient, if the planner prefers one.
fn circuit(
    problem: &Problem<'_>,
    limits: &Limits,
    runs: u64,
    in_batches: bool,
) -> Option<Compiled> {
    /// Nanoseconds. No plan is made for one case alone, so any shared one beats that.
    const ALONE: f64 = 1e15;
    let demand = Demand { cases: runs, in_batches, cost_alone: ALONE };
    choose(problem.clone(), limits, &demand).filter(|plan| plan.takes_lanes() && plan.can_widen())
}

fn are_unharmed<const W: usize>(lanes: &[f64; W]) -> bool {
    lanes.iter().fold(true, |all, &weight| all & (weight > UNHARMED))
}

/// In each lane, the least packed weight that is not zero, or 0 if `f64` cannot hold it.
fn least_weights<const W: usize>(packed: &[[f64; W]]) -> [f64; W] {
    let mut least = [1.0; W];
    for weights in packed {
        for (least, &weight) in least.iter_mut().zip(weights) {
            *least = if weight != 0.0 && weight < *least { weight } else { *least };
        }
    }
    least.map(|least| f64::max(least, 0.0))
}

fn last_joint(plan: &Compiled) -> &[u32] {
    let outputs = &plan.outputs;
    let size = outputs.sizes.last().map_or(0, |&size| size as usize);
    &outputs.slots[outputs.slots.len() - size..]
}
