//! The value of information.

use super::sole_decision::SoleDecision;
use crate::decision::recall::{Rollback, Timeline};
use crate::decision::{self, Graph, limited};
use crate::{Error, Evidence, InfluenceDiagram, Options, plan};

/// What observing each variable before a decision would add to the expected utility.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InformationValue {
    /// Of the best strategy, without any further observation.
    pub expected_utility: f64,
    /// Each variable that could be observed by then and is not, with its gain, the largest first.
    pub gains: Vec<(usize, f64)>,
    /// Those that have no figure: they are Gaussian, or a policy would not fit in memory with them.
    pub left_out: Vec<usize>,
    /// Whether every strategy behind these figures is proved best, as it is with full memory.
    pub is_proved: bool,
}

impl InformationValue {
    /// Finds the best strategy again for each chance variable, or each of the options' targets, that
    /// neither `decision` nor a later one can affect. The order of the decisions stays as it is.
    /// With a single open decision that observes little, a few propagations serve for all.
    pub fn before(
        diagram: &InfluenceDiagram,
        evidence: &Evidence,
        decision: usize,
        options: &Options,
    ) -> Result<Self, Error> {
        let request = decision::request(diagram, evidence, options)?;
        let graph = Graph::new(diagram, &request)?;
        let timeline = Timeline::new(diagram);
        let at = timeline.place_of_open(diagram, evidence, decision)?;
        let solve = |extra: Option<usize>| {
            if options.limited_memory {
                let found = limited::solve(&graph, &timeline, extra.map(|seen| (seen, decision)))?;
                return Ok((found.expected_utility, found.is_proved_best));
            }
            let mut timeline = timeline.clone();
            if let Some(seen) = extra {
                timeline.known_from[seen] = at;
            }
            let mut rollback = Rollback::new(&graph, &timeline);
            rollback.solve_from(0)?;
            Ok((rollback.expected_utility()?, true))
        };
        let (expected_utility, is_proved) = solve(None)?;
        let mut value =
            Self { expected_utility, gains: Vec::new(), left_out: Vec::new(), is_proved };

        // Gaussian variables have no place in the graph, so the diagram's own arrows are followed.
        let mut is_later = vec![false; diagram.len()];
        for &later in &timeline.order[at..] {
            is_later[later] = !evidence.is_known(later);
        }
        for &variable in diagram.dag().topological_order() {
            if !evidence.is_known(variable) {
                let parents = diagram.network().parents(variable);
                is_later[variable] |= parents.iter().any(|&parent| is_later[parent]);
            }
        }
        let mut candidates = Vec::new();
        for (variable, is_later) in is_later.into_iter().enumerate() {
            let is_seen = if options.limited_memory {
                diagram.dag().has_edge(variable, decision)
            } else {
                timeline.knows(at, variable)
            };
            let is_asked = options.targets.as_ref().is_none_or(|asked| asked.contains(&variable));
            let is_open = !evidence.is_known(variable) && !diagram.is_decision(variable);
            if is_later || is_seen || !is_asked || !is_open {
                continue;
            } else if diagram.is_continuous(variable) {
                value.left_out.push(variable);
            } else {
                candidates.push(variable);
            }
        }

        let is_open = |variable: &usize| !evidence.is_known(*variable);
        if !options.limited_memory && timeline.order.iter().copied().filter(is_open).count() == 1 {
            let observed = diagram
                .discrete()
                .filter(is_open)
                .filter(|&v| v != decision && timeline.knows(at, v));
            let sole = SoleDecision { diagram, evidence, decision, observed: observed.collect() };
            // If this way is refused, one variable at a time may still fit.
            if sole.propagations() < candidates.len() as f64
                && let Ok(gains) = sole.gains(&candidates, options)
            {
                value.gains.extend(candidates.drain(..).zip(gains));
            }
        }
        for variable in candidates {
            match solve(Some(variable)) {
                Ok((informed, is_proved)) => {
                    let gain = plan::difference(informed, expected_utility).max(0.0);
                    value.gains.push((variable, gain));
                    value.is_proved &= is_proved;
                }
                Err(Error::LongPolicy { .. } | Error::TooLarge { .. }) => {
                    value.left_out.push(variable);
                }
                Err(error) => return Err(error),
            }
        }
        value.left_out.sort_unstable();
        value.gains.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(value)
    }
}
