//! Findings for many cases, column by column.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::{Error, Evidence, Variables};

/// A table of cases with a column of state indices for each discrete variable that some case
/// observes, and a column of numbers for each continuous one.
///
/// ```
/// use bn_net::Cases;
///
/// let rain = [1, 0, Cases::BLANK];
/// let cases = Cases::new(3).with_column(2, &rain[..]);
/// assert_eq!(cases.evidence(0).get(2), Some(1));
/// assert!(cases.evidence(2).is_empty());
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cases<'a> {
    len: usize,
    columns: Vec<(usize, Cow<'a, [u32]>)>,
    values: Vec<(usize, Cow<'a, [f64]>)>,
    /// The cases with interventions or likelihoods, whose cells in the columns do not count.
    apart: BTreeMap<usize, Evidence>,
    weights: Option<Cow<'a, [f64]>>,
    forced: Vec<(usize, Cow<'a, [bool]>)>,
}

impl<'a> Cases<'a> {
    /// Marks a case that does not observe the column's variable.
    pub const BLANK: u32 = u32::MAX;

    /// `len` cases that observe nothing yet.
    pub fn new(len: usize) -> Self {
        Self { len, ..Self::default() }
    }

    /// Adds each case's state of `variable`, as a slice or a vector.
    #[must_use]
    pub fn with_column(mut self, variable: usize, states: impl Into<Cow<'a, [u32]>>) -> Self {
        self.columns.push((variable, states.into()));
        self
    }

    /// Adds each case's value of a continuous variable, with NaN for a blank. The components of a
    /// vector stand together, case after case, and are blank together or not at all.
    #[must_use]
    pub fn with_values(mut self, variable: usize, values: impl Into<Cow<'a, [f64]>>) -> Self {
        self.values.push((variable, values.into()));
        self
    }

    /// Lets each row stand for so many cases in a fit. A row's posteriors do not depend on it.
    #[must_use]
    pub fn with_weights(mut self, weights: impl Into<Cow<'a, [f64]>>) -> Self {
        self.weights = Some(weights.into());
        self
    }

    /// Tells a fit in which rows an experiment forced `variable`, so that they say nothing of its
    /// distribution. An ordinary batch of inference reads those cells as findings.
    #[must_use]
    pub fn with_forced(mut self, variable: usize, is_forced: impl Into<Cow<'a, [bool]>>) -> Self {
        self.forced.push((variable, is_forced.into()));
        self
    }

    /// Gives one case findings that no column can hold, in place of its cells.
    #[must_use]
    pub fn with_apart(mut self, case: usize, evidence: Evidence) -> Self {
        self.apart.insert(case, evidence);
        self
    }

    /// Each row's weight, if they were given.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// One row's weight, which is 1 unless they were given.
    #[inline]
    pub fn weight(&self, case: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[case])
    }

    /// Each variable that experiments forced, with whether each row did.
    pub fn forced(&self) -> impl ExactSizeIterator<Item = (usize, &[bool])> + Clone {
        self.forced.iter().map(|(variable, rows)| (*variable, &**rows))
    }

    /// Each continuous variable with its column, in the order in which they were added.
    pub fn value_columns(&self) -> impl ExactSizeIterator<Item = (usize, &[f64])> + Clone {
        self.values.iter().map(|(variable, values)| (*variable, &**values))
    }

    /// The same cases with their discrete columns alone.
    pub fn discrete_part(&self) -> Cases<'_> {
        self.columns().fold(Cases::new(self.len), |cases, (v, states)| cases.with_column(v, states))
    }

    /// Each case that has an intervention or a likelihood, which no column can hold.
    pub fn apart(&self) -> impl ExactSizeIterator<Item = (usize, &Evidence)> + Clone {
        self.apart.iter().map(|(&case, evidence)| (case, evidence))
    }

    /// Refuses a case that has an intervention or a likelihood.
    pub fn check_observed(&self) -> Result<(), Error> {
        self.apart().next().map_or(Ok(()), |(case, _)| Err(Error::NotObserved { case }))
    }

    /// How many cases there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no cases.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Each discrete variable with its column, in the order in which they were added.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = (usize, &[u32])> + Clone {
        self.columns.iter().map(|(variable, states)| (*variable, &**states))
    }

    /// The columns by variable, for a model with so many `variables`. The cases must have been
    /// [checked](Self::check) against it.
    pub fn by_variable(&self, variables: usize) -> Columns<'_> {
        let mut columns =
            Columns { len: self.len, states: vec![&[]; variables], values: vec![&[]; variables] };
        self.columns().for_each(|(variable, states)| columns.states[variable] = states);
        self.value_columns().for_each(|(variable, values)| columns.values[variable] = values);
        columns
    }

    /// Drops the columns of the variables that are not to be kept.
    pub fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        self.columns.retain(|column| keep(column.0));
        self.values.retain(|column| keep(column.0));
    }

    /// One case's findings.
    ///
    /// # Panics
    /// If a column has no such case.
    pub fn evidence(&self, case: usize) -> Evidence {
        if let Some(evidence) = self.apart.get(&case) {
            return evidence.clone();
        }
        let observed = self.columns().filter(|(_, states)| states[case] != Self::BLANK);
        let mut evidence: Evidence =
            observed.map(|(variable, states)| (variable, states[case] as usize)).collect();
        for (variable, values) in self.value_columns() {
            let dimension = values.len() / self.len;
            let value = &values[case * dimension..][..dimension];
            if !value.iter().all(|x| x.is_nan()) {
                evidence.observe_value(variable, value);
            }
        }
        evidence
    }

    /// The same, with the cells that were [forced](Self::with_forced) as interventions.
    pub fn evidence_with_forced(&self, case: usize) -> Evidence {
        let mut evidence = self.evidence(case);
        for (variable, _) in self.forced().filter(|(_, is_forced)| is_forced[case]) {
            if let Some(state) = evidence.get(variable) {
                evidence.intervene(variable, state);
            } else if let Some(value) = evidence.value(variable).map(<[f64]>::to_vec) {
                evidence.intervene_value(variable, value);
            }
        }
        evidence
    }

    /// Checks that each column has the right length, a variable of its own, and only its states.
    pub fn check(&self, net: &Variables) -> Result<(), Error> {
        let mut seen = vec![false; net.len()];
        for (variable, states) in self.columns() {
            net.check_variable(variable)?;
            let name = || net.name(variable).to_owned();
            if std::mem::replace(&mut seen[variable], true) {
                return Err(Error::RepeatedColumn { variable: name() });
            } else if states.len() != self.len {
                let (expected, found) = (self.len, states.len());
                return Err(Error::ColumnLength { variable: name(), expected, found });
            }
            // Adding 1 wraps a blank to 0. There is no early exit, so that the loop is vectorised.
            let count = net.state_counts()[variable] as u32;
            if states.iter().fold(false, |bad, state| bad | (state.wrapping_add(1) > count)) {
                let mut observed = states.iter().filter(|&&state| state != Self::BLANK);
                observed.try_for_each(|&state| net.check_finding(variable, state as usize))?;
            }
        }
        for (variable, values) in self.value_columns() {
            net.check_variable(variable)?;
            let (name, dimension) =
                (|| net.name(variable).to_owned(), net.dimension(variable).max(1));
            if std::mem::replace(&mut seen[variable], true) {
                return Err(Error::RepeatedColumn { variable: name() });
            } else if values.len() != self.len.saturating_mul(dimension) {
                let (expected, found) = (self.len, values.len() / dimension);
                return Err(Error::ColumnLength { variable: name(), expected, found });
            } else if net.is_discrete(variable) {
                net.check_value(variable, &values[..values.len().min(1)])?;
            }
            // A single number is a blank or a finding unless it is infinite, which vectors can test.
            let has_infinity = values.iter().fold(false, |any, x| any | x.is_infinite());
            if dimension == 1 && net.is_continuous(variable) && !has_infinity {
                continue;
            }
            let mut observed =
                values.chunks(dimension).filter(|value| !value.iter().all(|x| x.is_nan()));
            observed.try_for_each(|value| net.check_value(variable, value))?;
        }
        if let Some(&last) = self.apart.keys().next_back().filter(|&&last| last >= self.len) {
            let variable = "the cases held apart".to_owned();
            return Err(Error::ColumnLength { variable, expected: self.len, found: last + 1 });
        }
        self.apart.values().try_for_each(|evidence| net.check(evidence))
    }
}

