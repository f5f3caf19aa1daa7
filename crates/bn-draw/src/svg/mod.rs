//! A picture as SVG.

mod cards;
mod key;
mod links;

use self::cards::card;
use self::key::Key;
use self::links::{caption, line, loop_around};
use crate::card::escaped;
use crate::layout::Point;
use crate::{Layout, Picture};

pub(crate) const PICTURE_STYLE: &str = include_str!("../picture.css");

impl Layout {
    /// The image. `picture` is the one that was laid out, or that one with other beliefs and findings.
    pub fn svg(&self, picture: &Picture) -> String {
        let (key, size) = Key::of(picture).below(self.size);
        opening(size, PICTURE_STYLE) + &self.elements(picture) + &key + "</svg>\n"
    }

    /// The content of each `<g class="node">` in [`svg`](Self::svg), for a page to update.
    pub fn cards(&self, picture: &Picture) -> Vec<String> {
        picture.nodes.iter().zip(&self.frames).map(|(node, frame)| card(node, frame.size)).collect()
    }

    /// The links and the nodes. Their `data-` attributes tell a page's script about the graph.
    pub(crate) fn elements(&self, picture: &Picture) -> String {
        let mut lines = String::new();
        let mut captions = String::new();
        // A straight link may pass behind a node, and must not seem to end there.
        let mut through = String::new();
        for (link, route) in picture.links.iter().zip(&self.routes) {
            captions += &caption(link, route);
            if link.is_loop() {
                lines += &loop_around(link, &self.frames[link.from]);
                continue;
            }
            let drawn = line(link, route);
            if route.points.len() == 2 {
                through += &drawn;
            }
            lines += &drawn;
        }
        let mut out = format!("<g class=\"links\">\n{lines}{captions}</g>\n");
        for (index, (node, frame)) in picture.nodes.iter().zip(&self.frames).enumerate() {
            let [x, y] = frame.corner;
            let [width, height] = frame.size;
            let name = escaped(&node.name);
            let label = escaped(node.label.as_ref().unwrap_or(&node.name));
            let card = card(node, frame.size);
            out += &format!(
                "<g class=\"node\" data-node=\"{index}\" data-name=\"{name}\" data-label=\"{label}\" \
                 data-frame=\"{x:.0} {y:.0} {width:.0} {height:.0}\" transform=\"translate({x:.0} {y:.0})\">{card}</g>\n"
            );
        }
        if !through.is_empty() {
            out += &format!("<g class=\"through\">\n{through}</g>\n");
        }
        out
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
