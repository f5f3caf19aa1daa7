//! The everyday way to ask a model a question.

use super::decision::under_strategy;
use super::{analysis, mpe};
use crate::conditioning::possible;
use crate::engines::{self, weighting};
use crate::lower::Request;
use crate::lower::hybrid::posterior;
use crate::{
    Batch, Beliefs, Cases, Engine, Error, Evidence, Explanation, InfluenceDiagram, Influences,
    Information, MarkovNetwork, Model, Network, Options, Posteriors, Sensitivity, Spreads, Tornado,
};

/// Inference, as methods of [`Network`], [`MarkovNetwork`], [`InfluenceDiagram`] and [`Model`].
///
/// The open decisions of a diagram follow the best [`Strategy`](crate::Strategy) for the findings.
pub trait Query {
    /// The model to ask. It shares everything with `self`.
    fn to_model(&self) -> Model;

    /// Every variable's posterior, and the log-likelihood of the findings.
    ///
    /// # Errors
    /// If the findings are impossible, or the answer needs more than 4 GiB.
    fn query(&self, evidence: &Evidence) -> Result<Beliefs, Error> {
        self.query_with(evidence, &Options::default())
    }

    /// [`query`](Self::query), with a choice of targets, engine and memory limit.
    fn query_with(&self, evidence: &Evidence, options: &Options) -> Result<Beliefs, Error> {
        let model = under_strategy(self.to_model(), evidence, options)?;
        query(&model, evidence, options, Request::explain)
    }

    /// The natural logarithm of the findings' probability or density alone, which takes one pass over
    /// their ancestors. For a Markov network it is that of their total weight, the partition function.
    fn log_likelihood(&self, evidence: &Evidence, options: &Options) -> Result<f64, Error> {
        let options = Options { targets: Some(Vec::new()), joint: false, ..options.clone() };
        Ok(self.query_with(evidence, &options)?.log_likelihood)
    }

    /// Answers every case of a table, far faster than a loop would. An impossible case has a
    /// log-likelihood of −∞ and does not affect the others.
    fn query_batch(&self, cases: &Cases<'_>, options: &Options) -> Result<Posteriors, Error> {
        let mut posteriors = Posteriors::default();
        Batch::new(self.to_model(), options)?.run(cases, &mut posteriors)?;
        Ok(posteriors)
    }

    /// The most probable states of all the variables given the findings or, if `options` names
    /// targets, of those with the others summed out (marginal MAP). Ties are broken arbitrarily.
    fn mpe(&self, evidence: &Evidence, options: &Options) -> Result<Explanation, Error> {
        mpe::mpe(&under_strategy(self.to_model(), evidence, options)?, evidence, options)
    }

    /// How much each unobserved variable would tell about `target`, or each of the options' targets
    /// if they name some. It takes one propagation for each state of the target.
    fn next(
        &self,
        evidence: &Evidence,
        target: usize,
        options: &Options,
    ) -> Result<Information, Error> {
        let model = under_strategy(self.to_model(), evidence, options)?;
        analysis::next(&model, evidence, target, options)
    }

    /// What `target`'s posterior would be without each finding, and which findings conflict.
    fn why(
        &self,
        evidence: &Evidence,
        target: usize,
        options: &Options,
    ) -> Result<Influences, Error> {
        let model = self.to_model();
        let mut findings = evidence.clone();
        // The strategy is held fixed, and with it the decisions that have been made.
        for decision in model.diagram().map_or(&[][..], InfluenceDiagram::decisions) {
            findings.withdraw(decision.variable);
        }
        analysis::why(&under_strategy(model, evidence, options)?, &findings, target, options)
    }

    /// The derivative of P(`target` = `state` | findings) by every parameter of a Bayesian network's
    /// tables and gates, in three propagations.
    fn sensitivity(
        &self,
        evidence: &Evidence,
        target: usize,
        state: usize,
        options: &Options,
    ) -> Result<Sensitivity, Error> {
        let model = under_strategy(self.to_model(), evidence, options)?;
        analysis::sensitivity(&model, evidence, target, state, options)
    }

