//! The options for reading a table.

use std::fs::File;
use std::io;
use std::path::Path;

use bn_toolkit::data::{Decimal, Encoding, ReadError, ReadOptions, Reader};

/// The options of every command that reads a table.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub(crate) struct TableReading {
    /// A workbook's sheet [default: the only one with data]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,

    /// A text that stands for a blank; repeat for more, or give '' for none [default: NA, N/A,
    /// NULL, NaN, ? and the like, but none in Parquet]
    #[arg(long, value_name = "TEXT", allow_negative_numbers = true)]
    missing: Option<Vec<String>>,

    /// The mark before a number's fraction: point or comma [default: what the first rows show]
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,

    /// Each row stands for as many cases as this column says
    #[arg(long, value_name = "COL")]
    weights: Option<String>,
}

/// The option of a command that learns from a table.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub(crate) struct Experiments {
    /// This column names the variables that an experiment forced in each row, if any
    #[arg(long, value_name = "COL")]
    intervened: Option<String>,
}

impl Experiments {
    pub(crate) fn add_to(&self, options: ReadOptions) -> ReadOptions {
        ReadOptions { intervened: self.intervened.clone(), ..options }
    }
}

/// The same, for a command that holds cells against a network's states.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub(crate) struct CaseReading {
    #[command(flatten)]
    table: TableReading,

    /// What a cell is that names no state of the network
    #[arg(long, value_name = "WHAT", default_value = "error")]
    unknown: UnknownState,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum UnknownState {
    Error,
    Blank,
}

impl CaseReading {
    pub(crate) fn options(&self, encoding: Option<&'static Encoding>) -> ReadOptions {
        let unknown_is_blank = self.unknown == UnknownState::Blank;
        ReadOptions { unknown_is_blank, ..self.table.options(encoding) }
    }
}

impl TableReading {
    /// The encoding is given apart, as it also holds for the command's other files.
    pub(crate) fn options(&self, encoding: Option<&'static Encoding>) -> ReadOptions {
        ReadOptions {
            encoding,
            sheet: self.sheet.clone(),
            missing: self.missing.clone(),
            decimal: self.decimal,
            weights: self.weights.clone(),
            ..Default::default()
        }
    }
}

/// What messages call the table at `path`.
pub(crate) fn table_name(path: &Path) -> &Path {
    if path == Path::new("-") { Path::new("standard input") } else { path }
}

/// Opens a file or, for `-`, standard input.
pub(crate) fn open_table(path: &Path, options: &ReadOptions) -> Result<Reader, ReadError> {
    if path == Path::new("-") {
        Reader::new(io::stdin(), options)
    } else {
        Reader::open(path, options)
    }
}

/// A fit may pass over the rows more than once, which a pipe does not allow.
pub(crate) fn copy_if_stream(path: &Path) -> io::Result<Option<tempfile::NamedTempFile>> {
    let mut stream: Box<dyn io::Read> = match path {
        _ if path == Path::new("-") => Box::new(io::stdin()),
        _ if path.is_dir() || path.metadata()?.is_file() => return Ok(None),
        _ => Box::new(File::open(path)?),
    };
    let mut copy = crate::cleanup::file_for_piped_table()?;
    io::copy(&mut stream, &mut copy)?;
    Ok(Some(copy))
}
