//! A picture as SVG.

use bn_graph::Mark;

use crate::card::{
    BAR, DENSITY, HEAD, PAD, PEAK, POINT, ROW, VALUE, WORTH, escaped, moments, number, percentage,
    share, shortened, width, worth,
};
use crate::layout::{Frame, Point, Route};
use crate::{Belief, Choice, Density, Finding, Layout, Link, LinkKind, Node, Picture, Shape};

impl Layout {
    /// The image. `picture` is the one that was laid out, or that one with other beliefs and findings.
    pub fn svg(&self, picture: &Picture) -> String {
        let (legend, legend_width) = legend(picture, self.size[1]);
        let width = self.size[0].max(legend_width);
        let height = self.size[1] + if legend.is_empty() { 0.0 } else { 28.0 };
        let mut out = opening([width, height], include_str!("picture.css"));
        let links = || picture.links.iter().zip(&self.routes);
        for (link, route) in links() {
            out += &if link.is_loop() {
                loop_around(&self.frames[link.from])
            } else {
                line(link, route)
            };
        }
        out.extend(links().map(|(link, route)| caption(link, route)));
        for (index, (node, frame)) in picture.nodes.iter().zip(&self.frames).enumerate() {
            let [x, y] = frame.corner;
            let card = card(node, frame.size);
            out += &format!(
                "<g class=\"node\" data-node=\"{index}\" transform=\"translate({x:.0} {y:.0})\">{card}</g>\n"
            );
        }
        // A straight link may pass behind a node, and must not seem to end there.
        let straight = links().filter(|(link, route)| route.points.len() == 2 && !link.is_loop());
        let hidden: String = straight.map(|(link, route)| line(link, route)).collect();
        if !hidden.is_empty() {
            out += &format!("<g class=\"through\">\n{hidden}</g>\n");
        }
        out + &legend + "</svg>\n"
    }

    /// The content of each `<g class="node">` in [`svg`](Self::svg), for a page to update.
    pub fn cards(&self, picture: &Picture) -> Vec<String> {
        picture.nodes.iter().zip(&self.frames).map(|(node, frame)| card(node, frame.size)).collect()
    }
}

/// The start of an image, with its style and a white ground.
pub(crate) fn opening([width, height]: Point, style: &str) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"bn\" width=\"{width:.0}\" height=\"{height:.0}\" viewBox=\"0 0 {width:.0} {height:.0}\">\n\
         <style>\n{style}</style>\n<rect width=\"{width:.0}\" height=\"{height:.0}\" fill=\"#fff\"/>\n"
    )
}

pub(crate) fn text(class: &str, anchor: &str, [x, y]: Point, content: &str) -> String {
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
    let finding = node.finding.map_or("open", Finding::class);
    let class = match node.shape {
        Shape::Chance => finding.to_owned(),
        Shape::Decision => format!("decision {finding}"),
        Shape::Utility => "utility".to_owned(),
    };
    let rounding = |radius| if node.shape == Shape::Decision { 0 } else { radius };
    let label = node.label.as_ref().map(|label| format!(": {label}")).unwrap_or_default();
    let mut out =
        format!("<g class=\"{class}\"><title>{}</title>", escaped(&(node.name.clone() + &label)));
    if node.shape == Shape::Utility {
        return out + &hexagon(node, size) + "</g>";
    } else if node.belief == Belief::None {
        out += &rectangle("box bare", [0.0; 2], size, rounding(14));
        return out + &text("name", "middle", [width / 2.0, 19.0], &node.shown()) + "</g>";
    }
    out += &rectangle("box", [0.0; 2], size, rounding(5));
    out += &rectangle("head", [1.0; 2], [width - 2.0, HEAD - 1.0], rounding(4));
    out += &text("name", "start", [PAD, 17.0], &node.shown());
    if let Some(finding) = node.finding {
        out += &text("mark", "end", [width - PAD, 16.0], finding.mark());
    }
    let top = HEAD + 3.0;
    match &node.belief {
        Belief::None | Belief::Worth { .. } => {}
        Belief::Options(options) => out += &option_rows(options, width, top),
        Belief::States(states) => {
            for (row, (state, probability)) in states.iter().enumerate() {
                out += &state_row(state, *probability, None, width, top + ROW * row as f64);
            }
        }
        Belief::Continuous(densities) => {
            for (row, density) in densities.iter().enumerate() {
                out += &density_plot(density, width, top + DENSITY * row as f64);
            }
        }
    }
    out + "</g>"
}

