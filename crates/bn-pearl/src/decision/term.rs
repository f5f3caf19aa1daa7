//! Terms of the total utility.

use crate::Utility;
use crate::problem::Role;

/// A table of utilities over variables that have no finding. The last changes fastest.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub(crate) variables: Vec<usize>,
    pub(crate) values: Vec<f64>,
}

impl Term {
    /// The weighted values of `utility` that agree with the findings.
    pub(crate) fn of(utility: &Utility, sizes: &[usize], roles: &[Role]) -> Self {
        let mut variables = Vec::new();
        let mut first = 0;
        for &parent in &utility.parents {
            first *= sizes[parent];
            match roles[parent].state() {
                Some(state) => first += state as usize,
                None => variables.push(parent),
            }
        }
        let entries = offsets(sizes, &variables, &utility.parents).into_iter();
        let values = entries.map(|at| utility.weight * utility.values[first + at]).collect();
        Self { variables, values }
    }

    /// The largest of its values' magnitudes.
    pub(crate) fn reach(&self) -> f64 {
        self.values.iter().fold(0.0, |reach, value| value.abs().max(reach))
    }

    /// Adds it to a table over `scope`, which has all of its variables.
    pub(crate) fn add_to(&self, table: &mut [f64], sizes: &[usize], scope: &[usize]) {
        for (sum, at) in table.iter_mut().zip(offsets(sizes, scope, &self.variables)) {
            *sum += self.values[at];
        }
    }
}

/// For each entry of a table over `scope`, the matching entry of a table over `other`. Variables
/// that only `other` has are in their first state.
fn offsets(sizes: &[usize], scope: &[usize], other: &[usize]) -> Vec<usize> {
    let mut offsets = Vec::with_capacity(scope.iter().map(|&v| sizes[v]).product());
    offsets.push(0);
    for &variable in scope.iter().rev() {
        let stride = match other.iter().position(|&own| own == variable) {
            Some(at) => other[at + 1..].iter().map(|&later| sizes[later]).product(),
            None => 0,
        };
        let block = offsets.len();
        for state in 1..sizes[variable] {
            offsets.extend_from_within(..block);
            for offset in &mut offsets[state * block..] {
                *offset += state * stride;
            }
        }
    }
    offsets
}
