//! Takes a table of steps through the stages, for every variable but the Kalman filter's.

use std::ops::Range;

use super::chain::Chain;
use super::passes::{Gathered, Passes, Sequence, Track};
use super::stage::{Rows, Stage};
use super::{Carried, Division, Job, lanes};
use crate::limits::Limits;
use crate::plan::LANES;
use crate::{Cases, Copies, DynamicNetwork, Error, Evidence, Expected, Options, Posteriors};

/// Answers the first step of each sequence with one stage, and all later steps with another.
pub(crate) struct Engine {
    net: DynamicNetwork,
    pub(crate) division: Division,
    pub(crate) job: Job,
    limits: Limits,
    first: Stage,
    later: Stage,
    chain: Option<Chain>,
    /// How many rows it has been given.
    seen: u64,
    beliefs: Vec<f64>,
    gathered: Gathered,
    first_answers: Posteriors,
    /// The sites' weights, for the first steps and for the later ones.
    weights: [Vec<[f64; LANES]>; 2],
}

/// A table of steps.
#[derive(Clone, Copy)]
struct Steps<'a> {
    cases: &'a Cases<'a>,
    /// The rows that start a sequence.
    starts: &'a [usize],
    /// The findings of the row before the table, if its sequence goes on.
    last: Option<&'a Evidence>,
}

/// A sequence, and how far it can be possible.
struct Extent {
    whole: Sequence,
    /// The part that comes before any change in an observed constant.
    possible: Sequence,
}

/// A sequence with an impossible step.
#[derive(Clone)]
pub(crate) struct Spoiled {
    pub(crate) rows: Range<usize>,
    /// That step's row.
    pub(crate) at: usize,
}

