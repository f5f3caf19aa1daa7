//! Covariate adjustment that is valid in every DAG that a graph stands for.
//!
//! The criterion is that of Perković, Kalisch and Maathuis (Interpreting and using CPDAGs with
//! background knowledge, 2017), and the optimal set that of Henckel, Perković and Maathuis
//! (Graphical criteria for efficient total effect estimation, 2022). If every path that may be
//! causal starts with an arrow, the DAGs agree on both, so one of them answers for all.
//!
//! In a PAG, such a path must start with a *visible* arrow, and then one MAG answers for all
//! (Perković, Textor, Kalisch and Maathuis 2018).
//!
//! A sample that is conditioned on selected nodes must also meet the criterion of Correa, Tian and
//! Bareinboim (Generalized adjustment under confounding and selection biases, 2018).

mod minimal;
mod obstacle;
mod paths;
mod setup;

use std::borrow::Cow;

use bn_graph::{Dag, Mark, MixedEdge, MixedGraph, Role};

pub use self::obstacle::{Obstacle, ObstacleKind};
pub use self::paths::display_path;
pub(crate) use self::setup::members;

/// The question of what to adjust for, to estimate the total effect of some nodes on others.
///
/// Only observed nodes can be adjusted for, and the sample is conditioned on the selected ones.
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
    graph: Cow<'a, MixedGraph>,
    pub(crate) treatments: Vec<usize>,
    pub(crate) outcomes: Vec<usize>,
    /// A path for each first edge that may be causal, and is undirected or may be confounded.
    undecided: Vec<Vec<usize>>,
    /// After the graph's own nodes it has a latent one for each bidirected edge.
    pub(crate) dag: Dag,
    /// The nodes after the last treatment on directed paths to the outcomes, in `dag`.
    pub(crate) causal: Vec<usize>,
    forbidden: Vec<bool>,
    /// `dag` without the first edge of each causal path.
    pub(crate) back_door: Dag,
    selected: Vec<usize>,
}

