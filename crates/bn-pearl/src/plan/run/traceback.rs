//! Walks back down an inward pass, choosing a state for each variable where it was eliminated.
//!
//! Choosing the largest product gives the most probable explanation. Drawing in proportion to the
//! products gives an exact sample of the posterior.

use std::ops::Range;

use bn_cpd::Wide;
use bn_cpd::kernel::{Dim, Number, stride};

use super::compiled::{Compiled, Memory};
use super::ports::Case;
use crate::Error;
use crate::allocation::get_or_make;
use crate::limits::Limits;
use crate::plan::draft::Draft;
use crate::plan::emit::program::{ONE, Program};
use crate::plan::layouts::Dims;
use crate::plan::order::tree::Tree;
use crate::plan::simplify::factors::Factors;

/// An inward pass, and the choices that lead back down it.
pub(crate) struct Traceback {
    plan: Compiled,
    /// Parents first.
    choices: Vec<Choice>,
    axes: Vec<Axis>,
    /// How many free variables there are.
    free: usize,
    /// Whether it only multiplies and compares, with tables that no case changes.
    takes_roots: bool,
    targets: Vec<Target>,
    /// The targets' remaining states, back to back.
    states: Vec<u32>,
}

/// A variable whose state is reported.
struct Target {
    /// Its number among the free variables, unless only one state remains to it.
    free: Option<u32>,
    /// Where its remaining states start.
    start: u32,
}

/// The choice of states for the variables that one node eliminated.
struct Choice {
    /// The first slots of the two tables whose product is chosen from.
    starts: [u32; 2],
    /// The axes whose states were chosen further up the tree.
    settled: Range<u32>,
    /// The axes to choose.
    open: Range<u32>,
}

/// A variable of a [`Choice`], with its stride in each of the two tables.
#[derive(Clone, Copy)]
struct Axis {
    dim: Dim,
    strides: [u32; 2],
}

impl Axis {
    /// Moves a slot of each table from the first state to `state`.
    #[inline]
    fn advance(&self, [a, b]: [u32; 2], state: u32) -> [u32; 2] {
        [a + state * self.strides[0], b + state * self.strides[1]]
    }
}

/// The messages of an inward pass.
#[derive(Default)]
pub(crate) struct Messages {
    narrow: Option<Memory<f64, 1>>,
    /// Each of these is made when the one before first proves too narrow.
    rooted: Option<Memory<f64, 1>>,
    wide: Option<Memory<Wide, 1>>,
    latest: Pass,
}

/// Which of the [`Messages`] hold the latest pass.
#[derive(Default)]
enum Pass {
    #[default]
    Narrow,
    Rooted,
    Wide,
}

/// The 64th roots of the tables have the same best states, and reach 64 times as far in `f64`.
/// They are as precise as logarithms would be.
const SQUARE_ROOTS: usize = 6;

/// Working space for one walk.
#[derive(Default)]
pub(crate) struct Walk {
    /// By free variable: an index into its remaining states.
    chosen: Vec<u32>,
    /// For each combination of the open states: its slot in each of the two tables.
    candidates: Vec<[u32; 2]>,
}

impl Traceback {
    /// The draft must keep all its tables.
    pub(crate) fn new(draft: &mut Draft<'_>) -> Result<Self, Error> {
        draft.limits.afford(draft.bytes)?;
        let (Some(tree), Some(sketch)) = (&draft.tree, &draft.sketch) else {
            unreachable!("it is affordable")
        };
        let factors = &draft.factors;
        let (mut choices, axes) = list_choices(factors, tree, &sketch.program);
        let mut targets = Vec::with_capacity(draft.problem.outputs.states.len());
        let mut states = Vec::new();
        for &target in &draft.problem.outputs.states {
            let free = factors.variables[target].dim.map(|dim| dim.variable);
            targets.push(Target { free, start: states.len() as u32 });
            states.extend_from_slice(factors.remaining.of(target as u32));
        }
        let takes_roots = can_take_roots(factors);
        let free = factors.states.len();
        let plan = draft.compile()?;
        for choice in &mut choices {
            choice.starts = choice.starts.map(|table| plan.strided().places[table as usize].start);
        }
        Ok(Self { plan, choices, axes, free, takes_roots, targets, states })
    }

