//! The options for reading files.

use std::path::PathBuf;

use bn_toolkit::io::{
    Encoding, MatrixConvention, Need, ParentOrder, ReadOptions, Source, load_model,
};
use bn_toolkit::{Model, Variables, window};

use crate::failure::Failure;
use crate::output::notes;

/// The first argument of a command that takes a network, and how to read it.
#[derive(clap::Args)]
pub(crate) struct NetworkFile {
    /// A network file, gzipped or not
    #[arg(index = 1)]
    pub(crate) network: PathBuf,

    #[command(flatten)]
    pub(crate) window: Window,

    #[command(flatten)]
    pub(crate) reading: Reading,
}

impl NetworkFile {
    /// The model to ask. For a dynamic network that is a window of its slices.
    pub(crate) fn read(&self) -> Result<Model, Failure> {
        window::of(self.read_as_written()?, self.window.slices).map_err(window_failure)
    }

    /// The model for a table. A dynamic network's rows are steps, unless `--slices` unrolls it.
    pub(crate) fn read_for_table(&self) -> Result<Model, Failure> {
        if self.window.slices.is_some() { self.read() } else { self.read_as_written() }
    }

    /// The model, with a dynamic network not unrolled.
    pub(crate) fn read_as_written(&self) -> Result<Model, Failure> {
        let options = self.reading.options();
        model(&Source::open(&self.network, &options)?, &options, Need::Probabilities)
    }
}

/// The option that unrolls a dynamic network.
#[derive(clap::Args)]
pub(crate) struct Window {
    /// Unroll a dynamic network to this many slices, in which X@t is X in slice t [default: the
    /// file's number]
    #[arg(long, value_name = "N", help_heading = "Time")]
    pub(crate) slices: Option<usize>,
}

/// The window that `--slices` asks for, or else the model as it is.
pub(crate) fn unroll_if_asked(model: Model, slices: Option<usize>) -> Result<Model, Failure> {
    match slices {
        Some(_) => window::of(model, slices).map_err(window_failure),
        None => Ok(model),
    }
}

pub(crate) fn window_failure(error: window::Error) -> Failure {
    match error {
        window::Error::File(error) => error.into(),
        window::Error::NoSlices => Failure::from(error).with_help("pass --slices N"),
        window::Error::NotDynamic(_) => Failure::from(error).with_help("leave out --slices"),
        _ => error.into(),
    }
}

/// Parses a model of any kind, and shows the reader's notes.
pub(crate) fn model(source: &Source, options: &ReadOptions, need: Need) -> Result<Model, Failure> {
    let loaded = load_model(source, options, need)?;
    notes(&loaded.notes);
    Ok(loaded.model)
}

/// The variables that `-t` names, if it names any.
pub(crate) fn targets(
    network: &Variables,
    names: &[String],
) -> Result<Option<Vec<usize>>, Failure> {
    let targets = names.iter().map(|name| network.variable(name)).collect::<Result<Vec<_>, _>>()?;
    Ok((!targets.is_empty()).then_some(targets))
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub(crate) struct Reading {
    /// Rescale each row of a table to sum to 1, however far off it is; a row of zeros becomes uniform
    #[arg(long)]
    normalize: bool,

    /// The encoding of the input, such as latin1 or gbk [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,

    /// The order of a UAI or XDSL file's tables: standard, or reversed as aGrUM writes them
    #[arg(long, value_name = "ORDER")]
    parent_order: Option<ParentOrder>,
}

impl Reading {
    pub(crate) fn options(&self) -> ReadOptions {
        let Self { normalize, encoding, parent_order } = *self;
        ReadOptions { normalize, encoding, parent_order, ..Default::default() }
    }
}

/// The options of a command that takes a graph.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub(crate) struct GraphReading {
    /// Read the graph as a matrix: adjacency (a -> b is m(a,b) = 1), pcalg (m(b,a) = 1),
    /// causal-learn (m(a,b) = -1 with m(b,a) = 1), bnt (m(a,b) = -1) or pcalg-pag (amat.pag)
    #[arg(long, value_name = "CONVENTION")]
    matrix: Option<MatrixConvention>,

    #[command(flatten)]
    reading: Reading,
}

impl GraphReading {
    pub(crate) fn options(&self) -> ReadOptions {
        ReadOptions { matrix: self.matrix, ..self.reading.options() }
    }
}

pub(crate) fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected an encoding such as utf-8, utf-16le, latin1, shift_jis or gbk")
}
