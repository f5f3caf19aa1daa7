//! Arithmetic on rows of a fixed width, in loops that compile to vector instructions.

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
    for half in [32, 16, 8, 4, 2, 1] {
        for state in 0..if half < W { half } else { 0 } {
            weights[state] = combine::<MAX>(weights[state], weights[state + half]);
        }
    }
    weights[0]
}

/// The rows of `matrix`, of which there are an even number, weighted and summed, or the largest in each column.
#[inline(always)]
pub(super) fn through<const W: usize, const MAX: bool>(
    weights: &[f64; W],
    matrix: &[f64],
) -> [f64; W] {
    // Two totals halve the wait for each addition.
    let mut totals = [[0.0; W]; 2];
    for (weights, rows) in
        weights.as_chunks::<2>().0.iter().zip(matrix.as_chunks::<W>().0.as_chunks::<2>().0)
    {
        for turn in 0..2 {
            for state in 0..W {
                totals[turn][state] =
                    combine::<MAX>(totals[turn][state], weights[turn] * rows[turn][state]);
            }
        }
    }
    let [mut even, odd] = totals;
    for state in 0..W {
        even[state] = combine::<MAX>(even[state], odd[state]);
    }
    even
}
