//! The PAG of a graph of any kind, and the distance between such graphs.

use bn_structure::{
    AncestralError, AnyGraph, Conflict, Mark, MixedGraph, Orientation, Role, compare_marks,
    complete, mag_in,
};

use crate::causal;
use crate::report::ComparisonReport;

/// Why a question about a graph of any kind has no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A graph with undirected edges stands for no DAG.
    #[error("no DAG fits the graph: {0}")]
    NoDag(Box<Conflict>),
    /// The graph has a cycle, selection bias or marks that contradict each other.
    #[error(transparent)]
    Ancestral(#[from] AncestralError),
    /// It holds an undirected edge of a graph that also has bidirected ones.
    #[error(
        "beside bidirected edges, {0} stands for selection bias, which is not supported; direct it, or write it as `o-o` in a PAG"
    )]
    UndirectedInDiagram(String),
    /// The question's names are at fault.
    #[error(transparent)]
    Question(#[from] causal::Error),
}

impl From<Conflict> for Error {
    fn from(conflict: Conflict) -> Self {
        Self::NoDag(conflict.into())
    }
}

/// The PAG over the observed nodes. An equivalence class stands for any of its members, since
/// they all have the same PAG.
pub fn pag(graph: &AnyGraph) -> Result<Orientation, Error> {
    let diagram = match graph {
        AnyGraph::Plain(graph) => MixedGraph::from(&complete(graph)?.dag()),
        AnyGraph::Mixed(graph) => diagram_in(graph)?,
    };
    Ok(bn_structure::pag(&diagram)?)
}

/// A diagram with only `->` and `<->` that has the nodes, roles and independences of `graph`.
pub(super) fn diagram_in(graph: &MixedGraph) -> Result<MixedGraph, Error> {
    if !graph.is_pag() {
        return match graph.edges().find(|edge| edge.marks == [Mark::Tail; 2]) {
            Some(edge) => Err(Error::UndirectedInDiagram(edge.display(graph.names()).to_string())),
            None => Ok(graph.clone()),
        };
    }
    // The marks must hold among all the PAG's nodes, whichever are to be hidden afterwards.
    let edges = Vec::from_iter(graph.edges());
    let mut whole = MixedGraph::pag(graph.names().clone(), &edges).expect("it is the same graph");
    for node in graph.roles().nodes(Role::Selected) {
        whole.add_role(node, Role::Selected);
    }
    let edges = Vec::from_iter(mag_in(&whole)?.edges());
    Ok(graph.with_edges(&edges, false).expect("a pair has one edge"))
}

/// How far `estimate` is from `reference`. Two plain graphs are [compared](causal::compare) by
/// their CPDAGs, and any others by their PAGs.
pub fn compare<'a>(
    estimate: &'a AnyGraph,
    reference: &'a AnyGraph,
) -> Result<ComparisonReport<'a>, causal::Error> {
    if let (AnyGraph::Plain(estimate), AnyGraph::Plain(reference)) = (estimate, reference) {
        return causal::compare(estimate, reference);
    }
    if estimate.names().iter().all(|name| reference.names().index_of(name).is_none()) {
        return Err(causal::Error::NothingInCommon);
    }
    let [ours, theirs] = [estimate, reference].map(|graph| graph.clone().into_mixed());
    Ok(ComparisonReport {
        classes: compare_marks(&class_of(estimate), &class_of(reference)).into(),
        as_drawn: compare_marks(&ours, &theirs).into(),
        only_in_estimate: observed_only_in(estimate, reference),
        only_in_reference: observed_only_in(reference, estimate),
    })
}

/// A graph with circles is a class already, and one that has no PAG is taken as it is drawn.
fn class_of(graph: &AnyGraph) -> MixedGraph {
    let drawn = graph.clone().into_mixed();
    let has_circles = drawn.edges().any(|edge| edge.marks.contains(&Mark::Circle));
    if has_circles && graph.roles().nodes(Role::Latent).len() == 0 {
        return drawn;
    }
    pag(graph).map_or(drawn, Orientation::into_graph)
}

fn observed_only_in<'a>(graph: &'a AnyGraph, other: &AnyGraph) -> Vec<&'a str> {
    let observed = (0..graph.names().len()).filter(|&node| !graph.roles().has(node, Role::Latent));
    let names = observed.map(|node| &graph.names()[node]);
    names.filter(|name| other.names().index_of(name).is_none()).collect()
}
