//! Tests a drawn graph against a table.

use std::fmt;

use bn_graph::{Dag, Mark, MixedGraph, Names, Pdag, Role};
use serde::Serialize;

use crate::numbers::NumberFormat;
use crate::search::Prepared;
use crate::text::counted;

/// The usual chance of a false alarm, for all the tests together.
pub const ALPHA: f64 = 0.05;

/// The text lists every failure, and fills up to this many lines with other tests.
const SHOWN: usize = 20;

/// Why a graph could not be checked.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The level is no probability.
    #[error("alpha must be between 0 and 1")]
    Alpha,
    /// No causal diagram has the graph's edges.
    #[error("no causal diagram fits the graph: {0}")]
    Unfit(String),
    /// The table does not suit the tests.
    #[error(transparent)]
    Table(#[from] bn_learn::Error),
}

/// The independences that a graph implies, the worst first. It displays as lines of text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Checked {
    /// The greatest chance that a right graph fails any test.
    pub alpha: f64,
    /// How many the table contradicts.
    pub failed: usize,
    /// How many were tested and stood.
    pub passed: usize,
    /// How many the table could not test.
    pub untested: usize,
    /// Each one.
    pub independences: Vec<Independence>,
}

/// That `x` and `y` are independent given some other nodes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Independence {
    /// One node.
    pub x: String,
    /// The other.
    pub y: String,
    /// The nodes that separate them.
    pub given: Vec<String>,
    /// The test's name, if one could be made.
    pub test: Option<&'static str>,
    /// The p-value of this test alone.
    pub p_value: Option<f64>,
    /// Holm's p-value, which allows for the number of tests.
    pub adjusted_p_value: Option<f64>,
    /// Whether the table contradicts it.
    pub failed: bool,
}

/// The nodes that a table must have, with their types and no edges.
pub fn observed_nodes(graph: &MixedGraph) -> Pdag {
    let roles = graph.roles();
    let unseen = Vec::from_iter(roles.nodes(Role::Latent).chain(roles.nodes(Role::Selected)));
    let seen = (0..graph.node_count()).filter(|node| !unseen.contains(node));
    let names: Names = seen.map(|node| &graph.names()[node]).collect();
    let mut observed = Pdag::new(names, &[]).expect("no edge can be faulty");
    for (node, measure) in roles.measures() {
        if let Some(own) = observed.names().index_of(&graph.names()[node]) {
            observed.set_measure(own, measure.clone());
        }
    }
    observed
}

/// Tests `graph` on a table that was read for its [`observed_nodes`].
pub fn check(graph: &MixedGraph, table: &Prepared, alpha: f64) -> Result<Checked, Error> {
    if !(alpha > 0.0 && alpha < 1.0) {
        return Err(Error::Alpha);
    }
    let name = |node: usize| graph.names()[node].to_owned();
    let mut independences = Vec::new();
    for own in bn_learn::check(&member(graph)?, table.data())? {
        independences.push(Independence {
            x: name(own.pair[0]),
            y: name(own.pair[1]),
            given: own.given.into_iter().map(name).collect(),
            test: own.test.map(|test| test.name),
            p_value: own.test.map(|test| test.p_value),
            adjusted_p_value: own.test.map(|test| test.adjusted),
            failed: own.test.is_some_and(|test| test.adjusted < alpha),
        });
    }
    let failed = independences.iter().filter(|own| own.failed).count();
    let untested = independences.iter().filter(|own| own.test.is_none()).count();
    let passed = independences.len() - failed - untested;
    Ok(Checked { alpha, failed, passed, untested, independences })
}

/// A DAG with the graph's independences. All that the graph stands for have the same.
fn member(graph: &MixedGraph) -> Result<Dag, Error> {
    let unfit = |reason: &dyn fmt::Display| Error::Unfit(reason.to_string());
    if let Some(plain) = graph.to_pdag() {
        return bn_structure::extend(&plain).map_err(|conflict| unfit(&conflict));
    } else if graph.is_pag() {
        let mag = bn_structure::mag_in(graph).map_err(|error| unfit(&error))?;
        return mag.with_latents().map_err(|cycle| unfit(&cycle));
    } else if graph.edges().any(|edge| edge.marks == [Mark::Tail; 2]) {
        return Err(unfit(&"it has both undirected and bidirected edges"));
    }
    graph.with_latents().map_err(|cycle| unfit(&cycle))
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { alpha, failed, passed, untested, independences } = self;
        if independences.is_empty() {
            return writeln!(f, "The graph implies no independence, so there is nothing to test.");
        }
        let implied = counted(independences.len() as u64, "independence");
        writeln!(f, "Of {implied}, {failed} failed, {passed} passed and {untested} had no test.")?;
        writeln!(f, "A right graph fails any test with a chance of at most {alpha}.\n")?;
        writeln!(
            f,
            "{:8}  {:8}  {:8}  {:16}  Independence",
            "Verdict", "Adjusted", "p-value", "Test"
        )?;
        let shown = SHOWN.max(*failed);
        for own in independences.iter().take(shown) {
            writeln!(f, "{own}")?;
        }
        if independences.len() > shown {
            writeln!(f, "and {} more", independences.len() - shown)?;
        }
        Ok(())
    }
}

impl fmt::Display for Independence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match self.test {
            None => "untested",
            Some(_) if self.failed => "failed",
            Some(_) => "passed",
        };
        let [adjusted, plain] = [self.adjusted_p_value, self.p_value].map(|p| match p {
            None => String::new(),
            Some(p) => NumberFormat::USUAL.text(p),
        });
        let test = self.test.unwrap_or_default();
        write!(f, "{verdict:8}  {adjusted:8}  {plain:8}  {test:16}  {} and {}", self.x, self.y)?;
        if !self.given.is_empty() {
            write!(f, ", given {}", self.given.join(", "))?;
        }
        Ok(())
    }
}
