//! Covariate adjustment that is valid in every DAG that a graph stands for.
//!
//! The criterion is that of Perković, Kalisch and Maathuis (Interpreting and using CPDAGs with
//! background knowledge, 2017), and the optimal set that of Henckel, Perković and Maathuis
//! (Graphical criteria for efficient total effect estimation, 2022). If every path that may be
//! causal starts with an arrow, the DAGs agree on both, so one of them answers for all.

use bn_graph::{Dag, Names, Pdag};
use foldhash::HashMap;

use crate::Completion;

/// The question of what to adjust for, to estimate the total effect of one node on another.
///
/// ```
/// use bn_structure::{Pdag, complete};
///
/// let graph = Pdag::from_names(&[("age", "dose"), ("age", "cure"), ("dose", "cure")], &[])?;
/// let class = complete(&graph)?;
/// let adjustment = class.adjustment(1, 2)?;
/// assert_eq!(adjustment.best_set()?, [0]);
/// assert_eq!(
///     adjustment.check(&[]).unwrap_err().to_string(),
///     "the path dose <- age -> cure is open and not causal",
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Adjustment<'a> {
    graph: &'a Pdag,
    treatment: usize,
    outcome: usize,
    /// A path that is causal in some DAGs and starts with an undirected edge.
    undecided: Option<Vec<usize>>,
    dag: Dag,
    /// The nodes after the treatment on its directed paths to the outcome, in `dag`.
    causal: Vec<usize>,
    forbidden: Vec<bool>,
}

/// Why a set is no adjustment set, or why there is none. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Obstacle {
    kind: ObstacleKind,
    message: String,
}

/// What is wrong in an [`Obstacle`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObstacleKind {
    /// The graph has no node with this number.
    UnknownNode(usize),
    /// This node is both treatment and outcome, or is one of them and in the set.
    Overlap(usize),
    /// This path from treatment to outcome may be causal, and starts with an undirected edge.
    Undecided(Vec<usize>),
    /// This member of the set is on a causal path, or descends from a node that is.
    Forbidden(usize),
    /// The set leaves open this path from treatment to outcome, which is not causal.
    OpenPath(Vec<usize>),
}

impl Obstacle {
    /// What is wrong.
    pub fn kind(&self) -> &ObstacleKind {
        &self.kind
    }

    fn check_nodes(graph: &Pdag, nodes: &[usize]) -> Result<(), Self> {
        let Some(&v) = nodes.iter().find(|&&v| v >= graph.node_count()) else { return Ok(()) };
        Err(Self { kind: ObstacleKind::UnknownNode(v), message: format!("there is no node {v}") })
    }
}

impl Completion {
    /// Prepares to find or check adjustment sets for the effect of `treatment` on `outcome`.
    ///
    /// # Errors
    /// Unless they are two different nodes of the graph.
    pub fn adjustment(&self, treatment: usize, outcome: usize) -> Result<Adjustment<'_>, Obstacle> {
        let graph = &self.graph;
        Obstacle::check_nodes(graph, &[treatment, outcome])?;
        if treatment == outcome {
            let message =
                format!("{} is both the treatment and the outcome", &graph.names()[outcome]);
            return Err(Obstacle { kind: ObstacleKind::Overlap(outcome), message });
        }
        let dag = self.dag();
        let (after, before) = (dag.descendants(&[treatment]), dag.ancestors(&[outcome]));
        let causal = Vec::from_iter(
            (0..dag.node_count()).filter(|&v| v != treatment && after[v] && before[v]),
        );
        let (undecided, forbidden) =
            (undecided_path(graph, treatment, outcome), dag.descendants(&causal));
        Ok(Adjustment { graph, treatment, outcome, undecided, dag, causal, forbidden })
    }
}

