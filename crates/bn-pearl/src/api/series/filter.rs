//! Beliefs given the steps so far.

use std::fmt;

use super::{checked_starts, roles_in_steps, with_targets, without_targets};
use crate::limits::Limits;
use crate::problem::Role;
use crate::series::{Carried, Division, Engine, Job, Kalman};
use crate::{Beliefs, Cases, DynamicNetwork, Error, Evidence, Options, Posteriors};

/// Follows a dynamic network through time, in memory that does not grow with it.
///
/// ```
/// use bn_pearl::{DynamicNetwork, Filter, Network, Options};
///
/// let states = &["no", "yes"];
/// let mut net = Network::builder();
/// let rain = net.node("Rain@0", states, &[], [0.5, 0.5])?;
/// net.node("Rain@1", states, &[rain], [0.7, 0.3, 0.3, 0.7])?;
/// net.node("Umbrella@0", states, &[rain], [0.8, 0.2, 0.1, 0.9])?;
/// let net = DynamicNetwork::new(net.build()?)?;
///
/// let mut filter = Filter::new(&net, &Options::default())?;
/// let umbrella = net.evidence([("Umbrella", "yes")])?;
/// filter.step(&umbrella)?;
/// let beliefs = filter.step(&umbrella)?;
/// assert!((beliefs.marginal(net.variable("Rain")?).unwrap()[1] - 0.883).abs() < 1e-3);
/// # Ok::<(), bn_pearl::Error>(())
/// ```
pub struct Filter {
    net: DynamicNetwork,
    options: Options,
    ahead: usize,
    /// What the rows so far have observed. Empty before the first.
    roles: Vec<Role>,
    present: Option<Engine>,
    /// For the blank steps of a forecast.
    future: Option<Engine>,
    position: Position,
    /// The answer to a single step.
    latest: Posteriors,
}

#[derive(Clone, Default)]
struct Position {
    carried: Carried,
    kalman: Option<Kalman>,
}

impl Filter {
    /// The furthest that a forecast may look.
    pub const MOST_AHEAD: usize = 1_000_000;

    /// A filter before the first step of a sequence.
    pub fn new(net: &DynamicNetwork, options: &Options) -> Result<Self, Error> {
        Ok(Self {
            net: net.clone(),
            options: with_targets(net, options)?,
            ahead: 0,
            roles: Vec::new(),
            present: None,
            future: None,
            position: Position::default(),
            latest: Posteriors::default(),
        })
    }

    /// Forecasts: the posteriors become those of so many `steps` later, given the steps so far.
    #[must_use]
    pub fn ahead(self, steps: usize) -> Self {
        Self { ahead: steps, present: None, future: None, ..self }
    }

    /// Makes the next step the first of a new sequence.
    pub fn restart(&mut self) {
        self.position.carried = Carried::Nothing;
        if let Some(kalman) = &mut self.position.kalman {
            kalman.restart();
        }
    }

    /// Takes the findings of the next step. The log-likelihood is theirs, given the earlier ones.
    /// A decision is given as a finding, or as an intervention.
    ///
    /// # Errors
    /// If the step is impossible, for one. The filter then stays where it was.
    pub fn step(&mut self, evidence: &Evidence) -> Result<Beliefs, Error> {
        self.net.check(evidence)?;
        let mut observed = evidence.clone();
        for (variable, state) in evidence.iter().filter(|&(v, _)| self.net.is_decision(v)) {
            observed.observe(variable, state);
        }
        let before = self.position.clone();
        let mut latest = std::mem::take(&mut self.latest);
        let outcome = self.run(&Cases::from(&[observed][..]), &[], &mut latest);
        let beliefs = outcome.and_then(|()| latest.beliefs(0).ok_or(Error::ImpossibleStep));
        self.latest = latest;
        if beliefs.is_err() {
            self.position = before;
        }
        beliefs
    }

    /// Answers the next table of steps. `starts` has the rows that begin a new sequence, and any rows
    /// before those go on from the last table. `posteriors` is overwritten.
    ///
    /// An impossible step, and the rest of its sequence, has a log-likelihood of −∞ and zeros.
    pub fn run(
        &mut self,
        cases: &Cases<'_>,
        starts: &[usize],
        posteriors: &mut Posteriors,
    ) -> Result<(), Error> {
        let is_fresh = matches!(self.position.carried, Carried::Nothing);
        let starts = checked_starts(starts, cases.len(), is_fresh)?;
        if cases.is_empty() {
            *posteriors = Posteriors::default();
            return Ok(());
        }
        self.plan_for(cases, starts.first() != Some(&0))?;
        let present = self.present.as_mut().expect("it has just been planned");
        let future = self.future.as_mut().map(|future| (future, self.ahead));
        let Position { carried, kalman } = &mut self.position;
        let spoiled = present.filter((cases, &starts), carried, future, posteriors)?;
        if let Some(kalman) = kalman {
            kalman.filter(&cases.by_variable(self.net.len()), &starts, self.ahead, posteriors)?;
        }
        for spoiled in spoiled {
            posteriors.clear(spoiled.at..spoiled.rows.end);
        }
        Ok(())
    }

    /// Makes engines that suit `cases`, and every table before them.
    fn plan_for(&mut self, cases: &Cases<'_>, goes_on: bool) -> Result<(), Error> {
        let net = &self.net;
        let mut roles = roles_in_steps(net, cases)?;
        for (role, &earlier) in roles.iter_mut().zip(&self.roles) {
            if *role != earlier {
                *role = Role::Optional;
            }
        }
        if self.present.is_some() && roles == self.roles {
            return Ok(());
        }
        let mut division = Division::new(net, roles.clone())?;
        let mut options = self.options.clone();
        let mut future = None;
        if self.ahead > 0 {
            division = self.for_forecasts(division)?;
            future = Some(Engine::new(net, division.unobserved(), &options, Job::Filter)?);
            options = without_targets(&options);
        }
        let members = self.present.as_ref().map(|present| &present.division.members);
        let mut kalman = self.position.kalman.clone();
        if members != Some(&division.members) {
            if goes_on && members.is_some() && !division.members.is_empty() {
                return Err(Error::Setting(
                    "a discrete parent of the Gaussians is blank, and was not in the earlier steps",
                ));
            }
            if !goes_on || members.is_some() {
                kalman = division.kalman(net, &Limits::new(&options))?;
            }
        }
        self.present = Some(Engine::new(net, division, &options, Job::Filter)?);
        self.future = future;
        self.position.kalman = kalman;
        self.roles = roles;
        Ok(())
    }

    /// The future observes nothing, so the belief must be over the whole interface.
    fn for_forecasts(&self, division: Division) -> Result<Division, Error> {
        if self.ahead > Self::MOST_AHEAD {
            return Err(Error::Setting("a forecast looks at most a million steps ahead"));
        } else if (0..self.net.len()).any(|variable| self.net.is_decision(variable)) {
            return Err(Error::Setting(
                "a forecast depends on the decisions to come; add rows that have only those",
            ));
        }
        let mut roles = division.roles;
        for variable in division.lagged {
            roles[variable] = Role::Optional;
        }
        Division::new(&self.net, roles)
    }
}

impl fmt::Debug for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut filter = f.debug_struct("Filter");
        filter.field("options", &self.options).field("ahead", &self.ahead).finish_non_exhaustive()
    }
}
