//! The rules run to a fixed point from a worklist, where no order is known to sweep in.

use bn_graph::Pdag;
use foldhash::HashSet;

use crate::worklist::Worklist;
use crate::{Step, rules};

/// Undirected edges that must stay undirected.
#[derive(Clone, Default)]
pub(crate) struct Frozen(HashSet<(usize, usize)>);

impl Frozen {
    pub(crate) fn insert(&mut self, (a, b): (usize, usize)) {
        self.0.insert((a.min(b), a.max(b)));
    }

    fn contains(&self, a: usize, b: usize) -> bool {
        self.0.contains(&(a.min(b), a.max(b)))
    }
}

/// Orients edges into the listed nodes, and onwards, until no rule applies. An edge that is forced
/// both ways is frozen instead, and its two steps are returned.
pub(crate) fn propagate(
    graph: &mut Pdag,
    steps: &mut Vec<Step>,
    worklist: &mut Worklist,
    frozen: &mut Frozen,
) -> Vec<[Step; 2]> {
    let mut clashes = Vec::new();
    let mut tails = Vec::new();
    while let Some(b) = worklist.pop() {
        let known = steps.len();
        tails.clear();
        tails.extend(graph.undirected(b).filter(|&a| !frozen.contains(a, b)));
        for &a in &tails {
            let Some(step) = rules::forced(graph, a, b) else { continue };
            if let Some(opposite) = rules::forced(graph, b, a) {
                frozen.insert((a, b));
                clashes.push([step, opposite]);
            } else {
                graph.orient(a, b);
                steps.push(step);
            }
        }
        if steps.len() > known {
            wake_around(graph, b, worklist);
        }
    }
    clashes
}

/// In every rule, each arrow of the pattern ends at the new arrow's head, its tail or a parent of
/// its head. So a new parent of `node` matters only to `node` and to its other neighbours.
pub(crate) fn wake_around(graph: &Pdag, node: usize, worklist: &mut Worklist) {
    worklist.push(graph, node);
    for other in graph.row(node).nodes(|block| block.children() | block.undirected()) {
        worklist.push(graph, other);
    }
}
