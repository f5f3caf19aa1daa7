//! Tabu search over DAGs: the best addition, removal or reversal that leads somewhere new.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::ancestors::Ancestors;
use super::{Structure, total};
use crate::score::families::Families;
use crate::score::{POINTS_PER_NAT, Points};
use crate::watch::Watch;

#[derive(Clone, Copy, PartialEq)]
enum Change {
    Add,
    Remove,
    Reverse,
}

#[derive(Clone, Copy)]
struct Move {
    gain: f32,
    change: Change,
    parent: usize,
    child: usize,
}

impl Move {
    fn pair(self) -> [usize; 2] {
        [self.parent.min(self.child), self.parent.max(self.child)]
    }

    fn stays_acyclic(self, structure: &Structure, ancestors: &Ancestors) -> bool {
        let Self { parent, child, .. } = self;
        match self.change {
            Change::Add => !ancestors.leads(child, parent),
            Change::Remove => true,
            Change::Reverse => {
                !structure[child].parents.iter().any(|&other| ancestors.leads(parent, other))
            }
        }
    }

    /// What it does to a graph's hash, which is the XOR of its edges' hashes.
    fn signature(self) -> u64 {
        let edge = |from: usize, to: usize| FixedState::default().hash_one((from, to));
        edge(self.parent, self.child)
            ^ if self.change == Change::Reverse { edge(self.child, self.parent) } else { 0 }
    }
}

pub(crate) fn search(families: &Families<'_>, watch: &Watch<'_>) -> Structure {
    /// It gives up after this many moves without a new best.
    const PATIENCE: usize = 250;
    // A pair that changed without a new best stays as it is for this many moves, unless changing it
    // gives one. Otherwise the search would only wander among the DAGs of one class.
    let tenure = 2 * families.len() / 3;
    let mut thaws = HashMap::<[usize; 2], usize, FixedState>::default();
    let mut current = families.start();
    let (mut best, mut idle, mut steps) = (current.clone(), 0, 0);
    let (mut hash, mut visited) = (0, HashSet::<u64, FixedState>::from_iter([0]));
    families.prepare(current.iter());
    let mut moves =
        Vec::from_iter((0..current.len()).map(|child| moves_of(families, &current, child)));
    while idle < PATIENCE && watch.report("moves", steps, None) {
        let mut chosen: Option<Move> = None;
        let ancestors = Ancestors::new(current.len(), |v| &current[v].parents);
        let lag = nats(total(&best) - total(&current));
        for own in &moves {
            let bar = chosen.map_or(f32::NEG_INFINITY, |best| best.gain);
            let is_open = |step: &&Move| {
                step.stays_acyclic(&current, &ancestors)
                    && (step.gain > lag + 0.01
                        || thaws.get(&step.pair()).is_none_or(|&at| at <= steps))
                    && !visited.contains(&(hash ^ step.signature()))
            };
            chosen =
                own.iter().take_while(|step| step.gain > bar).find(is_open).copied().or(chosen);
        }
        let Some(step @ Move { change, parent, child, .. }) = chosen else { break };
        let old = current[child].clone();
        current[child] = if change == Change::Add {
            families.adding(&old, parent)
        } else {
            families.removing(&old, parent)
        };
        if change == Change::Reverse {
            current[parent] = families.adding(&current[parent], child);
        }
        // A reversal's gain depends on both ends, so the children of a changed node are stale too.
        let changed = |v: usize| v == child || v == parent && change == Change::Reverse;
        for v in (0..current.len())
            .filter(|&v| changed(v) || current[v].parents.iter().any(|&p| changed(p)))
        {
            moves[v] = moves_of(families, &current, v);
        }
        hash ^= step.signature();
        visited.insert(hash);
        (steps, idle) = (steps + 1, idle + 1);
        if total(&current) > total(&best) {
            (best, idle) = (current.clone(), 0);
        } else {
            thaws.insert(step.pair(), steps + tenure);
        }
    }
    best
}

fn nats(points: Points) -> f32 {
    (points as f64 / POINTS_PER_NAT) as f32
}

/// The moves on edges into `child`, the best first.
fn moves_of(families: &Families<'_>, structure: &Structure, child: usize) -> Vec<Move> {
    let family = &structure[child];
    let additions = families.additions(family).ranked.iter();
    let mut moves = Vec::from_iter(additions.map(|&(parent, gain)| Move {
        gain,
        change: Change::Add,
        parent: parent as usize,
        child,
    }));
    for (parent, gain) in families.removals(family) {
        moves.push(Move { gain: nats(gain), change: Change::Remove, parent, child });
        if families.constraints.allows(child, parent) {
            let other = families.adding(&structure[parent], child).score - structure[parent].score;
            moves.push(Move { gain: nats(gain + other), change: Change::Reverse, parent, child });
        }
    }
    moves.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    moves
}
