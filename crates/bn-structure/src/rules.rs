//! Meek's rules (Causal inference and causal explanation with background knowledge, 1995).
//!
//! Each asks whether `a -- b` must be `a -> b`, and returns the nodes that complete its pattern.
//! Each scans only blocks that hold parents, so a node with many other neighbours costs no more.

use bn_graph::{Block, Pdag};

use crate::{Rule, Step};

/// The step by the first rule that forces `a -> b`.
pub(crate) fn forced(graph: &Pdag, a: usize, b: usize) -> Option<Step> {
    forced_by_tail(graph, a, b).or_else(|| forced_by_head(graph, a, b))
}

/// R1, which looks at the parents of `a`.
#[inline]
pub(crate) fn forced_by_tail(graph: &Pdag, a: usize, b: usize) -> Option<Step> {
    r1_avoids_collider(graph, a, b).map(|c| Step::new(Some(Rule::R1), [a, b, c, c]))
}

/// R2 to R4, which look at the parents of `b`.
#[inline]
pub(crate) fn forced_by_head(graph: &Pdag, a: usize, b: usize) -> Option<Step> {
    let step = |rule, (c, d)| Step::new(Some(rule), [a, b, c, d]);
    (r2_avoids_cycle(graph, a, b).map(|c| step(Rule::R2, (c, c))))
        .or_else(|| r3_follows_collider(graph, a, b).map(|nodes| step(Rule::R3, nodes)))
        .or_else(|| r4_follows_chain(graph, a, b).map(|nodes| step(Rule::R4, nodes)))
}

/// `c -> a`, and `c` is not adjacent to `b`.
fn r1_avoids_collider(graph: &Pdag, a: usize, b: usize) -> Option<usize> {
    let b = graph.row(b);
    parents_among(graph, a, |block| !b.beside(block).adjacent()).next()
}

/// `a -> c -> b`.
fn r2_avoids_cycle(graph: &Pdag, a: usize, b: usize) -> Option<usize> {
    let a = graph.row(a);
    parents_among(graph, b, |block| a.beside(block).children()).next()
}

/// `a -- c -> b` and `a -- d -> b`, and `c` is not adjacent to `d`.
fn r3_follows_collider(graph: &Pdag, a: usize, b: usize) -> Option<(usize, usize)> {
    let a = graph.row(a);
    parents_among(graph, b, |block| a.beside(block).undirected()).find_map(|c| {
        let apart = |block: Block| !(graph.row(c).beside(block).adjacent() | block.bit(c));
        let mut others =
            parents_among(graph, b, |block| a.beside(block).undirected() & apart(block));
        Some((c, others.next()?))
    })
}

/// `a -- d -> c -> b`, `a` is adjacent to `c`, and `d` is not adjacent to `b`.
fn r4_follows_chain(graph: &Pdag, a: usize, b: usize) -> Option<(usize, usize)> {
    let a = graph.row(a);
    let starts = |block| a.beside(block).undirected() & !graph.row(b).beside(block).adjacent();
    parents_among(graph, b, |block| a.beside(block).adjacent())
        .find_map(|c| Some((c, parents_among(graph, c, starts).next()?)))
}

#[inline]
fn parents_among(
    graph: &Pdag,
    node: usize,
    among: impl Fn(Block) -> u64,
) -> impl Iterator<Item = usize> {
    let blocks = graph.row(node).parent_blocks();
    blocks.flat_map(move |block| block.nodes(block.parents() & among(block)))
}
