//! Independence in a graph of any kind. All the models that a graph stands for give the same answer,
//! so one DAG is asked, with a latent parent in place of each bidirected edge.

use bn_structure::{
    AncestralError, AnyGraph, Dag, Mark, MixedEdge, MixedGraph, Names, Role, complete,
};
use serde::Serialize;

use super::ancestral::{Error, diagram_in};
use crate::causal::{self, node_among};
use crate::report::{BlanketReport, SeparationReport, some_names};

/// Whether two sets of nodes are d-separated.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Separation<'a> {
    /// The verdict, and the nodes of a shortest open path.
    #[serde(flatten)]
    pub report: SeparationReport<'a>,
    /// The marks of each edge on that path, such as `<-` or `o->`.
    #[serde(skip)]
    pub links: Vec<&'static str>,
    /// The selected nodes that counted as given.
    #[serde(skip)]
    pub selected: Vec<&'a str>,
}

impl Separation<'_> {
    /// The open path with its marks, as in `a <-> b <-o c`.
    pub fn path_text(&self) -> Option<String> {
        let (first, rest) = self.report.path.as_ref()?.split_first()?;
        let mut text = (*first).to_owned();
        for (link, name) in self.links.iter().zip(rest) {
            text += &format!(" {link} {name}");
        }
        Some(text)
    }
}

/// Whether `given` d-separates each of `xs` from each of `ys`. Other selected nodes count as given.
pub fn dsep<'a>(
    graph: &'a AnyGraph,
    xs: &[String],
    ys: &[String],
    given: &[String],
) -> Result<Separation<'a>, Error> {
    let names = graph.names();
    let xs = nodes_among(names, xs)?;
    let ys = nodes_among(names, ys)?;
    let mut given = nodes_among(names, given)?;
    let on_both_sides = xs.iter().find(|x| ys.contains(x));
    if let Some(&twice) = on_both_sides.or(xs.iter().chain(&ys).find(|end| given.contains(end))) {
        return Err(causal::Error::NamedTwice(names[twice].into()).into());
    }
    let is_asked = |node: &usize| xs.contains(node) || ys.contains(node);
    let selected =
        Vec::from_iter(graph.roles().nodes(Role::Selected).filter(|node| !is_asked(node)));
    given.extend(&selected);

    let shortest = |dag: &Dag| {
        let pairs = xs.iter().flat_map(|&x| ys.iter().map(move |&y| (x, y)));
        pairs.filter_map(|(x, y)| dag.open_path(x, y, &given)).min_by_key(Vec::len)
    };
    let (path, links) = match graph {
        AnyGraph::Plain(graph) => {
            let class = complete(graph)?;
            let path = shortest(&class.dag());
            let head = |from, to| {
                if class.graph().has_directed(from, to) { Mark::Arrow } else { Mark::Tail }
            };
            let link = |&[a, b]: &[usize; 2]| {
                MixedEdge { nodes: [a, b], marks: [head(b, a), head(a, b)] }.symbol()
            };
            let links = path.iter().flat_map(|path| path.array_windows().map(link)).collect();
            (path, links)
        }
        AnyGraph::Mixed(graph) => {
            let mut path = shortest(&dag_in(graph)?);
            let links = path.as_deref().map(|path| links_along(graph, path)).unwrap_or_default();
            if let Some(path) = &mut path {
                path.retain(|&node| node < graph.node_count());
            }
            (path, links)
        }
    };
    Ok(Separation {
        report: SeparationReport::new(names, path.as_deref()),
        links,
        selected: selected.into_iter().map(|node| &names[node]).collect(),
    })
}

fn nodes_among(names: &Names, wanted: &[String]) -> Result<Vec<usize>, causal::Error> {
    wanted.iter().map(|name| node_among(names, name)).collect()
}

/// The graph's own nodes keep their numbers, and the latent parents come after them.
fn dag_in(graph: &MixedGraph) -> Result<Dag, Error> {
    Ok(diagram_in(graph)?.with_latents().map_err(AncestralError::from)?)
}

/// The graph's marks along a `path` of [`dag_in`].
fn links_along(graph: &MixedGraph, path: &[usize]) -> Vec<&'static str> {
    let is_own = |node: usize| node < graph.node_count();
    let mut links = Vec::new();
    for &[a, b] in path.array_windows().filter(|&&[a, _]| is_own(a)) {
        let marks = match graph.end(a, b) {
            Some(end) => [end.near, end.far],
            None => [Mark::Arrow; 2],
        };
        links.push(MixedEdge { nodes: [a, b], marks }.symbol());
    }
    links
}

/// The observed nodes that shield `node` from the other observed ones.
pub fn blanket<'a>(graph: &'a AnyGraph, node: &str) -> Result<BlanketReport<'a>, Error> {
    let node = node_among(graph.names(), node)?;
    let dag = match graph {
        AnyGraph::Plain(graph) => complete(graph)?.dag(),
        AnyGraph::Mixed(graph) => dag_in(graph)?,
    };
    let blanket = dag.markov_blanket(node).into_iter().map(|member| &graph.names()[member]);
    Ok(BlanketReport { blanket: blanket.collect() })
}

/// A note on how a blanket in `graph` departs from the parents, children and spouses, if it can.
pub fn blanket_note(graph: &AnyGraph) -> Option<String> {
    let named = |role| {
        let names: Vec<_> = graph.roles().nodes(role).map(|v| &graph.names()[v]).collect();
        (!names.is_empty()).then(|| some_names(&names))
    };
    let latent = named(Role::Latent).map(|names| format!("without the latent {names}"));
    let selected = named(Role::Selected).map(|names| format!("in a sample selected on {names}"));
    let conditions: Vec<_> = latent.into_iter().chain(selected).collect();
    if conditions.is_empty() {
        return None;
    }
    Some(format!("this is the blanket among the observed nodes, {}", conditions.join(" and ")))
}
