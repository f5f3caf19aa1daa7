//! The default search on tables that are mixed, have blanks or are wide. Each row is the mean of
//! three seeds, for both the time and the distance from the truth.

use bn_learn::{Method, Options, Pdag, learn};
use bn_structure::cpdag;

use super::Row;
use super::search::{TOLERANCE, score_of, whole_process};
use crate::Result;
use crate::measure::{Outcome, median};
use crate::peer::Field;
use crate::sampled::Sampled;

pub(super) const SEEDS: [u64; 3] = [101, 102, 103];
pub(super) const ROWS: usize = 2_000;
/// The seconds that a peer has for each table.
pub(super) const PEER_LIMIT: u32 = 25;

pub(super) fn rows() -> Vec<Row> {
    let gaussian = |seed| Sampled::gaussian(30, ROWS, seed);
    let categories = |seed| Sampled::categories(30, ROWS, seed);
    let (random, dependent) = (Sampled::with_random_blanks, Sampled::with_dependent_blanks);
    vec![
        Row::new("mixed", "additive-50", 10.0, || {
            mixed(|seed| Sampled::additive(50, ROWS, seed), "andrey BOSS", 1.0)
        }),
        Row::new("mixed", "interacting-50", 2.0, || {
            mixed(|seed| Sampled::interacting(50, ROWS, seed), "bnlearn hc", 1.0)
        }),
        Row::new("mixed", "additive-200", 4.0, || {
            mixed(|seed| Sampled::additive(200, ROWS, seed), "PyBNesian", 0.5)
        }),
        Row::new("blanks", "mcar-gaussian-30", 20.0, move || {
            blanks(gaussian, random, "causal-learn PC", 4.0)
        }),
        Row::new("blanks", "mar-gaussian-30", 20.0, move || {
            blanks(gaussian, dependent, "causal-learn PC", 4.0)
        }),
        Row::new("blanks", "mcar-discrete-30", 2.0, move || {
            blanks(categories, random, "bnlearn PC", 5.0)
        }),
        Row::new("default-process", "gaussian-500", 3.0, without_restarts),
        Row::new("default-score", "gaussian-100", None, best_score),
        Row::new("wide", "pairs-120", 1.0, wide),
    ]
}

/// Our distance may be at most `share` of the peer's.
fn mixed(table: fn(u64) -> Sampled, peer: &'static str, share: f64) -> Result<Outcome> {
    let tables = SEEDS.map(table);
    let (ours, theirs) = (Side::ours(&tables, library)?, Side::theirs(&tables, peer)?);
    let mut outcome = outcome(&ours, peer, theirs.as_ref());
    outcome.is_worse = theirs.is_some_and(|theirs| ours.distance > share * theirs.distance);
    Ok(outcome)
}

/// The blanks may cost us at most `edges`.
fn blanks(
    table: fn(u64) -> Sampled,
    with_blanks: fn(&Sampled, u64) -> Sampled,
    peer: &'static str,
    edges: f64,
) -> Result<Outcome> {
    let complete = Side::ours(&SEEDS.map(table), library)?;
    let tables = SEEDS.map(|seed| with_blanks(&table(seed), seed));
    let ours = Side::ours(&tables, library)?;
    let mut outcome = outcome(&ours, peer, Side::theirs(&tables, peer)?.as_ref());
    outcome.note += &format!("; ours with no blanks {:.1}", complete.distance);
    outcome.is_worse = ours.distance > complete.distance + edges;
    Ok(outcome)
}

fn without_restarts() -> Result<Outcome> {
    let tables = SEEDS.map(|seed| Sampled::gaussian(500, 5_000, seed));
    let ours = Side::ours(&tables, |table| whole_process(table, &["--restarts", "0"]))?;
    Ok(outcome(&ours, "FLOP", Side::theirs(&tables, "FLOP")?.as_ref()))
}

/// On every seed, our score must reach the peer's and the true graph's.
fn best_score() -> Result<Outcome> {
    const PEER: &str = "FLOP with restarts";
    let tables = SEEDS.map(|seed| Sampled::gaussian(100, ROWS, seed));
    let (ours, theirs) = (Side::ours(&tables, library)?, Side::theirs(&tables, PEER)?);
    let mut least_lead = f64::INFINITY;
    for (turn, table) in tables.iter().enumerate() {
        let data = table.data()?;
        let score = score_of(&data, &ours.graphs[turn])?.ok_or("no DAG fits our graph")?;
        let truth = cpdag(&table.truth);
        for other in theirs.iter().map(|side| &side.graphs[turn]).chain([&truth]) {
            if let Some(other) = score_of(&data, other)? {
                least_lead = least_lead.min(score - other);
            }
        }
    }
    let mut outcome = outcome(&ours, PEER, theirs.as_ref());
    outcome.note += &format!("; our least lead in score {least_lead:.1}");
    outcome.is_worse = least_lead < -TOLERANCE;
    Ok(outcome)
}

/// With fewer rows than columns, the graph must stay sparse.
fn wide() -> Result<Outcome> {
    const PAIRS: usize = 60;
    let ours = Side::ours(&SEEDS.map(|seed| Sampled::pairs(PAIRS, 40, seed)), library)?;
    let edges = ours.graphs.iter().map(|graph| graph.edges().count()).max().unwrap_or(0);
    Ok(Outcome {
        is_worse: edges > 2 * PAIRS,
        note: format!("distance {:.1}; at most {edges} edges", ours.distance),
        ..Outcome::new(ours.seconds, "one second", 1.0)
    })
}

fn library(table: &Sampled) -> Result<(f64, Pdag)> {
    let options = Options { method: Method::Auto, ..Default::default() };
    median(|| Ok(learn(&table.data()?, &options)?.graph))
}

/// What one side made of the tables: the means, and each graph.
#[derive(Default)]
struct Side {
    seconds: f64,
    distance: f64,
    graphs: Vec<Pdag>,
}

impl Side {
    fn ours(tables: &[Sampled], search: fn(&Sampled) -> Result<(f64, Pdag)>) -> Result<Self> {
        let mut side = Self::default();
        for table in tables {
            let (seconds, graph) = search(table)?;
            side.add(table, seconds, graph);
        }
        Ok(side)
    }

    /// `None` if the peer ran out of time or memory on some table.
    fn theirs(tables: &[Sampled], peer: &'static str) -> Result<Option<Self>> {
        let mut side = Self::default();
        for table in tables {
            let mut job = table.job()?;
            job["limit"] = PEER_LIMIT.into();
            let field = Field::run("search", &[peer], &job)?;
            if field.gave_up() {
                return Ok(None);
            }
            let (seconds, answers) = field.sole()?;
            side.add(table, seconds, table.graph(answers)?);
        }
        Ok(Some(side))
    }

    fn add(&mut self, table: &Sampled, seconds: f64, graph: Pdag) {
        self.seconds += seconds / SEEDS.len() as f64;
        self.distance += table.distance(&graph) as f64 / SEEDS.len() as f64;
        self.graphs.push(graph);
    }
}

fn outcome(ours: &Side, peer: &str, theirs: Option<&Side>) -> Outcome {
    match theirs {
        Some(theirs) => Outcome {
            note: format!("distance {:.1} / {:.1}", ours.distance, theirs.distance),
            ..Outcome::new(ours.seconds, peer, theirs.seconds)
        },
        None => Outcome {
            is_lower_bound: true,
            note: format!("distance {:.1}; {peer} did not finish", ours.distance),
            ..Outcome::new(ours.seconds, peer, PEER_LIMIT.into())
        },
    }
}
