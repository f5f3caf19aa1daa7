//! Blanking a tenth of a table's cells.

use bn_learn::{BLANK, Column};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Sampled, numbers};

impl Sampled {
    /// Missing completely at random: each cell has the same chance.
    pub(crate) fn with_random_blanks(&self, seed: u64) -> Self {
        let rng = &mut generator(seed);
        let mut table = self.clone();
        for column in &mut table.columns {
            blank(column, &vec![0.1; self.rows()], rng);
        }
        table
    }

    /// Missing at random: half the standardised columns are complete, and each of the others lacks
    /// a fifth of its cells, mostly where one of those is high.
    pub(crate) fn with_dependent_blanks(&self, seed: u64) -> Self {
        let rng = &mut generator(seed);
        let mut table = self.clone();
        let (complete, others) = table.columns.split_at_mut(self.columns.len() / 2);
        for column in others {
            let cause = numbers(&complete[rng.random_range(0..complete.len())]);
            // Over a standard normal, this logistic curve has a mean of about 0.2.
            let chance = |x: &f64| 1.0 / (1.0 + (2.25 - 2.0 * x).exp());
            blank(column, &Vec::from_iter(cause.iter().map(chance)), rng);
        }
        table
    }
}

/// A stream of its own, so that the blanks have nothing to do with the table's noise.
fn generator(seed: u64) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(1);
    rng
}

fn blank(column: &mut Column, chances: &[f64], rng: &mut ChaCha8Rng) {
    for (row, &chance) in chances.iter().enumerate() {
        if rng.random_bool(chance) {
            match column {
                Column::Discrete(states) => states[row] = BLANK,
                Column::Continuous(numbers) => numbers[row] = f64::NAN,
            }
        }
    }
}
