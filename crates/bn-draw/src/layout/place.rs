//! Coordinates for ordered layers. Links bend only between layers, so they pass through no node.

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
    let clearance = if has_captions { [110.0, 70.0][axis] } else { 52.0 };
    let placed = Vec::from_iter(parts.iter().map(|part| Placed::new(part, sizes, axis, clearance)));
    let area = placed.iter().map(|part| (part.size[0] + GAP) * (part.size[1] + GAP)).sum::<f64>();
    let shelf = placed.iter().map(|part| part.size[0]).fold((ASPECT * area).sqrt(), f64::max);

    let (frames, routes) =
        (vec![Frame::default(); sizes.len()], vec![Route::default(); picture.links.len()]);
    let (mut layout, mut origin) = (Layout { size: [MARGIN; 2], frames, routes }, [MARGIN; 2]);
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
        let port = |v: usize, side: &[usize], towards: usize| {
            let Some(&node) = part.nodes.get(v) else { return placed.centres[v] };
            let before = side.iter().filter(|&&u| placed.centres[u] < placed.centres[towards]);
            let corners = if picture.nodes[node].belief == Belief::None { 20.0 } else { 12.0 };
            let step = ((sizes[node][1 - axis] - corners) / side.len() as f64).min(16.0);
            placed.centres[v] + step * (before.count() as f64 - (side.len() - 1) as f64 / 2.0)
        };
        for (link, chain) in &part.chains {
            let mut points = Vec::with_capacity(2 * chain.len());
            for (at, &v) in chain.iter().enumerate() {
                let half = part.nodes.get(v).map_or(0.0, |&node| sizes[node][axis] / 2.0);
                let [top, bottom] = placed.bands[v];
                let (across, stretch) = match at {
                    0 => (port(v, &part.below[v], chain[1]), [middle(v) + half, bottom]),
                    _ if at + 1 < chain.len() => (placed.centres[v], [top, bottom]),
                    _ => (port(v, &part.above[v], chain[at - 1]), [top, middle(v) - half]),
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
        let extent =
            |v: usize, axis: usize| part.nodes.get(v).map_or(0.0, |&node| sizes[node][axis]);
        let room = |v: usize| if v < part.nodes.len() { extent(v, 1 - axis) + GAP } else { 9.0 };
        let mut centres = align(part, room);
        let least = (0..centres.len()).map(|v| centres[v] - room(v) / 2.0).fold(f64::MAX, f64::min);
        centres.iter_mut().for_each(|centre| *centre -= least);
        let across = (0..centres.len()).map(|v| centres[v] + room(v) / 2.0).fold(0.0, f64::max);

        let (mut bands, mut start, mut end) = (vec![[0.0; 2]; centres.len()], -STUB, 0.0);
        for layer in &part.layers {
            end = start + STUB + layer.iter().map(|&v| extent(v, axis)).fold(0.0, f64::max);
            layer.iter().for_each(|&v| bands[v] = [start, end + STUB]);
            // Links that run far sideways need room to be told apart.
            let links = layer.iter().flat_map(|&v| part.below[v].iter().map(move |&u| (u, v)));
            let reach = links.map(|(u, v)| (centres[u] - centres[v]).abs()).fold(0.0, f64::max);
            start = end + clearance - STUB + (0.07 * reach).min(200.0);
        }
        Self { centres, bands, size: if axis == 1 { [across, end] } else { [end, across] } }
    }
}

/// Moves each layer in turn as close to its neighbours as its order allows.
fn align(part: &Component, room: impl Fn(usize) -> f64) -> Vec<f64> {
    let (count, is_waypoint) = (part.above.len(), |v: usize| v >= part.nodes.len());
    let (mut centres, mut pools) = (vec![0.0; count], Vec::new());
    let rounds = (200_000 / count).clamp(6, 40);
    for layer in (0..rounds).flat_map(|_| part.layers.iter().chain(part.layers.iter().rev())) {
        // Least squares under an order is isotonic regression: pool adjacent violators.
        let mut packed = 0.0;
        for &v in layer {
            // A long link should run straight, and a weak pull to the middle keeps the picture compact.
            let (mut weight, mut sum) = (0.02, 0.0);
            for &u in part.above[v].iter().chain(&part.below[v]) {
                let pull = if is_waypoint(u) && is_waypoint(v) { 4.0 } else { 1.0 };
                (weight, sum) = (weight + pull, sum + pull * centres[u]);
            }
            let mut pool = (1, weight, sum - weight * (packed + room(v) / 2.0));
            packed += room(v);
            while let Some((len, weight, sum)) =
                pools.pop_if(|last: &mut (usize, f64, f64)| last.2 / last.1 > pool.2 / pool.1)
            {
                pool = (pool.0 + len, pool.1 + weight, pool.2 + sum);
            }
            pools.push(pool);
        }
        let shifts =
            pools.drain(..).flat_map(|(len, weight, sum)| std::iter::repeat_n(sum / weight, len));
        packed = 0.0;
        for (&v, shift) in layer.iter().zip(shifts) {
            centres[v] = shift + packed + room(v) / 2.0;
            packed += room(v);
        }
    }
    centres
}
