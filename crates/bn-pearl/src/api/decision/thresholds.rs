//! The parameter values at which the first decision changes.
//!
//! Under a fixed strategy, an option's value times its row's weight is linear in any one parameter.
//! Later decisions take the best of such lines, so it is convex and piecewise linear. Three points
//! on a line therefore prove a stretch straight, and chords bound it where it is not.

use super::parameter::{Dial, Parameter};
use crate::decision::expectation::Expectation;
use crate::decision::recall::{Rollback, Timeline};
use crate::decision::{self, Graph, Term};
use crate::{Error, Evidence, InfluenceDiagram, Options, Policy, Strategy};

/// How far each parameter can move before the first open decision changes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Thresholds {
    /// That decision's policy as the diagram stands.
    pub policy: Policy,
    /// The parameters that can change it. The probabilities come first and then the utilities, each
    /// with the nearest threshold first.
    pub thresholds: Vec<Threshold>,
}

/// The nearest values of one parameter, on either side, at which the policy changes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Threshold {
    /// Which one it is.
    pub parameter: Parameter,
    /// Its value in the diagram.
    pub value: f64,
    /// What happens as it falls, if anything.
    pub below: Option<Switch>,
    /// What happens as it rises, if anything.
    pub above: Option<Switch>,
}

/// A change of policy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Switch {
    /// The parameter's value at which two options are equally good.
    pub value: f64,
    /// The policy's row that changes.
    pub row: usize,
    /// The option that is better beyond that value.
    pub option: usize,
}

/// Values this close, in proportion, differ only by rounding.
const ROUNDING: f64 = 1e-11;
/// A probability stays this far from 0 and 1, where the findings could become impossible.
const MARGIN: f64 = 1e-14;
/// A utility moves by these multiples of the largest possible total. Short stretches come first,
/// since rounding on a long one would hide a bend near its start.
const STRETCHES: [f64; 4] = [1.0, 1e3, 1e6, 1e9];
/// After so many halvings, a stretch is as short as `f64` can make it.
const MOST_HALVINGS: u32 = 50;

impl Thresholds {
    /// Varies each probability and each utility alone, while later decisions adapt. If the options
    /// name targets, it varies only their probabilities.
    pub fn find(
        diagram: &InfluenceDiagram,
        evidence: &Evidence,
        options: &Options,
    ) -> Result<Self, Error> {
        if options.limited_memory {
            return Err(Error::Setting("thresholds can be found only with full memory"));
        }
        let strategy = Strategy::best(diagram, evidence, options)?;
        let Some(policy) = strategy.policies().first() else {
            return Err(Error::Setting("no decision is left to make"));
        };
        let outlook = strategy.outlook(options)?;
        let mut rows = Vec::from_iter(0..policy.choices.len());
        rows.retain(|&row| outlook.policies[0].probabilities()[row] > 0.0);
        let request = decision::request(diagram, evidence, options)?;
        let graph = Graph::new(diagram, &request)?;
        let timeline = Timeline::new(diagram);
        let mut rollback = Rollback::new(&graph, &timeline);
        let at = timeline.place_of_open(diagram, evidence, policy.decision)?;
        let start = rollback.weigh_at(at)?.1;

        let mut dials = Vec::new();
        for variable in diagram.discrete().filter(|&v| rollback.is_used[v]) {
            let is_asked = options.targets.as_ref().is_none_or(|asked| asked.contains(&variable));
            if is_asked && !diagram.is_decision(variable) && !evidence.is_intervened(variable) {
                dials.extend(Dial::of_variable(diagram, variable));
            }
        }
        if options.targets.is_none() {
            dials.extend((0..graph.terms.len()).flat_map(|at| Dial::of_utility(diagram, at)));
        }
        let reach = graph.terms.iter().map(Term::reach).sum();
        let study =
            Study { strategy: &strategy, options, timeline: &timeline, at, rows, start, reach };
        let mut found = vec![Ok(None); dials.len()];
        let jobs = dials.iter().zip(&mut found);
        graph.limits.threads.for_each(jobs, |(dial, found)| *found = study.threshold(dial));
        let mut thresholds = Vec::new();
        for threshold in found {
            thresholds.extend(threshold?);
        }
        let is_utility = |own: &Threshold| matches!(own.parameter, Parameter::Utility { .. });
        thresholds.sort_by(|a, b| {
            is_utility(a).cmp(&is_utility(b)).then(a.distance().total_cmp(&b.distance()))
        });
        Ok(Self { policy: policy.clone(), thresholds })
    }
}

impl Threshold {
    /// How far the parameter is from its nearer threshold.
    pub fn distance(&self) -> f64 {
        let switches = self.below.iter().chain(&self.above);
        switches.map(|switch| (switch.value - self.value).abs()).fold(f64::INFINITY, f64::min)
    }
}

struct Study<'a> {
    strategy: &'a Strategy,
    options: &'a Options,
    timeline: &'a Timeline,
    /// The decision's place in the timeline.
    at: usize,
    /// The rows of its policy that can occur.
    rows: Vec<usize>,
    /// Its options as the diagram stands.
    start: Expectation,
    /// The largest magnitude that the total utility could have.
    reach: f64,
}

