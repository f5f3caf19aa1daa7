//! Questions that take whole sequences.

use std::fmt;

use super::{checked_starts, roles_in_steps, with_targets, without_targets};
use crate::limits::Limits;
use crate::problem::Role;
use crate::series::{Division, Engine, Job, Spoiled};
use crate::{Cases, Copies, DynamicNetwork, Error, Expected, Options, Posteriors};

/// Answers tables of whole sequences, with a pass forward and a pass back.
///
/// In each method `starts` has the rows that begin a sequence. Row 0 always does.
pub struct Smoother {
    net: DynamicNetwork,
    options: Options,
    /// That of the last table, which the next may well suit.
    engine: Option<Engine>,
    unused: Posteriors,
}

/// The most probable states of every step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Path {
    /// A column for each variable but the terminal ones. A Gaussian's blanks have its mean, given
    /// the states. In an impossible sequence the blanks stay.
    pub cases: Cases<'static>,
    /// By sequence: the logarithm of the probability of its states and findings together.
    pub log_probabilities: Vec<f64>,
}

/// The expectation step of EM.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Expectations {
    /// That of all the sequences.
    pub log_likelihood: f64,
    /// By variable of the [two slices](DynamicNetwork::two_slices): the expected counts of a
    /// discrete one's family, laid out like its table.
    pub counts: Vec<Vec<f64>>,
}

impl Smoother {
    /// Prepares for tables of steps.
    pub fn new(net: &DynamicNetwork, options: &Options) -> Result<Self, Error> {
        let options = with_targets(net, options)?;
        Ok(Self { net: net.clone(), options, engine: None, unused: Posteriors::default() })
    }

    /// Each row's posteriors given its whole sequence, and its log-likelihood given the earlier rows.
    ///
    /// A sequence with an impossible step has zeros, and log-likelihoods of −∞ from that step on.
    pub fn run(
        &mut self,
        cases: &Cases<'_>,
        starts: &[usize],
        posteriors: &mut Posteriors,
    ) -> Result<(), Error> {
        let starts = checked_starts(starts, cases.len(), true)?;
        self.smooth(Job::Smooth, cases, &starts, posteriors)
    }

    fn smooth(
        &mut self,
        job: Job,
        cases: &Cases<'_>,
        starts: &[usize],
        posteriors: &mut Posteriors,
    ) -> Result<(), Error> {
        let (net, limits) = (self.net.clone(), Limits::new(&self.options));
        let engine = self.engine_for(job, cases)?;
        let spoiled = engine.smooth(cases, starts, posteriors, None)?;
        if let Some(mut kalman) = engine.division.kalman(&net, &limits)?
            && !cases.is_empty()
        {
            let columns = cases.by_variable(net.len());
            if job == Job::Path {
                kalman.filter(&columns, starts, 0, posteriors)?;
            } else {
                kalman.smooth(&columns, starts, posteriors)?;
            }
        }
        for spoiled in &spoiled {
            posteriors.clear(spoiled.rows.clone());
        }
        Ok(())
    }

    /// The jointly most probable states of all the discrete variables in all the steps of each
    /// sequence (Viterbi 1967). Gaussian blanks are integrated out.
    pub fn path(&mut self, cases: &Cases<'_>, starts: &[usize]) -> Result<Path, Error> {
        let starts = checked_starts(starts, cases.len(), true)?;
        let mut answers = std::mem::take(&mut self.unused);
        self.smooth(Job::Path, cases, &starts, &mut answers)?;
        let logs = answers.log_likelihoods();
        let mut log_probabilities = Vec::new();
        let mut spoiled = Vec::new();
        for (&start, &end) in starts.iter().zip(starts.iter().skip(1).chain([&cases.len()])) {
            let total = logs.sum(start..end);
            log_probabilities.push(total);
            // The Kalman filter can spoil a sequence too, so the engine's own list is not enough.
            if total == f64::NEG_INFINITY
                && let Some(at) = (start..end).find(|&row| logs.get(row) == total)
            {
                spoiled.push(Spoiled { rows: start..end, at });
            }
        }
        self.unused = answers;

        let given = cases.by_variable(self.net.len());
        let mut path = Cases::new(cases.len());
        let states = self.engine.as_mut().map(Engine::take_states).unwrap_or_default();
        for (variable, mut column) in states.into_iter().enumerate() {
            if self.net.is_continuous(variable) || self.is_terminal(variable) {
                continue;
            }
            for row in spoiled.iter().flat_map(|spoiled| spoiled.rows.clone()) {
                column[row] = *given.states[variable].get(row).unwrap_or(&Cases::BLANK);
            }
            path = path.with_column(variable, column);
        }
        if self.net.has_continuous() {
            path = self.with_means(path, cases, &starts, &spoiled)?;
        }
        Ok(Path { cases: path, log_probabilities })
    }

