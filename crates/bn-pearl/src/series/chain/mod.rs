//! The steps of a plain hidden Markov model: one chain of few states, and sensors that read only it.
//!
//! A step is then a few vector instructions, far less than it takes to start a plan. These loops
//! run in `f64` alone. They stop at any row where that might lose something, and the plan takes it.

mod backward;
mod forward;
mod show;
mod vectors;

use std::ops::Range;

use bn_cpd::kernel::vectorised;

use super::passes::{Gathered, Track};
use super::stage::{Rows, Stage};
use super::{Division, Job};
use crate::plan::LANES;
use crate::problem::Role;
use crate::{Cases, Copies, DynamicNetwork};
use vectors::{first_largest, padded};

/// The lengths to which beliefs are padded. With more states, a plan's overhead no longer shows.
const WIDTHS: [usize; 4] = [4, 16, 64, 256];

/// No entry of a table may be smaller, unless it is zero. Two of them, and two [`LEAST_WEIGHT`]s,
/// multiply without underflow.
const LEAST_ENTRY: f64 = 1e-50;

/// The same for a belief, where the transition has zeros. Without zeros every state is refilled
/// from the likeliest at each step, so what underflows could never have mattered.
const LEAST_WEIGHT: f64 = 1e-100;

/// Weights are rescaled only once they have shrunk this far, so that most steps need not wait for a
/// division.
const DRIFT: f64 = 1e-25;

pub(super) struct Chain {
    variable: usize,
    states: usize,
    /// One of [`WIDTHS`]. Every row below has this length, with zeros beyond the states.
    pub(super) width: usize,
    /// A row for each state before the step.
    transition: Vec<f64>,
    /// A row for each state after it.
    transposed: Vec<f64>,
    has_zeros: bool,
    /// The discrete variables. The chain's own is a sensor that never errs.
    sensors: Vec<Sensor>,
    /// Whether Gaussians weigh the states. Their weights then follow each row's scale.
    has_site: bool,
    /// Where the chain's posterior goes in a row's answer, as a target and as the site's parent.
    shown_at: Vec<usize>,
}

struct Sensor {
    variable: usize,
    /// Its copy in the two slices.
    pattern: usize,
    symbols: usize,
    /// A row for each symbol, and then one for a blank.
    weights: Vec<f64>,
    /// By state: the likeliest symbol.
    likeliest: Vec<u32>,
    /// Where its posterior goes in a row's answer, if it is a target other than the chain's own.
    shown_at: Option<usize>,
}

/// Expected counts, in rows like those of the tables that they belong to.
#[derive(Default)]
pub(super) struct Tallies {
    /// Still to be multiplied by the transition.
    transition: Vec<f64>,
    sensors: Vec<Vec<f64>>,
}

/// The findings of a table.
struct Readings<'a> {
    /// Each sensor that has a say, by its place, with its column or an empty one.
    columns: Vec<(usize, &'a [u32])>,
    rows: Rows<'a>,
    site_width: usize,
}

