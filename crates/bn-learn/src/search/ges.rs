//! Greedy equivalence search (Chickering 2002), with deletions and reversals tried before insertions
//! and with forced deletions at the end, as in XGES (Nazaret and Blei, arXiv 2502.19551).

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bn_cpd::kernel::Threads;
use bn_structure::{Edge, extend};

use super::ancestors::Ancestors;
use super::{Structure, family_in, to_dag};
use crate::score::families::{Families, Family, Set, with, without};
use crate::score::{POINTS_PER_NAT, Points, points};
use crate::watch::Watch;
use crate::{Dag, Pdag};

/// Each changes the edge between `x` and `y`, in a DAG of the class where the members of `clique`
/// are those undirected neighbours of `y` that are its parents.
#[derive(Clone, PartialEq)]
struct Operator {
    kind: Kind,
    x: usize,
    y: usize,
    clique: Set,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Delete,
    /// Turns y -> x into x -> y.
    Reverse,
    Insert,
}

/// An equivalence class, narrowed by the knowledge.
struct Class {
    member: Member,
    graph: Pdag,
    nodes: Vec<Arc<Node>>,
}

/// One DAG of a class.
#[derive(Clone)]
struct Member {
    dag: Dag,
    /// By family.
    scores: Vec<Points>,
}

impl Member {
    fn score(&self) -> Points {
        self.scores.iter().sum()
    }
}

/// What a node can be in the class's DAGs.
#[derive(Clone)]
struct Node {
    parents: Set,
    neighbours: Set,
    /// Each clique among the neighbours, with the family that has it for further parents.
    options: Vec<(Set, Arc<Family>)>,
}

/// Climbs from `start` to a local optimum. With `escapes`, it then deletes each edge in turn and
/// climbs again, keeping what is better.
pub(crate) fn search(
    families: &Families<'_>,
    start: Structure,
    escapes: bool,
    watch: &Watch<'_>,
) -> Structure {
    let dag = to_dag(&families.constraints.names, &start);
    let member = Member { dag, scores: start.iter().map(|family| family.score).collect() };
    let mut best = Class::new(families, member, &[]).climb(families, None, watch);
    let edges = Vec::from_iter(best.graph.edges().map(Edge::ends).filter(|_| escapes));
    let mut from = 0;
    while from < edges.len()
        && let Some((better, next)) = best.first_escape(families, &edges, from, watch)
    {
        (best, from) = (better.climb(families, None, watch), next);
    }
    (0..start.len()).map(|v| family_in(families, &best.member.dag, v)).collect()
}

impl Class {
    fn new(families: &Families<'_>, member: Member, earlier: &[Arc<Node>]) -> Self {
        let graph = families.constraints.class_of(&member.dag);
        let node = |y: usize| {
            let (parents, neighbours) =
                (Set::from_iter(graph.parents(y)), Set::from_iter(graph.undirected(y)));
            // Two or more neighbours may have been joined or parted.
            let has_same_cliques = |old: &Node| {
                neighbours.len() < 2
                    || old.options.iter().map(|option| &option.0).eq(&cliques(&graph, &neighbours))
            };
            match earlier.get(y).filter(|old| {
                old.parents == parents && old.neighbours == neighbours && has_same_cliques(old)
            }) {
                Some(old) => old.clone(),
                None => {
                    let family = |clique: &Set| {
                        families
                            .get(y, clique.iter().fold(parents.clone(), |set, &v| with(&set, v)))
                    };
                    let options = cliques(&graph, &neighbours)
                        .into_iter()
                        .map(|clique| (clique.clone(), family(&clique)))
                        .collect();
                    Arc::new(Node { parents, neighbours, options })
                }
            }
        };
        let nodes = (0..member.scores.len()).map(node).collect();
        Self { member, graph, nodes }
    }

    /// A copy for one thread. Every step counts a reference to every node, which is slow if shared.
    fn unshared(&self) -> Self {
        let nodes = self.nodes.iter().map(|node| Arc::new(Node::clone(node))).collect();
        Self { member: self.member.clone(), graph: self.graph.clone(), nodes }
    }

