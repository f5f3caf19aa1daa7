//! Where EM starts.
//!
//! Numbers that the template brings are kept, so that hidden states keep their meaning. Uniform
//! tables and placeholders start from the cells that are present.

use bn_net::{Cpd, Gaussian, Network, Regression};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::clusters::Clusters;
use super::experiments::standard_normal;
use super::prior::{Prior, Pseudocounts, is_placeholder, is_uniform, probabilities};
use super::rows::family;
use super::survey::Survey;
use super::template::{gaussian_like, refill, table_like};
use super::{Error, Options};

/// The most imaginary cases that chance adds to a cell, to tell hidden states apart.
const RANDOM_CASES: f64 = 8.0;

/// What a zero starts as when the data contradict it: small enough to leave the meaning alone.
pub(super) const UNLIKELY: f64 = 1e-3;

/// `fitted`, with its `hidden` variables marked. One is anchored if `template` had numbers that
/// tell its states apart, and they did not come from an earlier fit of a bare graph.
pub(super) fn with_hidden(
    fitted: &Network,
    template: &Network,
    hidden: impl Iterator<Item = usize>,
) -> Result<Network, Error> {
    let mut anchored = Vec::new();
    let mut arbitrary = Vec::new();
    for v in hidden {
        if !template.is_arbitrary(v) && children_tell_apart(template, v)? {
            anchored.push(v);
        } else {
            arbitrary.push(v);
        }
    }
    let network = super::annotated(fitted, |net| {
        anchored.iter().try_for_each(|&v| net.set_anchored(v))?;
        arbitrary.iter().try_for_each(|&v| net.set_hidden(v))
    })?;
    Ok(network)
}

/// The starting network. No probability that the template brings starts below `least`.
pub(super) fn start(data: &Survey, options: &Options, least: f64) -> Result<Network, Error> {
    let net = &data.template;
    let mut present = data.present.clone();
    // EM cannot part states that start alike, so chance must.
    let mut is_symmetric = vec![false; net.len()];
    for v in (0..net.len()).filter(|&v| data.is_hidden(v)) {
        is_symmetric[v] = !children_tell_apart(net, v)?;
    }
    // A zero would stay for ever, and could make a row impossible.
    let smoothing = Pseudocounts::new(net, Prior::Flat, options.pseudocount.max(1.0))?;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(options.seed);
    let clusters = Clusters::new(data, &is_symmetric, &mut rng);
    refill(net, |v| {
        let needs_chance = family(net, v).any(|member| is_symmetric[member]);
        if let Some(gaussian) = net.gaussian(v) {
            if !is_placeholder(gaussian) && !net.parents(v).iter().any(|&p| is_symmetric[p]) {
                return Ok(net.cpd(v).clone());
            }
            return match present.estimate(net, v, &smoothing, &mut Vec::new()) {
                Err(Error::FewRows { .. }) if family(net, v).any(|m| data.is_hidden(m)) => {
                    guess(data, v, gaussian, &clusters, &mut rng)
                }
                estimate => estimate,
            };
        }
        let mut given = probabilities(net, v)?;
        if is_uniform(&given) {
            if needs_chance && !clusters.has(v) {
                for count in &mut present.family_mut(v).counts {
                    *count += rng.random_range(0.0..RANDOM_CASES);
                }
            }
            return present.estimate(net, v, &smoothing, &mut Vec::new());
        }
        for probability in &mut given {
            *probability = probability.max(least);
            if needs_chance {
                *probability *= rng.random_range(0.5..1.0);
            }
        }
        table_like(net, v, given)
    })
}

/// Whether the distributions of its children differ between any two values of `hidden`.
fn children_tell_apart(net: &Network, hidden: usize) -> Result<bool, Error> {
    let children = net.dag().children(hidden);
    if net.gaussian(hidden).is_some() {
        let mut gaussians = children.iter().filter_map(|&child| net.gaussian(child));
        return Ok(gaussians.any(|gaussian| !is_placeholder(gaussian)));
    }
    // By state: every number that applies in that state.
    let mut numbers = vec![Vec::new(); net.state_counts()[hidden]];
    for &child in children {
        let rows: Vec<Vec<f64>> = match net.gaussian(child) {
            Some(gaussian) => gaussian.regressions().iter().map(parameters).collect(),
            None => {
                let table = probabilities(net, child)?;
                table.chunks(net.state_counts()[child]).map(Vec::from).collect()
            }
        };
        let later_parents = net.parents(child).iter().rev().take_while(|&&p| p != hidden);
        let run: usize = later_parents.map(|&p| net.state_counts()[p].max(1)).product();
        for (index, row) in rows.iter().enumerate() {
            let state = index / run % numbers.len();
            numbers[state].extend(row.iter().map(|number| number.to_bits()));
        }
    }
    numbers.sort_unstable();
    Ok(numbers.windows(2).all(|pair| pair[0] != pair[1]))
}

fn parameters(regression: &Regression) -> Vec<f64> {
    [&regression.intercept[..], &regression.weights, &regression.covariance].concat()
}

/// A start for a Gaussian whose family is never whole: its own mean and variance, and some
/// dependence on its hidden parents, which start as standard normals or as clusters.
fn guess(
    data: &Survey,
    v: usize,
    shape: &Gaussian,
    clusters: &Clusters,
    rng: &mut Xoshiro256PlusPlus,
) -> Result<Cpd, Error> {
    let net = &data.template;
    let n = shape.dimension();
    let own = &data.spreads[v];
    let mut start = if data.is_hidden(v) {
        standard_normal(n)
    } else {
        own.regress(n).map_err(|_| Error::NoVariance(net.name(v).into()))?
    };
    for deviation in start.covariance.iter().step_by(n + 1).map(|variance| variance.sqrt()) {
        for &parent in net.parents(v) {
            let scale = if data.is_hidden(parent) { deviation } else { 0.0 };
            for _ in 0..net.dimension(parent) {
                start.weights.push(scale * rng.random_range(0.5..1.0));
            }
        }
    }
    let mut regressions = vec![start; shape.regressions().len()];
    clusters.separate(net, v, &mut regressions);
    gaussian_like(net, v, shape, regressions)
}