/// The decision at one value of a parameter.
struct Point {
    value: f64,
    /// By row and option: the option's value times the row's weight.
    worths: Vec<f64>,
}

/// An option that might overtake the chosen one, with their places among the worths.
struct Rival {
    row: usize,
    option: usize,
    own: usize,
    chosen: usize,
}

impl Study<'_> {
    fn threshold(&self, dial: &Dial) -> Result<Option<Threshold>, Error> {
        let Dial { parameter, value, .. } = *dial;
        let (lower, higher) = match parameter {
            Parameter::Probability { .. } => {
                (vec![value.min(MARGIN)], vec![value.max(1.0 - MARGIN)])
            }
            Parameter::Utility { utility, .. } => {
                let weight = self.strategy.diagram.utilities()[utility].weight.abs();
                let unit = if self.reach > 0.0 { self.reach / weight } else { 1.0 };
                let moves = STRETCHES.map(|stretch| stretch * unit);
                let moves = moves.iter().filter(|step| (2.0 * *step * weight.max(1.0)).is_finite());
                moves.map(|step| (value - step, value + step)).unzip()
            }
        };
        let below = self.first_along(dial, &lower)?;
        let above = self.first_along(dial, &higher)?;
        let can_switch = below.is_some() || above.is_some();
        Ok(can_switch.then_some(Threshold { parameter, value, below, above }))
    }

    /// The first switch on the way from the parameter's value through each of `ends`.
    fn first_along(&self, dial: &Dial, ends: &[f64]) -> Result<Option<Switch>, Error> {
        let mut near = self.point(dial.value, &self.start);
        for &end in ends.iter().filter(|&&end| end != dial.value) {
            let far = self.solve(dial, end)?;
            if let Some(switch) = self.first_between(dial, &near, &far, MOST_HALVINGS)? {
                return Ok(Some(switch));
            }
            near = far;
        }
        Ok(None)
    }

    fn first_between(
        &self,
        dial: &Dial,
        near: &Point,
        far: &Point,
        halvings: u32,
    ) -> Result<Option<Switch>, Error> {
        let middle = self.solve(dial, near.value.midpoint(far.value))?;
        let is_straight = |at: usize| {
            let (a, b) = (near.worths[at], far.worths[at]);
            (a.midpoint(b) - middle.worths[at]).abs() <= ROUNDING * (a.abs() + b.abs())
        };
        if halvings == 0 || self.rivals().all(|r| is_straight(r.own) && is_straight(r.chosen)) {
            return Ok(self.crossing(near, far));
        }
        for (start, end, outer, opposite) in [(near, &middle, near, far), (&middle, far, far, near)]
        {
            // The chosen option lies above the other half's chord, and a rival below its own.
            let is_safe = |Rival { own, chosen, .. }: Rival| {
                let floor = 2.0 * middle.worths[chosen] - opposite.worths[chosen];
                !exceeds(outer.worths[own], floor)
                    && !exceeds(middle.worths[own], middle.worths[chosen])
            };
            if !self.rivals().all(is_safe)
                && let Some(switch) = self.first_between(dial, start, end, halvings - 1)?
            {
                return Ok(Some(switch));
            }
        }
        Ok(None)
    }

    /// Where a rival first overtakes on a straight stretch.
    fn crossing(&self, near: &Point, far: &Point) -> Option<Switch> {
        let mut first = None;
        let mut least = f64::INFINITY;
        for Rival { row, option, own, chosen } in self.rivals() {
            if exceeds(far.worths[own], far.worths[chosen]) {
                let behind = (near.worths[chosen] - near.worths[own]).max(0.0);
                let share = behind / (behind + (far.worths[own] - far.worths[chosen]));
                if share < least {
                    least = share;
                    let value = near.value + share * (far.value - near.value);
                    first = Some(Switch { value, row, option });
                }
            }
        }
        first
    }

    fn rivals(&self) -> impl Iterator<Item = Rival> {
        let policy = &self.strategy.policies()[0];
        let options = policy.options();
        self.rows.iter().flat_map(move |&row| {
            let choice = policy.choices[row];
            let chosen = row * options + choice;
            let others = (0..options).filter(move |&option| option != choice);
            others.map(move |option| Rival { row, option, own: row * options + option, chosen })
        })
    }

    fn solve(&self, dial: &Dial, value: f64) -> Result<Point, Error> {
        let diagram = dial.turned(&self.strategy.diagram, value)?;
        let request = decision::request(&diagram, &self.strategy.evidence, self.options)?;
        let graph = Graph::new(&diagram, &request)?;
        Ok(self.point(value, &Rollback::new(&graph, self.timeline).weigh_at(self.at)?.1))
    }

    fn point(&self, value: f64, found: &Expectation) -> Point {
        let scale = (found.log_scale - self.start.log_scale).exp();
        let worth =
            |(weight, mean): (&f64, &f64)| if mean.is_nan() { 0.0 } else { scale * weight * mean };
        Point { value, worths: found.weights.iter().zip(&found.means).map(worth).collect() }
    }
}

fn exceeds(a: f64, b: f64) -> bool {
    a - b > ROUNDING * a.abs().max(b.abs())
}
