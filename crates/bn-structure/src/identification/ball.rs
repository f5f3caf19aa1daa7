//! A breadth-first search along walks, which knows by which end of an edge it enters a node.

use std::collections::VecDeque;

use bn_graph::Dag;

/// Shachter's Bayes ball. Its user says where it goes from each visit.
pub(super) struct Ball<'a> {
    dag: &'a Dag,
    has_climbed: Vec<bool>,
    has_descended: Vec<bool>,
    pending: VecDeque<Visit>,
}

#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub(super) node: usize,
    pub(super) is_from_parent: bool,
}

impl<'a> Ball<'a> {
    pub(super) fn new(dag: &'a Dag, starts: &[usize]) -> Self {
        let mut ball = Self {
            dag,
            has_climbed: dag.mask(&[]),
            has_descended: dag.mask(&[]),
            pending: VecDeque::new(),
        };
        for &start in starts {
            ball.climb_to(start);
        }
        ball
    }

    pub(super) fn next_visit(&mut self) -> Option<Visit> {
        self.pending.pop_front()
    }

    pub(super) fn climb_to(&mut self, node: usize) {
        if !std::mem::replace(&mut self.has_climbed[node], true) {
            self.pending.push_back(Visit { node, is_from_parent: false });
        }
    }

    pub(super) fn climb_from(&mut self, node: usize) {
        for &parent in self.dag.parents(node) {
            self.climb_to(parent);
        }
    }

    pub(super) fn descend_from(&mut self, node: usize) {
        for &child in self.dag.children(node) {
            if !std::mem::replace(&mut self.has_descended[child], true) {
                self.pending.push_back(Visit { node: child, is_from_parent: true });
            }
        }
    }
}
