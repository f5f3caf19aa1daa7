//! Contingency tables by AND and popcount over one bitset for each state.

mod together;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::{Level, dispatch};

pub use together::Tally;
use together::{BAND, Band};

/// Counts the rows in each combination of states, over complete discrete columns.
///
/// ```
/// use bn_data::stats::{Counter, Strata};
///
/// let counter = Counter::new(4, vec![vec![0, 0, 1, 1], vec![0, 1, 1, 1]]);
/// let (mut strata, mut counts) = (Strata::default(), Vec::new());
/// counter.stratify(&[0], &mut strata);
/// counter.cross(&strata, 1, &mut counts);
/// assert_eq!(counts, [1, 1, 0, 2]);
/// ```
#[derive(Clone, Debug)]
pub struct Counter {
    /// Tells apart the counters that share a [`Strata`].
    id: u64,
    rows: usize,
    /// How many lines a bitset takes.
    lines: usize,
    columns: Vec<Vec<u8>>,
    /// By column: the number of its first state among all states.
    starts: Vec<usize>,
    /// By state.
    totals: Vec<u32>,
    bits: Vec<Line>,
    /// The columns again, in bands that lie row by row.
    bands: Vec<OnceLock<Band>>,
}

#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([u64; 8]);

/// The rows, divided by the combinations of some columns' states that occur. It is reusable.
#[derive(Clone, Debug, Default)]
pub struct Strata {
    own: Partition,
    spare: Partition,
    /// The partition by all but the last column, which the next call often shares.
    stem: Partition,
    stem_of: (u64, Vec<usize>),
    counts: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
struct Partition {
    sizes: Vec<u32>,
    origins: Vec<u32>,
    /// A number below `span` for each stratum. They ascend, but skip the combinations that no row has.
    codes: Vec<usize>,
    span: usize,
    /// While the strata are few: each one's bitset, and the columns whose states are a code's digits.
    masks: Vec<Line>,
    digits: Vec<usize>,
    /// After that: each row's code.
    row_codes: Vec<u32>,
}

impl Partition {
    fn has_masks(&self) -> bool {
        self.row_codes.is_empty()
    }
}

impl Strata {
    /// How many rows each stratum has, in the order of their states. None is empty.
    #[inline]
    pub fn sizes(&self) -> &[u32] {
        &self.own.sizes
    }

    /// For each stratum, the one that it was part of before the last column split it. They ascend.
    #[inline]
    pub fn origins(&self) -> &[u32] {
        &self.own.origins
    }

    /// Sums the last split out of what [`Counter::cross`] gave for a column of `states`.
    #[inline]
    pub fn merge(&self, counts: &[u32], states: usize, merged: &mut Vec<u32>) {
        merged.clear();
        merged.resize(self.origins().last().map_or(0, |&last| last as usize + 1) * states, 0);
        // States are few, so the long loop is the inner one.
        for state in 0..states {
            for (stratum, &origin) in self.origins().iter().enumerate() {
                merged[origin as usize * states + state] += counts[stratum * states + state];
            }
        }
    }
}

impl Counter {
    /// Indexes `columns` of `rows` states each. A column's states run from 0 to its largest.
    ///
    /// # Panics
    /// If a column has another length, or there are 2³² rows or more.
    pub fn new(rows: usize, columns: Vec<Vec<u8>>) -> Self {
        assert!(u32::try_from(rows).is_ok() && columns.iter().all(|column| column.len() == rows));
        let lines = rows.div_ceil(512).max(1);
        let mut starts = vec![0];
        let mut totals = Vec::new();
        let mut bits = Vec::new();
        for column in &columns {
            for state in 0..=column.iter().copied().max().unwrap_or(0) {
                let start = bits.len();
                bits.resize(start + lines, Line::default());
                dispatch!(Level::new(), _ => mark(column, state, &mut bits[start..]));
                totals
                    .push(bits[start..].iter().flat_map(|line| line.0).map(u64::count_ones).sum());
            }
            starts.push(totals.len());
        }
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self {
            id: NEXT.fetch_add(1, Ordering::Relaxed),
            rows,
            lines,
            bands: vec![OnceLock::new(); columns.len().div_ceil(BAND)],
            columns,
            starts,
            totals,
            bits,
        }
    }

    /// How many rows there are.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Each row's state, column by column.
    pub fn columns(&self) -> &[Vec<u8>] {
        &self.columns
    }

