//! The best strategy of an influence diagram, with full memory. The answer is its expected utility.
//!
//! The library and the Python module are timed to every policy and that answer. The command also
//! reads the file, and works out the shares, the spread and each row's figures.

use std::path::PathBuf;

use bn_benches::diagrams::{banded, pigs, stages};
use bn_pearl::{Evidence, InfluenceDiagram, Model, NetworkError, Options, Strategy};
use serde_json::{Value, json};

use super::Row;
use crate::measure::{Outcome, median, process};
use crate::peer::Field;
use crate::{Result, scratch};

const TARGET: f64 = 30.0;
/// The text of `bn decide` has four decimals.
const TOLERANCE: f64 = 1e-4;

type Shape = fn(usize) -> std::result::Result<InfluenceDiagram, NetworkError>;

pub(super) fn rows() -> Vec<Row> {
    let inputs: [(&str, Shape, usize); 5] = [
        ("pigs", pigs, 8),
        ("pigs", pigs, 10),
        ("stages", stages, 100),
        ("banded", banded, 50),
        ("banded", banded, 100),
    ];
    let mut rows = Vec::new();
    for (name, shape, size) in inputs {
        let input = format!("{name}-{size}");
        rows.push(Row::new("decide", &input, TARGET, move || library(&shape(size)?)));
    }
    rows.push(Row::new("decide-command", "banded-100", TARGET, || command(&banded(100)?)));
    rows.push(Row::new("python-decide", "stages-100", TARGET, || python(&stages(100)?)));
    rows
}

fn library(diagram: &InfluenceDiagram) -> Result<Outcome> {
    let solve = || Ok(Strategy::best(diagram, &Evidence::new(), &Options::default())?);
    let (seconds, strategy) = median(solve)?;
    against_peer(diagram, seconds, strategy.expected_utility())
}

fn command(diagram: &InfluenceDiagram) -> Result<Outcome> {
    let path = write(diagram)?;
    let (seconds, text) = process(|bn| bn.arg("decide").arg(&path))?;
    let figure = text.split([' ', ',']).nth(2).ok_or("no expected utility was printed")?;
    against_peer(diagram, seconds, figure.parse()?)
}

fn python(diagram: &InfluenceDiagram) -> Result<Outcome> {
    let ours = Field::run("decisions", &["bnrs"], &json!({ "path": write(diagram)? }))?;
    let (seconds, answers) = ours.sole()?;
    against_peer(diagram, seconds, answers[0][0])
}

fn write(diagram: &InfluenceDiagram) -> Result<PathBuf> {
    let path = scratch("diagram.json")?;
    bn_io::write_model(&path, Model::from(diagram))?;
    Ok(path)
}

fn against_peer(diagram: &InfluenceDiagram, seconds: f64, answer: f64) -> Result<Outcome> {
    let field = Field::run("decisions", &["pyAgrum"], &job(diagram)?)?;
    field.against(seconds, &vec![vec![answer]], TOLERANCE)
}

fn job(diagram: &InfluenceDiagram) -> Result<Value> {
    let mut tables = Vec::new();
    for variable in 0..diagram.len() {
        tables.push(diagram.network().cpd(variable).to_table()?.values().to_vec());
    }
    let utilities = diagram.utilities().iter().map(|own| json!([own.parents, own.values]));
    let strategy = Strategy::best(diagram, &Evidence::new(), &Options::default())?;
    let uses_memory = strategy.policies().iter().any(|policy| {
        policy.observed().iter().any(|&seen| !diagram.dag().has_edge(seen, policy.decision()))
    });
    Ok(json!({
        "uses_memory": uses_memory,
        "states": diagram.state_counts(),
        "parents": Vec::from_iter((0..diagram.len()).map(|v| diagram.dag().parents(v))),
        "tables": tables,
        "decisions": strategy.order(),
        "utilities": Vec::from_iter(utilities),
    }))
}
