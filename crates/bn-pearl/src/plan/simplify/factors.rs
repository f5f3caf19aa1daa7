//! A problem's factors, cut down to the states that remain.

use bn_cpd::kernel::{Dim, entries, stride};
use bn_graph::UndirectedGraph;

use super::remaining::RemainingStates;
use crate::Error;
use crate::allocation::resize;
use crate::plan::layouts::{Dims, Layouts, graph_of, offsets};
use crate::plan::run::ports::{
    CaseWeight, Indicator, Inputs, ONE, Selector, Slice, SliceEntry, ZERO,
};
use crate::problem::{Kind, Potential, Problem, Role, Stages};

/// Tables whose product is the weight of the findings and the free variables: those that are not
/// given, and have more than one possible state. Free variables are numbered from 0.
pub(crate) struct Factors<'p> {
    pub(crate) problem: &'p Problem<'p>,
    pub(crate) layouts: Layouts,
    /// Where each factor's values start in `values`.
    pub(crate) starts: Vec<u32>,
    /// By factor: whether it depends on the case.
    pub(crate) varies: Vec<bool>,
    /// The first slots of a run: [`ONE`], [`ZERO`], and the factors.
    pub(crate) values: Vec<f64>,
    pub(crate) inputs: Inputs,
    /// By potential of the problem: the factor that it was cut down to.
    pub(crate) cut_from: Vec<u32>,
    /// By variable of the problem.
    pub(crate) variables: Vec<Variable>,
    /// By free variable.
    pub(crate) states: Vec<usize>,
    /// By free variable: whether it is maximised over, not summed. Empty if none is.
    pub(crate) maximised: Vec<bool>,
    pub(crate) remaining: RemainingStates<'p>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Variable {
    is_declared: bool,
    /// If it is free.
    pub(crate) dim: Option<Dim>,
    /// Where its indicators start in `values`, if it has them: one for each remaining state.
    pub(crate) indicators: Option<u32>,
}

impl<'p> Factors<'p> {
    pub(crate) fn new(problem: &'p Problem<'p>) -> Result<Self, Error> {
        let Problem { potentials, outputs, .. } = problem;
        let mut remaining = RemainingStates::new(problem);
        // A zero has a derivative too, so what it rules out must then stay.
        let prunes = outputs.gradients.is_empty() && remaining.repays_pruning(potentials);
        if prunes && !remaining.prune(potentials) {
            return Err(Error::IMPOSSIBLE);
        }
        let mut factors = Self::empty(problem, remaining);
        let mut is_read = vec![false; potentials.len()];
        for &potential in outputs.joints.iter().chain(&outputs.gradients) {
            is_read[potential] = true;
        }
        let mut scratch = Vec::new();
        for (potential, is_read) in potentials.iter().zip(is_read) {
            let first_new = factors.states.len() as u32;
            potential.variables().for_each(|variable| factors.declare(variable));
            // A variable must stay in some factor, so it stays in the first that has it.
            let may_drop = |dim: &Dim| !is_read && (dim.variable < first_new || is_given(dim));
            let factor = if potential.is_stored() {
                factors.cut(potential, may_drop, &mut scratch)
            } else {
                factors.add_unstored(potential, &mut scratch)?
            };
            factors.cut_from.push(factor);
        }
        if let Stages::SumThenMax(maximised) = &problem.stages {
            factors.maximised = vec![false; factors.states.len()];
            for dim in maximised.iter().filter_map(|&variable| factors.variables[variable].dim) {
                factors.maximised[dim.variable as usize] = true;
            }
        }
        Ok(factors)
    }

    /// The potentials as they are, for a problem whose variables are all hidden and have several states.
    pub(crate) fn verbatim(problem: &'p Problem<'p>) -> Self {
        let mut factors = Self::empty(problem, RemainingStates::new(problem));
        (0..problem.sizes.len()).for_each(|variable| factors.declare(variable));
        for potential in &problem.potentials {
            let start = factors.values.len();
            factors.values.extend_from_slice(potential.values());
            factors.values.resize(start + potential.size(), 1.0);
            let factor = factors.push(potential.dims(), start, false);
            factors.cut_from.push(factor);
        }
        factors
    }

    fn empty(problem: &'p Problem<'p>, remaining: RemainingStates<'p>) -> Self {
        let potentials = &problem.potentials;
        let stored = potentials.iter().filter(|potential| potential.is_stored());
        let size: f64 = stored.map(|potential| remaining.combinations(potential.dims())).sum();
        let mut values = Vec::with_capacity(size as usize + 2);
        values.resize(2, 0.0);
        values[ONE as usize] = 1.0;
        values[ZERO as usize] = 0.0;
        Self {
            problem,
            layouts: Layouts::with_capacity(potentials.len()),
            starts: Vec::with_capacity(potentials.len()),
            varies: Vec::with_capacity(potentials.len()),
            values,
            inputs: Inputs::default(),
            cut_from: Vec::with_capacity(potentials.len()),
            variables: vec![Variable::default(); problem.sizes.len()],
            states: Vec::with_capacity(potentials.len()),
            maximised: Vec::new(),
            remaining,
        }
    }