    /// `banned` is a pair that may not be joined again.
    fn climb(
        mut self,
        families: &Families<'_>,
        banned: Option<(usize, usize)>,
        watch: &Watch<'_>,
    ) -> Self {
        let mut failed = Vec::new();
        while if banned.is_some() {
            watch.goes_on()
        } else {
            watch.report("edges", self.graph.edges().count(), None)
        } {
            let is_open = |operator: &Operator| {
                let Operator { x, y, .. } = *operator;
                !failed.contains(operator) && banned != Some((x, y)) && banned != Some((y, x))
            };
            let deletion = self
                .deletions(families)
                .filter(|(gain, operator)| *gain > 0 && is_open(operator))
                .max_by_key(|best| best.0);
            let operator = deletion
                .map(|best| best.1)
                .or_else(|| self.best_reversal(families, &is_open))
                .or_else(|| self.best_insertion(families, &is_open));
            let Some(operator) = operator else { break };
            // The gains are estimates, and knowledge can void an operator's guarantee.
            match self.apply(families, &operator).filter(|new| new.score() > self.member.score()) {
                Some(member) => {
                    (self, failed) = (Self::new(families, member, &self.nodes), Vec::new())
                }
                None => failed.push(operator),
            }
        }
        self
    }

    /// The best escape of the first round that has one, and where the next round starts.
    fn first_escape(
        &self,
        families: &Families<'_>,
        edges: &[(usize, usize)],
        from: usize,
        watch: &Watch<'_>,
    ) -> Option<(Self, usize)> {
        /// The escapes that compete. It is fixed, so that the threads do not change the result.
        const ROUND: usize = 4;
        let (next, end) = (AtomicUsize::new(from), AtomicUsize::new(edges.len()));
        let mut found = Vec::from_iter((0..Threads::Pool.count()).map(|_| Vec::new()));
        // Few escapes succeed, so threads take them in turn and run ahead of an unfinished round.
        Threads::Pool.for_each(&mut found, |found| {
            let own = self.unshared();
            let turns = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for at in turns.take_while(|&at| {
                at < end.load(Relaxed) && watch.report("escapes", at, Some(edges.len()))
            }) {
                let escape = own.escape(families, edges[at], watch);
                if let Some(better) =
                    escape.filter(|other| other.member.score() > own.member.score())
                {
                    end.fetch_min((at + 1).next_multiple_of(ROUND), Relaxed);
                    found.push((at, better));
                }
            }
        });
        let end = end.into_inner();
        let round = found.into_iter().flatten().filter(|(at, _)| *at < end);
        round
            .max_by_key(|(at, better)| (better.member.score(), *at))
            .map(|(_, better)| (better, end))
    }

    fn escape(
        &self,
        families: &Families<'_>,
        (a, b): (usize, usize),
        watch: &Watch<'_>,
    ) -> Option<Self> {
        let own = self
            .deletions(families)
            .filter(|(_, operator)| [(a, b), (b, a)].contains(&(operator.x, operator.y)));
        let member = self.apply(families, &own.max_by_key(|best| best.0)?.1)?;
        Some(Self::new(families, member, &self.nodes).climb(families, Some((a, b)), watch))
    }

