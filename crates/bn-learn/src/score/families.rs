//! The score cache: each family that a search has met, with its promising neighbours.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use bn_cpd::kernel::Threads;
use smallvec::SmallVec;

use super::cache::Cache;
use super::{Addition, Points, Scores};
use crate::constraints::Constraints;

/// Variables in ascending order.
pub(crate) type Set = SmallVec<[usize; 6]>;

pub(crate) fn with(set: &[usize], member: usize) -> Set {
    let mut set = Set::from_slice(set);
    if let Err(at) = set.binary_search(&member) {
        set.insert(at, member);
    }
    set
}

pub(crate) fn without(set: &[usize], member: usize) -> Set {
    set.iter().copied().filter(|&other| other != member).collect()
}

/// The score of a family that the data cannot score: below every other, and safe to add up.
pub(crate) const UNSCORABLE: Points = -(1 << 105);

pub(crate) struct Family {
    pub(crate) child: usize,
    pub(crate) parents: Set,
    pub(crate) score: Points,
    additions: OnceLock<Additions>,
    removals: OnceLock<SmallVec<[Points; 4]>>,
}

pub(crate) struct Additions {
    /// Each allowed parent that would raise the score, and a few that nearly would, with about how
    /// much. The best is first.
    pub(crate) ranked: Box<[Addition]>,
    /// A bit for each of those that would.
    improving: Box<[u64]>,
}

impl Additions {
    #[inline]
    pub(crate) fn improves(&self, parent: usize) -> bool {
        self.improving[parent / 64] >> (parent % 64) & 1 == 1
    }

    /// About what a parent would add, if it [`improves`](Self::improves) the score.
    #[inline]
    pub(crate) fn gain(&self, parent: usize) -> Option<f32> {
        if !self.improves(parent) {
            return None;
        }
        let addition = self.ranked.iter().find(|addition| addition.parent as usize == parent)?;
        Some(addition.gain)
    }
}

pub(crate) struct Families<'a> {
    scores: &'a Scores<'a>,
    pub(crate) constraints: &'a Constraints,
    sets: Cache<Set, Option<Points>>,
    families: Cache<(usize, Set), Arc<Family>>,
    /// About how many bytes the caches hold.
    bytes: AtomicUsize,
}

