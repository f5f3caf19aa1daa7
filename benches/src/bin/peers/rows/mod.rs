//! The table's rows. Each module adds some kinds of row, and has its peers in `benches/peers/`.

mod cases;
pub(crate) mod competition;
mod completion;
mod decisions;
mod effect;
mod equivalence;
mod explain;
mod files;
mod fitting;
mod hidden;
mod hybrid;
mod identification;
mod module;
mod mpe;
mod predict;
mod sampling;
mod search;
mod tables;
mod target;
mod time;
mod tree_size;

use std::rc::Rc;

use crate::Result;
use crate::measure::Outcome;
use crate::model::{self, Model};

pub(crate) struct Row {
    pub(crate) kind: &'static str,
    pub(crate) input: String,
    /// The least ratio of the rival's cost to ours that we aim for.
    pub(crate) target: Option<f64>,
    pub(crate) measure: Box<dyn FnOnce() -> Result<Outcome>>,
}

/// Every row, in the table's order. No work is done until one is measured.
pub(crate) fn all(more: bool) -> Vec<Row> {
    let models = &model::all(more);
    let kinds = [
        cases::rows(models),
        hybrid::rows(),
        time::rows(),
        predict::rows(models),
        target::rows(models),
        mpe::rows(models),
        competition::rows(),
        decisions::rows(),
        tree_size::rows(models),
        sampling::rows(models),
        fitting::rows(models),
        files::rows(models),
        completion::rows(),
        equivalence::rows(),
        identification::rows(),
        effect::rows(),
        search::rows(models),
        tables::rows(),
        hidden::rows(),
        explain::rows(models),
        module::rows(models),
    ];
    kinds.into_iter().flatten().collect()
}

impl Row {
    fn new(
        kind: &'static str,
        input: &str,
        target: impl Into<Option<f64>>,
        measure: impl FnOnce() -> Result<Outcome> + 'static,
    ) -> Self {
        Self { kind, input: input.into(), target: target.into(), measure: Box::new(measure) }
    }

    pub(crate) fn name(&self) -> String {
        format!("{}/{}", self.kind, self.input)
    }
}

/// A row for each network that has a target.
fn each(
    kind: &'static str,
    models: &[Rc<Model>],
    target: fn(&Model) -> Option<f64>,
    measure: fn(&Model) -> Result<Outcome>,
) -> Vec<Row> {
    let row = |model: &Rc<Model>| {
        let shared = model.clone();
        Some(Row::new(kind, &model.name, target(model)?, move || measure(&shared)))
    };
    models.iter().filter_map(row).collect()
}

/// Our time per node at the larger size, against the same at the smaller.
fn growth(
    input: &str,
    [small, large]: [usize; 2],
    seconds: impl Fn(usize) -> Result<f64> + 'static,
) -> Row {
    Row::new("growth", input, None, move || {
        let per_node = |n| seconds(n).map(|seconds| seconds / n as f64);
        let outcome = Outcome::new(per_node(large)?, &format!("ours at {small}"), per_node(small)?);
        Ok(Outcome { note: format!("at {large}"), ..outcome })
    })
}
