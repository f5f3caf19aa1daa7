//! Arithmetic on rows of a fixed width, in loops that compile to vector instructions.

use std::hint::select_unpredictable;

/// So many columns keep their totals in registers, and fit a mask of one word.
const BLOCK: usize = 64;

/// So many `rows` of this `width`, with zeros beyond the first `columns`.
pub(super) fn padded(
    rows: usize,
    width: usize,
    entry: impl Fn(usize, usize) -> f64,
    columns: usize,
) -> Vec<f64> {
    let mut table = vec![0.0; rows * width];
    for row in 0..rows {
        for column in 0..columns {
            table[row * width + column] = entry(row, column);
        }
    }
    table
}

#[inline(always)]
pub(super) fn first_largest(weights: &[f64]) -> usize {
    let mut best = 0;
    for (place, &weight) in weights.iter().enumerate() {
        best = if weight > weights[best] { place } else { best };
    }
    best
}

#[inline(always)]
pub(super) fn times<const W: usize>(a: &[f64; W], b: &[f64; W]) -> [f64; W] {
    let mut product = *a;
    for state in 0..W {
        product[state] *= b[state];
    }
    product
}

#[inline(always)]
fn combine<const MAX: bool>(a: f64, b: f64) -> f64 {
    match MAX {
        true if a > b => a,
        true => b,
        false => a + b,
    }
}

/// The sum, by halves.
#[inline(always)]
pub(super) fn sum<const W: usize>(mut weights: [f64; W]) -> f64 {
    for half in [128, 64, 32, 16, 8, 4, 2, 1] {
        for state in 0..if half < W { half } else { 0 } {
            weights[state] += weights[state + half];
        }
    }
    weights[0]
}

/// The largest weight, or 0 if none is positive. Positive floats are ordered as their bits are, and
/// the compiler is free to compare integers in any order.
#[inline(always)]
pub(super) fn largest<const W: usize>(weights: &[f64; W]) -> f64 {
    let mut most = 0;
    for weight in weights {
        most = most.max(weight.to_bits() as i64);
    }
    f64::from_bits(most as u64)
}

/// The first place of `value`, which must be among the `weights`.
#[inline(always)]
pub(super) fn position<const W: usize>(weights: &[f64; W], value: f64) -> usize {
    let mut place = 0;
    for block in weights.chunks(BLOCK) {
        // A mask has no branch to mispredict.
        let mut is_equal = 0_u64;
        for (bit, &weight) in block.iter().enumerate() {
            is_equal |= u64::from(weight == value) << bit;
        }
        place += is_equal.trailing_zeros() as usize;
        if is_equal != 0 {
            break;
        }
    }
    place
}

/// The rows of a square `matrix`, weighted and summed, or the largest in each column. They come in
/// fours, and are padded to the width.
#[inline(always)]
pub(super) fn through<const W: usize, const MAX: bool>(
    weights: &[f64; W],
    matrix: &[f64],
) -> [f64; W] {
    let fours = matrix.as_chunks::<W>().0.as_chunks::<4>().0;
    let block = W.min(BLOCK);
    let mut result = [0.0; W];
    for start in (0..W).step_by(block).take_while(|&start| start < 4 * fours.len()) {
        let mut totals = [0.0; BLOCK];
        for (weights, rows) in weights.as_chunks::<4>().0.iter().zip(fours) {
            for (total, column) in totals.iter_mut().zip(start..start + block) {
                let term = |row: usize| weights[row] * rows[row][column];
                // Combining in pairs means that only one addition in four waits for the total.
                let pairs = [combine::<MAX>(term(0), term(1)), combine::<MAX>(term(2), term(3))];
                *total = combine::<MAX>(*total, combine::<MAX>(pairs[0], pairs[1]));
            }
        }
        result[start..][..block].copy_from_slice(&totals[..block]);
    }
    result
}

/// For each column of `matrix`, the first row that has the largest weighted entry.
#[inline(always)]
pub(super) fn best_rows<const W: usize>(weights: &[f64; W], matrix: &[f64]) -> [u64; W] {
    let mut most = [0.0; W];
    let mut best = [0; W];
    for (row, entries) in matrix.as_chunks::<W>().0[..W].iter().enumerate() {
        for column in 0..W {
            let entry = weights[row] * entries[column];
            let is_larger = entry > most[column];
            best[column] = select_unpredictable(is_larger, row as u64, best[column]);
            most[column] = combine::<true>(entry, most[column]);
        }
    }
    best
}
