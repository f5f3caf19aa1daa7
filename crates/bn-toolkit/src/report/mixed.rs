//! Diagrams with bidirected edges, and PAGs.

use bn_structure::{Mark, MixedEdge, MixedGraph, Orientation};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::graph::{Each, serialize_roles};

/// Like a [`GraphReport`](super::GraphReport), and also with `bidirected`, `partly_directed`,
/// `nondirected` and whether it is a `pag`. Any `--o` edges are in `partly_undirected`.
#[derive(Clone, Copy, Debug)]
pub struct MixedGraphReport<'a>(pub &'a MixedGraph);

impl Serialize for MixedGraphReport<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let names = self.0.names();
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("nodes", &Each(names.iter()))?;
        for (kind, marks) in MixedEdge::KINDS {
            let edges = self.0.edges().filter(|edge| edge.marks == marks);
            let pairs = Vec::from_iter(edges.map(|edge| edge.nodes.map(|node| &names[node])));
            if marks != [Mark::Tail, Mark::Circle] || !pairs.is_empty() {
                map.serialize_entry(kind, &pairs)?;
            }
        }
        map.serialize_entry("pag", &self.0.is_pag())?;
        serialize_roles(&mut map, names, self.0.roles())?;
        map.end()
    }
}

/// A PAG, with the reason for each of its marks.
#[derive(Clone, Debug, Serialize)]
pub struct PagReport<'a> {
    /// The PAG.
    #[serde(flatten)]
    pub graph: MixedGraphReport<'a>,
    /// Each change to an edge, after those that it rests on.
    pub steps: Vec<PagStepReport<'a>>,
}

/// One change to an edge of a PAG. It displays as a sentence.
#[derive(Clone, Debug, Serialize)]
pub struct PagStepReport<'a> {
    /// The edge's nodes.
    pub edge: [&'a str; 2],
    /// Its marks afterwards, such as `o->`.
    pub link: &'static str,
    /// `collider`, or one of Zhang's rules, such as `R1`.
    pub rule: String,
    /// Why the rule applies.
    pub reason: String,
}

impl<'a> From<&'a Orientation> for PagReport<'a> {
    fn from(orientation: &'a Orientation) -> Self {
        let names = orientation.graph().names();
        let mut steps = Vec::new();
        for step in orientation.steps() {
            let edge = step.edge.normalised();
            steps.push(PagStepReport {
                edge: edge.nodes.map(|node| &names[node]),
                link: edge.symbol(),
                rule: step.rule.to_string(),
                reason: step.reason(names),
            });
        }
        Self { graph: MixedGraphReport(orientation.graph()), steps }
    }
}

impl std::fmt::Display for PagStepReport<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { edge: [a, b], link, rule, reason } = self;
        write!(f, "{a} {link} {b} by {rule}: {reason}")
    }
}
