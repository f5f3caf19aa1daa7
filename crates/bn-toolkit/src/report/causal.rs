//! Answers about the DAGs that a graph stands for.

use bn_structure::{Adjustment, BigUint, Comparison, Dag, Names, Obstacle, ObstacleKind, Overlap};
use serde::{Serialize, Serializer};

use super::GraphReport;

/// How many DAGs there are.
#[derive(Clone, Debug, Serialize)]
pub struct CountReport {
    /// In decimal, since it can pass any fixed width.
    pub count: String,
}

impl From<&BigUint> for CountReport {
    fn from(count: &BigUint) -> Self {
        Self { count: count.to_string() }
    }
}

/// Several DAGs, each serialised as a [`GraphReport`] as soon as it is made.
#[derive(Clone, Debug, Serialize)]
#[serde(bound = "I: Iterator<Item = Dag> + Clone")]
pub struct DagsReport<I> {
    /// An iterator over the DAGs.
    #[serde(serialize_with = "each_dag")]
    pub dags: I,
}

fn each_dag<S: Serializer>(
    dags: &(impl Iterator<Item = Dag> + Clone),
    serializer: S,
) -> Result<S::Ok, S::Error> {
    struct Owned(Dag);
    impl Serialize for Owned {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            GraphReport(self.0.as_pdag()).serialize(serializer)
        }
    }
    serializer.collect_seq(dags.clone().map(Owned))
}

/// Whether two nodes are d-separated.
#[derive(Clone, Debug, Serialize)]
pub struct SeparationReport<'a> {
    /// Whether every path is blocked.
    pub separated: bool,
    /// The nodes of an open path.
    pub path: Option<Vec<&'a str>>,
}

impl<'a> SeparationReport<'a> {
    /// Names the result of [`Dag::open_path`].
    pub fn new(names: &'a Names, path: Option<&[usize]>) -> Self {
        Self { separated: path.is_none(), path: path.map(|path| named(names, path)) }
    }
}

/// A node's Markov blanket.
#[derive(Clone, Debug, Serialize)]
pub struct BlanketReport<'a> {
    /// Its parents, its children and their other parents.
    pub blanket: Vec<&'a str>,
}

impl<'a> BlanketReport<'a> {
    /// The blanket of `node`, which is the same in all equivalent DAGs.
    pub fn new(dag: &'a Dag, node: usize) -> Self {
        Self { blanket: named(dag.names(), &dag.markov_blanket(node)) }
    }
}

/// What to adjust for.
#[derive(Clone, Debug, Serialize)]
pub struct AdjustmentReport<'a> {
    /// A set that is valid in every DAG, if there is one.
    pub adjustment_set: Option<Vec<&'a str>>,
    /// Whether that is the set of least asymptotic variance.
    pub optimal: bool,
    /// Whether the outcome descends from the treatment in none of the DAGs.
    pub no_effect: bool,
    /// Why there is no set.
    #[serde(flatten)]
    pub obstacle: Option<ObstacleReport<'a>>,
    /// The verdict on a set of the user's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked: Option<CheckReport<'a>>,
}

/// Whether a given set is an adjustment set.
#[derive(Clone, Debug, Serialize)]
pub struct CheckReport<'a> {
    /// The set.
    pub set: Vec<&'a str>,
    /// Whether it is valid in every DAG.
    pub valid: bool,
    /// Why it is not.
    #[serde(flatten)]
    pub obstacle: Option<ObstacleReport<'a>>,
}

/// An [`Obstacle`], with names.
#[derive(Clone, Debug, Serialize)]
pub struct ObstacleReport<'a> {
    /// A sentence.
    pub reason: String,
    /// The path at fault, if it is a path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<Vec<&'a str>>,
}

impl<'a> AdjustmentReport<'a> {
    /// Finds the best set, and checks the user's `own` if there is one.
    ///
    /// # Panics
    /// If `names` lacks one of the nodes.
    pub fn new(names: &'a Names, adjustment: &Adjustment, own: Option<&[usize]>) -> Self {
        let explain = |obstacle: Obstacle| ObstacleReport {
            reason: obstacle.to_string(),
            path: match obstacle.kind() {
                ObstacleKind::Undecided(path) | ObstacleKind::OpenPath(path) => {
                    Some(named(names, path))
                }
                _ => None,
            },
        };
        let checked = own.map(|set| {
            let obstacle = adjustment.check(set).err().map(explain);
            CheckReport { set: named(names, set), valid: obstacle.is_none(), obstacle }
        });
        let (best, no_effect) = (adjustment.best_set(), !adjustment.may_have_effect());
        Self {
            adjustment_set: best.as_ref().ok().map(|set| named(names, set)),
            optimal: best.is_ok() && !no_effect,
            no_effect,
            obstacle: best.err().map(explain),
            checked,
        }
    }
}

/// A [`Comparison`] as `shd`, `extra`, `missing` and `misoriented`, with the `precision` and
/// `recall` of `adjacencies` and `arrows`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ComparisonReport {
    shd: usize,
    extra: usize,
    missing: usize,
    misoriented: usize,
    adjacencies: Accuracy,
    arrows: Accuracy,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Accuracy {
    precision: Option<f64>,
    recall: Option<f64>,
}

impl From<&Comparison> for ComparisonReport {
    fn from(found: &Comparison) -> Self {
        let accuracy = |of: Overlap| Accuracy { precision: of.precision(), recall: of.recall() };
        Self {
            shd: found.shd(),
            extra: found.adjacencies.extra(),
            missing: found.adjacencies.missing(),
            misoriented: found.misoriented,
            adjacencies: accuracy(found.adjacencies),
            arrows: accuracy(found.arrows),
        }
    }
}

fn named<'a>(names: &'a Names, nodes: &[usize]) -> Vec<&'a str> {
    nodes.iter().map(|&v| &names[v]).collect()
}
