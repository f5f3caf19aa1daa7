//! A plan that is one link of a chain: its last joint is an input of its next run.
//!
//! An ordinary answer may lose entries that are negligible beside the total. Here a later run can
//! make any entry matter, so each must be right relative to its own size.

use std::ops::Range;

use bn_cpd::Wide;
use bn_cpd::kernel::{Number, Threads};

use super::compiled::{Compiled, Memory};
use super::ports::Case;
use crate::Error;
use crate::allocation::{get_or_make, zeros};
use crate::limits::Limits;
use crate::plan::{Demand, Draft, choose};
use crate::problem::{Kind, Problem, Stages};

/// Beside a number this large, all that underflow can lose is far below rounding.
const UNHARMED: f64 = 1e-280;

pub(crate) struct Link {
    plan: Compiled,
    /// No product of the stored tables is smaller, unless it is zero.
    least_product: f64,
    /// The places of the varying potentials among a case's weights.
    varying: Vec<Range<usize>>,
    narrow: Memory<f64, 1>,
    wide: Option<Memory<Wide, 1>>,
    values: Vec<f64>,
}

impl Link {
    pub(crate) fn new(problem: Problem<'_>, limits: &Limits, runs: u64) -> Result<Self, Error> {
        /// Nanoseconds. No plan is made for one case alone, so any shared one beats that.
        const ALONE: f64 = 1e15;
        /// Entries for each table. With more, vectors along the tables beat any circuit.
        const SMALL: f64 = 100.0;
        let limits = &limits.with_threads(Threads::One);
        let mut draft = Draft::for_runs(&problem, limits, runs as f64, true)?;
        let mut plan = None;
        if problem.stages == Stages::Sum && draft.entries <= SMALL * problem.potentials.len() as f64
        {
            let demand = Demand { cases: runs, in_batches: false, cost_alone: ALONE };
            plan = choose(problem.clone(), limits, &demand).filter(Compiled::can_widen);
        }
        let plan = plan.map_or_else(|| draft.compile(), Ok)?;
        // Wide numbers take twice the room of the narrow ones, which are kept.
        limits.afford(3.0 * plan.bytes())?;
        let mut least_product = 1.0;
        let mut varying = Vec::new();
        for potential in &problem.potentials {
            least_product *= least_weight(potential.values());
            if let Kind::Varying { start } = potential.kind {
                varying.push(start..start + potential.size());
            }
        }
        let values = zeros(problem.solution_size())?;
        Ok(Self { narrow: plan.memory()?, plan, least_product, varying, wide: None, values })
    }

    /// The posteriors of the last run.
    pub(crate) fn values(&self) -> &[f64] {
        &self.values
    }

    /// Returns the total, which is zero only if the case is impossible. `joint` gets the weights of
    /// the problem's last joint, in proportion.
    pub(crate) fn run(
        &mut self,
        case: Case<'_, 1>,
        mut joint: Option<&mut Vec<Wide>>,
    ) -> Result<Wide, Error> {
        let out = self.values.as_chunks_mut().0;
        let [total] = self.plan.run(case, &mut self.narrow, out, Threads::One);
        let mut is_sound = !total.is_zero();
        if is_sound && let Some(joint) = &mut joint {
            let values = self.narrow.values();
            let slots = last_joint(&self.plan);
            is_sound = slots.iter().all(|&slot| values[slot as usize] > UNHARMED)
                || self.cannot_underflow(case);
            read(slots, values, joint);
        }
        if is_sound {
            return Ok(total);
        }
        let wide = get_or_make(&mut self.wide, || self.plan.memory())?;
        let [total] = self.plan.run(case, wide, self.values.as_chunks_mut().0, Threads::One);
        if let Some(joint) = joint {
            read(last_joint(&self.plan), wide.values(), joint);
        }
        Ok(total)
    }

    fn cannot_underflow(&self, case: Case<'_, 1>) -> bool {
        let weights = case.weights.as_flattened();
        let least = self.varying.iter().map(|place| least_weight(&weights[place.clone()]));
        self.least_product * least.product::<f64>() > UNHARMED
    }
}

/// The least of some packed weights that is not zero, or 0 if `f64` cannot hold it.
fn least_weight(packed: &[f64]) -> f64 {
    let mut least = 1.0;
    for &weight in packed {
        least = if weight != 0.0 && weight < least { weight } else { least };
    }
    f64::max(least, 0.0)
}

fn last_joint(plan: &Compiled) -> &[u32] {
    let outputs = &plan.outputs;
    let size = outputs.sizes.last().map_or(0, |&size| size as usize);
    &outputs.slots[outputs.slots.len() - size..]
}

fn read<N: Number>(slots: &[u32], values: &[N], joint: &mut Vec<Wide>) {
    joint.clear();
    joint.extend(slots.iter().map(|&slot| values[slot as usize].widen()));
}
