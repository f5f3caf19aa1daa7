//! What the engines ask of a discrete variable's distribution.

use std::fmt::Debug;

use crate::{Table, TableError, Wide};

/// The distribution of a discrete variable given discrete parents. Implement it for a CPD of your own.
///
/// Three methods are enough for every engine. To make Pearl's propagation faster than a sweep over
/// all the parents' combinations, override the other three as well.
///
/// ```
/// use bn_cpd::{Cpd, Discrete};
///
/// /// On with a probability equal to the share of its parents that are on.
/// #[derive(Debug)]
/// struct Vote([usize; 4]);
///
/// impl Discrete for Vote {
///     fn states(&self) -> usize {
///         2
///     }
///     fn parent_states(&self) -> &[usize] {
///         &self.0
///     }
///     fn distribution(&self, parents: &[usize], out: &mut [f64]) {
///         out[1] = parents.iter().sum::<usize>() as f64 / 4.0;
///         out[0] = 1.0 - out[1];
///     }
/// }
///
/// let cpd = Cpd::custom(Vote([2; 4]));
/// assert_eq!(cpd.to_table()?.rows().nth(0b0111), Some(&[0.25, 0.75][..]));
/// # Ok::<(), bn_cpd::TableError>(())
/// ```
///
/// In the messages, `support` holds each parent's π message, back to back in the parents' order.
/// No message is normalised, which is what keeps the likelihood exact. `scratch` is working space
/// that outlives the call so that it need not be allocated again; its contents mean nothing.
pub trait Discrete: Debug + Send + Sync {
    /// How many states the variable has.
    fn states(&self) -> usize;

    /// How many states each parent has.
    fn parent_states(&self) -> &[usize];

    /// Writes the probability of each state, given a state of each parent.
    fn distribution(&self, parents: &[usize], out: &mut [f64]);

    /// Writes π(x) = Σᵤ P(x | u) Πᵢ πᵢ(uᵢ) for each state x.
    fn pi(&self, support: &[Wide], pi: &mut [Wide], scratch: &mut Vec<Wide>) {
        sweep_pi(&Computed(self), support, pi, scratch);
    }

    /// Writes the λ message to every parent, laid out like `support`. For parent i in state s, it is
    /// Σₓ λ(x) Σᵤ P(x | u) Πⱼ πⱼ(uⱼ), over the u with uᵢ = s and the j other than i.
    fn lambda(&self, support: &[Wide], lambda: &[Wide], out: &mut [Wide], scratch: &mut Vec<Wide>) {
        sweep_lambda(&Computed(self), support, lambda, out, scratch);
    }

    /// About how many products, and how many numbers of scratch, a message takes.
    fn message_cost(&self) -> f64 {
        table_entries(self)
    }
}

pub(crate) fn table_entries(cpd: &(impl Discrete + ?Sized)) -> f64 {
    cpd.parent_states().iter().fold(cpd.states() as f64, |size, &count| size * count as f64)
}

/// Lists every row, and checks it.
pub(crate) fn tabulate(cpd: &dyn Discrete) -> Result<Table, TableError> {
    if table_entries(cpd) > Table::MAX_EXPANDED as f64 {
        return Err(TableError::TooLarge);
    }
    let mut values = Vec::with_capacity(Table::entry_count(cpd.states(), cpd.parent_states())?);
    Computed(cpd).each_row(|_, row| values.extend_from_slice(row));
    Table::new(cpd.states(), cpd.parent_states(), values)
}

trait Rows {
    fn shape(&self) -> &[usize];
    fn each_row(&self, visit: impl FnMut(usize, &[f64]));
}

struct Computed<'c, D: ?Sized>(&'c D);

