//! Graphs in JSON: `nodes`, a list for each kind of edge, a list of nodes for each role and type,
//! `pag`, and `cuts` by node. Other fields are ignored.

use std::collections::BTreeMap;

use bn_structure::{CutPoints, Mark, Measure, Names, Role};
use serde::Deserialize;

use super::assembly::{Assembly, Parsed};
use super::flags::BAD_CUTS;
use crate::json::{Json, Raw};
use crate::{Error, Source};

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    nodes: Vec<Raw<'a>>,
    directed: Vec<Raw<'a>>,
    undirected: Vec<Raw<'a>>,
    #[serde(default)]
    bidirected: Vec<Raw<'a>>,
    #[serde(default)]
    partly_directed: Vec<Raw<'a>>,
    #[serde(default)]
    nondirected: Vec<Raw<'a>>,
    #[serde(default)]
    partly_undirected: Vec<Raw<'a>>,
    pag: Option<Raw<'a>>,
    #[serde(default)]
    latent: Vec<Raw<'a>>,
    #[serde(default)]
    selected: Vec<Raw<'a>>,
    #[serde(default)]
    exposure: Vec<Raw<'a>>,
    #[serde(default)]
    outcome: Vec<Raw<'a>>,
    #[serde(default)]
    adjusted: Vec<Raw<'a>>,
    #[serde(default)]
    discrete: Vec<Raw<'a>>,
    #[serde(default)]
    continuous: Vec<Raw<'a>>,
    #[serde(default)]
    cuts: BTreeMap<String, Raw<'a>>,
}

pub(super) fn parse(source: &Source) -> Result<Parsed, Error> {
    let json = Json(source);
    let file: File = json.text(source.text())?;
    let mut graph = Assembly::new(source);
    for node in file.nodes {
        graph.node(node.get(), &json.name(node)?)?;
    }
    if let Some(flag) = file.pag
        && json.text(flag.get())?
    {
        graph.pag_flag = Some(flag.get());
    }
    for (edges, marks) in [
        (file.directed, [Mark::Tail, Mark::Arrow]),
        (file.undirected, [Mark::Tail; 2]),
        (file.bidirected, [Mark::Arrow; 2]),
        (file.partly_directed, [Mark::Circle, Mark::Arrow]),
        (file.nondirected, [Mark::Circle; 2]),
        (file.partly_undirected, [Mark::Tail, Mark::Circle]),
    ] {
        for edge in edges {
            let ends: Vec<Raw> = json.array(edge, 2, "names")?;
            let a = listed_node(json, &graph.names, ends[0])?;
            let b = listed_node(json, &graph.names, ends[1])?;
            graph.edge(edge.get(), (a, b), marks);
        }
    }
    for (role, names) in [
        (Role::Latent, file.latent),
        (Role::Selected, file.selected),
        (Role::Exposure, file.exposure),
        (Role::Outcome, file.outcome),
        (Role::Adjusted, file.adjusted),
    ] {
        for name in names {
            graph.roles.push((listed_node(json, &graph.names, name)?, role));
        }
    }
    for (measure, names) in
        [(Measure::Discrete, file.discrete), (Measure::Continuous, file.continuous)]
    {
        for name in names {
            let node = listed_node(json, &graph.names, name)?;
            graph.measures.push((node, measure.clone(), name.get()));
        }
    }
    for (name, written) in file.cuts {
        let Some(node) = graph.names.index_of(&name) else {
            return Err(json.error(written, "these are the cuts of a name that is not in `nodes`"));
        };
        let points = CutPoints::new(json.text(written.get())?);
        let points = points.ok_or_else(|| json.error(written, BAD_CUTS))?;
        graph.measures.push((node, Measure::Cut(points), written.get()));
    }
    graph.finish()
}

fn listed_node<'a>(json: Json<'a>, names: &Names, name: Raw<'a>) -> Result<usize, Error> {
    let node = names.index_of(&json.name(name)?);
    node.ok_or_else(|| json.error(name, "this name is not in `nodes`"))
}
