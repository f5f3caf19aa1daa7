//! Searches with ever tighter bounds, until the best states are proved or elimination is cheaper.

use bn_graph::{Search, Triangulation, UndirectedGraph, triangulate, triangulate_within};

use super::branch::{Aim, Branching, Outcome};
use super::forest::Forest;
use super::mini_buckets::Relaxation;
use super::peel::Peeled;
use super::{Best, eliminate};
use crate::limits::Limits;
use crate::plan::cost::ENTRY_BYTES;
use crate::plan::cost::branching::{self, FIRST_GAP, FIRST_LARGEST, GAP_GROWTH, GROWTH};
use crate::plan::draft::Draft;
use crate::plan::layouts::graph_of;
use crate::problem::{Kind, Potential, Stages};
use crate::{Engine, Error};

pub(super) fn search(
    peeled: &Peeled<'_>,
    limits: &Limits,
    engine: Engine,
    best_so_far: bool,
) -> Result<Best, Error> {
    let graph = graph_of(peeled.factors.states.len(), peeled.tables.iter().map(|t| &t.dims[..]));
    let mut rounds = Rounds { peeled, limits, graph, best: None, log_bound: 0.0, spent: 0.0 };
    match (rounds.run(engine, best_so_far), rounds.best.take()) {
        (Ok(engine), Some(best)) => Ok(rounds.report(best.states, engine)),
        (Ok(_), None) => Err(Error::IMPOSSIBLE),
        (Err(Error::Interrupted | Error::TooLarge { .. } | Error::Unproved), Some(best))
            if best_so_far =>
        {
            let best = rounds.report(best.states, Engine::Search);
            let log_bound = peeled.log_scale + peeled.root * rounds.log_bound;
            Ok(Best { log_bound: Some(log_bound.max(best.log_weight)), ..best })
        }
        (Err(error), _) => Err(error),
    }
}

/// Its logarithms are of the peeled tables' product.
struct Rounds<'a> {
    peeled: &'a Peeled<'a>,
    limits: &'a Limits,
    graph: UndirectedGraph,
    best: Option<Incumbent>,
    /// No states weigh more.
    log_bound: f64,
    /// Nanoseconds, by count.
    spent: f64,
}

struct Incumbent {
    /// By free variable.
    states: Vec<u32>,
    log_weight: f64,
}

