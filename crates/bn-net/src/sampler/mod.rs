//! Forward sampling, a column at a time.

mod sequences;

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::{Level, dispatch};

use crate::{Cases, Cpd, Discrete, Error, Evidence, Gaussian, Network};
pub use sequences::SequenceSampler;

/// How many cases are drawn together, so that the parents' columns stay in the cache.
const TILE: usize = 512;

/// Draws cases from a network's joint distribution.
///
/// A seed stands for an endless table, of which [`Sampler::cases`] gives any rows. Each cell has its
/// own random number, so the table is the same however it is cut up, and for any number of threads.
///
/// ```
/// use bn_net::{Network, Sampler};
///
/// let mut net = Network::builder();
/// net.node("Coin", &["heads", "tails"], &[], [0.5, 0.5])?;
/// let sampler = Sampler::new(&net.build()?, 7);
/// assert_eq!(sampler.cases(0..100).evidence(60), sampler.cases(60..61).evidence(0));
/// # Ok::<(), bn_net::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sampler {
    net: Network,
    seed: u64,
    fixed: Evidence,
    /// For each distinct table or gate, the [`thresholds`] of its rows or effects.
    thresholds: Vec<Vec<u64>>,
}

impl Sampler {
    /// Prepares to draw from `net`.
    pub fn new(net: &Network, seed: u64) -> Self {
        let tables = net.cpds().iter().map(|cpd| match cpd {
            Cpd::Table(table) => thresholds(table.values(), table.states()),
            Cpd::NoisyMax(gate) => thresholds(gate.effects(), gate.states()),
            _ => Vec::new(),
        });
        Self { net: net.clone(), seed, fixed: Evidence::new(), thresholds: tables.collect() }
    }

    /// Holds the variables whose states `evidence` gives in those states, as interventions do. Their
    /// ancestors are not affected, so this is not conditioning.
    pub fn with_fixed(self, evidence: &Evidence) -> Result<Self, Error> {
        self.net.check(evidence)?;
        self.net.check_joint_interventions(evidence, &Vec::from_iter(0..self.net.len()))?;
        Ok(Self { fixed: evidence.clone(), ..self })
    }

