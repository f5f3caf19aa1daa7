//! One step of a dynamic network, as an ordinary network.

use super::Division;
use crate::problem::Role;
use crate::{Builder, Copies, DynamicNetwork, Error, Gaussian, Network, Regression};

/// A network that starts with the dynamic network's own variables, and goes on with the copies from
/// the slice before.
pub(super) struct Slice {
    pub(super) net: Network,
    /// By variable: the copy in the two slices whose distribution it has. The others only stand
    /// for something that is settled elsewhere, and add no factor.
    pub(super) patterns: Vec<Option<usize>>,
    /// By variable of the dynamic network: what stands for it in the step before, if anything does.
    pub(super) previous: Vec<Option<usize>>,
    pub(super) roles: Vec<Role>,
    /// What the stand-ins for observed Gaussians add to each log-likelihood.
    pub(super) log_excess: f64,
}

impl Slice {
    /// A sequence's first step has the constants' distributions, and no belief before it.
    pub(super) fn new(
        net: &DynamicNetwork,
        division: &Division,
        is_first: bool,
    ) -> Result<Self, Error> {
        let two = net.two_slices().network();
        let is_slice_zero = is_first && net.first_step() == 0;
        let mut builder = Network::builder();
        // By copy in the two slices: the variable that stands for it.
        let mut places = vec![usize::MAX; two.len()];
        let mut patterns = Vec::new();
        let mut previous = vec![None; net.len()];
        let mut roles = division.roles.clone();
        for variable in 0..net.len() {
            let (copy, is_defined) = match net.copies(variable) {
                Copies::Plate { first: Some(first), .. } if is_slice_zero => (first, true),
                Copies::Plate { later, .. } => (later, true),
                Copies::Constant(copy) => {
                    previous[variable] = Some(variable);
                    (copy, is_first)
                }
                Copies::Terminal(copy) => (copy, false),
            };
            places[copy] = builder.declare_like(two.name(copy), two, copy)?;
            let is_member = division.is_member(variable);
            patterns.push((is_defined && !is_member && !net.is_decision(variable)).then_some(copy));
            if is_member {
                roles[variable] = Role::Hidden;
            }
        }
        for variable in (0..net.len()).filter(|&v| !is_slice_zero && !division.is_member(v)) {
            let Copies::Plate { first: Some(first), .. } = net.copies(variable) else { continue };
            let is_lagged = !is_first && division.lagged.contains(&variable);
            if is_first || is_lagged || division.carried.contains(&variable) {
                places[first] = builder.declare_like(two.name(first), two, first)?;
                previous[variable] = Some(places[first]);
                patterns.push(is_first.then_some(first));
                roles.push(if is_lagged { Role::Given } else { Role::Hidden });
            }
        }

        let mut log_excess = 0.0;
        for (variable, &pattern) in patterns.iter().enumerate() {
            if let Some(pattern) = pattern {
                let parents = Vec::from_iter(two.parents(pattern).iter().map(|&copy| places[copy]));
                builder.cpd(variable, &parents, two.cpd(pattern).clone())?;
            } else {
                let log_density = define_flat(&mut builder, variable)?;
                log_excess += if roles[variable] == Role::Given { log_density } else { 0.0 };
            }
        }
        Ok(Self { net: builder.build()?, patterns, previous, roles, log_excess })
    }
}

/// Makes every value of `variable` as likely as any other. Returns the logarithm of a Gaussian's
/// density, and 0 for a discrete variable, whose table is never read.
fn define_flat(builder: &mut Builder, variable: usize) -> Result<f64, Error> {
    /// So large that no reading is far enough out to change the density.
    const VARIANCE: f64 = 1e200;
    if builder.is_discrete(variable) {
        builder.weights(variable, &[], vec![1.0; builder.state_counts()[variable]])?;
        return Ok(0.0);
    }
    let dimension = builder.dimension(variable);
    let mut covariance = vec![0.0; dimension * dimension];
    for variance in covariance.iter_mut().step_by(dimension + 1) {
        *variance = VARIANCE;
    }
    let flat = Regression { intercept: vec![0.0; dimension], weights: Vec::new(), covariance };
    let flat = Gaussian::new(&[], &[], [flat]).expect("a diagonal covariance is valid");
    let log_density = flat.log_peak(0);
    builder.cpd(variable, &[], flat)?;
    Ok(log_density)
}
