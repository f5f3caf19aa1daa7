//! Whether and how an effect follows from the distribution of the observed nodes.
//!
//! If every path that may be causal starts with an arrow, all the DAGs of a class give the same
//! effect (Perković 2020), so one of them answers for all.

mod algebra;
mod answer;
mod ball;
mod formula;
mod front_door;
mod general;
mod instrument;

use bn_graph::{Confounding, Hedge, MixedGraph, Role};

pub use self::answer::{Estimand, Identification, Instrument, Method, Unidentified};
pub use self::formula::Formula;
pub(crate) use self::formula::ascending;
use self::general::{Failure, LONGEST_FORMULA, short_formula};
use crate::{Adjustment, Obstacle, ObstacleKind};

/// Finds the simplest way to compute `P(outcomes | do(treatments))` from the observed nodes.
///
/// For a diagram, or a class of DAGs, it finds one whenever there is one. For a PAG or a selected
/// sample it tries adjustment alone.
///
/// ```
/// use bn_structure::{Identification, MixedEdge, MixedGraph, Names, identify};
///
/// let edges = [MixedEdge::directed(0, 1), MixedEdge::directed(1, 2), MixedEdge::bidirected(0, 2)];
/// let graph = MixedGraph::new(Names::from_iter(["X", "M", "Y"]), &edges)?;
/// let Identification::Identified(estimand) = identify(&graph, &[0], &[2])? else { panic!() };
/// assert_eq!(
///     estimand.formula.display(graph.names(), &[0]).to_string(),
///     "Σ_{M} P(M | X) Σ_{X'} P(X') P(Y | X', M)",
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// As for [`Adjustment::new`], and if the formula would name nodes more than a million times.
pub fn identify(
    graph: &MixedGraph,
    treatments: &[usize],
    outcomes: &[usize],
) -> Result<Identification, Obstacle> {
    Adjustment::new(graph, treatments, outcomes)?.identify()
}

impl Adjustment<'_> {
    /// [`identify`], for this question.
    ///
    /// # Errors
    /// If the formula would name nodes more than a million times.
    pub fn identify(&self) -> Result<Identification, Obstacle> {
        let treatments = &self.treatments[..];
        let outcomes = &self.outcomes[..];
        let identified = |method, formula| Identification::Identified(Estimand { method, formula });
        if !self.may_have_effect() && self.check_ends().is_ok() {
            return Ok(identified(Method::NoEffect, Formula::probability(outcomes, &[])));
        }
        match self.best_set() {
            Ok(set) => {
                let formula = adjusted(outcomes, treatments, &set);
                return Ok(identified(Method::Adjustment { set }, formula));
            }
            Err(obstacle) if !self.is_one_diagram() => return Ok(self.unidentified(obstacle)),
            Err(_) => {}
        }
        if let Some(mediators) = self.front_door() {
            let first = Formula::probability(&mediators, treatments);
            let body = Formula::product([first, adjusted(outcomes, &mediators, treatments)]);
            let formula = Formula::Sum { over: mediators.clone(), body: body.into() };
            return Ok(identified(Method::FrontDoor { mediators }, formula));
        }
        let confounding = Confounding::new(&self.dag, |v| self.has(v, Role::Latent));
        match short_formula(confounding.clone(), treatments, outcomes) {
            Ok(formula) => Ok(identified(Method::General, formula)),
            Err(Failure::Hedge(hedge)) => Ok(self.unidentified(self.explain(hedge, &confounding))),
            Err(Failure::TooLong) => Err(Obstacle::new(
                ObstacleKind::TooLong,
                format!(
                    "the effect is identifiable, but its formula has over {LONGEST_FORMULA} symbols"
                ),
            )),
        }
    }

    fn unidentified(&self, obstacle: Obstacle) -> Identification {
        Identification::Unidentified(Unidentified {
            obstacle,
            deciding_edges: self.deciding_edges(),
            instruments: self.instruments(),
        })
    }

    fn explain(&self, hedge: Hedge, confounding: &Confounding) -> Obstacle {
        let mut treatments = self.treatments.clone();
        treatments.retain(|node| hedge.outer.contains(node));
        let message = format!(
            "hidden common causes ({}) link {}, and {} acts on {} within that group, so its effect \
            cannot be told from theirs",
            self.listed(&confounding.common_causes(&hedge.outer)),
            self.listed(&hedge.outer),
            if let [only] = treatments[..] {
                self.listed(&[only])
            } else {
                format!("each of {}", self.listed(&treatments))
            },
            self.listed(&hedge.inner),
        );
        Obstacle::new(ObstacleKind::Hedge(hedge), message)
    }
}

/// The effect of `causes` on `outcomes`, by adjusting for `set`.
fn adjusted(outcomes: &[usize], causes: &[usize], set: &[usize]) -> Formula {
    let conditional = Formula::probability(outcomes, &[causes, set].concat());
    if set.is_empty() {
        return conditional;
    }
    let body = Formula::product([Formula::probability(set, &[]), conditional]);
    Formula::Sum { over: set.to_vec(), body: body.into() }
}
