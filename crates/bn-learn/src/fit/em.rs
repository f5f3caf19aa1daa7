//! Expectation maximisation (Dempster, Laird and Rubin 1977; Lauritzen 1995).

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use bn_net::Network;
use bn_pearl::{Batch, Expected, Posteriors};

use super::experiments::{forced_log_likelihood, mutilated};
use super::prior::Pseudocounts;
use super::rows::{Design, Held};
use super::start::{UNLIKELY, start};
use super::statistics::whole_cases;
use super::survey::Survey;
use super::{Error, Fitted, Fitter, Options, Statistics};

/// The rows that could not simply be counted: independent cases, or sequences.
pub(super) trait Incomplete {
    /// Amends the network that EM starts from.
    fn adjust_start(&self, start: Network) -> Result<Network, Error> {
        Ok(start)
    }

    /// Adds their expected statistics under `net`, and gives their log-likelihood.
    fn expect(
        &mut self,
        net: &Network,
        options: &Options,
        expected: &mut Statistics,
    ) -> Result<f64, Error>;
}

pub(super) fn run(
    data: &Survey,
    mut incomplete: impl Incomplete,
    options: &Options,
    prior: &Pseudocounts,
    watch: &mut dyn FnMut(usize, f64),
) -> Result<Fitted, Error> {
    let mut network = incomplete.adjust_start(start(data, options, 0.0)?)?;
    let (mut expected, mut log_likelihood) = expect(data, &network, options, &mut incomplete)?;
    if log_likelihood == f64::NEG_INFINITY {
        // The template's zeros rule out some rows, which would otherwise never count.
        network = incomplete.adjust_start(start(data, options, UNLIKELY)?)?;
        (expected, log_likelihood) = expect(data, &network, options, &mut incomplete)?;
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
                incomplete_rows: whole_cases(data.incomplete_cases),
                objective,
                converged,
                pooled,
            });
        }
        (network, pooled) = expected.maximise(&data.template, prior)?;
        (expected, log_likelihood) = expect(data, &network, options, &mut incomplete)?;
    }
}

/// The expected statistics under `net`, and its log-likelihood.
fn expect(
    data: &Survey,
    net: &Network,
    options: &Options,
    incomplete: &mut impl Incomplete,
) -> Result<(Statistics, f64), Error> {
    let mut expected = data.complete.clone();
    let complete = expected.log_likelihood(net)?;
    let rest = incomplete.expect(net, options, &mut expected)?;
    Ok((expected, complete + rest))
}

/// The independent cases that a fitter holds.
pub(super) struct Rows<'a> {
    held: &'a Held,
    posteriors: Posteriors,
}

impl<'a> Rows<'a> {
    pub(super) fn new(data: &'a Fitter) -> Self {
        Self { held: &data.incomplete, posteriors: Posteriors::default() }
    }
}

impl Incomplete for Rows<'_> {
    fn expect(
        &mut self,
        net: &Network,
        options: &Options,
        expected: &mut Statistics,
    ) -> Result<f64, Error> {
        // A plan folds the parameters in, so each iteration needs its own.
        let mut engines = BTreeMap::new();
        let mut log_likelihood = 0.0;
        for cases in self.held.blocks() {
            let Design { forced, weight } = Design::of(&cases, 0);
            let Engine { network, batch } = match engines.entry(forced.clone()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Engine::new(net, &forced, self.held, options)?),
            };
            batch.run_expecting(&cases, &mut self.posteriors, |term| {
                if !forced.contains(&term.variable) {
                    expected.add_term(Expected { weight: weight * term.weight, ..term });
                }
            })?;
            let whole: f64 = self.posteriors.log_likelihoods().iter().sum();
            log_likelihood += weight * (whole - forced_log_likelihood(network, &forced, &cases));
            for v in net.discrete().filter(|v| !forced.contains(v)) {
                let mut totals =
                    self.posteriors.family_totals(v).expect("every family was asked for");
                totals.iter_mut().for_each(|total| *total *= weight);
                expected.add_counts(v, &totals);
            }
        }
        Ok(log_likelihood)
    }
}

/// Inference for the rows of one experiment, or for those of none.
struct Engine {
    network: Network,
    batch: Batch,
}

impl Engine {
    fn new(net: &Network, forced: &[usize], held: &Held, options: &Options) -> Result<Self, Error> {
        let network = if forced.is_empty() { net.clone() } else { mutilated(net, forced, held)? };
        let targets = Some(net.discrete().collect());
        let asked = bn_pearl::Options { targets, families: true, ..options.inference() };
        let mut batch = Batch::new(&network, &asked)?;
        batch.expect(held.len() as u64);
        if net.continuous().is_empty() {
            // A wide table has short blocks, in which many columns are complete by chance. A plan for
            // the families gains nothing from that, and the next blank would call for another.
            batch.expect_blanks();
        }
        Ok(Self { network, batch })
    }
}