fn hexagon(node: &Node, [width, height]: Point) -> String {
    let (right, middle) = (width - POINT, height / 2.0);
    let mut out = format!(
        "<path class=\"box\" d=\"M0 {middle}L{POINT} 0H{right}L{width} {middle}L{right} {height}H{POINT}Z\"/>"
    );
    let centred = |class, y, content: &str| text(class, "middle", [width / 2.0, y], content);
    let Belief::Worth { mean, total } = node.belief else {
        return out + &centred("name", 19.0, &node.shown());
    };
    out += &centred("name", 17.0, &node.shown());
    out += &centred("value", 33.0, &worth(mean));
    if let Some(total) = total {
        out += &centred("axis", 46.0, &format!("total {}", worth(total)));
    }
    out
}

/// The greatest expected utility is in bold.
fn option_rows(options: &[Choice], width: f64, top: f64) -> String {
    let worths = options.iter().filter_map(|option| option.expected_utility);
    let best = worths.fold(f64::NEG_INFINITY, f64::max);
    let mut out = String::new();
    for (row, option) in options.iter().enumerate() {
        let top = top + ROW * row as f64;
        let class = if option.expected_utility == Some(best) { "value best" } else { "value" };
        let shown = option.expected_utility.map(worth).unwrap_or_default();
        let last_column = text(class, "end", [width - PAD, top + 12.0], &shown);
        out += &state_row(&option.name, option.probability, Some(&last_column), width, top);
    }
    out
}

/// `last_column` is the markup of an option's expected utility.
fn state_row(
    state: &str,
    probability: f64,
    last_column: Option<&str>,
    width: f64,
    top: f64,
) -> String {
    let shown = shortened(state);
    let right = width - PAD - if last_column.is_some() { WORTH } else { 0.0 };
    let bar = [right - VALUE - BAR, top + 3.0];
    let mut out = String::from("<g class=\"state\">");
    if shown != state {
        out += &format!("<title>{}</title>", escaped(state));
    }
    out += &rectangle("row", [2.0, top], [width - 4.0, ROW], 3);
    out += &text("label", "start", [PAD, top + 12.0], &shown);
    out += &rectangle("track", bar, [BAR, 11.0], 0);
    out += &rectangle("bar", bar, [BAR * share(probability), 11.0], 0);
    out += &text("value", "end", [right, top + 12.0], &percentage(probability));
    out + last_column.unwrap_or_default() + "</g>"
}

/// The moments over the curve, or over a spike if the value is known.
fn density_plot(density: &Density, width: f64, top: f64) -> String {
    let plot_width = width - 2.0 * PAD;
    let base = top + ROW + PEAK;
    let mut out = text("moments", "middle", [width / 2.0, top + 12.0], &moments(density));
    out += &rectangle("track", [PAD, base - PEAK], [plot_width, PEAK], 0);
    if let Some(curve) = &density.curve {
        let bin_width = plot_width / curve.heights.len() as f64;
        let mut path = format!("M{PAD} {base}");
        for (bin, share) in curve.shares().into_iter().enumerate() {
            let x = PAD + bin_width * (bin as f64 + 0.5);
            path += &format!("L{x:.1} {:.1}", base - PEAK * share);
        }
        out += &format!("<path class=\"bar\" d=\"{path}L{} {base}Z\"/>", width - PAD);
        out += &text("axis", "start", [PAD, base + 10.0], &number(curve.low));
        out += &text("axis", "end", [width - PAD, base + 10.0], &number(curve.high));
    } else if density.deviation == 0.0 {
        out += &rectangle("bar", [width / 2.0 - 1.0, base - PEAK], [2.0, PEAK], 0);
    }
    out
}

