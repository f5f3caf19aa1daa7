//! The arguments of the commands that answer each row of a table.

use std::path::Path;

use bn_toolkit::Model;
use bn_toolkit::data::{ReadOptions, Reader};
use bn_toolkit::io::{check_writable, format_extension};
use bn_toolkit::predict::{Error, Options};

use crate::args::engine::Limits;
use crate::args::network::{NetworkFile, targets};
use crate::args::table::{CaseReading, open_table};
use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Cases {
    /// A dynamic network's rows are steps, and a new value in this column starts a new sequence
    /// [default: the table is one sequence]
    #[arg(long, value_name = "COL", help_heading = "Time", conflicts_with = "slices")]
    pub(crate) sequence: Option<String>,

    #[command(flatten)]
    file: NetworkFile,

    #[command(flatten)]
    table: CaseReading,

    #[command(flatten)]
    limits: Limits,
}

impl Cases {
    /// The model, and the options for answering about the variables called `names`.
    pub(crate) fn read(&self, names: &[String]) -> Result<(Model, Options), Failure> {
        let model = self.file.read_for_table()?;
        let options = Options {
            targets: targets(&model, names)?,
            memory: self.limits.bytes(),
            patience: self.limits.patience,
            sequence: self.sequence.clone(),
            ..Options::default()
        };
        Ok((model, options))
    }

    /// Opens the table at `path`. A pipe that `is_live` gives its rows as they arrive.
    pub(crate) fn open(&self, path: &Path, is_live: bool) -> Result<Reader, Error> {
        let reading = self.table.options(self.file.reading.options().encoding);
        Ok(open_table(path, &ReadOptions { is_live, ..reading })?)
    }
}

/// Refuses a bad name for `--plot`, before any work.
pub(crate) fn check_plot(path: Option<&Path>) -> Result<(), Failure> {
    let Some(path) = path else { return Ok(()) };
    if format_extension(path).as_deref() != Some("svg") {
        return Err(Failure::usage("--plot writes an .svg file".into()));
    }
    check_writable(path)?;
    Ok(())
}
