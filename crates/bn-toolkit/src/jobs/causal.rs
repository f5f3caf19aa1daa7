//! Questions about a graph, with its nodes given by name.

use bn_structure::{
    AnyGraph, Completion, Dag, Knowledge, KnowledgeConflict, Names, Obstacle, Pdag, Role, TooHard,
};

pub use super::identify::{Ends, adjust, adjust_any, causal_graph, identify};
use crate::report::{ComparisonReport, some_names};

/// The most DAGs that [`all_dags`] lists. A class can be so large that a list would fill any disk.
pub const MOST_LISTED: u32 = 10_000_000;

/// Why a question about a graph has no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("the graph has no node `{name}`{}", .nearest.as_ref().map(|n| format!("; did you mean `{n}`?")).unwrap_or_default())]
    UnknownNode { name: String, nearest: Option<String> },
    #[error(transparent)]
    NoSuchSlice(Box<bn_net::Error>),
    #[error("`{0}` is named twice")]
    NamedTwice(String),
    #[error("no {part} is named, and the graph marks no node as its {role}")]
    NoEnd { part: &'static str, role: &'static str },
    #[error(
        "knowledge directs undirected edges, and does not apply to a PAG or a graph with `<->`"
    )]
    KnowledgeOnMixed,
    #[error("the graphs have no node in common")]
    NothingInCommon,
    #[error("the graph stands for more than {0} DAGs")]
    TooMany(u32),
    #[error(transparent)]
    TooHard(#[from] TooHard),
    #[error(transparent)]
    Adjustment(#[from] Obstacle),
}

/// The node called `name`.
pub fn node(graph: &Pdag, name: &str) -> Result<usize, Error> {
    node_among(graph.names(), name)
}

/// The node called `name`, in a graph of any kind.
pub fn node_among(names: &Names, name: &str) -> Result<usize, Error> {
    names.index_of(name).ok_or_else(|| match bn_net::Error::no_such_slice(name, names) {
        Some(cause) => Error::NoSuchSlice(cause.into()),
        None => {
            Error::UnknownNode { name: name.into(), nearest: names.nearest(name).map(Into::into) }
        }
    })
}

/// The distinct nodes in `names`, in ascending order.
pub fn nodes(graph: &Pdag, names: &[String]) -> Result<Vec<usize>, Error> {
    let mut nodes = names.iter().map(|name| node(graph, name)).collect::<Result<Vec<_>, _>>()?;
    nodes.sort_unstable();
    nodes.dedup();
    Ok(nodes)
}

/// Gives `role` to the nodes called `names`, besides those that have it.
pub fn add_role(graph: &mut Pdag, names: &[String], role: Role) -> Result<(), Error> {
    for node in nodes(graph, names)? {
        graph.add_role(node, role);
    }
    Ok(())
}

/// [`add_role`] for a graph of either kind.
pub fn add_role_to_any(graph: &mut AnyGraph, names: &[String], role: Role) -> Result<(), Error> {
    for name in names {
        graph.add_role(node_among(graph.names(), name)?, role);
    }
    Ok(())
}

/// Checks that knowledge can hold, and gives a note if it names something that is not in `names`.
pub fn unmatched(
    knowledge: &Knowledge,
    names: &Names,
) -> Result<Option<String>, KnowledgeConflict> {
    let constraints = knowledge.resolve(names)?;
    let note = |all: &[String]| {
        format!("in the knowledge but not among the variables: {}", some_names(all))
    };
    Ok(Some(constraints.unmatched()).filter(|all| !all.is_empty()).map(note))
}

/// Every DAG of the class, if there are at most `most`.
pub fn all_dags(class: &Completion, most: u32) -> Result<impl Iterator<Item = Dag> + Clone, Error> {
    if class.count()? > most.into() { Err(Error::TooMany(most)) } else { Ok(class.dags()) }
}

/// How far `estimate` is from `reference`, by their classes and as they are drawn.
pub fn compare<'a>(estimate: &'a Pdag, reference: &'a Pdag) -> Result<ComparisonReport<'a>, Error> {
    let only_in = |graph: &'a Pdag, other: &Pdag| -> Vec<&'a str> {
        graph.names().iter().filter(|name| other.names().index_of(name).is_none()).collect()
    };
    let only_in_estimate = only_in(estimate, reference);
    if only_in_estimate.len() == estimate.node_count() {
        return Err(Error::NothingInCommon);
    }
    Ok(ComparisonReport {
        classes: bn_structure::compare(estimate, reference).into(),
        as_drawn: bn_structure::compare_as_drawn(estimate, reference).into(),
        only_in_estimate,
        only_in_reference: only_in(reference, estimate),
    })
}
