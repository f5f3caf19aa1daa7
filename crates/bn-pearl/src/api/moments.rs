//! The means and covariances in an answer, and the mixtures that they sum up.

use std::ops::Range;

use super::{Component, Mixture};
use crate::Variables;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Moments {
    /// By variable, if it is a target. Empty if none is.
    places: Vec<Option<Place>>,
    /// Each target's mean and then its covariance matrix.
    pub(crate) values: Vec<f64>,
    /// The mean of all the targets' components, and their covariance matrix.
    pub(super) joint: Option<(Vec<f64>, Vec<f64>)>,
    mixtures: Vec<Mixed>,
    /// Whether the mixtures behind the values are unknown.
    pub(super) is_summary: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Place {
    start: usize,
    dimension: usize,
    /// Which mixture has it, and where it starts in each component. A single Gaussian has none.
    mixture: Option<(usize, usize)>,
}

/// The components of some targets that are mixtures over the same discrete variables.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mixed {
    parents: Vec<usize>,
    sizes: Vec<usize>,
    pub(crate) targets: Vec<usize>,
    /// By combination of the parents' states.
    pub(crate) weights: Vec<f64>,
    /// For each combination in turn, each target's mean and covariance.
    components: Vec<f64>,
}

impl Mixed {
    pub(crate) fn new(
        variables: &Variables,
        parents: Vec<usize>,
        targets: Vec<usize>,
        components: Vec<f64>,
    ) -> Self {
        let sizes = parents.iter().map(|&parent| variables.state_counts()[parent]).collect();
        Self { parents, sizes, targets, weights: Vec::new(), components }
    }

    /// Each combination's weight and moments.
    pub(crate) fn components(&self) -> impl Iterator<Item = (f64, &[f64])> {
        let width = self.components.len() / self.weights.len();
        self.weights.iter().copied().zip(self.components.chunks(width))
    }

    fn states(&self, mut combination: usize) -> Vec<usize> {
        let mut states = vec![0; self.sizes.len()];
        for (state, size) in states.iter_mut().zip(&self.sizes).rev() {
            *state = combination % size;
            combination /= size;
        }
        states
    }
}

/// Adds a component of this `weight` to a mixture that weighs `so_far`. Both start with a mean of
/// `n` numbers and then its covariance matrix. Nothing is subtracted but means.
#[inline]
pub(crate) fn mix_in(
    mixture: &mut [f64],
    n: usize,
    so_far: &mut f64,
    weight: f64,
    component: &[f64],
) {
    if weight == 0.0 {
        return;
    }
    let total = *so_far + weight;
    let old = *so_far / total;
    let new = weight / total;
    *so_far = total;
    for i in 0..n {
        let apart = old * new * (component[i] - mixture[i]);
        for j in 0..n {
            let at = n + i * n + j;
            mixture[at] =
                old * mixture[at] + new * component[at] + apart * (component[j] - mixture[j]);
        }
    }
    for i in 0..n {
        mixture[i] = old * mixture[i] + new * component[i];
    }
}

impl Moments {
    pub(crate) fn zeros(variables: &Variables, targets: &[usize]) -> Self {
        let mut places = vec![None; if targets.is_empty() { 0 } else { variables.len() }];
        let mut start = 0;
        for &target in targets {
            let dimension = variables.dimension(target);
            places[target] = Some(Place { start, dimension, mixture: None });
            start += dimension + dimension * dimension;
        }
        Self { places, values: vec![0.0; start], ..Self::default() }
    }

    /// The same layout, with `values` that sum up unknown mixtures.
    pub(super) fn summary(&self, values: Vec<f64>) -> Self {
        Self { places: self.places.clone(), values, is_summary: true, ..Self::default() }
    }

    /// The places of a target's mean and covariance.
    #[inline]
    pub(crate) fn place(&self, variable: usize) -> Option<(Range<usize>, Range<usize>)> {
        let Place { start, dimension: n, .. } = (*self.places.get(variable)?)?;
        Some((start..start + n, start + n..start + n + n * n))
    }

    /// Does nothing unless `variable` is a target.
    pub(crate) fn set(
        &mut self,
        variable: usize,
        mean: impl Fn(usize) -> f64,
        covariance: impl Fn(usize, usize) -> f64,
    ) {
        let Some((means, covariances)) = self.place(variable) else { return };
        let n = means.len();
        for i in 0..n {
            // Adding 0 turns −0 into 0.
            self.values[means.start + i] = mean(i) + 0.0;
            for j in 0..n {
                self.values[covariances.start + i * n + j] = covariance(i, j) + 0.0;
            }
        }
    }

    /// Remembers the components of targets whose moments have been set.
    pub(crate) fn keep_mixture(&mut self, mixed: Mixed) {
        if mixed.parents.is_empty() {
            return;
        }
        let mut offset = 0;
        for &target in &mixed.targets {
            if let Some(place) = &mut self.places[target] {
                place.mixture = Some((self.mixtures.len(), offset));
                offset += place.dimension + place.dimension * place.dimension;
            }
        }
        self.mixtures.push(mixed);
    }

    /// Sets the joint of all `targets`, given the mean and covariance of the `hidden` ones, which are
    /// in the same order. The others are known, and have no covariance with anything.
    pub(crate) fn set_joint(&mut self, targets: &[usize], hidden: &[usize], moments: &[f64]) {
        let mut mean = Vec::new();
        // The place of each hidden component among all.
        let mut places = Vec::new();
        let mut hidden = hidden.iter().peekable();
        for target in targets {
            let start = mean.len();
            mean.extend_from_slice(&self.values[self.place(*target).unwrap_or_default().0]);
            if hidden.next_if_eq(&target).is_some() {
                places.extend(start..mean.len());
            }
        }
        let mut covariance = vec![0.0; mean.len() * mean.len()];
        let rows = moments[places.len()..].chunks(places.len().max(1));
        for (&i, row) in places.iter().zip(rows) {
            for (&j, x) in places.iter().zip(row) {
                covariance[i * mean.len() + j] = x + 0.0;
            }
        }
        self.joint = Some((mean, covariance));
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.values.iter().all(|x| x.is_finite())
    }

    /// A target's distribution, without the components that are impossible.
    pub(super) fn mixture(&self, variable: usize) -> Option<Mixture> {
        let Place { start, dimension: n, mixture } = (*self.places.get(variable)?)?;
        let component = |weight, states, moments: &[f64]| Component {
            weight,
            states,
            mean: moments[..n].iter().map(|x| x + 0.0).collect(),
            covariance: moments[n..n + n * n].iter().map(|x| x + 0.0).collect(),
        };
        let Some((index, offset)) = mixture else {
            let components = vec![component(1.0, Vec::new(), &self.values[start..])];
            return Some(Mixture { parents: Vec::new(), components });
        };
        let mixed = &self.mixtures[index];
        let mut components = Vec::new();
        for (combination, (weight, moments)) in mixed.components().enumerate() {
            if weight > 0.0 {
                components.push(component(weight, mixed.states(combination), &moments[offset..]));
            }
        }
        Some(Mixture { parents: mixed.parents.clone(), components })
    }
}
