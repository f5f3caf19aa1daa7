//! A link as SVG.

use bn_graph::Mark;

use super::{rectangle, text};
use crate::card::{escaped, width};
use crate::layout::{Frame, Point, Route};
use crate::{Link, LinkKind};

pub(super) fn class(kind: &LinkKind) -> &'static str {
    match kind {
        LinkKind::Given => "given",
        LinkKind::Compelled { .. } => "compelled",
        LinkKind::Undirected => "undirected",
        LinkKind::Symmetric => "symmetric",
        LinkKind::Cut => "cut",
        LinkKind::Informs => "informs",
        LinkKind::Temporal => "temporal",
        LinkKind::Bidirected => "bidirected",
        LinkKind::PartlyDirected => "partly-directed",
        LinkKind::Nondirected => "nondirected",
        LinkKind::PartlyUndirected => "partly-undirected",
    }
}

/// An arrow from a node to itself, round its top right corner and within the gap beside it.
pub(super) fn loop_around(link: &Link, frame: &Frame) -> String {
    let (x, y) = (frame.corner[0] + frame.size[0], frame.corner[1]);
    let ends = ends(link);
    format!(
        "<g class=\"temporal\" transform=\"translate({x:.0} {y:.0})\" {ends}><path class=\"line\" stroke-width=\"1.3\" d=\"M-1 10C26 8 14 -24 -6 -15Q-11 -12 -12 -8\"/>\
         <path class=\"tip\" d=\"M-14 0L-16 -9.6L-8 -7.8Z\"/></g>\n"
    )
}

/// The attribute that names the nodes which a link joins, with `to` between them if it is a plain arrow.
fn ends(link: &Link) -> String {
    let joint = if link.kind.marks() == [Mark::Tail, Mark::Arrow] { "to" } else { "and" };
    format!("data-ends=\"{} {joint} {}\"", link.from, link.to)
}

fn at([x, y]: Point) -> String {
    format!("{x:.1} {y:.1}")
}

/// Draws `mark` at the `end` of a line that comes `from` a point, and moves that end back to where
/// the mark begins.
fn end_mark(mark: Mark, from: Point, end: &mut Point, thickness: f64) -> String {
    const TIP: f64 = 9.0;
    let point = *end;
    let length = (point[0] - from[0]).hypot(point[1] - from[1]).max(1e-9);
    let [dx, dy] = [0, 1].map(|axis| TIP * (point[axis] - from[axis]) / length);
    let base = [point[0] - dx, point[1] - dy];
    let shape = match mark {
        Mark::Tail => return String::new(),
        Mark::Circle => {
            let [x, y] = [point[0] - dx / 2.0, point[1] - dy / 2.0];
            format!("<circle class=\"ring\" cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"4\"/>")
        }
        Mark::Arrow => {
            // The head of a thick line must still stand out from it.
            let spread = f64::max(0.45, (thickness + 5.0) / (2.0 * TIP));
            let [left, right] =
                [spread, -spread].map(|side| at([base[0] + side * dy, base[1] - side * dx]));
            format!("<path class=\"tip\" d=\"M{}L{left}L{right}Z\"/>", at(point))
        }
    };
    *end = base;
    shape
}

pub(super) fn line(link: &Link, route: &Route) -> String {
    let mut points = route.points.clone();
    let [at_tail, at_head] = link.kind.marks();
    let last = points.len() - 1;
    let thickness = link.thickness();
    let mut tip = end_mark(at_head, points[last - 1], &mut points[last], thickness);
    tip += &end_mark(at_tail, points[1], &mut points[0], thickness);
    let mut path = format!("M{}", at(points[0]));
    for (step, pair) in points.windows(2).enumerate() {
        path += &match route.handles(pair[0], pair[1]) {
            [a, b] if step % 2 == 1 => format!("C{} {} {}", at(a), at(b), at(pair[1])),
            _ => format!("L{}", at(pair[1])),
        };
    }
    let title = match &link.kind {
        LinkKind::Compelled { reason, .. } => format!("<title>{}</title>", escaped(reason)),
        _ => match link.influence {
            Some(influence) => format!("<title>strength {influence:.2}</title>"),
            None => String::new(),
        },
    };
    let class = class(&link.kind);
    let ends = ends(link);
    format!(
        "<g class=\"{class}\" {ends}>{title}<path class=\"line\" stroke-width=\"{thickness:.1}\" d=\"{path}\"/>{tip}</g>\n"
    )
}

pub(super) fn caption(link: &Link, route: &Route) -> String {
    let caption = link.caption();
    let [x, y] = route.caption;
    if caption.is_empty() {
        return caption;
    }
    let width = width(&caption, 12.0);
    let plate = rectangle("plate", [x - width / 2.0, y - 7.0], [width, 14.0], 3);
    let text = text("caption", "middle", [x, y + 4.0], &caption);
    format!("<g class=\"{}\">{plate}{text}</g>\n", class(&link.kind))
}
