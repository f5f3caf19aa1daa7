//! Arithmetic on rows of a fixed width, in loops that compile to vector instructions.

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

/// The sum or the largest, by halves.
#[inline(always)]
pub(super) fn fold<const W: usize, const MAX: bool>(mut weights: [f64; W]) -> f64 {
    for half in [128, 64, 32, 16, 8, 4, 2, 1] {
        for state in 0..if half < W { half } else { 0 } {
            weights[state] = combine::<MAX>(weights[state], weights[state + half]);
        }
    }
    weights[0]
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

/// The rows of a square `matrix`, weighted and summed, or the largest in each column. It has an even
/// number of rows, which are padded to the width.
#[inline(always)]
pub(super) fn through<const W: usize, const MAX: bool>(
    weights: &[f64; W],
    matrix: &[f64],
) -> [f64; W] {
    let pairs = matrix.as_chunks::<W>().0.as_chunks::<2>().0;
    let block = W.min(BLOCK);
    let mut result = [0.0; W];
    for start in (0..W).step_by(block).take_while(|&start| start < 2 * pairs.len()) {
        // Two totals halve the wait for each addition.
        let mut totals = [[0.0; BLOCK]; 2];
        for (weights, rows) in weights.as_chunks::<2>().0.iter().zip(pairs) {
            for turn in 0..2 {
                for (total, entry) in totals[turn].iter_mut().zip(&rows[turn][start..][..block]) {
                    *total = combine::<MAX>(*total, weights[turn] * entry);
                }
            }
        }
        for column in 0..block {
            result[start + column] = combine::<MAX>(totals[0][column], totals[1][column]);
        }
    }
    result
}
