//! Fitting a table whose parts stay in other processes. Only networks and statistics travel.

use bn_net::Network;

use super::em::{Incomplete, Rows};
use super::survey::Survey;
use super::{Error, Fitted, Fitter, Options, Statistics, fit_complete, fit_incomplete, prior};

/// What [`fit_parts`] asks of every part. With the `serde` feature, it and its [`Answer`] can pass
/// between processes of the same version.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Question(Asked);

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Asked {
    IncompleteRows,
    /// With each part's number of incomplete rows.
    Survey(Vec<usize>),
    Expectation(Box<Network>),
}

/// What one part says to a [`Question`].
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Answer(Said);

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Said {
    IncompleteRows(usize),
    Survey(Box<Survey>),
    Expectation { statistics: Statistics, log_likelihood: f64 },
}

impl Fitter {
    /// Answers for the part with this number, counted from 0.
    pub fn answer(
        &self,
        part: usize,
        question: &Question,
        options: &Options,
    ) -> Result<Answer, Error> {
        Ok(Answer(match &question.0 {
            Asked::IncompleteRows => Said::IncompleteRows(self.incomplete.len()),
            Asked::Survey(rows) => {
                let before = rows.iter().take(part).sum();
                Said::Survey(Survey::of_part(self, before, rows.iter().sum())?.into())
            }
            Asked::Expectation(net) => {
                let mut statistics = Statistics::new(&self.template)?;
                statistics.check(net)?;
                let log_likelihood = Rows::new(self).expect(net, options, &mut statistics)?;
                Said::Expectation { statistics, log_likelihood }
            }
        }))
    }
}

/// Fits what merging the parts' fitters would, without gathering their rows.
///
/// `ask` gives every part's [answer](Fitter::answer) in order, or `None` if it could not get them.
/// It is called twice, and then once for each iteration of EM.
pub fn fit_parts(
    template: &Network,
    options: &Options,
    ask: impl FnMut(&Question) -> Option<Vec<Answer>>,
) -> Result<Fitted, Error> {
    let mut parts = Parts(ask);
    let mut rows = Vec::new();
    for Answer(said) in parts.ask(Asked::IncompleteRows)? {
        let Said::IncompleteRows(count) = said else { return Err(Error::Unanswered) };
        rows.push(count);
    }
    let mut whole = Survey::new(&Fitter::new(template)?)?;
    for Answer(said) in parts.ask(Asked::Survey(rows))? {
        let Said::Survey(survey) = said else { return Err(Error::Unanswered) };
        whole.merge(&survey)?;
    }
    let prior = prior(template, whole.rows(), options)?;
    if whole.incomplete_cases == 0.0 {
        return fit_complete(template, &whole.complete, &prior);
    }
    fit_incomplete(&whole, parts, options, &prior, &mut |_, _| {})
}

struct Parts<F>(F);

impl<F: FnMut(&Question) -> Option<Vec<Answer>>> Parts<F> {
    fn ask(&mut self, asked: Asked) -> Result<Vec<Answer>, Error> {
        (self.0)(&Question(asked)).ok_or(Error::Unanswered)
    }
}

impl<F: FnMut(&Question) -> Option<Vec<Answer>>> Incomplete for Parts<F> {
    fn expect(
        &mut self,
        net: &Network,
        _: &Options,
        expected: &mut Statistics,
    ) -> Result<f64, Error> {
        let mut total = 0.0;
        for Answer(said) in self.ask(Asked::Expectation(net.clone().into()))? {
            let Said::Expectation { statistics, log_likelihood } = said else {
                return Err(Error::Unanswered);
            };
            expected.merge(&statistics)?;
            total += log_likelihood;
        }
        Ok(total)
    }
}
