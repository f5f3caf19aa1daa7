//! Decisions that see only their own parents (Lauritzen and Nilsson 2001).
//!
//! The best strategy is NP-hard to find even on a chain. It is proved in three cases: when memory
//! would be of no use, when the policies can be solved one after another, and when there are few
//! enough strategies to try all. Otherwise policies are improved one at a time, from many starts.

use super::policy::{self, best_option};
use super::recall::{Rollback, Timeline};
use super::{Graph, Policy, Term, expectation};
use crate::Error;
use crate::conditioning::combinations;

/// How many tables may go through the compiler in trying every strategy, or in trying other starts.
/// Small ones take a second or two in all.
const EFFORT: f64 = 300_000.0;

/// Rounds of improvement that rounding could otherwise keep going.
const MOST_SWEEPS: usize = 1000;

/// Each decision's values take a pass over the whole diagram, so time and memory grow with the
/// square of their number.
const MOST_DECISIONS: usize = 2000;

pub(crate) struct Found {
    pub(crate) policies: Vec<Policy>,
    pub(crate) expected_utility: f64,
    pub(crate) is_proved_best: bool,
}

/// `extra` is an arrow from a variable to a decision, besides those that are drawn.
pub(crate) fn solve(
    graph: &Graph<'_>,
    timeline: &Timeline,
    extra: Option<(usize, usize)>,
) -> Result<Found, Error> {
    if extra.is_none()
        && let Some(found) = without_use_for_memory(graph, timeline)?
    {
        return Ok(found);
    }
    let mut search = Search::new(graph.clone(), timeline, extra)?;
    let mut is_proved_best = true;
    if let Some(order) = search.soluble_order() {
        for at in order {
            search.improve(at)?;
        }
    } else if !search.try_all()? {
        is_proved_best = false;
        search.try_many()?;
    }
    search.settle(None)?;
    let mut policies = Vec::new();
    for (at, choices) in search.choices.clone().into_iter().enumerate() {
        let decision = search.stages[at].decision;
        let observed = search.graph.parents(decision).to_vec();
        policies.push(Policy { decision, observed, choices, values: search.values(at)? });
    }
    Ok(Found { policies, expected_utility: search.expected_utility()?, is_proved_best })
}

/// The best strategy with full memory, if each of its policies reads only the decision's parents.
fn without_use_for_memory(graph: &Graph<'_>, timeline: &Timeline) -> Result<Option<Found>, Error> {
    let mut rollback = Rollback::new(graph, timeline);
    let mut policies = Vec::new();
    for at in rollback.places(0) {
        let stage = rollback.stage(at);
        let parents = graph.diagram.dag().parents(stage.decision);
        if !stage.observed.iter().all(|variable| parents.contains(variable)) {
            return Ok(None);
        }
        policies.push(rollback.solve(stage)?);
    }
    policies.reverse();
    let expected_utility = rollback.expected_utility()?;
    Ok(Some(Found { policies, expected_utility, is_proved_best: true }))
}

/// What the values of one decision's options depend on.
struct Stage {
    decision: usize,
    terms: Vec<usize>,
    nodes: Vec<usize>,
}

struct Search<'r> {
    /// With the arrows into the decisions that matter, and their current policies.
    graph: Graph<'r>,
    stages: Vec<Stage>,
    /// By stage and row. It is empty while the decision is made at random.
    choices: Vec<Vec<usize>>,
    /// The nodes that the expected utility depends on.
    nodes: Vec<usize>,
    /// How many tables have gone through the compiler.
    effort: f64,
}