/// What takes the Gaussians' expected moments, in EM.
type Visit<'v> = Option<&'v mut dyn FnMut(Expected<'_>)>;

impl Engine {
    /// `options` names the targets.
    pub(crate) fn new(
        net: &DynamicNetwork,
        division: Division,
        options: &Options,
        job: Job,
    ) -> Result<Self, Error> {
        let first = Stage::new(net, &division, options, job, true)?;
        let later = Stage::new(net, &division, options, job, false)?;
        Ok(Self {
            net: net.clone(),
            chain: Chain::new(net, &division, &later, job),
            division,
            job,
            limits: Limits::new(options),
            first,
            later,
            seen: 0,
            beliefs: Vec::new(),
            gathered: Gathered::default(),
            first_answers: Posteriors::default(),
            weights: Default::default(),
        })
    }

    /// Filters a table from where `carried` stands, and moves that on. With a `future`, which is an
    /// engine for blank steps, the posteriors are those of so many steps later.
    pub(crate) fn filter(
        &mut self,
        (cases, starts): (&Cases<'_>, &[usize]),
        carried: &mut Carried,
        future: Option<(&mut Self, usize)>,
        out: &mut Posteriors,
    ) -> Result<Vec<Spoiled>, Error> {
        let Some((future, ahead)) = future else {
            return self.filter_with((cases, starts), carried, false, out, |_, _| Ok(()));
        };
        let blank = Steps { cases: &Cases::new(cases.len()), starts: &[], last: None };
        let mut present = Posteriors::default();
        let spoiled = future.answer(blank, out, None, |passes, _| {
            self.filter_with((cases, starts), carried, true, &mut present, |rows, beliefs| {
                for (row, belief) in rows.zip(beliefs.chunks(passes.stride)) {
                    passes.forecast(row, belief, ahead)?;
                }
                Ok(())
            })
        })?;
        for (row, log_likelihood) in present.log_likelihoods().iter().enumerate() {
            out.set_log_likelihood(row, log_likelihood);
        }
        Ok(spoiled)
    }

    fn filter_with(
        &mut self,
        (cases, starts): (&Cases<'_>, &[usize]),
        carried: &mut Carried,
        is_forecast: bool,
        out: &mut Posteriors,
        mut visit: impl FnMut(Range<usize>, &[f64]) -> Result<(), Error>,
    ) -> Result<Vec<Spoiled>, Error> {
        let net = self.net.clone();
        let variables = self.division.carried.clone();
        let steps = Steps { cases, starts, last: carried.last() };
        let spoiled = self.answer(steps, out, None, |passes, sequences| {
            passes.reserve(1)?;
            // The last sequence leaves its belief behind, and a forecast needs every belief.
            let independent = if is_forecast { 0 } else { sequences.len().saturating_sub(1) };
            let mut spoiled = Vec::new();
            for Extent { whole, possible } in left_by_lanes(passes, sequences, independent)? {
                let mut at = whole.rows.start;
                if whole.opening.is_none() {
                    carried.write(&net, &variables, &mut passes.beliefs[..passes.stride]);
                }
                if whole.opening.is_some() || carried.last().is_some() {
                    at = passes.filter(possible, &mut visit)?;
                }
                if at < whole.rows.end {
                    spoiled.push(Spoiled { rows: whole.rows.clone(), at });
                }
            }
            Ok(spoiled)
        })?;
        if spoiled.last().is_some_and(|spoiled| spoiled.rows.end == cases.len()) {
            *carried = Carried::Impossible;
        } else if let Some(last_row) = cases.len().checked_sub(1) {
            let weights = self.beliefs[..self.later.states()].to_vec();
            *carried = Carried::Belief { variables, weights, last: cases.evidence(last_row) };
        }
        Ok(spoiled)
    }

    /// Runs whole sequences forward and backward. `visit` gets the Gaussians' expected moments.
    pub(crate) fn smooth(
        &mut self,
        cases: &Cases<'_>,
        starts: &[usize],
        out: &mut Posteriors,
        visit: Visit<'_>,
    ) -> Result<Vec<Spoiled>, Error> {
        self.gathered = self.room(cases.len());
        let steps = Steps { cases, starts, last: None };
        self.answer(steps, out, visit, |passes, sequences| {
            let mut spoiled = Vec::new();
            for Extent { whole, possible } in left_by_lanes(passes, sequences, sequences.len())? {
                let at = passes.smooth(possible)?;
                if at < whole.rows.end {
                    spoiled.push(Spoiled { rows: whole.rows.clone(), at });
                }
            }
            Ok(spoiled)
        })
    }

    /// Room for what the backward pass gathers from so many rows.
    fn room(&self, rows: usize) -> Gathered {
        let mut gathered = Gathered::default();
        if self.job == Job::Expect {
            let two = self.net.two_slices().network();
            gathered.counts.resize(two.len(), Vec::new());
            for copy in two.discrete() {
                gathered.counts[copy].resize(two.cpd(copy).table_entries() as usize, 0.0);
            }
            gathered.tallies = self.chain.as_ref().map(Chain::tallies).unwrap_or_default();
        } else if self.job == Job::Path {
            gathered.states.resize(self.net.len(), Vec::new());
            for variable in self.net.discrete() {
                gathered.states[variable].resize(rows, Cases::BLANK);
            }
        }
        gathered
    }

    /// The expected counts of the last table, by variable of the two slices.
    pub(crate) fn take_counts(&mut self) -> Vec<Vec<f64>> {
        let Gathered { mut counts, tallies, .. } = std::mem::take(&mut self.gathered);
        if let Some(chain) = &self.chain {
            chain.count(&tallies, &mut counts);
        }
        counts
    }

    /// The path through the last table: each discrete variable's state in each row.
    pub(crate) fn take_states(&mut self) -> Vec<Vec<u32>> {
        std::mem::take(&mut self.gathered).states
    }

    /// Prepares both tracks, lets `run` fill them, and joins their answers in `out`.
    fn answer(
        &mut self,
        steps: Steps<'_>,
        out: &mut Posteriors,
        mut visit: Visit<'_>,
        run: impl FnOnce(&mut Passes<'_>, &[Extent]) -> Result<Vec<Spoiled>, Error>,
    ) -> Result<Vec<Spoiled>, Error> {
        let Steps { cases, starts, .. } = steps;
        self.seen += cases.len() as u64;
        self.first.expect_steps(starts.len() as u64);
        // A chain leaves few steps to the plans.
        self.later.expect_steps(if self.chain.is_some() { 1 } else { self.seen });
        let sequences = self.sequences(steps);
        let tables = [self.first_rows(steps), self.later_rows(steps)];
        let mut stages = [&mut self.first, &mut self.later];
        let mut answers = [&mut self.first_answers, out];
        let mut patterns = [None, None];
        for track in 0..2 {
            let (stage, table) = (&stages[track], &tables[track]);
            answers[track].reset(table.len(), &stage.places)?;
            if let Some(sites) = stage.sites.as_ref().filter(|_| !table.is_empty()) {
                patterns[track] = Some(sites.weigh(table, &mut self.weights[track])?);
            }
            answers[track].mark_all_impossible();
        }

        let rows =
            [0, 1].map(|track| Rows { cases: &tables[track], weights: &self.weights[track] });
        let ([first, later], [first_out, later_out]) = (&mut stages, &mut answers);
        let mut passes = Passes {
            job: self.job,
            stride: self.chain.as_ref().map_or(later.states(), |chain| chain.width),
            first: Track { stage: first, rows: rows[0], out: first_out },
            later: Track { stage: later, rows: rows[1], out: later_out },
            chain: self.chain.as_ref(),
            limits: &self.limits,
            beliefs: &mut self.beliefs,
            gathered: &mut self.gathered,
        };
        let spoiled = run(&mut passes, &sequences)?;

        for track in 0..2 {
            let (stage, answer) = (&stages[track], &mut *answers[track]);
            let (Some(sites), Some(patterns)) = (&stage.sites, &patterns[track]) else { continue };
            answer.clear_impossible();
            sites.mix(patterns, &self.weights[track], answer)?;
            answer.add_to_log_likelihoods(-stage.slice.log_excess);
            if let Some(visit) = &mut visit {
                sites.expect(patterns, answer, &mut |term| {
                    if let Some(variable) = stage.slice.patterns[term.variable] {
                        visit(Expected { variable, ..term });
                    }
                })?;
            }
        }
        let [first_out, out] = answers;
        for (opening, &row) in starts.iter().enumerate() {
            out.copy_case(row, first_out, opening);
        }
        Ok(spoiled)
    }

    /// Each sequence, and the part of it in which the observed constants keep their values.
    fn sequences(&self, steps: Steps<'_>) -> Vec<Extent> {
        let Steps { cases, starts, last } = steps;
        let is_constant = |&v: &usize| matches!(self.net.copies(v), Copies::Constant(_));
        let constants = Vec::from_iter(self.division.lagged.iter().copied().filter(is_constant));
        let columns = cases.by_variable(self.net.len());
        let has_changed = |row: usize, v: usize| match row.checked_sub(1) {
            Some(before) => {
                (columns.state(v, row), columns.value(v, row))
                    != (columns.state(v, before), columns.value(v, before))
            }
            None => last.is_some_and(|last| {
                (columns.state(v, row), columns.value(v, row)) != (last.get(v), last.value(v))
            }),
        };
        let mut sequences = Vec::new();
        let mut start = 0;
        for (index, &end) in starts.iter().chain([&cases.len()]).enumerate() {
            let whole = Sequence { rows: start..end, opening: index.checked_sub(1) };
            let mut possible = whole.clone();
            for &constant in &constants {
                let mut later = start + usize::from(index > 0)..possible.rows.end;
                possible.rows.end =
                    later.find(|&row| has_changed(row, constant)).unwrap_or(later.end);
            }
            if start < end {
                sequences.push(Extent { whole, possible });
            }
            start = end;
        }
        sequences
    }

    /// The rows that start a sequence.
    fn first_rows(&self, Steps { cases, starts, .. }: Steps<'_>) -> Cases<'static> {
        let mut first = Cases::new(starts.len());
        for (variable, states) in cases.columns() {
            first =
                first.with_column(variable, Vec::from_iter(starts.iter().map(|&row| states[row])));
        }
        for (variable, values) in cases.value_columns().filter(|c| !self.division.is_member(c.0)) {
            let dimension = self.net.dimension(variable);
            let cells = starts.iter().flat_map(|&row| &values[row * dimension..][..dimension]);
            first = first.with_values(variable, Vec::from_iter(cells.copied()));
        }
        first
    }

    /// Every row, with what it reads of the row before.
    fn later_rows<'a>(&self, Steps { cases, last, .. }: Steps<'a>) -> Cases<'a> {
        let lag_of = |variable: usize| {
            let previous = self.later.slice.previous[variable]?;
            (previous != variable && self.division.lagged.contains(&variable)).then_some(previous)
        };
        let mut later = Cases::new(cases.len());
        for (variable, states) in cases.columns() {
            later = later.with_column(variable, states);
            if let Some(previous) = lag_of(variable) {
                let before = last.and_then(|last| last.get(variable)).unwrap_or(0) as u32;
                later = later.with_column(previous, shifted(states, &[before]));
            }
        }
        for (variable, values) in cases.value_columns().filter(|c| !self.division.is_member(c.0)) {
            later = later.with_values(variable, values);
            if let Some(previous) = lag_of(variable) {
                let zeros = vec![0.0; self.net.dimension(variable)];
                let before = last.and_then(|last| last.value(variable)).unwrap_or(&zeros);
                later = later.with_values(previous, shifted(values, before));
            }
        }
        later
    }
}

/// Runs in lanes what it can of the first `independent` sequences, and returns all the others.
fn left_by_lanes<'s>(
    passes: &mut Passes<'_>,
    sequences: &'s [Extent],
    independent: usize,
) -> Result<Vec<&'s Extent>, Error> {
    let mut offered = vec![None; sequences.len()];
    for (at, Extent { whole, possible }) in sequences[..independent].iter().enumerate() {
        if whole.opening.is_some() && whole.rows == possible.rows {
            offered[at] = Some(whole);
        }
    }
    let is_done = lanes::run(passes, &offered)?;
    let mut left = Vec::new();
    for (sequence, is_done) in sequences.iter().zip(is_done) {
        if !is_done {
            left.push(sequence);
        }
    }
    Ok(left)
}

/// `column`, moved down by one row to make room for the cell `before` it.
fn shifted<T: Copy>(column: &[T], before: &[T]) -> Vec<T> {
    before.iter().chain(column).copied().take(column.len()).collect()
}
