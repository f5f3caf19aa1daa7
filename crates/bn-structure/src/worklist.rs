//! Nodes waiting to be looked at, the cheapest first.

use std::collections::VecDeque;

use bn_graph::Pdag;

/// Holds each node at most once. Nodes with long rows wait for the others, so that a hub is not
/// scanned again after every change next to it.
#[derive(Clone, Debug)]
pub(crate) struct Worklist {
    by_cost: [VecDeque<u32>; 8],
    waiting: Vec<bool>,
}

impl Worklist {
    pub(crate) fn new(graph: &Pdag) -> Self {
        Self { by_cost: Default::default(), waiting: vec![false; graph.node_count()] }
    }

    #[inline]
    pub(crate) fn push(&mut self, graph: &Pdag, node: usize) {
        self.push_sized(node, graph.row(node).blocks().len());
    }

    #[inline]
    pub(crate) fn push_sized(&mut self, node: usize, size: usize) {
        if !std::mem::replace(&mut self.waiting[node], true) {
            let cost = (size | 1).ilog2() as usize / 3;
            self.by_cost[cost.min(self.by_cost.len() - 1)].push_back(node as u32);
        }
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<usize> {
        let node = self.by_cost.iter_mut().find_map(VecDeque::pop_front)? as usize;
        self.waiting[node] = false;
        Some(node)
    }
}
