//! The network's tables, cut down to one request.

use bn_cpd::kernel::{Dim, entries};
use bn_graph::UndirectedGraph;

use super::layouts::{Dims, Layouts};
use super::support::{Support, potentials};
use crate::request::Request;

/// Tables whose product is the joint probability of the findings and the free variables: those
/// that are not barren and have more than one possible state. Free variables are numbered from 0.
pub(super) struct Factors {
    pub(super) layouts: Layouts,
    /// Where each factor's values start in `constants`.
    pub(super) starts: Vec<u32>,
    /// Starts with a 1, for steps that have one operand.
    pub(super) constants: Vec<f64>,
    /// By network variable: its dimension, if it is free.
    pub(super) dims: Vec<Option<Dim>>,
    /// By network variable: the factor made from its table, unless it is barren.
    pub(super) tables: Vec<u32>,
    /// By free variable.
    pub(super) states: Vec<usize>,
    pub(super) support: Support,
}

impl Factors {
    /// `None` if the findings are seen to be impossible.
    pub(super) fn new(request: &Request<'_>) -> Option<Self> {
        let potentials = potentials(request);
        let mut support = Support::new(request);
        support.prune(&potentials).then_some(())?;
        let mut factors = Self {
            layouts: Layouts::with_capacity(potentials.len()),
            starts: Vec::with_capacity(potentials.len()),
            constants: vec![1.0],
            dims: vec![None; request.net.len()],
            tables: vec![u32::MAX; request.net.len()],
            states: Vec::with_capacity(potentials.len()),
            support,
        };
        let size =
            |scope: &[u32]| scope.iter().map(|&v| factors.support.of(v).len()).product::<usize>();
        factors.constants.reserve(potentials.iter().map(|p| size(&p.scope)).sum());
        let mut rows = Vec::new();
        for potential in &potentials {
            let (&child, parents) = potential.scope.split_last()?;
            let (width, states) = (factors.support.declared(child), factors.support.of(child));
            if states.len() > 1 {
                let dim =
                    Dim { variable: factors.states.len() as u32, states: states.len() as u32 };
                factors.dims[child as usize] = Some(dim);
                factors.states.push(states.len());
            }
            let start = factors.constants.len();
            factors.support.offsets(parents, width, &mut rows);
            for &row in &rows {
                let values = &potential.values[row..][..width];
                factors.constants.extend(states.iter().map(|&state| values[state as usize]));
            }
            let mut layout: Dims =
                potential.scope.iter().filter_map(|&v| factors.dims[v as usize]).collect();
            if !request.families {
                let own = usize::from(states.len() > 1);
                drop_idle_parents(&mut layout, own, &mut factors.constants, start);
            }
            factors.starts.push(start as u32);
            factors.tables[child as usize] = factors.layouts.push(layout);
        }
        Some(factors)
    }

    /// Joins the variables that share a factor.
    pub(super) fn graph(&self) -> UndirectedGraph {
        let (mut graph, mut clique) = (UndirectedGraph::new(self.states.len()), Vec::new());
        for factor in 0..self.layouts.len() as u32 {
            clique.clear();
            clique.extend(self.layouts[factor].iter().map(|dim| dim.variable as usize));
            graph.add_clique(&clique);
        }
        graph
    }
}

/// Removes the dimensions, other than the last `own`, that `values[start..]` does not depend on.
///
/// An observed switch often leaves its child independent of another parent, which cuts loops.
fn drop_idle_parents(layout: &mut Dims, own: usize, values: &mut Vec<f64>, start: usize) {
    for axis in (0..layout.len() - own).rev() {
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
