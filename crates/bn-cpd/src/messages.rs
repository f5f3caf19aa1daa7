//! What Pearl's propagation asks of a CPD.

use crate::{Table, Wide};

/// Pearl's messages through one family.
///
/// `support` holds each parent's π message, back to back in the parents' order. No message is
/// normalised, which is what keeps the likelihood exact. `scratch` is working space that outlives
/// the call so that it need not be allocated again; its contents mean nothing.
pub trait Messages {
    /// Writes π(x) = Σᵤ P(x | u) Πᵢ πᵢ(uᵢ) for each state x.
    fn pi(&self, support: &[Wide], pi: &mut [Wide], scratch: &mut Vec<Wide>);

    /// Writes the λ message to every parent, laid out like `support`. For parent i in state s, it is
    /// Σₓ λ(x) Σᵤ P(x | u) Πⱼ πⱼ(uⱼ), over the u with uᵢ = s and the j other than i.
    fn lambda(&self, support: &[Wide], lambda: &[Wide], out: &mut [Wide], scratch: &mut Vec<Wide>);
}

impl Messages for Table {
    fn pi(&self, support: &[Wide], pi: &mut [Wide], scratch: &mut Vec<Wide>) {
        let rows = self.row_weights(support, scratch);
        pi.fill(Wide::ZERO);
        for (row, &weight) in self.rows().zip(&scratch[rows..]) {
            if !weight.is_zero() {
                pi.iter_mut().zip(row).for_each(|(sum, &p)| *sum += weight * p.into());
            }
        }
    }

    fn lambda(&self, support: &[Wide], lambda: &[Wide], out: &mut [Wide], scratch: &mut Vec<Wide>) {
        // The parents are summed out from the last, so that all the messages cost one sweep.
        let rows = self.row_weights(support, scratch);
        let (mut prefixes, below) = scratch.split_at_mut(rows);
        for (row, sum) in self.rows().zip(below.iter_mut()) {
            *sum = row.iter().zip(lambda).map(|(&p, &l)| l * p.into()).sum();
        }
        out.fill(Wide::ZERO);
        let (mut end, mut count) = (support.len(), below.len());
        for &states in self.parent_states().iter().rev() {
            (end, count) = (end - states, count / states);
            let (earlier, prefix) = prefixes.split_at_mut(prefixes.len() - count);
            for (i, &weight) in prefix.iter().enumerate() {
                let mut sum = Wide::ZERO;
                for s in 0..states {
                    let value = below[i * states + s];
                    out[end + s] += weight * value;
                    sum += support[end + s] * value;
                }
                below[i] = sum;
            }
            prefixes = earlier;
        }
    }
}

impl Table {
    /// Fills `scratch` with the family's unnormalised marginal and returns it, laid out like the
    /// table. The arguments are those of [`Messages::lambda`].
    pub fn family<'s>(
        &self,
        support: &[Wide],
        lambda: &[Wide],
        scratch: &'s mut Vec<Wide>,
    ) -> &'s [Wide] {
        let rows = self.row_weights(support, scratch);
        let start = scratch.len();
        for (i, row) in self.rows().enumerate() {
            let weight = scratch[rows + i];
            scratch.extend(row.iter().zip(lambda).map(|(&p, &l)| weight * l * p.into()));
        }
        &scratch[start..]
    }

    /// Writes the outer products of the first 0, 1, 2, … parents' messages back to back. Returns
    /// where the last one, which has a weight for each row, starts.
    #[inline]
    fn row_weights(&self, mut support: &[Wide], products: &mut Vec<Wide>) -> usize {
        products.clear();
        products.push(Wide::ONE);
        let mut start = 0;
        for &states in self.parent_states() {
            let (message, later) = support.split_at(states);
            let end = products.len();
            for i in start..end {
                let weight = products[i];
                products.extend(message.iter().map(|&pi| weight * pi));
            }
            (start, support) = (end, later);
        }
        start
    }
}
