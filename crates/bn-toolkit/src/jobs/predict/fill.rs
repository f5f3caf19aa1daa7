//! Filling a table's blanks with each row's most probable completion.

use std::io::Write;

use bn_data::write::{Cells, Encoder, Field, FieldKind, Format};
use bn_data::{Reader, Texts};
use bn_net::{Cases, Model};
use bn_pearl::{Filter, Posteriors, Smoother};
use rayon::prelude::*;

use super::file::{Source, drain, transform};
use super::findings::Findings;
use super::lanes::Lanes;
use super::rows::Rows;
use super::series::{Series, spans};
use super::{Error, Options, Role, Summary, columns, interventions};
use crate::Progress;
use crate::report::log_weight_name;
use crate::values::spell;

type Filled = (Vec<Option<Texts>>, Vec<f64>);

/// Completes the rows of one table, block by block.
///
/// A row's blanks get the states that are jointly most probable given its other cells. Variables
/// that have no column are summed out, except that a Gaussian blank is maximised together with
/// the discrete variables that would make it a mixture.
///
/// For a dynamic network, the blanks are those of each sequence's most probable path, which takes
/// in every discrete variable, with or without a column. Each step has its whole path's probability.
pub struct Filler {
    net: Model,
    header: Vec<String>,
    roles: Vec<Role>,
    keep_going: bool,
    expected: u64,
    method: Method,
    series: Option<Series>,
    summary: Summary,
}

enum Method {
    Cases(Lanes),
    /// The filter only finds which step of a sequence is impossible.
    Steps(Box<Smoother>, Box<Filter>),
}

/// A block of completed rows. An impossible or skipped row keeps its blanks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Completions {
    /// State indices for each column of the header, or none if the column names no discrete variable.
    pub columns: Vec<Vec<u32>>,
    /// The same for Gaussian variables, whose blanks get their posterior means.
    pub values: Vec<Vec<f64>>,
    /// The logarithm of each completed row's probability: −∞ if impossible, and NaN if skipped.
    pub log_probabilities: Vec<f64>,
}

impl Completions {
    fn is_skipped(&self, row: usize) -> bool {
        self.log_probabilities[row].is_nan()
    }

    /// Gives a cell its state or its value. Returns 1 if that filled a blank, or else 0.
    fn set(
        &mut self,
        column: usize,
        row: usize,
        state: Option<usize>,
        value: Option<&[f64]>,
    ) -> u64 {
        if let (Some(state), Some(cell)) = (state, self.columns[column].get_mut(row))
            && *cell == Cases::BLANK
        {
            *cell = state as u32;
            return 1;
        }
        let Some(value) = value else { return 0 };
        let cell = &mut self.values[column][row * value.len()..][..value.len()];
        let was_blank = cell[0].is_nan();
        cell.copy_from_slice(value);
        was_blank.into()
    }
}

impl Filler {
    /// Matches a table's column names to the network's variables. `options` must have no targets.
    pub fn new(
        model: impl Into<Model>,
        header: &[impl AsRef<str>],
        options: &Options,
    ) -> Result<Self, Error> {
        let net = &model.into();
        if options.targets.is_some() {
            return Err(Error::FillTargets);
        } else if net.diagram().is_some() {
            return Err(Error::FillDiagram);
        } else if options.smooth || options.ahead.is_some() {
            return Err(Error::Together("filling", "smoothing or a forecast"));
        }
        let header: Vec<String> = header.iter().map(|name| name.as_ref().to_owned()).collect();
        let roles = columns::scenario_roles(net, &header, &[])?;
        interventions::refuse(&header, &roles, "filling")?;
        if header.iter().any(|name| name == log_weight_name(net)) {
            return Err(Error::ResultName(log_weight_name(net).into()));
        }
        let targets = Some(roles.iter().filter_map(|role| role.variable()).collect());
        let method = match net.dynamic() {
            Some(net) => {
                let asked = options.inference(Some(Vec::new()));
                Method::Steps(Smoother::new(net, &asked)?.into(), Filter::new(net, &asked)?.into())
            }
            None => Method::Cases(Lanes::new(net, options.inference(targets))),
        };
        Ok(Self {
            net: net.clone(),
            series: Series::of(net, &header, &roles, options, true)?,
            header,
            roles,
            keep_going: options.keep_going,
            expected: 0,
            method,
            summary: Summary::default(),
        })
    }