    fn deletions<'a>(
        &'a self,
        families: &'a Families<'_>,
    ) -> impl Iterator<Item = (Points, Operator)> + 'a {
        let options = self.nodes.iter().flat_map(|node| &node.options);
        options.flat_map(move |(clique, family)| {
            let is_valid = move |&(x, _): &(usize, Points)| {
                clique.iter().all(|&v| v == x || self.graph.is_adjacent(v, x))
            };
            let operator = move |(x, gain)| {
                (
                    gain,
                    Operator { kind: Kind::Delete, x, y: family.child, clique: without(clique, x) },
                )
            };
            families.removals(family).filter(is_valid).map(operator)
        })
    }

    fn best_reversal(
        &self,
        families: &Families<'_>,
        is_open: &impl Fn(&Operator) -> bool,
    ) -> Option<Operator> {
        let mut best = (0, None);
        for (x, node) in self.nodes.iter().enumerate() {
            for (y, loss) in families
                .removals(&node.options[0].1)
                .filter(|&(y, _)| families.constraints.allows(x, y))
            {
                // The estimate rules out most, and spares the cache that the threads share.
                let may_pay = |family: &Family| {
                    let estimate = families.additions(family).gain(x);
                    estimate.is_some_and(|gain| loss + points(1.001 * f64::from(gain) + 0.01) > 0)
                };
                for (clique, family) in self.nodes[y].options.iter().filter(|own| may_pay(&own.1)) {
                    let gain = loss + families.adding(family, x).score - family.score;
                    let operator = Operator { kind: Kind::Reverse, x, y, clique: clique.clone() };
                    if gain > best.0 && is_open(&operator) && self.can_point(&operator) {
                        best = (gain, Some(operator));
                    }
                }
            }
        }
        best.1
    }

    fn best_insertion(
        &self,
        families: &Families<'_>,
        is_open: &impl Fn(&Operator) -> bool,
    ) -> Option<Operator> {
        let options = || self.nodes.iter().flat_map(|node| &node.options);
        families.prepare(options().map(|option| &option.1));
        let ancestors = Ancestors::new(self.nodes.len(), |v| &self.nodes[v].parents);
        let mut best = ((1.0 / POINTS_PER_NAT) as f32, None);
        for (clique, family) in options() {
            let (y, bar) = (family.child, best.0);
            let better = families.additions(family).ranked.iter().take_while(|own| own.1 > bar);
            for &(x, gain) in better.filter(|own| !ancestors.leads(y, own.0 as usize)) {
                let operator =
                    Operator { kind: Kind::Insert, x: x as usize, y, clique: clique.clone() };
                if !self.graph.is_adjacent(operator.x, y)
                    && is_open(&operator)
                    && self.can_point(&operator)
                {
                    best = (gain, Some(operator));
                    break;
                }
            }
        }
        best.1
    }

    /// Whether x -> y makes no cycle and no collider but its own: the clique holds every neighbour
    /// of y that is adjacent to x, and blocks every other path from y to x that goes against no arrow.
    fn can_point(&self, Operator { kind, x, y, clique }: &Operator) -> bool {
        if self.nodes[*y]
            .neighbours
            .iter()
            .any(|&v| self.graph.is_adjacent(v, *x) && !clique.contains(&v))
        {
            return false;
        }
        let (mut seen, mut stack) = (vec![false; self.nodes.len()], vec![*x]);
        let is_reversal = *kind == Kind::Reverse;
        clique
            .iter()
            .chain(self.nodes[*x].neighbours.iter().filter(|_| is_reversal))
            .for_each(|&v| seen[v] = true);
        while let Some(v) = stack.pop() {
            for &earlier in self.nodes[v].parents.iter().chain(&self.nodes[v].neighbours) {
                if earlier == *y && v != *x {
                    return false;
                } else if earlier != *y && !std::mem::replace(&mut seen[earlier], true) {
                    stack.push(earlier);
                }
            }
        }
        true
    }

    fn apply(
        &self,
        families: &Families<'_>,
        Operator { kind, x, y, clique }: &Operator,
    ) -> Option<Member> {
        let (x, y) = (*x, *y);
        let turned = |edge: Edge| {
            let (a, b) = edge.ends();
            let orient = |v: usize, end: usize| match kind {
                _ if edge.is_directed() || !self.graph.has_undirected(v, y) => None,
                Kind::Delete
                    if [x, y].contains(&end)
                        && self.graph.is_adjacent(v, x)
                        && !clique.contains(&v) =>
                {
                    Some(Edge::Directed(end, v))
                }
                Kind::Insert | Kind::Reverse
                    if end == y && clique.contains(&v) && !self.graph.is_adjacent(v, x) =>
                {
                    Some(Edge::Directed(v, y))
                }
                _ => None,
            };
            orient(a, b).or(orient(b, a)).unwrap_or(edge)
        };
        let others =
            self.graph.edges().filter(|edge| ![(x, y), (y, x)].contains(&edge.ends())).map(turned);
        let edges =
            Vec::from_iter(others.chain((*kind != Kind::Delete).then_some(Edge::Directed(x, y))));
        let dag = extend(&Pdag::new(self.graph.names().clone(), &edges).ok()?).ok()?;
        let score_of = |(v, &known): (usize, &Points)| {
            let (old, new) = (self.member.dag.parents(v), dag.parents(v));
            let is_same = old.len() == new.len() && new.iter().all(|parent| old.contains(parent));
            if is_same { known } else { family_in(families, &dag, v).score }
        };
        let scores = Vec::from_iter(self.member.scores.iter().enumerate().map(score_of));
        Some(Member { dag, scores })
    }
}

/// The cliques among `nodes`, the smaller first, starting with the empty one.
fn cliques(graph: &Pdag, nodes: &[usize]) -> Vec<Set> {
    /// A large clique has too many parts to try, and the larger ones are then left out.
    const MOST: usize = 512;
    let (mut cliques, mut done) = (vec![Set::new()], 0);
    while let Some(clique) = cliques.get(done).filter(|_| cliques.len() < MOST).cloned() {
        let extends =
            |&&v: &&usize| clique.iter().all(|&member| member < v && graph.is_adjacent(member, v));
        cliques.extend(nodes.iter().filter(extends).map(|&v| with(&clique, v)));
        done += 1;
    }
    cliques
}
