//! Writes a chain's answers, once a pass has found its posteriors.

use std::ops::Range;

use super::vectors::{sum, times};
use super::{Chain, Readings};
use crate::Posteriors;
use crate::lanewise::Lanes;
use crate::plan::LANES;

impl Chain {
    /// `posteriors` starts with that of the first of `rows`.
    #[inline(always)]
    pub(super) fn show<const W: usize>(
        &self,
        readings: &Readings<'_>,
        rows: Range<usize>,
        posteriors: &[[f64; W]],
        out: &mut Posteriors,
    ) {
        for &start in &self.shown_at {
            let mut row = rows.start;
            while row < rows.end {
                let lanes = row % LANES..LANES.min(row % LANES + rows.end - row);
                let own = &posteriors[row - rows.start..][..lanes.len()];
                row += lanes.len();
                transpose(own, lanes, &mut out.tile_mut(row - 1).1[start..][..self.states]);
            }
        }
        for &(place, column) in &readings.columns {
            let sensor = &self.sensors[place];
            let Some(start) = sensor.shown_at else { continue };
            for (row, posterior) in rows.clone().zip(posteriors) {
                let seen = sensor.symbol(column, row);
                let answer = &mut out.tile_mut(row).1[start..][..sensor.symbols];
                let symbols = sensor.weights.as_chunks::<W>().0.iter().enumerate();
                for (lanes, (symbol, weights)) in answer.iter_mut().zip(symbols) {
                    lanes[row % LANES] = if seen == sensor.symbols {
                        sum(times(posterior, weights))
                    } else {
                        f64::from(seen == symbol)
                    };
                }
            }
        }
    }
}

/// Puts each of `posteriors` into one of the `lanes` of a tile.
#[inline(always)]
fn transpose<const W: usize>(posteriors: &[[f64; W]], lanes: Range<usize>, tile: &mut [Lanes]) {
    // Whole lines of the cache are written at once, where a row at a time would wait for each.
    if let Ok(whole) = <&[[f64; W]; LANES]>::try_from(posteriors) {
        // Each shuffle moves one bit of an entry's lane to the end of its index, and LANES has four.
        let turned = shuffled(&shuffled(&shuffled(&shuffled(whole))));
        for (cells, lanes) in tile.iter_mut().zip(turned.as_flattened().as_chunks().0) {
            *cells = *lanes;
        }
        return;
    }
    for (lane, posterior) in lanes.zip(posteriors) {
        for (cells, &probability) in tile.iter_mut().zip(posterior) {
            cells[lane] = probability;
        }
    }
}

/// The two halves, dealt in turn like cards. Vectors do this far faster than they gather.
#[inline(always)]
fn shuffled<const W: usize>(rows: &[[f64; W]; LANES]) -> [[f64; W]; LANES] {
    let (first, second) = rows.as_flattened().split_at(W * LANES / 2);
    let mut dealt = [[0.0; W]; LANES];
    let pairs = dealt.as_flattened_mut().as_chunks_mut::<2>().0;
    for ((pair, &a), &b) in pairs.iter_mut().zip(first).zip(second) {
        *pair = [a, b];
    }
    dealt
}
