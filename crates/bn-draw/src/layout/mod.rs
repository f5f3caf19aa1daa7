//! Where nodes and links go: at their author's positions, or else in layers (Sugiyama, Tagawa and Toda 1981).

mod authored;
mod layers;
mod order;
mod place;

use crate::card::{size, width};
use crate::{Error, Link, Picture};

pub(crate) type Point = [f64; 2];

const MARGIN: f64 = 20.0;
/// The least room between two nodes.
const GAP: f64 = 18.0;
/// The width over the height of a screen.
const ASPECT: f64 = 1.6;

/// The places of a picture's nodes and links. No two nodes overlap.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub(crate) size: Point,
    pub(crate) frames: Vec<Frame>,
    pub(crate) routes: Vec<Route>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Frame {
    pub(crate) corner: Point,
    pub(crate) size: Point,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Route {
    /// From tail to head, joined in turn by a straight line and by a curve.
    pub(crate) points: Vec<Point>,
    /// The axis along which each curve starts and ends.
    axis: usize,
    pub(crate) caption: Point,
}

impl Layout {
    /// The width and the height of the nodes and links, in pixels.
    pub fn size(&self) -> [f64; 2] {
        self.size
    }

    /// The most nodes in a picture.
    pub const MAX_NODES: usize = 20_000;

    /// Uses the nodes' own positions if most have one.
    pub fn new(picture: &Picture) -> Result<Self, Error> {
        picture.check()?;
        refuse_beyond(picture.nodes.len(), Self::MAX_NODES, "nodes")?;
        refuse_beyond(picture.links.len(), 10 * Self::MAX_NODES, "edges")?;
        if picture.links.iter().any(Link::is_loop) {
            return Self::with_loops(picture);
        }
        let sizes = Vec::from_iter(picture.nodes.iter().map(size));
        let mut layout = match authored::layout(picture, &sizes) {
            Some(layout) => layout,
            None => Self::layered(picture, &sizes)?,
        };
        layout.place_captions(picture);
        Ok(layout)
    }

    /// A loop fits in the gap beside its node, and has no say in the layout.
    fn with_loops(picture: &Picture) -> Result<Self, Error> {
        let mut without = picture.clone();
        without.links.retain(|link| !link.is_loop());
        let mut layout = Self::new(&without)?;
        let mut others = std::mem::take(&mut layout.routes).into_iter();
        for link in &picture.links {
            let route = if link.is_loop() { None } else { others.next() };
            let corner = layout.frames[link.from].corner;
            layout.routes.push(
                route.unwrap_or(Route { caption: corner, ..Route::straight(corner, corner) }),
            );
        }
        Ok(layout)
    }

    /// Arrows point down, unless sideways fits a screen clearly better.
    fn layered(picture: &Picture, sizes: &[Point]) -> Result<Self, Error> {
        /// Anything narrower fits a screen, whichever way it runs.
        const SCREEN_WIDTH: f64 = 1200.0;
        const CLEARLY_BETTER: f64 = 1.2;
        let mut parts = layers::components(picture)?;
        let vertices = parts.iter().map(|part| part.above.len()).sum();
        for part in &mut parts {
            order::untangle(part, vertices);
        }
        let down = place::layout(picture, sizes, &parts, 1);
        let across = place::layout(picture, sizes, &parts, 0);
        let span = |layout: &Self| layout.size[0].max(ASPECT * layout.size[1]).max(SCREEN_WIDTH);
        Ok(if CLEARLY_BETTER * span(&across) < span(&down) { across } else { down })
    }

    /// Each node's left, top, width and height.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = [f64; 4]> {
        self.frames
            .iter()
            .map(|&Frame { corner: [x, y], size: [width, height] }| [x, y, width, height])
    }

    /// Slides each caption along its link until it covers no other.
    fn place_captions(&mut self, picture: &Picture) {
        /// Beyond this many, only the latest are avoided, which keeps the time linear.
        const AVOIDED: usize = 1000;
        let mut taken: Vec<Frame> = Vec::new();
        for (link, route) in picture.links.iter().zip(&mut self.routes) {
            let size = [width(&link.caption(), 12.0), 14.0];
            if size[0] > 0.0 {
                let spots = [0.5, 0.7, 0.3, 0.85, 0.15].map(|t| Frame::around(route.at(t), size));
                let is_free = |spot: &Frame| {
                    !taken.iter().rev().take(AVOIDED).any(|other| spot.meets(other, 1.0))
                };
                let spot = spots.into_iter().find(is_free).unwrap_or(spots[0]);
                route.caption = spot.centre();
                taken.push(spot);
            }
        }
    }
}

fn refuse_beyond(count: usize, limit: usize, what: &'static str) -> Result<(), Error> {
    if count > limit { Err(Error::TooLarge { what, limit }) } else { Ok(()) }
}

impl Frame {
    fn around(centre: Point, size: Point) -> Self {
        Self { corner: [0, 1].map(|axis| centre[axis] - size[axis] / 2.0), size }
    }

    fn centre(&self) -> Point {
        [0, 1].map(|axis| self.corner[axis] + self.size[axis] / 2.0)
    }

    fn end(&self, axis: usize) -> f64 {
        self.corner[axis] + self.size[axis]
    }

    fn meets(&self, other: &Self, gap: f64) -> bool {
        (0..2).all(|a| self.corner[a] < other.end(a) + gap && other.corner[a] < self.end(a) + gap)
    }
}

impl Route {
    pub(crate) fn straight(from: Point, to: Point) -> Self {
        Self { points: vec![from, to], ..Self::default() }
    }

    /// The control points of the curve between two points.
    pub(crate) fn handles(&self, from: Point, to: Point) -> [Point; 2] {
        let mut handles = [from, to];
        let reach = 0.4 * (to[self.axis] - from[self.axis]);
        handles[0][self.axis] += reach;
        handles[1][self.axis] -= reach;
        handles
    }

    /// A point on the last curve, or on a straight route, by de Casteljau's construction.
    fn at(&self, t: f64) -> Point {
        let between = |a: Point, b: Point| [0, 1].map(|axis| a[axis] + t * (b[axis] - a[axis]));
        let [.., from, to, _] = self.points[..] else {
            return between(self.points[0], self.points[1]);
        };
        let [a, b] = self.handles(from, to);
        let middle = between(a, b);
        between(between(between(from, a), middle), between(middle, between(b, to)))
    }
}
