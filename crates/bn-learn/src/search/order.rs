//! Search over the variables' orders, moving one at a time to its best place, with parents found by
//! growing and shrinking from the last ones. It follows BOSS (Andrews et al. 2023) and FLOP (Wienöbst,
//! Henckel and Weichwald 2025).

use std::sync::Arc;

use bn_cpd::kernel::Threads;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Structure, to_dag, total};
use crate::score::Points;
use crate::score::families::{Families, Family};
use crate::watch::Watch;

#[derive(Clone)]
struct Order<'a> {
    families: &'a Families<'a>,
    order: Vec<usize>,
    /// By variable.
    places: Vec<usize>,
    structure: Structure,
    /// By variable: whether its surroundings have changed since it last found its place.
    is_stale: Vec<bool>,
}

/// Improves on `start`, if there is one, and then `restarts` times on a shaken copy of the best.
pub(crate) fn search(
    families: &Families<'_>,
    start: Option<Structure>,
    restarts: usize,
    seed: u64,
    watch: &Watch<'_>,
) -> Structure {
    /// The restarts that run at once. It is fixed, so that the threads do not change the result.
    const ROUND: usize = 4;
    let structure = start.clone().unwrap_or_else(|| families.start());
    families.prepare(structure.iter());
    let order = match start {
        Some(start) => to_dag(&families.constraints.names, &start).topological_order().to_vec(),
        None => strongest_first(families, &structure),
    };
    let mut best = Order {
        families,
        places: vec![0; order.len()],
        is_stale: vec![true; order.len()],
        order,
        structure,
    };
    best.renumber(0..best.order.len());
    best.refit(0..best.order.len());
    best.descend(true, watch);
    for first in (0..restarts)
        .step_by(ROUND)
        .take_while(|&done| watch.report("restarts", done, Some(restarts)))
    {
        let mut results = vec![best.clone(); ROUND.min(restarts - first)];
        Threads::Pool.for_each((first as u64..).zip(&mut results), |(restart, order)| {
            order.shake(&mut Xoshiro256PlusPlus::seed_from_u64(
                seed.wrapping_mul(1 << 32 | 1).wrapping_add(restart),
            ));
            order.descend(false, watch);
        });
        // Taking a tie lets the search drift among equivalent graphs.
        best = [best]
            .into_iter()
            .chain(results)
            .max_by_key(|order| total(&order.structure))
            .expect("there is one");
    }
    best.structure
}

/// Each next variable is the one that an earlier one explains best, so that none starts far from its
/// neighbours. Required parents come before their children.
fn strongest_first(families: &Families<'_>, start: &Structure) -> Vec<usize> {
    let additions = |v: usize| families.additions(&start[v]).ranked.iter();
    let mut pull = Vec::from_iter(
        (0..start.len()).map(|v| additions(v).next().map_or(0.0, |best| best.1.max(0.0) * 1e-9)),
    );
    let mut explains = vec![Vec::new(); start.len()];
    (0..start.len()).for_each(|v| {
        additions(v).for_each(|&(parent, gain)| explains[parent as usize].push((v, gain)))
    });
    let (mut order, mut is_placed) = (Vec::new(), vec![false; start.len()]);
    loop {
        let is_ready =
            |&v: &usize| !is_placed[v] && start[v].parents.iter().all(|&parent| is_placed[parent]);
        let Some(next) =
            (0..start.len()).filter(is_ready).max_by(|&a, &b| pull[a].total_cmp(&pull[b]))
        else {
            return order;
        };
        is_placed[next] = true;
        order.push(next);
        explains[next].iter().for_each(|&(v, gain)| pull[v] = pull[v].max(gain));
    }
}

