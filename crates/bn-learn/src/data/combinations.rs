//! Numbers the combinations of some columns' states.

/// The combinations of states that occur in some rows.
pub(crate) struct Combinations {
    /// For each of those rows, the place of its combination. The first column changes slowest.
    pub(crate) ranks: Vec<usize>,
    pub(crate) count: usize,
}

impl Combinations {
    pub(crate) fn of(columns: &[&[u8]], rows: &[usize]) -> Self {
        let mut found = Self { ranks: vec![0; rows.len()], count: 1 };
        for states in columns {
            let size = 1 + usize::from(rows.iter().map(|&row| states[row]).max().unwrap_or(0));
            for (rank, &row) in found.ranks.iter_mut().zip(rows) {
                *rank = *rank * size + usize::from(states[row]);
            }
            found.count *= size;
            if found.count > rows.len() {
                found.close_wide_gaps();
            }
        }
        found.close_gaps();
        found
    }

    /// By a table with a place for every combination.
    fn close_gaps(&mut self) {
        let mut places = vec![0; self.count];
        for &rank in &self.ranks {
            places[rank] = 1;
        }
        self.count = 0;
        for place in &mut places {
            self.count += std::mem::replace(place, self.count);
        }
        for rank in &mut self.ranks {
            *rank = places[*rank];
        }
    }

    /// By sorting, where that table would be longer than the rows.
    fn close_wide_gaps(&mut self) {
        let mut occurring = self.ranks.clone();
        occurring.sort_unstable();
        occurring.dedup();
        for rank in &mut self.ranks {
            *rank = occurring.partition_point(|other| other < rank);
        }
        self.count = occurring.len();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_rank_counts_the_smaller_combinations_that_occur() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let rows = Vec::from_iter((0..200).step_by(2));
        for width in 0..8 {
            let mut column = |_| Vec::from_iter((0..200).map(|_| 2 * rng.random_range(0..3_u8)));
            let columns = Vec::from_iter((0..width).map(&mut column));
            let key = |&row: &usize| Vec::from_iter(columns.iter().map(|states| states[row]));
            let keys = BTreeSet::from_iter(rows.iter().map(key));
            let expected = Vec::from_iter(rows.iter().map(|row| keys.range(..key(row)).count()));
            let found = Combinations::of(&Vec::from_iter(columns.iter().map(Vec::as_slice)), &rows);
            assert_eq!((found.ranks, found.count), (expected, keys.len()));
        }
    }
}
