//! What passes from one step to the next.
//!
//! A belief's weights are [packed](crate::problem::pack). So a state that a long run of findings
//! has made less probable than `f64` can hold is not lost, and later findings can bring it back.

use bn_cpd::Wide;
use bn_cpd::kernel::{Reduce, vectorised};

use crate::plan::{Joint, LANES, TRUSTED};
use crate::problem::{pack, unpack};
use crate::{Evidence, Variables};

/// Where a filter stands between two tables.
#[derive(Clone, Debug, Default)]
pub(crate) enum Carried {
    /// The next row starts a sequence.
    #[default]
    Nothing,
    Belief {
        /// The variables that it is over, ascending. The last changes fastest.
        variables: Vec<usize>,
        weights: Vec<f64>,
        /// The findings of the last row.
        last: Evidence,
    },
    /// A step of this sequence was impossible.
    Impossible,
}

impl Carried {
    /// The findings of the row before, if the sequence goes on.
    pub(crate) fn last(&self) -> Option<&Evidence> {
        if let Self::Belief { last, .. } = self { Some(last) } else { None }
    }

    /// Writes the belief over `wanted`, which may also have variables that the last row observed.
    pub(super) fn write(&self, net: &Variables, wanted: &[usize], out: &mut [f64]) {
        let Self::Belief { variables, weights, last } = self else { return };
        if variables == wanted {
            out[..weights.len()].copy_from_slice(weights);
            return;
        }
        out.fill(0.0);
        let sizes = net.state_counts();
        for (mut entry, &weight) in weights.iter().enumerate() {
            let mut place = 0;
            let mut stride = 1;
            for &variable in wanted.iter().rev() {
                let mut state = last.get(variable).unwrap_or(0);
                if variables.contains(&variable) {
                    state = entry % sizes[variable];
                    entry /= sizes[variable];
                }
                place += state * stride;
                stride *= sizes[variable];
            }
            out[place] = weight;
        }
    }
}

/// Divides a posterior by its packed `priors`. Where a prior is zero, so is the posterior.
pub(super) fn divide(joint: &mut Joint, priors: &[f64]) {
    match joint {
        // A prior that is packed as a logarithm would have made the joint wide.
        Joint::Plain(weights) => vectorised(
            #[inline(always)]
            || {
                for (weight, &prior) in weights.iter_mut().zip(priors) {
                    *weight /= if prior == 0.0 { 1.0 } else { prior };
                }
            },
        ),
        Joint::Wide(weights) => {
            for (weight, &prior) in weights.iter_mut().zip(priors) {
                if prior != 0.0 {
                    *weight *= unpack(prior).reciprocal();
                }
            }
        }
    }
}

/// Packs the weights, divided by their sum or by the largest.
pub(super) fn normalise(joint: &Joint, reduce: Reduce, out: &mut [f64]) {
    match (joint, reduce) {
        (Joint::Plain(weights), Reduce::Sum) => normalise_plain(weights, |a, b| a + b, out),
        (Joint::Plain(weights), Reduce::Max) => {
            normalise_plain(weights, |a, b| if a > b { a } else { b }, out);
        }
        (Joint::Wide(weights), _) => normalise_wide(weights, reduce, out),
    }
}

fn normalise_plain(weights: &[f64], combine: impl Fn(f64, f64) -> f64, out: &mut [f64]) {
    vectorised(
        #[inline(always)]
        || {
            let total = total(weights, combine);
            for (share, weight) in out.iter_mut().zip(weights) {
                *share = weight / total;
            }
        },
    );
}

fn normalise_wide(weights: &[Wide], reduce: Reduce, out: &mut [f64]) {
    /// A smaller share may have lost digits.
    const LEAST_PLAIN: f64 = 1e-300;
    let total = match reduce {
        Reduce::Sum => weights.iter().copied().sum(),
        Reduce::Max => weights.iter().fold(Wide::ZERO, |a, &b| if b > a { b } else { a }),
    };
    let scale = total.reciprocal();
    for (packed, &weight) in out.iter_mut().zip(weights) {
        *packed = weight.ratio(total);
        if *packed < LEAST_PLAIN && !weight.is_zero() {
            *packed = pack((weight * scale).ln());
        }
    }
}

/// Writes the products of two lists of packed weights, unless `f64` would lose one that matters.
pub(super) fn multiply(a: &[f64], b: &[f64], products: &mut Vec<f64>) -> bool {
    products.resize(a.len(), 0.0);
    vectorised(
        #[inline(always)]
        || {
            for ((product, &a), &b) in products.iter_mut().zip(a).zip(b) {
                *product = if (a < 0.0) | (b < 0.0) { 0.0 } else { a * b };
            }
            total(products, |a, b| a + b) > TRUSTED
        },
    )
}

/// Writes the `marginal` of the slowest variable of a `joint`, and returns the joint of the others.
pub(super) fn sum_out_first<'j>(joint: &'j mut [f64], marginal: &mut [f64]) -> &'j mut [f64] {
    let (first, others) = joint.split_at_mut(joint.len() / marginal.len());
    marginal[0] = total(first, |a, b| a + b);
    for (weight, block) in marginal[1..].iter_mut().zip(others.chunks(first.len())) {
        *weight = total(block, |a, b| a + b);
        for (sum, term) in first.iter_mut().zip(block) {
            *sum += term;
        }
    }
    let total: f64 = marginal.iter().sum();
    for weight in marginal {
        *weight /= total;
    }
    first
}

/// Combines weights that are not negative, in an order that suits vectors.
#[inline(always)]
fn total(weights: &[f64], combine: impl Fn(f64, f64) -> f64) -> f64 {
    let (tiles, rest) = weights.as_chunks::<LANES>();
    let mut totals = [0.0; LANES];
    for tile in tiles {
        for lane in 0..LANES {
            totals[lane] = combine(totals[lane], tile[lane]);
        }
    }
    let used = if tiles.is_empty() { 0 } else { LANES };
    totals[..used].iter().chain(rest).fold(0.0, |a, &b| combine(a, b))
}
