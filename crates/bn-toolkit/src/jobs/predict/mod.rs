//! Scoring a table of cases against a network.
//!
//! A [`Predictor`] matches a header to the network. It then answers columns held in memory, with
//! [`Predictor::predict`], or a whole table, with [`Predictor::stream`] or [`Predictor::collect`].
//! A [`Filler`] does the same to complete the table's blanks, and an [`Adviser`] to recommend a
//! decision. For a dynamic network the rows are steps in time.
//!
//! ```
//! use bn_toolkit::Network;
//! use bn_toolkit::predict::{Options, Predictor};
//!
//! let mut net = Network::builder();
//! let flu = net.node("Flu", &["no", "yes"], &[], [0.9, 0.1])?;
//! net.node("Fever", &["no", "yes"], &[flu], [1.0, 0.0, 0.25, 0.75])?;
//!
//! let options = Options { targets: Some(vec![flu]), ..Options::default() };
//! let mut predictor = Predictor::new(&net.build()?, &["Fever", "Flu"], &options)?;
//! let answers = predictor.predict(2, &[[1, 0], [1, 1]], &[])?;
//! assert_eq!(answers.columns().last().unwrap()[0], 1.0);
//! assert_eq!(predictor.result_names(), ["log_likelihood", "P(Flu=no)", "P(Flu=yes)"]);
//! assert_eq!(predictor.summary().scores[0].accuracy(), 0.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advise;
mod answered;
mod columns;
mod engine;
mod error;
mod file;
mod fill;
mod findings;
mod interventions;
mod lanes;
mod options;
mod plot;
mod rows;
mod series;
mod summary;
mod table;

use std::collections::HashSet;
use std::ops::Range;

use bn_net::{Cases, Model};
use bn_pearl::Posteriors;
use rayon::prelude::*;

use crate::report::{log_total_name, reported};
pub use advise::{Advice, Adviser};
pub use columns::{Role, unused_column_notes, unused_column_notes_but};
pub(crate) use columns::{UnusedColumns, roles};
use engine::Engine;
pub use error::Error;
pub(crate) use file::for_each_block;
pub use fill::{Completions, Filler};
use findings::Findings;
pub(crate) use interventions::named_rows;
pub use options::Options;
use plot::Plot;
use rows::Rows;
pub(crate) use series::Series;
pub use summary::{ImpossibleStep, Score, Summary};

/// Answers the rows of one table, block by block.
pub struct Predictor {
    net: Model,
    header: Vec<String>,
    roles: Vec<Role>,
    keep_going: bool,
    /// The variable of each column of results, and what is said of it.
    outcomes: Vec<(usize, Outcome)>,
    result_names: Vec<String>,
    engine: Engine,
    series: Option<Series>,
    expected: u64,
    posteriors: Posteriors,
    /// By row of the last block.
    log_likelihoods: Vec<f64>,
    is_answered: Vec<bool>,
    answers: Answers,
    plot: Option<Plot>,
    summary: Summary,
}

/// Each holds the index of a state or of a component.
#[derive(Clone, Copy)]
enum Outcome {
    Probability(usize),
    Mean(usize),
    Variance(usize),
}

/// The results for a block of rows.
///
/// An impossible row has a log-likelihood of −∞ and NaN for its probabilities. A skipped row has
/// NaN throughout.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    values: Vec<f64>,
    rows: usize,
    stride: usize,
}

impl Answers {
    /// A column for each of [`Predictor::result_names`].
    pub fn columns(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.values.chunks(self.stride.max(1)).map(|column| &column[..self.rows])
    }
}

