//! Least squares from centred sums of products.

use bn_net::{Gaussian, Regression};

/// The moments of a family's continuous members, parents first.
///
/// Products are taken about the mean and merged as in Chan, Golub and LeVeque (1979), so a large
/// offset costs no precision.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Scatter {
    pub(super) count: f64,
    mean: Vec<f64>,
    /// A square matrix, of which the lower triangle is used.
    products: Vec<f64>,
}

impl Scatter {
    pub(super) fn new(width: usize) -> Self {
        Self { count: 0.0, mean: vec![0.0; width], products: vec![0.0; width * width] }
    }

    pub(super) fn width(&self) -> usize {
        self.mean.len()
    }

    pub(super) fn has_width(&self, width: usize) -> bool {
        self.mean.len() == width && self.products.len() == width * width
    }

    pub(super) fn is_finite(&self) -> bool {
        self.mean.iter().chain(&self.products).all(|x| x.is_finite())
    }

    /// Adds `count` rows at `point`.
    pub(super) fn add(&mut self, point: &[f64], count: f64) {
        let (width, share) = (self.width(), count / (self.count + count));
        let weight = self.count * share;
        for (i, row) in self.products.chunks_exact_mut(width).enumerate() {
            let scaled = weight * (point[i] - self.mean[i]);
            for ((product, x), mean) in row[..=i].iter_mut().zip(point).zip(&self.mean) {
                *product += scaled * (x - mean);
            }
        }
        self.mean.iter_mut().zip(point).for_each(|(mean, x)| *mean += share * (x - *mean));
        self.count += count;
    }

    /// Adds the covariance of components `i` ≥ `j` of a point that is not known for certain.
    pub(super) fn spread(&mut self, i: usize, j: usize, covariance: f64) {
        self.products[i * self.mean.len() + j] += covariance;
    }

    pub(super) fn merge(&mut self, other: &Self) {
        if other.count > 0.0 {
            self.add(&other.mean, other.count);
            self.products.iter_mut().zip(&other.products).for_each(|(to, from)| *to += from);
        }
    }

    /// The regression of the last `n` components on the others, or else the first component that
    /// those before it determine.
    pub(super) fn regress(&self, n: usize) -> Result<Regression, usize> {
        let (width, inputs) = (self.width(), self.width() - n);
        let mut root = self.products.clone();
        cholesky(&mut root, width)?;
        let at = |i: usize, j: usize| root[i * width + j];
        let (mut intercept, mut weights, mut covariance) = (Vec::new(), Vec::new(), Vec::new());
        for i in inputs..width {
            let mut row = root[i * width..][..inputs].to_vec();
            solve_transposed(&root, width, &mut row);
            intercept.push(self.mean[i] - dot(&row, &self.mean));
            weights.extend(row);
            let product = |j: usize| (inputs..=i.min(j)).map(|k| at(i, k) * at(j, k)).sum::<f64>();
            covariance.extend((inputs..width).map(|j| product(j) / self.count));
        }
        Ok(Regression { intercept, weights, covariance })
    }

    /// The log-density of these rows under one of the regressions of `gaussian`.
    pub(super) fn log_likelihood(&self, gaussian: &Gaussian, regression: usize) -> f64 {
        let (width, noise) = (self.width(), Whitened::new(gaussian, regression));
        let mut squares = 0.0;
        for (row, offset) in noise.rows() {
            squares += self.count * (dot(row, &self.mean) - offset).powi(2);
            for (i, products) in self.products.chunks_exact(width).enumerate() {
                squares += row[i] * (2.0 * dot(&row[..i], products) + row[i] * products[i]);
            }
        }
        self.count * noise.log_scale - squares / 2.0
    }
}

/// A regression as independent standard normals, each `row · family − offset`.
pub(super) struct Whitened {
    rows: Vec<(Vec<f64>, f64)>,
    /// The log-density where they are all 0.
    pub(super) log_scale: f64,
}

impl Whitened {
    pub(super) fn new(gaussian: &Gaussian, regression: usize) -> Self {
        let Regression { intercept, weights, .. } = &gaussian.regressions()[regression];
        let (n, root) = (intercept.len(), gaussian.cholesky(regression));
        let (inputs, mut log_scale) = (weights.len() / n, 0.0);
        let mut rows: Vec<(Vec<f64>, f64)> = Vec::new();
        for (i, root) in root.chunks_exact(n).enumerate() {
            let mut row = Vec::from_iter(weights[i * inputs..][..inputs].iter().map(|w| -w));
            row.extend((0..n).map(|j| f64::from(i == j)));
            let mut offset = intercept[i];
            for ((earlier, earlier_offset), factor) in rows.iter().zip(root) {
                row.iter_mut().zip(earlier).for_each(|(x, y)| *x -= factor * y);
                offset -= factor * earlier_offset;
            }
            row.iter_mut().for_each(|x| *x /= root[i]);
            rows.push((row, offset / root[i]));
            log_scale -= root[i].ln() + std::f64::consts::TAU.ln() / 2.0;
        }
        Self { rows, log_scale }
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = (&[f64], f64)> {
        self.rows.iter().map(|(row, offset)| (&row[..], *offset))
    }
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Replaces a lower triangle by its Cholesky factor L, or gives the first row that depends on
/// those before it.
pub(super) fn cholesky(matrix: &mut [f64], n: usize) -> Result<(), usize> {
    /// A smaller share of a diagonal entry may be rounding alone.
    const LEAST_SHARE: f64 = 1e-13;
    for (i, j) in (0..n).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let entry = matrix[i * n + j];
        let rest = entry - dot(&matrix[i * n..][..j], &matrix[j * n..][..j]);
        matrix[i * n + j] = match i == j {
            false => rest / matrix[j * n + j],
            true if rest > LEAST_SHARE * entry => rest.sqrt(),
            true => return Err(i),
        };
    }
    Ok(())
}

/// Replaces `x` by L⁻¹x, for a factor with rows of length `n`.
pub(super) fn solve(root: &[f64], n: usize, x: &mut [f64]) {
    for i in 0..x.len() {
        x[i] = (x[i] - dot(&root[i * n..], &x[..i])) / root[i * n + i];
    }
}

/// Replaces `x` by L⁻ᵀx, for the leading rows of a factor with rows of length `n`.
pub(super) fn solve_transposed(root: &[f64], n: usize, x: &mut [f64]) {
    for i in (0..x.len()).rev() {
        x[i] /= root[i * n + i];
        let solved = x[i];
        x[..i].iter_mut().zip(&root[i * n..]).for_each(|(x, entry)| *x -= entry * solved);
    }
}
