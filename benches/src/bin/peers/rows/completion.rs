//! Meek completion, as a library call and as a whole process.

use std::cell::OnceCell;
use std::rc::Rc;

use bn_benches::graphs::{Shape, pattern};
use bn_graph::Pdag;
use bn_io::{ReadOptions, Source, parse_graph, write_graph};
use serde_json::json;

use super::{Row, growth};
use crate::measure::{Outcome, median, process};
use crate::model::remember;
use crate::peer::Field;
use crate::{Result, scratch};

/// The targets are for the library call and for the whole process.
const WORKLOADS: [(&str, Shape, usize, f64, Option<f64>); 8] = [
    ("sparse", Shape::Sparse, 1_000, 5.0, None),
    ("sparse", Shape::Sparse, 10_000, 10.0, None),
    ("sparse", Shape::Sparse, 100_000, 20.0, Some(5.0)),
    ("dense", Shape::Dense, 200, 10.0, None),
    ("dense", Shape::Dense, 1_000, 10.0, None),
    ("chordal", Shape::Chordal, 1_000, 100.0, None),
    ("chordal", Shape::Chordal, 10_000, 100.0, Some(100.0)),
    ("30-tree", Shape::ThirtyTree, 1_000, 100.0, None),
];

pub(super) fn rows() -> Vec<Row> {
    let (mut calls, mut processes) = (Vec::new(), Vec::new());
    for (name, shape, n, call, whole) in WORKLOADS {
        let field = Rc::new(OnceCell::new());
        let row = |kind, target: f64, ours: fn(&Pdag) -> Result<(f64, Pdag)>| {
            let field = field.clone();
            Row::new(kind, &format!("{name}-{n}"), target, move || {
                let graph = pattern(shape, n, 1);
                compare(remember(&field, || peers(shape, &graph))?, &graph, ours(&graph)?)
            })
        };
        calls.push(row("completion", call, library));
        processes.extend(whole.map(|target| row("complete-process", target, command)));
    }
    let growths = [("sparse", Shape::Sparse), ("chordal", Shape::Chordal)].map(|(name, shape)| {
        growth(&format!("completion-{name}"), [100_000, 1_000_000], move |n| {
            Ok(library(&pattern(shape, n, 1))?.0)
        })
    });
    calls.into_iter().chain(processes).chain(growths).collect()
}

fn library(graph: &Pdag) -> Result<(f64, Pdag)> {
    let (seconds, completion) = median(|| Ok(bn_structure::complete(graph)?))?;
    Ok((seconds, completion.into_graph()))
}

fn command(graph: &Pdag) -> Result<(f64, Pdag)> {
    let (path, mut text) = (scratch("graph.txt")?, Vec::new());
    write_graph(graph, &mut text)?;
    std::fs::write(&path, text)?;
    let (seconds, output) = process(|bn| bn.arg("complete").arg(&path))?;
    Ok((seconds, parse_graph(&Source::new("output.txt", output), &ReadOptions::default())?))
}

/// A graph as the peers take it.
pub(super) fn job(graph: &Pdag) -> serde_json::Value {
    json!({
        "nodes": graph.node_count(),
        "directed": Vec::from_iter(graph.directed_edges()),
        "undirected": Vec::from_iter(graph.undirected_edges()),
    })
}

fn peers(shape: Shape, graph: &Pdag) -> Result<Field> {
    let peer = if matches!(shape, Shape::ThirtyTree) { "andrey" } else { "pyAgrum" };
    Field::run("completion", &[peer], &job(graph))
}

fn compare(field: &Field, input: &Pdag, (seconds, output): (f64, Pdag)) -> Result<Outcome> {
    // A graph that went through a file has its nodes in another order.
    let index: std::collections::HashMap<&str, usize> =
        (0..input.node_count()).map(|v| (&input.names()[v], v)).collect();
    let ends = output.directed_edges().map(|(a, b)| [a, b].map(|v| index[&output.names()[v]]));
    let mut edges = Vec::from_iter(ends);
    edges.sort_unstable();
    field.against(seconds, &vec![edges.iter().flatten().map(|&v| v as f64).collect()], 0.0)
}