    fn push(&mut self, layout: &[Dim], start: usize, varies: bool) -> u32 {
        self.starts.push(start as u32);
        self.varies.push(varies);
        self.layouts.push(layout.iter().copied())
    }

    /// Numbers a variable if it is free, and gives it indicators if its role calls for them.
    fn declare(&mut self, variable: usize) {
        let own = &mut self.variables[variable];
        if std::mem::replace(&mut own.is_declared, true) {
            return;
        }
        let role = self.problem.roles[variable];
        let variable = variable as u32;
        let states = self.remaining.of(variable);
        if states.len() > 1 && role != Role::Given {
            own.dim = Some(Dim { variable: self.states.len() as u32, states: states.len() as u32 });
            self.states.push(states.len());
        }
        if matches!(role, Role::Hidden | Role::Known(_)) {
            return;
        }
        let start = self.values.len();
        let dim = own.dim;
        own.indicators = Some(start as u32);
        self.values.resize(start + states.len(), 1.0);
        if role != Role::Probed {
            let indicator = |(slot, &state)| Indicator { slot, variable, state };
            self.inputs.indicators.extend((start as u32..).zip(states).map(indicator));
        }
        // A given variable's indicators are only its answer as a target.
        if role == Role::Given {
            self.inputs.given.push(variable);
        } else {
            self.push(dim.as_slice(), start, true);
        }
    }

    /// Adds a factor of ones, which each case may overwrite if the potential is varying.
    fn add_unstored(
        &mut self,
        potential: &Potential<'_>,
        offsets: &mut Vec<usize>,
    ) -> Result<u32, Error> {
        let layout: Dims = potential.variables().filter_map(|v| self.variables[v].dim).collect();
        let start = self.values.len();
        resize(&mut self.values, start + entries(&layout) as usize, 1.0)?;
        let Kind::Varying { start: first } = potential.kind else {
            return Ok(self.push(&layout, start, false));
        };
        self.remaining.offsets(potential.dims(), 1, offsets);
        for (slot, offset) in (start as u32..).zip(&*offsets) {
            self.inputs.weights.push(CaseWeight { slot, source: (first + offset) as u32 });
        }
        Ok(self.push(&layout, start, true))
    }

    /// Adds what remains of a stored table, less the dimensions that are idle and that it `may_drop`.
    fn cut(
        &mut self,
        potential: &Potential<'_>,
        may_drop: impl Fn(&Dim) -> bool,
        rows: &mut Vec<usize>,
    ) -> u32 {
        let start = self.values.len();
        self.remaining.copy_remaining(potential, rows, &mut self.values);
        let mut layout = Dims::new();
        for dim in potential.dims() {
            if self.problem.roles[dim.variable as usize] == Role::Given {
                layout.push(Dim { variable: dim.variable | GIVEN, states: dim.states });
            } else {
                layout.extend(self.variables[dim.variable as usize].dim);
            }
        }
        drop_idle_dimensions(&mut layout, may_drop, &mut self.values, start);
        if !layout.iter().any(is_given) {
            return self.push(&layout, start, false);
        }
        let (given, free): (Dims, Dims) = layout.iter().copied().partition(is_given);
        let variants = self.values.split_off(start);
        let choices = offsets(&given, &layout);
        let mut entries = Vec::new();
        for offset in offsets(&free, &layout) {
            let first = variants[offset as usize];
            if choices.iter().any(|choice| variants[(offset + choice) as usize] != first) {
                entries.push(SliceEntry { slot: self.values.len() as u32, offset });
            }
            self.values.push(first);
        }
        let selector =
            |dim: &Dim| Selector { variable: dim.variable & !GIVEN, stride: stride(&layout, dim) };
        let selectors = given.iter().map(selector).collect();
        self.inputs.slices.push(Slice { selectors, entries, variants });
        self.push(&free, start, true)
    }

    /// Joins the variables that share a factor.
    pub(crate) fn graph(&self) -> UndirectedGraph {
        let factors = 0..self.layouts.len() as u32;
        graph_of(self.states.len(), factors.map(|factor| &self.layouts[factor]))
    }
}

/// While a table is cut, this bit marks a given variable, under its number in the problem.
const GIVEN: u32 = 1 << 31;

fn is_given(dim: &Dim) -> bool {
    dim.variable & GIVEN != 0
}

/// Removes the dimensions that `values[start..]` does not depend on, if it `may_drop` them.
///
/// An observed switch often leaves its child independent of another parent, which cuts loops.
pub(crate) fn drop_idle_dimensions(
    layout: &mut Dims,
    may_drop: impl Fn(&Dim) -> bool,
    values: &mut Vec<f64>,
    start: usize,
) {
    for axis in (0..layout.len()).rev() {
        if !may_drop(&layout[axis]) {
            continue;
        }
        let inner = entries(&layout[axis + 1..]) as usize;
        let span = inner * layout[axis].states as usize;
        let repeats = |slab: &[f64]| slab[inner..].iter().zip(slab).all(|(a, b)| a == b);
        if values[start..].chunks_exact(span).all(repeats) {
            let slabs = (values.len() - start) / span;
            for slab in 1..slabs {
                let from = start + slab * span;
                values.copy_within(from..from + inner, start + slab * inner);
            }
            values.truncate(start + slabs * inner);
            layout.remove(axis);
        }
    }
}
