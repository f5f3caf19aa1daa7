//! Opens a table and cuts it into chunks.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use encoding_rs_io::DecodeReaderBytesBuilder;
use foldhash::HashMap;

use crate::csv::layout::read_header;
use crate::csv::live::Live;
use crate::csv::rows::{Row, Rows};
use crate::dialect::Dialect;
use crate::purpose::Purpose;
use crate::states::composed;
use crate::{Decimal, Decoder, Encoding, Notes, ReadError, Texts, Want, foreign};

/// The most columns that a table may have.
pub const MAX_COLUMNS: usize = 1 << 20;
/// The most bytes that a row of CSV may have.
pub const MAX_ROW_BYTES: usize = 16 << 20;
/// The most bytes that the files inside a workbook may unpack to. Unlike CSV and Parquet, a sheet is held in memory.
pub const MAX_WORKBOOK_BYTES: u64 = 512 << 20;
/// The most cells that a sheet may span, with the empty ones.
pub const MAX_SHEET_CELLS: u64 = 50_000_000;
/// A chunk takes no further row once it is this large.
pub(crate) const CHUNK_BYTES: usize = 8 << 20;

/// How to read a table. The default suits nearly every file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The text's encoding. By default UTF-8, or what a byte-order mark says.
    pub encoding: Option<&'static Encoding>,
    /// The ASCII character between cells. By default the comma, semicolon, tab, bar or run of spaces that fits the first rows.
    pub separator: Option<u8>,
    /// A workbook's sheet. By default the only one with data.
    pub sheet: Option<String>,
    /// The texts that stand for a missing value, besides the empty one. By default `NA`, `?`, `NULL`
    /// and the like, except in Parquet and Arrow, which have true nulls.
    pub missing: Option<Vec<String>>,
    /// The mark before a number's fraction. By default what the first rows show.
    pub decimal: Option<Decimal>,
    /// Whether a cell that names none of its column's states is a blank, which is counted in the
    /// [notes](Reader::notes), and not an [unknown](crate::Block::unknown) cell.
    pub unknown_is_blank: bool,
    /// Whether the rows of a pipe are wanted as they arrive. When its writer pauses, a chunk then ends
    /// early, and the layout is judged from the rows so far.
    pub is_live: bool,
    /// The column that says how many cases each row stands for. See [`Reader::design`].
    pub weights: Option<String>,
    /// The column that names the variables which an experiment forced in each row.
    pub intervened: Option<String>,
}

/// Rows that are cut from a file and not yet decoded. Reading into the same chunk again reuses its memory.
#[derive(Clone, Debug, Default)]
pub struct Chunk {
    pub(crate) lines: Vec<u64>,
    pub(crate) bytes: Vec<u8>,
    pub(crate) rows: Vec<Row>,
    /// Used in place of `bytes` and `rows` by a format that stores columns.
    pub(crate) columns: Vec<Stored>,
}

/// A column as a list of values, and each row's position in it or [`MISSING`](crate::MISSING).
#[derive(Clone, Debug, Default)]
pub(crate) struct Stored {
    pub(crate) values: Arc<Texts>,
    pub(crate) positions: Vec<u32>,
    /// In place of those, positions that fit a byte. A missing one is past the values.
    pub(crate) narrow: Vec<u8>,
    /// In place of all those, a column that holds numbers, with NaN where one is missing.
    pub(crate) numbers: Vec<f64>,
}

