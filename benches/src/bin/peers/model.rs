//! The networks, with what the rows on one network share.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::rc::Rc;

use bn_benches::inputs::{self, Lazy};
use bn_benches::networks::{Shape, cases, table, text_of};
use bn_graph::{Search, triangulate};
use bn_io::{ReadOptions, Source};
use bn_pearl::{Cases, Evidence, Options, Plan, Workload};
use serde_json::{Value, json};

use crate::measure::once;
use crate::peer::Field;
use crate::{Result, scratch};

/// The standard networks of the bnlearn repository, and the entries of their smallest known junction
/// trees.
pub(crate) const STANDARD: [(&str, u32); 15] = [
    ("alarm", 996),
    ("hepar2", 2_617),
    ("win95pts", 2_684),
    ("hailfinder", 9_406),
    ("insurance", 23_880),
    ("pathfinder", 182_641),
    ("water", 3_028_305),
    ("andes", 255_710),
    ("pigs", 527_580),
    ("mildew", 3_400_464),
    ("barley", 17_140_796),
    ("diabetes", 10_021_411),
    ("munin", 10_815_005),
    ("munin1", 74_228_877),
    ("link", 25_145_098),
];

/// How many cases a plan is told to expect.
pub(crate) const PLANNED_CASES: u64 = 100_000;
/// How many cases have their answers compared.
pub(crate) const COMPARED: usize = 8;

pub(crate) struct Model {
    pub(crate) name: String,
    pub(crate) net: Lazy,
    file: Option<PathBuf>,
    cases: OnceCell<Vec<Evidence>>,
    plans: [OnceCell<(f64, Plan)>; 2],
    field: OnceCell<Field>,
}

/// The standard networks in the given folder; with `more`, also its others and some generated ones.
pub(crate) fn all(more: bool) -> Vec<Rc<Model>> {
    let given = inputs::given().zip(inputs::files()).map(|((name, net), (_, file))| {
        Model::new(name.split(['/', '.']).nth(1).unwrap_or(&name), net, Some(file))
    });
    let generated = inputs::generated(&[(Shape::Loopy, &[40, 1_000]), (Shape::Grid, &[100])]);
    let mut models: Vec<_> = given
        .chain(generated.map(|(name, net)| Model::new(&name, net, None)))
        .filter(|model| more || model.rank().is_some())
        .collect();
    models.sort_by_key(|model| model.rank().unwrap_or(usize::MAX));
    models
}

impl Model {
    pub(crate) fn new(name: &str, net: Lazy, file: Option<PathBuf>) -> Rc<Self> {
        let (cases, plans, field) = Default::default();
        Rc::new(Self { name: name.replace('/', "-"), net, file, cases, plans, field })
    }

    /// Its place in [`STANDARD`].
    pub(crate) fn rank(&self) -> Option<usize> {
        STANDARD.iter().position(|&(name, _)| name == self.name)
    }

    /// Whether it is one of those so small that the targets are lower.
    pub(crate) fn is_small(&self) -> bool {
        self.rank().map_or(self.name == "child", |rank| rank < 4)
    }

    pub(crate) fn cases(&self) -> &[Evidence] {
        self.cases.get_or_init(|| cases(&self.net, 4096))
    }

    /// The seconds that planning took, and the plan.
    pub(crate) fn plan(&self, in_batches: bool) -> Result<&(f64, Plan)> {
        remember(&self.plans[usize::from(in_batches)], || {
            let examples = &Cases::from(self.cases());
            let workload = Workload { examples, cases: PLANNED_CASES, in_batches };
            let (seconds, plan) = once(|| Plan::new(&self.net, &Options::default(), &workload));
            Ok((seconds, plan?))
        })
    }

    /// The peers on [`Self::cases`]. They have no batch call, so this serves several rows.
    pub(crate) fn field(&self) -> Result<&Field> {
        remember(&self.field, || {
            let (graph, states) = (self.net.dag().moral_graph(), self.net.state_counts());
            let entries = triangulate(&graph, states, &Search::default()).entries();
            let is_too_large = ["barley", "diabetes", "munin", "link"];
            let peers: &[_] = match entries {
                _ if is_too_large.iter().any(|name| self.name.starts_with(name)) => &["pyAgrum"],
                _ if self.is_small() => &["CK native"],
                ..20_000.0 if self.net.len() < 200 => &["CK native", "CK"],
                _ => &["CK", "pyAgrum"],
            };
            Field::run("marginals", peers, &self.job(&self.cases()[..1024]))
        })
    }

    /// The network at full precision, and some cases.
    pub(crate) fn job(&self, cases: &[Evidence]) -> Value {
        let net = &*self.net;
        json!({
            "states": net.state_counts(),
            "parents": Vec::from_iter((0..net.len()).map(|v| net.parents(v))),
            "tables": Vec::from_iter((0..net.len()).map(|v| table(net, v))),
            "cases": Vec::from_iter(cases.iter().map(|case| Vec::from_iter(case.iter()))),
            "compared": COMPARED,
        })
    }

    /// Writes the network as BIF, unzipped.
    pub(crate) fn bif(&self) -> Result<PathBuf> {
        let text = match &self.file {
            Some(file) => Source::open(file, &ReadOptions::default())?.text().to_owned(),
            None => text_of(&self.net, bn_io::NetworkFormat::Bif),
        };
        let path = scratch("network.bif")?;
        std::fs::write(&path, text)?;
        Ok(path)
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        (0..self.net.len()).map(|v| self.net.name(v)).collect()
    }
}

pub(crate) fn remember<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    make().map(|value| cell.get_or_init(|| value))
}
