//! The Python module, against pyAgrum and against the Rust call.

use std::rc::Rc;

use bn_pearl::{Cases, Evidence, Options, Query};
use serde_json::json;

use super::cases::TOLERANCE;
use super::{Row, each};
use crate::Result;
use crate::measure::{Outcome, agree, median, middle};
use crate::model::{COMPARED, Model};
use crate::peer::Field;

pub(super) fn rows(models: &[Rc<Model>]) -> Vec<Row> {
    let mut rows = each("python-query", models, |m| (m.name == "alarm").then_some(20.0), query);
    rows.extend(each("python-predict", models, |m| (m.name == "alarm").then_some(0.77), predict));
    rows
}

fn query(model: &Model) -> Result<Outcome> {
    let mut job = model.job(&model.cases()[..1024]);
    job["path"] = json!(model.bif()?);
    let ours = Field::run("module", &["query"], &job)?;
    let (seconds, answers) = ours.sole()?;
    Field::run("module", &["pyAgrum", "pyAgrum, pruning"], &job)?
        .against(seconds, answers, TOLERANCE)
}

fn predict(model: &Model) -> Result<Outcome> {
    const ROWS: usize = 1_000_000;
    let (net, target) = (&*model.net, model.net.dag().topological_order()[0]);
    let hide = |case: &Evidence| case.iter().filter(|&(v, _)| v != target).collect::<Evidence>();
    let cases = Vec::from_iter(model.cases().iter().map(hide));
    let table = Cases::from(&cases[..]).columns().fold(Cases::new(ROWS), |all, (v, states)| {
        all.with_column(v, Vec::from_iter(states.iter().copied().cycle().take(ROWS)))
    });
    let options = Options { targets: Some(vec![target]), ..Options::default() };
    let mut job = model.job(&cases);
    (job["path"], job["rows"], job["target"]) =
        (json!(model.bif()?), json!(ROWS), json!(net.name(target)));

    let (mut python, mut rust) = (Vec::new(), Vec::new());
    for _ in 0..3 {
        let (seconds, found) = median(|| Ok(net.query_batch(&table, &options)?))?;
        let answer = |case| {
            let marginal = found.marginal(case, target).into_iter().flatten();
            [found.log_likelihoods().get(case)].into_iter().chain(marginal).collect()
        };
        let field = Field::run("module", &["predict"], &job)?;
        agree(&Vec::from_iter((0..COMPARED).map(answer)), field.sole()?.1, TOLERANCE)?;
        python.push(field.sole()?.0);
        rust.push(seconds);
    }
    Ok(Outcome::new(middle(python), "ours in Rust", middle(rust)))
}