/// The columns of some [`Cases`] by variable. One that they lack is empty.
#[derive(Clone, Debug)]
pub struct Columns<'a> {
    /// How many cases there are.
    pub len: usize,
    /// Each discrete variable's states.
    pub states: Vec<&'a [u32]>,
    /// Each continuous variable's values.
    pub values: Vec<&'a [f64]>,
}

impl<'a> Columns<'a> {
    /// The state of a discrete variable in one case, unless it is blank.
    #[inline]
    pub fn state(&self, variable: usize, case: usize) -> Option<usize> {
        let state = *self.states[variable].get(case)?;
        (state != Cases::BLANK).then_some(state as usize)
    }

    /// The value of a continuous variable in one case, unless it is blank.
    #[inline]
    pub fn value(&self, variable: usize, case: usize) -> Option<&'a [f64]> {
        let column = self.values[variable];
        // A division for each cell would show.
        let n = if column.len() == self.len { 1 } else { column.len() / self.len };
        let value = &column[case * n..(case + 1) * n];
        (!value.first()?.is_nan()).then_some(value)
    }
}

/// Keeps every finding. Cases with interventions or likelihoods are held [apart](Cases::apart).
impl From<&[Evidence]> for Cases<'_> {
    fn from(cases: &[Evidence]) -> Self {
        let (mut columns, mut values) = (BTreeMap::new(), BTreeMap::new());
        let mut apart = BTreeMap::new();
        for (case, evidence) in cases.iter().enumerate() {
            if !evidence.is_observed() {
                apart.insert(case, evidence.clone());
                continue;
            }
            for (variable, value) in evidence.values() {
                let size = cases.len() * value.len();
                let column = values.entry(variable).or_insert_with(|| vec![f64::NAN; size]);
                if column.len() == size && !value.iter().any(|x| x.is_nan()) {
                    column[case * value.len()..][..value.len()].copy_from_slice(value);
                } else {
                    // A faulty value must stay faulty, and not become a blank.
                    column.fill(f64::INFINITY);
                }
            }
            for (variable, state) in evidence.iter() {
                let column =
                    columns.entry(variable).or_insert_with(|| vec![Self::BLANK; cases.len()]);
                // An absurd index must stay absurd, and not become a blank or a real state.
                column[case] = state.min(Self::BLANK as usize - 1) as u32;
            }
        }
        let columns = columns.into_iter().map(|(variable, states)| (variable, states.into()));
        let values = values.into_iter().map(|(variable, values)| (variable, values.into()));
        Self {
            len: cases.len(),
            columns: columns.collect(),
            values: values.collect(),
            apart,
            ..Self::default()
        }
    }
}
