//! What has been observed.

use std::collections::BTreeMap;

/// Observed states of some variables, by index.
///
/// [`Network::evidence`](crate::Network::evidence) makes one from names.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Evidence {
    findings: BTreeMap<usize, usize>,
}

impl Evidence {
    /// No findings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Records that `variable` is in `state`, in place of any earlier finding about it.
    pub fn observe(&mut self, variable: usize, state: usize) {
        self.findings.insert(variable, state);
    }

    /// Forgets the finding about `variable`, and returns the state that it had.
    pub fn withdraw(&mut self, variable: usize) -> Option<usize> {
        self.findings.remove(&variable)
    }

    /// The observed state of `variable`, in time logarithmic in the number of findings.
    #[inline]
    pub fn get(&self, variable: usize) -> Option<usize> {
        self.findings.get(&variable).copied()
    }

    /// Every `(variable, state)`, in the order of the variables.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone {
        self.findings.iter().map(|(&variable, &state)| (variable, state))
    }

    /// How many variables are observed.
    pub fn len(&self) -> usize {
        self.findings.len()
    }

    /// Whether nothing is observed.
    pub fn is_empty(&self) -> bool {
        self.findings.is_empty()
    }
}

/// Collects `(variable, state)` pairs. The last pair about a variable counts.
impl FromIterator<(usize, usize)> for Evidence {
    fn from_iter<I: IntoIterator<Item = (usize, usize)>>(findings: I) -> Self {
        Self { findings: findings.into_iter().collect() }
    }
}