impl<'r> Search<'r> {
    fn new(
        mut graph: Graph<'r>,
        timeline: &Timeline,
        extra: Option<(usize, usize)>,
    ) -> Result<Self, Error> {
        let open = Vec::from_iter(timeline.order.iter().copied().filter(|&d| !graph.is_known(d)));
        if open.len() > MOST_DECISIONS {
            return Err(Error::Setting(
                "the search for a strategy with limited memory takes at most 2000 open decisions",
            ));
        }
        for &decision in &open {
            let mut parents = graph.diagram.dag().parents(decision).to_vec();
            if let Some((seen, by)) = extra
                && by == decision
            {
                parents.push(seen);
            }
            parents.retain(|&parent| !graph.is_known(parent));
            graph.set_parents(decision, &parents);
        }
        let stages = reduce(&mut graph, &open);
        let mut bytes = 0.0;
        for &decision in &open {
            policy::afford(&graph, decision, graph.parents(decision), &mut bytes)?;
            let options = graph.sizes[decision];
            let rows = combinations(&graph.sizes, graph.parents(decision)) as usize;
            graph.set_table(decision, vec![1.0 / options as f64; rows * options]);
        }
        let targets = graph.terms.iter().flat_map(|term| term.variables.iter().copied());
        let nodes = graph.requisite(targets, |_| false, |_| false).nodes;
        Ok(Self { graph, stages, choices: vec![Vec::new(); open.len()], nodes, effort: 0.0 })
    }

    fn options(&self, at: usize) -> usize {
        self.graph.sizes[self.stages[at].decision]
    }

    fn rows(&self, at: usize) -> usize {
        combinations(&self.graph.sizes, self.graph.parents(self.stages[at].decision)) as usize
    }

    fn set(&mut self, at: usize, choices: Vec<usize>) {
        let table = policy::table(&choices, self.options(at), 0.0);
        self.graph.set_table(self.stages[at].decision, table);
        self.choices[at] = choices;
    }

    fn set_all(&mut self, choices: &[Vec<usize>]) {
        for (at, choices) in choices.iter().enumerate() {
            self.set(at, choices.clone());
        }
    }

    fn values(&mut self, at: usize) -> Result<Vec<f64>, Error> {
        let Stage { decision, terms, nodes } = &self.stages[at];
        self.effort += (nodes.len() + terms.len()) as f64;
        let terms = Vec::from_iter(terms.iter().map(|&term| &self.graph.terms[term]));
        let scope = [self.graph.parents(*decision), &[*decision]].concat();
        Ok(expectation::given(&self.graph, nodes, &terms, &scope)?.means)
    }

    fn expected_utility(&mut self) -> Result<f64, Error> {
        let terms: Vec<&Term> = self.graph.terms.iter().collect();
        self.effort += (self.nodes.len() + terms.len()) as f64;
        Ok(expectation::given(&self.graph, &self.nodes, &terms, &[])?.means[0])
    }

    /// Gives one decision its best policy against the others, and says whether that changed it.
    fn improve(&mut self, at: usize) -> Result<bool, Error> {
        let values = self.values(at)?;
        let mut choices = self.choices[at].clone();
        choices.resize(self.rows(at), 0);
        for (choice, row) in choices.iter_mut().zip(values.chunks_exact(self.options(at))) {
            *choice = best_option(row, *choice);
        }
        let is_changed = choices != self.choices[at];
        self.set(at, choices);
        Ok(is_changed)
    }

    /// Improves every policy but the one that is `held`, until none changes.
    fn settle(&mut self, held: Option<usize>) -> Result<(), Error> {
        for _ in 0..MOST_SWEEPS {
            let mut is_changed = false;
            for at in (0..self.stages.len()).rev().filter(|&at| Some(at) != held) {
                is_changed |= self.improve(at)?;
            }
            if !is_changed {
                break;
            }
        }
        Ok(())
    }

    /// An order in which each decision's values depend only on the policies before it, if any.
    fn soluble_order(&self) -> Option<Vec<usize>> {
        let mut is_open = vec![false; self.graph.len()];
        for stage in &self.stages {
            is_open[stage.decision] = true;
        }
        let mut order = Vec::new();
        while order.len() < self.stages.len() {
            let is_ready = |stage: &Stage| {
                is_open[stage.decision] && !stage.nodes.iter().any(|&node| is_open[node])
            };
            let at = self.stages.iter().rposition(is_ready)?;
            is_open[self.stages[at].decision] = false;
            order.push(at);
        }
        Some(order)
    }

