//! The way in: a method and its settings, and what it found.

use std::fmt;
use std::time::Duration;

use crate::blanks::complete;
use crate::constraints::Constraints;
use crate::judge::interacting;
use crate::pc::independence::test_for;
use crate::score::Scores;
use crate::score::families::Families;
use crate::search::{Structure, exact, ges, order, structure_of, tabu, to_dag};
use crate::watch::{Watch, Watcher};
use crate::{Criterion, Dag, Data, Error, Knowledge, Pdag, Resolution, pc, score};

/// A way to search for a structure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The exact optimum on small problems, and otherwise GES and then order search with restarts.
    #[default]
    Auto,
    /// PC-stable, with G² or Fisher's z.
    Pc,
    /// Greedy equivalence search, with deletions first.
    Ges,
    /// Tabu search over DAGs.
    Tabu,
    /// Search over orders of the variables.
    Order,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Pc => "pc",
            Self::Ges => "ges",
            Self::Tabu => "tabu",
            Self::Order => "order",
        })
    }
}

impl std::str::FromStr for Method {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let mut all = [Self::Auto, Self::Pc, Self::Ges, Self::Tabu, Self::Order].into_iter();
        all.find(|method| method.to_string() == name).ok_or("expected auto, pc, ges, tabu or order")
    }
}

/// How to learn a structure.
#[derive(Clone)]
pub struct Options<'a> {
    /// The search.
    pub method: Method,
    /// The score that is maximised, and that PC's result is given.
    pub criterion: Criterion,
    /// Tiers, and required and forbidden edges. Names that match no column are ignored.
    pub knowledge: Option<&'a Knowledge>,
    /// PC's significance level. The default is 0.01.
    pub alpha: f64,
    /// How often order search starts again from a shaken copy of its best. `None` suits the size.
    pub restarts: Option<usize>,
    /// Fixes the restarts, and the bootstrap's samples.
    pub seed: u64,
    /// After this long, the best graph so far is returned. It then depends on the machine.
    pub time_limit: Option<Duration>,
    /// Hears of progress, and can stop the search.
    pub watcher: Option<Watcher<'a>>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            method: Method::default(),
            criterion: Criterion::default(),
            knowledge: None,
            alpha: 0.01,
            restarts: None,
            seed: 0,
            time_limit: None,
            watcher: None,
        }
    }
}

/// A learned structure.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Learned {
    /// The equivalence class, narrowed by the knowledge. Its directed edges are the compelled ones.
    pub graph: Pdag,
    /// One DAG that the graph stands for.
    pub dag: Dag,
    /// Their score.
    pub score: f64,
    /// Whether it is proven that no DAG scores higher.
    pub is_optimal: bool,
    /// Whether the time limit or the watcher cut the search short.
    pub was_stopped: bool,
    /// The conflicts that PC had to resolve.
    pub resolutions: Vec<Resolution>,
    /// In a table of mixed columns, those whose family in `dag` was scored with interactions. The
    /// effects on the others add up.
    pub interactions: Vec<usize>,
}

/// Learns a structure.
pub fn learn(data: &Data, options: &Options<'_>) -> Result<Learned, Error> {
    learn_watched(data, options, &Watch::new(options.time_limit, options.watcher))
}

pub(crate) fn learn_watched(
    data: &Data,
    options: &Options<'_>,
    watch: &Watch<'_>,
) -> Result<Learned, Error> {
    let Found { dag, completed, is_optimal, resolutions } = search(data, options, watch)?;
    let mut interactions = Vec::new();
    if data.is_mixed() {
        interactions = interacting(completed.as_ref().unwrap_or(data), &dag, options.criterion)?;
    }
    let dag = data.unsorted(&dag);
    let no_knowledge = Knowledge::default();
    let knowledge = options.knowledge.unwrap_or(&no_knowledge);
    let constraints = Constraints::for_table(data.names(), knowledge, |v| data.is_constant(v))?;
    let graph = constraints.narrowed_class_of(&dag, |a, b| data.tells_apart(a, b));
    let score = score(data, &dag, options.criterion)?;
    Ok(Learned {
        graph,
        dag,
        score,
        is_optimal,
        was_stopped: watch.has_stopped(),
        resolutions,
        interactions,
    })
}

