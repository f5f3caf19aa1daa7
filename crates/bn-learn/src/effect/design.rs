//! Turns columns into the terms of a regression.

use bn_cpd::kernel::vectorised;

use super::Refusal;
use super::sample::Sample;
use crate::Column;
use crate::data::Combinations;

/// A fit takes time quadratic in its terms.
const MOST_TERMS: usize = 1000;

/// Squares and interactions come in only while each term has this many cases.
const CASES_PER_TERM: f64 = 20.0;

/// The most combinations of states that get a term each.
const MOST_STRATA: usize = 64;

/// A constant and other terms, each with a value in every row.
pub(super) struct Design {
    pub(super) terms: Vec<Vec<f64>>,
}

impl Design {
    /// A term for each number, and for each state but a column's first.
    pub(super) fn linear(sample: &Sample<'_>, columns: &[usize]) -> Result<Self, Refusal> {
        let mut terms = vec![vec![1.0; sample.len()]];
        for &column in columns {
            terms.extend(terms_of(sample, column));
            if terms.len() > MOST_TERMS {
                return Err(Refusal::TooLarge);
            }
        }
        Ok(Self { terms })
    }

    /// Also the squares of the numbers and the combinations of the states, if the cases allow it.
    pub(super) fn flexible(sample: &Sample<'_>, columns: &[usize]) -> Result<Self, Refusal> {
        let mut design = Self::linear(sample, columns)?;
        let room = (sample.total_cases() / CASES_PER_TERM) as usize;
        let (numeric, discrete): (Vec<usize>, Vec<usize>) =
            columns.iter().partition(|&&v| sample.columns[v].is_continuous());
        if discrete.len() > 1 {
            let most = MOST_STRATA.min(room.saturating_sub(2 * numeric.len()));
            if let Some(strata) = strata(sample, &discrete, most) {
                design = Self::linear(sample, &numeric)?;
                design.terms.extend(strata.into_iter().skip(1));
            }
        }
        if design.terms.len() + numeric.len() <= room {
            for term in numeric.iter().flat_map(|&column| terms_of(sample, column)) {
                design.terms.push(term.iter().map(|x| x * x).collect());
            }
        }
        Ok(design)
    }

    /// In each row, the sum of the terms times their coefficients.
    pub(super) fn combined(&self, coefficients: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.terms[0].len()];
        for (term, &coefficient) in self.terms.iter().zip(coefficients) {
            add_scaled(&mut sums, coefficient, term);
        }
        sums
    }
}

pub(super) fn add_scaled(sums: &mut [f64], factor: f64, term: &[f64]) {
    vectorised(
        #[inline(always)]
        || {
            for (sum, value) in sums.iter_mut().zip(term) {
                *sum += factor * value;
            }
        },
    );
}

/// Numbers are standardised, so that no unit or offset costs precision.
pub(super) fn terms_of(sample: &Sample<'_>, column: usize) -> Vec<Vec<f64>> {
    match &sample.columns[column] {
        own if own.is_constant() => Vec::new(),
        Column::Continuous(numbers) => {
            let mean = sample.mean(numbers);
            let centred = Vec::from_iter(numbers.iter().map(|x| x - mean));
            let deviation = (sample.inner(&centred, &centred) / sample.total_weight()).sqrt();
            vec![centred.iter().map(|x| x / deviation).collect()]
        }
        Column::Discrete(_) => {
            let all = strata(sample, &[column], usize::MAX).unwrap_or_default();
            all.into_iter().skip(1).collect()
        }
    }
}

/// An indicator for each combination of states that occurs, unless there are more than `most`.
fn strata(sample: &Sample<'_>, columns: &[usize], most: usize) -> Option<Vec<Vec<f64>>> {
    let states = Vec::from_iter(columns.iter().filter_map(|&column| sample.states(column)));
    let Combinations { ranks, count } = Combinations::of(&states, &Vec::from_iter(0..sample.len()));
    if count > most {
        return None;
    }
    let mut indicators = vec![vec![0.0; sample.len()]; count];
    for (row, rank) in ranks.into_iter().enumerate() {
        indicators[rank][row] = 1.0;
    }
    Some(indicators)
}
