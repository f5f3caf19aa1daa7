//! [`Wide`] numbers in a form that fills vectors: no branches, and the exponents kept apart.

use std::hint::select_unpredictable;
use std::ops::{Add, Div, Mul, Sub};

use super::lanes::zip;
use crate::Wide;
use crate::wide::power_of_two;

/// `W` non-negative numbers that cannot underflow. Scaling is by powers of two, so sums and ratios
/// have the bits that [`Wide`] gives.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct WideLanes<const W: usize> {
    /// In [1, 2).
    mantissas: [f64; W],
    /// [`NOTHING`] for zero.
    exponents: [i64; W],
}

/// Below every real exponent, and safe to add up a few times.
const NOTHING: i64 = i64::MIN / 8;

/// 2^`exponent`, or 0 where that is not a normal number.
#[inline(always)]
fn scale(exponent: i64) -> f64 {
    power_of_two(exponent.max(-1023))
}

impl<const W: usize> From<[f64; W]> for WideLanes<W> {
    #[inline(always)]
    fn from(values: [f64; W]) -> Self {
        // This makes a subnormal number normal.
        Self::split(zip(values, [power_of_two(64); W], f64::mul), [-64; W])
    }
}

impl<const W: usize> WideLanes<W> {
    /// Zero in every lane.
    pub const ZERO: Self = Self { mantissas: [1.0; W], exponents: [NOTHING; W] };

    /// Zeros or normal numbers, each in units of 2^`unit`.
    #[inline(always)]
    fn split(values: [f64; W], unit: [i64; W]) -> Self {
        let (mut mantissas, mut exponents) = (values, unit);
        for mantissa in &mut mantissas {
            *mantissa = f64::from_bits(mantissa.to_bits() & ((1 << 52) - 1) | 1_f64.to_bits());
        }
        for lane in 0..W {
            exponents[lane] += (values[lane].to_bits() >> 52) as i64 - 1023;
        }
        for lane in 0..W {
            exponents[lane] = select_unpredictable(values[lane] == 0.0, NOTHING, exponents[lane]);
        }
        Self { mantissas, exponents }
    }

    /// The number in one lane.
    #[inline]
    pub fn get(&self, lane: usize) -> Wide {
        match self.exponents[lane] {
            NOTHING => Wide::ZERO,
            exponent => Wide::scaled(self.mantissas[lane], exponent),
        }
    }

    /// `Σ slot·coefficient + Σ slot·slot`, in order and in units of the largest term.
    #[inline(always)]
    pub(super) fn sum<'a>(
        scaled: impl Iterator<Item = (&'a Self, f64)> + Clone,
        products: impl Iterator<Item = [&'a Self; 2]> + Clone,
    ) -> Self {
        // A zero term lies so far below the start that it counts for nothing.
        let (mut total, mut top) = ([0.0; W], [NOTHING / 2; W]);
        for (a, coefficient) in scaled.clone() {
            top = zip(
                top,
                zip(a.exponents, [WideLanes::from([coefficient]).exponents[0]; W], i64::add),
                i64::max,
            );
        }
        for [a, b] in products.clone() {
            top = zip(top, zip(a.exponents, b.exponents, i64::add), i64::max);
        }
        for (a, coefficient) in scaled {
            let WideLanes { mantissas: [mantissa], exponents: [exponent] } = [coefficient].into();
            let b = Self { mantissas: [mantissa; W], exponents: [exponent; W] };
            total = zip(total, a.times(&b, top), f64::add);
        }
        for [a, b] in products {
            total = zip(total, a.times(b, top), f64::add);
        }
        Self::split(total, top)
    }

    /// The product, in units of 2^`unit`.
    #[inline(always)]
    fn times(&self, other: &Self, unit: [i64; W]) -> [f64; W] {
        let mut product = zip(self.mantissas, other.mantissas, f64::mul);
        for lane in 0..W {
            product[lane] *= scale(self.exponents[lane] + other.exponents[lane] - unit[lane]);
        }
        product
    }

    /// The sum, in order.
    #[inline(always)]
    pub fn total<'a>(terms: impl Iterator<Item = &'a Self> + Clone) -> Self {
        Self::sum(terms.map(|term| (term, 1.0)), std::iter::empty())
    }

    /// `self / total`, which is at most 1. A total of zero gives nonsense.
    #[inline(always)]
    pub fn ratio(&self, total: &Self) -> [f64; W] {
        let mut ratios = zip(self.mantissas, total.mantissas, f64::div);
        for (ratio, gap) in ratios.iter_mut().zip(zip(self.exponents, total.exponents, i64::sub)) {
            // Two steps reach the subnormal numbers.
            *ratio = *ratio * scale(gap >> 1) * scale(gap - (gap >> 1));
        }
        ratios
    }
}
