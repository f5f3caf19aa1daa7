//! Least squares that never forms sums of squares.

use bn_net::{Gaussian, Regression};

use crate::regression::dot;

/// The moments of a family's continuous members, parents first.
///
/// The sums of products about the mean are held as UᵀDU, with U unit upper triangular and D
/// diagonal, and rows enter by Gentleman's rotations (1973). D then holds what each component's
/// regression on the earlier ones leaves unexplained, and nothing was subtracted to find it. Means
/// merge as in Chan, Golub and LeVeque (1979). So neither a large offset nor a widely spread parent
/// costs precision.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "Stored", into = "Stored"))]
pub(super) struct Scatter {
    pub(super) count: f64,
    mean: Vec<f64>,
    /// A square matrix, with D on its diagonal and U above it.
    root: Vec<f64>,
}

/// A residual's spread below this share of the numbers' size may be rounding alone.
const ROUNDING: f64 = 1e-13;

/// A row of a few numbers, without allocating.
pub(super) type Row = smallvec::SmallVec<[f64; 16]>;

impl Scatter {
    pub(super) fn new(width: usize) -> Self {
        Self { count: 0.0, mean: vec![0.0; width], root: vec![0.0; width * width] }
    }

    pub(super) fn width(&self) -> usize {
        self.mean.len()
    }

    pub(super) fn has_width(&self, width: usize) -> bool {
        self.mean.len() == width && self.root.len() == width * width
    }

    pub(super) fn is_finite(&self) -> bool {
        self.mean.iter().chain(&self.root).all(|x| x.is_finite())
    }

    /// Adds `count` rows at `point`.
    pub(super) fn add(&mut self, point: &[f64], count: f64) {
        let share = count / (self.count + count);
        let mut deviation: Row = point.iter().zip(&self.mean).map(|(x, mean)| x - mean).collect();
        for (mean, deviation) in self.mean.iter_mut().zip(&deviation) {
            *mean += share * deviation;
        }
        self.spread(&mut deviation, self.count * share);
        self.count += count;
    }

