//! Components and short cycles, for witnesses.

use std::collections::VecDeque;

use bn_graph::Pdag;
use foldhash::HashMap;

/// Labels each node with the first of `roots` that reaches it along `next`.
pub(crate) fn label_from<I: Iterator<Item = usize>>(
    n: usize,
    roots: impl Iterator<Item = usize>,
    next: impl Fn(usize) -> I,
) -> Vec<usize> {
    let mut labels = vec![usize::MAX; n];
    let mut stack = Vec::new();
    for root in roots {
        stack.push(root);
        while let Some(v) = stack.pop() {
            if labels[v] == usize::MAX {
                labels[v] = root;
                stack.extend(next(v));
            }
        }
    }
    labels
}

/// Labels the nodes so that two share a label when a directed cycle joins them (Kosaraju).
pub(crate) fn strong_components(graph: &Pdag) -> Vec<usize> {
    let n = graph.node_count();
    let mut seen = vec![false; n];
    let mut finished = Vec::with_capacity(n);
    let mut stack: Vec<_> = (0..n).map(|v| (v, false)).collect();
    while let Some((v, leaving)) = stack.pop() {
        if leaving {
            finished.push(v);
        } else if !std::mem::replace(&mut seen[v], true) {
            stack.push((v, true));
            stack.extend(graph.children(v).map(|child| (child, false)));
        }
    }
    label_from(n, finished.into_iter().rev(), |v| graph.parents(v))
}

/// A shortest path along `next`, with both its ends.
pub(crate) fn shortest_path<I: Iterator<Item = usize>>(
    from: usize,
    to: usize,
    next: impl Fn(usize) -> I,
) -> Option<Vec<usize>> {
    let mut previous = HashMap::from_iter([(from, from)]);
    let mut queue = VecDeque::from([from]);
    while !previous.contains_key(&to) {
        let v = queue.pop_front()?;
        for w in next(v) {
            previous.entry(w).or_insert_with(|| {
                queue.push_back(w);
                v
            });
        }
    }
    let back = std::iter::successors(Some(to), |&v| (v != from).then(|| previous[&v]));
    let mut path: Vec<_> = back.collect();
    path.reverse();
    Some(path)
}