impl<D: Discrete + ?Sized> Rows for Computed<'_, D> {
    fn shape(&self) -> &[usize] {
        self.0.parent_states()
    }

    fn each_row(&self, mut visit: impl FnMut(usize, &[f64])) {
        let shape = self.shape();
        let (mut parents, mut row) = (vec![0; shape.len()], vec![0.0; self.0.states()]);
        for index in 0.. {
            self.0.distribution(&parents, &mut row);
            visit(index, &row);
            let Some(turning) = (0..shape.len()).rfind(|&i| parents[i] + 1 < shape[i]) else {
                break;
            };
            parents[turning] += 1;
            parents[turning + 1..].fill(0);
        }
    }
}

impl Rows for Table {
    #[inline]
    fn shape(&self) -> &[usize] {
        self.parent_states()
    }

    #[inline]
    fn each_row(&self, mut visit: impl FnMut(usize, &[f64])) {
        self.rows().enumerate().for_each(|(index, row)| visit(index, row));
    }
}

/// The place of one combination of the parents' states among a table's rows.
pub(crate) fn row_index(shape: &[usize], parents: &[usize]) -> usize {
    shape.iter().zip(parents).fold(0, |row, (count, state)| row * count + state)
}

impl Discrete for Table {
    fn states(&self) -> usize {
        self.states()
    }

    fn parent_states(&self) -> &[usize] {
        self.parent_states()
    }

    fn distribution(&self, parents: &[usize], out: &mut [f64]) {
        let row = row_index(self.parent_states(), parents);
        out.copy_from_slice(&self.values()[row * self.states()..][..self.states()]);
    }

    fn pi(&self, support: &[Wide], pi: &mut [Wide], scratch: &mut Vec<Wide>) {
        sweep_pi(self, support, pi, scratch);
    }

    fn lambda(&self, support: &[Wide], lambda: &[Wide], out: &mut [Wide], scratch: &mut Vec<Wide>) {
        sweep_lambda(self, support, lambda, out, scratch);
    }
}

impl dyn Discrete + '_ {
    /// Writes the family's unnormalised marginal, laid out like a table. The other arguments are
    /// those of [`Discrete::lambda`].
    pub fn family(
        &self,
        support: &[Wide],
        lambda: &[Wide],
        out: &mut [Wide],
        scratch: &mut Vec<Wide>,
    ) {
        let rows = row_weights(self.parent_states(), support, scratch);
        Computed(self).each_row(|i, row| {
            for ((cell, &p), &l) in out[i * row.len()..].iter_mut().zip(row).zip(lambda) {
                *cell = scratch[rows + i] * l * p.into();
            }
        });
    }
}

fn sweep_pi(cpd: &impl Rows, support: &[Wide], pi: &mut [Wide], scratch: &mut Vec<Wide>) {
    let rows = row_weights(cpd.shape(), support, scratch);
    pi.fill(Wide::ZERO);
    cpd.each_row(|i, row| {
        let weight = scratch[rows + i];
        if !weight.is_zero() {
            pi.iter_mut().zip(row).for_each(|(sum, &p)| *sum += weight * p.into());
        }
    });
}

/// The parents are summed out from the last, so that all the messages cost one sweep.
fn sweep_lambda(
    cpd: &impl Rows,
    support: &[Wide],
    lambda: &[Wide],
    out: &mut [Wide],
    scratch: &mut Vec<Wide>,
) {
    let rows = row_weights(cpd.shape(), support, scratch);
    let (mut prefixes, below) = scratch.split_at_mut(rows);
    cpd.each_row(|i, row| below[i] = row.iter().zip(lambda).map(|(&p, &l)| l * p.into()).sum());
    out.fill(Wide::ZERO);
    let (mut end, mut count) = (support.len(), below.len());
    for &states in cpd.shape().iter().rev() {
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

/// Writes the outer products of the first 0, 1, 2, … parents' messages back to back. Returns where
/// the last one, which has a weight for each row, starts.
#[inline]
fn row_weights(shape: &[usize], mut support: &[Wide], products: &mut Vec<Wide>) -> usize {
    products.clear();
    products.push(Wide::ONE);
    let mut start = 0;
    for &states in shape {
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