    /// Tries every strategy, if that is quick. The decision with the most policies need only reply.
    fn try_all(&mut self) -> Result<bool, Error> {
        let policies = |at: &usize| (self.options(*at) as f64).powf(self.rows(*at) as f64);
        let mut listed = Vec::from_iter(0..self.stages.len());
        listed.sort_by(|a, b| policies(a).total_cmp(&policies(b)));
        let Some(replying) = listed.pop() else { return Ok(true) };
        let each = 2.0 * (self.nodes.len() + self.graph.terms.len()) as f64;
        if listed.iter().map(policies).product::<f64>() * each > EFFORT {
            return Ok(false);
        }
        for &at in &listed {
            self.set(at, vec![0; self.rows(at)]);
        }
        let mut best = Best { expected_utility: f64::NEG_INFINITY, choices: Vec::new() };
        loop {
            self.improve(replying)?;
            best.consider(self)?;
            if !self.advance(&listed) {
                self.set_all(&best.choices);
                return Ok(true);
            }
        }
    }

    /// Moves the `listed` policies to their next combination, as an odometer does, unless it is the last.
    fn advance(&mut self, listed: &[usize]) -> bool {
        for &at in listed {
            let mut choices = self.choices[at].clone();
            let turning = choices.iter().position(|&choice| choice + 1 < self.options(at));
            choices[..turning.unwrap_or(self.rows(at))].fill(0);
            if let Some(row) = turning {
                choices[row] += 1;
            }
            self.set(at, choices);
            if turning.is_some() {
                return true;
            }
        }
        false
    }

    /// Climbs to a local optimum. Then it holds each decision in turn to each option while the
    /// others adapt, and climbs again, for as long as that finds better strategies.
    fn try_many(&mut self) -> Result<(), Error> {
        let mut best = Best { expected_utility: f64::NEG_INFINITY, choices: Vec::new() };
        self.settle(None)?;
        let mut is_improved = best.consider(self)?;
        while is_improved {
            is_improved = false;
            for at in 0..self.stages.len() {
                for option in 0..self.options(at) {
                    if self.effort > EFFORT {
                        return Ok(());
                    }
                    self.set(at, vec![option; self.rows(at)]);
                    self.settle(Some(at))?;
                    self.settle(None)?;
                    is_improved |= best.consider(self)?;
                    self.set_all(&best.choices);
                }
            }
        }
        Ok(())
    }
}

struct Best {
    expected_utility: f64,
    choices: Vec<Vec<usize>>,
}

impl Best {
    /// Keeps the search's strategy if it is better, and says whether it was.
    fn consider(&mut self, search: &mut Search<'_>) -> Result<bool, Error> {
        let expected_utility = search.expected_utility()?;
        let is_better = best_option(&[self.expected_utility, expected_utility], 0) == 1;
        if is_better {
            *self = Self { expected_utility, choices: search.choices.clone() };
        }
        Ok(is_better)
    }
}

/// Drops the arrows into decisions that cannot matter, until every one that is left does.
fn reduce(graph: &mut Graph<'_>, open: &[usize]) -> Vec<Stage> {
    loop {
        let mut stages = Vec::new();
        let mut is_reduced = false;
        for &decision in open.iter().rev() {
            let mut is_affected = vec![false; graph.len()];
            graph.mark_descendants(decision, &mut is_affected);
            let mut terms = Vec::from_iter(0..graph.terms.len());
            terms.retain(|&term| graph.terms[term].variables.iter().any(|&v| is_affected[v]));
            let targets = terms.iter().flat_map(|&term| graph.terms[term].variables.clone());
            let mut parents = graph.parents(decision).to_vec();
            let is_observed = |node| node == decision || parents.contains(&node);
            let requisite = graph.requisite(targets, is_observed, |_| false);
            parents.retain(|parent| requisite.observed.contains(parent));
            is_reduced |= parents != graph.parents(decision);
            graph.set_parents(decision, &parents);
            stages.push(Stage { decision, terms, nodes: requisite.nodes });
        }
        if !is_reduced {
            stages.reverse();
            return stages;
        }
    }
}
