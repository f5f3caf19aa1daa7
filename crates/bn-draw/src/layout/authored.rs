//! The author's own arrangement, stretched to make room for the bars.

use super::{Frame, GAP, Layout, MARGIN, Point, Route};
use crate::{LinkKind, Picture};

/// A node that its author placed.
#[derive(Clone, Copy)]
struct Placed {
    centre: Point,
    size: Point,
}

/// There is none unless most nodes have a position of their own.
pub(super) fn layout(picture: &Picture, sizes: &[Point]) -> Option<Layout> {
    let position =
        |v: usize| picture.nodes[v].position.filter(|at| at.iter().all(|x| x.abs() < 1e12));
    let placed = Vec::from_iter(
        (0..sizes.len()).filter_map(|v| Some(Placed { centre: position(v)?, size: sizes[v] })),
    );
    let scale = scale(&placed, sizes.len())?;
    let least = [0, 1].map(|axis| placed.iter().map(|p| p.centre[axis]).fold(f64::MAX, f64::min));
    let bottom = placed.iter().map(|p| p.centre[1]).fold(f64::MIN, f64::max);
    // Nodes without a position go in a row below the others.
    let row_top = scale * (bottom - least[1]) + 100.0;
    let mut row_end = 0.0;
    let mut frames = Vec::with_capacity(sizes.len());
    for (v, &size) in sizes.iter().enumerate() {
        if let Some(at) = position(v) {
            frames.push(Frame::around([0, 1].map(|axis| scale * (at[axis] - least[axis])), size));
        } else {
            row_end += size[0] + GAP;
            frames.push(Frame { corner: [row_end - size[0], row_top], size });
        }
    }
    push_apart(&mut frames);
    let mut size = [0.0; 2];
    for (axis, size) in size.iter_mut().enumerate() {
        let least = frames.iter().map(|frame| frame.corner[axis]).fold(f64::MAX, f64::min);
        for frame in &mut frames {
            frame.corner[axis] += MARGIN - least;
        }
        *size = frames.iter().map(|frame| frame.end(axis)).fold(0.0, f64::max) + MARGIN;
    }
    let routes = picture.links.iter().map(|link| {
        let (from, to) = (&frames[link.from], &frames[link.to]);
        // It may join the same two nodes as an arrow within the slice.
        let aside = if link.kind == LinkKind::Temporal { 9.0 } else { 0.0 };
        Route::straight(border(from, to.centre(), aside), border(to, from.centre(), -aside))
    });
    Some(Layout { size, routes: routes.collect(), frames })
}

/// The stretch that parts nine nodes in ten from all their neighbours.
fn scale(placed: &[Placed], count: usize) -> Option<f64> {
    let to_part = |a: &Placed, b: &Placed| {
        let along = |axis: usize| {
            let wanted = (a.size[axis] + b.size[axis]) / 2.0 + 2.0 * GAP;
            wanted / (a.centre[axis] - b.centre[axis]).abs()
        };
        along(0).min(along(1))
    };
    let needed = |node: &Placed| {
        let others = placed.iter().filter(|other| other.centre != node.centre);
        others.map(|other| to_part(node, other)).fold(0.0, f64::max)
    };
    let mut distinct = placed.to_vec();
    distinct.sort_by(|a, b| {
        a.centre[0].total_cmp(&b.centre[0]).then(a.centre[1].total_cmp(&b.centre[1]))
    });
    distinct.dedup_by_key(|each| each.centre);
    if distinct.len() < 2 || 2 * distinct.len() <= count {
        return None;
    }
    // A sample is enough, and keeps the time linear.
    let mut needs = Vec::from_iter(distinct.iter().step_by(distinct.len() / 500 + 1).map(needed));
    needs.sort_by(f64::total_cmp);
    // A few crowded nodes are pushed apart instead of stretching everything.
    let median = needs[needs.len() / 2];
    let enough = needs[needs.len() * 9 / 10].min(2.0 * median);
    // A roomy drawing keeps its size, unless that is over twice what it needs.
    let scale = enough.max((2.0 * enough).min(1.0));
    (scale < 1e9).then_some(scale)
}

/// Moves each frame down until it is clear of those above it.
fn push_apart(frames: &mut [Frame]) {
    let mut order = Vec::from_iter(0..frames.len());
    order.sort_by(|&a, &b| frames[a].corner[1].total_cmp(&frames[b].corner[1]));
    // By top edge. Those that no later frame can meet are dropped.
    let mut settled: Vec<Frame> = Vec::new();
    for v in order {
        let frame = &mut frames[v];
        settled.retain(|other| other.end(1) + GAP > frame.corner[1]);
        for other in &settled {
            if frame.meets(other, GAP) {
                frame.corner[1] = other.end(1) + GAP;
            }
        }
        settled.insert(settled.partition_point(|other| other.corner[1] < frame.corner[1]), *frame);
    }
}

/// Where the line from the frame's centre to `towards` leaves it, once it is moved `aside`.
fn border(frame: &Frame, towards: Point, aside: f64) -> Point {
    let centre = frame.centre();
    let [dx, dy] = [0, 1].map(|axis| towards[axis] - centre[axis]);
    let direction = [dx, dy];
    let offset = [dy, -dx].map(|part| aside * part / dx.hypot(dy));
    let share = |axis: usize| {
        let room = frame.size[axis] / 2.0 - offset[axis] * direction[axis].signum();
        room / direction[axis].abs()
    };
    [0, 1].map(|axis| centre[axis] + offset[axis] + share(0).min(share(1)) * direction[axis])
}
