//! Running a search, and its result. The serialised forms are the JSON that `bn` prints.

use std::fmt;

use bn_learn::{Criterion, Data, Method, Options, Pdag, Resolution, Strength};
use serde::{Serialize, Serializer};

use super::{Error, Prepared};
use crate::report::GraphReport;

/// A score, and what it was computed on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scored {
    /// Higher is better.
    pub score: f64,
    /// `bic` or `bdeu`.
    pub criterion: &'static str,
    /// `discrete` or `continuous`.
    pub data: &'static str,
    /// How many rows were used.
    pub rows: usize,
}

impl Scored {
    pub(super) fn new(score: f64, criterion: Criterion, data: &Data) -> Self {
        let criterion = criterion.name();
        let kind = if data.is_discrete() { "discrete" } else { "continuous" };
        Self { score, criterion, data: kind, rows: data.rows() }
    }
}

impl fmt::Display for Scored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { score, criterion, data, rows } = *self;
        let name = if criterion == "bic" { "BIC" } else { "BDeu" };
        write!(f, "{name} {score:.4}, on {rows} rows of {data} data")
    }
}

/// A learned graph, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Found {
    /// The equivalence class, narrowed by the knowledge.
    pub graph: Pdag,
    /// Its score.
    pub scored: Scored,
    /// The search.
    pub method: Method,
    /// Whether it is proven that no DAG that the knowledge allows scores higher.
    pub is_optimal: bool,
    /// Whether the time limit or the watcher cut the search short.
    pub was_stopped: bool,
    /// The conflicts that PC had to resolve.
    pub conflicts: Vec<Resolution>,
    /// How many samples the bootstrap learned from, or 0.
    pub samples: usize,
    /// Every pair that some sample joined, the most frequent first.
    pub strengths: Vec<Strength>,
}

impl Prepared {
    /// Learns a graph.
    pub fn learn(&self, options: &Options<'_>) -> Result<Found, Error> {
        let knowledge = self.knowledge(options.knowledge);
        let options = &Options { knowledge: knowledge.as_deref(), ..*options };
        let learned = bn_learn::learn(&self.data, options)?;
        Ok(Found {
            is_optimal: learned.is_optimal,
            was_stopped: learned.was_stopped,
            conflicts: learned.resolutions,
            ..self.found(learned.graph, learned.score, options)
        })
    }

    /// The consensus of the graphs learned from `samples` resamplings of the rows.
    pub fn bootstrap(&self, options: &Options<'_>, samples: usize) -> Result<Found, Error> {
        let knowledge = self.knowledge(options.knowledge);
        let options = &Options { knowledge: knowledge.as_deref(), ..*options };
        let done = bn_learn::bootstrap(&self.data, options, samples)?;
        Ok(Found {
            was_stopped: done.samples < samples,
            samples: done.samples,
            strengths: done.strengths,
            ..self.found(done.graph, done.score, options)
        })
    }

    fn found(&self, graph: Pdag, score: f64, options: &Options<'_>) -> Found {
        Found {
            graph,
            scored: Scored::new(score, options.criterion, &self.data),
            method: options.method,
            is_optimal: false,
            was_stopped: false,
            conflicts: Vec::new(),
            samples: 0,
            strengths: Vec::new(),
        }
    }
}

#[derive(Serialize)]
struct Fields<'a> {
    #[serde(flatten)]
    graph: GraphReport<'a>,
    #[serde(flatten)]
    scored: Scored,
    method: String,
    optimal: bool,
    stopped: bool,
    conflicts: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bootstrap: Option<Bootstrap<'a>>,
}

#[derive(Serialize)]
struct Bootstrap<'a> {
    samples: usize,
    edges: Vec<NamedStrength<'a>>,
}

#[derive(Serialize)]
struct NamedStrength<'a> {
    from: &'a str,
    to: &'a str,
    frequency: f64,
    direction: f64,
}

impl Serialize for Found {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let names = self.graph.names();
        let edges =
            self.strengths.iter().map(|&Strength { from, to, frequency, direction, .. }| {
                NamedStrength { from: &names[from], to: &names[to], frequency, direction }
            });
        let samples = self.samples;
        let fields = Fields {
            graph: GraphReport(&self.graph),
            scored: self.scored,
            method: self.method.to_string(),
            optimal: self.is_optimal,
            stopped: self.was_stopped,
            conflicts: self.conflicts.iter().map(|c| c.display(names).to_string()).collect(),
            bootstrap: (samples > 0).then(|| Bootstrap { samples, edges: edges.collect() }),
        };
        fields.serialize(serializer)
    }
}
