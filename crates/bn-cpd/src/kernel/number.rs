//! The number types that the kernel computes in.

use std::borrow::Cow;
use std::ops::{Add, Mul};

use super::sweep::{Sweep, sweep};
use super::vectorised;
use crate::Wide;

/// `f64`, which is fast, or [`Wide`], which cannot underflow.
pub trait Number:
    Copy + Send + Sync + PartialOrd + From<f64> + Add<Output = Self> + Mul<Output = Self> + Compiled
{
    /// Zero.
    const ZERO: Self;
    /// Whether a product of positive numbers can become zero.
    const UNDERFLOWS: bool;

    /// The same value as a [`Wide`].
    fn widen(self) -> Wide;

    /// `self / total`.
    fn ratio(self, total: Self) -> f64;

    /// The same values in this type, copied only if they must be.
    fn convert(values: &[f64]) -> Cow<'_, [Self]>;
}

/// The kernel's entry points. They are not generic, so they are compiled once, in this crate.
/// The trait cannot be named from outside, which seals [`Number`].
pub trait Compiled: Sized {
    fn sweep(job: &Sweep<'_, Self>, out: &mut [Self]);
}

impl Number for f64 {
    const ZERO: Self = 0.0;
    const UNDERFLOWS: bool = true;

    #[inline]
    fn widen(self) -> Wide {
        self.into()
    }

    #[inline]
    fn ratio(self, total: Self) -> f64 {
        self / total
    }

    fn convert(values: &[f64]) -> Cow<'_, [Self]> {
        values.into()
    }
}

impl Compiled for f64 {
    fn sweep(job: &Sweep<'_, Self>, out: &mut [Self]) {
        if job.is_scalar() {
            sweep::<_, false>(job, out);
        } else {
            vectorised(
                #[inline(always)]
                || sweep::<_, true>(job, out),
            );
        }
    }
}

impl Number for Wide {
    const ZERO: Self = Self::ZERO;
    const UNDERFLOWS: bool = false;

    #[inline]
    fn widen(self) -> Wide {
        self
    }

    #[inline]
    fn ratio(self, total: Self) -> f64 {
        self.ratio(total)
    }

    fn convert(values: &[f64]) -> Cow<'_, [Self]> {
        values.iter().map(|&value| Self::from(value)).collect()
    }
}

impl Compiled for Wide {
    fn sweep(job: &Sweep<'_, Self>, out: &mut [Self]) {
        sweep::<_, false>(job, out);
    }
}