impl Predictor {
    /// Matches a table's column names to the network's variables.
    pub fn new(
        model: impl Into<Model>,
        header: &[impl AsRef<str>],
        options: &Options,
    ) -> Result<Self, Error> {
        let net = &model.into();
        let Options { targets, keep_going, .. } = options.clone();
        if let Some(&target) = targets.iter().flatten().find(|&&target| target >= net.len()) {
            return Err(bn_pearl::Error::Target(target).into());
        }
        let header: Vec<String> = header.iter().map(|name| name.as_ref().to_owned()).collect();
        let is_forecast = options.ahead.is_some_and(|steps| steps > 0);
        let scored = if is_forecast { &[] } else { targets.as_deref().unwrap_or_default() };
        let roles = columns::scenario_roles(net, &header, scored)?;
        let engine = Engine::new(net, &header, &roles, options)?;
        let series = Series::of(net, &header, &roles, options, options.smooth)?;

        let is_terminal = |v| net.dynamic().is_some_and(|net| net.is_terminal(v));
        let targets = reported(net.len(), targets.as_deref(), is_terminal);
        let mut outcomes = Vec::new();
        let mut result_names = vec![log_total_name(net).to_owned()];
        for v in targets {
            for (i, state) in net.states(v).iter().enumerate() {
                outcomes.push((v, Outcome::Probability(i)));
                result_names.push(format!("P({}={state})", net.name(v)));
            }
            for (i, name) in net.component_names(v).enumerate() {
                outcomes.extend([(v, Outcome::Mean(i)), (v, Outcome::Variance(i))]);
                result_names.extend([format!("mean({name})"), format!("variance({name})")]);
            }
        }
        let taken: HashSet<_> = result_names.iter().collect();
        let mut kept = header.iter().zip(&roles).filter(|(_, role)| role.is_kept());
        if let Some((name, _)) = kept.find(|(name, _)| taken.contains(name)) {
            return Err(Error::ResultName(name.clone()));
        }
        Ok(Self {
            net: net.clone(),
            summary: Summary::new(net, &roles),
            plot: options.plot.then(|| Plot::new(net, &outcomes, &roles, options)).transpose()?,
            header,
            roles,
            keep_going,
            outcomes,
            result_names,
            engine,
            series,
            expected: 0,
            posteriors: Posteriors::default(),
            log_likelihoods: Vec::new(),
            is_answered: Vec::new(),
            answers: Answers::default(),
        })
    }

