//! The toolkit's errors as the exceptions in `bnrs.errors`.

use std::fmt::Display;

use bn_toolkit::{
    causal, data, document, draw, fit, graph, io, learn, net, pearl, picture, predict, scenarios,
    search, structure, tornado, validate, waiting,
};
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyTypeError, PyValueError};
use pyo3::prelude::*;

pub(crate) type Result<T> = std::result::Result<T, Fault>;

/// It can be made without the GIL.
pub(crate) enum Fault {
    Python(PyErr),
    /// A class's name, its message, and its details.
    Ours(&'static str, String, Vec<String>),
}

impl Fault {
    pub(crate) fn new(class: &'static str, cause: impl Display) -> Self {
        Self::Ours(class, cause.to_string(), Vec::new())
    }

    /// A refusal, with the `patience` that would get past it before the `other` remedies.
    pub(crate) fn too_large(error: &pearl::Error, other: &str) -> Self {
        let help = match waiting::enough_patience(error) {
            Some(seconds) => format!("Pass `patience={seconds}` to wait for it; or"),
            None => "To get an answer,".to_owned(),
        };
        Self::new("TooLargeError", format!("{error}. {help} {other}"))
    }

    /// A bad argument.
    pub(crate) fn value(cause: impl Display) -> Self {
        Self::Python(PyValueError::new_err(cause.to_string()))
    }
}

impl From<Fault> for PyErr {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Python(error) => error,
            Fault::Ours(class, message, details) => Python::attach(|py| {
                let made = || py.import("bnrs.errors")?.getattr(class)?.call1((message, details));
                made().map_or_else(|error| error, Self::from_value)
            }),
        }
    }
}

/// `impl From<Source> for Fault`, for each source in turn.
macro_rules! faults {
    ($($source:ty => |$error:ident| $fault:expr;)*) => {$(
        impl From<$source> for Fault {
            fn from($error: $source) -> Self {
                $fault
            }
        }
    )*};
}

