//! Greedy equivalence search (Chickering 2002), with deletions and reversals tried before insertions
//! and with forced deletions at the end, as in XGES (Nazaret and Blei, arXiv 2502.19551).

mod choose;
mod class;
mod escape;
mod operator;

use bn_structure::Edge;

use super::{Structure, structure_of, to_dag};
use crate::score::families::Families;
use crate::watch::Watch;
use class::{Class, Member};
use operator::Operator;

/// Climbs from `start` to a local optimum. With `escapes`, it then deletes each edge in turn and
/// climbs again, keeping what is better.
pub(crate) fn search(
    families: &Families<'_>,
    start: Structure,
    escapes: bool,
    watch: &Watch<'_>,
) -> Structure {
    let member = Member {
        dag: to_dag(&families.constraints.names, &start),
        scores: start.iter().map(|family| family.score).collect(),
    };
    let mut best = Class::new(families, member, &[]).climb(families, None, watch);
    if escapes {
        let edges = Vec::from_iter(best.graph.edges().map(Edge::ends));
        let mut from = 0;
        while from < edges.len() {
            let Some(escape) = best.first_escape(families, &edges, from, watch) else { break };
            from = escape.next_round();
            best = escape.class.climb(families, None, watch);
        }
    }
    structure_of(families, &best.member.dag)
}

impl Class {
    /// Applies operators until none raises the score. `banned` is a pair that may not be joined.
    fn climb(
        mut self,
        families: &Families<'_>,
        banned: Option<(usize, usize)>,
        watch: &Watch<'_>,
    ) -> Self {
        let mut failed = Vec::new();
        loop {
            // An escape is a trial, whose edges are no news to the watcher.
            let is_escape = banned.is_some();
            let goes_on = if is_escape {
                watch.goes_on()
            } else {
                watch.report("edges", self.graph.edges().count(), None)
            };
            if !goes_on {
                return self;
            }
            let is_open = |operator: &Operator| {
                !failed.contains(operator) && !banned.is_some_and(|pair| operator.is_on(pair))
            };
            let Some(operator) = self.best_operator(families, &is_open) else { return self };
            // The gains are estimates, and knowledge can void an operator's guarantee.
            match operator.apply(&self, families) {
                Some(member) if member.score() > self.member.score() => {
                    self = Self::new(families, member, &self.nodes);
                    failed.clear();
                }
                _ => failed.push(operator),
            }
        }
    }
}
