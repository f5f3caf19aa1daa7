//! The key to a picture's lines and marks.

use std::collections::BTreeSet;

use bn_graph::Mark;

use super::links::{class, line};
use super::{rectangle, text};
use crate::card::{escaped, width};
use crate::layout::{Point, Route};
use crate::{Belief, Finding, Link, LinkKind, Picture, Shape};

/// The room for an entry's sample.
const SAMPLE: Point = [36.0, 16.0];

/// What each of a picture's lines and marks means. It holds only those that the picture uses.
pub(super) struct Key {
    entries: Vec<Entry>,
}

struct Entry {
    /// SVG that fits in [`SAMPLE`].
    sample: String,
    meaning: &'static str,
    /// Whether anyone from the field reads it unaided, so that an image spares the room.
    is_obvious: bool,
}

impl Picture {
    /// The key, as the items of an HTML list.
    pub fn key(&self) -> String {
        let [width, height] = SAMPLE;
        let mut out = String::new();
        for Entry { sample, meaning, .. } in Key::of(self).entries {
            out += &format!(
                "<li><svg class=\"bn\" width=\"{width}\" height=\"{height}\" aria-hidden=\"true\">{sample}</svg>{}</li>\n",
                escaped(meaning)
            );
        }
        out
    }
}

impl Key {
    pub(super) fn of(picture: &Picture) -> Self {
        let mut key = Self { entries: Vec::new() };
        key.add_links(picture);
        key.add_captions(picture);
        key.add_nodes(picture);
        key
    }

    /// The entries in rows under a picture of this size, and the size of the two together.
    pub(super) fn below(&self, size: Point) -> (String, Point) {
        const MARGIN: f64 = 20.0;
        const ROW: f64 = 20.0;
        /// A narrow picture is widened to this before its key takes another row.
        const NARROWEST: f64 = 480.0;
        let mut out = String::new();
        let mut whole = size;
        let [mut x, mut y] = [MARGIN, size[1]];
        for entry in self.entries.iter().filter(|entry| !entry.is_obvious) {
            let label_start = SAMPLE[0] + 6.0;
            let room = label_start + width(entry.meaning, 11.0);
            if x > MARGIN && x + room > size[0].max(NARROWEST) {
                x = MARGIN;
                y += ROW;
            }
            let label = text("key", "start", [label_start, 12.0], entry.meaning);
            out +=
                &format!("<g transform=\"translate({x:.0} {y:.0})\">{}{label}</g>\n", entry.sample);
            x += room + 8.0;
            whole = [whole[0].max(x), y + ROW + 8.0];
        }
        (out, whole)
    }

    fn add(&mut self, sample: String, meaning: &'static str) {
        self.entries.push(Entry { sample, meaning, is_obvious: false });
    }

    fn add_obvious(&mut self, sample: String, meaning: &'static str) {
        self.entries.push(Entry { sample, meaning, is_obvious: true });
    }

    fn add_links(&mut self, picture: &Picture) {
        let kinds = || picture.links.iter().map(|link| &link.kind);
        let is_plain = kinds().all(|kind| matches!(kind, LinkKind::Given | LinkKind::Symmetric));
        let is_model = picture.nodes.iter().any(|node| node.belief != Belief::None)
            || kinds().any(|kind| matches!(kind, LinkKind::Informs | LinkKind::Temporal));
        let has_hidden_causes = kinds().any(|kind| kind.marks()[0] != Mark::Tail);
        let mut examples = Vec::from_iter(kinds());
        examples.sort_by_key(|&kind| (*kind != LinkKind::Given, class(kind)));
        examples.dedup_by_key(|kind| class(kind));
        for kind in examples {
            let meaning = match kind {
                LinkKind::Given if is_model => "influences",
                LinkKind::Given if has_hidden_causes => "causes",
                LinkKind::Given => "given",
                LinkKind::Compelled { .. } => "compelled",
                LinkKind::Undirected => "undirected",
                LinkKind::Symmetric => "share a factor",
                LinkKind::Cut => "cut by an intervention",
                LinkKind::Informs => "is known at",
                LinkKind::Temporal => "to the next slice",
                LinkKind::Bidirected => "hidden common cause",
                LinkKind::PartlyDirected => "is not caused by",
                LinkKind::Nondirected => "open at both ends",
                LinkKind::PartlyUndirected => "open at one end",
            };
            self.entries.push(Entry { sample: arrow(kind, None), meaning, is_obvious: is_plain });
        }
        if picture.links.iter().any(|link| link.influence.is_some()) {
            self.add(arrow(&LinkKind::Given, Some(0.8)), "width: the arc's strength");
        }
    }

