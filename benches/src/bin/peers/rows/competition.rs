//! The problems of the UAI competitions, each as a whole process.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bn_benches::networks::table;
use bn_io::{Evidence, Model, ReadOptions, Source, format_extension, parse_findings, parse_model};
use bn_pearl::Options;
use serde_json::{Value, json};

use super::Row;
use crate::measure::{Answers, Outcome, process};
use crate::model::remember;
use crate::peer::Field;
use crate::{Result, scratch};

/// The kinds of row.
pub(crate) const MARGINALS: &str = "hard-marginals";
pub(crate) const PARTITION: &str = "hard-partition";
pub(crate) const MPE: &str = "hard-mpe";

/// The ratio that we aim for against pyAgrum on each problem, and against cotengra in the mean.
const LEAD: f64 = 10.0;
const OUR_SECONDS: f64 = 60.0;
const TOULBAR2_SECONDS: f64 = 10.0;
/// The other peers get long enough to show that lead, within these bounds on the whole run's time.
const LEAST_PEER_SECONDS: f64 = 4.0;
const MOST_PEER_SECONDS: f64 = 15.0;
/// toulbar2 rounds its costs, so it may take a near tie for the best.
const TOLERANCE: f64 = 1e-5;

struct Problem {
    name: String,
    file: PathBuf,
    /// Our seconds and JSON for every marginal, or why there are none. Two rows share it.
    marginals: OnceCell<std::result::Result<(f64, Value), String>>,
    unpacked: OnceCell<Unpacked>,
}

/// A problem as both sides read it.
struct Unpacked {
    model: Model,
    evidence: Evidence,
    /// Unzipped, with its findings in the same name plus `.evid`.
    path: PathBuf,
}

pub(super) fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    let problems = problems();
    let mut add =
        |kind, problem: &Rc<Problem>, target, measure: fn(&Problem) -> Result<Outcome>| {
            let shared = problem.clone();
            rows.push(Row::new(kind, &problem.name, target, move || measure(&shared)));
        };
    for problem in &problems {
        add(MARGINALS, problem, Some(LEAD), marginals);
    }
    for problem in &problems {
        add(PARTITION, problem, Some(2.0), partition);
    }
    for problem in problems.iter().filter(|problem| problem.name.starts_with("BN_")) {
        add(MPE, problem, None, most_probable);
    }
    rows
}

/// The UAI files in the folder `competition`, if there is one beside the networks' folder.
fn problems() -> Vec<Rc<Problem>> {
    let Some(networks) = std::env::var_os("BN_BENCH_NETWORKS") else { return Vec::new() };
    let Ok(entries) = Path::new(&networks).join("../competition").read_dir() else {
        return Vec::new();
    };
    let mut problems = Vec::new();
    for entry in entries.flatten() {
        let file = entry.path();
        if format_extension(&file).as_deref() == Some("uai") {
            let file_name = entry.file_name().display().to_string();
            let name = file_name.trim_end_matches(".gz").trim_end_matches(".uai").to_owned();
            let (marginals, unpacked) = Default::default();
            problems.push(Rc::new(Problem { name, file, marginals, unpacked }));
        }
    }
    problems.sort_by_key(|problem| problem.name.clone());
    problems
}

fn marginals(problem: &Problem) -> Result<Outcome> {
    let (seconds, report) = problem.marginals()?;
    let Unpacked { model, evidence, .. } = problem.unpacked()?;
    let mut answers = Answers::new();
    for variable in (0..model.len()).filter(|&variable| !evidence.is_known(variable)) {
        let marginal = &report["marginals"][model.name(variable)];
        let states = model.states(variable).iter();
        answers.push(states.map(|state| number(&marginal[state])).collect::<Result<_>>()?);
    }
    problem.against(&["pyAgrum"], peer_seconds(*seconds), *seconds, &answers)
}

/// We still give every marginal, though cotengra gives none.
fn partition(problem: &Problem) -> Result<Outcome> {
    let (seconds, report) = problem.marginals()?;
    let log_total = number(report.get("log_partition").unwrap_or(&report["log_likelihood"]))?;
    let peers = ["cotengra", "cotengra greedy"];
    problem.against(&peers, peer_seconds(*seconds), *seconds, &vec![vec![log_total]])
}