/// Runs `$body` with `$width` as the constant `$name`, on the widest vectors.
macro_rules! at_width {
    ($width:expr, $name:ident => $body:expr) => {
        at_width!($width, $name => $body, 0 1 2 3)
    };
    ($width:expr, $name:ident => $body:expr, $($index:literal)*) => {
        match $width {
            $(width if width == WIDTHS[$index] => {
                const $name: usize = WIDTHS[$index];
                vectorised(#[inline(always)] || $body)
            })*
            _ => unreachable!("a chain has one of the widths"),
        }
    };
}

impl Chain {
    /// `None` unless the later steps are those of a plain hidden Markov model.
    pub(super) fn new(
        dynamic: &DynamicNetwork,
        division: &Division,
        stage: &Stage,
        job: Job,
    ) -> Option<Self> {
        let net = &stage.slice.net;
        let &[variable] = &division.carried[..] else { return None };
        let states = net.state_counts()[variable];
        let width = WIDTHS.into_iter().find(|&width| width >= states)?;
        let previous = stage.slice.previous[variable]?;
        let reads_only_chain =
            |&v: &usize| net.discrete_parents(v).all(|parent| parent == variable);
        if net.parents(variable) != [previous] || !net.continuous().iter().all(reads_only_chain) {
            return None;
        }
        let place_of = |v: usize| Some(stage.places.marginals[v].clone()).filter(|p| !p.is_empty());
        let mut sensors = Vec::new();
        for own in dynamic.discrete() {
            let mut sensor = match (dynamic.copies(own), stage.slice.patterns[own]) {
                (Copies::Terminal(_), _) => continue,
                (_, Some(pattern)) if own == variable => {
                    Sensor::new(own, pattern, &identity(states), states, width, job)
                }
                (_, Some(pattern)) if net.parents(own) == [variable] => {
                    Sensor::new(own, pattern, &plain_table(stage, own)?, states, width, job)
                }
                _ => return None,
            };
            sensor.shown_at = place_of(own).filter(|_| own != variable).map(|place| place.start);
            sensors.push(sensor);
        }
        let table = plain_table(stage, variable)?;
        let in_fours = |mut rows: Vec<f64>| {
            rows.resize(states.next_multiple_of(WIDTHS[0]) * width, 0.0);
            rows
        };
        let sites = stage.places.factors.iter().map(|(_, place)| place.clone());
        Some(Self {
            variable,
            states,
            width,
            transition: in_fours(padded(
                states,
                width,
                |from, to| table[from * states + to],
                states,
            )),
            transposed: in_fours(padded(
                states,
                width,
                |to, from| table[from * states + to],
                states,
            )),
            has_zeros: table.contains(&0.0) || division.roles[variable] != Role::Hidden,
            sensors,
            has_site: stage.site_width() > 1,
            shown_at: place_of(variable)
                .into_iter()
                .chain(sites)
                .map(|place| place.start)
                .collect(),
        })
    }

    /// Like [`Passes::forward`](super::passes::Passes::forward), but it may stop at any row.
    pub(super) fn forward(
        &self,
        track: &mut Track<'_>,
        rows: Range<usize>,
        beliefs: &mut [f64],
        job: Job,
        reads: bool,
    ) -> usize {
        let readings = &self.readings(track, job);
        let out = &mut *track.out;
        at_width!(self.width, W => match job {
            Job::Path => self.run_forward::<W, true>(readings, rows, beliefs, reads, out),
            _ => self.run_forward::<W, false>(readings, rows, beliefs, reads, out),
        })
    }

    /// Answers `rows`, the last first, and returns the start of those that it got through.
    pub(super) fn backward(
        &self,
        track: &mut Track<'_>,
        rows: Range<usize>,
        beliefs: &mut [f64],
        after: &mut [f64],
        job: Job,
        gathered: &mut Gathered,
    ) -> usize {
        let readings = &self.readings(track, job);
        let tallies = (job == Job::Expect).then_some(&mut gathered.tallies);
        at_width!(self.width, W => match job {
            Job::Path => self.trace::<W>(readings, rows, beliefs, after, &mut gathered.states),
            _ => self.run_backward::<W>(readings, rows, beliefs, after, tallies, track.out),
        })
    }

    fn readings<'a>(&self, track: &Track<'a>, job: Job) -> Readings<'a> {
        let mut columns = Vec::new();
        for (place, sensor) in self.sensors.iter().enumerate() {
            let column = track.rows.cases.columns().find(|column| column.0 == sensor.variable);
            let is_asked = sensor.shown_at.is_some() || matches!(job, Job::Expect | Job::Path);
            if column.is_some() || (is_asked && sensor.variable != self.variable) {
                columns.push((place, column.map_or(&[][..], |column| column.1)));
            }
        }
        Readings { columns, rows: track.rows, site_width: track.stage.site_width() }
    }

    /// How well each state explains a row. A weight that is too small for `f64` stays above zero.
    #[inline(always)]
    fn emission<const W: usize>(&self, readings: &Readings<'_>, row: usize) -> [f64; W] {
        let mut emission = [1.0; W];
        if self.has_site {
            let tile = &readings.rows.weights[row / LANES * readings.site_width + 1..];
            for (weight, lanes) in emission.iter_mut().zip(&tile[..self.states]) {
                let packed = lanes[row % LANES];
                *weight = if packed < 0.0 { f64::MIN_POSITIVE } else { packed };
            }
        }
        for (turn, &(place, column)) in readings.columns.iter().enumerate() {
            let sensor = &self.sensors[place];
            let weights = &sensor.weights.as_chunks::<W>().0[sensor.symbol(column, row)];
            if turn == 0 && !self.has_site {
                emission = *weights;
                continue;
            }
            for (so_far, &weight) in emission.iter_mut().zip(weights) {
                let product = *so_far * weight;
                let is_lost = (product == 0.0) & (*so_far > 0.0) & (weight > 0.0);
                *so_far = if is_lost { f64::MIN_POSITIVE } else { product };
            }
        }
        emission
    }

    /// Whether each of `products` kept the digits that could matter, given its two factors.
    #[inline(always)]
    fn is_sound<const W: usize>(&self, products: &[f64; W], a: &[f64; W], b: &[f64; W]) -> bool {
        let mut is_harmed = false;
        if self.has_zeros {
            for state in 0..W {
                is_harmed |= (a[state] > 0.0) & (b[state] > 0.0) & (products[state] < LEAST_WEIGHT);
            }
        }
        !is_harmed
    }

    /// Whether a belief that a plan may have written suits these loops.
    fn is_plain(&self, belief: &[f64]) -> bool {
        let is_plain = |&weight: &f64| weight == 0.0 || weight >= LEAST_WEIGHT;
        let is_unpacked = |&weight: &f64| weight >= 0.0;
        let belief = &belief[..self.states];
        if self.has_zeros { belief.iter().all(is_plain) } else { belief.iter().all(is_unpacked) }
    }

    /// Room to count in.
    pub(super) fn tallies(&self) -> Tallies {
        Tallies {
            transition: vec![0.0; self.transition.len()],
            sensors: self.sensors.iter().map(|sensor| vec![0.0; sensor.weights.len()]).collect(),
        }
    }

    /// Adds `tallies` to `counts`, which are by variable of the two slices.
    pub(super) fn count(&self, tallies: &Tallies, counts: &mut [Vec<f64>]) {
        for (sensor, own) in self.sensors.iter().zip(&tallies.sensors) {
            for (entry, count) in counts[sensor.pattern].iter_mut().enumerate() {
                let (state, symbol) = (entry / sensor.symbols, entry % sensor.symbols);
                if sensor.variable == self.variable {
                    let at = state * self.width + symbol;
                    *count += tallies.transition[at] * self.transition[at];
                } else {
                    let at = symbol * self.width + state;
                    let blank = own[sensor.symbols * self.width + state];
                    *count += own[at] + blank * sensor.weights[at];
                }
            }
        }
    }
}

