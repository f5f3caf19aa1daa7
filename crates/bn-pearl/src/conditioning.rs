//! Conditioning: answer once for each combination of some variables' states, and add the answers up.
//!
//! The variables are sliced out of the model, which cuts loops and shrinks tables.

use crate::request::{Request, Role};
use crate::{Beliefs, Error};

/// Tells impossible findings from other failures.
pub(crate) fn possible<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error == Error::IMPOSSIBLE => Ok(None),
        result => result.map(Some),
    }
}

/// An answer that can take in the answer for another combination.
pub(crate) trait Merge: Send {
    fn merge(self, other: Self) -> Self;
}

impl Merge for Beliefs {
    fn merge(mut self, other: Self) -> Self {
        let top = self.log_likelihood.max(other.log_likelihood);
        let [a, b] = [self.log_likelihood, other.log_likelihood].map(|log| (log - top).exp());
        self.values
            .iter_mut()
            .zip(&other.values)
            .for_each(|(p, q)| *p = (a * *p + b * q) / (a + b));
        self.with_log_likelihood(top + (a + b).ln())
    }
}

pub(crate) fn instances(request: &Request<'_>, variables: &[usize]) -> f64 {
    variables.iter().map(|&v| request.net.state_counts()[v] as f64).product()
}

/// Merges what `solve` gives for each combination of the hidden `variables`.
///
/// They are taken in `runs` stretches, which may run at once. The result depends on that number,
/// and not on the threads.
pub(crate) fn condition<T: Merge>(
    request: &Request<'_>,
    variables: &[usize],
    runs: u64,
    solve: impl Fn(&Request<'_>) -> Result<T, Error> + Sync,
) -> Result<T, Error> {
    let count = instances(request, variables) as u64;
    let merge = |total: Option<T>, next: Option<T>| total.into_iter().chain(next).reduce(T::merge);
    let stretch = |run: u64| {
        let mut instance = Request { patience: request.patience / count as f64, ..request.clone() };
        (run * count / runs..(run + 1) * count / runs).try_fold(None, |total, mut code| {
            request.interrupt.check()?;
            for &variable in variables {
                let states = request.net.state_counts()[variable] as u64;
                (instance.roles[variable], code) =
                    (Role::Observed((code % states) as u32), code / states);
            }
            Ok(merge(total, possible(solve(&instance))?))
        })
    };
    let mut results = Vec::from_iter((0..runs).map(|_| Ok(None)));
    request.threads.for_each((0..).zip(&mut results), |(run, result)| *result = stretch(run));
    let total = results
        .into_iter()
        .try_fold(None, |total, next: Result<_, Error>| next.map(|next| merge(total, next)));
    total?.ok_or(Error::IMPOSSIBLE)
}
