//! Reading each format, and the whole way from a file to every marginal.

use std::path::PathBuf;
use std::rc::Rc;

use bn_benches::networks::{FORMATS, table, text_of, wide};
use bn_io::{NetworkFormat, ReadOptions, read_network};
use serde_json::{Value, json};

use super::{Row, each};
use crate::measure::{Outcome, median, process};
use crate::model::Model;
use crate::peer::Field;
use crate::{Result, scratch};

/// pyAgrum reads in single precision.
const TOLERANCE: f64 = 1e-5;

pub(super) fn rows(models: &[Rc<Model>]) -> Vec<Row> {
    let target = |model: &Model| {
        ["pathfinder", "mildew", "diabetes", "munin"].contains(&&*model.name).then_some(5.0)
    };
    let mut rows = each("read", models, |_| Some(10.0), |model| read(model.bif()?, false));
    for (format, extension) in FORMATS.into_iter().filter(|format| format.0 != NetworkFormat::Json)
    {
        rows.push(Row::new("read", &format!("10MB-{extension}"), 5.0, move || {
            let path = scratch(&format!("network.{extension}"))?;
            std::fs::write(&path, text_of(&wide(), format))?;
            read(path, matches!(format, NetworkFormat::Xdsl | NetworkFormat::Uai))
        }));
    }
    rows.extend(each("file-to-marginals", models, target, marginals));
    rows
}

/// In the formats where pyAgrum takes the parents as `reversed`, its tables are turned back.
fn read(path: PathBuf, reversed: bool) -> Result<Outcome> {
    let (seconds, net) = median(|| Ok(read_network(&path, &ReadOptions::default())?))?;
    let parents = Vec::from_iter((0..net.len()).map(|v| net.parents(v)));
    let names = Vec::from_iter(net.dag().names().iter());
    let job = json!({ "path": path, "names": names, "parents": parents, "reversed": reversed });
    let tables = (0..net.len()).map(|v| table(&net, v).to_vec()).collect();
    Field::run("read", &["pyAgrum"], &job)?.against(seconds, &tables, TOLERANCE)
}

fn marginals(model: &Model) -> Result<Outcome> {
    let (path, net) = (model.bif()?, &*model.net);
    let (seconds, output) = process(|bn| bn.arg("query").arg(&path).arg("--json"))?;
    let output: Value = serde_json::from_str(&output)?;
    let marginal = |v| {
        let states = (0..net.state_counts()[v]).map(|state| &net.states(v)[state]);
        states.filter_map(|state| output["marginals"][net.name(v)][state].as_f64()).collect()
    };
    let field =
        Field::run("priors", &["pyAgrum"], &json!({ "path": path, "names": model.names() }))?;
    field.against(seconds, &(0..net.len()).map(marginal).collect(), TOLERANCE)
}
