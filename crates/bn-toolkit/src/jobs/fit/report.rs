//! What a fit has to say.

use std::collections::BTreeMap;
use std::fmt;

use bn_learn::fit::{Fitted, FittedSequences, Validation};
use bn_net::{Cpd, DynamicNetwork, Model, Network};
use serde::Serialize;

use crate::report::some_names;

/// A fitted network. Its serialised form, which leaves the network out, is what `bn fit` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The result, or the two slices of a dynamic one. [`model`](Self::model) gives either whole.
    #[serde(skip)]
    pub network: Network,
    #[serde(skip)]
    dynamic: Option<DynamicNetwork>,
    /// log P(the cells that are present) under the network.
    pub log_likelihood: f64,
    /// How many rows were used.
    pub rows: u64,
    /// How many sequences they make, if they are steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sequences: Option<u64>,
    /// How many of the rows lack a variable.
    pub incomplete_rows: u64,
    /// How many of the network's numbers could be chosen freely.
    pub free_parameters: usize,
    /// How EM went, if there were blanks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub em: Option<Em>,
    /// The scores on unseen rows, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cross_validation: Option<CrossValidation>,
    /// What the user should know.
    #[serde(skip)]
    pub notes: Vec<Note>,
}

/// How EM went.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Em {
    /// How many iterations it took.
    pub iterations: usize,
    /// False if it stopped at its limit.
    pub converged: bool,
}

/// Each row scored by a network that was fitted without it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CrossValidation {
    /// How many folds there were.
    pub folds: usize,
    /// The mean log-likelihood. It is −∞, and null in JSON, if a row was impossible.
    pub log_likelihood_per_row: f64,
    /// By target.
    pub targets: BTreeMap<String, Accuracy>,
}

/// How often a target's likeliest state, given the rest of its row, was the true one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Accuracy {
    /// The share of right predictions, if any row has the target.
    pub accuracy: Option<f64>,
    /// How many rows have it.
    pub rows: u64,
}

/// Something that was decided or noticed in a fit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Note {
    /// These edges were undirected in the graph.
    Directions(Vec<String>),
    /// These numbers are ancestors of a category. Each comes with how many intervals it was cut into.
    Cut(Vec<(String, usize)>),
    /// These columns were not used.
    Unused(Vec<String>),
    /// What reading and typing the columns did.
    Table(bn_data::table::Note),
    /// These variables were gates or functions.
    Tabulated(Vec<String>),
    /// These Gaussian variables share one regression among their rare combinations of states.
    Pooled(Vec<String>),
    /// These variables of a dynamic network keep their numbers, for lack of data.
    Kept(Vec<String>),
    /// These Gaussians of the first step have their regression over all steps.
    Widened(Vec<String>),
    /// EM stopped at its limit.
    Unconverged,
    /// A held-out row had probability 0.
    Impossible,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Directions(edges) => write!(
                f,
                "guessed directions that the graph leaves open, so an intervention that depends on them will be refused: {}",
                some_names(edges)
            ),
            Self::Cut(numbers) => {
                let each = Vec::from_iter(
                    numbers.iter().map(|(name, count)| format!("`{name}` ({count})")),
                );
                write!(
                    f,
                    "a category can have no continuous ancestor, so these are cut into intervals of about equal frequency: {}",
                    each.join(", ")
                )
            }
            Self::Unused(columns) => write!(f, "columns not used: {}", some_names(columns)),
            Self::Table(note) => note.fmt(f),
            Self::Tabulated(names) => {
                write!(f, "gates and functions that became tables: {}", some_names(names))
            }
            Self::Pooled(names) => write!(
                f,
                "where a combination of discrete parents has too few distinct rows, these use their regression over all rows: {}",
                some_names(names)
            ),
            Self::Kept(names) => write!(
                f,
                "the sequences say too little of these, which keep their numbers: {}",
                some_names(names)
            ),
            Self::Widened(names) => write!(
                f,
                "there are too few sequences for a regression on first steps, so these use all steps: {}",
                some_names(names)
            ),
            Self::Unconverged => f.write_str("EM was still improving at its limit of iterations"),
            Self::Impossible => f.write_str(
                "a held-out row was impossible without its fold; a pseudocount prevents that",
            ),
        }
    }
}

impl Report {
    /// The fitted network, which is dynamic if the rows were steps.
    pub fn model(&self) -> Model {
        match &self.dynamic {
            Some(net) => net.into(),
            None => (&self.network).into(),
        }
    }

    pub(super) fn of_sequences(
        template: &DynamicNetwork,
        fitted: FittedSequences,
        sequences: u64,
        mut notes: Vec<Note>,
    ) -> Self {
        let two = template.two_slices();
        let names = |copies: &[usize]| copies.iter().map(|&v| two.name(v).to_owned()).collect();
        if !fitted.kept.is_empty() {
            notes.push(Note::Kept(names(&fitted.kept)));
        }
        if !fitted.widened.is_empty() {
            notes.push(Note::Widened(names(&fitted.widened)));
        }
        let mut report = Self::new(two.network(), fitted.two_slices, notes);
        let net = &report.network;
        let mut free = Vec::from_iter(net.cpds().iter().map(Cpd::free_parameters));
        for copy in (0..two.len()).filter(|v| two.is_decision(*v) || fitted.kept.contains(v)) {
            free[net.cpd_index(copy)] = 0;
        }
        report.free_parameters = free.iter().sum();
        Self { dynamic: Some(fitted.network), sequences: Some(sequences), ..report }
    }

    pub(super) fn new(template: &Network, fitted: Fitted, mut notes: Vec<Note>) -> Self {
        let Fitted { network, log_likelihood, rows, incomplete_rows, converged, .. } = fitted;
        let name = |v| network.name(v).to_owned();
        let is_compact = |&v: &usize| {
            matches!(network.cpd(v), Cpd::Table(_)) && !matches!(template.cpd(v), Cpd::Table(_))
        };
        let tabulated = Vec::from_iter((0..template.len()).filter(is_compact).map(name));
        let pooled = Vec::from_iter(fitted.pooled.into_iter().map(name));
        notes.extend((!tabulated.is_empty()).then_some(Note::Tabulated(tabulated)));
        notes.extend((!pooled.is_empty()).then_some(Note::Pooled(pooled)));
        notes.extend((!converged).then_some(Note::Unconverged));
        Self {
            free_parameters: network.cpds().iter().map(Cpd::free_parameters).sum(),
            em: fitted
                .objective
                .len()
                .checked_sub(1)
                .map(|iterations| Em { iterations, converged }),
            cross_validation: None,
            dynamic: None,
            sequences: None,
            network,
            log_likelihood,
            rows,
            incomplete_rows,
            notes,
        }
    }

    pub(super) fn add_validation(&mut self, folds: usize, scores: &Validation) {
        let log_likelihood_per_row = scores.log_likelihood / scores.rows as f64;
        self.notes.extend(log_likelihood_per_row.is_infinite().then_some(Note::Impossible));
        let targets = scores.accuracy.iter().map(|&(v, right, rows)| {
            let accuracy = (rows > 0).then(|| right as f64 / rows as f64);
            (self.network.name(v).to_owned(), Accuracy { accuracy, rows })
        });
        let targets = targets.collect();
        self.cross_validation = Some(CrossValidation { folds, log_likelihood_per_row, targets });
    }
}
