//! The correlation matrix of numeric columns.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, s};

/// Correlations and maximum-likelihood variances of complete, finite columns.
///
/// ```
/// let stats = bn_data::stats::Correlations::new(3, &[vec![1.0, 2.0, 3.0], vec![6.0, 4.0, 2.0]]);
/// assert!((stats.row(0)[1] + 1.0).abs() < 1e-15);
/// ```
#[derive(Clone, Debug)]
pub struct Correlations {
    rows: usize,
    cases: f64,
    /// `None` for a constant column, which is taken to be uncorrelated with every other.
    log_variances: Vec<Option<f64>>,
    matrix: Vec<f64>,
}

impl Correlations {
    /// # Panics
    /// If a column does not have `rows` numbers.
    pub fn new(rows: usize, columns: &[Vec<f64>]) -> Self {
        Self::weighted(rows, columns, None)
    }

    /// The same where each row stands for so many cases, none of them zero.
    ///
    /// # Panics
    /// If a column does not have `rows` numbers.
    pub fn weighted(rows: usize, columns: &[impl AsRef<[f64]>], weights: Option<&[f64]>) -> Self {
        const BLOCK: usize = 128;
        let n = columns.len();
        let mut scores = Array2::zeros((n, rows));
        let log_variances = columns.iter().zip(scores.rows_mut()).map(|(column, scores)| {
            let scores = scores.into_slice().expect("rows are contiguous");
            let log_variance = standardise(column.as_ref(), weights, scores);
            for (score, weight) in scores.iter_mut().zip(weights.unwrap_or_default()) {
                *score *= weight.sqrt();
            }
            log_variance
        });
        let log_variances = Vec::from_iter(log_variances);
        let mut matrix = vec![0.0; n * n];
        // The blocks are the same for any number of threads, and so is the rounding.
        let fill = |(block, out): (usize, &mut [f64])| {
            let start = block * BLOCK;
            let end = block * BLOCK + out.len() / n;
            let mut out =
                ndarray::ArrayViewMut2::from_shape((end - start, n), out).expect("whole rows");
            let own = scores.slice(s![start..end, ..]);
            let earlier = scores.slice(s![..end, ..]);
            general_mat_mul(1.0, &own, &earlier.t(), 0.0, &mut out.slice_mut(s![.., ..end]));
        };
        #[cfg(feature = "rayon")]
        {
            use rayon::prelude::*;
            matrix.par_chunks_mut(BLOCK * n.max(1)).enumerate().for_each(fill);
        }
        #[cfg(not(feature = "rayon"))]
        matrix.chunks_mut(BLOCK * n.max(1)).enumerate().for_each(fill);
        for i in 0..n {
            matrix[i * n + i] = 1.0;
            for j in 0..i {
                matrix[j * n + i] = matrix[i * n + j];
            }
        }
        Self { rows, cases: cases(rows, weights), log_variances, matrix }
    }

    /// A column's standard scores, which have mean 0 and variance 1. A constant's are zeros.
    pub fn scores(column: &[f64], weights: Option<&[f64]>) -> Vec<f64> {
        let mut scores = vec![0.0; column.len()];
        standardise(column, weights, &mut scores);
        let scale = cases(column.len(), weights).sqrt();
        scores.iter_mut().for_each(|score| *score *= scale);
        scores
    }

    /// The total weight of the rows.
    pub fn cases(&self) -> f64 {
        self.cases
    }

    /// How many rows the columns had.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// One column's correlation with each column.
    #[inline]
    pub fn row(&self, column: usize) -> &[f64] {
        let n = self.log_variances.len();
        &self.matrix[column * n..][..n]
    }

    /// The natural logarithm of a column's variance, or `None` if it is constant.
    pub fn log_variance(&self, column: usize) -> Option<f64> {
        self.log_variances[column]
    }
}

fn cases(rows: usize, weights: Option<&[f64]>) -> f64 {
    weights.map_or(rows as f64, |weights| weights.iter().sum())
}

/// The weighted sum of `term` over a column.
fn total(column: &[f64], weights: Option<&[f64]>, term: impl Fn(f64) -> f64) -> f64 {
    match weights {
        Some(weights) => column.iter().zip(weights).map(|(&x, weight)| weight * term(x)).sum(),
        None => column.iter().map(|&x| term(x)).sum(),
    }
}

/// Writes the centred column at unit length, and returns the logarithm of its variance.
fn standardise(column: &[f64], weights: Option<&[f64]>, out: &mut [f64]) -> Option<f64> {
    out.copy_from_slice(column);
    if column.iter().all(|&x| x == column[0]) {
        out.fill(0.0);
        return None;
    }
    // A power of two scales exactly, and keeps the squares in range.
    let largest = column.iter().fold(f64::MIN_POSITIVE, |largest, x| largest.max(x.abs()));
    let unit = largest.log2().floor().exp2();
    let rows = cases(column.len(), weights);
    for x in out.iter_mut() {
        *x /= unit;
    }
    // A second pass takes off what rounding left of a large mean.
    for _ in 0..2 {
        let mean = total(out, weights, |x| x) / rows;
        for x in out.iter_mut() {
            *x -= mean;
        }
    }
    let squares = total(out, weights, |x| x * x);
    let scale = squares.sqrt().recip();
    for x in out.iter_mut() {
        *x *= scale;
    }
    Some((squares / rows).ln() + 2.0 * unit.ln())
}
