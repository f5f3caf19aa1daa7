//! Fitting a graph or a network to a file of cases, which need not fit in memory.
//!
//! ```
//! use bn_toolkit::data::{ReadOptions, Reader};
//! use bn_toolkit::fit::{Job, Model};
//! use bn_toolkit::io::{Source, parse_graph};
//!
//! let graph = parse_graph(&Source::new("graph.txt", "rain -> wet"), &Default::default())?;
//! let file = "rain,wet\nyes,yes\nno,no\nno,\n";
//! let open = || Reader::new(file.as_bytes(), &ReadOptions::default());
//! let report = Job::default().run(Model::Graph(&graph), open, |_| {})?;
//! assert_eq!((report.rows, report.incomplete_rows), (3, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cuts;
mod report;
mod source;
mod steps;

use bn_data::table::{TableError, Type};
use bn_data::{ReadError, Reader};
use bn_graph::Pdag;
use bn_learn::fit::{Answer, Fitter, Folds, Question, fit_parts};
use bn_net::{DynamicNetwork, Network};

pub use bn_learn::fit::{Options, Prior};
pub(crate) use cuts::layout;
pub use report::{Accuracy, CrossValidation, Em, Note, Report};

use crate::report::some_names;
use source::{Cutting, Source};

/// What to fit.
#[derive(Clone, Copy, Debug)]
pub enum Model<'a> {
    /// A graph, whose variables take their types and states from the data. If it has the nodes
    /// `X@0` or `X@1` for a column `X`, the rows are steps, and the result is a dynamic network.
    Graph(&'a Pdag),
    /// A network, which keeps its shape, and whose numbers are the prior.
    Network(&'a Network),
    /// Likewise a dynamic network. The table's rows are its steps.
    Dynamic(&'a DynamicNetwork),
}

impl<'a> Model<'a> {
    /// Refuses the kinds of model that cannot be fitted.
    pub fn of(model: &'a bn_net::Model) -> Result<Self, Error> {
        match model {
            bn_net::Model::Bayesian(net) => Ok(Self::Network(net)),
            bn_net::Model::Dynamic(net) => Ok(Self::Dynamic(net)),
            _ => Err(Error::Kind(model.description())),
        }
    }
}

/// How to fit a file.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// The pseudocount, the seed and the settings of EM.
    pub options: Options,
    /// The types asked of a graph's columns, by name.
    pub types: Vec<(String, Type)>,
    /// The variables that are never observed. Each of a graph's comes with its states, or with
    /// none if it is continuous. A network's have their own.
    pub hidden: Vec<(String, Vec<String>)>,
    /// How many folds to cross-validate with.
    pub folds: Option<usize>,
    /// The variables whose cross-validated accuracy is wanted.
    pub targets: Vec<String>,
    /// In a table of steps, the column in which a new value starts a new sequence. Without one, the
    /// table is a single sequence.
    pub sequence: Option<String>,
}

/// What a job is busy with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// It has read this many rows.
    Reading(u64),
    /// EM has done this many iterations, and reached this log-likelihood.
    Iterating(usize, f64),
    /// It is cross-validating.
    Validating,
}

/// Why a file could not be fitted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Typing(#[from] TableError),
    #[error(transparent)]
    Columns(#[from] crate::predict::Error),
    #[error(transparent)]
    Fit(#[from] bn_learn::fit::Error),
    #[error(transparent)]
    Network(#[from] bn_net::Error),
    #[error(transparent)]
    Graph(#[from] bn_structure::Conflict),
    #[error("no column holds {}; the table has {}", some_names(.variables), some_names(.columns))]
    NoColumn { variables: Vec<String>, columns: Vec<String> },
    #[error("the column `{0}` is wholly blank, so its states are unknown")]
    NoStates(String),
    #[error("the network already says what type and states `{0}` has")]
    Declared(String),
    #[error(
        "the graph says that the sample is selected on `{0}`, so a fit would not describe the \
        population; remove that flag if the rows were not selected"
    )]
    Selected(String),
    #[error(
        "this is {0}, and only a graph, a Bayesian network or a dynamic network can be fitted; `query`, `predict` and `info` take it"
    )]
    Kind(&'static str),
    #[error("only a dynamic network has sequences, and this is a Bayesian network")]
    NotDynamic,
    #[error(
        "to be fitted to sequences, a graph needs slices: `X@0` for a column in the step before, and `X@1` in this one"
    )]
    NoSlices,
    #[error("slice 0 takes the arrows within slice 1 where it has none, and then: {0}")]
    CycleInSlice(bn_graph::Cycle),
    #[error(
        "steps depend on one another, so they cannot be dealt into folds; score other sequences with `predict`"
    )]
    FoldsOfSteps,
    #[error("a dynamic network is fitted to its whole table in one process")]
    PartsOfSteps,
    #[error(
        "cut points that follow a target would have seen every fold; give the folds to `learn`, which cuts each afresh"
    )]
    FoldsOfTargetCuts,
}