    /// Runs the inward pass, and returns its sum or maximum.
    pub(crate) fn inward(
        &self,
        case: Case<'_, 1>,
        messages: &mut Messages,
        limits: &Limits,
    ) -> Result<Wide, Error> {
        let narrow = get_or_make(&mut messages.narrow, || self.plan.memory())?;
        let mut total = self.plan.run_watched(case, narrow, &mut [], limits)?;
        messages.latest = Pass::Narrow;
        if total.is_zero() && self.takes_roots {
            limits.afford(2.0 * self.plan.bytes())?;
            messages.latest = Pass::Rooted;
            total = self.run_rooted(case, &mut messages.rooted, limits)?;
        }
        if total.is_zero() {
            // The narrower messages are kept, and the wide ones take twice their room.
            limits.afford((3.0 + f64::from(self.takes_roots)) * self.plan.bytes())?;
            messages.latest = Pass::Wide;
            let wide = get_or_make(&mut messages.wide, || self.plan.memory())?;
            total = self.plan.run_watched(case, wide, &mut [], limits)?;
        }
        if total.is_zero() { Err(Error::IMPOSSIBLE) } else { Ok(total) }
    }

    /// Runs the pass on the roots of the tables, and returns the maximum of the tables themselves.
    fn run_rooted(
        &self,
        case: Case<'_, 1>,
        memory: &mut Option<Memory<f64, 1>>,
        limits: &Limits,
    ) -> Result<Wide, Error> {
        let memory = get_or_make(memory, || {
            let mut memory = self.plan.memory::<f64, 1>()?;
            for [value] in &mut memory.slots()[..self.plan.initial.len()] {
                *value = (0..SQUARE_ROOTS).fold(*value, |x, _| x.sqrt());
            }
            Ok(memory)
        })?;
        let total = self.plan.run_watched(case, memory, &mut [], limits)?;
        if total.is_zero() {
            return Ok(total);
        }
        // No root was taken of the plan's constant, so it must not be squared.
        let root = total * self.plan.constant.reciprocal();
        Ok((0..SQUARE_ROOTS).fold(root, |x, _| x * x) * self.plan.constant)
    }

    /// Each target's state. `uniform` gives a draw from [0, 1) for each choice, or `None` for the best.
    pub(crate) fn walk<'a>(
        &'a self,
        messages: &Messages,
        walk: &'a mut Walk,
        uniform: impl FnMut() -> Option<f64>,
    ) -> impl Iterator<Item = u32> + 'a {
        match messages {
            Messages { latest: Pass::Wide, wide: Some(wide), .. } => {
                self.choose(wide.values(), walk, uniform)
            }
            Messages { latest: Pass::Rooted, rooted: Some(narrow), .. }
            | Messages { narrow: Some(narrow), .. } => self.choose(narrow.values(), walk, uniform),
            Messages { narrow: None, .. } => unreachable!("a walk follows an inward pass"),
        }
        self.targets.iter().map(|target| {
            let index = target.free.map_or(0, |free| walk.chosen[free as usize]);
            self.states[(target.start + index) as usize]
        })
    }

    fn axes(&self, range: &Range<u32>) -> &[Axis] {
        &self.axes[range.start as usize..range.end as usize]
    }

    /// Makes every choice, from the roots down.
    fn choose<N: Number>(
        &self,
        slots: &[N],
        walk: &mut Walk,
        mut uniform: impl FnMut() -> Option<f64>,
    ) {
        walk.chosen.resize(self.free, 0);
        for choice in &self.choices {
            self.list_candidates(choice, walk);
            let weights =
                walk.candidates.iter().map(|&[a, b]| slots[a as usize] * slots[b as usize]);
            let mut index = match uniform() {
                Some(uniform) => draw(weights, uniform),
                None => first_largest(weights),
            };
            for Axis { dim, .. } in self.axes(&choice.open) {
                walk.chosen[dim.variable as usize] = index % dim.states;
                index /= dim.states;
            }
        }
    }

    /// The first open axis varies fastest.
    #[inline(always)]
    fn list_candidates(&self, choice: &Choice, Walk { chosen, candidates }: &mut Walk) {
        let mut first = choice.starts;
        for axis in self.axes(&choice.settled) {
            first = axis.advance(first, chosen[axis.dim.variable as usize]);
        }
        candidates.clear();
        candidates.push(first);
        for axis in self.axes(&choice.open) {
            let filled = candidates.len();
            for state in 1..axis.dim.states {
                for i in 0..filled {
                    candidates.push(axis.advance(candidates[i], state));
                }
            }
        }
    }
}

