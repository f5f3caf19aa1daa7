//! Arithmetic on one number for each case of a tile, in loops that compile to vector instructions.

use crate::plan::LANES;
use crate::problem::LEAST_PLAIN_LOG;

pub(crate) type Lanes = [f64; LANES];

/// Adding this rounds to a whole number, and leaves that in the low bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// ln 2 in two parts, the first so short that its multiples are exact.
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;

#[inline(always)]
pub(crate) fn each(value: impl Fn(usize) -> f64) -> Lanes {
    let mut lanes = [0.0; LANES];
    for (lane, out) in lanes.iter_mut().enumerate() {
        *out = value(lane);
    }
    lanes
}

/// One component of a column in the cases from `start` on, or NaN if there is no column. The last
/// tile repeats its last case.
#[inline(always)]
pub(crate) fn load(column: &[f64], dimension: usize, component: usize, start: usize) -> Lanes {
    if column.is_empty() {
        return [f64::NAN; LANES];
    }
    match column[start..].first_chunk() {
        Some(lanes) if dimension == 1 => *lanes,
        _ => {
            let last = column.len() / dimension - 1;
            each(|lane| column[last.min(start + lane) * dimension + component])
        }
    }
}

/// [`pack`](crate::problem::pack) for finite logarithms, without a call that would stop the loop
/// around it from using vectors. It is within two units of the last place.
#[inline(always)]
pub(crate) fn pack(log: f64) -> f64 {
    /// The series for eʳ, where |r| ≤ ln 2 / 2, needs this many terms: 1 / k! for each k.
    const SERIES: [f64; 14] = {
        let mut terms = [1.0; 14];
        let mut k = 1;
        while k < terms.len() {
            terms[k] = terms[k - 1] / k as f64;
            k += 1;
        }
        terms
    };
    let rounded = log * std::f64::consts::LOG2_E + ROUNDER;
    let doublings = rounded - ROUNDER;
    let rest = log - doublings * LN_2_HIGH - doublings * LN_2_LOW;
    // Counted by index, this is unrolled in time for the caller's loop to become vector code.
    let mut series = SERIES[SERIES.len() - 1];
    for k in (0..SERIES.len() - 1).rev() {
        series = series * rest + SERIES[k];
    }
    let power = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    if log < LEAST_PLAIN_LOG { log } else { series * power }
}

/// The natural logarithm of a positive, normal number. Like [`pack`] it makes no call, and is within
/// two units of the last place.
#[inline(always)]
pub(crate) fn ln(number: f64) -> f64 {
    /// ln m = 2 (s + s³/3 + s⁵/5 + …), where s = (m − 1) / (m + 1). With m between √½ and √2, the
    /// terms after these are below rounding.
    const ODD_POWERS: [u8; 10] = [21, 19, 17, 15, 13, 11, 9, 7, 5, 3];
    let least = std::f64::consts::FRAC_1_SQRT_2.to_bits();
    let exponent = (number.to_bits().wrapping_sub(least) as i64 >> 52) as u64;
    let mantissa = f64::from_bits(number.to_bits().wrapping_sub(exponent << 52));
    let doublings = f64::from_bits(ROUNDER.to_bits().wrapping_add(exponent)) - ROUNDER;
    let excess = mantissa - 1.0;
    let s = excess / (2.0 + excess);
    let mut series = 0.0;
    for power in ODD_POWERS {
        series = (series + 2.0 / f64::from(power)) * (s * s);
    }
    // 2s is written as `excess − s · excess`, whose larger part is exact.
    let small = doublings * LN_2_LOW - s * (excess - series);
    doublings * LN_2_HIGH + (excess + small)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_logarithm_agrees_with_the_standard_one() {
        for step in (-80_000..80_000).filter(|&step| step != 0) {
            for log in [0.008_731 * f64::from(step), 1e-5 * f64::from(step)] {
                let number = log.exp();
                assert!((super::ln(number) / number.ln() - 1.0).abs() < 5e-16, "at {number}");
            }
        }
        assert_eq!(super::ln(1.0), 0.0);
    }

    #[test]
    fn packing_agrees_with_the_exponential() {
        for step in 0..80_000 {
            let log = -0.009_731 * f64::from(step);
            let expected = crate::problem::pack(log);
            assert!((super::pack(log) / expected - 1.0).abs() < 5e-16, "at {log}");
        }
        assert_eq!(super::pack(0.0), 1.0);
    }
}
