//! Counts many columns in one pass over the rows, with vector lanes across the columns.
//!
//! Bitsets take a pass for each stratum, and more rows support families with more strata. Here the
//! rows are sorted by stratum instead, so the cost of a row does not depend on how many there are.

use fearless_simd::{Level, dispatch};

use super::{Counter, Line, Strata};

/// How many neighbouring columns are counted at once: a byte of each fills a cache line.
pub(super) const BAND: usize = 64;

/// Some neighbouring columns, row by row.
#[derive(Clone, Debug)]
pub(super) struct Band {
    /// A line follows the last row, so that [`BAND`] bytes can be read from the start of any.
    lines: Vec<Line>,
    /// How many columns it has. A narrow table's rows lie close, so that more of them stay cached.
    width: usize,
}

impl Band {
    fn new(columns: &[Vec<u8>], rows: usize) -> Self {
        let width = columns.len().min(BAND);
        let mut lines = vec![Line::default(); (rows * width).div_ceil(size_of::<Line>()) + 1];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut lines);
        for (at, row) in bytes.chunks_exact_mut(width).take(rows).enumerate() {
            for (state, column) in row.iter_mut().zip(columns) {
                *state = column[at];
            }
        }
        Self { lines, width }
    }

    /// A row's states. The lanes past the band's width mean nothing.
    #[inline(always)]
    fn row(&self, row: u32) -> &[u8] {
        let start = row as usize * self.width;
        &bytemuck::cast_slice(&self.lines)[start..start + BAND]
    }
}

/// The working memory of [`Counter::cross_each`]. It is reusable.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// Each row's code, if the strata have only their bitsets.
    row_codes: Vec<u32>,
    /// The rows of each stratum in turn.
    sorted_rows: Vec<u32>,
    /// By stratum, then state, then column of the band.
    cells: Vec<[u32; BAND]>,
    counts: Vec<u32>,
}

impl Counter {
    /// Gives `visit` each of `columns` in turn, with what [`cross`](Self::cross) would count for it.
    /// For many columns in ascending order, and many strata, it is much faster.
    pub fn cross_each(
        &self,
        strata: &Strata,
        columns: &[usize],
        tally: &mut Tally,
        mut visit: impl FnMut(usize, &[u32]),
    ) {
        let mut is_sorted = false;
        for neighbours in columns.chunk_by(|a, b| a / BAND == b / BAND) {
            let most_states =
                neighbours.iter().map(|&column| self.states(column)).fold(1, usize::max);
            if !self.is_faster_together(strata, neighbours, most_states) {
                for &column in neighbours {
                    self.cross(strata, column, &mut tally.counts);
                    visit(column, &tally.counts);
                }
                continue;
            }
            if !is_sorted {
                self.sort_rows(strata, tally);
                is_sorted = true;
            }
            let band = self.band(neighbours[0] / BAND);
            tally.count_band(band, strata.sizes(), most_states);
            for &column in neighbours {
                tally.extract(column % BAND, self.states(column), most_states);
                visit(column, &tally.counts);
            }
        }
    }

    /// Compares rough costs in processor cycles. Both ways give the same counts.
    fn is_faster_together(&self, strata: &Strata, columns: &[usize], most_states: usize) -> bool {
        /// To intersect a line of two bitsets, and count its bits.
        const LINE: f64 = 1.5;
        /// To add a row to one column's counts.
        const INCREMENT: f64 = 1.5;
        /// To sort a row by its stratum, and fetch it.
        const SORT: f64 = 6.0;
        /// To start and finish counting one state in one stratum, for a whole band.
        const CELL: f64 = 40.0;
        /// This many take 16 MiB.
        const MOST_CELLS: usize = 1 << 16;
        let count = strata.sizes().len();
        let cells = count * most_states;
        let rows = self.rows as f64;
        let apart = if strata.own.has_masks() {
            let bitsets: usize = columns.iter().map(|&column| self.states(column) - 1).sum();
            LINE * (count * bitsets * self.lines) as f64
        } else {
            INCREMENT * rows * columns.len() as f64
        };
        let together = rows * (SORT + most_states as f64) + CELL * cells as f64;
        together < apart && (1..=MOST_CELLS).contains(&cells)
    }

    /// A band of the table row by row, which is copied when it is first needed.
    fn band(&self, band: usize) -> &Band {
        self.bands[band].get_or_init(|| Band::new(&self.columns[band * BAND..], self.rows))
    }

