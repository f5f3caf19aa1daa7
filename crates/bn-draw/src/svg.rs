//! A picture as SVG.

use crate::card::{
    BAR, HEAD, PAD, ROW, VALUE, escaped, moments, percentage, share, shortened, width,
};
use crate::layout::{Point, Route};
use crate::{Belief, Layout, Link, LinkKind, Node, Picture};

impl Layout {
    /// The image. `picture` is the one that was laid out, or that one with other beliefs and findings.
    pub fn svg(&self, picture: &Picture) -> String {
        let (legend, legend_width) = legend(picture, self.size[1]);
        let width = self.size[0].max(legend_width);
        let height = self.size[1] + if legend.is_empty() { 0.0 } else { 28.0 };
        let mut out = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"bn\" width=\"{width:.0}\" height=\"{height:.0}\" viewBox=\"0 0 {width:.0} {height:.0}\">\n\
             <style>\n{}</style>\n<rect width=\"{width:.0}\" height=\"{height:.0}\" fill=\"#fff\"/>\n",
            include_str!("picture.css")
        );
        let links = || picture.links.iter().zip(&self.routes);
        out.extend(links().map(|(link, route)| line(link, route)));
        out.extend(links().map(|(link, route)| caption(link, route)));
        for (index, (node, frame)) in picture.nodes.iter().zip(&self.frames).enumerate() {
            let ([x, y], card) = (frame.corner, card(node, frame.size));
            out += &format!(
                "<g class=\"node\" data-node=\"{index}\" transform=\"translate({x:.0} {y:.0})\">{card}</g>\n"
            );
        }
        // A straight link may pass behind a node, and must not seem to end there.
        let straight = links().filter(|(_, route)| route.points.len() == 2);
        let hidden: String = straight.map(|(link, route)| line(link, route)).collect();
        out.extend((!hidden.is_empty()).then(|| format!("<g class=\"through\">\n{hidden}</g>\n")));
        out + &legend + "</svg>\n"
    }

    /// The content of each `<g class="node">` in [`svg`](Self::svg), for a page to update.
    pub fn cards(&self, picture: &Picture) -> Vec<String> {
        picture.nodes.iter().zip(&self.frames).map(|(node, frame)| card(node, frame.size)).collect()
    }
}

fn text(class: &str, anchor: &str, [x, y]: Point, content: &str) -> String {
    let content = escaped(content);
    format!(
        "<text class=\"{class}\" text-anchor=\"{anchor}\" x=\"{x:.0}\" y=\"{y:.0}\">{content}</text>"
    )
}

fn rectangle(class: &str, [x, y]: Point, [width, height]: Point, round: u8) -> String {
    format!(
        "<rect class=\"{class}\" x=\"{x:.0}\" y=\"{y:.0}\" width=\"{width:.1}\" height=\"{height:.0}\" rx=\"{round}\"/>"
    )
}

fn card(node: &Node, size @ [width, _]: Point) -> String {
    let [class, mark] = node.finding.map_or(["open", ""], |finding| finding.style());
    let label = node.label.as_ref().map(|label| format!(": {label}")).unwrap_or_default();
    let mut out =
        format!("<g class=\"{class}\"><title>{}</title>", escaped(&(node.name.clone() + &label)));
    if node.belief == Belief::None {
        out += &rectangle("box bare", [0.0; 2], size, 14);
        return out + &text("name", "middle", [width / 2.0, 19.0], &node.shown()) + "</g>";
    }
    out += &rectangle("box", [0.0; 2], size, 5);
    out += &rectangle("head", [1.0; 2], [width - 2.0, HEAD - 1.0], 4);
    out += &text("name", "start", [PAD, 17.0], &node.shown());
    out.extend(node.finding.map(|_| text("mark", "end", [width - PAD, 16.0], mark)));
    let tops = (0..).map(|row| HEAD + 3.0 + ROW * f64::from(row));
    if let Belief::Gaussian(components) = &node.belief {
        let row = |(&each, y)| text("moments", "middle", [width / 2.0, y + 12.0], &moments(each));
        out.extend(components.iter().zip(tops).map(row));
    } else if let Belief::States(states) = &node.belief {
        for ((state, probability), y) in states.iter().zip(tops) {
            let (shown, bar) = (shortened(state), [width - PAD - VALUE - BAR, y + 3.0]);
            out += "<g class=\"state\">";
            out.extend((shown != *state).then(|| format!("<title>{}</title>", escaped(state))));
            out += &rectangle("row", [2.0, y], [width - 4.0, ROW], 3);
            out += &text("label", "start", [PAD, y + 12.0], &shown);
            out += &rectangle("track", bar, [BAR, 11.0], 0);
            out += &rectangle("bar", bar, [BAR * share(*probability), 11.0], 0);
            out += &text("value", "end", [width - PAD, y + 12.0], &percentage(*probability));
            out += "</g>";
        }
    }
    out + "</g>"
}