fn class(kind: &LinkKind) -> &'static str {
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
fn loop_around(frame: &Frame) -> String {
    let (x, y) = (frame.corner[0] + frame.size[0], frame.corner[1]);
    format!(
        "<g class=\"temporal\" transform=\"translate({x:.0} {y:.0})\"><path class=\"line\" stroke-width=\"1.3\" d=\"M-1 10C26 8 14 -24 -6 -15Q-11 -12 -12 -8\"/>\
         <path class=\"tip\" d=\"M-14 0L-16 -9.6L-8 -7.8Z\"/></g>\n"
    )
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

fn line(link: &Link, route: &Route) -> String {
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
    format!(
        "<g class=\"{class}\">{title}<path class=\"line\" stroke-width=\"{thickness:.1}\" d=\"{path}\"/>{tip}</g>\n"
    )
}

fn caption(link: &Link, route: &Route) -> String {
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

/// A key to the kinds of link, unless all are plain; and its width.
fn legend(picture: &Picture, top: f64) -> (String, f64) {
    let mut out = String::new();
    let mut x = 20.0;
    let y = top + 8.0;
    let is_plain = |link: &Link| matches!(link.kind, LinkKind::Given | LinkKind::Symmetric);
    let classes: &[&str] = if picture.links.iter().all(is_plain) {
        &[]
    } else {
        &[
            "given",
            "compelled",
            "undirected",
            "symmetric",
            "cut",
            "informs",
            "temporal",
            "bidirected",
            "partly-directed",
            "nondirected",
            "partly-undirected",
        ]
    };
    let has_roles = picture
        .links
        .iter()
        .any(|link| matches!(link.kind, LinkKind::Informs | LinkKind::Temporal));
    let has_hidden_causes = picture.links.iter().any(|link| link.kind.marks()[0] != Mark::Tail);
    let example = |name: &&str| picture.links.iter().find(|link| class(&link.kind) == *name);
    for link in classes.iter().filter_map(example) {
        let route = Route::straight([x, y], [x + 34.0, y]);
        out += &line(&Link { strength: None, influence: None, ..link.clone() }, &route);
        let key = match link.kind {
            LinkKind::Given if has_roles => "influences",
            LinkKind::Given if has_hidden_causes => "causes",
            LinkKind::Bidirected => "hidden common cause",
            LinkKind::PartlyDirected => "is not caused by",
            LinkKind::Nondirected => "open at both ends",
            LinkKind::PartlyUndirected => "open at one end",
            LinkKind::Informs => "is known at",
            LinkKind::Temporal => "to the next slice",
            _ => class(&link.kind),
        };
        out += &text("key", "start", [x + 40.0, y + 4.0], key);
        x += 56.0 + width(key, 11.0);
    }
    if picture.nodes.iter().any(|node| matches!(node.belief, Belief::Options(_))) {
        let key = "options: how often chosen, and expected utility if always chosen";
        out += &text("key", "start", [x, y + 4.0], key);
        x += 16.0 + width(key, 11.0);
    }
    if picture.links.iter().any(|link| link.strength.is_some()) {
        let key = "0 to 1: bootstrap strength";
        out += &text("key", "start", [x, y + 4.0], key);
        x += 16.0 + width(key, 11.0);
    }
    if picture.links.iter().any(|link| link.influence.is_some()) {
        let key = "width: the arc's strength";
        out += &text("key", "start", [x, y + 4.0], key);
        x += 16.0 + width(key, 11.0);
    }
    (out, x)
}
