//! Keeps a circuit within the range of `f64` for cases that have thousands of findings.
//!
//! Each finding makes a case less likely by a bit or two. Its indicator is raised from 1 to a power
//! of two that makes up for that on average. Every term of the likelihood has one indicator of each
//! variable, so the posteriors stay the same, and the likelihood is divided by those powers at the end.
//! A run counts only if no product could have underflowed or overflowed, so it is exact.

use std::f64::consts::LN_2;

use bn_cpd::Wide;
use bn_cpd::kernel::vectorised;

use super::compiled::{Compiled, LANES, Memory, Steps};
use super::ports::{Case, Indicator};
use crate::Cases;

/// The product of two numbers this small is still a normal number.
const LEAST: f64 = 1e-153;
/// Numbers this large can still be added up.
const GREATEST: f64 = 1e290;

/// Fractions of a bit are counted in this many binary places.
const PLACES: u32 = 16;

/// How far to raise the indicators of one circuit.
pub(crate) struct Lift {
    /// The indicators that are factors of the likelihood, variable by variable.
    indicators: Vec<Indicator>,
    /// For each finding, in units of 2^-[`PLACES`].
    bits: u64,
}

impl Lift {
    /// Whether a plan is a circuit whose likelihoods may need a lift, and depend on indicators alone.
    pub(crate) fn may_suit(plan: &Compiled) -> bool {
        /// With fewer, only unusual cases underflow.
        const FEWEST_INDICATORS: usize = 256;
        plan.takes_lanes()
            && plan.can_widen()
            && plan.inputs.slices.is_empty()
            && plan.inputs.weights.is_empty()
            && plan.inputs.indicators.len() >= FEWEST_INDICATORS
    }

    /// The lift that brings the likelihoods of some typical cases to about 1, if there is one.
    pub(crate) fn new(
        plan: &Compiled,
        case: Case<'_, LANES>,
        log_likelihoods: [f64; LANES],
    ) -> Option<Self> {
        /// For each finding. It keeps the indicators themselves far inside the range.
        const MOST_BITS: f64 = 64.0;
        let Steps::Listed { coefficients, .. } = &plan.steps else { return None };
        if coefficients.iter().any(|&coefficient| coefficient < LEAST) {
            return None;
        }
        let mut indicators = plan.inputs.indicators.clone();
        let mut given = plan.inputs.given.clone();
        given.sort_unstable();
        indicators.retain(|indicator| given.binary_search(&indicator.variable).is_err());

        let mut nats = 0.0;
        let mut findings = 0;
        for lane in (0..LANES).filter(|&lane| log_likelihoods[lane].is_finite()) {
            nats -= log_likelihoods[lane];
            let is_observed =
                |own: &&[Indicator]| case.findings[own[0].variable as usize][lane] != Cases::BLANK;
            findings += by_variable(&indicators).filter(is_observed).count();
        }
        let bits = nats / LN_2 / findings as f64;
        if !(0.0..=MOST_BITS).contains(&bits) {
            return None;
        }
        Some(Self { indicators, bits: (bits * f64::from(1 << PLACES)) as u64 })
    }

    /// [`Compiled::run`], in which a likelihood of zero is a true zero. `None` if some number left
    /// the safe range.
    pub(crate) fn run(
        &self,
        plan: &Compiled,
        case: Case<'_, LANES>,
        memory: &mut Memory<f64, LANES>,
        out: &mut [[f64; LANES]],
    ) -> Option<[Wide; LANES]> {
        let Steps::Listed { sums, coefficients, .. } = &plan.steps else { return None };
        let slots = memory.slots();
        vectorised(
            #[inline(always)]
            || {
                plan.inputs.load(case, slots);
                let exponents = self.raise(case, slots);
                let range = sums.run_ranged(coefficients, slots);
                if *range.start() < LEAST || *range.end() > GREATEST {
                    return None;
                }
                plan.outputs.store(slots, out);
                let mut likelihoods = plan.likelihoods(slots);
                for lane in 0..LANES {
                    if likelihoods[lane].is_zero() {
                        out.iter_mut().for_each(|cell| cell[lane] = 0.0);
                    } else {
                        likelihoods[lane] *= Wide::power_of_two(-(exponents[lane] as i64));
                    }
                }
                Some(likelihoods)
            },
        )
    }

    /// Raises the observed variables' indicators, and returns each case's sum of exponents.
    #[inline(always)]
    fn raise(&self, case: Case<'_, LANES>, slots: &mut [[f64; LANES]]) -> [u64; LANES] {
        // Only whole bits are exact, so each finding passes its fraction on to the next.
        let mut totals = [0_u64; LANES];
        for own in by_variable(&self.indicators) {
            let findings = case.findings[own[0].variable as usize];
            let mut powers = [1.0; LANES];
            for lane in 0..LANES {
                let before = totals[lane] >> PLACES;
                totals[lane] += if findings[lane] == Cases::BLANK { 0 } else { self.bits };
                let exponent = (totals[lane] >> PLACES) - before;
                powers[lane] = f64::from_bits(1_f64.to_bits() + (exponent << 52));
            }
            for indicator in own {
                let values = &mut slots[indicator.slot as usize];
                for lane in 0..LANES {
                    values[lane] *= powers[lane];
                }
            }
        }
        totals.map(|total| total >> PLACES)
    }
}

#[inline(always)]
fn by_variable(indicators: &[Indicator]) -> impl Iterator<Item = &[Indicator]> {
    indicators.chunk_by(|a, b| a.variable == b.variable)
}