    fn add_captions(&mut self, picture: &Picture) {
        let mut rules = BTreeSet::new();
        for link in &picture.links {
            if let LinkKind::Compelled { rule, .. } = &link.kind {
                rules.insert(rule.as_str());
            }
        }
        for rule in rules {
            let meaning = match rule {
                "R1" => "the reverse would make a new collider",
                "R2" => "the reverse would make a cycle",
                "R3" => {
                    "the reverse would make a new collider or a cycle, by two paths into a collider"
                }
                "R4" => {
                    "the reverse would make a new collider or a cycle, by a chain of two arrows"
                }
                "known" => "from the background knowledge",
                _ => continue,
            };
            self.add(letters("compelled", "caption", rule), meaning);
        }
        if picture.links.iter().any(|link| link.strength.is_some()) {
            self.add(letters("given", "caption", "0–1"), "bootstrap strength");
        }
    }

    fn add_nodes(&mut self, picture: &Picture) {
        let beliefs = || picture.nodes.iter().map(|node| &node.belief);
        if beliefs().any(|belief| matches!(belief, Belief::States(_))) {
            self.add_obvious(bar("open"), "probability, given the findings");
        }
        if beliefs().any(|belief| matches!(belief, Belief::Continuous(_))) {
            self.add_obvious(letters("open", "moments", "±"), "mean ± standard deviation");
        }
        if picture.nodes.iter().any(|node| node.shape == Shape::Decision) {
            let shape = rectangle("box bare", [3.0, 1.0], [30.0, 14.0], 0);
            self.add_obvious(format!("<g class=\"decision open\">{shape}</g>"), "decision");
        }
        if beliefs().any(|belief| matches!(belief, Belief::Options(_))) {
            let meaning = "options: how often chosen, and expected utility if always chosen";
            self.add(bar("decision open"), meaning);
        }
        if picture.nodes.iter().any(|node| node.shape == Shape::Utility) {
            let shape = "<path class=\"box\" d=\"M1 8L7 1H29L35 8L29 15H7Z\"/>";
            self.add_obvious(format!("<g class=\"utility\">{shape}</g>"), "utility");
        }
        for (finding, meaning) in [
            (Finding::Observed, "observed"),
            (Finding::Weighted, "a likelihood, or some states ruled out"),
            (Finding::Intervened, "forced by an intervention"),
        ] {
            if picture.nodes.iter().any(|node| node.finding == Some(finding)) {
                let head = rectangle("head", [3.0, 0.0], [30.0, 16.0], 3);
                let mark = text("mark", "middle", [SAMPLE[0] / 2.0, 12.0], finding.mark());
                self.add(format!("<g class=\"{}\">{head}{mark}</g>", finding.class()), meaning);
            }
        }
    }
}

fn arrow(kind: &LinkKind, influence: Option<f64>) -> String {
    let kind = match kind {
        // The reason is that of one arrow, and not of them all.
        LinkKind::Compelled { .. } => {
            LinkKind::Compelled { rule: String::new(), reason: "compelled".into() }
        }
        other => other.clone(),
    };
    let link = Link { from: 0, to: 0, kind, strength: None, influence };
    let middle = SAMPLE[1] / 2.0;
    line(&link, &Route::straight([1.0, middle], [SAMPLE[0] - 1.0, middle]))
}

fn letters(group: &str, class: &str, content: &str) -> String {
    format!("<g class=\"{group}\">{}</g>", text(class, "middle", [SAMPLE[0] / 2.0, 12.0], content))
}

fn bar(group: &str) -> String {
    let track = rectangle("track", [3.0, 3.0], [30.0, 11.0], 0);
    let bar = rectangle("bar", [3.0, 3.0], [19.0, 11.0], 0);
    format!("<g class=\"{group}\">{track}{bar}</g>")
}
