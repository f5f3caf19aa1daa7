//! The author's own arrangement, stretched to make room for the bars.

use super::{Frame, GAP, Layout, MARGIN, Point, Route};
use crate::Picture;

/// There is none unless most nodes have a position of their own.
pub(super) fn layout(picture: &Picture, sizes: &[Point]) -> Option<Layout> {
    let position =
        |v: usize| picture.nodes[v].position.filter(|at| at.iter().all(|x| x.abs() < 1e12));
    let placed = Vec::from_iter((0..sizes.len()).filter_map(|v| Some((position(v)?, sizes[v]))));
    let scale = scale(&placed, sizes.len())?;
    let least = [0, 1].map(|axis| placed.iter().map(|p| p.0[axis]).fold(f64::MAX, f64::min));
    let bottom = placed.iter().map(|p| p.0[1]).fold(f64::MIN, f64::max);
    let mut next_x = 0.0;
    let mut frames = Vec::from_iter(sizes.iter().enumerate().map(|(v, &size)| match position(v) {
        Some(at) => Frame::around([0, 1].map(|axis| scale * (at[axis] - least[axis])), size),
        None => {
            next_x += size[0] + GAP;
            Frame { corner: [next_x - size[0], scale * (bottom - least[1]) + 100.0], size }
        }
    }));
    push_apart(&mut frames);
    let mut size = [0.0; 2];
    for (axis, size) in size.iter_mut().enumerate() {
        let least = frames.iter().map(|frame| frame.corner[axis]).fold(f64::MAX, f64::min);
        frames.iter_mut().for_each(|frame| frame.corner[axis] += MARGIN - least);
        *size = frames.iter().map(|frame| frame.end(axis)).fold(0.0, f64::max) + MARGIN;
    }
    let routes = picture.links.iter().map(|link| {
        let (from, to) = (&frames[link.from], &frames[link.to]);
        Route::straight(border(from, to.centre()), border(to, from.centre()))
    });
    Some(Layout { size, routes: routes.collect(), frames })
}

/// The stretch that parts nine nodes in ten from all their neighbours.
fn scale(placed: &[(Point, Point)], count: usize) -> Option<f64> {
    let needed = |(a, a_size): &(Point, Point)| {
        let pairs = placed.iter().filter(|other| other.0 != *a).map(|(b, b_size)| {
            let along =
                |i: usize| ((a_size[i] + b_size[i]) / 2.0 + 2.0 * GAP) / (a[i] - b[i]).abs();
            along(0).min(along(1))
        });
        pairs.fold(0.0, f64::max)
    };
    let mut distinct = placed.to_vec();
    distinct.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]).then(a.0[1].total_cmp(&b.0[1])));
    distinct.dedup_by_key(|each| each.0);
    if distinct.len() < 2 || 2 * distinct.len() <= count {
        return None;
    }
    // A sample is enough, and keeps the time linear.
    let mut needs = Vec::from_iter(distinct.iter().step_by(distinct.len() / 500 + 1).map(needed));
    needs.sort_by(f64::total_cmp);
    let scale = needs[needs.len() * 9 / 10].min(2.0 * needs[needs.len() / 2]);
    Some(scale.max((2.0 * scale).min(1.0))).filter(|&scale| scale < 1e9)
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

/// Where the line from the frame's centre to `towards` leaves it.
fn border(frame: &Frame, towards: Point) -> Point {
    let centre = frame.centre();
    let share = |axis: usize| frame.size[axis] / 2.0 / (towards[axis] - centre[axis]).abs();
    [0, 1].map(|axis| centre[axis] + share(0).min(share(1)) * (towards[axis] - centre[axis]))
}
