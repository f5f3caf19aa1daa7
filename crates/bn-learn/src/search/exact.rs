//! The optimum, by dynamic programming over subsets (Silander and Myllymäki 2006).

use bn_cpd::kernel::Threads;

use super::Structure;
use crate::score::families::{Families, Set, UNSCORABLE};
use crate::score::{Points, Score, Scores};
use crate::watch::Watch;

/// A set of variables, with a bit for each.
type Subset = usize;

/// The best parents of a child among some candidates.
#[derive(Clone, Copy)]
struct BestParents {
    score: Points,
    parents: Subset,
}

/// The best DAG on a subset.
#[derive(Clone, Copy)]
struct BestDag {
    score: Points,
    /// A node without children. The rest is the best DAG on the other nodes.
    sink: usize,
}

/// Whether every subset can be scored in about a second.
pub(crate) fn is_affordable(scores: &Scores<'_>, families: &Families<'_>) -> bool {
    /// Beyond this, the tables of best parents take too long, however cheap the scores are.
    const MOST_VARIABLES: usize = 16;
    const MOST_NANOSECONDS: f64 = 1.5e9;
    let n = families.len();
    n <= MOST_VARIABLES && (scores.count() << n) as f64 * families.set_cost() <= MOST_NANOSECONDS
}

/// `None` if it was stopped.
pub(crate) fn search(
    scores: &Scores<'_>,
    families: &Families<'_>,
    watch: &Watch<'_>,
) -> Option<Structure> {
    let n = families.len();
    let sets = score_subsets(scores.shared(), n, watch)?;
    let mut parents = Vec::new();
    for child in 0..n {
        let score = scores.of(child);
        let own = if scores.is_shared(child) || !score.is_equivalent() {
            None
        } else {
            Some(score_subsets(score, n, watch)?)
        };
        let sets = own.as_ref().unwrap_or(&sets);
        let of_family = |parents: Subset| match score.is_equivalent() {
            true => Some(
                sets[parents | (1 << child)]? - sets[parents]?
                    + score.of_size(child, parents.count_ones() as usize),
            ),
            false => score.of_family(child, &members(parents)),
        };
        parents.push(best_parents(families, child, of_family));
        if !watch.goes_on() {
            return None;
        }
    }
    let dags = best_dags(&parents);

    let mut structure = families.start();
    let mut left: Subset = (1 << n) - 1;
    while left != 0 {
        let sink = dags[left]?.sink;
        left ^= 1 << sink;
        structure[sink] = families.get(sink, members(parents[sink][left]?.parents));
    }
    Some(structure)
}

/// [`Score::of_set`] for every subset of `n` variables, unless it was stopped.
fn score_subsets(score: &dyn Score, n: usize, watch: &Watch<'_>) -> Option<Vec<Option<Points>>> {
    /// How many subsets a thread scores between two looks at the clock.
    const CHUNK: usize = 64;
    let mut sets = vec![None; 1 << n];
    Threads::Pool.for_each(sets.chunks_mut(CHUNK).enumerate(), |(chunk, sets)| {
        if watch.goes_on() {
            for (subset, set) in (chunk * CHUNK..).zip(sets) {
                *set = score.of_set(&members(subset));
            }
        }
    });
    watch.report("subsets", sets.len(), Some(sets.len())).then_some(sets)
}

/// By set of candidates. It is `None` where they lack a required parent.
fn best_parents(
    families: &Families<'_>,
    child: usize,
    of_family: impl Fn(Subset) -> Option<Points>,
) -> Vec<Option<BestParents>> {
    let mut allowed: Subset = 0;
    let mut required: Subset = 0;
    for v in 0..families.len() {
        allowed |= Subset::from(families.constraints.allows(v, child)) << v;
        required |= Subset::from(families.constraints.requires(v, child)) << v;
    }
    let mut table: Vec<Option<BestParents>> = Vec::with_capacity(1 << families.len());
    for subset in 0..1 << families.len() {
        let mut best = None;
        if subset & !(allowed | required) == 0 && subset & required == required {
            best = Some(BestParents {
                score: of_family(subset).unwrap_or(UNSCORABLE),
                parents: subset,
            });
        }
        for v in members(subset) {
            // A smaller set wins a tie, so that no parent is kept that adds nothing.
            if let Some(smaller) = table[subset ^ (1 << v)]
                && best.is_none_or(|best| smaller.score >= best.score)
            {
                best = Some(smaller);
            }
        }
        table.push(best);
    }
    table
}

/// By subset, given each child's [`best_parents`].
fn best_dags(parents: &[Vec<Option<BestParents>>]) -> Vec<Option<BestDag>> {
    let empty = BestDag { score: 0, sink: 0 };
    let mut dags = vec![Some(empty)];
    for subset in 1..1 << parents.len() {
        let ending_in = |sink: usize| {
            let others = subset ^ (1 << sink);
            Some(BestDag { score: dags[others]?.score + parents[sink][others]?.score, sink })
        };
        let best = members(subset).into_iter().filter_map(ending_in).max_by_key(|dag| dag.score);
        dags.push(best);
    }
    dags
}

fn members(subset: Subset) -> Set {
    let width = (Subset::BITS - subset.leading_zeros()) as usize;
    (0..width).filter(|v| subset & (1 << v) != 0).collect()
}
