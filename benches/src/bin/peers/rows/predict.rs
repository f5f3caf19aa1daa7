//! `bn predict` from CSV to CSV, against the peers' bare call.

use std::rc::Rc;

use bn_pearl::{Evidence, Query};

use super::cases::{TOLERANCE, flatten, time_batch};
use super::{Row, each};
use crate::measure::{Answers, Outcome, agree, process};
use crate::model::{COMPARED, Model};
use crate::{Result, scratch};

pub(super) fn rows(models: &[Rc<Model>]) -> Vec<Row> {
    each("predict", models, |model| Some(if model.is_small() { 2.0 } else { 5.0 }), predict)
}

fn predict(model: &Model) -> Result<Outcome> {
    let net = &*model.net;
    let target = model.is_small().then(|| net.dag().topological_order()[0]);
    let targets = target.map_or(0..net.len(), |v| v..v + 1);
    let columns = Vec::from_iter((0..net.len()).filter(|&v| Some(v) != target));

    // About two seconds of inference, unless the files would be huge.
    let ([per_case], answers) = time_batch(model, [1])?;
    let width = columns.len() + net.state_counts()[targets.clone()].iter().sum::<usize>();
    let count = ((2.0 / per_case) as usize).min(15_000_000 / width).max(128);
    let line = |case: &Evidence| {
        let cells = columns.iter().map(|&v| case.get(v).map_or("", |state| &net.states(v)[state]));
        Vec::from_iter(cells).join(",") + "\n"
    };
    let lines = Vec::from_iter(model.cases().iter().take(count).map(line));
    let mut text = Vec::from_iter(columns.iter().map(|&v| net.name(v))).join(",") + "\n";
    text.extend(lines.iter().map(String::as_str).cycle().take(count));
    let (bif, csv) = (model.bif()?, scratch("cases.csv")?);
    std::fs::write(&csv, text)?;

    let option = Vec::from_iter(target.iter().flat_map(|&v| ["-t", net.name(v)]));
    let (seconds, output) = process(|bn| bn.arg("predict").args([&bif, &csv]).args(&option))?;
    if output.lines().count() != count + 1 {
        return Err("the output does not have a row for each case".into());
    }
    // The command is held to the library, and the library to the peers.
    let (mut printed, mut expected) = (Answers::new(), Answers::new());
    for (line, case) in output.lines().skip(1).zip(&model.cases()[..COMPARED]) {
        printed.push(line.split(',').map(|cell| cell.parse().unwrap_or(f64::NAN)).collect());
        let case = case.iter().filter(|&(v, _)| Some(v) != target).collect();
        expected.push(flatten(&net.query(&case)?, targets.clone()));
    }
    agree(&expected, &printed, TOLERANCE)?;
    let outcome = model.field()?.against(seconds / count as f64, &answers, TOLERANCE)?;
    let note = format!("{count} rows; {}", outcome.note).trim_end_matches("; ").into();
    Ok(Outcome { setup: None, note, ..outcome })
}
