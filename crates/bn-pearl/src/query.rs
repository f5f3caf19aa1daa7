//! The everyday way to ask a network a question.

use std::fmt;

use crate::plan::cut::Draft;
use crate::polytree::Polytree;
use crate::request::Request;
use crate::{Batch, Beliefs, Cases, Error, Evidence, Network, Posteriors, conflict};

/// Inference, as methods of [`Network`].
pub trait Query {
    /// Every variable's posterior, and the log-likelihood of the findings.
    ///
    /// # Errors
    /// If the findings are impossible, or the answer needs more than 4 GiB.
    fn query(&self, evidence: &Evidence) -> Result<Beliefs, Error> {
        self.query_with(evidence, &Options::default())
    }

    /// [`query`](Self::query), with a choice of targets, engine and memory limit.
    fn query_with(&self, evidence: &Evidence, options: &Options) -> Result<Beliefs, Error>;

    /// Answers every case of a table, far faster than a loop would. An impossible case has a
    /// log-likelihood of −∞ and does not affect the others.
    fn query_batch(&self, cases: &Cases<'_>, options: &Options) -> Result<Posteriors, Error>;

    /// What a query would take, without running it, even if that is over the memory limit.
    fn estimate(&self, evidence: &Evidence, options: &Options) -> Result<Estimate, Error>;
}

/// What to compute, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The algorithm.
    pub engine: Engine,
    /// The variables whose posteriors are wanted, or `None` for all. Fewer is faster.
    pub targets: Option<Vec<usize>>,
    /// Whether to compute each target's joint distribution with its parents too.
    pub families: bool,
    /// The most bytes that the engine's tables may take. The default is 4 GiB.
    pub memory: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { engine: Engine::Auto, targets: None, families: false, memory: 4 << 30 }
    }
}

/// An inference algorithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The exact engine that suits the network.
    #[default]
    Auto,
    /// Pearl's π and λ messages, in time linear in the size of the tables. It refuses loops.
    Polytree,
    /// A junction tree, cut down to the query's findings and targets.
    JunctionTree,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Polytree => "polytree",
            Self::JunctionTree => "junction-tree",
        })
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

impl Query for Network {
    fn query_with(&self, evidence: &Evidence, options: &Options) -> Result<Beliefs, Error> {
        let request = Request::new(self, evidence, options)?;
        match answer(&request, options.engine)? {
            // The sums that should give 1 are only within rounding of it.
            Some(beliefs) if evidence.is_empty() => Ok(Beliefs { log_likelihood: 0.0, ..beliefs }),
            Some(beliefs) => Ok(beliefs),
            None => Err(conflict::explain(request, options.engine)),
        }
    }

    fn query_batch(&self, cases: &Cases<'_>, options: &Options) -> Result<Posteriors, Error> {
        let mut posteriors = Posteriors::default();
        Batch::new(self, options)?.run(cases, &mut posteriors)?;
        Ok(posteriors)
    }

    fn estimate(&self, evidence: &Evidence, options: &Options) -> Result<Estimate, Error> {
        let request = Request::new(self, evidence, options)?;
        match polytree_for(&request, options.engine)? {
            Some(polytree) => Ok(polytree.estimate()),
            None => match Draft::new(&request) {
                Some(draft) => Ok(draft.estimate),
                None => Err(conflict::explain(request, options.engine)),
            },
        }
    }
}

/// `None` if the findings are impossible.
pub(crate) fn answer(request: &Request<'_>, engine: Engine) -> Result<Option<Beliefs>, Error> {
    match polytree_for(request, engine)? {
        Some(polytree) => polytree.run(),
        None => Draft::new(request).map_or(Ok(None), |draft| draft.run()),
    }
}

fn polytree_for<'r>(
    request: &'r Request<'_>,
    engine: Engine,
) -> Result<Option<Polytree<'r>>, Error> {
    /// With larger tables than this on average, slicing and vectors repay compiling a plan.
    const MEAN_TABLE: f64 = 256.0;
    let net = request.net;
    match engine {
        Engine::JunctionTree => Ok(None),
        Engine::Polytree => Polytree::new(request).map(Some).map_err(|edge| edge.into_error(net)),
        Engine::Auto if net.dag().edge_count() >= net.len() => Ok(None),
        Engine::Auto => Ok(Polytree::new(request)
            .ok()
            .filter(|polytree| polytree.estimate().entries <= MEAN_TABLE * net.len() as f64)),
    }
}
