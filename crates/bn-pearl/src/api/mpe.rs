//! The most probable explanation, and marginal MAP.

use std::sync::Arc;

use crate::conditioning::possible;
use crate::lower::hybrid::mode;
use crate::lower::{Goal, Request};
use crate::plan::{Best, Case, Draft, Messages, Traceback, Walk, most_probable};
use crate::{Cases, Engine, Error, Evidence, Model, Options};

/// The most probable states of some variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// Sorted by variable.
    assignment: Vec<(usize, usize)>,
    values: Evidence,
    log_probability: f64,
    log_bound: Option<f64>,
    engine: Engine,
}

impl Explanation {
    fn new(targets: &[usize], Best { states, log_weight, log_bound, engine }: Best) -> Self {
        let assignment =
            targets.iter().zip(states).map(|(&target, state)| (target, state as usize)).collect();
        Self { assignment, values: Evidence::new(), log_probability: log_weight, log_bound, engine }
    }

    /// `None` if these states are proved to be the best. Otherwise the search was stopped early, as
    /// [`Options::best_so_far`] allows, and no states have a [`log_weight`](Self::log_weight) above this.
    pub fn log_bound(&self) -> Option<f64> {
        self.log_bound
    }

    /// [`Engine::JunctionTree`] or [`Engine::Search`].
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// Each Gaussian target with its most probable value, which is its mean given the best states.
    pub fn values(&self) -> impl ExactSizeIterator<Item = (usize, &[f64])> + Clone {
        self.values.values()
    }

    /// The most probable value of a Gaussian variable, if it was a target.
    pub fn value(&self, variable: usize) -> Option<&[f64]> {
        self.values.value(variable)
    }

    /// Each discrete target with its state, in the order of the variables. An observed one has its finding.
    pub fn assignment(&self) -> &[(usize, usize)] {
        &self.assignment
    }

    /// The state of `variable`, if it was a target.
    pub fn state(&self, variable: usize) -> Option<usize> {
        let at = self.assignment.binary_search_by_key(&variable, |pair| pair.0).ok()?;
        Some(self.assignment[at].1)
    }

    /// The natural logarithm of the probability of these states and the findings together.
    /// For a Markov network it is the [`log_weight`](Self::log_weight).
    pub fn log_probability(&self) -> f64 {
        self.log_probability
    }

    /// The natural logarithm of the total weight of these states with the findings. In a Bayesian
    /// network weights are probabilities.
    pub fn log_weight(&self) -> f64 {
        self.log_probability
    }
}

pub(super) fn mpe(
    model: &Model,
    evidence: &Evidence,
    options: &Options,
) -> Result<Explanation, Error> {
    let request = request(model, evidence, options)?;
    let best = solve(&request, options).map_err(|error| request.explain(error))?;
    with_values(best, &request, evidence)
}

/// The request, with the factors of any Gaussian variables.
fn request(model: &Model, evidence: &Evidence, options: &Options) -> Result<Request, Error> {
    let mut request = Request::new(model, evidence, &options.for_most_probable()?)?;
    request.check_jointly(evidence)?;
    if let Some(net) = request.hybrid() {
        mode::lower(&net, evidence, &mut request)?;
    }
    Ok(request)
}

/// The best states of the discrete targets.
fn solve(request: &Request, options: &Options) -> Result<Explanation, Error> {
    let problem = request.problem(Goal::MostProbable)?;
    let best = most_probable(&problem, &request.limits, options.engine, options.best_so_far)?;
    Ok(Explanation::new(&request.targets, best))
}

/// Adds the values of the Gaussian targets to the best states.
fn with_values(
    mut best: Explanation,
    request: &Request,
    evidence: &Evidence,
) -> Result<Explanation, Error> {
    if let Some(net) = request.hybrid() {
        best.values = mode::values(&net, evidence, &best.assignment, request)?;
    }
    Ok(best)
}

/// [`Query::mpe`](crate::Query::mpe) for many cases, with one plan for them all
/// where that is faster. A clone shares the plan, so give each thread one.
pub struct Explainer {
    options: Options,
    /// The question without findings.
    request: Arc<Request>,
    plan: Option<Arc<Traceback>>,
    messages: Messages,
    /// By variable.
    findings: Vec<[u32; 1]>,
    walk: Walk,
}