    /// How many states a column has.
    #[inline]
    pub fn states(&self, column: usize) -> usize {
        self.starts[column + 1] - self.starts[column]
    }

    #[inline]
    fn bitset(&self, column: usize, state: usize) -> &[Line] {
        &self.bits[(self.starts[column] + state) * self.lines..][..self.lines]
    }

    /// Divides the rows by `columns`. It is faster if only the last differs from the call before.
    pub fn stratify(&self, columns: &[usize], strata: &mut Strata) {
        let Strata { own, spare, stem, stem_of, counts } = strata;
        let Some((&last, others)) = columns.split_last() else { return self.gather(own) };
        if stem_of.0 != self.id || stem_of.1 != others {
            stem_of.0 = 0;
            self.gather(stem);
            for &column in others {
                self.divide(stem, column, spare, counts);
                std::mem::swap(stem, spare);
            }
            others.clone_into(&mut stem_of.1);
            stem_of.0 = self.id;
        }
        self.divide(stem, last, own, counts);
    }

    /// Divides each stratum further by `column`.
    pub fn split(&self, Strata { own, spare, counts, .. }: &mut Strata, column: usize) {
        self.divide(own, column, spare, counts);
        std::mem::swap(own, spare);
    }

    /// Puts every row in one stratum.
    fn gather(&self, all: &mut Partition) {
        let count = usize::from(self.rows > 0);
        all.sizes.clear();
        all.sizes.resize(count, self.rows as u32);
        all.origins.clear();
        all.origins.resize(count, 0);
        all.codes.clear();
        all.codes.resize(count, 0);
        all.span = 1;
        grow(&mut all.masks, self.lines).fill(Line([u64::MAX; 8]));
        all.digits.clear();
        all.row_codes.clear();
    }

    /// Beyond this many strata, a pass over the rows is faster than one over their bitsets.
    fn most_masks(&self) -> usize {
        /// As many as pay from the core's own cache, and as many as pay from memory.
        const IN_CACHE: usize = 256;
        const IN_MEMORY: usize = 32;
        /// About what that cache holds.
        const CACHE_BYTES: usize = 1 << 20;
        (CACHE_BYTES / (self.lines * size_of::<Line>())).clamp(IN_MEMORY, IN_CACHE)
    }

    /// Beyond this, clearing a count for every code costs more than closing the gaps between them.
    fn widest_span(&self) -> usize {
        const ROWS_FOR_A_CODE: usize = 4;
        const LEAST: usize = 1024;
        (self.rows / ROWS_FOR_A_CODE).max(LEAST)
    }

    fn divide(&self, from: &Partition, column: usize, to: &mut Partition, counts: &mut Vec<u32>) {
        let states = self.states(column);
        self.count(from, column, counts);
        to.sizes.clear();
        to.origins.clear();
        to.codes.clear();
        for (origin, sizes) in counts.chunks_exact(states).enumerate() {
            for (state, &size) in sizes.iter().enumerate() {
                if size > 0 {
                    to.sizes.push(size);
                    to.origins.push(origin as u32);
                    to.codes.push(from.codes[origin] * states + state);
                }
            }
        }
        to.span = from.span * states;
        to.row_codes.clear();
        let is_narrow = to.span <= self.widest_span();
        if from.has_masks() && is_narrow && to.sizes.len() <= self.most_masks() {
            return self.divide_masks(from, column, to);
        }
        self.code_rows(from, &mut to.row_codes);
        if is_narrow {
            self.append_digit(column, &mut to.row_codes);
        } else {
            self.append_digit_without_gaps(column, to, counts);
        }
    }

    fn divide_masks(&self, from: &Partition, column: usize, to: &mut Partition) {
        to.digits.clone_from(&from.digits);
        to.digits.push(column);
        let states = self.states(column);
        let masks = grow(&mut to.masks, to.sizes.len() * self.lines).chunks_exact_mut(self.lines);
        let strata = to.origins.iter().zip(&to.codes).zip(masks);
        dispatch!(Level::new(), _ => for ((&origin, &code), out) in strata {
            let state = code - from.codes[origin as usize] * states;
            intersect(&from.masks[origin as usize * self.lines..], self.bitset(column, state), out);
        });
    }

    /// Gives `row_codes` the code of each row's stratum.
    fn code_rows(&self, strata: &Partition, row_codes: &mut Vec<u32>) {
        row_codes.clone_from(&strata.row_codes);
        if strata.has_masks() {
            row_codes.resize(self.rows, 0);
            for &column in &strata.digits {
                self.append_digit(column, row_codes);
            }
        }
    }

