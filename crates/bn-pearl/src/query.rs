//! The everyday way to ask a network a question.

use std::fmt;

use crate::plan::cut::{self, Draft};
use crate::polytree::{Edges, Polytree};
use crate::request::Request;
use crate::{
    Batch, Beliefs, Cases, Cpd, Error, Evidence, Explanation, Influences, Information, Interrupt,
    Loopy, Network, Posteriors, Sampling, Sensitivity, analysis, cutset, gaussian, loopy, mpe,
    weighting,
};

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

    /// The most probable states of all the variables given the findings or, if `options` names
    /// targets, of those with the others summed out (marginal MAP). Ties are broken arbitrarily.
    fn mpe(&self, evidence: &Evidence, options: &Options) -> Result<Explanation, Error>;

    /// How much each unobserved variable would tell about `target`. It takes one propagation for
    /// each state of the target. Like [`why`](Self::why) and [`sensitivity`](Self::sensitivity), it
    /// is exact, and of the options it follows the memory limit.
    fn next(
        &self,
        evidence: &Evidence,
        target: usize,
        options: &Options,
    ) -> Result<Information, Error>;

    /// What `target`'s posterior would be without each finding, and which findings conflict.
    fn why(
        &self,
        evidence: &Evidence,
        target: usize,
        options: &Options,
    ) -> Result<Influences, Error>;

    /// The derivative of P(`target` = `state` | findings) by every parameter, in three propagations.
    fn sensitivity(
        &self,
        evidence: &Evidence,
        target: usize,
        state: usize,
        options: &Options,
    ) -> Result<Sensitivity, Error>;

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
    /// Whether to compute the joint distribution of the targets too, in the order given.
    pub joint: bool,
    /// The most bytes that the engine's tables may take. The default is 4 GiB. A junction tree
    /// that needs more is run in slices, which is slower and still exact.
    pub memory: u64,
    /// The settings of [`Engine::Loopy`].
    pub loopy: Loopy,
    /// The settings of [`Engine::Sampling`].
    pub sampling: Sampling,
    /// A way to stop early.
    pub interrupt: Interrupt,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: Engine::Auto,
            targets: None,
            families: false,
            joint: false,
            memory: 4 << 30,
            loopy: Loopy::default(),
            sampling: Sampling::default(),
            interrupt: Interrupt::NEVER,
        }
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
    /// Pearl's messages once for each combination of the states of some variables that cut every
    /// loop. It needs next to no memory, but time exponential in their number.
    Cutset,
    /// Approximate: Pearl's messages repeated despite the loops, with a Bethe estimate of the
    /// log-likelihood.
    Loopy,
    /// Approximate: likelihood weighting.
    Sampling,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Polytree => "polytree",
            Self::JunctionTree => "junction-tree",
            Self::Cutset => "cutset",
            Self::Loopy => "loopy",
            Self::Sampling => "sampling",
        })
    }
}

impl std::str::FromStr for Engine {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        use Engine::{Auto, Cutset, JunctionTree, Loopy, Polytree, Sampling};
        let mut all = [Auto, Polytree, JunctionTree, Cutset, Loopy, Sampling].into_iter();
        all.find(|engine| engine.to_string() == name)
            .ok_or("expected auto, polytree, junction-tree, cutset, loopy or sampling")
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
        if self.has_continuous()
            && let (discrete, Some(part)) = gaussian::split(self, options)?
        {
            return part.query(evidence, &discrete);
        }
        let request = Request::new(self, evidence, options)?;
        let beliefs = answer(&request, options.engine).map_err(|error| request.explain(error))?;
        // The sums that should give 1 are only within rounding of it.
        let computed = if request.is_certain() { 0.0 } else { beliefs.log_likelihood };
        Ok(beliefs.with_log_likelihood(computed + request.log_scale))
    }

    fn query_batch(&self, cases: &Cases<'_>, options: &Options) -> Result<Posteriors, Error> {
        let mut posteriors = Posteriors::default();
        Batch::new(self, options)?.run(cases, &mut posteriors)?;
        Ok(posteriors)
    }

    fn mpe(&self, evidence: &Evidence, options: &Options) -> Result<Explanation, Error> {
        let (discrete, Some(part)) =
            gaussian::split(self, &Options { joint: false, ..options.clone() })?
        else {
            return mpe::mpe(self, evidence, options);
        };
        let mode = part.mode(evidence)?;
        Ok(mpe::mpe(self.discrete_part(), &evidence.discrete_part(), &discrete)?.with_mode(mode))
    }

    fn next(
        &self,
        evidence: &Evidence,
        target: usize,
        options: &Options,
    ) -> Result<Information, Error> {
        analysis::next(self, evidence, target, options)
    }

    fn why(
        &self,
        evidence: &Evidence,
        target: usize,
        options: &Options,
    ) -> Result<Influences, Error> {
        analysis::why(self, evidence, target, options)
    }

    fn sensitivity(
        &self,
        evidence: &Evidence,
        target: usize,
        state: usize,
        options: &Options,
    ) -> Result<Sensitivity, Error> {
        analysis::sensitivity(self, evidence, (target, state), options)
    }

    fn estimate(&self, evidence: &Evidence, options: &Options) -> Result<Estimate, Error> {
        if let (discrete, Some(part)) = gaussian::split(self, options)? {
            return part.estimate(evidence, &discrete);
        }
        let request = Request::new(self, evidence, options)?;
        match polytree_for(&request, options.engine)? {
            Some(polytree) => Ok(polytree.estimate()),
            None if options.engine == Engine::Cutset => Ok(cutset::estimate(&request)),
            None if options.engine == Engine::Loopy => Ok(loopy::estimate(&request)),
            None if options.engine == Engine::Sampling => Ok(weighting::estimate(&request)),
            None => Ok(Draft::new(&request).map_err(|error| request.explain(error))?.estimate),
        }
    }
}

/// The log-likelihood lacks the request's scale, and impossible findings go unnamed.
pub(crate) fn answer(request: &Request<'_>, engine: Engine) -> Result<Beliefs, Error> {
    request.afford(8.0 * request.joint_size())?;
    match polytree_for(request, engine)? {
        Some(polytree) => polytree.run(),
        None if engine == Engine::Cutset => cutset::answer(request),
        None if engine == Engine::Loopy => loopy::answer(request),
        None if engine == Engine::Sampling => weighting::answer(request),
        None => cut::answer(request),
    }
}

fn polytree_for<'r>(
    request: &'r Request<'_>,
    engine: Engine,
) -> Result<Option<Polytree<'r>>, Error> {
    /// With larger tables than this on average, slicing and vectors repay compiling a plan.
    const MEAN_TABLE: f64 = 256.0;
    let net = request.net;
    let suits = |polytree: &Polytree<'_>| {
        // A plan would have to expand a custom distribution into a table.
        let is_custom = |cpd: &Cpd| matches!(cpd, Cpd::Custom(_));
        polytree.estimate().entries <= MEAN_TABLE * net.len() as f64
            || net.cpds().iter().any(is_custom)
    };
    match engine {
        Engine::Polytree | Engine::Cutset | Engine::Loopy if request.joint.is_some() => {
            Err(Error::Unsupported { engine, question: "a joint distribution" })
        }
        Engine::Polytree => {
            Polytree::new(request, Edges::All).map(Some).map_err(|edge| edge.into_error(request))
        }
        Engine::Auto if request.joint.is_none() && net.dag().edge_count() < net.len() => {
            Ok(Polytree::new(request, Edges::All).ok().filter(suits))
        }
        _ => Ok(None),
    }
}
