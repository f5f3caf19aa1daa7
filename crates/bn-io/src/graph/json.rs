//! Graphs in JSON: `nodes`, `directed` and `undirected`. Other fields are ignored.

use bn_structure::Pdag;
use serde::Deserialize;

use super::assembly::{Assembly, Mark};
use crate::json::{Json, Raw};
use crate::{Error, Source};

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    nodes: Vec<Raw<'a>>,
    directed: Vec<Raw<'a>>,
    undirected: Vec<Raw<'a>>,
}

pub(super) fn parse(source: &Source) -> Result<Pdag, Error> {
    let (json, mut graph) = (Json(source), Assembly::new(source));
    let File { nodes, directed, undirected } = json.text(source.text())?;
    for node in nodes {
        graph.node(node.get(), &json.name(node)?)?;
    }
    for (edges, head) in [(directed, Mark::Arrow), (undirected, Mark::Tail)] {
        for edge in edges {
            let node = |end| {
                graph
                    .names
                    .index_of(&json.name(end)?)
                    .ok_or_else(|| json.error(end, "this name is not in `nodes`"))
            };
            let ends: Vec<Raw> = json.array(edge, 2, "names")?;
            let ends = (node(ends[0])?, node(ends[1])?);
            graph.edge(edge.get(), ends, [Mark::Tail, head])?;
        }
    }
    graph.finish()
}