/// What a method found.
pub(crate) struct Found {
    /// Over the columns in the searches' order.
    pub(crate) dag: Dag,
    /// The table that it was found on, if blanks had to be drawn.
    pub(crate) completed: Option<Data>,
    is_optimal: bool,
    resolutions: Vec<Resolution>,
}

pub(crate) fn search(
    data: &Data,
    options: &Options<'_>,
    watch: &Watch<'_>,
) -> Result<Found, Error> {
    if !(options.alpha > 0.0 && options.alpha < 1.0) {
        return Err(Error::Setting("the significance level must lie between 0 and 1"));
    }
    if options.method == Method::Pc && data.table.has_experiments() {
        return Err(Error::Setting(
            "PC's tests take no experiments; use a method that has a score",
        ));
    }
    let no_knowledge = Knowledge::default();
    let knowledge = options.knowledge.unwrap_or(&no_knowledge);
    let constraints = Constraints::for_table(&data.sorted_names, knowledge, |v| {
        data.table.columns[v].is_constant()
    })?;
    let completion = if data.table.has_blanks() {
        Some(complete(data, &constraints, options, watch)?)
    } else {
        None
    };
    let completed = completion.as_ref().map_or(data, |completion| &completion.data);
    let mut is_optimal = false;
    let mut resolutions = Vec::new();
    let dag = if options.method == Method::Pc {
        let found =
            pc::run(&*test_for(&completed.summary()?.shared, options.alpha), &constraints, watch);
        resolutions = found
            .resolutions
            .into_iter()
            .map(|own| own.renumbered(|v| data.column_at(v)))
            .collect();
        found.dag
    } else {
        let scores = options.criterion.on(completed)?;
        let families = &Families::new(&scores, &constraints);
        let mut optimum = None;
        if options.method == Method::Auto && exact::is_affordable(&scores, families) {
            optimum = exact::search(&scores, families, watch);
        }
        // The best graph for one completion need not be the best for the cells that are known.
        is_optimal = optimum.is_some() && completion.is_none();
        let start = completion.as_ref().map(|completion| structure_of(families, &completion.dag));
        let structure =
            optimum.unwrap_or_else(|| local_search(data, &scores, families, start, options, watch));
        to_dag(&data.sorted_names, &structure)
    };
    let completed = completion.map(|completion| completion.data);
    Ok(Found { dag, completed, is_optimal, resolutions })
}

/// `start` is a graph that an earlier search found.
fn local_search(
    data: &Data,
    scores: &Scores<'_>,
    families: &Families<'_>,
    start: Option<Structure>,
    options: &Options<'_>,
    watch: &Watch<'_>,
) -> Structure {
    /// With more columns, GES takes longer than the order search that it would start, and helps it less.
    const MOST_FOR_GES: usize = 300;
    // GES takes all the DAGs of a class to score the same, which experiments and interactions undo.
    let has_classes = scores.is_equivalent();
    let greedy = || ges::search(families, families.start(), true, watch);
    let start = match options.method {
        Method::Tabu => return tabu::search(families, watch),
        Method::Ges if has_classes => return greedy(),
        Method::Ges => return order::search(families, Some(greedy()), 0, options.seed, watch),
        Method::Order => start,
        _ => start.or_else(|| (has_classes && families.len() <= MOST_FOR_GES).then(greedy)),
    };
    let restarts = options.restarts.unwrap_or_else(|| default_restarts(data, families));
    let ordered = order::search(families, start, restarts, options.seed, watch);
    if has_classes { ges::search(families, ordered, false, watch) } else { ordered }
}

/// Up to two for each column. A restart costs more with more columns or rows, so a large table gets fewer.
fn default_restarts(data: &Data, families: &Families<'_>) -> usize {
    /// With mixed columns a restart costs several times as much. With blanks it could gain only
    /// what the luck of one completion gives.
    const SHARE: f64 = 0.2;
    /// The most that restarts times columns may be.
    const BUDGET: f64 = 16_000.0;
    /// The budget shrinks once scoring a set takes more nanoseconds than this.
    const CHEAP_SET: f64 = 2e5;
    let columns = families.len();
    let affordable = BUDGET / columns as f64 * (CHEAP_SET / families.set_cost()).min(1.0);
    let restarts = affordable.min(2.0 * columns as f64);
    (if data.is_mixed() || data.table.has_blanks() { SHARE * restarts } else { restarts }) as usize
}
