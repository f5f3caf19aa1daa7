//! Zhang's rules (On the completeness of orientation rules for causal discovery in the presence of
//! latent confounders and selection bias, 2008). R5 to R7 concern selection bias, and are left out.
//!
//! Each asks whether the circle at `a`, on its edge to `b`, must go, and returns the nodes that complete
//! its pattern. A star stands for any mark.

use std::collections::VecDeque;

use bn_graph::{End, Mark, MixedGraph};
use foldhash::HashSet;

/// `c *-> a`, and `c` is not adjacent to `b`. Then `a -> b`.
pub(super) fn r1_avoids_collider(graph: &MixedGraph, a: usize, b: usize) -> Option<usize> {
    arrows_into(graph, a).find(|&c| !graph.is_adjacent(c, b))
}

/// `b -> c *-> a` or `b *-> c -> a`. Then `b *-> a`.
pub(super) fn r2_avoids_cycle(graph: &MixedGraph, a: usize, b: usize) -> Option<usize> {
    let mut between = arrows_into(graph, a).filter(|&c| has_arrow(graph, b, c));
    between.find(|&c| graph.has_directed(b, c) || graph.has_directed(c, a))
}

/// `c *-> a <-* d` and `c *-o b o-* d`, and `c` is not adjacent to `d`. Then `b *-> a`.
pub(super) fn r3_follows_collider(graph: &MixedGraph, a: usize, b: usize) -> Option<[usize; 2]> {
    let sides = arrows_into(graph, a)
        .filter(|&c| graph.end(b, c).is_some_and(|end| end.near == Mark::Circle));
    sides
        .clone()
        .find_map(|c| Some([c, sides.clone().find(|&d| d > c && !graph.is_adjacent(c, d))?]))
}

/// A *discriminating path* `d *-> … <-> c <-* a`, whose inner nodes are colliders and parents of `b`,
/// and whose `d` is not adjacent to `b`. Whatever separates `d` from `b` then shows whether `a` is a
/// collider between `c` and `b`. It returns `d` and `c`.
pub(super) fn r4_discriminates(graph: &MixedGraph, a: usize, b: usize) -> Option<[usize; 2]> {
    let starts = graph.parents(b).filter(|&c| has_arrow(graph, a, c));
    let mut seen = HashSet::from_iter(starts.clone());
    let mut pending = VecDeque::from_iter(starts.map(|c| (c, c)));
    while let Some((collider, c)) = pending.pop_front() {
        for d in arrows_into(graph, collider).filter(|&d| d != a && d != b) {
            if !graph.is_adjacent(d, b) {
                return Some([d, c]);
            } else if graph.has_directed(d, b) && has_arrow(graph, collider, d) && seen.insert(d) {
                pending.push_back((d, c));
            }
        }
    }
    None
}

/// `a o-> b` and `a -> c -> b`. Then `a -> b`.
pub(super) fn r8_follows_chain(graph: &MixedGraph, a: usize, b: usize) -> Option<usize> {
    graph.children(a).find(|&c| graph.has_directed(c, b))
}

/// `a o-> b`, and an open path leads from `a` to `b` through `c`, which is not adjacent to `b`. Then `a -> b`.
pub(super) fn r9_follows_path(graph: &MixedGraph, a: usize, b: usize) -> Option<usize> {
    let mut firsts = first_steps(graph, a, b).filter(|&c| !graph.is_adjacent(c, b));
    firsts.find(|&c| ends_of_open_paths(graph, a, c, b).contains(&b))
}

/// `a o-> b` and `c -> b <- d`, and open paths lead from `a` to `c` and to `d`, whose first steps are
/// to nodes that are not adjacent. Then `a -> b`.
pub(super) fn r10_follows_two_paths(graph: &MixedGraph, a: usize, b: usize) -> Option<[usize; 2]> {
    graph.parents(b).nth(1)?;
    let mut earlier: Vec<(usize, Vec<usize>)> = Vec::new();
    for first in first_steps(graph, a, b) {
        let ends = ends_of_open_paths(graph, a, first, b);
        let parents = Vec::from_iter(graph.parents(b).filter(|parent| ends.contains(parent)));
        for (_, others) in earlier.iter().filter(|(other, _)| !graph.is_adjacent(*other, first)) {
            let pair = others.iter().find_map(|&c| Some([c, *parents.iter().find(|&&d| d != c)?]));
            if pair.is_some() {
                return pair;
            }
        }
        earlier.push((first, parents));
    }
    None
}

fn arrows_into(graph: &MixedGraph, node: usize) -> impl Iterator<Item = usize> + Clone {
    graph.ends(node).iter().filter(|end| end.near == Mark::Arrow).map(|end| end.other)
}

/// Whether `from *-> to`.
fn has_arrow(graph: &MixedGraph, from: usize, to: usize) -> bool {
    graph.end(to, from).is_some_and(|end| end.near == Mark::Arrow)
}

/// Whether an edge could point away from the node that sees it so.
fn may_lead_on(end: &&End) -> bool {
    end.near != Mark::Arrow && end.far != Mark::Tail
}

fn first_steps(graph: &MixedGraph, a: usize, b: usize) -> impl Iterator<Item = usize> {
    graph.ends(a).iter().filter(may_lead_on).map(|end| end.other).filter(move |&c| c != b)
}

/// Where the *open paths* end that start from `a` by way of `first`, and do not pass `b`. Zhang calls
/// them uncovered and potentially directed: each edge could point onward, and no node is adjacent to
/// the one two steps on.
fn ends_of_open_paths(graph: &MixedGraph, a: usize, first: usize, b: usize) -> HashSet<usize> {
    let mut walked = HashSet::from_iter([(a, first)]);
    let mut pending = vec![(a, first)];
    while let Some((previous, current)) = pending.pop() {
        for End { other: next, .. } in graph.ends(current).iter().filter(may_lead_on).copied() {
            let is_uncovered = next != previous && next != a && !graph.is_adjacent(previous, next);
            if is_uncovered && walked.insert((current, next)) && next != b {
                pending.push((current, next));
            }
        }
    }
    walked.into_iter().map(|(_, end)| end).collect()
}
