//! The model's file, which the page follows.

use std::path::PathBuf;
use std::time::SystemTime;

use bn_toolkit::io::{self, Need, ReadOptions, Source, load_model};
use bn_toolkit::window;
use serde::Serialize;

use crate::Model;

/// The file that a model came from, and how to read it again.
#[derive(Debug)]
pub struct ModelFile {
    path: PathBuf,
    options: ReadOptions,
    slices: Option<usize>,
    seen: Option<Stamp>,
}

/// What an edit changes.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Stamp {
    modified: SystemTime,
    bytes: u64,
}

/// Why the file's present content cannot be shown.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct FileFault {
    message: String,
    /// The line with the fault: what is before it, the fault itself, and the rest.
    excerpt: Option<[String; 3]>,
}

impl ModelFile {
    /// Notes how the file stands, so call this before reading the model: then no edit is missed.
    /// `slices` is the window of a dynamic network.
    pub fn new(path: impl Into<PathBuf>, options: ReadOptions, slices: Option<usize>) -> Self {
        let mut file = Self { path: path.into(), options, slices, seen: None };
        file.seen = file.stamp();
        file
    }

    pub(crate) fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The model, if the file has changed since the last look.
    pub(crate) fn read_if_changed(&mut self) -> Option<Result<Model, FileFault>> {
        let stamp = self.stamp();
        if stamp == self.seen {
            return None;
        }
        self.seen = stamp;
        Some(self.read())
    }

    /// A pipe has none, so it never seems to change and is never read twice.
    fn stamp(&self) -> Option<Stamp> {
        let metadata = std::fs::metadata(&self.path).ok().filter(|metadata| metadata.is_file())?;
        Some(Stamp { modified: metadata.modified().ok()?, bytes: metadata.len() })
    }

    fn read(&self) -> Result<Model, FileFault> {
        let source = Source::open(&self.path, &self.options)?;
        let loaded = load_model(&source, &self.options, Need::Probabilities)?;
        window::of(loaded.model, self.slices).map_err(FileFault::new)
    }
}

impl FileFault {
    pub(crate) fn new(cause: impl ToString) -> Self {
        Self { message: cause.to_string(), excerpt: None }
    }
}

impl From<io::Error> for FileFault {
    fn from(error: io::Error) -> Self {
        let excerpt = error.place().map(|at| [&at.before, &at.text, &at.after].map(String::clone));
        Self { message: error.to_string(), excerpt }
    }
}
