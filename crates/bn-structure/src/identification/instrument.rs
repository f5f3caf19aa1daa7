//! Instruments, after van der Zander, Textor and Liśkiewicz (Efficiently finding conditional
//! instruments for causal inference, 2015).

use bn_graph::Dag;

use super::Instrument;
use super::ball::Ball;
use crate::Adjustment;
use crate::adjustment::members;

impl Adjustment<'_> {
    /// The instruments that need no conditioning, nearest to the treatment first, in linear time.
    /// Failing those, the nearest conditional instrument, at linear time for each node that is
    /// tried. One is found whenever one exists.
    ///
    /// There are none for several treatments or outcomes, in a PAG or a selected sample, or where
    /// an undirected edge decides the effect.
    pub fn instruments(&self) -> Vec<Instrument> {
        let (&[treatment], &[outcome]) = (&self.treatments[..], &self.outcomes[..]) else {
            return Vec::new();
        };
        if !self.is_one_diagram() {
            return Vec::new();
        }
        let graph = &self.back_door;
        let is_ancestor = graph.ancestors(&[outcome]);
        let is_tied = graph.descendants(&members(&is_ancestor));
        let plain = self.candidates(treatment, |_| false, |v| is_ancestor[v]);
        let plain = plain.into_iter().filter(|&v| !is_tied[v]);
        let plain: Vec<_> = plain.map(|node| Instrument { node, given: Vec::new() }).collect();
        if !plain.is_empty() {
            return plain;
        }
        // No set cuts these off from the outcome, so an instrument's path to the treatment avoids them.
        let is_exposed = graph.reach_within(&[outcome], Dag::parents, |v| !self.is_allowed(v));
        let candidates = self.candidates(treatment, |v| is_ancestor[v], |v| is_exposed[v]);
        let conditional = candidates.into_iter().find_map(|node| {
            let given = graph.minimal_separator(outcome, node, &[], |v| self.is_allowed(v))?;
            graph.open_path(node, treatment, &given)?;
            Some(Instrument { node, given })
        });
        conditional.into_iter().collect()
    }

    /// The nodes that might be instruments, nearest first: those with a walk to the treatment that
    /// collides only where it may, and has no barred node.
    fn candidates(
        &self,
        treatment: usize,
        may_collide: impl Fn(usize) -> bool,
        is_barred: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let mut is_listed = self.dag.mask(&[]);
        let mut candidates = Vec::new();
        let mut ball = Ball::new(&self.back_door, &[treatment]);
        while let Some(visit) = ball.next_visit() {
            let v = visit.node;
            if is_barred(v) {
                continue;
            }
            if !is_listed[v] && self.is_allowed(v) {
                is_listed[v] = true;
                candidates.push(v);
            }
            if !visit.is_from_parent || may_collide(v) {
                ball.climb_from(v);
            }
            ball.descend_from(v);
        }
        candidates
    }
}
