//! Decisions that remember everything, solved from the last to the first.
//!
//! The last decision can affect only the utilities that descend from it, and needs only the
//! observations that are not d-separated from those (Lauritzen and Nilsson 2001). Its best values
//! then stand in for those utilities as one new term, and it and its descendants are barren.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::expectation::{self, Expectation};
use super::{Graph, Policy, Term, policy};
use crate::{Error, Evidence, InfluenceDiagram};

/// When each decision is made, and each variable becomes known.
#[derive(Clone)]
pub(crate) struct Timeline {
    pub(crate) order: Vec<usize>,
    /// By variable: the place in `order` of the first decision that knows it, or [`NEVER`].
    pub(crate) known_from: Vec<usize>,
}

pub(crate) const NEVER: usize = usize::MAX;

impl Timeline {
    /// Decisions that no path orders are made in the order of their variables.
    pub(crate) fn new(diagram: &InfluenceDiagram) -> Self {
        let dag = diagram.dag();
        let mut waiting = Vec::from_iter((0..diagram.len()).map(|v| dag.parents(v).len()));
        // Chance variables go first, so that they hold no decision back.
        let turn = |variable: usize| Reverse((diagram.is_decision(variable), variable));
        let mut ready =
            BinaryHeap::from_iter((0..diagram.len()).filter(|&v| waiting[v] == 0).map(turn));
        let mut order = Vec::new();
        let mut known_from = vec![NEVER; diagram.len()];
        while let Some(Reverse((is_decision, variable))) = ready.pop() {
            if is_decision {
                for &seen in dag.parents(variable) {
                    known_from[seen] = known_from[seen].min(order.len());
                }
                order.push(variable);
                known_from[variable] = order.len();
            }
            for &child in dag.children(variable) {
                waiting[child] -= 1;
                if waiting[child] == 0 {
                    ready.push(turn(child));
                }
            }
        }
        Self { order, known_from }
    }

    /// The place in the order of a decision, which must not have been made.
    pub(crate) fn place_of_open(
        &self,
        diagram: &InfluenceDiagram,
        evidence: &Evidence,
        decision: usize,
    ) -> Result<usize, Error> {
        match self.order.iter().position(|&other| other == decision) {
            Some(at) if !evidence.is_known(decision) => Ok(at),
            _ if decision >= diagram.len() => Err(Error::Target(decision)),
            _ => Err(Error::NotOpen { variable: diagram.name(decision).into() }),
        }
    }

    pub(crate) fn knows(&self, stage: usize, node: usize) -> bool {
        self.known_from.get(node).is_some_and(|&from| from <= stage)
    }
}

/// A backward induction under way.
pub(crate) struct Rollback<'a> {
    graph: &'a Graph<'a>,
    timeline: &'a Timeline,
    /// Those that a decision has taken over are gone.
    terms: Vec<Option<Cow<'a, Term>>>,
    /// By node: the terms that have it.
    terms_of: Vec<Vec<usize>>,
    is_barren: Vec<bool>,
    /// By node: whether any policy so far has needed its table.
    pub(crate) is_used: Vec<bool>,
    bytes: f64,
}

/// The choice that one decision faces.
pub(crate) struct Stage<'a> {
    pub(crate) decision: usize,
    pub(crate) observed: Vec<usize>,
    terms: Vec<Cow<'a, Term>>,
    nodes: Vec<usize>,
}

impl<'a> Rollback<'a> {
    pub(crate) fn new(graph: &'a Graph<'a>, timeline: &'a Timeline) -> Self {
        let mut rollback = Self {
            graph,
            timeline,
            terms: Vec::new(),
            terms_of: vec![Vec::new(); graph.len()],
            is_barren: vec![false; graph.len()],
            is_used: vec![false; graph.len()],
            bytes: 0.0,
        };
        for term in &graph.terms {
            rollback.add(Cow::Borrowed(term));
        }
        rollback
    }

    fn add(&mut self, term: Cow<'a, Term>) {
        for &variable in &term.variables {
            self.terms_of[variable].push(self.terms.len());
        }
        self.terms.push(Some(term));
    }

