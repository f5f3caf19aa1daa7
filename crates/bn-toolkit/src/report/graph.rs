//! Graphs and their completion.

use std::collections::BTreeMap;

use bn_structure::{
    BestEffort, Completion, Conflict, ConflictKind, Edge, Measure, Names, Pdag, Roles, Step,
};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

/// A graph as `nodes`, `directed: [[a, b]]` and `undirected: [[a, b]]`, with a list such as
/// `latent` for each role that some node has. Known types are in `discrete`, `continuous` and `cuts`.
#[derive(Clone, Copy, Debug)]
pub struct GraphReport<'a>(pub &'a Pdag);

impl Serialize for GraphReport<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let names = self.0.names();
        let named = |ends| pair(names, ends);
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("nodes", &Each(names.iter()))?;
        map.serialize_entry("directed", &Each(self.0.directed_edges().map(named)))?;
        map.serialize_entry("undirected", &Each(self.0.undirected_edges().map(named)))?;
        serialize_roles(&mut map, names, self.0.roles())?;
        map.end()
    }
}

/// Adds the lists of the nodes that have each role and type.
pub(super) fn serialize_roles<M: SerializeMap>(
    map: &mut M,
    names: &Names,
    roles: &Roles,
) -> Result<(), M::Error> {
    for role in roles.in_use() {
        map.serialize_entry(role.name(), &Each(roles.nodes(role).map(|v| &names[v])))?;
    }
    let mut lists: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let mut cuts = BTreeMap::new();
    for (node, measure) in roles.measures() {
        match measure {
            Measure::Discrete => lists.entry("discrete").or_default().push(&names[node]),
            Measure::Continuous => lists.entry("continuous").or_default().push(&names[node]),
            Measure::Cut(points) => {
                cuts.insert(&names[node], points.as_slice());
            }
        }
    }
    for (key, nodes) in lists {
        map.serialize_entry(key, &nodes)?;
    }
    if !cuts.is_empty() {
        map.serialize_entry("cuts", &cuts)?;
    }
    Ok(())
}

/// A completed graph: its [`GraphReport`], with `steps` and `conflicts` where they were asked for.
#[derive(Clone, Copy, Debug)]
pub struct CompletionReport<'a> {
    /// The graph with its compelled edges oriented.
    pub graph: &'a Pdag,
    /// The reason for each oriented edge. Set it to none to leave them out.
    pub steps: Option<&'a [Step]>,
    /// What a best-effort completion worked around.
    pub conflicts: Option<&'a [Conflict]>,
}

impl<'a> From<&'a Completion> for CompletionReport<'a> {
    fn from(done: &'a Completion) -> Self {
        Self { graph: done.graph(), steps: Some(done.steps()), conflicts: None }
    }
}

impl<'a> From<&'a BestEffort> for CompletionReport<'a> {
    fn from(done: &'a BestEffort) -> Self {
        Self { graph: &done.graph, steps: Some(&done.steps), conflicts: Some(&done.conflicts) }
    }
}

impl Serialize for CompletionReport<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a, S, C> {
            #[serde(flatten)]
            graph: GraphReport<'a>,
            #[serde(skip_serializing_if = "Option::is_none")]
            steps: Option<S>,
            #[serde(skip_serializing_if = "Option::is_none")]
            conflicts: Option<C>,
        }
        let names = self.graph.names();
        let fields = Fields {
            graph: GraphReport(self.graph),
            steps: self.steps.map(|all| Each(all.iter().map(|&step| NamedStep::new(names, step)))),
            conflicts: self
                .conflicts
                .map(|all| Each(all.iter().map(|c| NamedConflict::new(names, c)))),
        };
        fields.serialize(serializer)
    }
}

type Pair<'a> = [&'a str; 2];

fn pair(names: &Names, (a, b): (usize, usize)) -> Pair<'_> {
    [&names[a], &names[b]]
}

/// A list that is serialised as it is produced, since a graph may have millions of edges.
pub(super) struct Each<I>(pub(super) I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Each<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

#[derive(Serialize)]
struct NamedEdges<'a> {
    directed: Vec<Pair<'a>>,
    undirected: Vec<Pair<'a>>,
}

impl<'a> NamedEdges<'a> {
    fn new(names: &'a Names, edges: &[Edge]) -> Self {
        let [directed, undirected] = [true, false].map(|directed| {
            let edges = edges.iter().filter(|edge| edge.is_directed() == directed);
            edges.map(|edge| pair(names, edge.ends())).collect()
        });
        Self { directed, undirected }
    }
}

#[derive(Serialize)]
struct NamedStep<'a> {
    edge: Pair<'a>,
    rule: Option<String>,
    because: NamedEdges<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    knowledge_lines: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    adjacent: Option<Pair<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_adjacent: Option<Pair<'a>>,
}

impl<'a> NamedStep<'a> {
    fn new(names: &'a Names, step: Step) -> Self {
        Self {
            edge: pair(names, step.arrow()),
            rule: step.rule().map(|rule| rule.to_string()),
            because: NamedEdges::new(names, &step.premises()),
            knowledge_lines: step.knowledge_lines(),
            adjacent: step.adjacent().map(|ends| pair(names, ends)),
            not_adjacent: step.not_adjacent().map(|ends| pair(names, ends)),
        }
    }
}

#[derive(Serialize)]
struct NamedConflict<'a> {
    kind: &'static str,
    nodes: Vec<&'a str>,
    edges: NamedEdges<'a>,
    steps: Vec<NamedStep<'a>>,
    message: String,
}

impl<'a> NamedConflict<'a> {
    fn new(names: &'a Names, conflict: &Conflict) -> Self {
        let (kind, nodes) = match conflict.kind() {
            ConflictKind::DirectedCycle(nodes) => ("directed-cycle", &nodes[..]),
            &ConflictKind::ForcedBothWays(a, b) => ("forced-both-ways", &[a, b][..]),
            ConflictKind::ChordlessCycle(nodes) => ("chordless-cycle", &nodes[..]),
        };
        Self {
            kind,
            nodes: nodes.iter().map(|&v| &names[v]).collect(),
            edges: NamedEdges::new(names, conflict.edges()),
            steps: conflict.steps().iter().map(|&step| NamedStep::new(names, step)).collect(),
            message: conflict.to_string(),
        }
    }
}
