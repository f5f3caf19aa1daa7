//! From a graph of any kind to one DAG that answers for it.

use std::borrow::Cow;

use bn_graph::{Dag, Mark, MixedGraph, Role};

use super::paths::{PossiblePaths, undecided_paths};
use super::{Adjustment, Obstacle, ObstacleKind};
use crate::identification::ascending;
use crate::{Completion, complete, mag_in};

impl Completion {
    /// Prepares to find or check adjustment sets for the effect of `treatment` on `outcome`.
    /// [`Adjustment::new`] takes several of each.
    ///
    /// # Errors
    /// Unless they are two different nodes of the graph.
    pub fn adjustment(&self, treatment: usize, outcome: usize) -> Result<Adjustment<'_>, Obstacle> {
        Adjustment::in_class(self, &[treatment], &[outcome])
    }
}

impl<'a> Adjustment<'a> {
    /// Prepares the question in a diagram, a PAG, or a graph whose undirected edges stand for a
    /// class of DAGs.
    ///
    /// # Errors
    /// Unless there are treatments and outcomes, all of them different nodes of the graph, and some
    /// causal diagram fits the graph.
    pub fn new(
        graph: &'a MixedGraph,
        treatments: &[usize],
        outcomes: &[usize],
    ) -> Result<Self, Obstacle> {
        if graph.is_pag() {
            return Self::in_pag(graph, treatments, outcomes);
        }
        if let Some(edge) = graph.edges().find(|edge| edge.marks == [Mark::Tail; 2]) {
            let Some(pdag) = graph.to_pdag() else {
                return Err(unfit(format!(
                    "it has bidirected edges, and then {} needs a direction",
                    edge.display(graph.names())
                )));
            };
            return Self::in_class(&complete(&pdag).map_err(unfit)?, treatments, outcomes);
        }
        let dag = graph.with_latents().map_err(unfit)?;
        Self::in_dag(Cow::Borrowed(graph), dag, treatments, outcomes)
    }

    fn in_class(
        class: &Completion,
        treatments: &[usize],
        outcomes: &[usize],
    ) -> Result<Self, Obstacle> {
        let graph = Cow::Owned(class.graph().into());
        let mut question = Self::in_dag(graph, class.dag(), treatments, outcomes)?;
        question.undecided =
            undecided_paths(class.graph(), &question.treatments, &question.outcomes);
        Ok(question)
    }

    fn in_pag(
        pag: &'a MixedGraph,
        treatments: &[usize],
        outcomes: &[usize],
    ) -> Result<Self, Obstacle> {
        let dag = mag_in(pag).map_err(unfit)?.with_latents().map_err(unfit)?;
        let mut question = Self::in_dag(Cow::Borrowed(pag), dag, treatments, outcomes)?;
        let paths = PossiblePaths::new(pag, &question.treatments, &question.outcomes);
        question.undecided = paths.undecided();
        for v in members(&paths.forbidden()) {
            question.forbidden[v] = true;
        }
        Ok(question)
    }

    fn in_dag(
        graph: Cow<'a, MixedGraph>,
        dag: Dag,
        treatments: &[usize],
        outcomes: &[usize],
    ) -> Result<Self, Obstacle> {
        let treatments = ascending(treatments.to_vec());
        let outcomes = ascending(outcomes.to_vec());
        Obstacle::check_nodes(&graph, &treatments)?;
        Obstacle::check_nodes(&graph, &outcomes)?;
        if treatments.is_empty() || outcomes.is_empty() {
            let message = "an effect needs a treatment and an outcome".to_owned();
            return Err(Obstacle::new(ObstacleKind::NoQuestion, message));
        }
        let is_treatment = dag.mask(&treatments);
        if let Some(&both) = outcomes.iter().find(|&&v| is_treatment[v]) {
            let message = format!("{} is both the treatment and the outcome", &graph.names()[both]);
            return Err(Obstacle::new(ObstacleKind::Overlap(both), message));
        }
        let after = dag.descendants(&treatments);
        let before = dag.reach_within(&outcomes, Dag::parents, |v| !is_treatment[v]);
        let is_causal = |v: usize| after[v] && before[v];
        let causal = Vec::from_iter((0..dag.node_count()).filter(|&v| is_causal(v)));
        Ok(Self {
            undecided: Vec::new(),
            forbidden: dag.descendants(&causal),
            back_door: dag.without_edges(|a, b| is_treatment[a] && is_causal(b)),
            selected: graph.roles().nodes(Role::Selected).collect(),
            graph,
            treatments,
            outcomes,
            dag,
            causal,
        })
    }
}

fn unfit(cause: impl std::fmt::Display) -> Obstacle {
    Obstacle::new(ObstacleKind::Unfit, format!("the graph cannot be read causally: {cause}"))
}

pub(crate) fn members(is_member: &[bool]) -> Vec<usize> {
    (0..is_member.len()).filter(|&node| is_member[node]).collect()
}
