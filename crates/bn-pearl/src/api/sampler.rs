//! Exact samples from the posterior.

use std::ops::Range;

use bn_cpd::kernel::Threads;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::lower::hybrid::sampler::GaussianSampler;
use crate::lower::{Goal, Request};
use crate::plan::{Case, Draft, Messages, Traceback, Walk};
use crate::{Cases, Error, Evidence, Model, Options};

/// How many rows a thread draws at a time.
const STRETCH: usize = 1024;

/// Draws independent cases from the exact posterior. None is rejected or weighted, however
/// improbable the findings.
///
/// ```
/// use bn_pearl::{Evidence, Network, Options, PosteriorSampler};
///
/// let mut net = Network::builder();
/// let flu = net.node("Flu", &["no", "yes"], &[], [1.0, 1e-30])?;
/// let fever = net.node("Fever", &["no", "yes"], &[flu], [1.0, 0.0, 0.25, 0.75])?;
///
/// let feverish = Evidence::from_iter([(fever, 1)]);
/// let sampler = PosteriorSampler::new(&net.build()?, &feverish, &Options::default())?;
/// assert_eq!(sampler.cases(7, 0..10).evidence(3).get(flu), Some(1));
/// # Ok::<(), bn_pearl::Error>(())
/// ```
pub struct PosteriorSampler {
    traceback: Traceback,
    messages: Messages,
    /// The discrete variables that are drawn, ascending.
    drawn: Vec<usize>,
    /// By variable.
    is_target: Vec<bool>,
    gaussian: Option<GaussianSampler>,
}

impl PosteriorSampler {
    /// Runs the inward pass. Samples will have a column for each target.
    pub fn new(
        model: impl Into<Model>,
        evidence: &Evidence,
        options: &Options,
    ) -> Result<Self, Error> {
        options.check_compiled("exact samples")?;
        let model = super::decision::under_strategy(model.into(), evidence, options)?;
        let mut request = Request::new(&model, evidence, &options.without_joint())?;
        request.check_jointly(evidence)?;
        let mut is_target = vec![false; request.model.len()];
        for &target in request.targets.iter().chain(&request.continuous_targets) {
            is_target[target] = true;
        }
        let mut gaussian = None;
        if let Some(net) = request.hybrid() {
            gaussian = Some(GaussianSampler::new(&net, evidence, &mut request)?);
        }
        let (traceback, messages) = inward(&request).map_err(|error| request.explain(error))?;
        Ok(Self { traceback, messages, drawn: request.targets, is_target, gaussian })
    }

    /// Some rows of the endless table that `seed` stands for. A row is the same whatever the range
    /// and the number of threads.
    pub fn cases(&self, seed: u64, rows: Range<u64>) -> Cases<'static> {
        let len = rows.end.saturating_sub(rows.start) as usize;
        let mut columns = vec![vec![0; len]; self.drawn.len()];
        let mut chunks =
            Vec::from_iter(columns.iter_mut().map(|column| column.chunks_mut(STRETCH)));
        let mut stretches = Vec::new();
        for first in rows.clone().step_by(STRETCH) {
            stretches.push((first, Vec::from_iter(chunks.iter_mut().filter_map(Iterator::next))));
        }
        let origin: u64 = Xoshiro256PlusPlus::seed_from_u64(seed).random();
        Threads::Pool.for_each(stretches, |(first, mut columns)| {
            self.draw(origin.wrapping_add(first), &mut columns);
        });
        let mut cases = Cases::new(len);
        for (&variable, column) in self.drawn.iter().zip(columns) {
            cases = cases.with_column(variable, column);
        }
        if let Some(gaussian) = &self.gaussian {
            cases = gaussian.extend(seed, rows.start, cases);
            cases.retain(|variable| self.is_target[variable]);
        }
        cases
    }

    /// Fills some rows, each from a seed of its own.
    fn draw(&self, first_seed: u64, columns: &mut [&mut [u32]]) {
        let mut walk = Walk::default();
        for row in 0..columns.first().map_or(0, |column| column.len()) {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(first_seed.wrapping_add(row as u64));
            let states = self.traceback.walk(&self.messages, &mut walk, || Some(rng.random()));
            columns.iter_mut().zip(states).for_each(|(column, state)| column[row] = state);
        }
    }
}

fn inward(request: &Request) -> Result<(Traceback, Messages), Error> {
    let problem = request.problem(Goal::Samples)?;
    let traceback = Traceback::new(&mut Draft::new(&problem, &request.limits)?)?;
    let mut messages = Messages::default();
    traceback.inward(Case::NONE, &mut messages, &request.limits)?;
    Ok((traceback, messages))
}

impl std::fmt::Debug for PosteriorSampler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PosteriorSampler").field("drawn", &self.drawn).finish_non_exhaustive()
    }
}
