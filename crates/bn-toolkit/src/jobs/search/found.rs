//! Running a search, and its result. The serialised forms are the JSON that `bn` prints.

use std::fmt;

use bn_learn::{Criterion, Data, Method, Options, Pdag, Resolution, Strength};
use serde::{Serialize, Serializer};

use super::{Error, Prepared, Relearned};
use crate::report::GraphReport;

/// A score, and what it was computed on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scored {
    /// Higher is better.
    pub score: f64,
    /// `bic`, `bic-dg`, `bic-cg` or `bdeu`.
    pub criterion: &'static str,
    /// `discrete`, `continuous` or `mixed`.
    pub data: &'static str,
    /// How many rows contributed, or how many cases they stand for.
    pub rows: usize,
    /// How many cells are blank. With any, the score is an estimate.
    pub blanks: usize,
    /// What BIC's penalty was multiplied by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub penalty: Option<f64>,
    /// Whether the default penalty was raised, because the rows are few for so many columns.
    #[serde(skip)]
    pub is_penalty_raised: bool,
}

impl Scored {
    pub(super) fn new(score: f64, criterion: Criterion, data: &Data) -> Self {
        let kind = if data.is_mixed() {
            "mixed"
        } else if data.is_discrete() {
            "discrete"
        } else {
            "continuous"
        };
        let penalty = criterion.penalty(data);
        let is_default = Criterion::named(criterion.name(), None, None) == Ok(criterion);
        Self {
            score,
            criterion: criterion.name(),
            data: kind,
            rows: data.rows(),
            blanks: data.blanks(),
            penalty: (!matches!(criterion, Criterion::Bdeu { .. })).then_some(penalty),
            is_penalty_raised: is_default && data.is_wide() && penalty > 0.0,
        }
    }

    /// A sentence for each way in which the table changed how it is scored.
    pub fn choices(&self) -> Vec<String> {
        let mut choices = Vec::new();
        if self.is_penalty_raised
            && let Some(penalty) = self.penalty
        {
            choices.push(format!(
                "The penalty is raised to {penalty:.2}, as the rows are few for so many columns."
            ));
        }
        if self.blanks > 0 {
            choices.push(format!(
                "Values were drawn for {}, so the score is an estimate.",
                crate::report::counted(self.blanks as u64, "blank cell")
            ));
        }
        choices
    }
}

impl fmt::Display for Scored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { score, criterion, data, rows, .. } = *self;
        let name = if criterion == "bdeu" { "BDeu".into() } else { criterion.to_uppercase() };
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
    /// In a table of mixed columns, those whose parents were found to interact. The effects on the
    /// others add up. A bootstrap's samples each choose their own, so it has `None`.
    pub interactions: Option<Vec<usize>>,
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
    /// What [`Uncut::cross_validate`](super::Uncut::cross_validate) gave, if the caller ran it.
    pub cross_validation: Option<Relearned>,
}

impl Found {
    fn interacting(&self) -> Option<Vec<&str>> {
        let names = self.graph.names();
        Some(self.interactions.as_ref()?.iter().map(|&v| &names[v]).collect())
    }

    /// A sentence for each thing that the data decided about the score.
    pub fn choices(&self) -> Vec<String> {
        let mut choices = Vec::new();
        match self.interacting().as_deref() {
            Some([]) => choices.push("Effects are additive.".into()),
            Some(names) => choices.push(format!(
                "The parents of {} interact. Any other effects are additive.",
                crate::report::some_names(names)
            )),
            None => {}
        }
        choices.extend(self.scored.choices());
        choices.extend(self.cross_validation.map(|relearned| relearned.to_string()));
        choices
    }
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
            interactions: self.data.is_mixed().then_some(learned.interactions),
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
            graph: self.with_types(graph),
            interactions: None,
            scored: Scored::new(score, options.criterion, &self.data),
            method: options.method,
            is_optimal: false,
            was_stopped: false,
            conflicts: Vec::new(),
            samples: 0,
            strengths: Vec::new(),
            cross_validation: None,
        }
    }
}

#[derive(Serialize)]
struct Fields<'a> {
    #[serde(flatten)]
    graph: GraphReport<'a>,
    #[serde(flatten)]
    scored: Scored,
    #[serde(skip_serializing_if = "Option::is_none")]
    interactions: Option<Vec<&'a str>>,
    method: String,
    optimal: bool,
    stopped: bool,
    conflicts: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bootstrap: Option<Bootstrap<NamedStrength<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cross_validation: Option<Relearned>,
}

#[derive(Serialize)]
pub(super) struct Bootstrap<Edge> {
    pub(super) samples: usize,
    pub(super) edges: Vec<Edge>,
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
            interactions: self.interacting(),
            method: self.method.to_string(),
            optimal: self.is_optimal,
            stopped: self.was_stopped,
            conflicts: self.conflicts.iter().map(|c| c.display(names).to_string()).collect(),
            bootstrap: (samples > 0).then(|| Bootstrap { samples, edges: edges.collect() }),
            cross_validation: self.cross_validation,
        };
        fields.serialize(serializer)
    }
}
