//! A DAG's equivalence class, and its size.

use bn_benches::graphs::{Shape, dag};
use bn_structure::{complete, cpdag};

use super::Row;
use super::completion::job;
use crate::Result;
use crate::measure::{Outcome, median};
use crate::peer::Field;

pub(super) fn rows() -> Vec<Row> {
    let classes =
        [200, 1_000].map(|n| Row::new("cpdag", &format!("dense-{n}"), 10.0, move || class(n)));
    let counts = [1_000, 10_000]
        .map(|n| Row::new("counting", &format!("chordal-{n}"), 2.0, move || count(n)));
    classes.into_iter().chain(counts).collect()
}

fn class(n: usize) -> Result<Outcome> {
    let dag = dag(Shape::Dense, n, 1);
    let (seconds, class) = median(|| Ok(cpdag(&dag)))?;
    let ends = class.directed_edges().flat_map(|(a, b)| [a as f64, b as f64]).collect();
    Field::run("cpdag", &["andrey"], &job(dag.as_pdag()))?.against(seconds, &vec![ends], 0.0)
}

/// Our time includes the check that some DAG fits.
fn count(n: usize) -> Result<Outcome> {
    let class = cpdag(&dag(Shape::Chordal, n, 1));
    let (seconds, count) = median(|| Ok(complete(&class)?.count()?))?;
    let bytes = count.to_bytes_le().into_iter().map(f64::from).collect();
    Field::run("counting", &["cliquepicking"], &job(&class))?.against(seconds, &vec![bytes], 0.0)
}