impl Chunk {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }
}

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
    /// Opens a file, or a folder of Parquet parts, and reads its header.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, ReadError> {
        #[cfg(feature = "parquet")]
        if path.as_ref().is_dir() {
            refuse_sheet(options)?;
            let parts = crate::columnar::ParquetRows::open_folder(path.as_ref())?;
            return Ok(Self::from_parquet_rows(parts)?.with_options(options));
        }
        let mut file = File::open(path)?;
        let size = Some(file.metadata()?).filter(|about| about.is_file()).map(|about| about.len());
        if size.is_some() {
            if is_parquet(&read_magic(&file)?) {
                refuse_sheet(options)?;
                return Ok(Self::from_parquet(file)?.with_options(options));
            }
            file.rewind()?;
        }
        Self::from_stream(file, size, options)
    }

    /// Reads the header from a stream, such as standard input. Parquet, whose index is at its end, is first copied to
    /// a temporary file.
    pub fn new(
        input: impl Read + Send + 'static,
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        Self::from_stream(input, None, options)
    }

    /// Reads Arrow batches, whose columns have the names in `header`.
    #[cfg(feature = "arrow")]
    pub fn from_arrow(
        header: Vec<String>,
        batches: Vec<arrow_array::RecordBatch>,
    ) -> Result<Self, ReadError> {
        let rows = batches.iter().map(|batch| batch.num_rows() as u64).sum();
        let source = Source::Arrow(crate::arrow::ArrowRows::new(batches, header.len())?);
        Self::from_columns(header, rows, source)
    }

    #[cfg(any(feature = "arrow", feature = "parquet"))]
    fn from_columns(header: Vec<String>, rows: u64, source: Source) -> Result<Self, ReadError> {
        let header = checked(header)?;
        let bytes_read = Arc::default();
        Ok(Self {
            header,
            estimated_rows: Some(rows),
            source,
            dialect: Dialect::with_nulls(),
            rows_read: 0,
            size: None,
            bytes_read,
        })
    }

    fn from_stream(
        mut input: impl Read + Send + 'static,
        size: Option<u64>,
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        let read_magic = |input: &mut dyn Read| {
            if options.is_live { read_magic_or_line(input) } else { read_magic(input) }
        };
        let magic = read_magic(&mut input)?;
        let gzipped = magic.starts_with(&[0x1f, 0x8b]);
        let bytes_read = Arc::new(AtomicU64::new(0));
        let input = Counted(Cursor::new(magic).chain(input), bytes_read.clone());
        let mut input: Box<dyn Read + Send> = if gzipped {
            Box::new(flate2::read::MultiGzDecoder::new(input))
        } else {
            Box::new(input)
        };
        let magic = read_magic(&mut input)?;
        foreign::refuse(&magic)?;
        let input = Cursor::new(magic.clone()).chain(input);
        if is_zip(&magic) {
            return Self::from_workbook(input, options);
        }
        refuse_sheet(options)?;
        if is_parquet(&magic) {
            return Ok(Self::from_parquet_stream(input)?.with_options(options));
        }
        Self::from_text(input, size, bytes_read, options)
    }

    #[cfg(feature = "xlsx")]
    fn from_workbook(input: impl Read, options: &ReadOptions) -> Result<Self, ReadError> {
        let csv = crate::workbook::to_csv(input, options)?;
        let size = Some(csv.len() as u64);
        let bytes_read = Arc::new(AtomicU64::new(0));
        let input = Counted(Cursor::new(csv), bytes_read.clone());
        // The sheet's own numbers have no marks of thousands, so none may be inferred from its texts.
        let decimal = Some(Decimal::Point);
        let layout =
            ReadOptions { encoding: None, separator: Some(b','), decimal, ..options.clone() };
        Ok(Self::from_text(input, size, bytes_read, &layout)?.with_options(options))
    }

    #[cfg(not(feature = "xlsx"))]
    fn from_workbook(_: impl Read, _: &ReadOptions) -> Result<Self, ReadError> {
        Err(ReadError::Workbook("this build lacks the `xlsx` feature".into()))
    }

    /// `bytes_read` counts towards `size`.
    fn from_text(
        input: impl Read + Send + 'static,
        size: Option<u64>,
        bytes_read: Arc<AtomicU64>,
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        let encoding = options.encoding.filter(|&encoding| encoding != encoding_rs::UTF_8);
        let text = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .bom_override(true)
            .build(input);

        let is_live = options.is_live && size.is_none();
        let mut rows = Rows::new(if is_live { Box::new(Live::new(text)?) } else { Box::new(text) });
        rows.is_live = is_live;
        let (header, mut dialect) = read_header(&mut rows, options)?;
        let header = checked(header)?;
        dialect.follow(options);
        let count = |byte| memchr::memchr_iter(byte, &rows.pending).count() as u64;
        let lines = count(b'\n').max(count(b'\r')).max(1);
        let estimated_rows = if rows.ended {
            Some(lines)
        } else {
            size.map(|size| size.saturating_mul(lines) / bytes_read.load(Relaxed).max(1))
        };
        Ok(Self {
            header,
            source: Source::Csv(Box::new(rows)),
            dialect,
            estimated_rows,
            rows_read: 0,
            size,
            bytes_read,
        })
    }

    #[cfg(feature = "parquet")]
    fn from_parquet_stream(mut input: impl Read) -> Result<Self, ReadError> {
        let mut file = tempfile::tempfile()?;
        io::copy(&mut input, &mut file)?;
        Self::from_parquet(file)
    }

    #[cfg(not(feature = "parquet"))]
    fn from_parquet_stream(_: impl Read) -> Result<Self, ReadError> {
        Err(ReadError::Parquet("this build lacks the `parquet` feature".into()))
    }

    #[cfg(not(feature = "parquet"))]
    fn from_parquet(file: File) -> Result<Self, ReadError> {
        Self::from_parquet_stream(file)
    }

    #[cfg(feature = "parquet")]
    fn from_parquet(file: File) -> Result<Self, ReadError> {
        Self::from_parquet_rows(crate::columnar::ParquetRows::open(file)?)
    }

    #[cfg(feature = "parquet")]
    fn from_parquet_rows(rows: crate::columnar::ParquetRows) -> Result<Self, ReadError> {
        Self::from_columns(rows.header.clone(), rows.rows, Source::Parquet(Box::new(rows)))
    }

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

fn refuse_sheet(options: &ReadOptions) -> Result<(), ReadError> {
    match &options.sheet {
        Some(sheet) => Err(ReadError::NotWorkbook(sheet.clone())),
        None => Ok(()),
    }
}

fn is_zip(magic: &[u8]) -> bool {
    magic.starts_with(b"PK\x03\x04")
}

pub(crate) fn read_magic(input: impl Read) -> io::Result<Vec<u8>> {
    let mut magic = Vec::new();
    input.take(foreign::MAGIC_BYTES).read_to_end(&mut magic)?;
    Ok(magic)
}

/// A live table's first rows may be shorter than the magic, and must not wait for more.
fn read_magic_or_line(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut magic = Vec::new();
    let mut buffer = [0; foreign::MAGIC_BYTES as usize];
    while magic.len() < buffer.len() && !magic.contains(&b'\n') {
        match input.read(&mut buffer[magic.len()..]) {
            Ok(0) => break,
            Ok(count) => magic.extend_from_slice(&buffer[magic.len()..][..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(magic)
}

/// The fifth byte, which is never printable, tells Parquet from a column named `PAR1`.
pub(crate) fn is_parquet(magic: &[u8]) -> bool {
    matches!(magic, [b'P', b'A', b'R', b'1', next, ..] if *next < b' ' && !next.is_ascii_whitespace())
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

/// Counts the bytes that pass, beneath any decompression.
struct Counted<R>(R, Arc<AtomicU64>);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}
