//! How strongly each parent bears on its child.

use super::about;
use crate::{
    Absent, Beliefs, Cpd, Discrete, Error, Evidence, Gaussian, Mixture, Network, NoisyMax, Options,
    Query, Table,
};

/// An arc's strength: the most that a change of the parent alone can change the probability of any
/// event about the child, whatever the other parents are. That is the greatest total variation
/// distance, or Dobrushin's influence coefficient. Findings play no part.
///
/// A Gaussian parent has no extremes, so it moves from one prior standard deviation below its mean
/// to one above, and otherwise stands at that mean. A vector counts by its strongest component.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ArcStrength {
    /// The arc's tail.
    pub parent: usize,
    /// Its head.
    pub child: usize,
    /// From 0, if the child ignores the parent, to 1, if the parent can decide it. It is missing if
    /// the other parents have too many combinations to try.
    pub strength: Option<f64>,
}

impl ArcStrength {
    /// Every arc of a network, child by child.
    pub fn all(net: &Network, options: &Options) -> Result<Vec<Self>, Error> {
        let inputs = net.continuous().iter().flat_map(|&child| net.continuous_parents(child));
        let inputs = Vec::from_iter(inputs);
        let mut prior = None;
        if !inputs.is_empty() {
            prior = Some(net.query_with(&Evidence::new(), &about(&inputs, options))?);
        }
        let mut arcs = Vec::new();
        for child in 0..net.len() {
            options.interrupt.check()?;
            let parents = net.parents(child);
            let strengths = match net.cpd(child) {
                Cpd::Gaussian(gaussian) => of_gaussian(net, child, gaussian, prior.as_ref()),
                Cpd::NoisyMax(gate) => of_gate(gate),
                cpd => cpd.to_table().map_or(vec![None; parents.len()], |table| of_table(&table)),
            };
            for (&parent, strength) in parents.iter().zip(strengths) {
                arcs.push(Self { parent, child, strength });
            }
        }
        Ok(arcs)
    }
}

fn total_variation(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>() / 2.0
}

/// The greatest `distance` between two rows that differ only in the state of one `parent`.
fn greatest(shape: &[usize], parent: usize, distance: impl Fn(usize, usize) -> f64) -> f64 {
    let stride: usize = shape[parent + 1..].iter().product();
    let mut most: f64 = 0.0;
    for row in 0..shape.iter().product() {
        for earlier in 1..=row / stride % shape[parent] {
            most = most.max(distance(row, row - earlier * stride));
        }
        if most >= 1.0 {
            return 1.0;
        }
    }
    most
}

fn of_table(table: &Table) -> Vec<Option<f64>> {
    let row = |index: usize| &table.values()[index * table.states()..][..table.states()];
    let shape = table.parent_states();
    let distance = |a, b| total_variation(row(a), row(b));
    (0..shape.len()).map(|parent| Some(greatest(shape, parent, distance))).collect()
}

/// A gate's cumulative distribution is the product of its causes'. Another cause can only mask a
/// parent, so the others need be tried in their weakest states alone.
fn of_gate(gate: &NoisyMax) -> Vec<Option<f64>> {
    /// A parent nearly always has one weakest state, and then there is one combination.
    const MOST_COMBINATIONS: f64 = 4096.0;
    let rows = |cause: &[f64]| {
        Vec::from_iter(cause.chunks(gate.states()).map(|row| cumulative(row, gate.absent())))
    };
    let causes = Vec::from_iter(gate.causes().map(rows));
    let mut masks = Vec::from_iter(causes.iter().map(|rows| weakest(rows)).enumerate());
    masks.retain(|(_, rows)| rows.iter().any(|row| row[0] < 1.0));
    let mut strengths = Vec::new();
    for (parent, rows) in causes.iter().enumerate() {
        let others = masks.iter().filter(|(other, _)| *other != parent).map(|(_, rows)| rows);
        if others.clone().map(|rows| rows.len() as f64).product::<f64>() > MOST_COMBINATIONS {
            strengths.push(None);
            continue;
        }
        let mut backgrounds = vec![cumulative(gate.leak(), gate.absent())];
        for mask in others {
            let with_mask = |before| mask.iter().map(move |row| product(before, row));
            backgrounds = backgrounds.iter().map(Vec::as_slice).flat_map(with_mask).collect();
        }
        let mut most: f64 = 0.0;
        for background in &backgrounds {
            let outcomes = Vec::from_iter(rows.iter().map(|row| steps(product(background, row))));
            let distance = |a: usize, b: usize| total_variation(&outcomes[a], &outcomes[b]);
            most = most.max(greatest(&[rows.len()], 0, distance));
        }
        strengths.push(Some(most));
    }
    strengths
}

