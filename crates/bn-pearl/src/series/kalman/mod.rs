//! Filters and smooths continuous variables that carry over from one slice to the next.
//!
//! This is a square-root Kalman filter and smoother in array form (Kailath, Sayed and Hassibi,
//! *Linear Estimation*, chapter 12). Covariances are only ever reflected, so a vague prior and a
//! tiny noise both keep their digits.
//!
//! [`findings`] reads a slice's pattern of blanks and regressions, for which [`equations`] are
//! written once. A [`step`] conditions them. [`forward`] and [`backward`] are the two recursions.

mod backward;
mod equations;
mod findings;
mod forward;
mod layout;
mod rows;
mod sinks;
mod smoother;
mod step;

use std::sync::Arc;

use bn_net::Columns;
use findings::{Findings, Time};
use forward::{Belief, Forward};
use layout::Layout;
use sinks::{Answers, Statistics};
use smoother::{Sink, Smoother};
use step::Purpose;

use crate::limits::Limits;
use crate::{DynamicNetwork, Error, Expected, Posteriors};

/// What a recursion may remember: thousands of small steps, yet few enough to stay in the cache.
const MEMO_BYTES: usize = 4 << 20;

fn memo_bytes(limits: &Limits) -> usize {
    (limits.memory / 8).min(MEMO_BYTES as u64) as usize
}

/// Answers for the *members*: continuous variables that include all their own continuous parents
/// and children, terminal ones aside. Their discrete parents must be observed.
#[derive(Clone)]
pub(crate) struct Kalman {
    layout: Arc<Layout>,
    limits: Limits,
    forward: Forward,
    /// The filter's belief, unless its sequence has turned out impossible.
    belief: Option<Belief>,
    /// By variable: the states in the last row that was filtered.
    last_states: Vec<Option<usize>>,
}

impl Kalman {
    pub(crate) fn new(
        net: &DynamicNetwork,
        members: &[usize],
        limits: &Limits,
    ) -> Result<Self, Error> {
        let layout = Arc::new(Layout::new(net, members));
        limits.afford(layout.step_bytes())?;
        let forward = Forward::new(&layout, Purpose::Filtering);
        let belief = Some(forward.start());
        let last_states = vec![None; net.len()];
        Ok(Self { layout, limits: limits.clone(), forward, belief, last_states })
    }

    /// Makes the next row start a sequence.
    pub(crate) fn restart(&mut self) {
        self.belief = Some(self.forward.start());
    }

    /// Adds each row's log-density given the earlier rows to `out`, and writes the members' moments
    /// `ahead` steps later. Rows before the first of `starts` go on from the last table.
    pub(crate) fn filter(
        &mut self,
        columns: &Columns<'_>,
        starts: &[usize],
        ahead: usize,
        out: &mut Posteriors,
    ) -> Result<(), Error> {
        let mut answers = Answers::new(&self.layout, out);
        let mut starts = starts.iter().peekable();
        let mut forecast = self.forward.start();
        let memo_bytes = memo_bytes(&self.limits);
        for row in 0..columns.len {
            if starts.next_if_eq(&&row).is_some() {
                self.belief = Some(self.forward.start());
            }
            let mut advance = |belief: &mut Belief, time: Time| {
                self.limits.interrupt.check()?;
                if self.forward.bytes() > memo_bytes {
                    self.forward.forget();
                }
                let findings = Findings { columns, before_table: &self.last_states, row, time };
                self.forward.advance(belief, &findings)
            };
            let Some(belief) = &mut self.belief else {
                answers.rule_out(row..row + 1, row);
                continue;
            };
            let time = if belief.step.is_none() { Time::First } else { Time::Later };
            if time == Time::First && self.layout.net.first_step() == 1 {
                advance(belief, Time::Prior)?;
            }
            if !answers.weigh(row, advance(belief, time)?) {
                answers.rule_out(row..row + 1, row);
                self.belief = None;
                continue;
            }
            let mut answer = &*belief;
            if ahead > 0 && answers.has_targets() {
                forecast.step.clone_from(&belief.step);
                forecast.means.copy_from_slice(&belief.means);
                for steps in 1..=ahead {
                    advance(&mut forecast, Time::Ahead(steps))?;
                }
                answer = &forecast;
            }
            if let Some(step) = &answer.step {
                answers.write(row, answer.means.as_flattened(), &step.factors.covariances);
            }
        }
        if let Some(last) = columns.len.checked_sub(1) {
            for variable in self.layout.net.discrete() {
                self.last_states[variable] = columns.state(variable, last);
            }
        }
        Ok(())
    }

    /// Adds each row's log-density given the earlier rows to `out`, and writes the members' moments
    /// given their whole sequence.
    pub(crate) fn smooth(
        &mut self,
        columns: &Columns<'_>,
        starts: &[usize],
        out: &mut Posteriors,
    ) -> Result<(), Error> {
        let mut answers = Answers::new(&self.layout, out);
        Smoother::new(&self.layout, &self.limits, columns, &mut answers).run(starts)
    }

    /// Gives `visit` every term of the members' expected statistics, by variable of the two slices,
    /// and returns the log-density of their findings.
    pub(crate) fn expect(
        &mut self,
        columns: &Columns<'_>,
        starts: &[usize],
        visit: &mut dyn FnMut(Expected<'_>),
    ) -> Result<f64, Error> {
        let mut statistics = Statistics::new(&self.layout, visit);
        Smoother::new(&self.layout, &self.limits, columns, &mut statistics).run(starts)?;
        Ok(statistics.log_likelihood)
    }
}
