//! The innermost loop, on `W` numbers at a time. The compiler turns the arrays into vectors.
//!
//! Loads are unchecked because checking each one slows the batch benchmarks by 15 to 20%.
#![allow(unsafe_code)]

use std::array;

use super::Number;

#[inline(always)]
pub(super) fn combine<N: Number, const MAX: bool>(x: N, y: N) -> N {
    match MAX {
        true if x > y => x,
        true => y,
        false => x + y,
    }
}

#[inline(always)]
pub(super) fn zip<N: Copy, const W: usize>(
    mut x: [N; W],
    y: [N; W],
    op: impl Fn(N, N) -> N,
) -> [N; W] {
    for lane in 0..W {
        x[lane] = op(x[lane], y[lane]);
    }
    x
}

/// `W` neighbouring values if `DENSE`, and otherwise one value in every lane.
///
/// # Safety
/// The values read must lie within the slice.
#[inline(always)]
pub(super) unsafe fn load<N: Number, const W: usize, const DENSE: bool>(
    values: &[N],
    at: usize,
) -> [N; W] {
    debug_assert!(at + if DENSE { W } else { 1 } <= values.len());
    // SAFETY: The caller vouches for the range.
    unsafe {
        let first = values.as_ptr().add(at);
        if DENSE { first.cast::<[N; W]>().read() } else { [first.read(); W] }
    }
}

/// Combines into `total` the product `a[i] · b[j]` for each term `[i, j]`.
///
/// # Safety
/// Each of those [`load`]s must lie within its slice.
#[inline(always)]
pub(super) unsafe fn accumulate<N, const MAX: bool, const W: usize, const A: bool, const B: bool>(
    mut total: [N; W],
    [a, b]: [&[N]; 2],
    terms: impl Iterator<Item = [usize; 2]>,
) -> [N; W]
where
    N: Number,
{
    for [i, j] in terms {
        // SAFETY: The caller vouches for every term.
        let (x, y) = unsafe { (load::<N, W, A>(a, i), load::<N, W, B>(b, j)) };
        total = zip(total, zip(x, y, N::mul), combine::<N, MAX>);
    }
    total
}

/// Combines the lanes into one number, by halves. `W` is a power of two.
#[inline(always)]
pub(super) fn fold<N: Number, const MAX: bool, const W: usize>(mut lanes: [N; W]) -> N {
    let mut half = W / 2;
    while half > 0 {
        lanes = array::from_fn(|lane| combine::<N, MAX>(lanes[lane], lanes[lane ^ half]));
        half /= 2;
    }
    lanes[0]
}
