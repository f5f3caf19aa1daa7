//! Fitting parameters to rows in memory, by counting and by EM.

use std::rc::Rc;

use bn_benches::networks::table;
use bn_learn::fit::{Fitter, Options, template};
use bn_net::{Cases, Network, Sampler};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use super::{Row, each};
use crate::measure::{Answers, Outcome, median};
use crate::model::Model;
use crate::peer::Field;
use crate::{Result, scratch};

const ROWS: u64 = 1_000_000;
const EM_ROWS: u64 = 1_000;
const ITERATIONS: usize = 4;

pub(super) fn rows(models: &[Rc<Model>]) -> Vec<Row> {
    let mut rows = each("fit", models, |model| (model.name == "alarm").then_some(10.0), count);
    rows.extend(each("em", models, |model| (model.name == "alarm").then_some(500.0), em));
    rows
}

fn count(model: &Model) -> Result<Outcome> {
    let cases = Sampler::new(&model.net, 0).cases(0..ROWS);
    let (seconds, tables) =
        fit(&model.net, &cases, &Options { pseudocount: 0.0, ..Default::default() })?;
    let (path, mut columns) = (scratch("cases.bin")?, Vec::from_iter(cases.columns()));
    columns.sort_by_key(|&(v, _)| v);
    let codes = columns.iter().flat_map(|(_, states)| states.iter().map(|&state| state as u8));
    std::fs::write(&path, Vec::from_iter(codes))?;
    let job = json!({ "path": model.bif()?, "data": path, "names": model.names(), "rows": ROWS });
    Field::run("fitting", &["bnlearn"], &job)?.against(seconds, &tables, 1e-9)
}

fn em(model: &Model) -> Result<Outcome> {
    let (mut rng, mut cases) = (ChaCha8Rng::seed_from_u64(0), Cases::new(EM_ROWS as usize));
    for (v, states) in Sampler::new(&model.net, 0).cases(0..EM_ROWS).columns() {
        let cell = |&state| if rng.random_bool(0.2) { Cases::BLANK } else { state };
        cases = cases.with_column(v, Vec::from_iter(states.iter().map(cell)));
    }
    let options = Options { tolerance: 0.0, max_iterations: ITERATIONS, ..Default::default() };
    // The peer gets only the graph. Given the numbers too, we would start from them.
    let bare = template(model.net.dag(), |v| model.net.states(v).clone())?;
    let (seconds, tables) = fit(&bare, &cases, &options)?;
    let mut job = model.job(&Vec::from_iter((0..cases.len()).map(|row| cases.evidence(row))));
    job["iterations"] = ITERATIONS.into();
    let each = seconds / (cases.len() * ITERATIONS) as f64;
    Field::run("em", &["pyAgrum"], &job)?.against(each, &tables, 1e-6)
}

fn fit(net: &Network, cases: &Cases<'_>, options: &Options) -> Result<(f64, Answers)> {
    let (seconds, fitted) = median(|| {
        let mut fitter = Fitter::new(net)?;
        fitter.add(cases)?;
        Ok(fitter.fit(options)?.network)
    })?;
    Ok((seconds, (0..net.len()).map(|v| table(&fitted, v).to_vec()).collect()))
}