    /// What is done with each column of the header.
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }

    /// `log_likelihood` (`log_partition` for a Markov network), and then `P(VAR=STATE)` for each state of each target, or
    /// `mean(VAR)` and `variance(VAR)` for a Gaussian one.
    pub fn result_names(&self) -> &[String] {
        &self.result_names
    }

    /// Counts and scores for the rows so far.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The beliefs over the rows so far, if [`Options::plot`] is set.
    pub fn chart(&self) -> Option<bn_draw::Chart> {
        self.plot.as_ref().map(|plot| plot.chart(&self.net))
    }

    /// Says about how many rows will come in all, so that the first plan can suit them.
    pub fn expect(&mut self, rows: u64) {
        self.expected = rows;
        match &mut self.engine {
            Engine::Cases(batch) => batch.expect(rows),
            Engine::Scenarios(batch) => batch.expect(rows),
            Engine::Filter(_) | Engine::Smoother(_) => {}
        }
    }

    /// Says that a blank may turn up in any column, so that none will call for a new plan.
    pub fn expect_blanks(&mut self) {
        if let Engine::Cases(batch) = &mut self.engine {
            batch.expect_blanks();
        }
    }

    /// Answers the next `rows` rows, except those listed in `skipped`.
    ///
    /// `columns` follows the header, and holds state indices or [`Cases::BLANK`]. A column that
    /// names no variable is not read, and may be empty. For Gaussian findings, use
    /// [`collect`](Self::collect), as for several sequences. Here a filter goes on from the last
    /// call, and smoothing takes the rows for one whole sequence.
    pub fn predict(
        &mut self,
        rows: usize,
        columns: &[impl AsRef<[u32]>],
        skipped: &[usize],
    ) -> Result<&Answers, Error> {
        if self.series.as_ref().is_some_and(|series| series.column().is_some()) {
            return Err(Error::Together("a column of sequences", "bare columns of states"));
        }
        self.infer(&Findings::new(rows, columns, &[], skipped))?;
        Ok(self.gather(0..rows))
    }

    fn infer_rows(&mut self, rows: &Rows) -> Result<(), Error> {
        rows.check(&self.net, &self.roles, self.keep_going, &mut self.summary)?;
        self.infer(&rows.findings()).map_err(|error| rows.place(error))?;
        if let Some(series) = &self.series {
            self.summary.find_impossible(rows, series, &self.posteriors);
        }
        Ok(())
    }

    fn infer(&mut self, findings: &Findings<'_>) -> Result<(), Error> {
        let rows = findings.rows;
        let evidence = interventions::cases(&self.net, &self.roles, findings)?;
        let mut truths = Cases::new(rows);
        for (column, role) in self.roles.iter().enumerate() {
            if let Role::Truth(variable) = *role
                && self.net.is_discrete(variable)
            {
                truths = truths.with_column(variable, findings.states(column));
            }
        }
        if !findings.weights.is_empty() {
            truths = truths.with_weights(findings.weights);
        }
        truths.check(&self.net).map_err(bn_pearl::Error::from)?;
        self.engine.run(&self.net, &evidence, findings, &mut self.posteriors)?;

        self.log_likelihoods.resize(rows, 0.0);
        self.posteriors.log_likelihoods().copy_to(0, &mut self.log_likelihoods);
        self.is_answered.clear();
        self.is_answered.extend(self.log_likelihoods.iter().map(|log| log.is_finite()));
        if matches!(self.engine, Engine::Smoother(_)) {
            for span in series::spans(findings.starts, rows) {
                if !self.is_answered[span.end - 1] {
                    self.is_answered[span].fill(false);
                }
            }
        }
        for &row in findings.skipped.iter().filter(|&&row| row < rows) {
            self.log_likelihoods[row] = f64::NAN;
            self.is_answered[row] = false;
        }
        if let Some(plot) = &mut self.plot {
            plot.add(&self.posteriors, &self.is_answered, findings.starts);
        }
        self.summary.count(&self.log_likelihoods);
        self.summary.score(&self.is_answered, &truths, &self.posteriors);
        Ok(())
    }

    /// The results for some rows of the last block.
    fn gather(&mut self, part: Range<usize>) -> &Answers {
        let rows = part.len();
        // An odd number of cache lines, so that the cells of a row do not evict one another.
        let stride = 8 * (rows.div_ceil(8) | 1);
        let mut values = std::mem::take(&mut self.answers.values);
        values.resize(stride * self.result_names.len(), 0.0);
        let columns = values.chunks_mut(stride).map(|column| &mut column[..rows]);
        self.write_results(part, &mut Vec::from_iter(columns));
        self.answers = Answers { values, rows, stride };
        &self.answers
    }

    /// Fills a column for each result from some rows of the last block.
    fn write_results(&self, part: Range<usize>, columns: &mut [&mut [f64]]) {
        let [log_likelihoods, rest @ ..] = columns else { return };
        log_likelihoods.copy_from_slice(&self.log_likelihoods[part.clone()]);
        let unanswered = Vec::from_iter(part.clone().filter(|&row| !self.is_answered[row]));
        rest.par_iter_mut().zip(&self.outcomes).for_each(|(column, &(variable, outcome))| {
            let found = match outcome {
                Outcome::Probability(state) => self.posteriors.probabilities(variable, state),
                Outcome::Mean(component) => self.posteriors.means(variable, component),
                Outcome::Variance(component) => self.posteriors.variances(variable, component),
            };
            if let Some(found) = found {
                found.copy_to(part.start, column);
            }
            for &row in &unanswered {
                column[row - part.start] = f64::NAN;
            }
        });
    }
}
