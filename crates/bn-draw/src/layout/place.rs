//! Coordinates for ordered layers. Links bend only between layers, so they pass through no node.

use std::collections::HashMap;

use super::layers::Component;
use super::{ASPECT, Frame, GAP, Layout, MARGIN, Point, Route};
use crate::{Belief, Picture};

/// Lays the components out with their layers following each other along `axis`, and shelves them.
pub(super) fn layout(
    picture: &Picture,
    sizes: &[Point],
    parts: &[Component],
    axis: usize,
) -> Layout {
    let has_captions = picture.links.iter().any(|link| !link.caption().is_empty());
    // The room between layers. A caption needs more, above all when links run sideways.
    let clearance = if has_captions { [110.0, 70.0][axis] } else { 52.0 };
    let placed = Vec::from_iter(parts.iter().map(|part| Placed::new(part, sizes, axis, clearance)));
    let area = placed.iter().map(|part| (part.size[0] + GAP) * (part.size[1] + GAP)).sum::<f64>();
    let shelf = placed.iter().map(|part| part.size[0]).fold((ASPECT * area).sqrt(), f64::max);

    let mut layout = Layout {
        size: [MARGIN; 2],
        frames: vec![Frame::default(); sizes.len()],
        routes: vec![Route::default(); picture.links.len()],
    };
    let mut origin = [MARGIN; 2];
    for (part, placed) in parts.iter().zip(&placed) {
        if origin[0] + placed.size[0] > MARGIN + shelf + 1.0 {
            origin = [MARGIN, layout.size[1] + GAP];
        }
        let point = |across: f64, along: f64| {
            let [x, y] = if axis == 1 { [across, along] } else { [along, across] };
            [origin[0] + x, origin[1] + y]
        };
        let middle = |v: usize| (placed.bands[v][0] + placed.bands[v][1]) / 2.0;
        for (v, &node) in part.nodes.iter().enumerate() {
            layout.frames[node] = Frame::around(point(placed.centres[v], middle(v)), sizes[node]);
        }
        // A node's links leave it side by side, in the order of their other ends.
        let port = |v: usize, side: &[usize], towards: usize, twins: usize| {
            let Some(&node) = part.nodes.get(v) else { return placed.centres[v] };
            let before = side.iter().filter(|&&u| placed.centres[u] < placed.centres[towards]);
            let corners = if picture.nodes[node].belief == Belief::None { 20.0 } else { 12.0 };
            let step = ((sizes[node][1 - axis] - corners) / side.len() as f64).min(16.0);
            placed.centres[v]
                + step * ((before.count() + twins) as f64 - (side.len() - 1) as f64 / 2.0)
        };
        let mut times_joined = HashMap::new();
        for (link, chain) in &part.chains {
            // An arrow and a bidirected edge may join the same two nodes.
            let count = times_joined.entry([chain[0], chain[1]]).or_insert(0);
            let twins = *count;
            *count += 1;
            let mut points = Vec::with_capacity(2 * chain.len());
            for (at, &v) in chain.iter().enumerate() {
                let half = part.nodes.get(v).map_or(0.0, |&node| sizes[node][axis] / 2.0);
                let [top, bottom] = placed.bands[v];
                let (across, stretch) = match at {
                    0 => (port(v, &part.below[v], chain[1], twins), [middle(v) + half, bottom]),
                    _ if at + 1 < chain.len() => (placed.centres[v], [top, bottom]),
                    _ => (port(v, &part.above[v], chain[at - 1], twins), [top, middle(v) - half]),
                };
                points.extend(stretch.map(|along| point(across, along)));
            }
            if part.nodes[chain[0]] != picture.links[*link].from {
                points.reverse();
            }
            layout.routes[*link] = Route { points, axis, ..Route::default() };
        }
        layout.size = [0, 1].map(|a| layout.size[a].max(origin[a] + placed.size[a] + MARGIN));
        origin[0] += placed.size[0] + 2.0 * GAP;
    }
    layout
}

struct Placed {
    /// By vertex: its place across the layers, and where its layer starts and ends.
    centres: Vec<f64>,
    bands: Vec<[f64; 2]>,
    size: Point,
}