    /// The places of the open decisions from `first` on, the last first.
    pub(crate) fn places(&self, first: usize) -> Vec<usize> {
        let order = &self.timeline.order;
        (first..order.len()).rev().filter(|&at| !self.graph.is_known(order[at])).collect()
    }

    /// Takes out the decision at this place, which must be the last that is left.
    pub(crate) fn stage(&mut self, at: usize) -> Stage<'a> {
        let decision = self.timeline.order[at];
        let affected = self.graph.mark_descendants(decision, &mut self.is_barren);
        let mut terms = Vec::new();
        for node in affected {
            for &term in &self.terms_of[node] {
                terms.extend(self.terms[term].take());
            }
        }
        let targets = terms.iter().flat_map(|term| term.variables.iter().copied());
        let is_observed = |node| node == decision || self.timeline.knows(at, node);
        let mut requisite = self.graph.requisite(targets, is_observed, |v| self.is_barren[v]);
        requisite.observed.retain(|&variable| variable != decision);
        for &node in &requisite.nodes {
            self.is_used[node] = true;
        }
        Stage { decision, observed: requisite.observed, terms, nodes: requisite.nodes }
    }

    /// What each option of a stage is worth in each row.
    fn weigh(&mut self, stage: &Stage<'_>) -> Result<Expectation, Error> {
        policy::afford(self.graph, stage.decision, &stage.observed, &mut self.bytes)?;
        let scope = [&stage.observed[..], &[stage.decision]].concat();
        let terms = Vec::from_iter(stage.terms.iter().map(|term| &**term));
        expectation::given(self.graph, &stage.nodes, &terms, &scope)
    }

    /// Finds a stage's policy, and leaves its values as a term for the earlier stages.
    pub(crate) fn solve(&mut self, stage: Stage<'_>) -> Result<Policy, Error> {
        let options = self.graph.sizes[stage.decision];
        let values = self.weigh(&stage)?.means;
        let policy = Policy::best(stage.decision, stage.observed, options, values);
        let rows = policy.values.chunks_exact(options).zip(&policy.choices);
        let best = rows.map(|(row, &choice)| if row[choice].is_nan() { 0.0 } else { row[choice] });
        self.add(Cow::Owned(Term { variables: policy.observed.clone(), values: best.collect() }));
        Ok(policy)
    }

    /// The policies of the open decisions from the place `first` on, in their order.
    pub(crate) fn solve_from(&mut self, first: usize) -> Result<Vec<Policy>, Error> {
        let mut policies = Vec::new();
        for at in self.places(first) {
            let stage = self.stage(at);
            policies.push(self.solve(stage)?);
        }
        policies.reverse();
        Ok(policies)
    }

    /// Solves the later decisions, and gives what the options of the one at this place are worth,
    /// with the scope of that table: the observations that matter, and then the decision.
    pub(crate) fn weigh_at(&mut self, at: usize) -> Result<(Vec<usize>, Expectation), Error> {
        self.solve_from(at + 1)?;
        let stage = self.stage(at);
        Ok(([&stage.observed[..], &[stage.decision]].concat(), self.weigh(&stage)?))
    }

    /// The mean of the terms that are left, given what `is_observed`, as a table over those of the
    /// observations that matter.
    pub(crate) fn rest(&self, is_observed: impl Fn(usize) -> bool) -> Result<Term, Error> {
        let terms = Vec::from_iter(self.terms.iter().flatten().map(|term| &**term));
        let targets = terms.iter().flat_map(|term| term.variables.iter().copied());
        let requisite = self.graph.requisite(targets, is_observed, |v| self.is_barren[v]);
        let found = expectation::given(self.graph, &requisite.nodes, &terms, &requisite.observed)?;
        Ok(Term { variables: requisite.observed, values: found.means })
    }

    /// The expected utility, once every decision is solved.
    pub(crate) fn expected_utility(&self) -> Result<f64, Error> {
        Ok(self.rest(|_| false)?.values[0])
    }
}