    fn is_terminal(&self, variable: usize) -> bool {
        matches!(self.net.copies(variable), Copies::Terminal(_))
    }

    /// Adds the Gaussians of `cases` to the discrete `path`, with their blanks filled.
    fn with_means(
        &self,
        mut path: Cases<'static>,
        cases: &Cases<'_>,
        starts: &[usize],
        spoiled: &[Spoiled],
    ) -> Result<Cases<'static>, Error> {
        let roles = roles_in_steps(&self.net, cases)?;
        let mut wanted = self.net.continuous().to_vec();
        wanted.retain(|&variable| !self.is_terminal(variable));
        let targets = Vec::from_iter(wanted.iter().copied().filter(|&v| roles[v] != Role::Given));
        let mut means = Posteriors::default();
        if !targets.is_empty() {
            let mut known = path.discrete_part();
            for (variable, values) in cases.value_columns() {
                known = known.with_values(variable, values);
            }
            let options = Options { targets: Some(targets), ..self.options.clone() };
            Self::new(&self.net, &options)?.run(&known, starts, &mut means)?;
        }
        let given = cases.by_variable(self.net.len());
        let mut is_spoiled = vec![false; cases.len()];
        for spoiled in spoiled {
            is_spoiled[spoiled.rows.clone()].fill(true);
        }
        for variable in wanted {
            let dimension = self.net.dimension(variable);
            let mut values = given.values[variable].to_vec();
            values.resize(cases.len() * dimension, f64::NAN);
            for (cell, value) in values.iter_mut().enumerate() {
                let (row, component) = (cell / dimension, cell % dimension);
                if value.is_nan() && !is_spoiled[row] {
                    *value = means.means(variable, component).map_or(f64::NAN, |m| m.get(row));
                }
            }
            path = path.with_values(variable, values);
        }
        Ok(path)
    }

    /// The expected counts of the discrete families. `visit` gets the terms of each Gaussian
    /// family's expected moments. Both are by variable of the two slices, with tied copies apart.
    pub fn expect(
        &mut self,
        cases: &Cases<'_>,
        starts: &[usize],
        mut visit: impl FnMut(Expected<'_>),
    ) -> Result<Expectations, Error> {
        let starts = checked_starts(starts, cases.len(), true)?;
        let (net, limits) = (self.net.clone(), Limits::new(&self.options));
        let mut answers = std::mem::take(&mut self.unused);
        let engine = self.engine_for(Job::Expect, cases)?;
        engine.smooth(cases, &starts, &mut answers, Some(&mut visit))?;
        let mut log_likelihood = answers.log_likelihoods().sum(0..cases.len());
        if let Some(mut kalman) = engine.division.kalman(&net, &limits)?
            && !cases.is_empty()
        {
            log_likelihood += kalman.expect(&cases.by_variable(net.len()), &starts, &mut visit)?;
        }
        let counts = engine.take_counts();
        self.unused = answers;
        Ok(Expectations { log_likelihood, counts })
    }

    fn engine_for(&mut self, job: Job, cases: &Cases<'_>) -> Result<&mut Engine, Error> {
        let roles = roles_in_steps(&self.net, cases)?;
        let options = match job {
            Job::Smooth => self.options.clone(),
            _ => without_targets(&self.options),
        };
        let division = Division::new(&self.net, roles)?;
        let engine = match self.engine.take() {
            Some(engine) if engine.job == job && engine.division == division => engine,
            _ => Engine::new(&self.net, division, &options, job)?,
        };
        Ok(self.engine.insert(engine))
    }
}

impl fmt::Debug for Smoother {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Smoother").field("options", &self.options).finish_non_exhaustive()
    }
}