impl Placed {
    fn new(part: &Component, sizes: &[Point], axis: usize, clearance: f64) -> Self {
        /// The straight end of a link, which holds its arrowhead.
        const STUB: f64 = 10.0;
        /// The room for a link that passes through a layer.
        const LANE: f64 = 9.0;
        /// Links that run far sideways need room to be told apart: this slope, up to a limit.
        const SLOPE: f64 = 0.07;
        const MOST_EXTRA: f64 = 200.0;
        let extent =
            |v: usize, axis: usize| part.nodes.get(v).map_or(0.0, |&node| sizes[node][axis]);
        let room = |v: usize| if v < part.nodes.len() { extent(v, 1 - axis) + GAP } else { LANE };
        let mut centres = align(part, room);
        let least = (0..centres.len()).map(|v| centres[v] - room(v) / 2.0).fold(f64::MAX, f64::min);
        for centre in &mut centres {
            *centre -= least;
        }
        let across = (0..centres.len()).map(|v| centres[v] + room(v) / 2.0).fold(0.0, f64::max);

        let mut bands = vec![[0.0; 2]; centres.len()];
        let mut start = -STUB;
        let mut end = 0.0;
        for layer in &part.layers {
            end = start + STUB + layer.iter().map(|&v| extent(v, axis)).fold(0.0, f64::max);
            for &v in layer {
                bands[v] = [start, end + STUB];
            }
            let links = layer.iter().flat_map(|&v| part.below[v].iter().map(move |&u| (u, v)));
            let reach = links.map(|(u, v)| (centres[u] - centres[v]).abs()).fold(0.0, f64::max);
            start = end + clearance - STUB + (SLOPE * reach).min(MOST_EXTRA);
        }
        Self { centres, bands, size: if axis == 1 { [across, end] } else { [end, across] } }
    }
}

/// A run of vertices that touch, and so move together.
struct Pool {
    len: usize,
    weight: f64,
    /// The weighted sum of the shifts that its vertices want.
    sum: f64,
}

impl Pool {
    fn shift(&self) -> f64 {
        self.sum / self.weight
    }
}

/// Moves each layer in turn as close to its neighbours as its order allows.
fn align(part: &Component, room: impl Fn(usize) -> f64) -> Vec<f64> {
    /// Rounds times vertices, which keeps the time level as pictures grow.
    const EFFORT: usize = 200_000;
    /// Against a link's pull of 1, a weak pull to the middle keeps the picture compact.
    const CENTRE_PULL: f64 = 0.02;
    /// A long link should run straight.
    const WAYPOINT_PULL: f64 = 4.0;
    let count = part.above.len();
    let is_waypoint = |v: usize| v >= part.nodes.len();
    let mut centres = vec![0.0; count];
    let mut pools: Vec<Pool> = Vec::new();
    let rounds = (EFFORT / count).clamp(6, 40);
    for layer in (0..rounds).flat_map(|_| part.layers.iter().chain(part.layers.iter().rev())) {
        // Each vertex is shifted from where tight packing puts it, and shifts may not decrease.
        // Least squares under that order is isotonic regression: pool adjacent violators.
        let mut packed = 0.0;
        for &v in layer {
            let mut weight = CENTRE_PULL;
            let mut sum = 0.0;
            for &u in part.above[v].iter().chain(&part.below[v]) {
                let pull = if is_waypoint(u) && is_waypoint(v) { WAYPOINT_PULL } else { 1.0 };
                weight += pull;
                sum += pull * centres[u];
            }
            let mut pool = Pool { len: 1, weight, sum: sum - weight * (packed + room(v) / 2.0) };
            packed += room(v);
            while let Some(last) = pools.pop_if(|last| last.shift() > pool.shift()) {
                pool.len += last.len;
                pool.weight += last.weight;
                pool.sum += last.sum;
            }
            pools.push(pool);
        }
        let shifts = pools.drain(..).flat_map(|pool| std::iter::repeat_n(pool.shift(), pool.len));
        packed = 0.0;
        for (&v, shift) in layer.iter().zip(shifts) {
            centres[v] = shift + packed + room(v) / 2.0;
            packed += room(v);
        }
    }
    centres
}
