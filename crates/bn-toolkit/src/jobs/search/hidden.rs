//! Learning a PAG, which allows for common causes that are not in the table.

use bn_graph::MixedGraph;
use bn_learn::{Method, Options, PagStrength, bootstrap_pag, learn_pag};
use serde::{Serialize, Serializer};

use super::found::Bootstrap;
use super::steps::FirstSlice;
use super::{Error, Prepared};
use crate::report::{MixedGraphReport, counted};

/// A learned PAG, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FoundPag {
    /// The PAG of the whole table, with the marks that the knowledge adds.
    pub graph: MixedGraph,
    /// The search that found the DAG to start from.
    pub method: Method,
    /// How many rows contributed, or how many cases they stand for.
    pub rows: usize,
    /// How many cells are blank.
    pub blanks: usize,
    /// How many of that DAG's edges the tests removed.
    pub removed: usize,
    /// Whether the time limit or the watcher cut the search short.
    pub was_stopped: bool,
    /// How many samples the bootstrap learned from, or 0.
    pub samples: usize,
    /// Every pair that some sample joined, the most frequent first.
    pub strengths: Vec<PagStrength>,
}

impl Prepared {
    /// Learns a PAG. With a `bootstrap`, it also learns one from each of so many resamplings.
    pub fn learn_pag(
        &self,
        options: &Options<'_>,
        bootstrap: Option<usize>,
    ) -> Result<FoundPag, Error> {
        // A missing edge in a PAG claims an independence, in the first slice too.
        let knowledge = self.knowledge_with(options.knowledge, FirstSlice::Searched);
        let options = &Options { knowledge: knowledge.as_deref(), ..*options };
        let (learned, strengths, samples) = match bootstrap {
            Some(samples) => {
                let done = bootstrap_pag(&self.data, options, samples)?;
                (done.learned, done.strengths, done.samples)
            }
            None => (learn_pag(&self.data, options)?, Vec::new(), 0),
        };
        let mut graph = learned.graph;
        for (node, measure) in self.measures.iter().enumerate() {
            if let Some(measure) = measure {
                graph.set_measure(node, measure.clone());
            }
        }
        Ok(FoundPag {
            graph,
            method: options.method,
            rows: self.data.rows(),
            blanks: self.data.blanks(),
            removed: learned.removed,
            was_stopped: learned.was_stopped || samples < bootstrap.unwrap_or(0),
            samples,
            strengths,
        })
    }
}

impl FoundPag {
    /// How it came about.
    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = vec![format!(
            "A PAG, from {}. Method: {}, and then tests removed {}.",
            counted(self.rows as u64, "row"),
            self.method,
            counted(self.removed as u64, "edge"),
        )];
        if self.blanks > 0 {
            sentences.push(format!(
                "Values were drawn for {}.",
                counted(self.blanks as u64, "blank cell")
            ));
        }
        if self.samples > 0 {
            let samples = counted(self.samples as u64, "sample");
            sentences.push(format!(
                "The graph is the whole table's, and the frequencies are from {samples}."
            ));
        }
        if self.was_stopped {
            sentences.push("Stopped at the time limit.".into());
        }
        sentences
    }
}

#[derive(Serialize)]
struct Fields<'a> {
    #[serde(flatten)]
    graph: MixedGraphReport<'a>,
    method: String,
    rows: usize,
    blanks: usize,
    removed: usize,
    stopped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    bootstrap: Option<Bootstrap<NamedStrength<'a>>>,
}

#[derive(Serialize)]
struct NamedStrength<'a> {
    from: &'a str,
    to: &'a str,
    link: &'static str,
    frequency: f64,
    agreement: f64,
}

impl Serialize for FoundPag {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut edges = Vec::new();
        for &PagStrength { edge, frequency, agreement, .. } in &self.strengths {
            let [from, to] = edge.nodes.map(|node| &self.graph.names()[node]);
            edges.push(NamedStrength { from, to, link: edge.symbol(), frequency, agreement });
        }
        let fields = Fields {
            graph: MixedGraphReport(&self.graph),
            method: self.method.to_string(),
            rows: self.rows,
            blanks: self.blanks,
            removed: self.removed,
            stopped: self.was_stopped,
            bootstrap: (self.samples > 0).then_some(Bootstrap { samples: self.samples, edges }),
        };
        fields.serialize(serializer)
    }
}
