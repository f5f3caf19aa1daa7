//! The table and the score that `bn learn` and `bn score` share.

use std::path::{Path, PathBuf};

use bn_toolkit::data::table::{TableError, Type};
use bn_toolkit::data::{Encoding, ReadError, ReadOptions, Reader};
use bn_toolkit::graph::{Names, Pdag};
use bn_toolkit::search::{Criterion, Error, Prepared, Uncut};

use crate::args::table::{Experiments, TableReading, open_table, table_name};
use crate::failure::{Failure, printable};
use crate::output::notes;

const BINS: usize = 3;

#[derive(clap::Args)]
pub(crate) struct DataFile {
    /// One case in each row: CSV, gzipped or not, or Parquet; - is standard input
    data: PathBuf,

    /// Rows are steps in time, and a new value in COL starts a new sequence; without COL they are
    /// one sequence. The nodes are X@0, for the step before, and X@1
    #[arg(long, value_name = "COL", help_heading = "Time")]
    sequence: Option<Option<String>>,

    #[command(flatten)]
    types: ColumnTypes,

    #[command(flatten)]
    table: TableReading,

    #[command(flatten)]
    experiments: Experiments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Columns (each option repeats)")]
pub(crate) struct ColumnTypes {
    /// Take each of a column's values as a state [default: text, and at most 12 distinct integers]
    #[arg(long, value_name = "COL")]
    discrete: Vec<String>,

    /// Take a column as numbers
    #[arg(long, value_name = "COL")]
    continuous: Vec<String>,

    /// Leave a column out
    #[arg(long, value_name = "COL")]
    ignore: Vec<String>,

    /// Cut a column of numbers into N states of about equal frequency or, as COL=TARGET, where the
    /// discrete column TARGET changes [default N: 3]
    #[arg(long, value_name = "COL[=N]")]
    bin: Vec<String>,
}

impl ColumnTypes {
    pub(crate) fn types(&self, header: &Names) -> Vec<(String, Type)> {
        let plain = [
            (&self.discrete, Type::Discrete),
            (&self.continuous, Type::Continuous),
            (&self.ignore, Type::Ignored),
        ];
        let plain =
            plain.into_iter().flat_map(|(all, to)| all.iter().map(move |c| (c.clone(), to)));
        let mut types = Vec::from_iter(plain);
        for text in &self.bin {
            match text.rsplit_once('=').filter(|_| header.index_of(text).is_none()) {
                None => types.push((text.clone(), Type::Binned(BINS))),
                Some((name, how)) => match how.parse() {
                    Ok(count) => types.push((name.into(), Type::Binned(count))),
                    Err(_) => {
                        types.push((name.into(), Type::BinnedByTarget));
                        types.push((how.into(), Type::Target));
                    }
                },
            }
        }
        types
    }
}

impl DataFile {
    /// Reads the columns of the `graph`, or all of them, and prints the notes.
    pub(crate) fn read(
        &self,
        encoding: Option<&'static Encoding>,
        graph: Option<&Pdag>,
    ) -> Result<Prepared, Failure> {
        self.read_from(&self.data, encoding, graph)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.data
    }

    pub(crate) fn sequence_column(&self) -> Option<String> {
        self.sequence.clone().flatten()
    }

    pub(crate) fn options(&self, encoding: Option<&'static Encoding>) -> ReadOptions {
        self.experiments.add_to(self.table.options(encoding))
    }

    /// [`Self::read`] from `path`, which is the table or a copy of it.
    pub(crate) fn read_from(
        &self,
        path: &Path,
        encoding: Option<&'static Encoding>,
        graph: Option<&Pdag>,
    ) -> Result<Prepared, Failure> {
        let prepared = self.prepare(path, encoding, |reader, types| match &self.sequence {
            Some(column) => Prepared::read_steps_for(reader, types, graph, column.as_deref()),
            None => Prepared::read_for(reader, types, graph),
        })?;
        notes(prepared.notes().iter().map(|note| printable(&note.to_string())));
        Ok(prepared)
    }

