//! The part of a large model that fits on a page.

use std::cmp::Reverse;

use bn_net::{Evidence, Model};

use crate::picture::of_network;

/// With more nodes, a picture's text is too small to read in print.
const MOST_SHOWN_WHOLE: usize = 40;
const NODES_IN_A_PART: usize = 20;

/// The names of the nodes nearest the `targets`, unless the whole model fits. Without targets it
/// starts from the findings, or else from the node that has the most neighbours.
pub(super) fn part(model: &Model, evidence: &Evidence, targets: &[usize]) -> Option<Vec<String>> {
    let picture = of_network(model);
    let count = picture.nodes.len();
    if count <= MOST_SHOWN_WHOLE {
        return None;
    }
    let mut neighbours = vec![Vec::new(); count];
    for link in &picture.links {
        neighbours[link.from].push(link.to);
        neighbours[link.to].push(link.from);
    }
    let has_finding =
        |node: usize| node < model.len() && !model.findings(evidence, node).is_empty();
    let mut kept = targets.to_vec();
    if kept.is_empty() {
        kept.extend((0..count).filter(|&node| has_finding(node)).take(NODES_IN_A_PART / 2));
    }
    if kept.is_empty() {
        kept.extend((0..count).min_by_key(|&node| Reverse(neighbours[node].len())));
    }
    let mut visited = 0;
    while let Some(&node) = kept.get(visited) {
        visited += 1;
        neighbours[node].sort_by_key(|&other| !has_finding(other));
        for &other in &neighbours[node] {
            if kept.len() < NODES_IN_A_PART && !kept.contains(&other) {
                kept.push(other);
            }
        }
    }
    kept.sort_unstable();
    kept.dedup();
    Some(kept.into_iter().map(|node| picture.nodes[node].name.clone()).collect())
}
