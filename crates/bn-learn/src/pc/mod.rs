//! PC-stable (Spirtes, Glymour and Scheines 2000; Colombo and Maathuis 2014).

mod orient;
pub(crate) mod tests;

use std::collections::HashMap;

use bn_cpd::kernel::Threads;
use foldhash::fast::FixedState;

use crate::constraints::Constraints;
use crate::score::families::Set;
use crate::watch::Watch;
use crate::{Dag, Error, Knowledge, Names, Pdag};
pub use orient::Resolution;

/// A test of conditional independence between variables, numbered as in the names given to [`pc`].
pub trait IndependenceTest: Sync {
    /// Whether `x` and `y` are independent given the variables in `given`.
    fn is_independent(&self, x: usize, y: usize, given: &[usize]) -> bool;

    /// Those of `others` that are independent of `x`, in order. Override it to share work among them.
    fn independent_of(&self, x: usize, others: &[usize], given: &[usize]) -> Vec<usize> {
        others.iter().copied().filter(|&y| self.is_independent(x, y, given)).collect()
    }
}

impl<F: Fn(usize, usize, &[usize]) -> bool + Sync> IndependenceTest for F {
    fn is_independent(&self, x: usize, y: usize, given: &[usize]) -> bool {
        self(x, y, given)
    }
}

/// What PC found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PcResult {
    /// The class of `dag`, narrowed by the knowledge.
    pub graph: Pdag,
    /// One DAG that the graph stands for.
    pub dag: Dag,
    /// Where the tests contradicted each other or the knowledge. It is empty if they did not.
    pub resolutions: Vec<Resolution>,
}

/// PC-stable with a test of your own, which may be a closure.
pub fn pc(
    names: &Names,
    test: &dyn IndependenceTest,
    knowledge: &Knowledge,
) -> Result<PcResult, Error> {
    Ok(run(test, &Constraints::new(names, knowledge)?, &Watch::new(None, None)))
}

/// By the lower and then the higher of two variables. Those that need no condition are left out.
type Separators = HashMap<(usize, usize), Set, FixedState>;

pub(crate) fn run(
    test: &dyn IndependenceTest,
    constraints: &Constraints,
    watch: &Watch<'_>,
) -> PcResult {
    let n = constraints.names.len();
    let mut neighbours = Vec::from_iter((0..n).map(|x| Vec::from_iter((0..n).filter(|&y| y != x))));
    let mut separators = Separators::default();
    for size in 0.. {
        if neighbours.iter().all(|own| own.len() <= size)
            || !watch.report("conditions", size, None) && size > 0
        {
            break;
        }
        // No edge goes until the level ends, so the order of the variables does not matter.
        let mut found = vec![Vec::new(); n];
        Threads::Pool.for_each(found.iter_mut().enumerate(), |(x, found)| {
            *found = separate(test, constraints, x, &neighbours, size, watch);
        });
        let mut parted = vec![Vec::new(); n];
        for (x, found) in found.into_iter().enumerate() {
            for (others, given) in found {
                for &y in &others {
                    parted[x].push(y as u32);
                    parted[y].push(x as u32);
                    if size > 0 {
                        separators.entry((x.min(y), x.max(y))).or_insert_with(|| given.clone());
                    }
                }
            }
        }
        let mut is_parted = vec![usize::MAX; n];
        for (x, (own, parted)) in neighbours.iter_mut().zip(parted).enumerate() {
            parted.into_iter().for_each(|y| is_parted[y as usize] = x);
            own.retain(|&y| is_parted[y] != x);
        }
    }
    orient::orient(test, &neighbours, &separators, constraints)
}

/// Tries each set of `size` neighbours of `x`, and returns those that it separates from `x`.
fn separate(
    test: &dyn IndependenceTest,
    constraints: &Constraints,
    x: usize,
    all: &[Vec<usize>],
    size: usize,
    watch: &Watch<'_>,
) -> Vec<(Vec<usize>, Set)> {
    let neighbours = &all[x];
    let is_in_doubt = |&y: &usize| {
        (size > 0 || y > x) && !constraints.requires(x, y) && !constraints.requires(y, x)
    };
    let mut open = Vec::from_iter(neighbours.iter().copied().filter(is_in_doubt));
    let (mut found, mut sets, mut tried) = (Vec::new(), subsets(neighbours, size), 0);
    while !open.is_empty() && (size == 0 || watch.goes_on()) {
        // A hub can hold most of a level's work, so its later sets are tried several at a time.
        let count = if Threads::Pool.count() > 1 { (tried / 4).clamp(1, 256) } else { 1 };
        let mut round = Vec::from_iter(sets.by_ref().take(count).map(|given| (Vec::new(), given)));
        let threads = if count > 1 { Threads::Pool } else { Threads::One };
        threads.for_each(&mut round, |(parted, given)| {
            // The lower of two variables tries the sets that are open to both.
            let is_theirs =
                |y: usize| y < x && given.iter().all(|v| all[y].binary_search(v).is_ok());
            let others = open.iter().copied().filter(|&y| !given.contains(&y) && !is_theirs(y));
            let others = Vec::from_iter(others);
            if !others.is_empty() {
                *parted = test.independent_of(x, &others, given);
            }
        });
        if round.is_empty() {
            break;
        }
        tried += count;
        round.retain(|(parted, _)| !parted.is_empty());
        round.iter().for_each(|(parted, _)| open.retain(|y| parted.binary_search(y).is_err()));
        found.append(&mut round);
    }
    found
}

/// In lexicographic order, and none if nothing would be left out.
fn subsets(all: &[usize], size: usize) -> impl Iterator<Item = Set> {
    let next = move |picks: &Set| {
        let turning = (0..size).rfind(|&i| picks[i] + size - i < all.len())?;
        Some(picks[..turning].iter().copied().chain(picks[turning] + 1..).take(size).collect())
    };
    let first = (size < all.len()).then(|| (0..size).collect());
    std::iter::successors(first, next).map(|picks| picks.iter().map(|&pick| all[pick]).collect())
}
