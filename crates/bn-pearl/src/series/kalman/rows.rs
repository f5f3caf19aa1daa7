//! Square roots of covariance matrices, and the reflections that condition them.
//!
//! A row says how much each of some variables moves with one independent standard normal source.
//! An orthogonal mixing of the rows leaves their covariance, the sum of each row's products with
//! itself, as it was.

/// Rows are padded to whole blocks, so that every loop is over full vectors.
const BLOCK: usize = 8;

pub(super) type Block = [f64; BLOCK];

/// A row of zeros with at least so many columns.
pub(super) fn zero_row(columns: usize) -> Vec<Block> {
    vec![[0.0; BLOCK]; columns.div_ceil(BLOCK).max(1)]
}

/// y += a·x
#[inline(always)]
pub(super) fn add_scaled(y: &mut [Block], a: f64, x: &[Block]) {
    for (y, x) in y.iter_mut().zip(x) {
        *y = plus_scaled(*y, a, *x);
    }
}

#[inline(always)]
fn plus_scaled(mut y: Block, a: f64, x: Block) -> Block {
    for lane in 0..BLOCK {
        y[lane] += a * x[lane];
    }
    y
}

/// There is no early exit, so that the loop is vectorised.
#[inline(always)]
pub(super) fn is_finite(numbers: &[f64]) -> bool {
    numbers.iter().fold(true, |all, x| all & x.is_finite())
}

/// A matrix, row by row.
#[derive(Clone, Debug)]
pub(super) struct Rows {
    /// How many blocks each row has.
    stride: usize,
    len: usize,
    blocks: Vec<Block>,
}

/// The rows that a reflection mixes: where each starts, and its entry in the column.
pub(super) type Mixed = Vec<(usize, f64)>;

impl Rows {
    pub(super) fn zeros(len: usize, columns: usize) -> Self {
        let stride = columns.div_ceil(BLOCK).max(1);
        Self { stride, len, blocks: vec![[0.0; BLOCK]; len * stride] }
    }

