//! From a graph and a table to the size of an effect.

mod report;
mod study;

use bn_graph::MixedGraph;
use bn_learn::effect::{self, Estimate, Question, Refusal, Route, possibilities};
use bn_structure::{Identification, Method, Obstacle, complete, identify};
pub use report::{Effect, EffectReport, EstimateReport, PossibilityReport, Range};
pub use study::Study;

use crate::text::some_names;

/// The states that an effect is about, and what may be assumed.
#[derive(Clone, Debug, Default)]
pub struct Asked {
    /// The treatment's baseline. By default it is the first state.
    pub control: Option<String>,
    /// The state that is set against it. By default it is the last.
    pub treated: Option<String>,
    /// The outcome's state whose probability is wanted. By default it is the last, or the mean if
    /// there are more than two and all are numbers.
    pub event: Option<String>,
    /// Whether an instrument, or a front door with numbers, may give an estimate.
    pub assume_linear: bool,
}

/// What is wrong with a question. A table that cannot answer a sound one gets a report that says so.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are several treatments or outcomes.
    #[error("an estimate takes one treatment and one outcome")]
    Several,
    /// A state was named that does not occur.
    #[error("`{column}` is never `{state}`; its states are {}", some_names(states))]
    NoState {
        /// The column.
        column: String,
        /// What was named.
        state: String,
        /// Those that occur.
        states: Vec<String>,
    },
    /// A state was named of a column that has none.
    #[error("`{0}` is continuous, so it has no states to name")]
    Continuous(String),
    /// Both sides of the contrast are the same.
    #[error("an effect needs two states of the treatment, and there is only {0}")]
    OneState(String),
    /// The graph cannot be asked about these nodes.
    #[error(transparent)]
    Graph(#[from] Obstacle),
}

/// Estimates the effect of one treatment on one outcome, in each DAG that `graph` stands for.
pub fn estimate(
    graph: &MixedGraph,
    study: &Study,
    treatments: &[usize],
    outcomes: &[usize],
    asked: &Asked,
) -> Result<EstimateReport, Error> {
    let (&[treatment], &[outcome]) = (treatments, outcomes) else { return Err(Error::Several) };
    let whole = identify(graph, treatments, outcomes)?;
    let (question, contrast) = study.question(treatment, outcome, asked)?;
    let job = Job { study, question, assume_linear: asked.assume_linear };
    let report = EstimateReport::new(contrast);
    let class = match &whole {
        Identification::Identified(_) => None,
        Identification::Unidentified(_) => graph.to_pdag().and_then(|own| complete(&own).ok()),
    };
    let groups = match class.map(|class| possibilities(&class, treatment, outcome)) {
        Some(Ok(groups)) if groups.len() > 1 => groups,
        Some(Err(refusal)) => return Ok(report.refused(refusal.to_string())),
        _ => {
            return Ok(match job.run(&whole) {
                Ok(found) => report.with_estimate(study, &job.question, &found),
                Err(reason) => report.refused(reason),
            });
        }
    };
    let mut results = Vec::new();
    for group in groups {
        let identification = identify(&group.graph.graph().into(), treatments, outcomes)?;
        let arrow = |&(from, to): &(usize, usize)| [from, to].map(|v| study.name(v).to_owned());
        let arrows = group.arrows.iter().map(arrow).collect();
        results.push(Group { arrows, result: job.run(&identification) });
    }
    Ok(report.with_possibilities(results))
}

struct Job<'a> {
    study: &'a Study,
    question: Question,
    assume_linear: bool,
}

/// An estimate, with its instrument's name if it has one.
struct Found {
    estimate: Estimate,
    instrument: Option<String>,
}

/// The estimate in the DAGs that have some arrows, or why there is none.
struct Group {
    arrows: Vec<[String; 2]>,
    result: Result<Found, String>,
}

impl Job<'_> {
    /// An estimate, or why there is none.
    fn run(&self, identification: &Identification) -> Result<Found, String> {
        let explain = |refusal: Refusal| self.study.explain(&refusal, self.question.treatment);
        let instruments = match identification {
            Identification::Unidentified(unidentified) => &unidentified.instruments,
            Identification::Identified(estimand) => {
                let by_formula = || self.by(&Route::Formula(estimand.formula.clone()));
                let found = match &estimand.method {
                    Method::NoEffect => self.by(&Route::NoEffect),
                    Method::Adjustment { set } => self.by(&Route::Adjust(set.clone())),
                    Method::FrontDoor { mediators } if self.assume_linear => match by_formula() {
                        Err(Refusal::Continuous(_)) => {
                            self.by(&Route::LinearFrontDoor(mediators.clone()))
                        }
                        counted => counted,
                    },
                    _ => by_formula(),
                };
                return found.map_err(explain);
            }
        };
        if instruments.is_empty() {
            return Err("the graph does not identify the effect".into());
        } else if !self.assume_linear {
            return Err("an instrument gives one only if you assume a linear effect".into());
        }
        let strength = |result: &Result<Found, Refusal>| match result {
            Ok(found) => found.estimate.first_stage_f.unwrap_or_default(),
            Err(_) => 0.0,
        };
        let results = instruments.iter().map(|own| {
            self.by(&Route::Instrument { instrument: own.node, given: own.given.clone() })
        });
        let strongest = results.min_by(|a, b| strength(b).total_cmp(&strength(a)));
        strongest.expect("there is an instrument").map_err(explain)
    }

    fn by(&self, route: &Route) -> Result<Found, Refusal> {
        let estimate = effect::estimate(&self.study.observations, &self.question, route)?;
        let instrument = match route {
            Route::Instrument { instrument, .. } => Some(self.study.name(*instrument).to_owned()),
            _ => None,
        };
        Ok(Found { estimate, instrument })
    }
}
