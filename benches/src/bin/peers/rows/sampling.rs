//! Forward sampling into memory.

use std::rc::Rc;

use bn_net::Sampler;
use serde_json::json;

use super::{Row, each};
use crate::Result;
use crate::measure::{Outcome, median};
use crate::model::Model;
use crate::peer::Field;

const ROWS: u64 = 1_000_000;
/// Seven standard deviations of the difference between two frequencies.
const TOLERANCE: f64 = 0.005;

pub(super) fn rows(models: &[Rc<Model>]) -> Vec<Row> {
    each("sample", models, |model| (model.name == "alarm").then_some(5.0), sample)
}

fn sample(model: &Model) -> Result<Outcome> {
    let net = &*model.net;
    let (seconds, cases) = median(|| Ok(Sampler::new(net, 0).cases(0..ROWS)))?;
    let mut frequencies = Vec::from_iter(net.state_counts().iter().map(|&n| vec![0.0; n]));
    for (v, states) in cases.columns() {
        states.iter().for_each(|&state| frequencies[v][state as usize] += 1.0 / ROWS as f64);
    }
    let job = json!({ "path": model.bif()?, "names": model.names(), "rows": ROWS });
    Field::run("sampling", &["bnlearn"], &job)?.against(seconds, &frequencies, TOLERANCE)
}
