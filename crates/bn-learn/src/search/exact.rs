//! The optimum, by dynamic programming over subsets (Silander and Myllymäki 2006).

use bn_cpd::kernel::Threads;

use super::Structure;
use crate::score::families::{Families, Set, UNSCORABLE};
use crate::score::{Points, Score};
use crate::watch::Watch;

/// Whether every subset can be scored in about a second.
pub(crate) fn is_affordable(families: &Families<'_>) -> bool {
    families.len() <= 16 && f64::from(1 << families.len()) * families.set_cost() <= 1.5e9
}

fn members(subset: usize) -> Set {
    (0..usize::BITS as usize)
        .take_while(|v| subset >> v > 0)
        .filter(|v| subset >> v & 1 == 1)
        .collect()
}

/// `None` if it was stopped.
pub(crate) fn search(
    score: &dyn Score,
    families: &Families<'_>,
    watch: &Watch<'_>,
) -> Option<Structure> {
    const CHUNK: usize = 64;
    let (n, constraints) = (families.len(), families.constraints);
    let mut sets = vec![None; 1 << n];
    Threads::Pool.for_each(sets.chunks_mut(CHUNK).enumerate(), |(chunk, sets)| {
        if watch.goes_on() {
            (chunk * CHUNK..)
                .zip(sets)
                .for_each(|(subset, set)| *set = score.of_set(&members(subset)));
        }
    });
    watch.report("subsets", sets.len(), Some(sets.len())).then_some(())?;

    // For each child and each set of candidates: its best parents among them, and their score.
    let best_parents = |child: usize| {
        let mask = |test: &dyn Fn(usize) -> bool| {
            (0..n).filter(|&v| test(v)).map(|v| 1 << v).sum::<usize>()
        };
        let (allowed, required) =
            (mask(&|v| constraints.allows(v, child)), mask(&|v| constraints.requires(v, child)));
        let mut best: Vec<Option<(Points, usize)>> = Vec::with_capacity(sets.len());
        for subset in 0..sets.len() {
            let own =
                (subset & !(allowed | required) == 0 && subset & required == required).then(|| {
                    let size = score.of_size(child, subset.count_ones() as usize);
                    (
                        sets[subset | 1 << child]
                            .zip(sets[subset])
                            .map_or(UNSCORABLE, |(family, given)| family - given + size),
                        subset,
                    )
                });
            // The last of equal maxima wins, so a smaller set beats a larger one that adds nothing.
            let smaller = members(subset).into_iter().filter_map(|v| best[subset ^ 1 << v]);
            best.push(own.into_iter().chain(smaller).max_by_key(|best| best.0));
        }
        best
    };
    let best = Vec::from_iter((0..n).map(best_parents));

    // For each set: the best score of a DAG on it, and that DAG's last node.
    let mut dags: Vec<Option<(Points, usize)>> = vec![Some((0, 0))];
    for subset in 1..sets.len() {
        let ending_in = |last: usize| {
            Some((dags[subset ^ 1 << last]?.0 + best[last][subset ^ 1 << last]?.0, last))
        };
        dags.push(members(subset).into_iter().filter_map(ending_in).max());
    }
    let (mut structure, mut subset) = (families.start(), sets.len() - 1);
    while subset > 0 {
        let last = dags[subset]?.1;
        subset ^= 1 << last;
        structure[last] = families.get(last, members(best[last][subset]?.1));
    }
    Some(structure)
}
