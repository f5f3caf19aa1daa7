//! Questions about an effect that a graph answers without data.

use bn_structure::{AnyGraph, Completion, MixedGraph, Role};

use crate::causal::{Error, node, node_among, nodes};
use crate::report::{AdjustmentReport, IdentificationReport};

/// The effect that is in question. Both lists ascend.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ends {
    /// The nodes that are forced.
    pub treatments: Vec<usize>,
    /// The nodes on which their joint effect is wanted.
    pub outcomes: Vec<usize>,
}

impl Ends {
    /// Finds the nodes. With no names, they are those that the graph marks as exposures or outcomes.
    pub fn new(
        graph: &MixedGraph,
        treatments: &[String],
        outcomes: &[String],
    ) -> Result<Self, Error> {
        let find = |names: &[String], role: Role, part: &'static str| {
            let mut found = distinct_nodes(graph, names)?;
            if found.is_empty() {
                found.extend(graph.roles().nodes(role));
            }
            if found.is_empty() { Err(Error::NoEnd { part, role: role.name() }) } else { Ok(found) }
        };
        Ok(Self {
            treatments: find(treatments, Role::Exposure, "treatment")?,
            outcomes: find(outcomes, Role::Outcome, "outcome")?,
        })
    }
}

fn distinct_nodes(graph: &MixedGraph, names: &[String]) -> Result<Vec<usize>, Error> {
    let found = names.iter().map(|name| node_among(graph.names(), name));
    let distinct: std::collections::BTreeSet<_> = found.collect::<Result<_, _>>()?;
    Ok(distinct.into_iter().collect())
}

/// The graph to ask about effects. One with only arrows and undirected edges goes through
/// `complete`, which applies the knowledge if there `is_knowledge`. Other graphs take none.
pub fn causal_graph<E: From<Error>>(
    graph: AnyGraph,
    is_knowledge: bool,
    complete: impl FnOnce(&bn_structure::Pdag) -> Result<Completion, E>,
) -> Result<MixedGraph, E> {
    match graph {
        AnyGraph::Plain(plain) => Ok(complete(&plain)?.graph().into()),
        AnyGraph::Mixed(_) if is_knowledge => Err(Error::KnowledgeOnMixed.into()),
        AnyGraph::Mixed(mixed) => Ok(mixed),
    }
}

/// Whether and how the effect can be identified.
pub fn identify<'a>(graph: &'a MixedGraph, ends: &Ends) -> Result<IdentificationReport<'a>, Error> {
    let found = bn_structure::identify(graph, &ends.treatments, &ends.outcomes)?;
    Ok(IdentificationReport::new(graph.names(), &ends.treatments, &ends.outcomes, &found))
}

/// What to adjust for in any graph, whether the user's `own` set will do, and up to `most_minimal`
/// of the minimal sets.
pub fn adjust_any<'a>(
    graph: &'a MixedGraph,
    ends: &Ends,
    own: Option<&[String]>,
    most_minimal: Option<usize>,
) -> Result<AdjustmentReport<'a>, Error> {
    let own = own.map(|names| distinct_nodes(graph, names)).transpose()?;
    Ok(AdjustmentReport::of(graph.names(), graph, ends, own.as_deref(), most_minimal)?)
}

/// What to adjust for in a class of DAGs, and whether the user's `own` set will do.
pub fn adjust<'a>(
    class: &'a Completion,
    treatment: &str,
    outcome: &str,
    own: Option<&[String]>,
) -> Result<AdjustmentReport<'a>, Error> {
    let graph = class.graph();
    let treatment = node(graph, treatment)?;
    let outcome = node(graph, outcome)?;
    let own = own.map(|names| nodes(graph, names)).transpose()?;
    Ok(AdjustmentReport::new(class, treatment, outcome, own.as_deref())?)
}
