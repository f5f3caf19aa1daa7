//! A chain's backward pass: posteriors and expected counts, or the walk back along the best path.

use std::hint::cold_path;
use std::ops::Range;

use super::vectors::{best_rows, first_largest, largest, position, sum, through, times};
use super::{Chain, DRIFT, LEAST_WEIGHT, Readings, Tallies, WIDTHS};
use crate::Posteriors;

impl Chain {
    /// `beliefs` starts with the one before the first of `rows`. Each that is done with makes way
    /// for its row's posterior.
    #[inline(always)]
    pub(super) fn run_backward<const W: usize>(
        &self,
        readings: &Readings<'_>,
        rows: Range<usize>,
        beliefs: &mut [f64],
        after: &mut [f64],
        mut tallies: Option<&mut Tallies>,
        out: &mut Posteriors,
    ) -> usize {
        let beliefs = &mut beliefs.as_chunks_mut::<W>().0[..=rows.len()];
        if !self.is_plain(after) || !is_unpacked(&beliefs[rows.len()]) {
            return rows.end;
        }
        let after = &mut after.as_chunks_mut::<W>().0[0];
        let mut weights = *after;
        let mut joint = times(&beliefs[rows.len()], &weights);
        let mut total = sum(joint);
        let mut start = rows.end;
        for row in rows.clone().rev() {
            let [before, filtered] = &mut beliefs[row - rows.start..][..2] else { break };
            let before = &*before;
            let emission = self.emission::<W>(readings, row);
            let ahead = times(&emission, &weights);
            let earlier = through::<W, false>(&ahead, &self.transposed);
            let joint_before = times(before, &earlier);
            let flow = sum(joint_before);
            let is_large = total >= LEAST_WEIGHT && flow >= LEAST_WEIGHT;
            if !(is_large && is_unpacked(before) && self.is_sound(&ahead, &weights, &emission)) {
                break;
            }
            let posterior = joint.map(|weight| weight / total);
            *filtered = posterior;
            if let Some(tallies) = &mut tallies {
                let shares = times(&ahead, &[1.0 / flow; W]);
                for (counts, &from) in
                    tallies.transition.as_chunks_mut::<W>().0.iter_mut().zip(before)
                {
                    // The test also keeps the compiler from running its vectors down the columns.
                    if from > 0.0 {
                        add(counts, &times(&shares, &[from; W]));
                    }
                }
                for &(place, column) in &readings.columns {
                    let symbol = self.sensors[place].symbol(column, row);
                    add(&mut tallies.sensors[place].as_chunks_mut().0[symbol], &posterior);
                }
            }
            weights = earlier;
            joint = joint_before;
            total = flow;
            if flow < DRIFT {
                cold_path();
                weights = at_most_one(weights);
                joint = times(before, &weights);
                total = sum(joint);
            }
            start = row;
        }
        *after = at_most_one(weights);
        self.show(readings, start..rows.end, &beliefs[start - rows.start + 1..], out);
        start
    }

    /// Writes the best states of `rows`, given that the last has the best one that `after` allows.
    #[inline(always)]
    pub(super) fn trace<const W: usize>(
        &self,
        readings: &Readings<'_>,
        rows: Range<usize>,
        beliefs: &[f64],
        after: &mut [f64],
        states: &mut [Vec<u32>],
    ) -> usize {
        let beliefs = &beliefs.as_chunks::<W>().0[..=rows.len()];
        let last = times(&beliefs[rows.len()], &after.as_chunks::<W>().0[0]);
        if !is_unpacked(&last) {
            return rows.end;
        }
        let mut state = first_largest(&last);
        let mut start = rows.end;
        let path = &mut states[self.variable][rows.clone()];
        for ((row, before), chosen) in rows.clone().zip(&beliefs[..rows.len()]).zip(path).rev() {
            let ways = times(before, &self.transposed.as_chunks::<W>().0[state]);
            let best = largest(&ways);
            if best < LEAST_WEIGHT * LEAST_WEIGHT || !is_unpacked(before) {
                break;
            }
            *chosen = state as u32;
            // With few states it is quicker to find the way to each, since that need not wait for
            // the step after.
            state = if W == WIDTHS[0] {
                best_rows(before, &self.transition)[state] as usize
            } else {
                position(&ways, best)
            };
            start = row;
        }
        after.fill(0.0);
        after[state] = 1.0;
        for &(place, column) in &readings.columns {
            let sensor = &self.sensors[place];
            #[expect(clippy::needless_range_loop, reason = "`row` indexes two of the columns")]
            for row in start..rows.end {
                let seen = sensor.symbol(column, row);
                let state = states[self.variable][row] as usize;
                states[sensor.variable][row] =
                    if seen < sensor.symbols { seen as u32 } else { sensor.likeliest[state] };
            }
        }
        start
    }
}

/// The weights, divided by the largest.
#[inline(always)]
fn at_most_one<const W: usize>(weights: [f64; W]) -> [f64; W] {
    let most = largest(&weights);
    weights.map(|weight| weight / most)
}

#[inline(always)]
fn is_unpacked<const W: usize>(belief: &[f64; W]) -> bool {
    // There is no early exit, so that the loop is vectorised.
    belief.iter().fold(true, |all, &weight| all & (weight >= 0.0))
}

#[inline(always)]
fn add<const W: usize>(totals: &mut [f64; W], terms: &[f64; W]) {
    for state in 0..W {
        totals[state] += terms[state];
    }
}
