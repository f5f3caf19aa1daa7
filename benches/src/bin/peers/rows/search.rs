//! Structure learning. Both graphs are scored here, and compared with the true one.

use std::cell::{LazyCell, OnceCell};
use std::rc::Rc;

use bn_io::{ReadOptions, Source, parse_graph};
use bn_learn::{Data, Method, Options, Pdag, learn, score};
use bn_structure::{compare, cpdag, extend};

use super::Row;
use crate::Result;
use crate::measure::{Outcome, median, middle, once, process};
use crate::model::{Model, remember};
use crate::peer::Field;
use crate::sampled::Sampled;

/// Rounding, in a score.
pub(super) const TOLERANCE: f64 = 1e-4;

/// One peer's search on one table, which several rows share.
struct Contest {
    table: Rc<LazyCell<Sampled, Box<dyn FnOnce() -> Sampled>>>,
    peer: &'static str,
    field: OnceCell<Field>,
}

type Side = fn(&Sampled, Method) -> Result<(f64, Pdag)>;

pub(super) fn rows(models: &[Rc<Model>]) -> Vec<Row> {
    let (mut rows, mut on_threads) = (Vec::new(), Vec::new());
    let mut add = |input: &str, table, peer, kinds: &[(&'static str, f64, Method, Side)]| {
        let contest = Rc::new(Contest { table, peer, field: OnceCell::new() });
        for &(kind, target, method, side) in kinds {
            let contest = contest.clone();
            rows.push(Row::new(kind, input, target, move || contest.run(method, side)));
        }
    };
    let lazy = |make: Box<dyn FnOnce() -> Sampled>| Rc::new(LazyCell::new(make));
    for model in models {
        let (name, shared) = (model.name.as_str(), model.clone());
        let table = lazy(Box::new(move || Sampled::discrete(&shared.net)));
        if name == "andes" {
            for (kind, method) in [
                ("pc-threads", Method::Pc),
                ("ges-threads", Method::Ges),
                ("default-threads", Method::Auto),
            ] {
                let table = table.clone();
                on_threads.push(Row::new(kind, name, 1.8, move || threads(&table, method)));
            }
        }
        if ["alarm", "win95pts", "andes"].contains(&name) {
            add(
                name,
                table.clone(),
                "andrey PC",
                &[("pc", 30.0, Method::Pc, library), ("pc-process", 20.0, Method::Pc, command)],
            );
        }
        if ["alarm", "hepar2", "andes"].contains(&name) {
            add(
                name,
                table.clone(),
                "andrey GES",
                &[
                    ("ges", 30.0, Method::Ges, library),
                    ("ges-process", 20.0, Method::Ges, command),
                    ("default-search", 3.0, Method::Auto, library),
                ],
            );
        }
        if ["alarm", "hepar2", "win95pts"].contains(&name) {
            add(name, table, "bnlearn tabu", &[("tabu", 30.0, Method::Tabu, library)]);
        }
    }
    for n in [500, 1_000] {
        let (name, table) =
            (&format!("gaussian-{n}"), lazy(Box::new(move || Sampled::gaussian(n, 5_000, 0))));
        add(name, table.clone(), "FLOP", &[("order", 3.0, Method::Order, library)]);
        add(name, table, "andrey PC", &[("pc", 5.0, Method::Pc, library)]);
    }
    let kinds = ["pc", "pc-process", "ges", "ges-process", "tabu", "default-search", "order"];
    rows.sort_by_key(|row| kinds.iter().position(|&kind| kind == row.kind));
    rows.extend(on_threads);
    rows
}

fn threads(table: &Sampled, method: Method) -> Result<Outcome> {
    let (data, mut times) = (&table.data()?, [Vec::new(), Vec::new()]);
    for turn in 0..6 {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1 + turn % 2).build()?;
        let (seconds, found) =
            pool.install(|| once(|| learn(data, &Options { method, ..Default::default() })));
        times[turn % 2].push(found.map(|_| seconds)?);
    }
    let [one, two] = times.map(middle);
    Ok(Outcome::new(two, "ours on one thread", one))
}

fn library(table: &Sampled, method: Method) -> Result<(f64, Pdag)> {
    let restarts = (method == Method::Order).then_some(0);
    median(|| Ok(learn(&table.data()?, &Options { method, restarts, ..Default::default() })?.graph))
}

fn command(table: &Sampled, method: Method) -> Result<(f64, Pdag)> {
    whole_process(table, &["--method", &method.to_string()])
}

pub(super) fn whole_process(table: &Sampled, options: &[&str]) -> Result<(f64, Pdag)> {
    let path = table.csv()?;
    let (seconds, output) = process(|bn| bn.arg("learn").args(options).arg(&path))?;
    Ok((seconds, parse_graph(&Source::new("output.txt", output), &ReadOptions::default())?))
}

/// The default score of a DAG that the graph stands for. A peer's PC can leave none.
pub(super) fn score_of(data: &Data, graph: &Pdag) -> Result<Option<f64>> {
    Ok(extend(graph).ok().map(|dag| score(data, &dag, Default::default())).transpose()?)
}

impl Contest {
    fn theirs(&self) -> Result<(f64, Pdag)> {
        let field =
            remember(&self.field, || Field::run("search", &[self.peer], &self.table.job()?))?;
        let (seconds, answers) = field.sole()?;
        Ok((seconds, self.table.graph(answers)?))
    }

    fn run(&self, method: Method, side: Side) -> Result<Outcome> {
        let ((seconds, ours), (their_seconds, theirs)) =
            (side(&self.table, method)?, self.theirs()?);
        let (data, truth) = (&self.table.data()?, &cpdag(&self.table.truth));
        let scores = [score_of(data, &ours)?, score_of(data, &theirs)?];
        let [our_score, their_score] =
            scores.map(|score| score.map_or("no DAG".into(), |score| format!("{score:.1}")));
        let [our_distance, their_distance] =
            [&ours, &theirs].map(|graph| self.table.distance(graph));
        let mut notes = vec![format!(
            "score {our_score} / {their_score}; distance {our_distance} / {their_distance}"
        )];

        let is_below = |other: Option<f64>| scores[0].map(|ours| ours + TOLERANCE) < other;
        if method == Method::Pc {
            let pairs = compare(&ours, &theirs).adjacencies;
            let differing = pairs.extra() + pairs.missing();
            notes.extend((differing > 0).then(|| format!("skeletons differ in {differing} pairs")));
        } else if is_below(scores[1]) {
            notes.push("our score is worse".into());
        }
        if method == Method::Auto {
            let ges = learn(data, &Options { method: Method::Ges, ..Default::default() })?.score;
            notes.extend(is_below(Some(ges)).then(|| "below our GES".into()));
            notes.extend(is_below(score_of(data, truth)?).then(|| "below the true graph".into()));
        }
        let (is_worse, note) = (notes.len() > 1, notes.join("; "));
        Ok(Outcome { is_worse, note, ..Outcome::new(seconds, self.peer, their_seconds) })
    }
}
