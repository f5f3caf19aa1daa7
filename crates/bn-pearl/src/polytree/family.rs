//! One node's π and λ, and the messages that follow from them.

use bn_cpd::{Cpd, Messages, Wide};

use crate::request::Role;
use crate::schedule::Window;

/// Working space for one node at a time.
#[derive(Default)]
pub(super) struct Family {
    /// Where each child's λ message is, and where the π message to it goes.
    pub(super) children: Vec<[usize; 2]>,
    /// The parents' π messages, back to back.
    support: Vec<Wide>,
    /// The λ messages to the parents, laid out likewise.
    lambdas: Vec<Wide>,
    pi: Vec<Wide>,
    lambda: Vec<Wide>,
    scratch: Vec<Wide>,
}

impl Family {
    /// Starts on a node that has heard nothing but its own finding.
    #[inline]
    pub(super) fn open(&mut self, cpd: &Cpd, role: Role) {
        self.support.clear();
        self.support.resize(cpd.parent_states().iter().sum(), Wide::ONE);
        self.lambda.clear();
        self.lambda.extend((0..cpd.states() as u32).map(|state| match role {
            Role::Observed(seen) if seen != state => Wide::ZERO,
            _ => Wide::ONE,
        }));
    }

    #[inline]
    pub(super) fn hear_parent(&mut self, slot: u32, pi: &[Wide]) {
        self.support[slot as usize..][..pi.len()].copy_from_slice(pi);
    }

    #[inline]
    pub(super) fn hear_child(&mut self, lambda: &[Wide]) {
        multiply(&mut self.lambda, lambda);
    }

    #[inline]
    pub(super) fn compute_pi(&mut self, Cpd::Table(table): &Cpd) {
        self.pi.resize(self.lambda.len(), Wide::ZERO);
        table.pi(&self.support, &mut self.pi, &mut self.scratch);
    }

    #[inline]
    pub(super) fn compute_lambdas(&mut self, Cpd::Table(table): &Cpd) {
        self.lambdas.resize(self.support.len(), Wide::ZERO);
        table.lambda(&self.support, &self.lambda, &mut self.lambdas, &mut self.scratch);
    }

    #[inline]
    pub(super) fn lambda_to(&self, slot: u32, states: usize) -> &[Wide] {
        &self.lambdas[slot as usize..][..states]
    }

    /// Hears every one of `children`, and sends each π times all the other λ messages.
    ///
    /// Prefix and suffix products make this linear without dividing, which zeros would break.
    #[inline]
    pub(super) fn exchange_with_children(&mut self, memory: &mut Window<'_, Wide>) {
        let states = self.lambda.len();
        for &[from, to] in &self.children {
            memory.at(to..to + states).copy_from_slice(&self.lambda);
            multiply(&mut self.lambda, memory.at(from..from + states));
        }
        self.scratch.clone_from(&self.pi);
        for &[from, to] in self.children.iter().rev() {
            multiply(memory.at(to..to + states), &self.scratch);
            multiply(&mut self.scratch, memory.at(from..from + states));
        }
    }

    /// π·λ.
    #[inline]
    pub(super) fn belief(&self, out: &mut [Wide]) {
        out.iter_mut().zip(&self.pi).zip(&self.lambda).for_each(|((out, &pi), &l)| *out = pi * l);
    }

    pub(super) fn joint(&mut self, Cpd::Table(table): &Cpd) -> &[Wide] {
        table.family(&self.support, &self.lambda, &mut self.scratch)
    }
}

#[inline]
fn multiply(product: &mut [Wide], by: &[Wide]) {
    product.iter_mut().zip(by).for_each(|(product, &factor)| *product *= factor);
}
