//! Pearl's front-door criterion, in linear time (Wienöbst, van der Zander and Liśkiewicz 2024).

use bn_graph::Dag;

use super::ball::Ball;
use crate::Adjustment;
use crate::adjustment::members;

impl Adjustment<'_> {
    /// Observed nodes that meet the front-door criterion, if any do, in ascending order. They
    /// intercept every causal path, no back-door path leads to them from the treatments, and the
    /// treatments block theirs to the outcomes. Time is linear in nodes + edges.
    ///
    /// There are none in a PAG or a selected sample, or where an undirected edge decides the effect.
    pub fn front_door(&self) -> Option<Vec<usize>> {
        if !self.is_one_diagram() {
            return None;
        }
        let dag = &self.dag;
        let is_treatment = dag.mask(&self.treatments);
        let mut before = members(&dag.ancestors(&self.treatments));
        before.retain(|&v| !is_treatment[v]);
        let is_confounded = dag.reach_within(&before, Dag::children, |v| !is_treatment[v]);
        let is_candidate = |v: usize| self.is_observed(v) && !is_confounded[v] && !self.is_end(v);
        let largest = self.mediators_among((0..dag.node_count()).map(is_candidate).collect())?;

        // The members that are nearest to the outcomes suffice, and often those on causal paths.
        let passes = |v: usize| !largest[v] && !is_treatment[v];
        let is_behind = dag.reach_within(&self.outcomes, Dag::parents, passes);
        let is_nearest = |v: usize| largest[v] && dag.children(v).iter().any(|&c| is_behind[c]);
        let nearest: Vec<_> = (0..dag.node_count()).map(is_nearest).collect();
        let mut causal = self.causal.clone();
        causal.retain(|&v| nearest[v]);
        let fewer =
            self.mediators_among(dag.mask(&causal)).or_else(|| self.mediators_among(nearest));
        Some(members(&fewer.unwrap_or(largest)))
    }

    /// The largest set of the candidates whose back doors to the outcomes the treatments block, if
    /// it intercepts every causal path.
    fn mediators_among(&self, mut is_member: Vec<bool>) -> Option<Vec<bool>> {
        let dag = &self.dag;
        let is_treatment = dag.mask(&self.treatments);
        // The edges out of a member are cut. A member that is reached leaves the set, and then the
        // ball may climb to it after all.
        let mut is_awaited = vec![false; dag.node_count()];
        let mut ball = Ball::new(dag, &self.outcomes);
        while let Some(visit) = ball.next_visit() {
            let v = visit.node;
            is_member[v] = false;
            if is_awaited[v] {
                ball.climb_to(v);
            }
            if !is_treatment[v] {
                ball.descend_from(v);
            }
            if visit.is_from_parent == is_treatment[v] {
                for &parent in dag.parents(v) {
                    if is_member[parent] {
                        is_awaited[parent] = true;
                    } else {
                        ball.climb_to(parent);
                    }
                }
            }
        }
        let is_bypassed = dag.reach_within(&self.treatments, Dag::children, |v| !is_member[v]);
        self.outcomes.iter().all(|&outcome| !is_bypassed[outcome]).then_some(is_member)
    }
}