    fn append_digit(&self, column: usize, row_codes: &mut [u32]) {
        let states = self.states(column) as u32;
        let rows = row_codes.iter_mut().zip(&self.columns[column]);
        dispatch!(Level::new(), _ => for (code, &state) in rows {
            *code = *code * states + u32::from(state);
        });
    }

    /// Each stratum's code becomes its place among the strata. Only the rows' codes lack the digit.
    fn append_digit_without_gaps(&self, column: usize, to: &mut Partition, places: &mut Vec<u32>) {
        places.resize(to.span, 0);
        for (place, code) in to.codes.iter_mut().enumerate() {
            places[*code] = place as u32;
            *code = place;
        }
        to.span = to.codes.len();
        let states = self.states(column);
        let places = places.as_slice();
        for (code, &state) in to.row_codes.iter_mut().zip(&self.columns[column]) {
            *code = places[*code as usize * states + usize::from(state)];
        }
    }

    /// Counts the rows of each stratum in each state of `column`, the state changing fastest.
    pub fn cross(&self, strata: &Strata, column: usize, counts: &mut Vec<u32>) {
        self.count(&strata.own, column, counts);
    }

    fn count(&self, strata: &Partition, column: usize, counts: &mut Vec<u32>) {
        let states = self.states(column);
        counts.clear();
        if !strata.has_masks() {
            counts.resize(strata.span * states, 0);
            let by_code = counts.as_mut_slice();
            for (&code, &state) in strata.row_codes.iter().zip(&self.columns[column]) {
                by_code[code as usize * states + usize::from(state)] += 1;
            }
            // No code is less than its place, so the counts that are yet to move are not overwritten.
            for (place, &code) in strata.codes.iter().enumerate() {
                for state in 0..states {
                    by_code[place * states + state] = by_code[code * states + state];
                }
            }
            return counts.truncate(strata.sizes.len() * states);
        }
        counts.resize(strata.sizes.len() * states, 0);
        // The last stratum and the last state are whatever the others leave.
        let Some((counted, last)) =
            counts.len().checked_sub(states).map(|at| counts.split_at_mut(at))
        else {
            return;
        };
        last.copy_from_slice(&self.totals[self.starts[column]..][..states]);
        let rows = counted
            .chunks_exact_mut(states)
            .zip(strata.masks.chunks_exact(self.lines))
            .zip(&strata.sizes);
        dispatch!(Level::new(), _ => for ((row, mask), &size) in rows {
            let mut left = size;
            for state in 0..states {
                row[state] = if left == 0 || state + 1 == states { left } else { common(mask, self.bitset(column, state)) };
                left -= row[state];
                last[state] -= row[state];
            }
        });
    }
}

/// Buffers never shrink, because filling them again would cost as much as the counting.
fn grow(lines: &mut Vec<Line>, len: usize) -> &mut [Line] {
    lines.resize(len.max(lines.len()), Line::default());
    &mut lines[..len]
}

#[inline(always)]
fn mark(column: &[u8], state: u8, bits: &mut [Line]) {
    /// A product with this gathers the lowest bit of eight bytes into the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let words = bits.iter_mut().flat_map(|line| &mut line.0);
    for (word, rows) in words.zip(column.chunks(64)) {
        let mut matches = [0_u8; 64];
        for (is_match, &own) in matches.iter_mut().zip(rows) {
            *is_match = u8::from(own == state);
        }
        let (eights, _) = matches.as_chunks();
        let bytes =
            eights.iter().map(|&eight| u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56);
        *word = bytes.rev().fold(0, |word, byte| word << 8 | byte);
    }
}

#[inline(always)]
fn intersect(a: &[Line], b: &[Line], out: &mut [Line]) {
    let a: &[u64] = bytemuck::cast_slice(a);
    let b: &[u64] = bytemuck::cast_slice(b);
    for ((out, a), b) in bytemuck::cast_slice_mut::<_, u64>(out).iter_mut().zip(a).zip(b) {
        *out = a & b;
    }
}

#[inline(always)]
fn common(a: &[Line], b: &[Line]) -> u32 {
    let a: &[u64] = bytemuck::cast_slice(a);
    let b: &[u64] = bytemuck::cast_slice(b);
    let mut count = 0;
    for (a, b) in a.iter().zip(b) {
        count += u64::from((a & b).count_ones());
    }
    count as u32
}