    pub(super) fn identity(len: usize) -> Self {
        let mut rows = Self::zeros(len, len);
        for i in 0..len {
            rows.numbers_mut(i)[i] = 1.0;
        }
        rows
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + self.blocks.capacity() * size_of::<Block>()
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[Block] {
        &self.blocks[row * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub(super) fn row_mut(&mut self, row: usize) -> &mut [Block] {
        &mut self.blocks[row * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub(super) fn numbers(&self, row: usize) -> &[f64] {
        self.row(row).as_flattened()
    }

    #[inline(always)]
    pub(super) fn numbers_mut(&mut self, row: usize) -> &mut [f64] {
        self.row_mut(row).as_flattened_mut()
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.len = 0;
        self.blocks.clear();
    }

    /// Adds a row of zeros, and returns it.
    #[inline(always)]
    pub(super) fn push(&mut self) -> &mut [Block] {
        self.len += 1;
        self.blocks.resize(self.len * self.stride, [0.0; BLOCK]);
        self.row_mut(self.len - 1)
    }

    /// Adds the rows of a matrix that is as wide.
    #[inline(always)]
    pub(super) fn extend(&mut self, other: &Self) {
        self.len += other.len;
        self.blocks.extend_from_slice(&other.blocks);
    }

    /// Adds to `out` the first rows, each times its weight.
    #[inline(always)]
    pub(super) fn combine(&self, weights: &[f64], out: &mut [Block]) {
        for (block, out) in out.iter_mut().enumerate() {
            let mut sum = *out;
            for (row, &weight) in weights.iter().enumerate() {
                sum = plus_scaled(sum, weight, self.blocks[row * self.stride + block]);
            }
            *out = sum;
        }
    }

    /// Adds to `out`, a square matrix, the covariance of the `len` columns from `start` on.
    #[inline(always)]
    pub(super) fn add_covariance(&self, start: usize, len: usize, out: &mut [f64]) {
        let end = start + len;
        for (column, out) in (start..end).zip(out.chunks_exact_mut(len)) {
            for block in start / BLOCK..end.div_ceil(BLOCK) {
                let mut sum = [0.0; BLOCK];
                for row in 0..self.len {
                    let row = self.row(row);
                    sum = plus_scaled(sum, row.as_flattened()[column], row[block]);
                }
                for other in start.max(block * BLOCK)..end.min((block + 1) * BLOCK) {
                    out[other - start] += sum[other % BLOCK];
                }
            }
        }
    }

    /// Reflects the rows so that only one has an entry in `column`, a positive one, and moves that
    /// row to `out`. If the column is all zeros, `out` is left alone.
    ///
    /// The rows that remain are a square root of the covariance given that column. The reflection
    /// pivots on the largest entry, which keeps the digits of small rows beside huge ones (Powell
    /// and Reid, 1969).
    #[inline(always)]
    pub(super) fn eliminate(&mut self, column: usize, mixed: &mut Mixed, out: &mut [Block]) {
        let (home, lane) = (column / BLOCK, column % BLOCK);
        mixed.clear();
        let mut pivot = 0;
        let mut largest = 0.0_f64;
        for row in 0..self.len {
            let start = row * self.stride;
            let entry = self.blocks[start + home][lane];
            if entry != 0.0 {
                if entry.abs() > largest {
                    largest = entry.abs();
                    pivot = mixed.len();
                }
                mixed.push((start, entry));
            }
        }
        if largest < f64::MIN_POSITIVE {
            return;
        }
        // Entries are taken relative to the pivot, so that no square overflows or vanishes.
        let (pivot_start, pivot_entry) = mixed.swap_remove(pivot);
        let scale = pivot_entry.recip();
        let mut square = 1.0;
        for (_, entry) in mixed.iter_mut() {
            *entry *= scale;
            square += *entry * *entry;
        }
        let norm = square.sqrt();
        let to_unit = norm.recip().copysign(pivot_entry);
        let to_mirror = -(square + norm).recip();
        let last_start = (self.len - 1) * self.stride;
        for (block, out) in out.iter_mut().enumerate() {
            let own = self.blocks[pivot_start + block];
            let mut sum = own;
            for &(start, entry) in mixed.iter() {
                sum = plus_scaled(sum, entry, self.blocks[start + block]);
            }
            *out = plus_scaled([0.0; BLOCK], to_unit, sum);
            let mirror = plus_scaled([0.0; BLOCK], to_mirror, plus_scaled(sum, norm, own));
            for &(start, entry) in mixed.iter() {
                let row = &mut self.blocks[start + block];
                *row = plus_scaled(*row, entry, mirror);
            }
            if block == home {
                for &(start, _) in mixed.iter() {
                    self.blocks[start + block][lane] = 0.0;
                }
            }
            self.blocks[pivot_start + block] = self.blocks[last_start + block];
        }
        self.len -= 1;
        self.blocks.truncate(last_start);
    }

    /// Whether two upper triangular matrices differ, in each of their columns, only by rounding.
    #[inline(always)]
    pub(super) fn is_rounding_of(&self, other: &Self) -> bool {
        /// What one step's reflections leave in a column, as a share of its largest entry. A
        /// recursion that moves less than this would only wander about its limit.
        const ROUNDING: f64 = 4.0 * f64::EPSILON;
        (0..self.len).all(|column| {
            let mut largest = 0.0_f64;
            let mut change = 0.0_f64;
            for row in 0..=column {
                let entry = self.numbers(row)[column];
                largest = largest.max(entry.abs());
                change = change.max((entry - other.numbers(row)[column]).abs());
            }
            change <= ROUNDING * largest
        })
    }

    #[inline(always)]
    pub(super) fn is_finite(&self) -> bool {
        is_finite(self.blocks.as_flattened())
    }
}
