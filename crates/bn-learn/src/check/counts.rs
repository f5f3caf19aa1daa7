//! A test of discrete columns that holds its level in sparse tables.
//!
//! G² is too large where strata have few rows, and Pearson's X² where a rare state meets another.
//! A check looks at the most extreme of many tests, so it takes the smaller of the two.

use std::collections::BTreeMap;

use crate::Column;
use crate::data::{Combinations, Rows};
use crate::pc::independence::chi_squared_tail;

/// The cases with each pair of states.
type Cells = BTreeMap<(u8, u8), f64>;

/// With fewer cases than this for each degree of freedom, even a strong dependence would pass.
const CASES_PER_FREEDOM: f64 = 2.0;

/// That of the first two columns' independence given the rest, in `rows`.
pub(super) fn p_value(table: &Rows, columns: &[&Column], rows: &[usize]) -> Option<f64> {
    let mut states = Vec::new();
    for column in columns {
        let Column::Discrete(own) = column else { return None };
        states.push(&own[..]);
    }
    let mut strata: BTreeMap<Vec<u8>, Cells> = BTreeMap::new();
    for (row, cases) in distinct_rows(table, &states, rows) {
        let stratum = strata.entry(states[2..].iter().map(|own| own[row]).collect()).or_default();
        stratum.insert((states[0][row], states[1][row]), cases);
    }

    let mut g_squared = 0.0;
    let mut pearson = 0.0;
    let mut freedom = 0;
    let mut cases = 0.0;
    for cells in strata.values() {
        let mut by_first: BTreeMap<u8, f64> = BTreeMap::new();
        let mut by_second: BTreeMap<u8, f64> = BTreeMap::new();
        for (&(first, second), count) in cells {
            *by_first.entry(first).or_default() += count;
            *by_second.entry(second).or_default() += count;
        }
        let total: f64 = by_first.values().sum();
        let mut mean_ratio = 0.0;
        for ((first, second), count) in cells {
            let ratio = count * total / (by_first[first] * by_second[second]);
            g_squared += 2.0 * count * ratio.ln();
            mean_ratio += ratio * count / total;
        }
        // With one case fewer, the mean of X² is exactly its degrees of freedom.
        pearson += (total - 1.0).max(0.0) * (mean_ratio - 1.0);
        freedom += (by_first.len() - 1) * (by_second.len() - 1);
        cases += total;
    }
    let is_testable = freedom > 0 && cases >= CASES_PER_FREEDOM * freedom as f64;
    is_testable.then(|| chi_squared_tail(f64::min(g_squared, pearson), freedom))
}

/// One of `rows` for each combination of `states` that occurs, with the cases that have it.
fn distinct_rows(table: &Rows, states: &[&[u8]], rows: &[usize]) -> Vec<(usize, f64)> {
    let Combinations { ranks, count } = Combinations::of(states, rows);
    let mut cells = vec![(0, 0.0); count];
    for (&rank, &row) in ranks.iter().zip(rows) {
        cells[rank] = (row, cells[rank].1 + table.weight(row));
    }
    cells
}
