//! Questions about a graph, with its nodes given by name.

use bn_structure::{
    Comparison, Completion, Dag, Knowledge, KnowledgeConflict, Names, Obstacle, Pdag, TooHard,
};

use crate::report::{AdjustmentReport, some_names};

/// The most DAGs that [`all_dags`] lists. A class can be so large that a list would fill any disk.
pub const MOST_LISTED: u32 = 10_000_000;

/// Why a question about a graph has no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("the graph has no node `{name}`{}", .nearest.as_ref().map(|n| format!("; did you mean `{n}`?")).unwrap_or_default())]
    UnknownNode { name: String, nearest: Option<String> },
    #[error("`{0}` is named twice")]
    NamedTwice(String),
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
    let nearest = || graph.names().nearest(name).map(Into::into);
    graph
        .names()
        .index_of(name)
        .ok_or_else(|| Error::UnknownNode { name: name.into(), nearest: nearest() })
}

/// The distinct nodes in `names`, in ascending order.
pub fn nodes(graph: &Pdag, names: &[String]) -> Result<Vec<usize>, Error> {
    let mut nodes = names.iter().map(|name| node(graph, name)).collect::<Result<Vec<_>, _>>()?;
    nodes.sort_unstable();
    nodes.dedup();
    Ok(nodes)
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

/// A path between `x` and `y` that is open in every DAG of the class, unless they are d-separated.
pub fn open_path(
    class: &Completion,
    x: &str,
    y: &str,
    given: &[String],
) -> Result<Option<Vec<usize>>, Error> {
    let graph = class.graph();
    let (from, to, blockers) = (node(graph, x)?, node(graph, y)?, nodes(graph, given)?);
    match [from, to].into_iter().find(|end| from == to || blockers.contains(end)) {
        Some(twice) => Err(Error::NamedTwice(graph.names()[twice].into())),
        None => Ok(class.dag().open_path(from, to, &blockers)),
    }
}

/// What to adjust for, and whether the user's `own` set will do.
pub fn adjust<'a>(
    class: &'a Completion,
    treatment: &str,
    outcome: &str,
    own: Option<&[String]>,
) -> Result<AdjustmentReport<'a>, Error> {
    let graph = class.graph();
    let adjustment = class.adjustment(node(graph, treatment)?, node(graph, outcome)?)?;
    let own = own.map(|names| nodes(graph, names)).transpose()?;
    Ok(AdjustmentReport::new(graph.names(), &adjustment, own.as_deref()))
}

/// Every DAG of the class, if there are at most `most`.
pub fn all_dags(class: &Completion, most: u32) -> Result<impl Iterator<Item = Dag> + Clone, Error> {
    if class.count()? > most.into() { Err(Error::TooMany(most)) } else { Ok(class.dags()) }
}

/// The comparison, and the nodes that only the estimate and only the reference have.
pub fn compare<'a>(
    estimate: &'a Pdag,
    reference: &'a Pdag,
) -> Result<(Comparison, [Vec<&'a str>; 2]), Error> {
    let alone = [(estimate, reference), (reference, estimate)].map(|(graph, other)| {
        Vec::from_iter(graph.names().iter().filter(|name| other.names().index_of(name).is_none()))
    });
    if alone[0].len() == estimate.node_count() {
        return Err(Error::NothingInCommon);
    }
    Ok((bn_structure::compare(estimate, reference), alone))
}
