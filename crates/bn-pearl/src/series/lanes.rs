//! Many short sequences side by side, each in a vector lane of one circuit.
//!
//! Like a [chain](super::chain), this runs in `f64` alone. Where that might lose something, or a step
//! is impossible, it leaves the sequences to be run one by one.

use std::array;

use super::Job;
use super::passes::{Passes, Sequence};
use super::stage::{Belief, Rows, Stage};
use crate::plan::{Case, LANES, Link};
use crate::{Cases, Error};

type Lanes = [f64; LANES];

/// Fewer sequences than this do not repay two more circuits.
const FEWEST: usize = 4 * LANES;

/// The most rows times states of one sequence, so that a group's beliefs stay in the cache.
const LARGEST: usize = 1 << 13;

/// A smaller weight in a belief, unless it is zero, might underflow in a ratio of two.
const LEAST_WEIGHT: f64 = 1e-140;

/// The circuits for one kind of step.
struct Circuits {
    forward: Link<LANES>,
    /// Filtering has none.
    backward: Option<Link<LANES>>,
    findings: Vec<[u32; LANES]>,
    weights: Vec<Lanes>,
}

/// One step of each sequence of a group.
struct Step {
    /// By lane: the lane whose sequence it runs. One that has ended follows the longest.
    sources: [usize; LANES],
    /// By lane: the row of its track.
    rows: [usize; LANES],
}

struct Runner {
    /// For the first steps, and for the later ones.
    circuits: [Circuits; 2],
    states: usize,
    /// The belief before the first step, and after each.
    beliefs: Vec<Lanes>,
    after: Vec<Lanes>,
    /// For each kind of step, the sums of the group's posteriors.
    totals: [Vec<Lanes>; 2],
}

/// Answers those of `sequences` that it can, and returns for each whether it did. They must be whole.
pub(super) fn run(
    passes: &mut Passes<'_>,
    sequences: &[Option<&Sequence>],
) -> Result<Vec<bool>, Error> {
    let mut is_done = vec![false; sequences.len()];
    let states = passes.stride;
    let mut short = Vec::new();
    for (index, &sequence) in sequences.iter().enumerate() {
        short.extend(sequence.filter(|s| s.rows.len() * states <= LARGEST).map(|s| (index, s)));
    }
    if short.len() < FEWEST || passes.job == Job::Path || passes.chain.is_some() {
        return Ok(is_done);
    }
    short.sort_by_key(|(_, sequence)| sequence.rows.len());
    let rows: usize = short.iter().map(|(_, sequence)| sequence.rows.len()).sum();
    let first = Circuits::new(passes.first.stage, passes.job, short.len())?;
    let later = Circuits::new(passes.later.stage, passes.job, rows)?;
    let (Some(first), Some(later)) = (first, later) else { return Ok(is_done) };
    let mut runner = Runner {
        circuits: [first, later],
        states: passes.later.stage.states(),
        beliefs: Vec::new(),
        after: Vec::new(),
        totals: Default::default(),
    };
    for group in short.as_chunks::<LANES>().0 {
        passes.limits.interrupt.check()?;
        if runner.run(passes, &group.map(|(_, sequence)| sequence)).is_some() {
            group.iter().for_each(|&(index, _)| is_done[index] = true);
        }
    }
    Ok(is_done)
}

impl Circuits {
    fn new(stage: &Stage, job: Job, runs: usize) -> Result<Option<Self>, Error> {
        let is_filter = job == Job::Filter;
        let Some(forward) = stage.in_lanes(is_filter, Belief::After, runs)? else {
            return Ok(None);
        };
        let backward = if is_filter { None } else { stage.in_lanes(true, Belief::Before, runs)? };
        let findings = vec![[Cases::BLANK; LANES]; stage.slice.net.len()];
        let weights = vec![[1.0; LANES]; stage.weight_count()];
        Ok((is_filter || backward.is_some()).then_some(Self {
            forward,
            backward,
            findings,
            weights,
        }))
    }

    /// Like [`Stage::load`].
    fn load(
        &mut self,
        stage: &Stage,
        rows: Rows<'_>,
        step: &Step,
        before: &[Lanes],
        after: &[Lanes],
    ) {
        for (variable, states) in rows.cases.columns() {
            self.findings[variable] = step.rows.map(|row| states[row]);
        }
        let width = stage.site_width();
        let (own, beliefs) = self.weights.split_at_mut(width);
        for (entry, lanes) in own.iter_mut().enumerate() {
            *lanes = step.rows.map(|row| rows.weights[row / LANES * width + entry][row % LANES]);
        }
        // A first step has no belief before it, so they are matched from the end.
        for (lanes, source) in beliefs.iter_mut().rev().zip(before.iter().chain(after).rev()) {
            *lanes = step.sources.map(|lane| source[lane]);
        }
    }
}