    /// What is done with each column of the header.
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }

    /// The name of the column that is added: `log_probability`, or `log_weight` for a Markov network.
    pub fn result_name(&self) -> &'static str {
        log_weight_name(&self.net)
    }

    /// Counts for the rows so far.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Completes the next `rows` rows, given as to [`Predictor::predict`](super::Predictor::predict).
    pub fn fill(
        &mut self,
        rows: usize,
        columns: &[impl AsRef<[u32]>],
        skipped: &[usize],
    ) -> Result<Completions, Error> {
        self.complete(&Findings::new(rows, columns, &[], skipped))
    }

    fn complete(&mut self, findings: &Findings<'_>) -> Result<Completions, Error> {
        let Findings { rows, skipped, .. } = *findings;
        let cases = interventions::cases(&self.net, &self.roles, findings)?;
        cases.check(&self.net).map_err(bn_pearl::Error::from)?;
        let mut done = Completions {
            columns: vec![Vec::new(); self.roles.len()],
            values: vec![Vec::new(); self.roles.len()],
            log_probabilities: vec![f64::NEG_INFINITY; rows],
        };
        // Each column that names a variable, with that variable.
        let mut named = Vec::new();
        for (at, role) in self.roles.iter().enumerate() {
            let Some(variable) = role.variable() else { continue };
            named.push((at, variable));
            if self.net.is_discrete(variable) {
                done.columns[at] = findings.states(at).to_vec();
            } else {
                done.values[at] = findings.values(at).to_vec();
            }
        }
        for &row in skipped.iter().filter(|&&row| row < rows) {
            done.log_probabilities[row] = f64::NAN;
        }
        match &mut self.method {
            Method::Cases(lanes) => {
                let wanted = Vec::from_iter((0..rows).filter(|&row| !done.is_skipped(row)));
                let explained = lanes.explain(&cases, &wanted, self.expected)?;
                for (&row, best) in wanted.iter().zip(explained) {
                    let Some(best) = best else { continue };
                    done.log_probabilities[row] = best.log_probability();
                    for &(at, v) in &named {
                        self.summary.filled += done.set(at, row, best.state(v), best.value(v));
                    }
                }
            }
            Method::Steps(smoother, _) => {
                let path = smoother.path(&cases, findings.starts)?;
                let best = path.cases.by_variable(self.net.len());
                for (span, &log) in spans(findings.starts, rows).zip(&path.log_probabilities) {
                    for row in span {
                        if done.is_skipped(row) {
                            continue;
                        }
                        done.log_probabilities[row] = log;
                        for &(at, v) in &named {
                            self.summary.filled +=
                                done.set(at, row, best.state(v, row), best.value(v, row));
                        }
                    }
                }
            }
        }
        self.summary.count(&done.log_probabilities);
        Ok(done)
    }

    /// Completes the rest of a table in flat memory, and writes its columns and `log_probability`.
    ///
    /// The bytes written are the same for any number of threads.
    pub fn stream(
        &mut self,
        reader: Reader,
        format: Format,
        out: &mut dyn Write,
        progress: impl FnMut(Progress),
    ) -> Result<(), Error> {
        let source = self.begin(reader, true)?;
        let copied = self.header.iter().map(|name| (name.clone(), FieldKind::Text));
        let fields = copied.chain([(self.result_name().into(), FieldKind::Floats)]);
        let encoder =
            Encoder::new(format, fields.map(|(name, kind)| Field { name, kind }).collect())?;
        transform(source, encoder, out, progress, |rows, _, encoder, encoded| {
            let (named, log_probabilities) = self.fill_rows(rows)?;
            let texts = named.iter().zip(&rows.texts).map(|(new, old)| new.as_ref().unwrap_or(old));
            let cells = texts.map(Cells::Text).chain([Cells::Floats(&log_probabilities)]);
            encoder.encode(rows.len, &Vec::from_iter(cells), encoded)?;
            Ok(rows.len)
        })
    }

    /// Completes the rest of a table. Gives the text of each column that names a variable, and
    /// each row's log-probability.
    pub fn collect(&mut self, reader: Reader) -> Result<Filled, Error> {
        let empty = self.roles.iter().map(|role| role.variable().map(|_| Texts::default()));
        let (mut columns, mut all) = (Vec::from_iter(empty), Vec::new());
        drain(self.begin(reader, false)?, |rows| {
            let (named, log_probabilities) = self.fill_rows(rows)?;
            let pairs = columns.iter_mut().flatten().zip(named.iter().flatten());
            pairs.for_each(|(column, block)| column.append(block));
            all.extend(log_probabilities);
            Ok::<_, Error>(())
        })?;
        Ok((columns, all))
    }

    fn begin(&mut self, reader: Reader, copies_others: bool) -> Result<Source, Error> {
        if reader.header() != self.header {
            return Err(Error::OtherHeader);
        }
        self.expected = reader.estimated_rows().unwrap_or(0);
        let kept = |role| if role == Role::Other { copies_others } else { self.keep_going };
        Source::new(
            reader,
            &self.net,
            &self.roles,
            kept,
            self.keep_going,
            64 * self.header.len(),
            self.series.clone(),
        )
    }

    fn fill_rows(&mut self, rows: &Rows) -> Result<Filled, Error> {
        rows.check(&self.net, &self.roles, self.keep_going, &mut self.summary)?;
        let done = self.complete(&rows.findings()).map_err(|error| rows.place(error))?;
        if self.series.is_some() && done.log_probabilities.contains(&f64::NEG_INFINITY) {
            self.find_impossible(rows)?;
        }
        let named = (0..self.roles.len()).into_par_iter().map(|at| self.named(at, rows, &done));
        Ok((named.collect(), done.log_probabilities))
    }

    fn find_impossible(&mut self, rows: &Rows) -> Result<(), Error> {
        let cases = interventions::cases(&self.net, &self.roles, &rows.findings())?;
        if let (Method::Steps(_, filter), Some(series)) = (&mut self.method, &self.series) {
            let mut posteriors = Posteriors::default();
            filter.run(&cases, &rows.starts, &mut posteriors)?;
            self.summary.find_impossible(rows, series, &posteriors);
        }
        Ok(())
    }

    /// A variable's column as state names or numbers. A skipped row keeps its text, unknown state and all.
    fn named(&self, column: usize, rows: &Rows, done: &Completions) -> Option<Texts> {
        let (variable, mut texts) = (self.roles[column].variable()?, Texts::default());
        if self.net.is_continuous(variable) {
            let dimension = self.net.dimension(variable);
            for (row, value) in done.values[column].chunks(dimension).enumerate() {
                if done.is_skipped(row) {
                    texts.push(rows.texts[column].get(row));
                } else {
                    texts.push(&spell(value));
                }
            }
            return Some(texts);
        }
        let states = self.net.states(variable);
        for (row, &state) in done.columns[column].iter().enumerate() {
            texts.push(match state {
                _ if done.is_skipped(row) => rows.texts[column].get(row),
                Cases::BLANK => "",
                _ => &states[state as usize],
            });
        }
        Some(texts)
    }
}