    /// A counting sort.
    fn sort_rows(&self, strata: &Strata, tally: &mut Tally) {
        let own = &strata.own;
        let row_codes = if own.has_masks() {
            self.code_rows(own, &mut tally.row_codes);
            &tally.row_codes
        } else {
            &own.row_codes
        };
        let next_places = &mut tally.counts;
        next_places.resize(own.span, 0);
        let mut start = 0;
        for (&code, &size) in own.codes.iter().zip(&own.sizes) {
            next_places[code] = start;
            start += size;
        }
        tally.sorted_rows.resize(self.rows, 0);
        let next_places = next_places.as_mut_slice();
        let sorted_rows = tally.sorted_rows.as_mut_slice();
        for (row, &code) in row_codes.iter().enumerate() {
            let place = next_places[code as usize];
            next_places[code as usize] = place + 1;
            sorted_rows[place as usize] = row as u32;
        }
    }
}

impl Tally {
    /// Fills `cells`. They are right for the columns that have at most `states`.
    fn count_band(&mut self, band: &Band, sizes: &[u32], states: usize) {
        self.cells.clear();
        self.cells.resize(sizes.len() * states, [0; BAND]);
        let mut rest = self.sorted_rows.as_slice();
        let strata = self.cells.chunks_exact_mut(states).zip(sizes);
        dispatch!(Level::new(), _ => for (cells, &size) in strata {
            let rows;
            (rows, rest) = rest.split_at(size as usize);
            count_stratum(band, rows, cells);
        });
    }

    /// Copies one column's counts out of `cells`.
    fn extract(&mut self, lane: usize, states: usize, most_states: usize) {
        self.counts.resize(self.cells.len() / most_states * states, 0);
        let strata = self.counts.chunks_exact_mut(states).zip(self.cells.chunks_exact(most_states));
        for (counts, cells) in strata {
            for (count, cell) in counts.iter_mut().zip(cells) {
                *count = cell[lane];
            }
        }
    }
}

/// `cells` has zeros for each state.
#[inline(always)]
fn count_stratum(band: &Band, rows: &[u32], cells: &mut [[u32; BAND]]) {
    let Some((last, counted)) = cells.split_last_mut() else { return };
    // The last state is whatever the others leave.
    *last = [rows.len() as u32; BAND];
    // So few rows can be counted in bytes, and stay in the cache from state to state.
    for few in rows.chunks(usize::from(u8::MAX)) {
        for (state, cell) in counted.iter_mut().enumerate() {
            let matches = count_matches(band, few, state as u8);
            for lane in 0..BAND {
                cell[lane] += u32::from(matches[lane]);
            }
        }
    }
    for cell in counted {
        for lane in 0..BAND {
            last[lane] -= cell[lane];
        }
    }
}

#[inline(always)]
fn count_matches(band: &Band, rows: &[u32], state: u8) -> [u8; BAND] {
    let mut matches = [0; BAND];
    for &row in rows {
        let states = band.row(row);
        for lane in 0..BAND {
            matches[lane] += u8::from(states[lane] == state);
        }
    }
    matches
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn columns_counted_together_have_the_counts_of_each_alone() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let rows = 5000;
        let mut columns = Vec::new();
        for column in 0..150 {
            let states = [3, 4, 2, 1, 5][column % 5];
            // Most rows are in the first state, so that one stratum outgrows a byte.
            let draw = |_| if rng.random_bool(0.5) { 0 } else { rng.random_range(0..states) };
            columns.push(Vec::from_iter((0..rows).map(draw)));
        }
        let counter = Counter::new(rows, columns);
        let asked = Vec::from_iter((0..150).filter(|column| column % 7 != 0));
        let mut strata = Strata::default();
        let mut tally = Tally::default();
        let mut expected = Vec::new();
        // The strata are few, then many with bitsets, and then too many for bitsets.
        for (given, is_together) in [(1, false), (5, true), (7, true)] {
            counter.stratify(&Vec::from_iter(0..given), &mut strata);
            assert_eq!(counter.is_faster_together(&strata, &asked[..50], 5), is_together);
            let mut visited = Vec::new();
            counter.cross_each(&strata, &asked, &mut tally, |column, counts| {
                counter.cross(&strata, column, &mut expected);
                assert_eq!(counts, expected);
                visited.push(column);
            });
            assert_eq!(visited, asked);
        }
    }
}
