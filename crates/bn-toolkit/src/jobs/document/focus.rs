//! The part of a large model that fits on a page.

use std::cmp::Reverse;

use bn_draw::{Error, Layout, Picture};
use bn_net::{Evidence, Model};

use crate::picture::of_network;

/// A model with more nodes is shown in part.
pub(super) const MOST_SHOWN_WHOLE: usize = 40;
const NODES_IN_A_PART: usize = 20;

/// The nodes nearest the `targets`, the nearest first. Without targets it starts from the findings,
/// or else from the node that has the most neighbours.
pub(super) fn nearest(model: &Model, evidence: &Evidence, targets: &[usize]) -> Vec<String> {
    let picture = of_network(model);
    let count = picture.nodes.len();
    let mut neighbours = vec![Vec::new(); count];
    for link in &picture.links {
        neighbours[link.from].push(link.to);
        neighbours[link.to].push(link.from);
    }
    let has_finding =
        |node: usize| node < model.len() && !model.findings(evidence, node).is_empty();
    let mut kept = crate::report::reported(count, Some(targets), |_| false);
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
    kept.into_iter().map(|node| picture.nodes[node].name.clone()).collect()
}

/// Whether a picture's text can still be read once it has shrunk to a printed page.
pub(super) fn is_legible(picture: &Picture) -> Result<bool, Error> {
    /// In pixels. Such a picture shrinks by half, to text of about 4 points.
    const LONGEST_SIDE: f64 = 1400.0;
    Ok(Layout::new(picture)?.size().iter().all(|&side| side <= LONGEST_SIDE))
}

/// As many of the `nearest` nodes as are legible together.
pub(super) fn close_up(picture: &Picture, nearest: &[String]) -> Result<Picture, Error> {
    let place = |name: &String| picture.nodes.iter().position(|node| node.name == *name);
    let mut kept = Vec::from_iter(nearest.iter().filter_map(place));
    loop {
        let mut part = picture.clone();
        part.keep_around(&kept, 0)?;
        for node in &mut part.nodes {
            node.position = None;
        }
        if kept.len() <= 1 || is_legible(&part)? {
            return Ok(part);
        }
        kept.pop();
    }
}
