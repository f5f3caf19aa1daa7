//! A table being read, and cut into chunks.

mod chunk;
mod magic;
mod open;
mod options;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;

pub use chunk::Chunk;
pub(crate) use chunk::{CHUNK_BYTES, Stored};
#[cfg(feature = "parquet")]
pub(crate) use magic::{is_parquet, read_magic};
pub use options::{MAX_COLUMNS, MAX_ROW_BYTES, MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, ReadOptions};

use crate::csv::rows::Rows;
use crate::dialect::Dialect;
use crate::purpose::Purpose;
use crate::states::composed;
use crate::{Decoder, Notes, ReadError, Want};

/// A table being read. The format and compression are told from the content.
pub struct Reader {
    header: Vec<String>,
    source: Source,
    dialect: Dialect,
    estimated_rows: Option<u64>,
    rows_read: u64,
    size: Option<u64>,
    bytes_read: Arc<AtomicU64>,
}

enum Source {
    Csv(Box<Rows>),
    #[cfg(feature = "arrow")]
    Arrow(crate::arrow::ArrowRows),
    #[cfg(feature = "parquet")]
    Parquet(Box<crate::columnar::ParquetRows>),
}

impl Reader {
    /// What each column is there for, or nothing if the source does not say.
    pub(crate) fn purposes(&self) -> &[Purpose] {
        match &self.source {
            Source::Csv(_) => &[],
            #[cfg(feature = "arrow")]
            Source::Arrow(rows) => &rows.purposes,
            #[cfg(feature = "parquet")]
            Source::Parquet(rows) => &rows.purposes,
        }
    }

    /// Follows the options about cells, for a reader that was made without any.
    #[must_use]
    pub fn with_options(mut self, options: &ReadOptions) -> Self {
        self.dialect.follow(options);
        self
    }

    /// Finds the columns of weights and experiments that the options named.
    pub fn design(&self) -> Result<crate::Design, ReadError> {
        crate::Design::new(&self.header, &self.dialect)
    }

    /// What was left out or read as blank. The notes fill up as the table is read and decoded.
    pub fn notes(&self) -> Notes {
        self.dialect.notes.clone()
    }

    /// Respells each column name that differs from one of `names` only in how its accents are encoded.
    pub fn spell_like<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) {
        let accented = names.into_iter().filter(|name| !name.is_ascii());
        let spellings: HashMap<_, _> = accented.map(|name| (composed(name), name)).collect();
        for own in &mut self.header {
            if let Some(&name) = spellings.get(&*composed(own)) {
                *own = name.to_owned();
            }
        }
    }

    /// The column names. An unnamed column, such as the index that R and pandas write, has the name `""`.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// Whether it gives a pipe's rows [as they arrive](ReadOptions::is_live), so that the next chunk
    /// may be long in coming.
    pub fn is_live(&self) -> bool {
        matches!(&self.source, Source::Csv(rows) if rows.is_live)
    }

    /// Roughly how many rows the whole table has. `None` for a long stream.
    pub fn estimated_rows(&self) -> Option<u64> {
        self.estimated_rows
    }

    /// The share of the file read so far, from 0 to 1. `None` for a stream.
    pub fn progress(&self) -> Option<f64> {
        let (done, all) = match self.source {
            Source::Csv(_) => (self.bytes_read.load(Relaxed), self.size?),
            #[cfg(any(feature = "arrow", feature = "parquet"))]
            _ => (self.rows_read, self.estimated_rows?),
        };
        Some((done as f64 / all.max(1) as f64).min(1.0))
    }

    /// A decoder, given what is wanted of each column. Columns left out are skipped. Call this once, before the
    /// first chunk is read: skipped Parquet columns are not read at all.
    pub fn decoder(&mut self, mut wants: Vec<Want>) -> Decoder {
        wants.resize(self.header.len(), Want::Skip);
        #[cfg(any(feature = "arrow", feature = "parquet"))]
        let wanted = || wants.iter().map(|want| *want != Want::Skip).collect();
        let separator = match &mut self.source {
            Source::Csv(rows) => Some(rows.separator),
            #[cfg(feature = "arrow")]
            Source::Arrow(rows) => {
                rows.wanted = wanted();
                None
            }
            #[cfg(feature = "parquet")]
            Source::Parquet(file) => {
                file.wanted = wanted();
                None
            }
        };
        Decoder::new(&self.header, wants, separator, &self.dialect)
    }

    /// Reads up to `max_rows` rows, and says whether there were any. A chunk ends early at 8 MiB or at the end of
    /// a Parquet row group. Unless the reader [is live](Self::is_live), where it ends depends on the content alone.
    pub fn read_chunk(&mut self, chunk: &mut Chunk, max_rows: usize) -> Result<bool, ReadError> {
        chunk.lines.clear();
        chunk.rows.clear();
        match &mut self.source {
            Source::Csv(rows) => rows.cut(chunk, max_rows.max(1))?,
            #[cfg(feature = "arrow")]
            Source::Arrow(rows) => rows.cut(chunk, max_rows.max(1), self.rows_read)?,
            #[cfg(feature = "parquet")]
            Source::Parquet(file) => file.cut(chunk, max_rows.max(1), self.rows_read)?,
        }
        self.rows_read += chunk.rows() as u64;
        Ok(chunk.rows() > 0)
    }
}

pub(crate) fn checked(header: Vec<String>) -> Result<Vec<String>, ReadError> {
    let mut seen = HashMap::default();
    for (name, second) in header.iter().zip(1..).filter(|(name, _)| !name.is_empty()) {
        if let Some(first) = seen.insert(composed(name), second) {
            return Err(ReadError::RepeatedColumn { name: name.clone(), first, second });
        }
    }
    Ok(header)
}