impl Rounds<'_> {
    /// Leaves the best states in `best`, if any are possible, and returns the engine that proved it.
    fn run(&mut self, engine: Engine, best_so_far: bool) -> Result<Engine, Error> {
        let sizes = &self.peeled.factors.states;
        let mut triangulation = triangulate(&self.graph, sizes, &Search::default());
        let mut largest = FIRST_LARGEST;
        let mut has_tried_elimination = engine == Engine::Search;
        let mut refusal = Error::Unproved;
        loop {
            let tables = self.peeled.tables.len();
            if !has_tried_elimination
                && branching::should_eliminate(triangulation.entries(), tables, self.spent)
            {
                match self.eliminate() {
                    Err(error @ Error::TooLarge { .. }) => refusal = error,
                    result => return result.map(|()| Engine::JunctionTree),
                }
                has_tried_elimination = true;
            }
            let forest = Forest::new(&self.peeled.tables, triangulation.order());
            let Forest { order, ranks, .. } = &forest;
            let relaxation =
                match Relaxation::new(&self.peeled.tables, order, ranks, largest, self.limits) {
                    Err(Error::TooLarge { .. }) => break,
                    relaxation => relaxation?,
                };
            let cost = branching::RELAXED_PRODUCT * relaxation.work;
            self.spent += cost;
            let is_last = !self.can_grow(&relaxation, cost);
            let mut budget = cost;
            if is_last {
                let elimination = (!has_tried_elimination).then_some(&triangulation);
                budget = self.last_budget(cost, elimination);
            }
            let earlier_bound = self.log_bound;
            let done = self.branch(&relaxation, &forest, budget)?;
            if done {
                return Ok(Engine::Search);
            } else if is_last || (!best_so_far && self.is_hopeless(earlier_bound)) {
                break;
            }
            largest *= GROWTH;
            triangulation = self.improved(triangulation, branching::ORDER_SHARE * GROWTH * cost);
        }
        if has_tried_elimination {
            return Err(refusal);
        }
        self.eliminate().map(|()| Engine::JunctionTree)
    }

    /// Whether the memory and the patience allow a larger round than this one, which took `cost`.
    fn can_grow(&self, relaxation: &Relaxation, cost: f64) -> bool {
        /// The share of the memory for a relaxation. The rest holds what the search learns.
        const RELAXATION_SHARE: f64 = 0.5;
        let next_bytes = GROWTH * ENTRY_BYTES * relaxation.entries;
        self.limits.afford(next_bytes / RELAXATION_SHARE).is_ok()
            && self.spent + GROWTH * cost <= self.limits.patience
    }

    /// Nanoseconds for the last round: all that are left, unless `elimination` may yet be cheaper.
    fn last_budget(&self, cost: f64, elimination: Option<&Triangulation>) -> f64 {
        let left = cost.max(self.limits.patience - self.spent);
        match elimination {
            Some(tree) => left.min(branching::ELIMINATION_SHARE * tree.entries()),
            None => left,
        }
    }

    /// Whether the bound, which a round ago was `earlier_bound`, falls too slowly to meet the best states.
    fn is_hopeless(&self, earlier_bound: f64) -> bool {
        let Some(best) = &self.best else { return false };
        let gap = self.peeled.root * (self.log_bound - best.log_weight);
        let fall = self.peeled.root * (earlier_bound - self.log_bound);
        branching::is_hopeless(gap, fall, self.spent / self.limits.patience)
    }

    /// The better of `known` and what a search of so many nanoseconds finds.
    fn improved(&mut self, known: Triangulation, allowance: f64) -> Triangulation {
        let interrupt = &self.limits.interrupt;
        let budget = |_| if interrupt.check().is_ok() { allowance } else { 0.0 };
        let found = triangulate_within(&self.graph, &self.peeled.factors.states, &[], budget);
        self.spent += allowance;
        if found.entries() < known.entries() { found } else { known }
    }

    /// One round's search. Returns whether it proved the best states, or that there are none.
    fn branch(
        &mut self,
        relaxation: &Relaxation,
        forest: &Forest,
        budget: f64,
    ) -> Result<bool, Error> {
        let (sizes, limits) = (&self.peeled.factors.states, self.limits);
        self.log_bound = self.log_bound.min(relaxation.log_bound);

        let mut dive = Branching::new(relaxation, forest, sizes, limits);
        let outcome = dive.run(Aim::Any, branching::dive(budget, sizes.len()))?;
        self.spent += dive.spent;
        drop(dive);
        match outcome {
            Outcome::Found(states) => self.offer(states),
            Outcome::None => return Ok(true),
            Outcome::Unfinished => {}
        }

        // Asking first for states near the bound prunes hard, and each failure lowers the bound.
        let mut branching = Branching::new(relaxation, forest, sizes, limits);
        let mut gap = FIRST_GAP / self.peeled.root;
        let is_proved = loop {
            let log_best = self.best.as_ref().map_or(f64::NEG_INFINITY, |best| best.log_weight);
            let log_floor = (self.log_bound - gap).max(log_best);
            let floor = (log_floor - relaxation.log_bound).exp();
            match branching.run(Aim::Above(floor), budget)? {
                Outcome::Found(states) => {
                    self.offer(states);
                    break true;
                }
                Outcome::None if log_floor == log_best || floor == 0.0 => break true,
                Outcome::None => self.log_bound = log_floor,
                Outcome::Unfinished => break false,
            }
            gap *= GAP_GROWTH;
        };
        self.spent += branching.spent;
        Ok(is_proved)
    }

    /// Keeps `states` if they are the best so far.
    fn offer(&mut self, states: Vec<u32>) {
        let log_weight: f64 = self.peeled.tables.iter().map(|table| table.at(&states).ln()).sum();
        if self.best.as_ref().is_none_or(|best| log_weight > best.log_weight) {
            self.best = Some(Incumbent { states, log_weight });
        }
    }

    /// Hands the peeled problem to the compiler.
    fn eliminate(&mut self) -> Result<(), Error> {
        let mut problem = self.peeled.factors.blank_problem();
        for table in &self.peeled.tables {
            let dims = table.dims.iter().copied();
            problem.potentials.push(Potential::new(dims, Kind::Weights, &table.values));
        }
        problem.outputs.states = (0..problem.sizes.len()).collect();
        problem.stages = Stages::SumThenMax(problem.outputs.states.clone());
        let best = eliminate(Draft::new(&problem, self.limits)?)?;
        self.offer(best.states);
        Ok(())
    }

    /// From the states of the free variables that were not peeled, to those of the problem's own.
    fn report(&self, mut states: Vec<u32>, engine: Engine) -> Best {
        self.peeled.complete(&mut states);
        let factors = self.peeled.factors;
        let state_of = |&target: &usize| {
            let index =
                factors.variables[target].dim.map_or(0, |dim| states[dim.variable as usize]);
            factors.remaining.of(target as u32)[index as usize]
        };
        Best {
            states: factors.problem.outputs.states.iter().map(state_of).collect(),
            log_weight: self.peeled.log_weight(&states),
            log_bound: None,
            engine,
        }
    }
}
