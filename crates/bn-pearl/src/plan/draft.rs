//! A plan cut down to one problem's findings and outputs.

use bn_graph::Triangulation;

use super::cost::{ENTRY_BYTES, search};
use super::emit::strided::Sketch;
use super::order::buckets;
use super::order::tree::{NONE, Tree};
use super::run::compiled::Compiled;
use super::simplify::factors::Factors;
use crate::Error;
use crate::limits::Limits;
use crate::problem::Problem;

/// A first look at a problem: its simplified factors, and one greedy triangulation.
pub(crate) struct Survey<'p> {
    pub(super) factors: Factors<'p>,
    pub(super) triangulation: Triangulation,
}

impl<'p> Survey<'p> {
    pub(crate) fn new(problem: &'p Problem<'p>) -> Result<Self, Error> {
        let factors = Factors::new(problem)?;
        let triangulation = Tree::triangulate(&factors, 0.0);
        Ok(Self { factors, triangulation })
    }

    /// Whether running this tree would take much longer than looking for another way to answer.
    pub(crate) fn is_large(&self) -> bool {
        let Factors { layouts, values, .. } = &self.factors;
        search::is_worth_avoiding(self.triangulation.entries(), layouts.len(), values.len())
    }

    /// A plan that will run once.
    pub(crate) fn draft(self, limits: &'p Limits) -> Draft<'p> {
        let Self { factors, mut triangulation } = self;
        if !search::is_small(triangulation.entries(), factors.layouts.len()) {
            triangulation = Tree::triangulate_once(&factors, limits);
        }
        // A traceback reads every message again.
        let reuse = factors.problem.outputs.states.is_empty();
        Draft::along(factors, &triangulation, limits, 1.0, reuse)
    }
}

/// By potential: its place in a walk round the tree of one greedy triangulation.
pub(crate) fn places_in_tree(problem: &Problem<'_>) -> Result<Vec<usize>, Error> {
    let Survey { factors, triangulation } = Survey::new(problem)?;
    let tree = buckets::eliminate(&factors.layouts, &factors.maximised, triangulation.order());
    let mut places = vec![0; tree.nodes.len()];
    let mut ahead = Vec::from_iter(0..tree.nodes.len() as u32);
    ahead.retain(|&node| tree.nodes[node as usize].parent == NONE);
    let mut visited = 0;
    while let Some(node) = ahead.pop() {
        places[node as usize] = visited;
        visited += 1;
        ahead.extend(tree.operands(node));
    }
    Ok(factors.cut_from.iter().map(|&leaf| places.get(leaf as usize).map_or(0, |&at| at)).collect())
}

/// A strided plan for a problem, sized but not yet allocated.
pub(crate) struct Draft<'p> {
    pub(crate) problem: &'p Problem<'p>,
    pub(crate) limits: &'p Limits,
    pub(super) factors: Factors<'p>,
    /// Both `None` if the cliques alone rule it out.
    pub(super) tree: Option<Tree>,
    pub(super) sketch: Option<Sketch>,
    /// The memory that its tables would take.
    pub(crate) bytes: f64,
    /// The entries of the junction tree's cliques.
    pub(crate) entries: f64,
}

impl<'p> Draft<'p> {
    /// A plan that will run once.
    pub(crate) fn new(problem: &'p Problem<'p>, limits: &'p Limits) -> Result<Self, Error> {
        Ok(Survey::new(problem)?.draft(limits))
    }

    /// Searches as hard as `runs` would repay. Without `reuse`, every table outlives a run.
    pub(crate) fn for_runs(
        problem: &'p Problem<'p>,
        limits: &'p Limits,
        runs: f64,
        reuse: bool,
    ) -> Result<Self, Error> {
        let factors = Factors::new(problem)?;
        let triangulation = Tree::triangulate(&factors, runs);
        Ok(Self::along(factors, &triangulation, limits, runs, reuse))
    }

    /// A plan that will run once, for a problem that has been simplified already. Its free variables
    /// keep their numbers.
    pub(super) fn verbatim(problem: &'p Problem<'p>, limits: &'p Limits) -> Self {
        let factors = Factors::verbatim(problem);
        let triangulation = Tree::triangulate_once(&factors, limits);
        Self::along(factors, &triangulation, limits, 1.0, true)
    }

    fn along(
        factors: Factors<'p>,
        triangulation: &Triangulation,
        limits: &'p Limits,
        runs: f64,
        reuse: bool,
    ) -> Self {
        let tree = Tree::along(triangulation, &factors, runs);
        let sketch = tree.as_ref().map(|tree| Sketch::new(limits, &factors, tree, reuse));
        let bytes =
            sketch.as_ref().map_or(ENTRY_BYTES * triangulation.largest(), |sketch| sketch.bytes);
        let (problem, entries) = (factors.problem, triangulation.entries());
        Self { problem, limits, factors, tree, sketch, bytes, entries }
    }

    /// The same tree, to be run once within other limits.
    pub(super) fn within(self, limits: &'p Limits) -> Self {
        let Some(tree) = &self.tree else { return Self { limits, ..self } };
        let sketch = Sketch::new(limits, &self.factors, tree, true);
        Self { limits, bytes: sketch.bytes, sketch: Some(sketch), ..self }
    }

    /// Lets these tables of its program outlive the run.
    pub(super) fn keep(&mut self, tables: &[u32]) {
        if let Some(sketch) = &mut self.sketch {
            sketch.keep(tables);
            self.bytes = sketch.bytes;
        }
    }

    /// Uses up the sketch.
    pub(super) fn compile(&mut self) -> Result<Compiled, Error> {
        self.limits.afford(self.bytes)?;
        let sketch = self.sketch.take().expect("what has no sketch is not affordable");
        Ok(sketch.compile(&mut self.factors))
    }
}
