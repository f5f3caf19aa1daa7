//! Filtering, smoothing, decoding and EM on tables of steps.

mod series;

use std::path::PathBuf;

use bn_pearl::{Filter, Options, Posteriors, Smoother};
use serde_json::json;
use series::Series;

use super::Row;
use super::cases::TOLERANCE;
use crate::measure::{Answers, Outcome, median, process};
use crate::peer::Field;
use crate::{Result, scratch};

const CHAIN_STEPS: usize = 100_000;
const COUPLED_STEPS: usize = 1_000;

/// One thing to time, and what the peers' script is asked for.
#[derive(Clone, Copy)]
struct Question {
    kind: &'static str,
    task: &'static str,
    ours: fn(&Series) -> Result<(f64, Answers)>,
}

const FILTER: Question = Question { kind: "filter", task: "filter", ours: filter };
const SMOOTH: Question = Question { kind: "smooth", task: "smooth", ours: smooth };
const PATH: Question = Question { kind: "path", task: "path", ours: path };
const EM_STEP: Question = Question { kind: "em-step", task: "em", ours: em_step };
const PROCESS: Question = Question { kind: "smooth-process", task: "smooth", ours: smooth_process };
const MODULE: Question = Question { kind: "python-smooth", task: "smooth", ours: smooth_in_python };

pub(super) fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for (states, target) in [(4, 3.0), (16, 4.0), (64, 4.0)] {
        let input = format!("hmm-{states}");
        let series = move || Series::chain(states, CHAIN_STEPS);
        for question in [FILTER, SMOOTH, PATH] {
            rows.push(question.row(&input, Some(target), &["hmmlearn", "dynamax"], series));
        }
        rows.push(EM_STEP.row(&input, Some(target), &["hmmlearn"], series));
        if states >= 16 {
            rows.push(PROCESS.row(&input, Some(2.0), &["hmmlearn"], series));
        }
    }
    rows.push(MODULE.row("hmm-16", Some(4.0), &["hmmlearn"], || Series::chain(16, CHAIN_STEPS)));
    for (dimension, steps, target) in [(4, 100_000, 4.0), (16, 20_000, 2.0)] {
        for (suffix, blanks, target) in [("", 0.0, Some(target)), ("-with-blanks", 0.1, None)] {
            let input = format!("kalman-{dimension}{suffix}");
            let series = move || Series::kalman(dimension, steps, blanks);
            for question in [FILTER, SMOOTH] {
                rows.push(question.row(&input, target, &["statsmodels"], series));
            }
        }
    }
    for chains in [4, 10] {
        let series = move || Series::coupled(chains, COUPLED_STEPS);
        rows.push(SMOOTH.row(&format!("coupled-{chains}"), Some(50.0), &["pyAgrum"], series));
    }
    rows
}

impl Question {
    fn row(
        self,
        input: &str,
        target: Option<f64>,
        peers: &'static [&'static str],
        series: impl FnOnce() -> Result<Series> + 'static,
    ) -> Row {
        Row::new(self.kind, input, target, move || self.measure(series()?, peers))
    }

    fn measure(self, mut series: Series, peers: &'static [&'static str]) -> Result<Outcome> {
        let (seconds, answers) = (self.ours)(&series)?;
        series.job["task"] = json!(self.task);
        Field::run("series", peers, &series.job)?.against(seconds, &answers, TOLERANCE)
    }
}

fn options(series: &Series) -> Options {
    Options { targets: Some(series.hidden.clone()), ..Options::default() }
}

fn filter(series: &Series) -> Result<(f64, Answers)> {
    posteriors(series, |out| {
        Ok(Filter::new(&series.net, &options(series))?.run(&series.cases, &[], out)?)
    })
}

fn smooth(series: &Series) -> Result<(f64, Answers)> {
    posteriors(series, |out| {
        Ok(Smoother::new(&series.net, &options(series))?.run(&series.cases, &[], out)?)
    })
}

/// Times `run`. The answers are the log-likelihood, and then the posteriors of the compared rows.
fn posteriors(series: &Series, run: impl Fn(&mut Posteriors) -> Result) -> Result<(f64, Answers)> {
    let (seconds, found) = median(|| {
        let mut found = Posteriors::default();
        run(&mut found)?;
        Ok(found)
    })?;
    let mut answers = vec![vec![found.log_likelihoods().iter().sum()]];
    for row in series.compared_rows() {
        let mut numbers = Vec::new();
        for &variable in &series.hidden {
            numbers.extend(found.marginal(row, variable).into_iter().flatten());
            for moment in [Posteriors::means, Posteriors::variances] {
                let columns = (0..).map_while(|component| moment(&found, variable, component));
                numbers.extend(columns.map(|column| column.get(row)));
            }
        }
        answers.push(numbers);
    }
    Ok((seconds, answers))
}

/// Paths may tie, so the answer is the log-probability of the best.
fn path(series: &Series) -> Result<(f64, Answers)> {
    let (seconds, path) =
        median(|| Ok(Smoother::new(&series.net, &options(series))?.path(&series.cases, &[])?))?;
    Ok((seconds, vec![path.log_probabilities]))
}

/// The answers are the new transition and sensor tables of a chain.
fn em_step(series: &Series) -> Result<(f64, Answers)> {
    let two = series.net.two_slices();
    let transition = two.variable("X@1")?;
    let sensors = [two.variable("Y@0")?, two.variable("Y@1")?];
    median(|| {
        let mut smoother = Smoother::new(&series.net, &options(series))?;
        let counts = smoother.expect(&series.cases, &[], |_| {})?.counts;
        let tied = counts[sensors[0]].iter().zip(&counts[sensors[1]]).map(|(a, b)| a + b);
        Ok(vec![
            normalised(counts[transition].clone(), two.state_counts()[transition]),
            normalised(tied.collect(), two.state_counts()[sensors[0]]),
        ])
    })
}

fn normalised(mut counts: Vec<f64>, states: usize) -> Vec<f64> {
    for row in counts.chunks_mut(states) {
        let total: f64 = row.iter().sum();
        for count in row {
            *count /= total;
        }
    }
    counts
}

/// `bn predict --smooth` on a chain, from CSV to Parquet. The answers are read from that file.
fn smooth_process(series: &Series) -> Result<(f64, Answers)> {
    let (net, csv, parquet) = (write_net(series)?, scratch("steps.csv")?, scratch("out.parquet")?);
    let mut text = String::new();
    for (variable, column) in series.cases.columns() {
        text.extend([series.net.name(variable), "\n"]);
        for &state in column {
            text.extend([&series.net.states(variable)[state as usize], "\n"]);
        }
    }
    std::fs::write(&csv, text)?;
    let (seconds, _) = process(|bn| {
        bn.arg("predict").args([&net, &csv]).args(["--smooth", "-t", "X", "-o"]).arg(&parquet)
    })?;
    let job = json!({ "path": parquet, "rows": series.job["rows"] });
    let answers = Field::run("series", &["Parquet"], &job)?.sole()?.1.clone();
    Ok((seconds, answers))
}

fn smooth_in_python(series: &Series) -> Result<(f64, Answers)> {
    let mut job = series.job.clone();
    job["path"] = json!(write_net(series)?);
    let field = Field::run("series", &["module"], &job)?;
    let (seconds, answers) = field.sole()?;
    Ok((seconds, answers.clone()))
}

fn write_net(series: &Series) -> Result<PathBuf> {
    let path = scratch("dynamic.json")?;
    bn_io::write_model(&path, series.net.clone())?;
    Ok(path)
}
