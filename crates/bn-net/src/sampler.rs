//! Forward sampling, a column at a time.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use crate::{Cases, Cpd, Network, Table};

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
    /// For each distinct table, the [`thresholds`] of its rows.
    thresholds: Vec<Vec<u64>>,
}

impl Sampler {
    /// Prepares to draw from `net`.
    pub fn new(net: &Network, seed: u64) -> Self {
        let tables = net.cpds().iter().map(|Cpd::Table(table)| thresholds(table));
        Self { net: net.clone(), seed, thresholds: tables.collect() }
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
        let columns = columns.into_iter().enumerate();
        columns.fold(Cases::new(len), |cases, (v, states)| cases.with_column(v, states))
    }

    #[inline(always)]
    fn fill(&self, first: u64, columns: &mut [&mut [u32]]) {
        let counts = self.net.state_counts();
        let mut rows = [0; TILE];
        for &variable in self.net.dag().topological_order() {
            let rows = &mut rows[..columns[variable].len()];
            rows.fill(0);
            for &parent in self.net.parents(variable) {
                let count = counts[parent] as u32;
                let pairs = rows.iter_mut().zip(&*columns[parent]);
                pairs.for_each(|(row, &state)| *row = *row * count + state);
            }
            let stream = mix(mix(self.seed).wrapping_add(GAMMA.wrapping_mul(variable as u64 + 1)));
            let start = stream.wrapping_add(GAMMA.wrapping_mul(first));
            let thresholds = &self.thresholds[self.net.cpd_index(variable)];
            let out = &mut *columns[variable];
            // A known width unrolls the search, and leaves it no branch to mispredict.
            match counts[variable] - 1 {
                0 => {}
                1 => draw(thresholds, 1, rows, start, out),
                2 => draw(thresholds, 2, rows, start, out),
                3 => draw(thresholds, 3, rows, start, out),
                width => draw(thresholds, width, rows, start, out),
            }
        }
    }
}

#[inline(always)]
fn draw(thresholds: &[u64], width: usize, rows: &[u32], mut counter: u64, out: &mut [u32]) {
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
fn thresholds(table: &Table) -> Vec<u64> {
    const SCALE: f64 = (1_u64 << 63) as f64;
    let mut thresholds = Vec::with_capacity(table.values().len());
    for row in table.rows() {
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

/// The step of the SplitMix64 generator, whose n-th number needs none of those before it.
const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's output function.
#[inline(always)]
fn mix(mut z: u64) -> u64 {
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
