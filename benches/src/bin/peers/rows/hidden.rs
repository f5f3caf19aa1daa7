//! Learning a PAG from Gaussian tables with hidden causes. Each row is the mean of three seeds.

use bn_learn::{Options, learn_pag};
use bn_structure::{MixedEdge, MixedGraph, compare_marks, pag};

use super::Row;
use super::tables::{PEER_LIMIT, ROWS, SEEDS};
use crate::Result;
use crate::measure::{Outcome, median};
use crate::peer::Field;
use crate::sampled::Sampled;

const PEER: &str = "andrey FCI";

pub(super) fn rows() -> Vec<Row> {
    let row = |(columns, target): (usize, f64)| {
        Row::new("hidden-causes", &format!("latent-gaussian-{columns}"), target, move || {
            run(columns)
        })
    };
    [(50, 2.0), (200, 3.0), (500, 3.0)].map(row).into()
}

/// We must be nearer the true PAG than the peer, and most of our bidirected edges must be right.
fn run(columns: usize) -> Result<Outcome> {
    let mut ours = Side::default();
    let mut theirs = Some(Side::default());
    for seed in SEEDS {
        let table = Sampled::confounded(columns, ROWS, seed)?;
        let truth = pag(&MixedGraph::from(&table.truth))?.into_graph();
        let (seconds, graph) =
            median(|| Ok(learn_pag(&table.data()?, &Options::default())?.graph))?;
        ours.add(seconds, &graph, &truth);
        if let Some(side) = &mut theirs {
            match peer(&table)? {
                Some((seconds, graph)) => side.add(seconds, &graph, &truth),
                None => theirs = None,
            }
        }
    }
    let are_most_wrong = 2 * ours.right_bidirected < ours.bidirected;
    Ok(match theirs {
        Some(theirs) => Outcome {
            is_worse: are_most_wrong || ours.distance > theirs.distance,
            note: format!(
                "distance {:.1} / {:.1}; bidirected edges right {} / {}",
                ours.distance,
                theirs.distance,
                ours.share_right(),
                theirs.share_right()
            ),
            ..Outcome::new(ours.seconds, PEER, theirs.seconds)
        },
        None => Outcome {
            is_worse: are_most_wrong,
            is_lower_bound: true,
            note: format!(
                "distance {:.1}; bidirected edges right {}; {PEER} did not finish",
                ours.distance,
                ours.share_right()
            ),
            ..Outcome::new(ours.seconds, PEER, PEER_LIMIT.into())
        },
    })
}

/// The peer's time and PAG, unless it ran out of time or memory.
fn peer(table: &Sampled) -> Result<Option<(f64, MixedGraph)>> {
    let mut job = table.job()?;
    job["limit"] = PEER_LIMIT.into();
    let field = Field::run("search", &[PEER], &job)?;
    if field.gave_up() {
        return Ok(None);
    }
    let (seconds, answers) = field.sole()?;
    let mut edges = Vec::new();
    for (ends, (_, marks)) in answers.iter().zip(MixedEdge::KINDS) {
        for &[a, b] in ends.as_chunks().0 {
            edges.push(MixedEdge { nodes: [a as usize, b as usize], marks });
        }
    }
    Ok(Some((seconds, MixedGraph::pag(table.names.clone(), &edges)?)))
}

/// What one side made of the tables: its mean time and distance, and all its bidirected edges.
#[derive(Default)]
struct Side {
    seconds: f64,
    distance: f64,
    bidirected: usize,
    right_bidirected: usize,
}

impl Side {
    fn add(&mut self, seconds: f64, graph: &MixedGraph, truth: &MixedGraph) {
        let comparison = compare_marks(graph, truth);
        self.seconds += seconds / SEEDS.len() as f64;
        self.distance += comparison.shd() as f64 / SEEDS.len() as f64;
        self.bidirected += comparison.bidirected.estimate;
        self.right_bidirected += comparison.bidirected.shared;
    }

    fn share_right(&self) -> String {
        format!("{} of {}", self.right_bidirected, self.bidirected)
    }
}