/// The probability of each grade or a weaker one, from the weakest up.
fn cumulative(row: &[f64], absent: Absent) -> Vec<f64> {
    let mut sums = row.to_vec();
    if absent == Absent::Last {
        sums.reverse();
    }
    for grade in 1..sums.len() {
        sums[grade] += sums[grade - 1];
    }
    sums
}

/// The inverse of [`cumulative`].
fn steps(mut sums: Vec<f64>) -> Vec<f64> {
    for grade in (1..sums.len()).rev() {
        sums[grade] -= sums[grade - 1];
    }
    sums
}

fn product(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

/// The cumulative distributions that are not another of them with a further cause added.
fn weakest(rows: &[Vec<f64>]) -> Vec<&[f64]> {
    // That is so if the ratio of the two never falls, and so is itself a cumulative distribution.
    let adds_to = |strong: &[f64], weak: &[f64]| {
        (1..weak.len()).all(|grade| {
            let is_covered = weak[grade - 1] > 0.0 || strong[grade - 1] == 0.0;
            is_covered && strong[grade - 1] * weak[grade] <= strong[grade] * weak[grade - 1]
        })
    };
    let mut kept: Vec<&[f64]> = Vec::new();
    for row in rows {
        if !kept.iter().any(|weak| adds_to(row, weak)) {
            kept.retain(|strong| !adds_to(strong, row));
            kept.push(row);
        }
    }
    kept
}

/// `prior` has the moments of the continuous parents, if there are any.
fn of_gaussian(
    net: &Network,
    child: usize,
    gaussian: &Gaussian,
    prior: Option<&Beliefs>,
) -> Vec<Option<f64>> {
    let mut means = Vec::new();
    let mut deviations = Vec::new();
    for parent in net.continuous_parents(child) {
        means.extend(prior.and_then(|prior| prior.mean(parent)).unwrap_or_default());
        let covariance = prior.and_then(|prior| prior.covariance(parent)).unwrap_or_default();
        deviations.extend(covariance.iter().step_by(net.dimension(parent) + 1).map(|v| v.sqrt()));
    }
    let dimension = gaussian.dimension();
    let normal = |row: usize, component: usize| {
        let regression = &gaussian.regressions()[row];
        let deviation = regression.covariance[component * (dimension + 1)].sqrt();
        Normal { mean: regression.mean(component, &means), deviation }
    };
    let between_rows = |a: usize, b: usize| {
        (0..dimension).map(|at| normal(a, at).distance(normal(b, at))).fold(0.0, f64::max)
    };
    let along_input = |input: usize| {
        let mut most: f64 = 0.0;
        for (row, regression) in gaussian.regressions().iter().enumerate() {
            for component in 0..dimension {
                let weight = regression.weights[component * means.len() + input];
                let low = Normal { mean: 0.0, ..normal(row, component) };
                most = most
                    .max(low.distance(Normal { mean: 2.0 * weight * deviations[input], ..low }));
            }
        }
        most
    };
    let mut strengths = Vec::new();
    let mut discrete_parents = 0;
    let mut inputs = 0;
    for &parent in net.parents(child) {
        if net.is_discrete(parent) {
            strengths.push(Some(greatest(
                gaussian.parent_states(),
                discrete_parents,
                between_rows,
            )));
            discrete_parents += 1;
        } else {
            let own = inputs..inputs + net.dimension(parent);
            inputs = own.end;
            strengths.push(Some(own.map(along_input).fold(0.0, f64::max)));
        }
    }
    strengths
}

#[derive(Clone, Copy)]
struct Normal {
    mean: f64,
    deviation: f64,
}

impl Normal {
    /// The total variation distance: how much more of the narrower one lies where it is the denser.
    fn distance(self, other: Self) -> f64 {
        if other.deviation > self.deviation {
            return other.distance(self);
        }
        // In units in which the narrower is the standard normal, the wider is N(shift, ratio²).
        let shift = (self.mean - other.mean).abs() / other.deviation;
        let ratio = self.deviation / other.deviation;
        let standard = Mixture::standard_normal();
        let below = |x: f64| standard.cdf(0, x);
        if ratio == 1.0 {
            return 1.0 - 2.0 * below(-shift / 2.0);
        }
        // The densities cross where a x² + 2 shift x = c.
        let a = ratio * ratio - 1.0;
        let c = shift * shift + 2.0 * ratio * ratio * ratio.ln();
        let root = shift + (shift * shift + a * c).sqrt();
        if !root.is_finite() {
            return 1.0;
        }
        let [from, to] = [-root / a, c / root];
        let wider = below((to - shift) / ratio) - below((from - shift) / ratio);
        (below(to) - below(from) - wider).clamp(0.0, 1.0)
    }
}
