//! Damaged copies of sound files never make a parser panic.

mod mutator;
mod targets;

use mutator::{samples, survives};

#[test]
fn networks() {
    survives(targets::network, samples(""));
}

#[test]
fn graphs_and_knowledge() {
    survives(targets::graph, samples("graph"));
}

#[test]
fn findings() {
    survives(targets::findings, samples("findings"));
}

#[test]
fn tables() {
    survives(targets::table, samples("table"));
}

#[test]
fn workbooks() {
    let parts = samples("workbook");
    let archives = parts.iter().map(|parts| targets::zipped(parts)).collect();
    survives(targets::workbook, parts);
    survives(targets::table, archives);
}