/// The choices, parents first, and their axes. The tables have no slots yet, so `starts` holds their numbers.
fn list_choices(factors: &Factors<'_>, tree: &Tree, program: &Program) -> (Vec<Choice>, Vec<Axis>) {
    let mut choices = Vec::with_capacity(factors.states.len());
    let mut axes = Vec::with_capacity(2 * tree.nodes.len());
    let mut open = Dims::new();
    let schedule = tree.schedule();
    let nodes = (0..schedule.len()).map(|at| schedule.node(at));
    for node in nodes.filter(|&node| node >= factors.layouts.len()) {
        let tables = tree.nodes[node]
            .operands
            .map(|operand| *program.values.get(operand as usize).unwrap_or(&ONE));
        let layouts = tables.map(|table| &program.layouts[table]);
        let settled = &tree.scopes[node as u32];
        open.clear();
        for dim in layouts.into_iter().flatten() {
            // Where some variables are maximised, the others get no state.
            let is_summed = factors.maximised.get(dim.variable as usize) == Some(&false);
            if !(is_summed || settled.contains(dim) || open.contains(dim)) {
                open.push(*dim);
            }
        }
        if !open.is_empty() {
            let settled = push_axes(&mut axes, settled, layouts);
            let open = push_axes(&mut axes, &open, layouts);
            choices.push(Choice { starts: tables, settled, open });
        }
    }
    (choices, axes)
}

fn push_axes(axes: &mut Vec<Axis>, dims: &[Dim], layouts: [&[Dim]; 2]) -> Range<u32> {
    let start = axes.len() as u32;
    axes.extend(
        dims.iter().map(|&dim| Axis { dim, strides: layouts.map(|layout| stride(layout, &dim)) }),
    );
    start..axes.len() as u32
}

/// Roots commute with products and maxima, but not with sums. They are taken once, of plain numbers,
/// so no table may change with the case or be packed as a logarithm.
fn can_take_roots(factors: &Factors<'_>) -> bool {
    !factors.maximised.is_empty()
        && factors.maximised.iter().all(|&is_maximised| is_maximised)
        && factors.inputs.slices.is_empty()
        && factors.inputs.weights.is_empty()
        && factors.values.iter().all(|&packed| packed >= 0.0)
}

#[inline]
fn first_largest<N: Number>(weights: impl Iterator<Item = N>) -> u32 {
    let mut largest = N::ZERO;
    let mut best = 0;
    for (weight, index) in weights.zip(0..) {
        if weight > largest {
            largest = weight;
            best = index;
        }
    }
    best
}

/// An index in proportion to its weight, and never one whose weight is zero, whatever the rounding.
#[inline]
fn draw<N: Number>(weights: impl Iterator<Item = N> + Clone, uniform: f64) -> u32 {
    let threshold = weights.clone().fold(N::ZERO, N::add) * uniform.into();
    let mut before = N::ZERO;
    let mut drawn = 0;
    // The loop never leaves early, because that branch could not be predicted.
    for (weight, index) in weights.zip(0..) {
        drawn = if (before <= threshold) & (weight > N::ZERO) { index } else { drawn };
        before = before + weight;
    }
    drawn
}
