//! Each connected component in layers, with a waypoint wherever a link crosses one.

use std::collections::VecDeque;

use super::refuse_beyond;
use crate::{Error, LinkKind, Picture};

/// Its vertices are its nodes and then its waypoints.
#[derive(Default)]
pub(super) struct Component {
    /// By vertex: its index in the picture.
    pub(super) nodes: Vec<usize>,
    pub(super) layers: Vec<Vec<usize>>,
    /// By vertex: its neighbours in the layer before, and in the one after.
    pub(super) above: Vec<Vec<usize>>,
    pub(super) below: Vec<Vec<usize>>,
    /// Each link's index, and its vertices from the first layer to the last.
    pub(super) chains: Vec<(usize, Vec<usize>)>,
}

pub(super) fn components(picture: &Picture) -> Result<Vec<Component>, Error> {
    let (n, order) = (picture.nodes.len(), flow(picture));
    let mut turn = vec![0; n];
    order.iter().enumerate().for_each(|(at, &v)| turn[v] = at);
    let ends =
        Vec::from_iter(picture.links.iter().map(|link| match turn[link.from] < turn[link.to] {
            true => [link.from, link.to],
            false => [link.to, link.from],
        }));
    let (mut before, mut after) = (vec![Vec::new(); n], vec![Vec::new(); n]);
    for &[a, b] in &ends {
        after[a].push(b);
        before[b].push(a);
    }
    let ranks = ranks(&order, &before, &after);
    let crossings = ends.iter().map(|&[a, b]| (ranks[b] - ranks[a] - 1) as usize).sum();
    refuse_beyond(crossings, 500_000, "crossings of a layer by an edge")?;

    // By node: its component, its vertex and its layer.
    let (mut parts, mut places) = (Vec::new(), vec![None; n]);
    for &root in &order {
        let (mut stack, mut part) = (vec![root], Component::default());
        while let Some(v) = stack.pop() {
            if places[v].is_none() {
                places[v] = Some([parts.len(), part.nodes.len(), 0]);
                part.nodes.push(v);
                stack.extend(before[v].iter().chain(&after[v]).rev());
            }
        }
        let Some(top) = part.nodes.iter().map(|&v| ranks[v]).min() else { continue };
        for v in part.nodes.clone() {
            let layer = (ranks[v] - top) as usize;
            places[v] = Some([parts.len(), part.add(layer), layer]);
        }
        parts.push(part);
    }
    for (link, ends) in ends.into_iter().enumerate() {
        let [[part, first, top], [_, last, bottom]] = ends.map(|v| places[v].unwrap_or_default());
        let part = &mut parts[part];
        let waypoints = (top + 1..bottom).map(|layer| part.add(layer));
        let chain = Vec::from_iter([first].into_iter().chain(waypoints).chain([last]));
        for pair in chain.windows(2) {
            part.below[pair[0]].push(pair[1]);
            part.above[pair[1]].push(pair[0]);
        }
        part.chains.push((link, chain));
    }
    parts.sort_by_key(|part| std::cmp::Reverse(part.nodes.len()));
    Ok(parts)
}

impl Component {
    fn add(&mut self, layer: usize) -> usize {
        self.layers.resize(self.layers.len().max(layer + 1), Vec::new());
        self.layers[layer].push(self.above.len());
        self.above.push(Vec::new());
        self.below.push(Vec::new());
        self.above.len() - 1
    }
}

/// An order that follows the arrows, as far as cycles allow, and spreads along undirected links.
fn flow(picture: &Picture) -> Vec<usize> {
    let n = picture.nodes.len();
    let (mut waiting, mut onward) = (vec![0_usize; n], vec![Vec::new(); n]);
    for link in &picture.links {
        let is_arrow = link.kind != LinkKind::Undirected;
        waiting[link.to] += usize::from(is_arrow);
        onward[link.from].push((link.to, is_arrow));
        onward[link.to].extend((!is_arrow).then_some((link.from, false)));
    }
    let mut roots = Vec::from_iter((0..n).filter(|&v| waiting[v] == 0));
    roots.sort_by_key(|&v| std::cmp::Reverse(onward[v].len()));
    let (mut order, mut is_done) = (Vec::with_capacity(n), vec![false; n]);
    for root in roots.into_iter().chain(0..n) {
        let mut queue = VecDeque::from([root]);
        while let Some(v) = queue.pop_front() {
            if !std::mem::replace(&mut is_done[v], true) {
                order.push(v);
                for &(next, is_arrow) in &onward[v] {
                    waiting[next] -= usize::from(is_arrow);
                    queue.extend((waiting[next] == 0).then_some(next));
                }
            }
        }
    }
    order
}

/// Longest paths, and then each node moved towards the side where it has more links.
fn ranks(order: &[usize], before: &[Vec<usize>], after: &[Vec<usize>]) -> Vec<i64> {
    let mut ranks = vec![0; order.len()];
    for round in 0..8 {
        for &v in order.iter().filter(|&&v| round == 0 || before[v].len() >= after[v].len()) {
            ranks[v] = before[v].iter().map(|&u| ranks[u] + 1).max().unwrap_or(ranks[v]);
        }
        for &v in order.iter().rev().filter(|&&v| after[v].len() >= before[v].len()) {
            ranks[v] = after[v].iter().map(|&u| ranks[u] - 1).min().unwrap_or(ranks[v]);
        }
    }
    ranks
}
