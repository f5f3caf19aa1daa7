//! Least squares, from sums of products.

use bn_cpd::Cholesky;

/// A column with no greater share of its variance left is a function of the earlier ones.
const PRECISION: f64 = 1e-9;

/// The weighted means of some columns, and the sums of the products of their deviations.
#[derive(Clone)]
pub(crate) struct Moments {
    pub(crate) weight: f64,
    pub(crate) means: Vec<f64>,
    /// The upper triangle of a square matrix.
    scatter: Vec<f64>,
}

impl Moments {
    pub(crate) fn new(columns: usize) -> Self {
        Self { weight: 0.0, means: vec![0.0; columns], scatter: vec![0.0; columns * columns] }
    }

    /// Adds a row, by Welford's method. It leaves the row's deviations from the earlier means in `point`.
    pub(crate) fn add(&mut self, point: &mut [f64], weight: f64) {
        let share = weight / (self.weight + weight);
        let spread = self.weight * share;
        self.weight += weight;
        for (value, mean) in point.iter_mut().zip(&mut self.means) {
            *value -= *mean;
            *mean += share * *value;
        }
        for (i, row) in self.scatter.chunks_exact_mut(point.len().max(1)).enumerate() {
            for (sum, other) in row[i..].iter_mut().zip(&point[i..]) {
                *sum += spread * point[i] * other;
            }
        }
    }

    pub(crate) fn scatter(&self, i: usize, j: usize) -> f64 {
        self.scatter[i.min(j) * self.means.len() + i.max(j)]
    }
}

/// Solves `matrix · x = right` for a positive semidefinite matrix. An unknown whose column is a
/// combination of the earlier ones gets 0.
pub(crate) fn solve(matrix: impl Fn(usize, usize) -> f64, right: &[f64]) -> Vec<f64> {
    coefficients(&factorise(matrix, right), right.len())
}

/// The Cholesky factor of the matrix, with `right` as one more column.
pub(crate) fn factorise(matrix: impl Fn(usize, usize) -> f64, right: &[f64]) -> Cholesky {
    let size = right.len();
    let diagonal = (0..size).map(|i| matrix(i, i)).chain([0.0]).collect();
    let mut cholesky = Cholesky::new(diagonal, PRECISION);
    for (i, &right) in right.iter().enumerate() {
        cholesky.advance((i..size).map(|j| matrix(i, j)).chain([right]));
    }
    cholesky
}

/// The sum of the products, as far as the shorter list goes.
#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    /// So many totals fill two of the widest vectors, so that no addition waits for the last.
    const TOTALS: usize = 16;
    let whole = a.len().min(b.len()) / TOTALS * TOTALS;
    let rest: f64 = a[whole..].iter().zip(&b[whole..]).map(|(a, b)| a * b).sum();
    if whole == 0 {
        return rest;
    }
    let mut totals = [0.0; TOTALS];
    for (a, b) in a[..whole].as_chunks::<TOTALS>().0.iter().zip(b.as_chunks::<TOTALS>().0) {
        for lane in 0..TOTALS {
            totals[lane] += a[lane] * b[lane];
        }
    }
    totals.iter().sum::<f64>() + rest
}

/// The regression of the column at `place` on all those before it, by back-substitution.
pub(crate) fn coefficients(cholesky: &Cholesky, place: usize) -> Vec<f64> {
    let mut coefficients = vec![0.0; place];
    for v in (0..place).rev().filter(|&v| cholesky.row(v)[v] > 0.0) {
        let row = cholesky.row(v);
        let explained: f64 = (v + 1..place).map(|u| row[u] * coefficients[u]).sum();
        coefficients[v] = (row[place] - explained) / row[v];
    }
    coefficients
}