fn class(kind: &LinkKind) -> &'static str {
    match kind {
        LinkKind::Given => "given",
        LinkKind::Compelled { .. } => "compelled",
        LinkKind::Undirected => "undirected",
        LinkKind::Cut => "cut",
    }
}

fn line(link: &Link, route: &Route) -> String {
    const TIP: f64 = 9.0;
    let at = |[x, y]: Point| format!("{x:.1} {y:.1}");
    let (mut points, mut tip) = (route.points.clone(), String::new());
    if let [.., from, to] = &mut points[..]
        && link.kind != LinkKind::Undirected
    {
        let (end, length) = (*to, (to[0] - from[0]).hypot(to[1] - from[1]).max(1e-9));
        let [dx, dy] = [0, 1].map(|axis| TIP * (end[axis] - from[axis]) / length);
        *to = [end[0] - dx, end[1] - dy];
        let [left, right] = [0.45, -0.45].map(|side| at([to[0] + side * dy, to[1] - side * dx]));
        tip = format!("<path class=\"tip\" d=\"M{}L{left}L{right}Z\"/>", at(end));
    }
    let mut path = format!("M{}", at(points[0]));
    for (step, pair) in points.windows(2).enumerate() {
        path += &match route.handles(pair[0], pair[1]) {
            [a, b] if step % 2 == 1 => format!("C{} {} {}", at(a), at(b), at(pair[1])),
            _ => format!("L{}", at(pair[1])),
        };
    }
    let title = match &link.kind {
        LinkKind::Compelled { reason, .. } => format!("<title>{}</title>", escaped(reason)),
        _ => String::new(),
    };
    let (class, thickness) = (class(&link.kind), link.thickness());
    format!(
        "<g class=\"{class}\">{title}<path class=\"line\" stroke-width=\"{thickness:.1}\" d=\"{path}\"/>{tip}</g>\n"
    )
}

fn caption(link: &Link, route: &Route) -> String {
    let (caption, [x, y]) = (link.caption(), route.caption);
    if caption.is_empty() {
        return caption;
    }
    let width = width(&caption, 12.0);
    let plate = rectangle("plate", [x - width / 2.0, y - 7.0], [width, 14.0], 3);
    let text = text("caption", "middle", [x, y + 4.0], &caption);
    format!("<g class=\"{}\">{plate}{text}</g>\n", class(&link.kind))
}

/// A key to the kinds of link, unless all are given; and its width.
fn legend(picture: &Picture, top: f64) -> (String, f64) {
    let (mut out, mut x, y) = (String::new(), 20.0, top + 8.0);
    let find = |name| picture.links.iter().find(|link| class(&link.kind) == name);
    let kinds = ["given", "compelled", "undirected", "cut"].into_iter().filter_map(find);
    let is_plain = picture.links.iter().all(|link| link.kind == LinkKind::Given);
    for link in kinds.filter(|_| !is_plain) {
        let route = Route::straight([x, y], [x + 34.0, y]);
        out += &line(&Link { strength: None, ..link.clone() }, &route);
        out += &text("key", "start", [x + 40.0, y + 4.0], class(&link.kind));
        x += 56.0 + width(class(&link.kind), 11.0);
    }
    if picture.links.iter().any(|link| link.strength.is_some()) {
        let key = "0 to 1: bootstrap strength";
        out += &text("key", "start", [x, y + 4.0], key);
        x += 16.0 + width(key, 11.0);
    }
    (out, x)
}
