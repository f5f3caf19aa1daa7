//! The one operation that exact inference is made of: `out = Σ a·b`, or `max a·b`.
//!
//! The inner loop is written once, for any number of lanes, either [`Reduce`] and either
//! [`Number`], and is compiled for each instruction set. It never fuses a multiplication with an
//! addition, so every processor and every number of threads gives the same bits.
//!
//! It has two index layouts: [`Contractions`] of dense tables, and [`Sums`] of listed terms.
//!
//! This module serves engines, so a misuse is a bug and panics. [`Factor`](crate::Factor) is the
//! checked way in.

mod lanes;
mod listed;
mod number;
mod strided;
mod sweep;
mod threads;
mod wide_lanes;

pub use listed::Sums;
pub use number::Number;
pub use strided::{Contractions, Dim, entries, stride};
pub use threads::Threads;
pub use wide_lanes::WideLanes;

/// Runs `job` compiled for the widest vectors that this processor has. That covers only the code
/// inlined into it, so mark the closure, and what it calls, `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<R>(job: impl FnOnce() -> R) -> R {
    // The levels below AVX2 add nothing for floats, and each would be another copy to compile.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        use fearless_simd::{Level, Simd};
        let level = Level::new();
        if let Some(avx512) = level.as_avx512() {
            return avx512.vectorize(job);
        }
        if let Some(avx2) = level.as_avx2() {
            return avx2.vectorize(job);
        }
    }
    job()
}

/// How the products that fall on one entry are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduce {
    /// Add them.
    Sum,
    /// Keep the largest.
    Max,
}