    /// These rows of the seed's table, with a column for each variable in the network's order.
    pub fn cases(&self, rows: Range<u64>) -> Cases<'static> {
        let len = rows.end.saturating_sub(rows.start) as usize;
        let mut columns: Vec<Vec<u32>> = (0..self.net.len()).map(|_| vec![0; len]).collect();
        let mut tiles: Vec<Vec<&mut [u32]>> =
            (0..len.div_ceil(TILE)).map(|_| Vec::with_capacity(columns.len())).collect();
        for column in &mut columns {
            tiles.iter_mut().zip(column.chunks_mut(TILE)).for_each(|(tile, part)| tile.push(part));
        }
        let level = Level::new();
        let fill = |(i, tile): (usize, &mut Vec<&mut [u32]>)| {
            dispatch!(level, _ => self.fill(rows.start + (i * TILE) as u64, tile));
        };
        #[cfg(feature = "rayon")]
        if tiles.len() > 1 {
            use rayon::prelude::*;
            tiles.par_iter_mut().enumerate().for_each(fill);
            tiles.clear();
        }
        tiles.iter_mut().enumerate().for_each(fill);
        let mut cases = Cases::new(len);
        for (variable, states) in columns.into_iter().enumerate() {
            if self.net.is_discrete(variable) {
                cases = cases.with_column(variable, states);
            }
        }
        self.add_continuous(rows.start, cases)
    }

    /// Draws each continuous variable that `cases` lacks, given its parents. `cases` are the rows
    /// from `first` on.
    ///
    /// # Panics
    /// If a discrete parent of such a variable has no column, or has a blank.
    pub fn add_continuous(&self, first: u64, mut cases: Cases<'static>) -> Cases<'static> {
        let net = &self.net;
        if !net.has_continuous() {
            return cases;
        }
        let mut states = vec![&[][..]; net.len()];
        for (variable, column) in cases.columns() {
            states[variable] = column;
        }
        let mut values: Vec<Option<Cow<'_, [f64]>>> = vec![None; net.len()];
        for (variable, column) in cases.value_columns() {
            values[variable] = Some(column.into());
        }
        for &variable in net.dag().topological_order() {
            if let Some(gaussian) = net.gaussian(variable)
                && values[variable].is_none()
            {
                let column = match self.fixed.value(variable) {
                    Some(value) => value.repeat(cases.len()),
                    None => {
                        let rows = first..first + cases.len() as u64;
                        self.draw_gaussian(variable, gaussian, rows, &states, &values)
                    }
                };
                values[variable] = Some(column.into());
            }
        }
        let mut drawn = Vec::new();
        for (variable, column) in values.into_iter().enumerate() {
            if let Some(Cow::Owned(column)) = column {
                drawn.push((variable, column));
            }
        }
        for (variable, column) in drawn {
            cases = cases.with_values(variable, column);
        }
        cases
    }

    fn draw_gaussian(
        &self,
        variable: usize,
        gaussian: &Gaussian,
        rows: Range<u64>,
        states: &[&[u32]],
        values: &[Option<Cow<'_, [f64]>>],
    ) -> Vec<f64> {
        let net = &self.net;
        let n = gaussian.dimension();
        let stream = self.stream(variable);
        let mut column = Vec::with_capacity(n * (rows.end - rows.start) as usize);
        let mut inputs = Vec::new();
        let mut noise = Vec::new();
        for (case, row) in rows.enumerate() {
            inputs.clear();
            for parent in net.continuous_parents(variable) {
                let size = net.dimension(parent);
                let drawn = values[parent].as_deref().expect("parents come first");
                inputs.extend_from_slice(&drawn[case * size..][..size]);
            }
            fill_noise(stream, row, gaussian, &mut noise);
            let regression = net.row(variable, |parent| states[parent][case] as usize);
            push_value(gaussian, regression, &inputs, &noise, &mut column);
        }
        column
    }

    #[inline(always)]
    fn stream(&self, variable: usize) -> u64 {
        mix(mix(self.seed).wrapping_add(GAMMA.wrapping_mul(variable as u64 + 1)))
    }

    #[inline(always)]
    fn fill(&self, first: u64, columns: &mut [&mut [u32]]) {
        let counts = self.net.state_counts();
        let (mut rows, mut effects) = ([0; TILE], [0; TILE]);
        for &variable in self.net.dag().topological_order() {
            let (out, parents) =
                (std::mem::take(&mut columns[variable]), self.net.parents(variable));
            let (rows, effects) = (&mut rows[..out.len()], &mut effects[..out.len()]);
            let stream = self.stream(variable);
            let start = |stream: u64| stream.wrapping_add(GAMMA.wrapping_mul(first));
            let (table, width) = (
                &self.thresholds[self.net.cpd_index(variable)],
                counts[variable].saturating_sub(1),
            );
            rows.fill(0);
            match self.net.cpd(variable) {
                _ if let Some(state) = self.fixed.get(variable) => out.fill(state as u32),
                Cpd::Gaussian(_) => {}
                Cpd::Table(_) => {
                    for &parent in parents {
                        let count = counts[parent] as u32;
                        let pairs = rows.iter_mut().zip(&*columns[parent]);
                        pairs.for_each(|(row, &state)| *row = *row * count + state);
                    }
                    draw(table, width, rows, start(stream), out);
                }
                Cpd::NoisyMax(gate) => {
                    draw(&table[table.len() - width..], width, rows, start(stream), out);
                    let (mut table, mut stream) = (&table[..], stream);
                    for &parent in parents {
                        stream = mix(stream);
                        draw(table, width, columns[parent], start(stream), effects);
                        table = &table[counts[parent] * width..];
                        for (state, &effect) in out.iter_mut().zip(&*effects) {
                            *state = gate.stronger(*state as usize, effect as usize) as u32;
                        }
                    }
                }
                cpd => {
                    let cpd = cpd.discrete().expect("the Gaussian kind is matched above");
                    let (mut given, mut row) = (vec![0; parents.len()], vec![0.0; width + 1]);
                    for (case, state) in out.chunks_mut(1).enumerate() {
                        given
                            .iter_mut()
                            .zip(parents)
                            .for_each(|(s, &p)| *s = columns[p][case] as usize);
                        cpd.distribution(&given, &mut row);
                        let counter = start(stream).wrapping_add(GAMMA.wrapping_mul(case as u64));
                        draw(&thresholds(&row, width + 1), width, &[0], counter, state);
                    }
                }
            }
            columns[variable] = out;
        }
    }
}

/// A standard normal number for each component of a Gaussian, in one row of its stream.
#[inline]
fn fill_noise(stream: u64, row: u64, gaussian: &Gaussian, noise: &mut Vec<f64>) {
    let n = gaussian.dimension() as u64;
    let cell = row.wrapping_mul(n);
    noise.clear();
    noise.extend((0..n).map(|i| standard_normal(stream, cell.wrapping_add(i))));
}

/// Appends the value that a regression makes of its inputs and of standard normal noise.
#[inline]
fn push_value(
    gaussian: &Gaussian,
    regression: usize,
    inputs: &[f64],
    noise: &[f64],
    to: &mut Vec<f64>,
) {
    for (i, root) in gaussian.cholesky(regression).chunks(noise.len()).enumerate() {
        let deviation: f64 = root.iter().zip(noise).map(|(a, e)| a * e).sum();
        to.push(gaussian.regressions()[regression].mean(i, inputs) + deviation);
    }
}

#[inline(always)]
fn draw(thresholds: &[u64], width: usize, rows: &[u32], counter: u64, out: &mut [u32]) {
    // A known width unrolls the search, and leaves it no branch to mispredict.
    match width {
        0 => out.fill(0),
        1 => draw_unrolled(thresholds, 1, rows, counter, out),
        2 => draw_unrolled(thresholds, 2, rows, counter, out),
        3 => draw_unrolled(thresholds, 3, rows, counter, out),
        _ => draw_unrolled(thresholds, width, rows, counter, out),
    }
}

#[inline(always)]
fn draw_unrolled(
    thresholds: &[u64],
    width: usize,
    rows: &[u32],
    mut counter: u64,
    out: &mut [u32],
) {
    // Clamping changes no index, but proves it in bounds, so that the loop is vectorised.
    let Some(last) = thresholds.len().checked_sub(width) else { return };
    for (state, &row) in out.iter_mut().zip(rows) {
        counter = counter.wrapping_add(GAMMA);
        let random = mix(counter) >> 1;
        let row = &thresholds[last.min(row as usize * width)..][..width];
        *state = if width <= 8 {
            row.iter().map(|&threshold| u32::from(threshold <= random)).sum()
        } else {
            row.partition_point(|&threshold| threshold <= random) as u32
        };
    }
}

/// Where each state but the first begins among the 63-bit numbers. An impossible state gets none.
fn thresholds(rows: &[f64], states: usize) -> Vec<u64> {
    const SCALE: f64 = (1_u64 << 63) as f64;
    let mut thresholds = Vec::with_capacity(rows.len());
    for row in rows.chunks_exact(states) {
        // The running sum reaches exactly this total, so rounding leaves nothing to final zeros.
        let total: f64 = row.iter().sum();
        let mut sum = 0.0;
        thresholds.extend(row[..row.len() - 1].iter().map(|p| {
            sum += p;
            (sum / total * SCALE) as u64
        }));
    }
    thresholds
}

/// One of the endless sequence of standard normal numbers that `seed` stands for, by Box and Muller.
#[doc(hidden)]
#[inline]
pub fn standard_normal(seed: u64, index: u64) -> f64 {
    let uniform = |half: u64| {
        let bits = mix(seed.wrapping_add(GAMMA.wrapping_mul(index << 1 | half)));
        ((bits >> 12) as f64 + 0.5) / (1_u64 << 52) as f64
    };
    (-2.0 * uniform(0).ln()).sqrt() * (std::f64::consts::TAU * uniform(1)).cos()
}

/// The step of the SplitMix64 generator, whose n-th number needs none of those before it.
const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's output function.
#[inline(always)]
fn mix(mut z: u64) -> u64 {
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