    /// Adds `weight` times the products of `row` with itself. It uses `row` up.
    pub(super) fn spread(&mut self, row: &mut [f64], mut weight: f64) {
        let width = self.width();
        for (i, own) in self.root.chunks_exact_mut(width).enumerate() {
            let x = row[i];
            let added = weight * x * x;
            if added == 0.0 {
                continue;
            }
            let total = own[i] + added;
            let kept = own[i] / total;
            let taken = weight * x / total;
            own[i] = total;
            weight *= kept;
            for (slope, rest) in own[i + 1..].iter_mut().zip(&mut row[i + 1..]) {
                let before = *rest;
                *rest -= x * *slope;
                *slope = kept * *slope + taken * before;
            }
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        if other.count > 0.0 {
            self.add(&other.mean, other.count);
            for i in 0..self.width() {
                let mut row: Row = (0..self.width()).map(|j| other.upper(i, j)).collect();
                self.spread(&mut row, other.diagonal(i));
            }
        }
    }

    /// Some scatters of one width as one. There is at least one.
    pub(super) fn merged(parts: &[Self]) -> Self {
        let mut all = Self::new(parts[0].width());
        for part in parts {
            all.merge(part);
        }
        all
    }

    /// The moments of some of the components.
    pub(super) fn keeping(&self, components: &[usize]) -> Self {
        let mut kept = Self::new(components.len());
        kept.count = self.count;
        kept.mean = components.iter().map(|&j| self.mean[j]).collect();
        for i in 0..self.width() {
            let mut row: Row = components.iter().map(|&j| self.upper(i, j)).collect();
            kept.spread(&mut row, self.diagonal(i));
        }
        kept
    }

    pub(super) fn mean(&self) -> &[f64] {
        &self.mean
    }

    fn diagonal(&self, i: usize) -> f64 {
        self.root[i * self.width() + i]
    }

    fn upper(&self, i: usize, j: usize) -> f64 {
        if i < j { self.root[i * self.width() + j] } else { f64::from(i == j) }
    }

    /// The sum of products of components `i` and `j`, less what the first `given` ones explain.
    fn product(&self, i: usize, j: usize, given: usize) -> f64 {
        (given..=i.min(j)).map(|k| self.diagonal(k) * (self.upper(k, i) * self.upper(k, j))).sum()
    }

    /// The regression of the last `n` components on the others, or else the first component that
    /// those before it determine.
    pub(super) fn regress(&self, n: usize) -> Result<Regression, usize> {
        match self.first_determined() {
            Some(component) => Err(component),
            None => Ok(self.least_squares(n)),
        }
    }

    /// The regression of the last component on those others that vary on their own. If they
    /// determine it, it gets `least_variance`.
    pub(super) fn regress_degenerate(&self, least_variance: f64) -> Regression {
        let mut components = Vec::from_iter(0..self.width());
        let mut kept = self.clone();
        while let Some(input) = kept.first_determined().filter(|&at| at + 1 < components.len()) {
            components.remove(input);
            kept = self.keeping(&components);
        }
        let mut regression = kept.least_squares(1);
        let mut weights = vec![0.0; self.width() - 1];
        for (&input, &weight) in components.iter().zip(&regression.weights) {
            weights[input] = weight;
        }
        if kept.first_determined().is_some() {
            regression.covariance[0] = least_variance;
        }
        Regression { weights, ..regression }
    }

    fn first_determined(&self) -> Option<usize> {
        (0..self.width()).find(|&i| {
            let size = self.product(i, i, 0).sqrt() + self.count.sqrt() * self.mean[i].abs();
            self.diagonal(i).sqrt() <= ROUNDING * size
        })
    }

    fn least_squares(&self, n: usize) -> Regression {
        let width = self.width();
        let inputs = width - n;
        let mut regression =
            Regression { intercept: Vec::new(), weights: Vec::new(), covariance: Vec::new() };
        for output in inputs..width {
            let mut weights = vec![0.0; inputs];
            for i in (0..inputs).rev() {
                let later: f64 = (i + 1..inputs).map(|j| self.upper(i, j) * weights[j]).sum();
                weights[i] = self.upper(i, output) - later;
            }
            regression.intercept.push(self.mean[output] - dot(&weights, &self.mean));
            regression.weights.extend(weights);
            for other in inputs..width {
                regression.covariance.push(self.product(output, other, inputs) / self.count);
            }
        }
        regression
    }

    /// The log-density of these rows under one of the regressions of `gaussian`.
    pub(super) fn log_likelihood(&self, gaussian: &Gaussian, regression: usize) -> f64 {
        let (inputs, own) = self.mean.split_at(self.width() - gaussian.dimension());
        let mut total = self.count * gaussian.log_density(regression, inputs, own);
        // Each row of the root is a deviation from the mean, and costs what the same step away from
        // the regression's intercept would.
        let Regression { weights, covariance, .. } = gaussian.regressions()[regression].clone();
        let centred = Regression { intercept: vec![0.0; own.len()], weights, covariance };
        let centred = Gaussian::new(gaussian.parent_dimensions(), &[], [centred]);
        let centred = centred.expect("it has the numbers of a valid regression");
        for i in 0..self.width() {
            let length = self.diagonal(i).sqrt();
            let step: Row = (0..self.width()).map(|j| length * self.upper(i, j)).collect();
            let (inputs, own) = step.split_at(inputs.len());
            total += centred.log_density(0, inputs, own) - centred.log_peak(0);
        }
        total
    }
}

/// The serialised form of a [`Scatter`].
#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(rename = "Scatter")]
struct Stored {
    count: f64,
    mean: Vec<f64>,
    /// A square matrix whose lower triangle has the sums of products, and then the root. The first
    /// version of this form lacks the root.
    products: Vec<f64>,
}

#[cfg(feature = "serde")]
impl From<Scatter> for Stored {
    fn from(scatter: Scatter) -> Self {
        let width = scatter.width();
        let cells = 0..width * width;
        let mut products =
            Vec::from_iter(cells.map(|at| scatter.product(at / width, at % width, 0)));
        products.extend(scatter.root);
        Self { count: scatter.count, mean: scatter.mean, products }
    }
}

#[cfg(feature = "serde")]
impl From<Stored> for Scatter {
    fn from(Stored { count, mean, mut products }: Stored) -> Self {
        let width = mean.len();
        if products.len() != width.saturating_mul(width) {
            let root = products.split_off(products.len() / 2);
            return Self { count, mean, root };
        }
        let mut scatter = Self { count, mean, root: vec![0.0; products.len()] };
        for i in 0..width {
            // Row i of the root is still zero, so the product is what the rows above explain.
            let rest = |j: usize| products[j * width + i] - scatter.product(i, j, 0);
            let row = Vec::from_iter((i..width).map(rest));
            if row[0] > ROUNDING * products[i * width + i] {
                let own = &mut scatter.root[i * width + i..][..row.len()];
                own.iter_mut().zip(&row).for_each(|(slope, product)| *slope = product / row[0]);
                own[0] = row[0];
            }
        }
        scatter
    }
}

/// Twice as many points as `columns`, back to back, that have the mean and covariance of some
/// weighted `rows` when they weigh the same. Along each row of the root, two lie opposite.
#[doc(hidden)]
pub fn stand_ins(columns: &[&[f64]], weights: &[f64], rows: &[usize]) -> Vec<f64> {
    let width = columns.len();
    let mut points = Vec::new();
    if width == 0 {
        return points;
    }
    let mut scatter = Scatter::new(width);
    for &row in rows {
        scatter.add(&Row::from_iter(columns.iter().map(|column| column[row])), weights[row]);
    }
    for i in 0..width {
        let length = (scatter.diagonal(i) / scatter.count * width as f64).sqrt();
        for step in [length, -length] {
            points.extend((0..width).map(|j| scatter.mean[j] + step * scatter.upper(i, j)));
        }
    }
    points
}
