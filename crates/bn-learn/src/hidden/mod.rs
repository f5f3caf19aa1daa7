//! Learning a PAG, for when some common causes are not in the table.
//!
//! A score search finds the best DAG. Where two columns share a hidden cause, that DAG needs extra
//! edges to imitate it, and each closes a triangle. Targeted tests then remove those edges one at a
//! time, as long as the result stays a valid PAG (FCIT: Ramsey, Andrews and Spirtes 2025).

mod bootstrap;
mod removal;

use bn_structure::{Mark, MixedEdge, MixedGraph, orient_pag};

use crate::learn::search;
use crate::watch::Watch;
use crate::{Data, Error, Knowledge, Options};
pub use bootstrap::{PagBootstrap, PagStrength, bootstrap_pag};
use removal::Pruner;

/// A learned PAG.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LearnedPag {
    /// It is valid, and has the marks that the knowledge and the experiments add.
    pub graph: MixedGraph,
    /// How many of the DAG's edges the tests removed.
    pub removed: usize,
    /// Whether the time limit or the watcher cut the search short.
    pub was_stopped: bool,
}

/// Learns a PAG. The options' method finds the DAG to start from.
///
/// A forbidden `a -> b` is taken to say that `a` does not cause `b`, where they are adjacent.
pub fn learn_pag(data: &Data, options: &Options<'_>) -> Result<LearnedPag, Error> {
    learn_pag_watched(data, options, &Watch::new(options.time_limit, options.watcher))
}

fn learn_pag_watched(
    data: &Data,
    options: &Options<'_>,
    watch: &Watch<'_>,
) -> Result<LearnedPag, Error> {
    /// The DAG only approximates the hidden causes, so a long search for the best one gains nothing.
    const RESTARTS: usize = 4;
    let restarts = options.restarts.or(Some(RESTARTS));
    let found = search(data, &Options { restarts, ..options.clone() }, watch)?;
    let completed = found.completed.as_ref().unwrap_or(data);
    let knowledge =
        options.knowledge.unwrap_or(&Knowledge::default()).resolve(&data.sorted_names)?;
    let mut known = Vec::new();
    for (parent, child) in found.dag.edges() {
        let is_forced_apart = data.tells_apart(data.column_at(parent), data.column_at(child));
        if knowledge.is_required(parent, child) {
            known.push(MixedEdge::directed(parent, child));
        } else if knowledge.is_forbidden(child, parent) || is_forced_apart {
            known.push(MixedEdge { nodes: [parent, child], marks: [Mark::Circle, Mark::Arrow] });
        }
    }
    let watched = completed.without_experiments();
    let mut pruner = Pruner::new(&found.dag, &known);
    pruner.run(watched.as_ref().unwrap_or(completed), watch)?;

    let mut orientation = orient_pag(&pruner.mag, &pruner.mag);
    orientation.add_knowledge(&known, &pruner.mag);
    orientation.add_tails();
    let unsorted =
        |edge: MixedEdge| MixedEdge { nodes: edge.nodes.map(|v| data.column_at(v)), ..edge };
    let edges = Vec::from_iter(orientation.graph().edges().map(unsorted));
    Ok(LearnedPag {
        graph: MixedGraph::pag(data.names().clone(), &edges).expect("it is the same graph"),
        removed: found.dag.edge_count() - edges.len(),
        was_stopped: watch.has_stopped(),
    })
}
