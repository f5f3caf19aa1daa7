//! The junction tree that a long batch pays for, against the smallest known.

use std::rc::Rc;

use bn_graph::{Search, triangulate};

use super::{Row, each};
use crate::Result;
use crate::measure::{Outcome, once};
use crate::model::{Model, STANDARD};

pub(super) fn rows(models: &[Rc<Model>]) -> Vec<Row> {
    each("tree-size", models, |model| model.rank().map(|_| 1.0 / 1.1), tree_size)
}

fn tree_size(model: &Model) -> Result<Outcome> {
    let (_, smallest) = STANDARD[model.rank().ok_or("no smallest tree is known")?];
    let (graph, states) = (model.net.dag().moral_graph(), model.net.state_counts());
    let search = Search { effort: 20_000.0, ..Search::default() };
    let (seconds, tree) = once(|| triangulate(&graph, states, &search));
    let outcome = Outcome::new(tree.entries(), "smallest known", smallest.into());
    Ok(Outcome { is_count: true, setup: Some([seconds, 0.0]), ..outcome })
}
