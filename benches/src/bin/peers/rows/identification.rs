//! Questions that a large diagram answers without data.

use bn_structure::{Adjustment, Identification, MixedEdge, MixedGraph, identify};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use super::Row;
use crate::Result;
use crate::measure::{Outcome, median};
use crate::peer::Field;

const NODES: usize = 550;
const PAIRS: usize = 8;

/// CIfly's seconds on a graph of this size. Its package does not come with these two searches.
const FRONT_DOOR: f64 = 0.4e-3;
const INSTRUMENT: f64 = 1.6e-3;

pub(super) fn rows() -> Vec<Row> {
    vec![
        Row::new("identify", "random-550", 30.0, identification),
        Row::new("front-door", "random-550", 2.0, || {
            search(FRONT_DOOR, |asked| asked.front_door().is_some())
        }),
        Row::new("instrument", "random-550", 2.0, || {
            search(INSTRUMENT, |asked| asked.instruments().is_empty())
        }),
    ]
}

/// Two arrows for each node and a bidirected edge for every fifth, with pairs of a cause and an effect.
fn diagram() -> Result<(MixedGraph, Vec<[usize; 2]>)> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut edges = Vec::new();
    for node in 1..NODES {
        edges.extend([(); 2].map(|()| MixedEdge::directed(rng.random_range(0..node), node)));
        if node % 5 == 0 {
            edges.push(MixedEdge::bidirected(rng.random_range(0..node), node));
        }
    }
    let graph = MixedGraph::new((0..NODES).map(|v| format!("v{v}")).collect(), &edges)?;
    let mut pairs = Vec::new();
    for outcome in NODES - PAIRS..NODES {
        let causes = graph.ancestors(&[outcome]);
        let causes = Vec::from_iter((0..outcome).filter(|&v| causes[v]));
        pairs.push([causes[rng.random_range(0..causes.len())], outcome]);
    }
    Ok((graph, pairs))
}

fn identification() -> Result<Outcome> {
    let (graph, pairs) = diagram()?;
    let (seconds, verdicts) = median(|| {
        let mut verdicts = Vec::new();
        for &[treatment, outcome] in &pairs {
            let found = identify(&graph, &[treatment], &[outcome])?;
            verdicts.push(f64::from(matches!(found, Identification::Identified(_))));
        }
        Ok(verdicts)
    })?;
    let edges = Vec::from_iter(graph.edges().map(|edge| (edge.symbol(), edge.nodes)));
    let field = Field::run("identification", &["y0"], &json!({ "edges": edges, "pairs": pairs }))?;
    field.against(seconds / PAIRS as f64, &vec![verdicts], 0.0)
}

fn search(rival: f64, ask: fn(&Adjustment<'_>) -> bool) -> Result<Outcome> {
    let (graph, pairs) = diagram()?;
    let (seconds, _) = median(|| {
        let mut answers = Vec::new();
        for &[treatment, outcome] in &pairs {
            answers.push(ask(&Adjustment::new(&graph, &[treatment], &[outcome])?));
        }
        Ok(answers)
    })?;
    Ok(Outcome::new(seconds / PAIRS as f64, "CIfly, as given", rival))
}
