//! Paths that may be causal, in a partially directed graph or a PAG.

use std::collections::VecDeque;

use bn_graph::{Mark, MixedGraph, Pdag};
use foldhash::HashMap;

/// A path as `a -> b <- c -- d`.
///
/// # Panics
/// If `graph` lacks one of the nodes.
pub fn display_path(graph: &Pdag, path: &[usize]) -> impl std::fmt::Display {
    std::fmt::from_fn(move |f| {
        path.iter().take(1).try_for_each(|&v| f.write_str(&graph.names()[v]))?;
        path.array_windows().try_for_each(|&[a, b]| {
            let link = match (graph.has_directed(a, b), graph.has_directed(b, a)) {
                (true, _) => "->",
                (_, true) => "<-",
                _ => "--",
            };
            write!(f, " {link} {}", &graph.names()[b])
        })
    })
}

/// A path for each undirected edge at a treatment that may start a causal path to an outcome.
pub(super) fn undecided_paths(
    graph: &Pdag,
    treatments: &[usize],
    outcomes: &[usize],
) -> Vec<Vec<usize>> {
    let open = treatments.iter().filter(|&&v| graph.undirected(v).next().is_some());
    open.flat_map(|&treatment| undecided_from(graph, treatment, treatments, outcomes)).collect()
}

/// Paths from `treatment` that start with an undirected edge, meet no other treatment, and have no
/// arrow from any of their nodes to an earlier one.
///
/// After the first edge it may be taken to be unshielded, and then only its own edges need a look.
/// So the search runs back from the outcome over edges, and enters each once.
fn undecided_from(
    graph: &Pdag,
    treatment: usize,
    treatments: &[usize],
    outcomes: &[usize],
) -> Vec<Vec<usize>> {
    let mut paths: Vec<Vec<usize>> = Vec::new();
    let is_allowed = |v: usize| !treatments.contains(&v) && !graph.has_directed(v, treatment);
    let mut unused: HashMap<usize, Vec<usize>> = HashMap::default();
    // A node, and the place in this list of the one that follows it.
    let mut reached =
        Vec::from_iter(outcomes.iter().filter(|&&v| is_allowed(v)).map(|&v| (v, None::<usize>)));
    let mut place = 0;
    while let Some(&(v, next)) = reached.get(place) {
        if graph.has_undirected(treatment, v) && paths.iter().all(|path| path[1] != v) {
            let places = std::iter::successors(Some(place), |&place| reached[place].1);
            paths.push(
                [treatment].into_iter().chain(places.map(|place| reached[place].0)).collect(),
            );
        }
        let next = next.map(|place| reached[place].0);
        let tails =
            || graph.parents(v).chain(graph.undirected(v)).filter(|&u| is_allowed(u)).collect();
        let is_unshielded =
            |u: &mut usize| next.is_none_or(|w| *u != w && !graph.is_adjacent(*u, w));
        let entered = unused.entry(v).or_insert_with(tails).extract_if(.., is_unshielded);
        reached.extend(entered.map(|u| (u, Some(place))));
        place += 1;
    }
    paths
}

/// The paths of a PAG that may be causal. No edge of one has an arrowhead that points back, and
/// only its first node is a treatment.
pub(super) struct PossiblePaths<'a> {
    pag: &'a MixedGraph,
    treatments: &'a [usize],
    /// Each node from which such a path goes on to an outcome, and the next node on a shortest one.
    onward: HashMap<usize, Option<usize>>,
}

impl<'a> PossiblePaths<'a> {
    pub(super) fn new(pag: &'a MixedGraph, treatments: &'a [usize], outcomes: &[usize]) -> Self {
        let mut onward: HashMap<_, _> = outcomes.iter().map(|&outcome| (outcome, None)).collect();
        let mut pending = VecDeque::from_iter(outcomes.iter().copied());
        while let Some(v) = pending.pop_front() {
            for end in pag.ends(v).iter().filter(|end| end.far != Mark::Arrow) {
                if !treatments.contains(&end.other) && !onward.contains_key(&end.other) {
                    onward.insert(end.other, Some(v));
                    pending.push_back(end.other);
                }
            }
        }
        Self { pag, treatments, onward }
    }

    /// A path for each first edge that is not a visible arrow.
    pub(super) fn undecided(&self) -> Vec<Vec<usize>> {
        let mut paths = Vec::new();
        for (treatment, second) in self.first_edges() {
            if !is_visible(self.pag, treatment, second) {
                let rest = std::iter::successors(Some(second), |v| self.onward[v]);
                paths.push([treatment].into_iter().chain(rest).collect());
            }
        }
        paths.sort_by_key(Vec::len);
        paths
    }

    /// By node: whether it may descend from a node after the treatment on one of the paths.
    pub(super) fn forbidden(&self) -> Vec<bool> {
        let seconds = Vec::from_iter(self.first_edges().map(|(_, second)| second));
        self.pag.reach(&seconds, |_, end| end.near != Mark::Arrow)
    }

    fn first_edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.treatments.iter().flat_map(move |&treatment| {
            let leaving = self.pag.ends(treatment).iter().filter(|end| end.near != Mark::Arrow);
            let causal = leaving.filter(|end| self.onward.contains_key(&end.other));
            causal.map(move |end| (treatment, end.other))
        })
    }
}

/// Whether `from -> to` certainly hides no common cause (Zhang 2008). That needs a node that is not
/// adjacent to `to`, and points into `from` directly or by colliders that are all parents of `to`.
fn is_visible(pag: &MixedGraph, from: usize, to: usize) -> bool {
    if !pag.has_directed(from, to) {
        return false;
    }
    let colliders = pag.reach(&[from], |_, end| {
        (end.near, end.far) == (Mark::Arrow, Mark::Arrow) && pag.has_directed(end.other, to)
    });
    let mut ends = super::members(&colliders).into_iter().flat_map(|v| pag.ends(v));
    ends.any(|end| end.near == Mark::Arrow && end.other != to && !pag.is_adjacent(end.other, to))
}
