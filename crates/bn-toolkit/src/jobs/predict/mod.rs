//! Scoring a table of cases against a network.
//!
//! A [`Predictor`] matches a header to the network. It then answers columns held in memory, with
//! [`Predictor::predict`], or a whole table, with [`Predictor::stream`] or [`Predictor::collect`].
//! A [`Filler`] does the same
//! to complete the table's blanks.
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

mod columns;
mod error;
mod file;
mod fill;
mod findings;
mod lanes;
mod summary;

use std::collections::HashSet;
use std::io::Write;
use std::time::Duration;

use bn_data::Reader;
use bn_data::write::{Cells, Encoder, Field, FieldKind, Format};
use bn_net::{Cases, Model};
use bn_pearl::{Batch, Interrupt, Posteriors};
use rayon::prelude::*;

use crate::Progress;
use crate::report::{log_total_name, reported};
use crate::values::component_names;
pub(crate) use columns::roles;
pub use columns::{Role, unused_column_notes};
pub use error::Error;
pub(crate) use file::for_each_block;
use file::{Source, drain, transform};
pub use fill::{Completions, Filler};
use findings::Findings;
pub use summary::{Score, Summary};

/// What to predict.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The variables to report, whose columns are then not evidence. `None` reports every variable.
    pub targets: Option<Vec<usize>>,
    /// Whether a row gets blank results, instead of ending the run, if it has an unknown state or a
    /// cell that is no number.
    pub keep_going: bool,
    /// The most working memory that the engine may use, in bytes.
    pub memory: u64,
    /// About how long slices or a search may take for one row.
    pub patience: Duration,
    /// A way to stop early.
    pub interrupt: Interrupt,
}

impl Default for Options {
    fn default() -> Self {
        let bn_pearl::Options { memory, patience, interrupt, .. } = Default::default();
        Self { targets: None, keep_going: false, memory, patience, interrupt }
    }
}

impl Options {
    fn inference(&self, targets: Option<Vec<usize>>) -> bn_pearl::Options {
        let Self { memory, patience, .. } = *self;
        let interrupt = self.interrupt.clone();
        bn_pearl::Options { targets, memory, patience, interrupt, ..Default::default() }
    }
}

/// Answers the rows of one table, block by block.
pub struct Predictor {
    net: Model,
    header: Vec<String>,
    roles: Vec<Role>,
    keep_going: bool,
    /// The variable of each column of results, and what is said of it.
    outcomes: Vec<(usize, Outcome)>,
    result_names: Vec<String>,
    batch: Batch,
    expected: u64,
    posteriors: Posteriors,
    answers: Answers,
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
        let batch = Batch::new(net, &options.inference(targets.clone()))?;
        let header: Vec<String> = header.iter().map(|name| name.as_ref().to_owned()).collect();
        let roles = columns::roles(net, &header, targets.as_deref().unwrap_or_default())?;

