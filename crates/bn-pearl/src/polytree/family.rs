//! One node's π and λ, and the messages that follow from them.

use bn_cpd::{Discrete, Wide};

use crate::request::{Request, Role};
use crate::schedule::Window;

/// Working space for one node at a time.
#[derive(Default)]
pub(crate) struct Family<'n> {
    /// Where each child's λ message is, and where the π message to it goes.
    pub(crate) children: Vec<[usize; 2]>,
    /// `None` for a variable that was intervened on.
    cpd: Option<&'n dyn Discrete>,
    /// The parents' π messages, back to back.
    support: Vec<Wide>,
    /// The λ messages to the parents, laid out likewise.
    lambdas: Vec<Wide>,
    pi: Vec<Wide>,
    lambda: Vec<Wide>,
    scratch: Vec<Wide>,
}

impl<'n> Family<'n> {
    /// Starts on a node that has heard nothing but the findings in its family.
    #[inline]
    pub(crate) fn open(&mut self, request: &Request<'n>, variable: usize) {
        let indicator = |v: usize| {
            let (known, states) = (request.roles[v].state(), request.net.state_counts()[v] as u32);
            (0..states).map(
                move |state| if known.is_none_or(|k| k == state) { Wide::ONE } else { Wide::ZERO },
            )
        };
        let is_forced = matches!(request.roles[variable], Role::Intervened(_));
        self.cpd = (!is_forced).then(|| request.net.cpd(variable).discrete());
        self.support.clear();
        request.parents(variable).iter().for_each(|&parent| self.support.extend(indicator(parent)));
        self.lambda.clear();
        self.lambda.extend(indicator(variable));
        for (_, weights) in request.likelihoods_of(variable) {
            self.lambda
                .iter_mut()
                .zip(weights)
                .for_each(|(lambda, &weight)| *lambda *= weight.into());
        }
    }

    #[inline]
    pub(crate) fn states(&self) -> usize {
        self.lambda.len()
    }

    #[inline]
    pub(crate) fn hear_parent(&mut self, slot: u32, pi: &[Wide]) {
        self.support[slot as usize..][..pi.len()].copy_from_slice(pi);
    }

    #[inline]
    pub(crate) fn hear_child(&mut self, lambda: &[Wide]) {
        multiply(&mut self.lambda, lambda);
    }

    #[inline]
    pub(crate) fn compute_pi(&mut self) {
        self.pi.clear();
        self.pi.resize(self.states(), Wide::ONE);
        self.cpd.inspect(|cpd| cpd.pi(&self.support, &mut self.pi, &mut self.scratch));
    }

    #[inline]
    pub(crate) fn compute_lambdas(&mut self) {
        self.lambdas.resize(self.support.len(), Wide::ZERO);
        self.cpd.inspect(|cpd| {
            cpd.lambda(&self.support, &self.lambda, &mut self.lambdas, &mut self.scratch)
        });
    }

    #[inline]
    pub(crate) fn lambda_to(&self, slot: u32, states: usize) -> &[Wide] {
        &self.lambdas[slot as usize..][..states]
    }

    /// Hears every one of `children`, and sends each π times all the other λ messages.
    ///
    /// Prefix and suffix products make this linear without dividing, which zeros would break.
    #[inline]
    pub(crate) fn exchange_with_children(&mut self, memory: &mut Window<'_, Wide>) {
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
    pub(crate) fn belief(&self, out: &mut [Wide]) {
        out.iter_mut().zip(&self.pi).zip(&self.lambda).for_each(|((out, &pi), &l)| *out = pi * l);
    }

    pub(crate) fn joint(&mut self, out: &mut [Wide]) {
        match self.cpd {
            Some(cpd) => cpd.family(&self.support, &self.lambda, out, &mut self.scratch),
            None => self.belief(out),
        }
    }
}

#[inline]
fn multiply(product: &mut [Wide], by: &[Wide]) {
    product.iter_mut().zip(by).for_each(|(product, &factor)| *product *= factor);
}