impl Adjustment<'_> {
    /// Whether the outcome descends from the treatment in any of the DAGs. If not, there is no effect.
    pub fn may_have_effect(&self) -> bool {
        self.undecided.is_some() || !self.causal.is_empty()
    }

    /// A valid set, in ascending order. If there may be an effect it is the optimal one, which gives
    /// estimates of the least asymptotic variance. Otherwise it d-separates treatment and outcome.
    ///
    /// # Errors
    /// If no set is valid.
    pub fn best_set(&self) -> Result<Vec<usize>, Obstacle> {
        let heads = if self.causal.is_empty() { &[self.treatment][..] } else { &self.causal };
        let parents = heads.iter().flat_map(|&v| self.dag.parents(v)).copied();
        let mut set = Vec::from_iter(parents.filter(|&v| !self.is_end(v) && !self.forbidden[v]));
        set.sort_unstable();
        set.dedup();
        self.check(&set).map(|()| set)
    }

    /// Checks that adjusting for `set` is valid in every DAG.
    ///
    /// # Errors
    /// If it is not.
    pub fn check(&self, set: &[usize]) -> Result<(), Obstacle> {
        let names = self.graph.names();
        let [treatment, outcome] = [self.treatment, self.outcome].map(|v| &names[v]);
        Obstacle::check_nodes(self.graph, set)?;
        let (kind, message) = if let Some(path) = &self.undecided {
            let message = format!(
                "the path {} may be causal, and the direction of its first edge is unknown",
                display_path(self.graph, path)
            );
            (ObstacleKind::Undecided(path.clone()), message)
        } else if let Some(&v) = set.iter().find(|&&v| self.is_end(v)) {
            let role = if v == self.treatment { "treatment" } else { "outcome" };
            (ObstacleKind::Overlap(v), format!("{} is the {role}", &names[v]))
        } else if let Some(&v) = set.iter().find(|&&v| self.forbidden[v]) {
            let message = format!(
                "{} lies on or descends from a causal path from {treatment} to {outcome}",
                &names[v]
            );
            (ObstacleKind::Forbidden(v), message)
        } else if let Some(path) =
            self.back_door_graph(names).open_path(self.treatment, self.outcome, set)
        {
            let message =
                format!("the path {} is open and not causal", display_path(self.graph, &path));
            (ObstacleKind::OpenPath(path), message)
        } else {
            return Ok(());
        };
        Err(Obstacle { kind, message })
    }

    fn is_end(&self, node: usize) -> bool {
        node == self.treatment || node == self.outcome
    }

    /// The DAG without the first edge of each causal path.
    fn back_door_graph(&self, names: &Names) -> Dag {
        let kept = self
            .dag
            .edges()
            .filter(|(a, b)| *a != self.treatment || self.causal.binary_search(b).is_err());
        Dag::new(names.clone(), &Vec::from_iter(kept)).expect("part of a DAG has no cycle")
    }
}

/// A path as `a -> b <- c -- d`.
///
/// # Panics
/// If `graph` lacks one of the nodes.
pub fn display_path(graph: &Pdag, path: &[usize]) -> impl std::fmt::Display {
    std::fmt::from_fn(move |f| {
        path.iter().take(1).try_for_each(|&v| f.write_str(&graph.names()[v]))?;
        path.array_windows().try_for_each(|&[a, b]| {
            let link = match (graph.has_directed(a, b), graph.has_directed(b, a)) {
                (true, _) => "->",
                (_, true) => "<-",
                _ => "--",
            };
            write!(f, " {link} {}", &graph.names()[b])
        })
    })
}

/// A path from `treatment` to `outcome` that starts with an undirected edge, and has no arrow from
/// any of its nodes to an earlier one.
///
/// After the first edge it may be taken to be unshielded, and then only its own edges need a look.
/// So the search runs back from the outcome over edges, and enters each once.
fn undecided_path(graph: &Pdag, treatment: usize, outcome: usize) -> Option<Vec<usize>> {
    let is_allowed = |v: usize| v != treatment && !graph.has_directed(v, treatment);
    let mut unused: HashMap<usize, Vec<usize>> = HashMap::default();
    // A node, and the place in this list of the one that follows it.
    let mut reached = Vec::from_iter(is_allowed(outcome).then_some((outcome, None::<usize>)));
    let mut place = 0;
    while let Some(&(v, next)) = reached.get(place) {
        if graph.has_undirected(treatment, v) {
            let places = std::iter::successors(Some(place), |&place| reached[place].1);
            return Some(
                [treatment].into_iter().chain(places.map(|place| reached[place].0)).collect(),
            );
        }
        let next = next.map(|place| reached[place].0);
        let tails =
            || graph.parents(v).chain(graph.undirected(v)).filter(|&u| is_allowed(u)).collect();
        let is_unshielded =
            |u: &mut usize| next.is_none_or(|w| *u != w && !graph.is_adjacent(*u, w));
        let entered = unused.entry(v).or_insert_with(tails).extract_if(.., is_unshielded);
        reached.extend(entered.map(|u| (u, Some(place))));
        place += 1;
    }
    None
}
