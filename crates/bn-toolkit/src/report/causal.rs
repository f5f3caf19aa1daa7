//! Answers about the DAGs that a graph stands for.

use bn_structure::{BigUint, Comparison, Dag, Names, Overlap};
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
    /// The observed nodes that shield it from the other observed ones.
    pub blanket: Vec<&'a str>,
}

impl<'a> BlanketReport<'a> {
    /// The blanket of `node`, which is the same in all equivalent DAGs.
    pub fn new(dag: &'a Dag, node: usize) -> Self {
        Self { blanket: named(dag.names(), &dag.markov_blanket(node)) }
    }
}

/// How far an estimated graph is from a reference.
#[derive(Clone, Debug, Serialize)]
pub struct ComparisonReport<'a> {
    /// With both graphs reduced to their equivalence classes.
    #[serde(flatten)]
    pub classes: DistanceReport,
    /// With the arrows as they stand.
    pub as_drawn: DistanceReport,
    /// The nodes that the reference lacks.
    #[serde(skip)]
    pub only_in_estimate: Vec<&'a str>,
    /// The nodes that the estimate lacks.
    #[serde(skip)]
    pub only_in_reference: Vec<&'a str>,
}

/// The figures of a [`Comparison`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct DistanceReport {
    /// The structural Hamming distance, which is the sum of the next three.
    pub shd: usize,
    /// The pairs that only the estimate joins.
    pub extra: usize,
    /// The pairs that only the reference joins.
    pub missing: usize,
    /// The pairs that both join, in different ways.
    pub misoriented: usize,
    /// Of the pairs that any edge joins.
    pub adjacencies: AccuracyReport,
    /// Of the directed edges.
    pub arrows: AccuracyReport,
    /// Of the bidirected edges, if either graph has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bidirected: Option<AccuracyReport>,
}

/// The shares of an [`Overlap`]. A share of nothing is none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct AccuracyReport {
    /// The share of the estimate's that are right.
    pub precision: Option<f64>,
    /// The share of the reference's that were found.
    pub recall: Option<f64>,
}

impl From<Comparison> for DistanceReport {
    fn from(found: Comparison) -> Self {
        let accuracy =
            |of: Overlap| AccuracyReport { precision: of.precision(), recall: of.recall() };
        Self {
            shd: found.shd(),
            extra: found.adjacencies.extra(),
            missing: found.adjacencies.missing(),
            misoriented: found.misoriented,
            adjacencies: accuracy(found.adjacencies),
            arrows: accuracy(found.arrows),
            bidirected: (found.bidirected != Overlap::default())
                .then(|| accuracy(found.bidirected)),
        }
    }
}

pub(super) fn named<'a>(names: &'a Names, nodes: &[usize]) -> Vec<&'a str> {
    nodes.iter().map(|&v| &names[v]).collect()
}
