//! Ancestry, d-separation and Markov blankets.

use std::collections::VecDeque;

use crate::Dag;

impl Dag {
    /// For each node, whether it is one of `nodes` or an ancestor of one.
    pub fn ancestors(&self, nodes: &[usize]) -> Vec<bool> {
        self.reach(nodes, Self::parents)
    }

    /// For each node, whether it is one of `nodes` or a descendant of one.
    pub fn descendants(&self, nodes: &[usize]) -> Vec<bool> {
        self.reach(nodes, Self::children)
    }

    fn reach(&self, nodes: &[usize], next: fn(&Self, usize) -> &[usize]) -> Vec<bool> {
        let mut reached = vec![false; self.node_count()];
        let mut stack = nodes.to_vec();
        while let Some(v) = stack.pop() {
            if !std::mem::replace(&mut reached[v], true) {
                stack.extend(next(self, v));
            }
        }
        reached
    }

    /// A shortest path from `from` to `to` that `given` leaves open, or none if `given` d-separates
    /// them. A given node is separated from every node. Time is linear in nodes + edges.
    ///
    /// ```
    /// use bn_graph::{Dag, Names};
    ///
    /// let dag = Dag::new(Names::from_iter(["rain", "wet", "hose"]), &[(0, 1), (2, 1)])?;
    /// assert_eq!(dag.open_path(0, 2, &[]), None);
    /// assert_eq!(dag.open_path(0, 2, &[1]), Some(vec![0, 1, 2]));
    /// # Ok::<(), bn_graph::Cycle>(())
    /// ```
    pub fn open_path(&self, from: usize, to: usize, given: &[usize]) -> Option<Vec<usize>> {
        const UNSEEN: usize = usize::MAX;
        let mut is_given = vec![false; self.node_count()];
        given.iter().for_each(|&v| is_given[v] = true);
        if is_given[to] {
            return None;
        }
        let opens_collider = self.ancestors(given);
        // A state is twice a node, plus one if the walk came from a parent. A shortest open walk
        // repeats no node, since it stays open when a loop is cut out.
        let mut previous = vec![UNSEEN; 2 * self.node_count()];
        previous[2 * from] = 2 * from;
        let mut queue = VecDeque::from([2 * from]);
        while let Some(state) = queue.pop_front() {
            let v = state / 2;
            if v == to {
                let back =
                    std::iter::successors(Some(state), |&s| (s != 2 * from).then(|| previous[s]));
                let mut path: Vec<_> = back.map(|state| state / 2).collect();
                path.reverse();
                return Some(path);
            }
            let may_climb = if state % 2 == 1 { opens_collider[v] } else { !is_given[v] };
            let up = if may_climb { self.parents(v) } else { &[] };
            let down = if is_given[v] { &[] } else { self.children(v) };
            for next in up.iter().map(|u| 2 * u).chain(down.iter().map(|u| 2 * u + 1)) {
                if previous[next] == UNSEEN {
                    previous[next] = state;
                    queue.push_back(next);
                }
            }
        }
        None
    }

    /// The parents of `node`, its children and their other parents, in ascending order. They
    /// d-separate it from all other nodes.
    pub fn markov_blanket(&self, node: usize) -> Vec<usize> {
        let children = self.children(node);
        let spouses = children.iter().flat_map(|&child| self.parents(child));
        let all = self.parents(node).iter().chain(children).chain(spouses);
        let mut blanket: Vec<_> = all.copied().filter(|&v| v != node).collect();
        blanket.sort_unstable();
        blanket.dedup();
        blanket
    }
}
