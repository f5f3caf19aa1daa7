//! Improves on a first triangulation, within a budget of operations.
//!
//! Each round cuts regions out of the junction tree around its heavy cliques, eliminates each again
//! under randomised rules, and keeps what is no worse. When that stalls, it starts from a new tree.

use super::greedy::{Cost, eliminate, weighted_fill};
use super::regions::{Region, Tree};
use super::{HOPELESS, Search, Triangulation, positions};
use crate::UndirectedGraph;

const MOST_WORK: f64 = 2e9;
/// After this many rounds without a gain of 1%, a new start is likelier to help.
const PATIENCE: usize = 30;
const TRIES_PER_REGION: usize = 4;

/// `first` took `pass` operations to find.
pub(super) fn refine(
    graph: &UndirectedGraph,
    states: &[usize],
    search: &Search,
    first: Triangulation,
    pass: usize,
) -> Triangulation {
    // The work includes the first pass, and the one that ends the search.
    let affordable = |work: usize, best: &Triangulation| {
        (work as f64) < (search.effort * best.entries).clamp(0.0, MOST_WORK)
    };
    let last_entries: f64 = search.last.iter().map(|&v| states[v] as f64).product();
    if first.is_lower_bound() || last_entries > first.entries || !affordable(3 * pass, &first) {
        return first;
    }
    // An order can end with any clique of a chordal graph, so regions need not know of `last`.
    // The test above has ruled out a clique that would outweigh the whole first tree.
    let mut joined = graph.clone();
    joined.add_clique(&search.last);
    let mut refiner = Refiner {
        graph: &joined,
        states,
        last: &search.last,
        pass,
        work: 2 * pass,
        random: Random(0),
    };
    let mut best = refiner.eliminate(&joined, weighted_fill);
    let mut current = best.clone();
    let mut stalled = 0;
    while affordable(refiner.work, &best) && !current.is_lower_bound() {
        let next = if stalled < PATIENCE { refiner.improve(&current) } else { refiner.restart() };
        stalled = if stalled == PATIENCE || next.entries < 0.99 * current.entries {
            0
        } else {
            stalled + 1
        };
        if !next.is_lower_bound() {
            current = next;
        }
        if current.entries < best.entries {
            best = current.clone();
        }
    }
    // Replaying the order on the graph itself drops any edge that it does not need.
    let position = positions(&best.order);
    let best = refiner.eliminate(graph, |cost| f32::from_bits(position[cost.node as usize]));
    if best.entries < first.entries && !best.is_lower_bound() { best } else { first }
}

struct Refiner<'a> {
    graph: &'a UndirectedGraph,
    states: &'a [usize],
    last: &'a [usize],
    pass: usize,
    work: usize,
    random: Random,
}

impl Refiner<'_> {
    fn eliminate(
        &mut self,
        graph: &UndirectedGraph,
        score: impl FnMut(Cost) -> f32,
    ) -> Triangulation {
        let (result, work) = eliminate(graph, self.states, self.last, HOPELESS, score);
        self.work += work;
        result
    }

    fn restart(&mut self) -> Triangulation {
        let rule = self.random.rule();
        self.eliminate(self.graph, rule)
    }

    fn improve(&mut self, current: &Triangulation) -> Triangulation {
        let n = self.states.len();
        let mut tree = Tree::new(current, self.states);
        let mut seeds: Vec<(f64, usize)> = (0..n)
            .filter(|&clique| tree.is_free(clique))
            .map(|clique| {
                (tree.entries(clique) / f64::from(1.0 - self.random.unit()).powi(2), clique)
            })
            .collect();
        seeds.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        self.work += 200 * n;

        let mut chordal = UndirectedGraph::new(n);
        let mut replaced = vec![false; n];
        let enough = self.work + 2 * self.pass;
        for &(_, seed) in &seeds {
            if self.work > enough {
                break;
            } else if !tree.is_free(seed) {
                continue;
            }
            let size = 3 + (self.random.unit().powi(3) * seeds.len().min(200) as f32) as usize;
            let noise = || f64::from(self.random.unit());
            let region = tree.take_region(self.graph, seed, size, noise);
            let entries = region.cliques.iter().map(|&clique| tree.entries(clique)).sum();
            if let Some(better) = self.triangulate_again(&region, entries) {
                region.cliques.iter().for_each(|&clique| replaced[clique] = true);
                for mut clique in better.cliques() {
                    clique.iter_mut().for_each(|v| *v = region.nodes[*v]);
                    chordal.add_clique(&clique);
                }
            }
        }
        for &(_, clique) in seeds.iter().filter(|seed| !replaced[seed.1]) {
            chordal.add_clique(&Vec::from_iter(current.clique(clique)));
        }
        self.eliminate(&chordal, weighted_fill)
    }

    /// A triangulation of `region` with at most so many `entries`, if one turns up.
    fn triangulate_again(&mut self, region: &Region, mut entries: f64) -> Option<Triangulation> {
        self.work += 1000 + 300 * region.nodes.len();
        let mut best = None;
        for _ in 0..if region.cliques.len() > 1 { TRIES_PER_REGION } else { 1 } {
            let (other, work) =
                eliminate(&region.graph, &region.states, &[], entries, self.random.rule());
            self.work += work;
            if other.entries <= entries && !other.is_lower_bound() {
                entries = other.entries;
                best = Some(other);
            }
        }
        best
    }
}

/// A linear congruential generator: enough for noise, and the same in every release.
struct Random(u64);

impl Random {
    /// A number in [0, 1).
    fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    /// A noisy rule of elimination, somewhere between weighted min-fill and min-weight.
    fn rule(&mut self) -> impl FnMut(Cost) -> f32 + use<> {
        let size_matters = 1.2 * self.unit().powi(3) - 0.2;
        let noise = 2.0 * self.unit().powi(2);
        let mut own = Self(self.0.rotate_left(32));
        move |cost| {
            // A float's bits are nearly its logarithm, plus 127.
            let fill_bits = (1.0 + cost.fill).to_bits() as f32 / (1 << 23) as f32;
            ((1.0 - size_matters) * fill_bits + size_matters * cost.bits + noise * own.unit())
                .max(0.0)
        }
    }
}