impl Sensor {
    fn new(
        variable: usize,
        pattern: usize,
        table: &[f64],
        states: usize,
        width: usize,
        job: Job,
    ) -> Self {
        let symbols = table.len() / states;
        let mut likeliest = Vec::new();
        for row in table.chunks(symbols) {
            likeliest.push(first_largest(row) as u32);
        }
        let entry = |symbol: usize, state: usize| match job {
            _ if symbol < symbols => table[state * symbols + symbol],
            Job::Path => table[state * symbols + likeliest[state] as usize],
            _ => 1.0,
        };
        let weights = padded(symbols + 1, width, entry, states);
        Self { variable, pattern, symbols, weights, likeliest, shown_at: None }
    }

    /// The row of the weights for a row of the table.
    #[inline(always)]
    fn symbol(&self, column: &[u32], row: usize) -> usize {
        (*column.get(row).unwrap_or(&Cases::BLANK) as usize).min(self.symbols)
    }
}

/// A variable's table, unless an entry is too small for these loops.
fn plain_table(stage: &Stage, variable: usize) -> Option<Vec<f64>> {
    let table = stage.slice.net.cpd(variable).to_table().ok()?.values().to_vec();
    table.iter().all(|&entry| entry == 0.0 || entry >= LEAST_ENTRY).then_some(table)
}

fn identity(states: usize) -> Vec<f64> {
    padded(states, states, |row, column| f64::from(row == column), states)
}
