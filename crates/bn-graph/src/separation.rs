//! Ancestry, d-separation and Markov blankets.

use std::collections::VecDeque;

use foldhash::HashSet;

use crate::{Dag, Role};

impl Dag {
    /// For each node, whether it is one of `nodes` or an ancestor of one.
    pub fn ancestors(&self, nodes: &[usize]) -> Vec<bool> {
        self.reach_within(nodes, Self::parents, |_| true)
    }

    /// For each node, whether it is one of `nodes` or a descendant of one.
    pub fn descendants(&self, nodes: &[usize]) -> Vec<bool> {
        self.reach_within(nodes, Self::children, |_| true)
    }

    /// For each node, whether it is one of `nodes`.
    pub fn mask(&self, nodes: &[usize]) -> Vec<bool> {
        let mut is_member = vec![false; self.node_count()];
        for &node in nodes {
            is_member[node] = true;
        }
        is_member
    }

    /// For each node, whether it is one of `nodes`, or `next` leads to it from one through nodes
    /// that may be entered. `next` is [`parents`](Self::parents) or [`children`](Self::children).
    pub fn reach_within(
        &self,
        nodes: &[usize],
        next: fn(&Self, usize) -> &[usize],
        may_enter: impl Fn(usize) -> bool,
    ) -> Vec<bool> {
        let mut reached = vec![false; self.node_count()];
        let mut stack = nodes.to_vec();
        while let Some(v) = stack.pop() {
            if !std::mem::replace(&mut reached[v], true) {
                stack.extend(next(self, v).iter().filter(|&&other| may_enter(other)));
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
        self.open_path_between(&[from], &[to], given)
    }

    /// [`open_path`](Self::open_path), from any node of one set to any of another.
    pub fn open_path_between(
        &self,
        from: &[usize],
        to: &[usize],
        given: &[usize],
    ) -> Option<Vec<usize>> {
        const UNSEEN: usize = usize::MAX;
        let is_given = self.mask(given);
        let is_goal = self.mask(to);
        let opens_collider = self.ancestors(given);
        // A state is twice a node, plus one if the walk came from a parent. A shortest open walk
        // repeats no node, since it stays open when a loop is cut out.
        let mut previous = vec![UNSEEN; 2 * self.node_count()];
        let mut queue = VecDeque::from_iter(from.iter().map(|start| 2 * start));
        for &start in &queue {
            previous[start] = start;
        }
        while let Some(state) = queue.pop_front() {
            let v = state / 2;
            if is_goal[v] && !is_given[v] {
                let back = std::iter::successors(Some(state), |&s| {
                    (previous[s] != s).then(|| previous[s])
                });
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

    /// A set of `allowed` nodes that d-separates `from` and `to` when it is added to `given`, if
    /// there is any. None of its members can be spared, and of such sets it is the nearest to
    /// `from`. It ascends. Time is linear in nodes + edges.
    ///
    /// After van der Zander, Liśkiewicz and Textor (Separators and adjustment sets in causal
    /// graphs, 2019): if any set will do, then so will all the allowed ancestors.
    pub fn minimal_separator(
        &self,
        from: usize,
        to: usize,
        given: &[usize],
        allowed: impl Fn(usize) -> bool,
    ) -> Option<Vec<usize>> {
        self.minimal_separator_between(&[from], &[to], given, allowed)
    }

    /// [`minimal_separator`](Self::minimal_separator), between two sets.
    pub fn minimal_separator_between(
        &self,
        from: &[usize],
        to: &[usize],
        given: &[usize],
        allowed: impl Fn(usize) -> bool,
    ) -> Option<Vec<usize>> {
        let nodes = 0..self.node_count();
        let is_ancestor = self.ancestors(&[from, to, given].concat());
        let is_given = self.mask(given);
        let is_end = self.mask(&[from, to].concat());
        let is_candidate = |v: usize| is_ancestor[v] && !is_end[v] && allowed(v);
        let mut blocks: Vec<bool> = nodes.clone().map(|v| is_given[v] || is_candidate(v)).collect();
        for (start, goal) in [(from, to), (to, from)] {
            let reached = self.reach_in_moral_graph(start, &is_ancestor, &blocks);
            if goal.iter().any(|&v| reached[v]) {
                return None;
            }
            for v in nodes.clone() {
                blocks[v] &= reached[v] || is_given[v];
            }
        }
        Some(nodes.filter(|&v| blocks[v] && !is_given[v]).collect())
    }

    /// What `start` reaches in the moral graph of an ancestral set, going up to the nodes that
    /// block but not through them. Each family is a clique there, and is crossed once.
    fn reach_in_moral_graph(
        &self,
        start: &[usize],
        is_in_set: &[bool],
        blocks: &[bool],
    ) -> Vec<bool> {
        let mut reached = self.mask(start);
        let mut is_crossed = vec![false; self.node_count()];
        let mut stack = start.to_vec();
        while let Some(v) = stack.pop() {
            for &child in [v].iter().chain(self.children(v)) {
                if !is_in_set[child] || is_crossed[child] {
                    continue;
                }
                is_crossed[child] = true;
                for &member in [child].iter().chain(self.parents(child)) {
                    if !reached[member] && !blocks[member] {
                        stack.push(member);
                    }
                    reached[member] = true;
                }
            }
        }
        reached
    }

    /// The fewest observed nodes that d-separate `node` from all the other observed ones, given the
    /// selected nodes, in ascending order. Where no node is latent or selected, they are its
    /// parents, its children and their other parents.
    pub fn markov_blanket(&self, node: usize) -> Vec<usize> {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        enum Arrival {
            FromChild,
            FromParent,
        }
        let roles = self.roles();
        let is_given =
            |v: usize| v != node && (roles.has(v, Role::Selected) || !roles.has(v, Role::Latent));
        // Shachter's Bayes ball: a given node bounces it from a parent back to the parents, and
        // stops it from a child.
        let mut visited = HashSet::default();
        let mut stack = vec![(node, Arrival::FromChild)];
        while let Some((v, arrival)) = stack.pop() {
            if !visited.insert((v, arrival)) {
                continue;
            }
            let climbs = match arrival {
                Arrival::FromParent => is_given(v),
                Arrival::FromChild => !is_given(v),
            };
            if climbs {
                stack.extend(self.parents(v).iter().map(|&parent| (parent, Arrival::FromChild)));
            }
            if !is_given(v) {
                stack.extend(self.children(v).iter().map(|&child| (child, Arrival::FromParent)));
            }
        }
        let reached = visited.into_iter().map(|(v, _)| v);
        let mut blanket: Vec<_> = reached.filter(|&v| v != node && roles.is_observed(v)).collect();
        blanket.sort_unstable();
        blanket.dedup();
        blanket
    }
}