impl Job {
    /// Fits `model`. `open` must start the same table afresh each time: a graph takes one more
    /// pass to type its columns, and cross-validation takes one more to score the rows.
    pub fn run(
        &self,
        model: Model<'_>,
        open: impl Fn() -> Result<Reader, ReadError>,
        mut watch: impl FnMut(Stage),
    ) -> Result<Report, Error> {
        self.run_watched(model, &open, &mut watch)
    }

    fn run_watched(
        &self,
        model: Model<'_>,
        open: &dyn Fn() -> Result<Reader, ReadError>,
        watch: &mut dyn FnMut(Stage),
    ) -> Result<Report, Error> {
        if self.folds.is_some() && self.types.iter().any(|(_, own)| *own == Type::BinnedByTarget) {
            return Err(Error::FoldsOfTargetCuts);
        }
        let has_steps = match model {
            Model::Dynamic(_) => true,
            _ if self.sequence.is_some() => true,
            Model::Graph(graph) => steps::is_over_steps(graph, open)?,
            Model::Network(_) => false,
        };
        if has_steps {
            return self.run_on_steps(model, open, watch);
        }
        let mut notes = Vec::new();
        let mut source = Source::new(self, model, Cutting::AsNeeded, open, &mut notes)?;
        let template = source.template.clone();
        let targets = self.targets.iter().map(|name| template.variable(name));
        let targets = targets.collect::<Result<Vec<_>, _>>()?;
        let folds = self.folds.map(|folds| Folds::new(&template, folds, self.options.seed));
        let mut fitter = Fitter::new(&template)?;
        let mut folds = folds.transpose()?;
        source.scan(&mut |cases| {
            self.options.interrupt.check().map_err(bn_learn::fit::Error::from)?;
            fitter.add(cases)?;
            watch(Stage::Reading(fitter.rows()));
            if let Some(folds) = &mut folds {
                folds.add(cases)?;
            }
            Ok(())
        })?;
        notes.extend(source.read_notes());
        let fitted = fitter.fit_watched(&self.options, |i, l| watch(Stage::Iterating(i, l)))?;
        let mut report = Report::new(&template, fitted, notes);
        if let Some((folds, count)) = folds.zip(self.folds) {
            watch(Stage::Validating);
            let mut validator = folds.fit(&self.options, &targets)?;
            source.scan(&mut |cases| Ok(validator.add(cases)?))?;
            report.add_validation(count, validator.result());
        }
        Ok(report)
    }

    /// The first step of a fit in parts: the network whose shape the parts share. For a graph,
    /// `open` must give a table that shows every state.
    pub fn template(
        &self,
        model: Model<'_>,
        open: impl Fn() -> Result<Reader, ReadError>,
    ) -> Result<(Network, Vec<Note>), Error> {
        if self.sequence.is_some() {
            return Err(Error::PartsOfSteps);
        }
        let mut notes = Vec::new();
        let template = Source::new(self, model, Cutting::AsGiven, &open, &mut notes)?.template;
        // The markers are counted in the parts.
        notes.retain(|note| !matches!(note, Note::Table(bn_data::Note::Marker { .. })));
        Ok((template, notes))
    }

    /// Takes in one part of the table. The parts' fitters can be merged.
    pub fn tally(
        &self,
        template: &Network,
        open: impl Fn() -> Result<Reader, ReadError>,
    ) -> Result<Fitter, Error> {
        Ok(self.tally_with_notes(template, open)?.0)
    }

    /// [`tally`](Self::tally), with what was left out of the part or read as blank.
    pub fn tally_with_notes(
        &self,
        template: &Network,
        open: impl Fn() -> Result<Reader, ReadError>,
    ) -> Result<(Fitter, Vec<Note>), Error> {
        // The template has settled the types and the states.
        let mut job = self.clone();
        job.types.retain(|(_, asked)| *asked == Type::Ignored);
        job.hidden.iter_mut().for_each(|(_, states)| states.clear());
        let mut fitter = Fitter::new(template)?;
        let mut source =
            Source::new(&job, Model::Network(template), Cutting::AsGiven, &open, &mut Vec::new())?;
        source.scan(&mut |cases| Ok(fitter.add(cases)?))?;
        Ok((fitter, source.read_notes().collect()))
    }

    /// Fits parts whose fitters stay where they are. `ask` is as for [`fit_parts`].
    pub fn finish_apart(
        &self,
        template: &Network,
        ask: impl FnMut(&Question) -> Option<Vec<Answer>>,
    ) -> Result<Report, Error> {
        Ok(Report::new(template, fit_parts(template, &self.options, ask)?, Vec::new()))
    }

    /// Fits the merged parts.
    pub fn finish(&self, template: &Network, parts: &Fitter) -> Result<Report, Error> {
        Ok(Report::new(template, parts.fit(&self.options)?, Vec::new()))
    }
}