impl<'a> Families<'a> {
    pub(crate) fn new(scores: &'a Scores<'a>, constraints: &'a Constraints) -> Self {
        Self {
            scores,
            constraints,
            sets: Cache::default(),
            families: Cache::default(),
            bytes: AtomicUsize::new(0),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.constraints.names.len()
    }

    pub(crate) fn set_cost(&self) -> f64 {
        self.scores.shared().set_cost()
    }

    /// Every entry can be computed again, so a full cache is simply emptied.
    fn hold(&self, bytes: usize) {
        const LIMIT: usize = 400 << 20;
        if self.bytes.fetch_add(bytes, Ordering::Relaxed) > LIMIT {
            self.bytes.store(0, Ordering::Relaxed);
            self.sets.clear();
            self.families.clear();
        }
    }

    pub(crate) fn get(&self, child: usize, parents: Set) -> Arc<Family> {
        /// About what a family takes, with its key and its two sets.
        const BYTES: usize = 500;
        self.families.get((child, parents), |(_, parents)| {
            self.hold(BYTES);
            let score = self.scores.of(child);
            let of_set = |set| self.sets.get(set, |set| score.of_set(set));
            let of_sets = || {
                let difference = of_set(with(parents, child))? - of_set(parents.clone())?;
                Some(difference + score.of_size(child, parents.len()))
            };
            let own = if self.scores.is_shared(child) {
                of_sets()
            } else {
                score.of_family(child, parents)
            };
            let score = own.unwrap_or(UNSCORABLE);
            Arc::new(Family {
                child,
                parents: parents.clone(),
                score,
                additions: OnceLock::new(),
                removals: OnceLock::new(),
            })
        })
    }

    pub(crate) fn adding(&self, family: &Family, parent: usize) -> Arc<Family> {
        self.get(family.child, with(&family.parents, parent))
    }

    pub(crate) fn removing(&self, family: &Family, parent: usize) -> Arc<Family> {
        self.get(family.child, without(&family.parents, parent))
    }

    #[inline]
    pub(crate) fn additions<'f>(&self, family: &'f Family) -> &'f Additions {
        family.additions.get().unwrap_or_else(|| {
            // Outside the lock, since a thread that waits for its helpers may come here again.
            let found = self.rank_additions(family);
            family.additions.get_or_init(|| found)
        })
    }

    fn rank_additions(&self, family: &Family) -> Additions {
        /// Tabu search needs some moves downhill.
        const NEAR_MISSES: usize = 4;
        let mut ranked = self.gains(family);
        let best_first =
            |a: &Addition, b: &Addition| b.gain.total_cmp(&a.gain).then(a.parent.cmp(&b.parent));
        let mut improving = vec![0; self.len().div_ceil(64)];
        let mut kept = NEAR_MISSES;
        for &Addition { parent, .. } in ranked.iter().filter(|addition| addition.gain > 0.0) {
            improving[parent as usize / 64] |= 1 << (parent % 64);
            kept += 1;
        }
        if kept < ranked.len() {
            ranked.select_nth_unstable_by(kept, best_first);
            ranked.truncate(kept);
        }
        ranked.sort_unstable_by(best_first);
        self.hold(size_of_val(&ranked[..]) + size_of_val(&improving[..]));
        Additions { ranked: ranked.into(), improving: improving.into() }
    }

    /// A few large families hold most of a search's work, so idle threads may take part of one.
    fn gains(&self, Family { child, parents, .. }: &Family) -> Vec<Addition> {
        /// The nanoseconds that are worth handing over.
        const SHARE: f64 = 8000.0;
        let is_open =
            |&parent: &usize| self.constraints.allows(parent, *child) && !parents.contains(&parent);
        let candidates = Vec::from_iter((0..self.len()).filter(is_open));
        let score = self.scores.of(*child);
        let worth = (candidates.len() as f64 * score.gain_cost(*child, parents) / SHARE) as usize;
        let count = if worth < 2 { 1 } else { worth.min(Threads::Pool.count()) };
        if count == 1 {
            return score.gains(*child, parents, &candidates);
        }
        let mut parts = vec![Vec::new(); count];
        let shares = candidates.chunks(candidates.len().div_ceil(count));
        Threads::Pool.for_each(shares.zip(&mut parts), |(share, part)| {
            *part = score.gains(*child, parents, share);
        });
        parts.concat()
    }

    /// Each parent that is not required, with what removing it would gain.
    pub(crate) fn removals<'f>(
        &'f self,
        family: &'f Family,
    ) -> impl Iterator<Item = (usize, Points)> {
        let gain = |&parent: &usize| self.removing(family, parent).score - family.score;
        let gains = family.removals.get_or_init(|| family.parents.iter().map(gain).collect());
        let all = family.parents.iter().copied().zip(gains.iter().copied());
        all.filter(|&(parent, _)| !self.constraints.requires(parent, family.child))
    }

    /// Computes at once the additions that a search is about to read.
    pub(crate) fn prepare<'f>(&self, families: impl Iterator<Item = &'f Arc<Family>>) {
        /// The work, in nanoseconds, below which waking a thread does not pay.
        const WORTH_THREADS: f64 = 4e7;
        let missing = Vec::from_iter(families.filter(|family| family.additions.get().is_none()));
        let work = (missing.len().saturating_sub(1) * self.len()) as f64 * self.set_cost();
        let threads = if work > WORTH_THREADS { Threads::Pool } else { Threads::One };
        threads.for_each(missing, |family| _ = self.additions(family));
    }

    /// The graph with only the required edges.
    pub(crate) fn start(&self) -> Vec<Arc<Family>> {
        (0..self.len())
            .map(|child| self.get(child, self.constraints.required[child].clone()))
            .collect()
    }
}
