//! What to adjust for, or why nothing will do.

use bn_structure::{Adjustment, Completion, MixedGraph, Names, Obstacle, ObstacleKind};
use serde::Serialize;

use super::causal::named;
use crate::causal::Ends;

/// What to adjust for.
#[derive(Clone, Debug, Serialize)]
pub struct AdjustmentReport<'a> {
    /// A set of observed nodes that is valid in every DAG, if there is one.
    pub adjustment_set: Option<Vec<&'a str>>,
    /// Whether that is the set of least asymptotic variance.
    pub optimal: bool,
    /// Whether the outcome descends from the treatment in none of the DAGs.
    pub no_effect: bool,
    /// Sets from which no member can be spared, the smallest first, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimal_sets: Option<Vec<Vec<&'a str>>>,
    /// Whether there are more of them than were asked for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub more_minimal_sets: bool,
    /// Why there is no set.
    #[serde(flatten)]
    pub obstacle: Option<ObstacleReport<'a>>,
    /// The edge whose direction would have to be known, if that is why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undecided: Option<UndecidedReport<'a>>,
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

/// An undirected edge on which the answer depends.
#[derive(Clone, Debug, Serialize)]
pub struct UndecidedReport<'a> {
    /// The treatment and its neighbour.
    pub edge: [&'a str; 2],
    /// The answer for each of the edge's two directions.
    pub directions: Vec<DirectionReport<'a>>,
    /// How to settle it.
    pub help: &'static str,
}

/// The answer if an undirected edge were known to be one arrow.
#[derive(Clone, Debug, Serialize)]
pub struct DirectionReport<'a> {
    /// Its tail and its head.
    pub arrow: [&'a str; 2],
    /// What to adjust for then.
    #[serde(flatten)]
    pub answer: AdjustmentReport<'a>,
}

const HOW_TO_SETTLE: &str = "direct the edge in the graph, or give knowledge that does, such as \
    tiers in order of time";

impl<'a> AdjustmentReport<'a> {
    /// Finds the best set, and checks the user's `own` if there is one.
    ///
    /// # Errors
    /// Unless `treatment` and `outcome` are two different nodes of the graph.
    ///
    /// # Panics
    /// If the graph lacks a member of `own`.
    pub fn new(
        class: &'a Completion,
        treatment: usize,
        outcome: usize,
        own: Option<&[usize]>,
    ) -> Result<Self, Obstacle> {
        let ends = Ends { treatments: vec![treatment], outcomes: vec![outcome] };
        Self::of(class.graph().names(), &class.graph().into(), &ends, own, None)
    }

    /// The same for any `graph`, which has these `names`.
    pub(crate) fn of(
        names: &'a Names,
        graph: &MixedGraph,
        ends: &Ends,
        own: Option<&[usize]>,
        most_minimal: Option<usize>,
    ) -> Result<Self, Obstacle> {
        let question = Question { names, ends, own, most_minimal };
        let (mut report, edge) = question.answer(graph)?;
        let Some([treatment, neighbour]) = edge else { return Ok(report) };
        let Some(Ok(class)) = graph.to_pdag().as_ref().map(bn_structure::complete) else {
            return Ok(report);
        };
        let mut directions = Vec::new();
        for (tail, head) in [(treatment, neighbour), (neighbour, treatment)] {
            let mut narrowed = class.clone();
            narrowed.orient(tail, head).expect("an undirected edge can point either way");
            let (answer, _) = question.answer(&narrowed.graph().into())?;
            directions.push(DirectionReport { arrow: [&names[tail], &names[head]], answer });
        }
        let edge = [&names[treatment], &names[neighbour]];
        report.undecided = Some(UndecidedReport { edge, directions, help: HOW_TO_SETTLE });
        Ok(report)
    }
}

struct Question<'a, 'b> {
    names: &'a Names,
    ends: &'b Ends,
    own: Option<&'b [usize]>,
    most_minimal: Option<usize>,
}

impl<'a> Question<'a, '_> {
    /// The answer for `graph`, and an edge from a treatment that leaves it open.
    fn answer(
        &self,
        graph: &MixedGraph,
    ) -> Result<(AdjustmentReport<'a>, Option<[usize; 2]>), Obstacle> {
        let adjustment = Adjustment::new(graph, &self.ends.treatments, &self.ends.outcomes)?;
        let checked = self.own.map(|set| {
            let obstacle = adjustment.check(set).err().map(|obstacle| self.explain(&obstacle));
            CheckReport { set: named(self.names, set), valid: obstacle.is_none(), obstacle }
        });
        let best = adjustment.best_set();
        let most = self.most_minimal.unwrap_or(0);
        let minimal = self.most_minimal.map(|most| adjustment.minimal_sets(most.saturating_add(1)));
        let report = AdjustmentReport {
            more_minimal_sets: minimal.as_ref().is_some_and(|sets| sets.len() > most),
            minimal_sets: minimal
                .map(|sets| sets.iter().take(most).map(|set| named(self.names, set)).collect()),
            adjustment_set: best.as_ref().ok().map(|set| named(self.names, set)),
            optimal: best.as_ref().is_ok_and(|set| adjustment.is_optimal(set)),
            no_effect: !adjustment.may_have_effect(),
            obstacle: best.as_ref().err().map(|obstacle| self.explain(obstacle)),
            undecided: None,
            checked,
        };
        let edge = match best.as_ref().map_err(Obstacle::kind) {
            Err(ObstacleKind::Undecided(path)) => Some([path[0], path[1]]),
            _ => None,
        };
        Ok((report, edge))
    }

    fn explain(&self, obstacle: &Obstacle) -> ObstacleReport<'a> {
        let path = match obstacle.kind() {
            ObstacleKind::Undecided(path)
            | ObstacleKind::OpenPath(path)
            | ObstacleKind::Unrepresentative(path) => Some(named(self.names, path)),
            _ => None,
        };
        ObstacleReport { reason: obstacle.to_string(), path }
    }
}
