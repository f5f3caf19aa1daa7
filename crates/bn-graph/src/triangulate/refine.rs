//! Improves on a first triangulation, within a budget of operations.

use super::greedy::{Cost, eliminate};
use super::{Search, Triangulation};
use crate::UndirectedGraph;

const MOST_WORK: f64 = 2e9;

pub(super) fn refine(
    graph: &UndirectedGraph,
    states: &[usize],
    search: &Search,
    mut best: Triangulation,
    mut work: usize,
) -> Triangulation {
    let mut random = Random(0);
    while !best.is_lower_bound()
        && (work as f64) < (search.effort * best.entries).clamp(0.0, MOST_WORK)
    {
        let (other, spent) = eliminate(graph, states, &search.last, random.score());
        work += spent;
        if other.entries < best.entries {
            best = other;
        }
    }
    best
}

/// A linear congruential generator: enough for noise, and the same in every release.
struct Random(u64);

impl Random {
    /// A number in [0, 1).
    fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    /// A noisy rule of elimination: weighted min-fill or min-weight.
    fn score(&mut self) -> impl FnMut(Cost) -> f32 {
        let (by_fill, noise) = (self.unit() < 0.7, self.unit());
        move |cost| {
            let shake = noise * self.unit();
            if by_fill { cost.fill * (1.0 + shake) } else { cost.bits + 2.0 * shake }
        }
    }
}