impl Step {
    /// The last of the `group` is the longest.
    fn new(group: &[&Sequence; LANES], time: usize) -> Self {
        let sources =
            array::from_fn(|lane| if time < group[lane].rows.len() { lane } else { LANES - 1 });
        let row = |lane: usize| match group[lane].opening {
            Some(opening) if time == 0 => opening,
            _ => group[lane].rows.start + time,
        };
        Self { sources, rows: sources.map(row) }
    }

    /// Each lane that runs its own sequence, with its row.
    fn own(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..LANES).filter(|&lane| self.sources[lane] == lane).map(|lane| (lane, self.rows[lane]))
    }
}

impl Runner {
    /// `None` if the group must be run again, one by one.
    fn run(&mut self, passes: &mut Passes<'_>, group: &[&Sequence; LANES]) -> Option<()> {
        let length = group[LANES - 1].rows.len();
        self.beliefs.resize((length + 1) * self.states, [1.0; LANES]);
        self.after.clear();
        self.after.resize(self.states, [1.0; LANES]);
        for time in 0..length {
            self.forward(passes, &Step::new(group, time), time)?;
        }
        if passes.job == Job::Filter {
            return Some(());
        }
        self.totals.iter_mut().for_each(Vec::clear);
        for time in (0..length).rev() {
            self.backward(passes, &Step::new(group, time), time)?;
        }
        for (totals, track) in self.totals.iter().zip([&passes.first, &passes.later]) {
            if !totals.is_empty() {
                track.stage.count(totals, &mut passes.gathered.counts);
            }
        }
        Some(())
    }

    fn forward(&mut self, passes: &mut Passes<'_>, step: &Step, time: usize) -> Option<()> {
        let track = if time == 0 { &mut passes.first } else { &mut passes.later };
        let circuits = &mut self.circuits[time.min(1)];
        let (before, next) = self.beliefs[time * self.states..].split_at_mut(self.states);
        circuits.load(track.stage, track.rows, step, before, &self.after);
        let case = Case { findings: &circuits.findings, weights: &circuits.weights };
        let totals = circuits.forward.run_narrow(case)?;
        let values = circuits.forward.values();
        if track.stage.has(Belief::After) {
            next[..self.states].copy_from_slice(plain_tail(values, self.states)?);
        }
        for (lane, row) in step.own() {
            track.out.set_log_likelihood(row, totals[lane].ln());
            if passes.job == Job::Filter {
                track.out.set_values(row, track.stage.answer(values, lane));
            }
        }
        Some(())
    }

    fn backward(&mut self, passes: &mut Passes<'_>, step: &Step, time: usize) -> Option<()> {
        let track = if time == 0 { &mut passes.first } else { &mut passes.later };
        let circuits = &mut self.circuits[time.min(1)];
        let before = &self.beliefs[time * self.states..][..self.states];
        circuits.load(track.stage, track.rows, step, before, &self.after);
        let link = circuits.backward.as_mut()?;
        link.run_narrow(Case { findings: &circuits.findings, weights: &circuits.weights })?;
        let values = link.values();
        for (lane, row) in step.own() {
            track.out.set_values(row, track.stage.answer(values, lane));
        }
        let is_own: [bool; LANES] = array::from_fn(|lane| step.sources[lane] == lane);
        if passes.job == Job::Expect {
            let totals = &mut self.totals[time.min(1)];
            totals.resize(values.len(), [0.0; LANES]);
            for (total, posterior) in totals.iter_mut().zip(values) {
                *total =
                    array::from_fn(|lane| total[lane] + f64::from(is_own[lane]) * posterior[lane]);
            }
        }
        if !track.stage.has(Belief::Before) {
            return Some(());
        }
        let mut largest = [0.0; LANES];
        let posteriors = plain_tail(values, self.states)?;
        for ((after, posterior), prior) in self.after.iter_mut().zip(posteriors).zip(before) {
            for lane in 0..LANES {
                let ratio = if prior[lane] > 0.0 { posterior[lane] / prior[lane] } else { 0.0 };
                // A sequence that has not reached its last step yet has nothing after it.
                after[lane] = if is_own[lane] { ratio } else { 1.0 };
                largest[lane] = f64::max(largest[lane], after[lane]);
            }
        }
        for after in &mut self.after {
            *after = array::from_fn(|lane| after[lane] / largest[lane]);
        }
        Some(())
    }
}

/// The last of the `values`, which are a belief, unless one of them is too small.
fn plain_tail(values: &[Lanes], states: usize) -> Option<&[Lanes]> {
    let belief = &values[values.len() - states..];
    let is_plain = |all: bool, &weight: &f64| all & ((weight == 0.0) | (weight >= LEAST_WEIGHT));
    belief.as_flattened().iter().fold(true, is_plain).then_some(belief)
}
