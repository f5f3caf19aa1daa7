//! Counts and scores over all the rows.

use bn_data::Unknown;
use bn_net::Cases;
use bn_pearl::Posteriors;

use super::rows::Rows;
use super::series::{Series, spans};
use super::{Error, Role};

/// What became of the rows.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// All of them.
    pub rows: u64,
    /// Those whose findings have probability 0.
    pub impossible: u64,
    /// Those left unanswered under [`keep_going`](super::Options::keep_going).
    pub skipped: u64,
    /// The blank cells that a [`Filler`](super::Filler) completed.
    pub filled: u64,
    /// The first cell of a file that held an unknown state, or was no number.
    pub first_unknown: Option<Unknown>,
    /// One for each discrete target that has a column, in the order of the header.
    pub scores: Vec<Score>,
    /// In a table of steps, how many sequences have an impossible step.
    pub impossible_sequences: u64,
    /// The first few of those steps.
    pub impossible_steps: Vec<ImpossibleStep>,
    /// Of the skipped rows, those with a finding that depends on a decision which they leave open.
    pub premature: u64,
    /// What is wrong with the first of those.
    first_premature: Option<String>,
    /// Whether the last block ended after an impossible step.
    ends_impossible: bool,
}

/// A step whose findings cannot follow the earlier ones of its sequence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImpossibleStep {
    /// Its line in the file, or its row from 1 in a table that has no lines.
    pub line: u64,
    /// The name of its sequence, if a column gives one.
    pub sequence: Option<String>,
}

/// How well a target was predicted, over the answered rows that give its true state.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// The target.
    pub variable: usize,
    /// How many rows were scored or, with weights, about how many cases. With none, the accuracy and log loss are NaN.
    pub rows: u64,
    cases: f64,
    correct: f64,
    loss: f64,
}

impl Score {
    /// The share of rows whose likeliest state is the true one. A tie goes to the first state.
    pub fn accuracy(&self) -> f64 {
        self.correct / self.cases
    }

    /// The mean of −ln P(true state). It is infinite if a true state had probability 0.
    pub fn log_loss(&self) -> f64 {
        self.loss / self.cases
    }
}

impl Summary {
    /// A sentence for each kind of row without an answer. Those that were skipped were `left` so.
    pub fn notes(&self, net: impl Into<bn_net::Model>, left: &str) -> Vec<String> {
        let net = net.into();
        let rows = |count| crate::report::counted(count, "row");
        let mut notes = Vec::new();
        if self.impossible > 0 {
            let outcome =
                if net.markov().is_some() { "a weight of 0" } else { "a log-likelihood of -inf" };
            notes.push(format!("{} impossible, with {outcome}.", rows(self.impossible)));
        }
        for ImpossibleStep { line, sequence } in &self.impossible_steps {
            let place = sequence.as_ref().map(|name| format!(", in the sequence `{name}`,"));
            let place = place.unwrap_or_default();
            notes.push(format!(
                "The step on line {line}{place} is impossible, given those before it."
            ));
        }
        if let more @ 1.. = self.impossible_sequences - self.impossible_steps.len() as u64 {
            notes.push(format!(
                "So is a step of {}.",
                crate::report::counted(more, "other sequence")
            ));
        }
        if let Some(Unknown { line, name, value, .. }) = &self.first_unknown {
            let or = if net.has_continuous() { " or a bad number" } else { "" };
            let count = rows(self.skipped - self.premature);
            notes.push(format!("{count} left {left} for an unknown state{or}; the first is `{value}` on line {line}, column `{name}`."));
        }
        if let Some(first) = &self.first_premature {
            let count = rows(self.premature);
            notes.push(format!(
                "{count} left {left} for a finding that comes too early; the first is on {first}."
            ));
        }
        notes
    }

    pub(super) fn new(net: &bn_net::Variables, roles: &[Role]) -> Self {
        let scores = roles.iter().filter_map(|role| match *role {
            Role::Truth(variable) if net.is_discrete(variable) => {
                Some(Score { variable, rows: 0, cases: 0.0, correct: 0.0, loss: 0.0 })
            }
            _ => None,
        });
        Self { scores: scores.collect(), ..Self::default() }
    }

    pub(super) fn count(&mut self, log_likelihoods: &[f64]) {
        self.rows += log_likelihoods.len() as u64;
        self.impossible += log_likelihoods.iter().filter(|x| x.is_infinite()).count() as u64;
        self.skipped += log_likelihoods.iter().filter(|x| x.is_nan()).count() as u64;
    }

    pub(super) fn count_premature(&mut self, rows: usize, first: &Error) {
        self.premature += rows as u64;
        self.first_premature.get_or_insert_with(|| first.to_string());
    }

    /// Notes the first impossible step of each sequence, from a filter's log-likelihoods.
    pub(super) fn find_impossible(
        &mut self,
        rows: &Rows,
        series: &Series,
        posteriors: &Posteriors,
    ) {
        /// Enough to show a pattern.
        const NAMED: usize = 10;
        let is_impossible = |&row: &usize| posteriors.log_likelihoods().get(row).is_infinite();
        for mut span in spans(&rows.starts, rows.len) {
            let is_known =
                self.ends_impossible && span.start == 0 && rows.starts.first() != Some(&0);
            self.ends_impossible = is_impossible(&(span.end - 1));
            if self.ends_impossible && !is_known {
                self.impossible_sequences += 1;
                if self.impossible_steps.len() < NAMED
                    && let Some(row) = span.find(is_impossible)
                {
                    let sequence = series.column().map(|at| rows.texts[at].get(row).to_owned());
                    self.impossible_steps.push(ImpossibleStep { line: rows.lines[row], sequence });
                }
            }
        }
    }

    pub(super) fn score(&mut self, is_answered: &[bool], truths: &Cases, posteriors: &Posteriors) {
        for (score, (variable, states)) in self.scores.iter_mut().zip(truths.columns()) {
            for (row, &truth) in states.iter().enumerate() {
                let weight = truths.weight(row);
                if truth != Cases::BLANK
                    && weight > 0.0
                    && is_answered[row]
                    && let Some(marginal) = posteriors.marginal(row, variable)
                    && let Some(given) = marginal.clone().nth(truth as usize)
                {
                    let beats = |(p, state)| (p > given) | (p == given) & (state < truth);
                    let is_best = marginal.zip(0..).filter(|&x| beats(x)).count() == 0;
                    score.cases += weight;
                    score.correct += weight * f64::from(is_best);
                    score.loss -= weight * given.ln();
                }
            }
            score.rows = score.cases.round().max(f64::from(score.cases > 0.0)) as u64;
        }
    }
}
