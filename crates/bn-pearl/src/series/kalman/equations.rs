//! Writes each member of a slice in terms of the state before, the findings and fresh noise.

use super::findings::Pattern;
use super::layout::Layout;
use super::rows::{Block, Rows, add_scaled};

/// The regressions of one [`Pattern`], with every hidden parent substituted.
///
/// A hidden member's column is its value. An observed member's is what its regression gives less
/// its finding, so to enter the finding is to condition that column on being zero.
pub(super) struct Equations {
    pub(super) pattern: Pattern,
    /// The column of each observed value.
    pub(super) observed: Vec<usize>,
    /// By column.
    pub(super) is_observed: Vec<bool>,
    pub(super) intercepts: Vec<Block>,
    /// A row for each column of the state before.
    pub(super) of_state: Rows,
    /// A row for each observed value.
    pub(super) of_values: Rows,
    /// A row for each source of noise.
    pub(super) of_noise: Rows,
}

impl Equations {
    /// Rows get `width` columns.
    pub(super) fn new(layout: &Layout, pattern: &Pattern, width: usize) -> Self {
        let mut observed = Vec::new();
        let mut noises = 0;
        for (family, given) in layout.slices[pattern.slice].iter().zip(&pattern.families) {
            let columns = layout.members[family.member].columns.clone();
            if family.copy.is_some() {
                noises += columns.len();
            }
            if given.is_observed {
                observed.extend(columns);
            }
        }
        let mut is_observed = vec![false; layout.columns];
        for &column in &observed {
            is_observed[column] = true;
        }

        let terms = Terms::new(layout.state, observed.len(), noises);
        let sums = terms.substitute(layout, pattern, &observed);
        let transposed = |first_term: usize, len: usize| {
            let mut rows = Rows::zeros(len, width);
            for row in 0..len {
                for (column, out) in rows.numbers_mut(row)[..layout.columns].iter_mut().enumerate()
                {
                    *out = sums.numbers(column)[first_term + row];
                }
            }
            rows
        };
        Self {
            pattern: pattern.clone(),
            intercepts: transposed(terms.intercept, 1).row(0).to_vec(),
            of_state: transposed(0, layout.state),
            of_values: transposed(terms.first_value, observed.len()),
            of_noise: transposed(terms.first_noise, noises),
            observed,
            is_observed,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + self.of_state.bytes() + self.of_values.bytes() + self.of_noise.bytes()
    }
}

/// Numbers the terms of a sum: the state before, the observed values, the noises, the intercept.
struct Terms {
    first_value: usize,
    first_noise: usize,
    intercept: usize,
}

impl Terms {
    fn new(state: usize, values: usize, noises: usize) -> Self {
        Self { first_value: state, first_noise: state + values, intercept: state + values + noises }
    }

    /// A row for each column of the members, with the weight of each term.
    fn substitute(&self, layout: &Layout, pattern: &Pattern, observed: &[usize]) -> Rows {
        // By column: the term that its children take it as, unless it is hidden in this slice.
        let mut term_of = vec![None; layout.columns];
        term_of.extend((0..layout.state).map(Some));
        for (value, &column) in observed.iter().enumerate() {
            term_of[column] = Some(self.first_value + value);
        }

        let mut sums = Rows::zeros(layout.columns, self.intercept + 1);
        let mut sum = sums.row(0).to_vec();
        let mut noise = self.first_noise;
        for (family, given) in layout.slices[pattern.slice].iter().zip(&pattern.families) {
            let columns = layout.members[family.member].columns.clone();
            let dimension = columns.len();
            let Some(copy) = family.copy else {
                for column in columns {
                    sums.numbers_mut(column)[column] = 1.0;
                }
                continue;
            };
            let gaussian = layout.gaussian(copy);
            let regression = &gaussian.regressions()[given.regression];
            let roots = gaussian.cholesky(given.regression).chunks(dimension);
            for (component, root) in roots.enumerate() {
                sum.as_flattened_mut().fill(0.0);
                sum.as_flattened_mut()[self.intercept] = regression.intercept[component];
                sum.as_flattened_mut()[noise..][..dimension].copy_from_slice(root);
                let weights = &regression.weights[component * family.inputs.len()..];
                for (&input, &weight) in family.inputs.iter().zip(weights) {
                    match term_of[input] {
                        Some(term) => sum.as_flattened_mut()[term] += weight,
                        None => add_scaled(&mut sum, weight, sums.row(input)),
                    }
                }
                sums.row_mut(columns.start + component).copy_from_slice(&sum);
            }
            noise += dimension;
        }
        for (value, &column) in observed.iter().enumerate() {
            sums.numbers_mut(column)[self.first_value + value] = -1.0;
        }
        sums
    }
}
