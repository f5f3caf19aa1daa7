//! The junction-tree engine, as a compiler.
//!
//! [`factors`] cuts the tables down to the request, [`tree`] orders their products, [`program`] lists
//! the steps of both passes, [`arena`] places them in memory, and [`strided`] runs them.

mod arena;
mod factors;
mod layouts;
mod outward;
mod program;
mod strided;
mod support;
mod tree;
mod vectorise;

use bn_cpd::Wide;
use bn_cpd::kernel::{Number, Threads};
use bn_graph::{Search, triangulate};

use crate::beliefs::normalised;
use crate::request::Request;
use crate::{Beliefs, Engine, Error, Estimate};
use arena::{Arena, LINE};
use factors::Factors;
use program::Program;
use strided::{Strided, Tables};
use tree::Tree;

/// A component's likelihood below which `f64` is not trusted.
///
/// No table holds more than 1, so all that underflow can lose is about 1e-308 for each product.
/// Beside this likelihood, that is far below rounding.
const TRUSTED: f64 = 1e-260;

/// A plan that has been sized but has allocated none of its tables.
pub(crate) struct Draft {
    factors: Factors,
    /// `None` if the cliques alone rule it out.
    program: Option<(Program, Arena)>,
    estimate: Estimate,
}

impl Draft {
    /// `None` if the findings are seen to be impossible.
    pub(crate) fn new(request: &Request<'_>) -> Option<Self> {
        let factors = Factors::new(request)?;
        let search = Search { effort: 0.5, ..Search::default() };
        let triangulation = triangulate(&factors.graph(), &factors.states, &search);
        let (entries, memory) = (triangulation.entries(), 8.0 * triangulation.largest());
        let mut estimate = Estimate { engine: Engine::JunctionTree, memory, entries };
        if memory > 1e15 {
            return Some(Self { factors, program: None, estimate });
        }
        let tree = Tree::new(&factors.layouts, triangulation.order());
        let lay_out = |request| {
            let program = Program::new(request, &factors, &tree);
            let arena = Arena::new(&program);
            (8.0 * (arena.len as f64 + factors.constants.len() as f64), (program, arena))
        };
        let (mut memory, mut program) = lay_out(request);
        let serial;
        // Branches cannot reuse each other's memory.
        if request.afford(2.0 * memory).is_err() && program.0.passes.pieces.len() > 1 {
            serial = Request { threads: Threads::One, ..request.clone() };
            (memory, program) = lay_out(&serial);
        }
        estimate.memory = memory;
        Some(Self { factors, program: Some(program), estimate })
    }

    pub(crate) fn estimate(&self) -> Estimate {
        self.estimate
    }

    /// `None` if the findings are impossible.
    pub(crate) fn run(self, request: &Request<'_>) -> Result<Option<Beliefs>, Error> {
        let Self { factors, program, estimate } = self;
        request.afford(estimate.memory)?;
        let (mut program, arena) = program.expect("what has no program is not affordable");
        let outputs = [&mut program.roots, &mut program.marginals, &mut program.families];
        let [roots, marginals, families] = outputs.map(std::mem::take);
        let len = arena.len;
        let steps = Strided::new(program, arena, &factors, request.threads);
        let plan = Plan { factors, steps, len, roots, marginals, families };
        if let Some(beliefs) = plan.run::<f64>(request, TRUSTED.into()) {
            return Ok(Some(beliefs));
        }
        request.afford(2.0 * estimate.memory)?;
        Ok(plan.run::<Wide>(request, Wide::ZERO))
    }
}

struct Plan {
    factors: Factors,
    steps: Strided,
    len: usize,
    roots: Vec<u32>,
    marginals: Vec<u32>,
    families: Vec<u32>,
}

impl Plan {
    /// `None` unless the likelihood of every computed component is above `floor`.
    fn run<N: Number>(&self, request: &Request<'_>, floor: Wide) -> Option<Beliefs> {
        let constants = N::convert(&self.factors.constants);
        let mut memory = vec![N::ZERO; self.len + LINE];
        let aligned = memory.as_ptr().align_offset(64).min(LINE);
        let mut tables = Tables { constants: &constants, arena: &mut memory[aligned..] };
        self.steps.inward(&mut tables);
        let mut likelihood = Wide::ONE;
        for &root in &self.roots {
            let total = self.steps.table(root, &tables)[0].widen();
            if total <= if self.steps.is_constant(root) { Wide::ZERO } else { floor } {
                return None;
            }
            likelihood *= total;
        }
        self.steps.outward(&mut tables);

        let mut beliefs = Beliefs::zeros(request, Engine::JunctionTree, likelihood);
        let (support, mut offsets) = (&self.factors.support, Vec::new());
        let posterior = |table| normalised(self.steps.table(table, &tables));
        for (&target, &table) in request.targets.iter().zip(&self.marginals) {
            let marginal = beliefs.marginals.get_mut(target);
            let states = support.of(target as u32).iter();
            states.zip(posterior(table)).for_each(|(&state, p)| marginal[state as usize] = p);
        }
        for (&target, &table) in request.targets.iter().zip(&self.families) {
            let scope = request.net.parents(target).iter().chain([&target]).map(|&v| v as u32);
            support.offsets(&Vec::from_iter(scope), 1, &mut offsets);
            let family = beliefs.families.get_mut(target);
            offsets.iter().zip(posterior(table)).for_each(|(&at, p)| family[at] = p);
        }
        Some(beliefs)
    }
}
