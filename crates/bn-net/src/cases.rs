//! Findings for many cases, column by column.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::variables::check_variable;
use crate::{Error, Evidence, Network};

/// A table of cases with a column of state indices for each variable that some case observes.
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
}

impl<'a> Cases<'a> {
    /// Marks a case that does not observe the column's variable.
    pub const BLANK: u32 = u32::MAX;

    /// `len` cases that observe nothing yet.
    pub fn new(len: usize) -> Self {
        Self { len, columns: Vec::new() }
    }

    /// Adds each case's state of `variable`, as a slice or a vector.
    #[must_use]
    pub fn with_column(mut self, variable: usize, states: impl Into<Cow<'a, [u32]>>) -> Self {
        self.columns.push((variable, states.into()));
        self
    }

    /// How many cases there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no cases.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Each variable with its column, in the order in which they were added.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = (usize, &[u32])> + Clone {
        self.columns.iter().map(|(variable, states)| (*variable, &**states))
    }

    /// One case's findings.
    ///
    /// # Panics
    /// If a column has no such case.
    pub fn evidence(&self, case: usize) -> Evidence {
        let observed = self.columns().filter(|(_, states)| states[case] != Self::BLANK);
        observed.map(|(variable, states)| (variable, states[case] as usize)).collect()
    }

    /// Checks that each column has the right length, a variable of its own, and only its states.
    pub fn check(&self, net: &Network) -> Result<(), Error> {
        let mut seen = vec![false; net.len()];
        for (variable, states) in self.columns() {
            check_variable(net.dag().names(), variable)?;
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
        Ok(())
    }
}

/// Takes each case's states as observed, and ignores its other findings.
impl From<&[Evidence]> for Cases<'_> {
    fn from(cases: &[Evidence]) -> Self {
        let mut columns = BTreeMap::new();
        for (case, evidence) in cases.iter().enumerate() {
            for (variable, state) in evidence.iter() {
                let column =
                    columns.entry(variable).or_insert_with(|| vec![Self::BLANK; cases.len()]);
                // An absurd index must stay absurd, and not become a blank or a real state.
                column[case] = state.min(Self::BLANK as usize - 1) as u32;
            }
        }
        let columns = columns.into_iter().map(|(variable, states)| (variable, states.into()));
        Self { len: cases.len(), columns: columns.collect() }
    }
}