    /// P(`target` = `state` | findings) at both ends of each parameter's range, exactly. It takes three
    /// propagations, and two queries for each parameter that variables share.
    fn tornado(
        &self,
        evidence: &Evidence,
        target: usize,
        state: usize,
        spreads: &Spreads,
        options: &Options,
    ) -> Result<Tornado, Error> {
        let model = under_strategy(self.to_model(), evidence, options)?;
        analysis::tornado(&model, evidence, target, state, spreads, options)
    }

    /// What a query would take, without running it, even if that is over the memory limit.
    fn estimate(&self, evidence: &Evidence, options: &Options) -> Result<Estimate, Error> {
        estimate(&under_strategy(self.to_model(), evidence, options)?, evidence, options)
    }
}

impl Query for Network {
    fn to_model(&self) -> Model {
        self.into()
    }
}

impl Query for MarkovNetwork {
    fn to_model(&self) -> Model {
        self.into()
    }
}

impl Query for InfluenceDiagram {
    fn to_model(&self) -> Model {
        self.into()
    }
}

impl Query for Model {
    fn to_model(&self) -> Model {
        self.clone()
    }
}

/// The size of a query.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The engine that would run. It is never [`Engine::Auto`].
    pub engine: Engine,
    /// The bytes that its tables would take.
    pub memory: f64,
    /// The entries of the junction tree's cliques, or of a polytree's tables.
    pub entries: f64,
}

impl Estimate {
    /// This work and then `other`. It goes by the name of Pearl's engine only if both parts do.
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            engine: if other.engine == Engine::Polytree { self.engine } else { other.engine },
            memory: self.memory.max(other.memory),
            entries: self.entries + other.entries,
        }
    }
}

/// The posteriors, or none if the findings are impossible. It saves the queries that would name them.
pub(crate) fn query_unexplained(
    model: &Model,
    evidence: &Evidence,
    options: &Options,
) -> Result<Option<Beliefs>, Error> {
    possible(query(model, evidence, options, |_, error| error))
}

/// `explain` may name the findings that are impossible, which costs further queries.
pub(super) fn query(
    model: &Model,
    evidence: &Evidence,
    options: &Options,
    explain: impl Fn(&Request, Error) -> Error,
) -> Result<Beliefs, Error> {
    let engine = options.engine;
    let mut request = Request::new(model, evidence, options)?;
    let Some(net) = request.hybrid() else {
        return engines::answer(&request, engine).map_err(|error| explain(&request, error));
    };
    if engine == Engine::Sampling {
        return weighting::answer(&request, evidence).map_err(|error| explain(&request, error));
    }
    let unmixed = posterior::lower(&net, evidence, engine, &mut request)?;
    let mut beliefs = if is_only_gaussian(&request) {
        let engine = if engine == Engine::Auto { Engine::Polytree } else { engine };
        Beliefs { log_likelihood: request.log_scale, ..Beliefs::zeros(&request, engine)? }
    } else {
        engines::answer(&request, engine).map_err(|error| explain(&request, error))?
    };
    if unmixed.is_factorised && beliefs.engine == Engine::Polytree {
        beliefs.engine = Engine::JunctionTree;
    }
    unmixed.mix(&request, &mut beliefs)?;
    Ok(beliefs)
}

fn estimate(model: &Model, evidence: &Evidence, options: &Options) -> Result<Estimate, Error> {
    let mut request = Request::new(model, evidence, options)?;
    let explain = |request: &Request| {
        engines::estimate(request, options.engine).map_err(|error| request.explain(error))
    };
    let Some(net) = request.hybrid().filter(|_| options.engine != Engine::Sampling) else {
        return explain(&request);
    };
    // The search for an order stops at the limit, and the size is wanted even above that.
    request.limits.memory = request.limits.memory.max(Options::default().memory);
    let gaussian = posterior::estimate(&net, evidence, options.engine, &mut request)?;
    if is_only_gaussian(&request) { Ok(gaussian) } else { Ok(gaussian.and(explain(&request)?)) }
}

/// Whether the discrete variables have nothing to answer and nothing to say.
fn is_only_gaussian(request: &Request) -> bool {
    request.targets.is_empty()
        && request.factors.is_empty()
        && request.joint.is_none()
        && request.is_certain()
}
