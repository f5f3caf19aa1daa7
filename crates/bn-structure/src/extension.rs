//! One DAG that a graph stands for, by Dor and Tarsi's removal of sinks.

use bitvec::prelude::{Lsb0, bitvec};
use bn_graph::{Block, Dag, Pdag};

use crate::Conflict;
use crate::best_effort::smallest_conflict;
use crate::worklist::Worklist;

/// One of the DAGs that `graph` stands for, always the same one.
///
/// # Errors
/// If there is none.
pub fn extend(graph: &Pdag) -> Result<Dag, Conflict> {
    let Extension { rank, .. } = find_extension(graph).ok_or_else(|| smallest_conflict(graph))?;
    Ok(ranked(graph, &rank))
}

/// Points each undirected edge at its end of higher rank. The ranks must come from an extension.
pub(crate) fn ranked(graph: &Pdag, rank: &[u32]) -> Dag {
    graph.to_dag(|a, b| rank[a] < rank[b]).expect("an extension has no cycle")
}

/// A DAG that a graph stands for: every edge points towards the node of higher rank.
pub(crate) struct Extension {
    pub(crate) rank: Vec<u32>,
    /// The nodes that an undirected edge comes to point at, by ascending rank.
    pub(crate) heads: Vec<u32>,
}

/// Finds an extension, if there is one.
///
/// A node can come last when it has no child, and each undirected neighbour is adjacent to all its
/// other neighbours. Removing such a node never spoils another, so any choice will do.
pub(crate) fn find_extension(graph: &Pdag) -> Option<Extension> {
    let n = graph.node_count();
    let mut left = bitvec![u64, Lsb0; 1; n];
    let left = left.as_raw_mut_slice();
    let mut ready = Worklist::new(graph);
    let mut states = Vec::with_capacity(n);
    for v in 0..n {
        let children = graph.row(v).blocks().iter().map(|b| b.children().count_ones()).sum();
        states.push(State { children, blockers: [v as u32; 2] });
        if children == 0 {
            ready.push(graph, v);
        }
    }
    let (mut rank, mut heads, mut unranked) = (vec![0; n], Vec::new(), n as u32);
    let mut around = Vec::new();
    while let Some(v) = ready.pop() {
        around.clear();
        let blocks = graph.row(v).blocks().iter();
        let remaining = blocks.map(|&block| (block, block.adjacent() & left[block.index()]));
        around.extend(remaining.filter(|&(_, bits)| bits != 0));
        if let Some(pair) = would_collide(graph, &around) {
            states[v].blockers = pair.map(|u| u as u32);
            continue;
        }
        left[v / 64] &= !(1 << (v % 64));
        unranked -= 1;
        rank[v] = unranked;
        if around.iter().any(|&(block, bits)| bits & block.undirected() != 0) {
            heads.push(v as u32);
        }
        for &(block, bits) in &around {
            for parent in block.nodes(bits & block.parents()) {
                states[parent].children -= 1;
                if states[parent].children == 0 {
                    ready.push(graph, parent);
                }
            }
            for other in block.nodes(bits & block.undirected()) {
                if states[other].blockers.contains(&(v as u32)) {
                    ready.push(graph, other);
                }
            }
        }
    }
    heads.reverse();
    (unranked == 0).then_some(Extension { rank, heads })
}

struct State {
    /// How many children are left.
    children: u32,
    /// The neighbours that failed the last test. It is not worth repeating until one has gone.
    blockers: [u32; 2],
}

/// Two neighbours that would make a new collider, if all of `around` became parents.
#[inline]
fn would_collide(graph: &Pdag, around: &[(Block, u64)]) -> Option<[usize; 2]> {
    for (i, &(block, bits)) in around.iter().enumerate() {
        for u in block.nodes(bits & block.undirected()) {
            let row = graph.row(u);
            for (j, &(block, bits)) in around.iter().enumerate() {
                // The undirected neighbours in earlier blocks have been tested against u.
                let others = bits & if j < i { block.parents() } else { !block.bit(u) };
                if others != 0
                    && let Some(w) = block.nodes(others & !row.beside(block).adjacent()).next()
                {
                    return Some([u, w]);
                }
            }
        }
    }
    None
}