fn most_probable(problem: &Problem) -> Result<Outcome> {
    let (seconds, report) = problem.solve("mpe")?;
    let log_weight = number(report.get("log_weight").unwrap_or(&report["log_probability"]))?;
    problem.against(&["toulbar2"], TOULBAR2_SECONDS, seconds, &vec![vec![log_weight]])
}

fn peer_seconds(ours: f64) -> f64 {
    (LEAD * ours).ceil().clamp(LEAST_PEER_SECONDS, MOST_PEER_SECONDS)
}

fn number(value: &Value) -> Result<f64> {
    value.as_f64().ok_or_else(|| format!("expected a number in our JSON, found {value}").into())
}

impl Problem {
    fn unpacked(&self) -> Result<&Unpacked> {
        remember(&self.unpacked, || {
            let options = ReadOptions::default();
            let source = Source::open(&self.file, &options)?;
            let findings = self.file.with_file_name(format!("{}.uai.evid", self.name));
            let findings = Source::open(findings, &options)?;
            let model = parse_model(&source, &options)?;
            let mut evidence = Evidence::new();
            parse_findings(&findings, &model, &mut evidence)?;
            // A problem's rows run together, so they can all use one name.
            let path = scratch("problem.uai")?;
            std::fs::write(&path, source.text())?;
            std::fs::write(path.with_added_extension("evid"), findings.text())?;
            Ok(Unpacked { model, evidence, path })
        })
    }

    /// The seconds and the JSON of one of our commands.
    fn solve(&self, task: &str) -> Result<(f64, Value)> {
        let path = &self.unpacked()?.path;
        let findings = path.with_added_extension("evid");
        let (seconds, text) =
            process(|bn| bn.arg(task).arg(path).args(["--json", "--evidence"]).arg(&findings))?;
        if seconds > OUR_SECONDS {
            return Err(format!("it took {seconds:.0} s, and the limit is {OUR_SECONDS}").into());
        }
        Ok((seconds, serde_json::from_str(&text)?))
    }

    fn marginals(&self) -> Result<&(f64, Value)> {
        let solve = || self.solve("query").map_err(|error| error.to_string());
        self.marginals.get_or_init(solve).as_ref().map_err(|error| error.as_str().into())
    }

    /// Sets our result beside that of the fastest of the `peers`, which each have `limit` seconds.
    fn against(
        &self,
        peers: &[&'static str],
        limit: f64,
        ours: f64,
        answers: &Answers,
    ) -> Result<Outcome> {
        let field = Field::run("competition", peers, &self.unpacked()?.job(limit))?;
        if field.gave_up() {
            let peer = peers[0];
            let note = format!("{peer} did not finish");
            return Ok(Outcome { is_lower_bound: true, note, ..Outcome::new(ours, peer, limit) });
        }
        field.against(ours, answers, TOLERANCE)
    }
}

impl Unpacked {
    /// The tables at full precision, each with its last variable changing fastest.
    fn job(&self, seconds: f64) -> Value {
        let mut scopes = Vec::new();
        let mut tables = Vec::new();
        match &self.model {
            Model::Bayesian(net) => {
                for variable in 0..net.len() {
                    scopes.push([net.parents(variable), &[variable]].concat());
                    tables.push(json!(table(net, variable)));
                }
            }
            Model::Decision(_) | Model::Dynamic(_) => unreachable!("UAI has no such model"),
            Model::Markov(net) => {
                for factor in net.factors() {
                    scopes.push(factor.scope().map(|(variable, _)| variable).collect());
                    tables.push(json!(factor.values()));
                }
            }
        }
        json!({
            "path": self.path,
            "is_bayesian": self.model.bayesian().is_some(),
            "states": self.model.state_counts(),
            "scopes": scopes,
            "tables": tables,
            "findings": Vec::from_iter(self.evidence.iter()),
            "seconds": seconds,
            "memory": Options::default().memory,
        })
    }
}