impl Adjustment<'_> {
    /// Whether the outcome descends from the treatment in any of the DAGs. If not, there is no effect.
    pub fn may_have_effect(&self) -> bool {
        !self.undecided.is_empty() || !self.causal.is_empty()
    }

    /// A valid set of observed nodes, in ascending order. It is the [optimal](Self::is_optimal)
    /// one if that is observed. If not, it is the minimal set that is nearest to the outcome.
    ///
    /// # Errors
    /// If no set of observed nodes is valid.
    pub fn best_set(&self) -> Result<Vec<usize>, Obstacle> {
        let set = self.best_set_in_sample()?;
        self.check_representative(&set)?;
        Ok(set)
    }

    /// Whether `set`, which must be valid and ascend, gives estimates of an effect with no more
    /// asymptotic variance than any other valid set would, even one with latent nodes. In a PAG no
    /// set is known to.
    pub fn is_optimal(&self, set: &[usize]) -> bool {
        self.may_have_effect() && !self.graph.is_pag() && set == self.parent_set()
    }

    /// Checks that adjusting for `set` is valid in every DAG.
    ///
    /// # Errors
    /// If it is not.
    pub fn check(&self, set: &[usize]) -> Result<(), Obstacle> {
        Obstacle::check_nodes(&self.graph, set)?;
        self.check_question()?;
        self.check_members(set)?;
        self.check_back_doors(set)?;
        self.check_representative(set)
    }

    /// A set that gives the effect among the selected.
    fn best_set_in_sample(&self) -> Result<Vec<usize>, Obstacle> {
        self.check_question()?;
        let parents = self.parent_set();
        if self.check_members(&parents).is_ok() && self.check_back_doors(&parents).is_ok() {
            return Ok(parents);
        }
        if let Some(set) = self.nearest_set(&[]) {
            return Ok(set);
        }
        // No set does better than all the allowed ancestors, so what they leave open is the reason.
        let ends = [&self.treatments[..], &self.outcomes, &self.selected].concat();
        let mut ancestors = members(&self.dag.ancestors(&ends));
        ancestors.retain(|&v| self.is_allowed(v));
        self.check_back_doors(&ancestors)?;
        Ok(ancestors)
    }

    /// The other parents of the nodes on causal paths, or of the treatment if there is no such path.
    fn parent_set(&self) -> Vec<usize> {
        let heads = if self.causal.is_empty() { &self.treatments } else { &self.causal };
        let mut set: Vec<_> = heads.iter().flat_map(|&v| self.dag.parents(v)).copied().collect();
        set.retain(|&v| !self.is_end(v) && !self.forbidden[v] && !self.has(v, Role::Selected));
        set.sort_unstable();
        set.dedup();
        set
    }

    /// Checks that the treatments and outcomes are observed.
    pub(crate) fn check_ends(&self) -> Result<(), Obstacle> {
        let treatments = self.treatments.iter().map(|&v| (v, "treatment"));
        for (v, part) in treatments.chain(self.outcomes.iter().map(|&v| (v, "outcome"))) {
            if self.has(v, Role::Latent) {
                let message = format!("the {part}, {}, is latent", self.name(v));
                return Err(Obstacle::new(ObstacleKind::Latent(v), message));
            }
            if self.has(v, Role::Selected) {
                let message = format!("the sample is selected on the {part}, {}", self.name(v));
                return Err(Obstacle::new(ObstacleKind::Selected(v), message));
            }
        }
        Ok(())
    }

    /// The obstacles that no choice of set bears on.
    fn check_question(&self) -> Result<(), Obstacle> {
        self.check_ends()?;
        if let Some(path) = self.undecided.first() {
            let doubt = match self.edge(path[0], path[1]).marks {
                [_, Mark::Arrow] => "its first edge may hide a common cause",
                _ => "the direction of its first edge is unknown",
            };
            let message = format!("the path {} may be causal, and {doubt}", self.shown(path));
            return Err(Obstacle::new(ObstacleKind::Undecided(path.clone()), message));
        }
        if let Some(&v) = self.selected.iter().find(|&&v| self.forbidden[v]) {
            let message = format!(
                "the sample is selected on {}, which {}",
                self.name(v),
                self.why_forbidden()
            );
            return Err(Obstacle::new(ObstacleKind::Selected(v), message));
        }
        Ok(())
    }

    fn check_members(&self, set: &[usize]) -> Result<(), Obstacle> {
        for &v in set {
            let (kind, fault) = if self.treatments.contains(&v) {
                (ObstacleKind::Overlap(v), "is the treatment".into())
            } else if self.outcomes.contains(&v) {
                (ObstacleKind::Overlap(v), "is the outcome".into())
            } else if self.has(v, Role::Latent) {
                (ObstacleKind::Latent(v), "is latent".into())
            } else if self.forbidden[v] {
                (ObstacleKind::Forbidden(v), self.why_forbidden())
            } else {
                continue;
            };
            return Err(Obstacle::new(kind, format!("{} {fault}", self.name(v))));
        }
        Ok(())
    }

    fn check_back_doors(&self, set: &[usize]) -> Result<(), Obstacle> {
        let given = [set, &self.selected].concat();
        let Some(mut path) =
            self.back_door.open_path_between(&self.treatments, &self.outcomes, &given)
        else {
            return Ok(());
        };
        let mut message = format!("the path {} is open and not causal", self.shown(&path));
        if !self.selected.is_empty() {
            message += &format!(" in a sample selected on {}", self.listed(&self.selected));
        }
        path.retain(|&v| self.is_own(v));
        let latent: Vec<_> = path.iter().copied().filter(|&v| self.has(v, Role::Latent)).collect();
        if !latent.is_empty() {
            let verb = if latent.len() == 1 { "is" } else { "are" };
            message += &format!(", and {} {verb} latent", self.listed(&latent));
        }
        Err(Obstacle::new(ObstacleKind::OpenPath(path), message))
    }

    /// Checks that the effect among the selected, which `set` gives, is that in the population.
    fn check_representative(&self, set: &[usize]) -> Result<(), Obstacle> {
        if self.selected.is_empty() {
            return Ok(());
        }
        // With nothing given, two nodes are d-connected if they have an ancestor in common.
        let is_ancestor = self.back_door.ancestors(&self.outcomes);
        let ancestors: Vec<_> = (0..is_ancestor.len()).filter(|&v| is_ancestor[v]).collect();
        let is_connected = self.back_door.descendants(&ancestors);
        let mut connected = self.selected.iter().filter(|&&v| is_connected[v]);
        let Some(mut path) =
            connected.find_map(|&v| self.back_door.open_path_between(&self.outcomes, &[v], &[]))
        else {
            return Ok(());
        };
        let message = format!(
            "the path {} ties the outcome to the selection, so adjusting for {{{}}} gives the \
            effect among the selected, which need not be that in the population",
            self.shown(&path),
            self.listed(set),
        );
        path.retain(|&v| self.is_own(v));
        Err(Obstacle::new(ObstacleKind::Unrepresentative(path), message))
    }

    fn why_forbidden(&self) -> String {
        let treatments = self.listed(&self.treatments);
        let outcomes = self.listed(&self.outcomes);
        let verb =
            if self.graph.is_pag() { "may lie on or descend" } else { "lies on or descends" };
        format!("{verb} from a causal path from {treatments} to {outcomes}")
    }

    /// The edges at the treatments that leave the effect open, each from its treatment.
    pub fn deciding_edges(&self) -> Vec<MixedEdge> {
        self.undecided.iter().map(|path| self.edge(path[0], path[1])).collect()
    }

    /// Whether `dag` stands for the graph in every question about the effect, and the sample for
    /// the population.
    pub(crate) fn is_one_diagram(&self) -> bool {
        !self.graph.is_pag() && self.selected.is_empty() && self.check_question().is_ok()
    }

    fn edge(&self, from: usize, to: usize) -> MixedEdge {
        let end = self.graph.end(from, to).expect("a path follows edges");
        MixedEdge { nodes: [from, to], marks: [end.near, end.far] }
    }

    /// A path of `dag`, with the graph's own edges.
    fn shown(&self, path: &[usize]) -> String {
        let mut text = self.name(path[0]).to_owned();
        for &[a, b] in path.array_windows().filter(|&&[_, b]| self.is_own(b)) {
            let link = if self.is_own(a) { self.edge(a, b).symbol() } else { "<->" };
            text += &format!(" {link} {}", self.name(b));
        }
        text
    }

    /// Whether the graph has `node`, which otherwise stands for a bidirected edge.
    fn is_own(&self, node: usize) -> bool {
        node < self.graph.node_count()
    }

    /// Whether `node` may be in a set.
    pub(crate) fn is_allowed(&self, node: usize) -> bool {
        !self.forbidden[node] && !self.is_end(node) && self.is_observed(node)
    }

    pub(crate) fn is_observed(&self, node: usize) -> bool {
        self.is_own(node) && self.graph.roles().is_observed(node)
    }

    pub(crate) fn is_end(&self, node: usize) -> bool {
        self.treatments.contains(&node) || self.outcomes.contains(&node)
    }

    pub(crate) fn has(&self, node: usize, role: Role) -> bool {
        if self.is_own(node) { self.graph.roles().has(node, role) } else { role == Role::Latent }
    }

    fn name(&self, node: usize) -> &str {
        &self.dag.names()[node]
    }

    pub(crate) fn listed(&self, nodes: &[usize]) -> String {
        nodes.iter().map(|&v| self.name(v)).collect::<Vec<_>>().join(", ")
    }
}