        let targets = reported(net.len(), targets.as_deref(), |_| false);
        let mut outcomes = Vec::new();
        let mut result_names = vec![log_total_name(net).to_owned()];
        for v in targets {
            for (i, state) in net.states(v).iter().enumerate() {
                outcomes.push((v, Outcome::Probability(i)));
                result_names.push(format!("P({}={state})", net.name(v)));
            }
            for (i, name) in component_names(net, v).enumerate() {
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
            header,
            roles,
            keep_going,
            outcomes,
            result_names,
            batch,
            expected: 0,
            posteriors: Posteriors::default(),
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

    /// Says about how many rows will come in all, so that the first plan can suit them.
    pub fn expect(&mut self, rows: u64) {
        self.expected = rows;
        self.batch.expect(rows);
    }

    /// Says that a blank may turn up in any column, so that none will call for a new plan.
    pub fn expect_blanks(&mut self) {
        self.batch.expect_blanks();
    }

    /// Answers the next `rows` rows, except those listed in `skipped`.
    ///
    /// `columns` follows the header, and holds state indices or [`Cases::BLANK`]. A column that
    /// names no variable is not read, and may be empty. For Gaussian findings, use
    /// [`collect`](Self::collect).
    pub fn predict(
        &mut self,
        rows: usize,
        columns: &[impl AsRef<[u32]>],
        skipped: &[usize],
    ) -> Result<&Answers, Error> {
        self.answer(&Findings::new(rows, columns, &[], skipped))
    }

    fn answer(&mut self, findings: &Findings<'_>) -> Result<&Answers, Error> {
        let rows = findings.rows;
        let (mut evidence, mut truths) = (Cases::new(rows), Cases::new(rows));
        for (column, role) in self.roles.iter().enumerate() {
            let states = findings.states(column);
            match *role {
                Role::Truth(variable) if self.net.is_continuous(variable) => {}
                Role::Evidence(variable) if self.net.is_continuous(variable) => {
                    evidence = evidence.with_values(variable, findings.values(column));
                }
                Role::Evidence(variable) => evidence = evidence.with_column(variable, states),
                Role::Truth(variable) => truths = truths.with_column(variable, states),
                Role::Other => {}
            }
        }
        truths.check(&self.net).map_err(bn_pearl::Error::from)?;
        self.batch.run(&evidence, &mut self.posteriors)?;
        self.gather(rows, findings.skipped);
        self.summary.add(&self.answers.values[..rows], &truths, &self.posteriors);
        Ok(&self.answers)
    }

    /// Answers the rest of a table in flat memory, and writes the kept columns and the results.
    ///
    /// The bytes written are the same for any number of threads.
    pub fn stream(
        &mut self,
        reader: Reader,
        format: Format,
        out: &mut dyn Write,
        progress: impl FnMut(Progress),
    ) -> Result<(), Error> {
        self.begin(&reader)?;
        let kept = Vec::from_iter((0..self.roles.len()).filter(|&at| self.roles[at].is_kept()));
        let copied = kept.iter().map(|&column| (&self.header[column], FieldKind::Text));
        let results = self.result_names.iter().map(|name| (name, FieldKind::Floats));
        let fields = copied.chain(results).map(|(name, kind)| Field { name: name.clone(), kind });
        let encoder = Encoder::new(format, fields.collect())?;
        // A number is held twice as a float and twice as text, and a cell as text and as codes.
        let row_bytes = 56 * self.result_names.len() + 16 * self.header.len();
        let source =
            Source::new(reader, &self.net, &self.roles, Role::is_kept, self.keep_going, row_bytes);
        transform(source, encoder, out, progress, |rows, encoder, encoded| {
            rows.check(&self.net, &self.roles, self.keep_going, &mut self.summary)?;
            let answers = self.answer(&rows.findings())?;
            let texts = kept.iter().map(|&column| Cells::Text(&rows.texts[column]));
            let cells = Vec::from_iter(texts.chain(answers.columns().map(Cells::Floats)));
            Ok(encoder.encode(rows.len, &cells, encoded)?)
        })
    }

    /// Answers the rest of a table, as a column for each of [`result_names`](Self::result_names).
    pub fn collect(&mut self, reader: Reader) -> Result<Vec<Vec<f64>>, Error> {
        let rows = self.begin(&reader)?.min((1 << 30) / self.result_names.len() as u64) as usize;
        let mut columns =
            Vec::from_iter(self.result_names.iter().map(|_| Vec::with_capacity(rows)));
        let row_bytes = 16 * self.result_names.len() + 12 * self.header.len();
        let source =
            Source::new(reader, &self.net, &self.roles, |_| false, self.keep_going, row_bytes);
        drain(source, |rows| {
            rows.check(&self.net, &self.roles, self.keep_going, &mut self.summary)?;
            let answers = self.answer(&rows.findings())?;
            let blocks = columns.par_iter_mut().zip(Vec::from_iter(answers.columns()));
            blocks.for_each(|(column, block)| column.extend_from_slice(block));
            Ok::<_, Error>(())
        })?;
        Ok(columns)
    }

    /// Gives about how many rows the table has.
    fn begin(&mut self, reader: &Reader) -> Result<u64, Error> {
        if reader.header() != self.header {
            return Err(Error::OtherHeader);
        }
        let rows = reader.estimated_rows().unwrap_or(0);
        self.expect(self.expected.max(rows));
        Ok(rows)
    }

    fn gather(&mut self, rows: usize, skipped: &[usize]) {
        // An odd number of cache lines, so that the cells of a row do not evict one another.
        let stride = 8 * (rows.div_ceil(8) | 1);
        (self.answers.rows, self.answers.stride) = (rows, stride);
        self.answers.values.resize(stride * self.result_names.len(), 0.0);
        let (first, rest) = self.answers.values.split_at_mut(stride);
        let first = &mut first[..rows];
        first.iter_mut().zip(self.posteriors.log_likelihoods().iter()).for_each(|(to, x)| *to = x);
        skipped.iter().filter(|&&row| row < rows).for_each(|&row| first[row] = f64::NAN);
        let unanswered: Vec<_> = (0..rows).filter(|&row| !first[row].is_finite()).collect();
        rest.par_chunks_mut(stride).zip(&self.outcomes).for_each(
            |(column, &(variable, outcome))| {
                let found = match outcome {
                    Outcome::Probability(state) => self.posteriors.probabilities(variable, state),
                    Outcome::Mean(component) => self.posteriors.means(variable, component),
                    Outcome::Variance(component) => self.posteriors.variances(variable, component),
                };
                if let Some(found) = found {
                    column.iter_mut().zip(found.iter()).for_each(|(to, p)| *to = p);
                }
                unanswered.iter().for_each(|&row| column[row] = f64::NAN);
            },
        );
    }
}
