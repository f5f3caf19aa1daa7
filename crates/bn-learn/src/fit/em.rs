//! Expectation maximisation (Dempster, Laird and Rubin 1977; Lauritzen 1995).

use bn_net::{Cpd, Gaussian, Network, Regression};
use bn_pearl::{Batch, Posteriors};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::impute::Imputer;
use super::rows::{Columns, family};
use super::scatter::Scatter;
use super::template::refill;
use super::{Error, Fitted, Fitter, Options, Statistics};

pub(super) fn run(
    data: &Fitter,
    options: &Options,
    watch: &mut dyn FnMut(usize, f64),
) -> Result<Fitted, Error> {
    let (mut network, mut pooled) = (start(data, options)?, Vec::new());
    let (mut objective, mut posteriors) = (Vec::<f64>::new(), Posteriors::default());
    loop {
        let (expected, log_likelihood) = expect(data, &network, options, &mut posteriors)?;
        watch(objective.len(), log_likelihood);
        let value = log_likelihood + log_prior(&network, options.pseudocount);
        let least_gain = options.tolerance * data.rows() as f64;
        let converged = objective.last().is_some_and(|last| value - last < least_gain);
        objective.push(value);
        if converged || objective.len() > options.max_iterations {
            return Ok(Fitted {
                network,
                log_likelihood,
                rows: data.rows(),
                incomplete_rows: data.incomplete.len() as u64,
                objective,
                converged,
                pooled,
            });
        }
        (network, pooled) = expected.maximise(&data.template, options.pseudocount)?;
    }
}

/// The fit to the cells that are present, with chance breaking the symmetry of hidden variables.
fn start(data: &Fitter, options: &Options) -> Result<Network, Error> {
    let (net, mut present) = (&data.template, data.complete.clone());
    data.incomplete.blocks().try_for_each(|cases| present.add(net, &cases))?;
    let is_hidden = |v: usize| data.complete.rows() == 0 && data.incomplete.present[v] == 0;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(options.seed);
    refill(net, |v| {
        if family(net, v).any(is_hidden) {
            let counts = &mut present.family_mut(v).counts;
            counts.iter_mut().for_each(|count| *count += rng.random_range(0.0..8.0));
        }
        // A zero would stay for ever, and could make a row impossible.
        let estimate = present.estimate(net, v, options.pseudocount.max(1.0), &mut Vec::new());
        match (estimate, net.gaussian(v)) {
            (Err(Error::FewRows { .. }), Some(gaussian)) if family(net, v).any(is_hidden) => {
                let mut weight = || rng.random_range(0.5..1.0);
                guess(data, v, gaussian, is_hidden, &mut weight)
            }
            (estimate, _) => estimate,
        }
    })
}

/// A start for a Gaussian whose family is never whole: its own mean and variance, and some
/// dependence on its hidden parents, which start as standard normals.
fn guess(
    data: &Fitter,
    v: usize,
    shape: &Gaussian,
    is_hidden: impl Fn(usize) -> bool,
    weight: &mut dyn FnMut() -> f64,
) -> Result<Cpd, Error> {
    let (net, n) = (&data.template, shape.dimension());
    let mut own = Scatter::new(n);
    for cases in data.incomplete.blocks() {
        let columns = Columns::new(net, &cases);
        (0..cases.len()).filter_map(|row| columns.value(v, row)).for_each(|x| own.add(x, 1.0));
    }
    let mut start = if is_hidden(v) {
        let covariance = (0..n * n).map(|cell| f64::from(cell % (n + 1) == 0)).collect();
        Regression { intercept: vec![0.0; n], weights: Vec::new(), covariance }
    } else {
        own.regress(n).map_err(|_| Error::NoVariance(net.name(v).into()))?
    };
    for deviation in start.covariance.iter().step_by(n + 1).map(|variance| variance.sqrt()) {
        for &parent in net.parents(v) {
            let scale = if is_hidden(parent) { deviation } else { 0.0 };
            start.weights.extend((0..net.dimension(parent)).map(|_| scale * weight()));
        }
    }
    let all = vec![start; shape.regressions().len()];
    let guessed = Gaussian::new(shape.parent_dimensions(), shape.parent_states(), all);
    let fail = |fault| bn_net::Error::Gaussian { variable: net.name(v).into(), fault };
    Ok(guessed.map_err(fail)?.into())
}

/// The expected statistics under `net`, and its log-likelihood.
fn expect(
    data: &Fitter,
    net: &Network,
    options: &Options,
    posteriors: &mut Posteriors,
) -> Result<(Statistics, f64), Error> {
    let mut expected = data.complete.clone();
    let mut log_likelihood = expected.log_likelihood(net)?;
    let asked = bn_pearl::Options { families: true, ..options.inference() };
    // A plan folds the parameters in, so each iteration needs its own.
    let (mut batch, imputer) = (Batch::new(net.discrete_part(), &asked)?, Imputer::new(net));
    batch.expect(data.incomplete.len() as u64);
    let discrete = Vec::from_iter((0..net.len()).filter(|&v| net.state_counts()[v] > 0));
    for cases in data.incomplete.blocks() {
        let mut densities = vec![0.0; cases.len()];
        imputer.expect(&Columns::new(net, &cases), &mut expected, &mut densities)?;
        log_likelihood += densities.iter().sum::<f64>();
        if discrete.is_empty() {
            continue;
        }
        batch.run(&cases.discrete_part(), posteriors)?;
        log_likelihood += posteriors.log_likelihoods().iter().sum::<f64>();
        for &v in &discrete {
            let totals = posteriors.family_totals(v).expect("every family was asked for");
            expected.family_mut(v).counts.iter_mut().zip(totals).for_each(|(to, n)| *to += n);
        }
    }
    Ok((expected, log_likelihood))
}

fn log_prior(net: &Network, pseudocount: f64) -> f64 {
    let of = |cpd: &Cpd| match cpd {
        Cpd::Table(table) if pseudocount > 0.0 => table.values().iter().map(|p| p.ln()).sum(),
        _ => 0.0,
    };
    pseudocount * net.cpds().iter().map(of).sum::<f64>()
}