impl Explainer {
    /// Plans for about this many `cases`.
    pub fn new(model: impl Into<Model>, options: &Options, cases: u64) -> Result<Self, Error> {
        let mut request =
            Request::new(&model.into(), &Evidence::new(), &options.for_most_probable()?)?;
        request.make_optional();
        let plan = match options.engine {
            Engine::Search => None,
            _ => shared_plan(&request, cases).map(Arc::new),
        };
        Ok(Self::with(options.clone(), request.into(), plan))
    }

    fn with(options: Options, request: Arc<Request>, plan: Option<Arc<Traceback>>) -> Self {
        let findings = vec![[Cases::BLANK]; request.model.len()];
        Self {
            options,
            request,
            plan,
            messages: Messages::default(),
            findings,
            walk: Walk::default(),
        }
    }

    /// The same answer as [`Query::mpe`](crate::Query::mpe) with these options.
    pub fn mpe(&mut self, evidence: &Evidence) -> Result<Explanation, Error> {
        match self.explain(evidence)? {
            Some(best) => Ok(best),
            None => {
                Err(request(&self.request.model, evidence, &self.options)?
                    .explain(Error::IMPOSSIBLE))
            }
        }
    }

    /// For a row of a table: like [`mpe`](Self::mpe), but impossible findings give `None`, which
    /// saves the queries that would name them.
    pub fn explain(&mut self, evidence: &Evidence) -> Result<Option<Explanation>, Error> {
        if !self.request.model.has_continuous()
            && evidence.is_plain()
            && let Some(best) = self.run_shared(evidence, self.request.log_scale).transpose()
        {
            return possible(best);
        }
        let request = request(&self.request.model, evidence, &self.options)?;
        let mut best = None;
        // Gaussians whose discrete parents are known only scale the probability.
        if request.model.has_continuous() && evidence.is_observed() && request.factors.is_empty() {
            best = self.run_shared(evidence, request.log_scale).transpose();
        }
        let best = possible(best.unwrap_or_else(|| solve(&request, &self.options)))?;
        best.map(|best| with_values(best, &request, evidence)).transpose()
    }

    /// The best states given the observed ones, unless there is no shared plan or no room to run it.
    fn run_shared(
        &mut self,
        evidence: &Evidence,
        log_scale: f64,
    ) -> Result<Option<Explanation>, Error> {
        let Some(plan) = &self.plan else { return Ok(None) };
        let Request { model, limits, targets, .. } = &*self.request;
        limits.interrupt.check()?;
        model.check(evidence)?;
        self.findings.fill([Cases::BLANK]);
        for (variable, state) in evidence.iter() {
            self.findings[variable] = [state as u32];
        }
        let case = Case { findings: &self.findings, weights: &[] };
        let best = match plan.inward(case, &mut self.messages, limits) {
            Err(Error::TooLarge { .. }) => return Ok(None),
            result => result?,
        };
        let best = Best {
            states: plan.walk(&self.messages, &mut self.walk, || None).collect(),
            log_weight: best.ln() + log_scale,
            log_bound: None,
            engine: Engine::JunctionTree,
        };
        Ok(Some(Explanation::new(targets, best)))
    }
}

/// A plan for any findings, if running it costs less than cutting one down to each case.
fn shared_plan(request: &Request, cases: u64) -> Option<Traceback> {
    /// Cutting a plan down to a case costs about this many products for each table.
    const CUTTING: f64 = 1500.0;
    /// A search shrinks the first tree by about this much at best.
    const GAIN_BY_SEARCH: f64 = 3.0;
    /// The share of the work ahead that goes into that search.
    const SEARCH_SHARE: f64 = 0.1;
    if cases < crate::plan::FEWEST_CASES {
        return None;
    }
    let problem = request.problem(Goal::MostProbable).ok()?;
    let cutting: f64 = problem.potentials.iter().map(|table| CUTTING + table.size() as f64).sum();
    let draft = |runs: f64| Draft::for_runs(&problem, &request.limits, runs, false).ok();
    if draft(0.0)?.entries > GAIN_BY_SEARCH * cutting {
        return None;
    }
    let mut draft = draft(SEARCH_SHARE * cases as f64)?;
    if draft.entries > cutting { None } else { Traceback::new(&mut draft).ok() }
}

impl Clone for Explainer {
    fn clone(&self) -> Self {
        Self::with(self.options.clone(), self.request.clone(), self.plan.clone())
    }
}

impl std::fmt::Debug for Explainer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Explainer").field("options", &self.options).finish_non_exhaustive()
    }
}