faults! {
    PyErr => |error| Self::Python(error);
    pythonize::PythonizeError => |error| Self::Python(error.into());
    std::io::Error => |error| Self::Python(error.into());
    graph::EdgeError => |error| Self::new("GraphError", error);
    structure::Conflict => |error| Self::new("ConflictError", format!("no DAG fits the graph: {error}"));
    structure::KnowledgeConflict => |error| Self::new("ConflictError", format!("the knowledge cannot hold: {error}"));
    structure::TooHard => |error| Self::new("TooLargeError", error);
    draw::Error => |error| Self::new("TooLargeError", error);
    io::Error => |error| match error.kind() {
        io::ErrorKind::Io(kind) => std::io::Error::new(kind, error).into(),
        io::ErrorKind::TooLarge => Self::new("TooLargeError", error),
        _ => Self::new("FormatError", error),
    };
    net::Error => |error| match error {
        net::Error::UnknownVariable { .. }
        | net::Error::UnknownState { .. }
        | net::Error::NoSuchSlice { .. } => Self::new("UnknownNameError", error),
        _ => Self::new("NetworkError", error),
    };
    pearl::Error => |error| match error {
        pearl::Error::Network(error) => error.into(),
        pearl::Error::Interrupted => Self::Python(PyKeyboardInterrupt::new_err(())),
        pearl::Error::OutOfMemory { .. } => Self::Python(PyMemoryError::new_err(format!("{error}; set `memory` below what the system allows"))),
        pearl::Error::Impossible { ref findings, .. } => Self::Ours("ImpossibleError", error.to_string(), findings.clone()),
        pearl::Error::ImpossibleStep => Self::new("ImpossibleError", error),
        pearl::Error::TooLarge { .. } => Self::too_large(&error, "raise `memory`"),
        pearl::Error::Cutset { .. } | pearl::Error::LongPolicy { .. } | pearl::Error::Unproved => Self::new("TooLargeError", error),
        _ => Self::new("InferenceError", error),
    };
    causal::Error => |error| match error {
        causal::Error::UnknownNode { .. } | causal::Error::NoSuchSlice(_) => Self::new("UnknownNameError", error),
        causal::Error::TooMany(_) | causal::Error::TooHard(_) => Self::new("TooLargeError", error),
        _ => Self::new("GraphError", error),
    };
    bn_toolkit::ancestral::Error => |error| match error {
        bn_toolkit::ancestral::Error::NoDag(conflict) => (*conflict).into(),
        bn_toolkit::ancestral::Error::Question(error) => error.into(),
        _ => Self::new("GraphError", error),
    };
    data::ReadError => |error| match error {
        data::ReadError::Io(error) => error.into(),
        _ => Self::new("DataError", error),
    };
    predict::Error => |error| match error {
        predict::Error::Inference(error) => error.into(),
        predict::Error::Intervention { .. } => Self::new("NetworkError", error),
        _ => Self::new("DataError", error),
    };
    validate::Error => |error| match error {
        validate::Error::Predict(error) => error.into(),
        _ => Self::new("DataError", error),
    };
    search::Error => |error| match error {
        search::Error::NoDag(conflict) => (*conflict).into(),
        search::Error::Search(learn::Error::Knowledge(conflict)) => conflict.into(),
        search::Error::Target(learn::target::Error::Search(error)) => search::Error::Search(error).into(),
        search::Error::Search(learn::Error::Setting(cause)) => Self::value(cause),
        _ => Self::new("DataError", error),
    };
    learn::fit::Error => |error| match error {
        learn::fit::Error::Inference(error) => error.into(),
        learn::fit::Error::Network(error) => error.into(),
        learn::fit::Error::Setting(cause) => Self::value(cause),
        _ => Self::new("DataError", error),
    };
    fit::Error => |error| match error {
        fit::Error::Read(error) => error.into(),
        fit::Error::Fit(error) => error.into(),
        fit::Error::Network(error) => error.into(),
        fit::Error::Graph(error) => error.into(),
        fit::Error::Kind(_) | fit::Error::NotDynamic => Self::Python(PyTypeError::new_err(error.to_string())),
        _ => Self::new("DataError", error),
    };
    picture::Error => |error| match error {
        picture::Error::FindingsWithoutBars => Self::value(error),
        picture::Error::Node(error) => error.into(),
        picture::Error::Inference(error) => error.into(),
        picture::Error::Picture(error) => error.into(),
    };
    scenarios::Error => |error| match error {
        scenarios::Error::Inference { scenario, cause } => match Self::from(*cause) {
            Self::Ours(class, message, details) => Self::Ours(class, format!("in the scenario `{scenario}`: {message}"), details),
            other => other,
        },
        scenarios::Error::Table(error) => error.into(),
        _ => Self::value(error),
    };
    tornado::Error => |error| match error {
        tornado::Error::Inference(error) => error.into(),
        tornado::Error::Network(error) => error.into(),
        tornado::Error::Parameter { .. } => Self::new("UnknownNameError", error),
        _ => Self::value(error),
    };
    document::Error => |error| match error {
        document::Error::RangesWithoutTarget => Self::value(error),
        document::Error::TooLarge { .. } => Self::new("TooLargeError", error),
        document::Error::Inference(error) => error.into(),
        document::Error::Picture(error) => error.into(),
        document::Error::Scenarios(error) => error.into(),
        document::Error::Tornado(error) => error.into(),
    };
    bn_toolkit::UnusedSetting => |error| Self::value(error);
    bn_serve::Error => |error| match error {
        bn_serve::Error::Inference(error) => error.into(),
        bn_serve::Error::Picture(error) => error.into(),
        _ => std::io::Error::other(error).into(),
    };
}

/// Issues each note as a `bnrs.Note` warning.
pub(crate) fn warn(py: Python<'_>, notes: impl IntoIterator<Item: Display>) -> PyResult<()> {
    for note in notes {
        py.import("bnrs.errors")?.call_method1("warn", (note.to_string(),))?;
    }
    Ok(())
}
