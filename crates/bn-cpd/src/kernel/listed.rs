//! Sums of products whose operands are listed one by one, so that zeros need not be.
#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::ops::RangeInclusive;

use super::lanes::{accumulate, zip};
use super::{Number, WideLanes};

/// A straight-line program over numbered slots. Each slot holds one number for each lane.
#[derive(Clone, Debug, Default)]
pub struct Sums {
    runs: Vec<Run>,
    outs: Vec<u32>,
    terms: Vec<[u32; 2]>,
    /// Above every slot that `outs` and `terms` name.
    slots: usize,
    /// Above every coefficient that `terms` names.
    coefficients: usize,
}

/// Consecutive sums with the same numbers of terms, which share one unrolled loop.
#[derive(Clone, Copy, Debug)]
struct Run {
    sums: u32,
    scaled: u32,
    products: u32,
}

impl Sums {
    /// Appends `out = Σ slot·coefficient + Σ slot·slot`. `out` may be one of its own operands.
    pub fn push(&mut self, out: u32, scaled: &[[u32; 2]], products: &[[u32; 2]]) {
        let shape = [scaled, products].map(|terms| u32::try_from(terms.len()).expect("a sane sum"));
        match self.runs.last_mut() {
            Some(run) if [run.scaled, run.products] == shape && run.sums < u32::MAX => {
                run.sums += 1
            }
            _ => self.runs.push(Run { sums: 1, scaled: shape[0], products: shape[1] }),
        }
        let slots = scaled.iter().map(|term| term[0]).chain(products.iter().flatten().copied());
        self.slots = self.slots.max(slots.fold(out, u32::max) as usize + 1);
        self.coefficients =
            scaled.iter().map(|t| t[1] as usize + 1).fold(self.coefficients, usize::max);
        self.outs.push(out);
        self.terms.extend(scaled.iter().chain(products));
    }

    /// How many sums there are.
    pub fn sums(&self) -> usize {
        self.outs.len()
    }

    /// How many products one lane takes.
    pub fn terms(&self) -> usize {
        self.terms.len()
    }

    /// Runs every sum in order. Call it inside [`vectorised`](super::vectorised).
    ///
    /// # Panics
    /// If a slot or coefficient is missing.
    #[inline(always)]
    pub fn run<N: Number, const W: usize>(&self, coefficients: &[N], slots: &mut [[N; W]]) {
        self.run_noting(coefficients, slots, &mut ());
    }

    /// [`run`](Self::run), which also returns the range from the least positive sum to the greatest.
    #[inline(always)]
    pub fn run_ranged<const W: usize>(
        &self,
        coefficients: &[f64],
        slots: &mut [[f64; W]],
    ) -> RangeInclusive<f64> {
        let mut extremes = Extremes { least: [f64::INFINITY; W], greatest: [0.0; W] };
        self.run_noting(coefficients, slots, &mut extremes);
        let least = extremes.least.into_iter().fold(f64::INFINITY, f64::min);
        least..=extremes.greatest.into_iter().fold(0.0, f64::max)
    }

    #[inline(always)]
    fn run_noting<N: Number, const W: usize>(
        &self,
        coefficients: &[N],
        slots: &mut [[N; W]],
        notes: &mut impl Notes<N, W>,
    ) {
        assert!(slots.len() >= self.slots && coefficients.len() >= self.coefficients);
        let (mut outs, mut terms) = (&self.outs[..], &self.terms[..]);
        for run in &self.runs {
            let (count, shape) = (run.sums as usize, [run.scaled as usize, run.products as usize]);
            let job = (&outs[..count], &terms[..count * (shape[0] + shape[1])], coefficients);
            (outs, terms) = (&outs[count..], &terms[job.1.len()..]);
            // SAFETY: `push` counted every index, and the assertion covers them.
            unsafe {
                match shape {
                    [0, 1] => sums([0, 1], job, slots, notes),
                    [0, 2] => sums([0, 2], job, slots, notes),
                    [0, 3] => sums([0, 3], job, slots, notes),
                    [0, 4] => sums([0, 4], job, slots, notes),
                    [1, 0] => sums([1, 0], job, slots, notes),
                    [2, 0] => sums([2, 0], job, slots, notes),
                    [3, 0] => sums([3, 0], job, slots, notes),
                    [4, 0] => sums([4, 0], job, slots, notes),
                    _ => sums(shape, job, slots, notes),
                }
            }
        }
    }

    /// [`run`](Self::run) without underflow, at about a third of its speed.
    #[inline(always)]
    pub fn run_wide<const W: usize>(&self, coefficients: &[f64], slots: &mut [WideLanes<W>]) {
        let (mut outs, mut terms) = (self.outs.iter(), &self.terms[..]);
        for run in &self.runs {
            for &out in outs.by_ref().take(run.sums as usize) {
                let (scaled, products);
                (scaled, terms) = terms.split_at(run.scaled as usize);
                (products, terms) = terms.split_at(run.products as usize);
                slots[out as usize] = WideLanes::sum(
                    scaled.iter().map(|&[a, c]| (&slots[a as usize], coefficients[c as usize])),
                    products.iter().map(|&[a, b]| [&slots[a as usize], &slots[b as usize]]),
                );
            }
        }
    }
}

/// What a run keeps of the sums that it has seen.
trait Notes<N, const W: usize> {
    fn note(&mut self, sum: [N; W]);
}

impl<N, const W: usize> Notes<N, W> for () {
    #[inline(always)]
    fn note(&mut self, _: [N; W]) {}
}

/// Each lane's least positive sum, and its greatest.
struct Extremes<const W: usize> {
    least: [f64; W],
    greatest: [f64; W],
}

impl<const W: usize> Notes<f64, W> for Extremes<W> {
    #[inline(always)]
    fn note(&mut self, sum: [f64; W]) {
        let positive = zip(sum, self.least, |x, least| select_unpredictable(x > 0.0, x, least));
        self.least = zip(positive, self.least, |x, y| select_unpredictable(x < y, x, y));
        self.greatest = zip(sum, self.greatest, |x, y| select_unpredictable(x > y, x, y));
    }
}

/// # Safety
/// `terms` has `scaled + products` items for each of `outs`, and every index is within its slice.
#[inline(always)]
unsafe fn sums<N: Number, const W: usize>(
    [scaled, products]: [usize; 2],
    (outs, mut terms, coefficients): (&[u32], &[[u32; 2]], &[N]),
    slots: &mut [[N; W]],
    notes: &mut impl Notes<N, W>,
) {
    for &out in outs {
        // SAFETY: By the caller's promise.
        unsafe {
            let (first, rest) = terms.split_at_unchecked(scaled);
            let (second, rest) = rest.split_at_unchecked(products);
            terms = rest;
            let values = slots.as_flattened();
            let first = first.iter().map(|&[slot, c]| [slot as usize * W, c as usize]);
            let second = second.iter().map(|term| [term[0] as usize * W, term[1] as usize * W]);
            // Adding to a negative zero changes nothing, so the compiler leaves it out.
            let total = [N::from(-0.0); W];
            let total =
                accumulate::<N, false, W, true, false>(total, [values, coefficients], first);
            let total = accumulate::<N, false, W, true, true>(total, [values, values], second);
            *slots.get_unchecked_mut(out as usize) = total;
            notes.note(total);
        }
    }
}