impl Order<'_> {
    fn renumber(&mut self, places: std::ops::Range<usize>) {
        places.for_each(|place| self.places[self.order[place]] = place);
    }

    /// Fits the families at these places to the order.
    fn refit(&mut self, places: std::ops::Range<usize>) {
        for place in places {
            let (v, comes_first) = (self.order[place], |parent: usize| self.places[parent] < place);
            let parents =
                self.structure[v].parents.iter().copied().filter(|&parent| comes_first(parent));
            self.replace(
                self.grow_and_shrink(self.families.get(v, parents.collect()), comes_first),
            );
        }
    }

    fn replace(&mut self, family: Arc<Family>) {
        let old = std::mem::replace(&mut self.structure[family.child], family.clone());
        if old.parents != family.parents {
            old.parents
                .iter()
                .chain(&family.parents)
                .chain([&family.child])
                .for_each(|&v| self.is_stale[v] = true);
        }
    }

    fn grow_and_shrink(
        &self,
        mut family: Arc<Family>,
        may_use: impl Fn(usize) -> bool,
    ) -> Arc<Family> {
        let families = self.families;
        loop {
            let additions =
                families.additions(&family).ranked.iter().take_while(|addition| addition.1 > 0.0);
            let grown =
                additions.map(|addition| addition.0 as usize).find(|&parent| may_use(parent));
            let grown = grown
                .map(|parent| families.adding(&family, parent))
                .filter(|grown| grown.score > family.score);
            let shrunk = || {
                let (parent, _) = families
                    .removals(&family)
                    .filter(|removal| removal.1 >= 0)
                    .max_by_key(|removal| removal.1)?;
                Some(families.removing(&family, parent))
            };
            match grown.or_else(shrunk) {
                Some(better) => family = better,
                None => return family,
            }
        }
    }

    /// The family once `other` has come before its child or gone behind it, if that changes it.
    #[inline]
    fn passed(
        &self,
        family: &Family,
        other: usize,
        may_use: impl Fn(usize) -> bool,
    ) -> Option<Arc<Family>> {
        let changed = match may_use(other) {
            true if self.families.additions(family).improves(other) => {
                self.families.adding(family, other)
            }
            false if family.parents.contains(&other) => self.families.removing(family, other),
            _ => return None,
        };
        Some(self.grow_and_shrink(changed, may_use))
    }

    /// Moves variables until none gains. Unless `thorough`, it tries only those near a change.
    fn descend(&mut self, thorough: bool, watch: &Watch<'_>) {
        for sweep in 0.. {
            let before = total(&self.structure);
            for v in self.order.clone() {
                if !watch.goes_on() {
                    return;
                } else if std::mem::take(&mut self.is_stale[v]) || thorough {
                    self.reinsert(v);
                }
            }
            if total(&self.structure) <= before
                || thorough && !watch.report("sweeps", sweep + 1, None)
            {
                break;
            }
        }
        self.is_stale.fill(false);
    }

    /// Slides `v` each way, and leaves it where the score is highest.
    fn reinsert(&mut self, v: usize) {
        /// A slide that has needed this many more edges hardly ever recovers, and its large
        /// families are the costly ones to score.
        const DETOUR: isize = 4;
        let (from, places, constraints) = (self.places[v], &self.places, self.families.constraints);
        let mut best: (Points, usize, Vec<Arc<Family>>) = (0, from, Vec::new());
        for forwards in [false, true] {
            let (mut own, mut gain, mut changes) = (self.structure[v].clone(), 0, Vec::new());
            let (mut stop, mut extra) = (None, 0);
            for distance in 1..=if forwards { self.order.len() - 1 - from } else { from } {
                let to = if forwards { from + distance } else { from - distance };
                let w = self.order[to];
                if extra > DETOUR || constraints.requires(v, w) || constraints.requires(w, v) {
                    break;
                }
                let count = changes.len();
                if let Some(family) =
                    self.passed(&own, w, |x| places[x] < to + usize::from(forwards))
                {
                    gain += family.score - own.score;
                    extra += family.parents.len() as isize - own.parents.len() as isize;
                    changes.push(family.clone());
                    own = family;
                }
                if let Some(family) = self.passed(&self.structure[w], v, |x| {
                    if x == v { !forwards } else { places[x] < to }
                }) {
                    gain += family.score - self.structure[w].score;
                    extra +=
                        family.parents.len() as isize - self.structure[w].parents.len() as isize;
                    changes.push(family);
                }
                // A tie is taken too: an equivalent graph may open the way to a better one.
                if gain > best.0 || gain == best.0 && changes.len() > count {
                    (best.0, stop) = (gain, Some((to, changes.len())));
                }
            }
            if let Some((to, count)) = stop {
                changes.truncate(count);
                (best.1, best.2) = (to, changes);
            }
        }
        let (_, to, changes) = best;
        self.order.remove(from);
        self.order.insert(to, v);
        self.renumber(from.min(to)..from.max(to) + 1);
        changes.into_iter().for_each(|family| self.replace(family));
    }

    /// Moves a few variables from one neighbourhood to random places.
    fn shake(&mut self, rng: &mut Xoshiro256PlusPlus) {
        let (n, required) = (self.order.len(), &self.families.constraints.required);
        let mut v = rng.random_range(0..n);
        for _ in 0..rng.random_range(2..=6) {
            let from = self.places[v];
            let earliest =
                required[v].iter().map(|&parent| self.places[parent] + 1).max().unwrap_or(0);
            let latest =
                (from + 1..n).find(|&place| required[self.order[place]].contains(&v)).unwrap_or(n);
            let to = rng.random_range(earliest..latest);
            let children = (0..n).filter(|&child| self.structure[child].parents.contains(&v));
            let neighbours =
                Vec::from_iter(children.chain(self.structure[v].parents.iter().copied()));
            self.order.remove(from);
            self.order.insert(to, v);
            self.renumber(from.min(to)..from.max(to) + 1);
            self.refit(from.min(to)..from.max(to) + 1);
            v = if neighbours.is_empty() {
                rng.random_range(0..n)
            } else {
                neighbours[rng.random_range(0..neighbours.len())]
            };
        }
    }
}
