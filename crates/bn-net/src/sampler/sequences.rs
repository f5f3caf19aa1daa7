//! Forward sampling of a dynamic network, a step at a time.

use std::num::NonZeroU64;

use super::{GAMMA, Sampler, draw, thresholds};
use crate::{Cases, Copies, Cpd, DynamicNetwork, Error, Evidence};

/// Draws the steps of sequences from a dynamic network, in flat memory.
///
/// A seed stands for an endless table, which is the same however it is cut up. A decision that is
/// not held fixed takes each option equally often. Terminal variables are not drawn.
///
/// ```
/// use bn_net::{DynamicNetwork, Network, SequenceSampler};
///
/// let mut net = Network::builder();
/// let lamp = net.node("Lamp@0", &["off", "on"], &[], [1.0, 0.0])?;
/// net.node("Lamp@1", &["off", "on"], &[lamp], [0.0, 1.0, 1.0, 0.0])?;
/// let net = DynamicNetwork::new(net.build()?)?;
///
/// let mut sampler = SequenceSampler::new(&net, 7).with_steps(3.try_into()?);
/// assert_eq!(sampler.next_cases(6).by_variable(1).states[0], [0, 1, 0, 0, 1, 0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct SequenceSampler {
    net: DynamicNetwork,
    two_slices: Sampler,
    /// What is drawn as a sequence begins, parents first: the constants and slice 0.
    opening: Vec<usize>,
    /// Slice 1, parents first.
    transition: Vec<usize>,
    steps: NonZeroU64,
    row: u64,
    /// By variable of the two slices.
    states: Vec<u32>,
    values: Vec<Vec<f64>>,
    inputs: Vec<f64>,
    noise: Vec<f64>,
}

impl SequenceSampler {
    /// Prepares to draw one endless sequence.
    pub fn new(net: &DynamicNetwork, seed: u64) -> Self {
        let two = net.two_slices().network();
        let mut opening = Vec::new();
        let mut transition = Vec::new();
        for &copy in two.dag().topological_order() {
            match net.copies(net.original(copy).variable) {
                Copies::Plate { later, .. } if later == copy => transition.push(copy),
                Copies::Terminal(_) => {}
                _ => opening.push(copy),
            }
        }
        Self {
            net: net.clone(),
            two_slices: Sampler::new(two, seed),
            opening,
            transition,
            steps: NonZeroU64::MAX,
            row: 0,
            states: vec![0; two.len()],
            values: vec![Vec::new(); two.len()],
            inputs: Vec::new(),
            noise: Vec::new(),
        }
    }

    /// Begins a new sequence after every so many steps.
    #[must_use]
    pub fn with_steps(self, steps: NonZeroU64) -> Self {
        Self { steps, ..self }
    }

    /// Holds the variables whose states `evidence` gives in those states at every step, as
    /// interventions do. This is not conditioning.
    pub fn with_fixed(self, evidence: &Evidence) -> Result<Self, Error> {
        self.net.check(evidence)?;
        let mut fixed = Evidence::new();
        for copy in 0..self.states.len() {
            let original = self.net.original(copy);
            let is_before_first_step = original.slice == Some(0) && self.net.first_step() == 1;
            if is_before_first_step {
                continue;
            } else if let Some(state) = evidence.get(original.variable) {
                fixed.intervene(copy, state);
            } else if let Some(value) = evidence.value(original.variable) {
                fixed.intervene_value(copy, value);
            }
        }
        Ok(Self { two_slices: self.two_slices.with_fixed(&fixed)?, ..self })
    }

    /// The next so many rows, with a column for each variable that a step has.
    pub fn next_cases(&mut self, rows: usize) -> Cases<'static> {
        let net = self.net.clone();
        let variables = Vec::from_iter(net.step_variables());
        let mut states = vec![Vec::new(); net.len()];
        let mut values = vec![Vec::new(); net.len()];
        for _ in 0..rows {
            self.step();
            for &variable in &variables {
                let copy = match net.copies(variable) {
                    Copies::Plate { first: Some(first), .. } => first,
                    copies => copies.later(),
                };
                if net.is_discrete(variable) {
                    states[variable].push(self.states[copy]);
                } else {
                    values[variable].extend_from_slice(&self.values[copy]);
                }
            }
        }
        let mut cases = Cases::new(rows);
        for variable in variables {
            cases = if net.is_discrete(variable) {
                cases.with_column(variable, std::mem::take(&mut states[variable]))
            } else {
                cases.with_values(variable, std::mem::take(&mut values[variable]))
            };
        }
        cases
    }

    /// Draws one step, and leaves it in slice 0 for the next.
    fn step(&mut self) {
        let is_first = self.row % self.steps == 0;
        if is_first {
            for at in 0..self.opening.len() {
                self.draw_copy(self.opening[at]);
            }
        }
        if !is_first || self.net.first_step() == 1 {
            for at in 0..self.transition.len() {
                self.draw_copy(self.transition[at]);
            }
            for variable in 0..self.net.len() {
                if let Copies::Plate { first: Some(first), later } = self.net.copies(variable) {
                    self.states.swap(first, later);
                    self.values.swap(first, later);
                }
            }
        }
        self.row += 1;
    }

    fn draw_copy(&mut self, copy: usize) {
        let sampler = &self.two_slices;
        let net = &sampler.net;
        let state_of = |parent: usize| self.states[parent] as usize;
        if let Some(state) = sampler.fixed.get(copy) {
            self.states[copy] = state as u32;
        } else if let Some(value) = sampler.fixed.value(copy) {
            value.clone_into(&mut self.values[copy]);
        } else if let Some(gaussian) = net.gaussian(copy) {
            self.inputs.clear();
            for parent in net.continuous_parents(copy) {
                self.inputs.extend_from_slice(&self.values[parent]);
            }
            let regression = net.row(copy, state_of);
            let value = &mut self.values[copy];
            value.clear();
            super::fill_noise(sampler.stream(copy), self.row, gaussian, &mut self.noise);
            super::push_value(gaussian, regression, &self.inputs, &self.noise, value);
        } else {
            let counter = sampler.stream(copy).wrapping_add(GAMMA.wrapping_mul(self.row));
            let count = net.state_counts()[copy];
            let mut state = [0];
            if let Cpd::Table(_) = net.cpd(copy) {
                let table = &sampler.thresholds[net.cpd_index(copy)];
                draw(table, count - 1, &[net.row(copy, state_of) as u32], counter, &mut state);
            } else {
                let cpd = net.cpd(copy).discrete().expect("the Gaussian kind is drawn above");
                let given = Vec::from_iter(net.parents(copy).iter().copied().map(state_of));
                let mut row = vec![0.0; count];
                cpd.distribution(&given, &mut row);
                draw(&thresholds(&row, count), count - 1, &[0], counter, &mut state);
            }
            self.states[copy] = state[0];
        }
    }
}