    /// The table at `path`, for a `target` or for folds.
    pub(crate) fn read_uncut(
        &self,
        path: &Path,
        encoding: Option<&'static Encoding>,
        target: Option<&str>,
    ) -> Result<Uncut, Failure> {
        self.prepare(path, encoding, |reader, types| Uncut::read(reader, types, target))
    }

    fn prepare<T>(
        &self,
        path: &Path,
        encoding: Option<&'static Encoding>,
        read: impl FnOnce(Reader, Vec<(String, Type)>) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        read_typed(path, &self.data, &self.options(encoding), &self.types, read)
    }
}

/// Gives `read` the table at `path` and its columns' types. Messages call it by the `shown` path.
pub(crate) fn read_typed<T>(
    path: &Path,
    shown: &Path,
    options: &ReadOptions,
    types: &ColumnTypes,
    read: impl FnOnce(Reader, Vec<(String, Type)>) -> Result<T, Error>,
) -> Result<T, Failure> {
    let file = table_name(shown);
    let reader = open_table(path, options);
    let reader = reader.map_err(|error| table_failure(file, &Names::new(), &error.into()))?;
    let header: Names = reader.header().iter().filter(|name| !name.is_empty()).collect();
    read(reader, types.types(&header)).map_err(|error| {
        let failure = Failure::new(format!("{}: {error}", file.display()));
        match error {
            Error::Table(error) => table_failure(file, &header, &error),
            Error::Search(bn_toolkit::learn::Error::Collinear(_)) => {
                failure.with_help("remove one of these nodes from the graph")
            }
            _ => failure,
        }
    })
}

pub(crate) fn table_failure(file: &Path, header: &Names, error: &TableError) -> Failure {
    let failure = Failure::new(format!("{}: {error}", file.display()));
    let help = match error {
        TableError::NoColumn(name) => match header.nearest(name) {
            Some(nearest) => &printable(&format!("did you mean `{nearest}`?")),
            None => return failure,
        },
        TableError::TooVaried { .. } => {
            "leave it out with --ignore COL, or take its values as states with --discrete COL"
        }
        TableError::TooManyStates { .. } => {
            "leave it out with --ignore COL, or cut numbers into states with --bin COL[=N]"
        }
        TableError::AmbiguousCase { .. } => {
            "spell them alike if they are one state, or keep them apart with --discrete COL"
        }
        TableError::AmbiguousMarker { marker, .. } => {
            &format!("pass --missing {marker} if it is a blank, or --missing '' if it is a state")
        }
        TableError::NoHeader { .. } => "--discrete COL or --continuous COL gives a column its type",
        TableError::Read(ReadError::NotNumber { .. }) => {
            "correct the cell, or if it stands for a missing value, pass it to --missing"
        }
        _ => return failure,
    };
    failure.with_help(help)
}

#[derive(clap::Args)]
#[command(next_help_heading = "Score")]
pub(crate) struct Scoring {
    /// How fit is weighed against size. On mixed columns, bic lets the data choose between
    /// additive effects (bic-dg) and interactions (bic-cg)
    #[arg(long, value_parser = ["bic", "bic-dg", "bic-cg", "bdeu"], default_value = "bic")]
    score: String,

    /// Multiply BIC's penalty by this [default: 1 for discrete data, 2 with numbers; more if rows are few]
    #[arg(long, value_name = "C")]
    penalty: Option<f64>,

    /// How many rows BDeu's prior is worth [default: 1]
    #[arg(long, value_name = "N")]
    prior_rows: Option<f64>,
}

impl Scoring {
    pub(crate) fn criterion(&self) -> Result<Criterion, Failure> {
        let named = Criterion::named(&self.score, self.penalty, self.prior_rows);
        named.map_err(|error| Failure::usage(error.to_string()))
    }
}
