//! Expectation maximisation (Dempster, Laird and Rubin 1977; Lauritzen 1995).

use bn_net::Network;
use bn_pearl::{Batch, Moment, Posteriors};

use super::prior::Pseudocounts;
use super::scatter::Row;
use super::start::{UNLIKELY, start};
use super::{Error, Fitted, Fitter, Options, Statistics};

pub(super) fn run(
    data: &Fitter,
    options: &Options,
    prior: &Pseudocounts,
    watch: &mut dyn FnMut(usize, f64),
) -> Result<Fitted, Error> {
    let mut posteriors = Posteriors::default();
    let mut network = start(data, options, 0.0)?;
    let (mut expected, mut log_likelihood) = expect(data, &network, options, &mut posteriors)?;
    if log_likelihood == f64::NEG_INFINITY {
        // The template's zeros rule out some rows, which would otherwise never count.
        network = start(data, options, UNLIKELY)?;
        (expected, log_likelihood) = expect(data, &network, options, &mut posteriors)?;
    }
    let least_gain = options.tolerance * data.rows() as f64;
    let mut objective: Vec<f64> = Vec::new();
    let mut pooled = Vec::new();
    loop {
        watch(objective.len(), log_likelihood);
        let value = log_likelihood + prior.log_likelihood(&data.template, &network)?;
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
        (network, pooled) = expected.maximise(&data.template, prior)?;
        (expected, log_likelihood) = expect(data, &network, options, &mut posteriors)?;
    }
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
    let targets = Some(net.discrete().collect());
    let asked = bn_pearl::Options { targets, families: true, ..options.inference() };
    // A plan folds the parameters in, so each iteration needs its own.
    let mut batch = Batch::new(net, &asked)?;
    batch.expect(data.incomplete.len() as u64);
    if net.continuous().is_empty() {
        // A wide table has short blocks, in which many columns are complete by chance. A plan for
        // the families gains nothing from that, and the next blank would call for another.
        batch.expect_blanks();
    }
    for cases in data.incomplete.blocks() {
        batch.run_expecting(&cases, posteriors, |term| {
            let scatter = &mut expected.family_mut(term.variable).scatters[term.regression];
            match term.moment {
                Moment::Mean(point) => scatter.add(point, term.weight),
                Moment::Spread(row) => scatter.spread(&mut Row::from_slice(row), term.weight),
            }
        })?;
        log_likelihood += posteriors.log_likelihoods().iter().sum::<f64>();
        for v in net.discrete() {
            let totals = posteriors.family_totals(v).expect("every family was asked for");
            for (to, n) in expected.family_mut(v).counts.iter_mut().zip(totals) {
                *to += n;
            }
        }
    }
    Ok((expected, log_likelihood))
}
