//! A plan cut down to one query's findings and targets, and used once.

use bn_cpd::Wide;
use bn_cpd::kernel::Number;

use super::compiled::Compiled;
use super::factors::Factors;
use super::strided::Sketch;
use super::tree::Tree;
use crate::request::Request;
use crate::{Beliefs, Engine, Error, Estimate};

/// A strided plan for a request, sized but not yet allocated.
pub(crate) struct Draft<'r> {
    request: &'r Request<'r>,
    pub(super) factors: Factors<'r>,
    /// `None` if the cliques alone rule it out.
    pub(super) sketch: Option<Sketch>,
    pub(crate) estimate: Estimate,
}

impl<'r> Draft<'r> {
    /// `None` if the findings are seen to be impossible.
    pub(crate) fn new(request: &'r Request<'r>) -> Option<Self> {
        Self::for_runs(request, 1.0, true)
    }

    /// Searches as hard as `runs` would repay. Without `reuse`, every table outlives a run.
    pub(super) fn for_runs(request: &'r Request<'r>, runs: f64, reuse: bool) -> Option<Self> {
        let factors = Factors::new(request)?;
        let (triangulation, tree) = Tree::search(&factors, runs);
        let sketch = tree.map(|tree| Sketch::new(request, &factors, &tree, reuse));
        let memory = sketch.as_ref().map_or(8.0 * triangulation.largest(), |sketch| sketch.bytes);
        let estimate =
            Estimate { engine: Engine::JunctionTree, memory, entries: triangulation.entries() };
        Some(Self { request, factors, sketch, estimate })
    }

    pub(super) fn compile(self) -> Result<Compiled, Error> {
        self.request.afford(self.estimate.memory)?;
        let sketch = self.sketch.expect("what has no sketch is not affordable");
        Ok(sketch.compile(self.request, self.factors))
    }

    /// `None` if the findings are impossible.
    pub(crate) fn run(self) -> Result<Option<Beliefs>, Error> {
        let request = self.request;
        let plan = self.compile()?;
        let mut beliefs = Beliefs::zeros(request, Engine::JunctionTree);
        let mut likelihood = run_in::<f64>(&plan, request, &mut beliefs);
        if likelihood.is_zero() {
            request.afford(2.0 * plan.bytes())?;
            likelihood = run_in::<Wide>(&plan, request, &mut beliefs);
        }
        beliefs.log_likelihood = likelihood.ln();
        Ok((!likelihood.is_zero()).then_some(beliefs))
    }
}

fn run_in<N: Number>(plan: &Compiled, request: &Request<'_>, beliefs: &mut Beliefs) -> Wide {
    plan.run::<N, 1>(&[], &mut plan.memory(), beliefs.values.as_chunks_mut().0, request.threads)[0]
}
