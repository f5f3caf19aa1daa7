//! Opens a table: tells its format and compression, and reads its header.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::magic::{is_parquet, is_zip, read_magic, read_magic_or_line};
use super::{ReadOptions, Reader, Source, checked};
use crate::csv::layout::read_header;
use crate::csv::live::Live;
use crate::csv::rows::Rows;
use crate::{ReadError, foreign};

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
            dialect: crate::dialect::Dialect::with_nulls(),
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
        let decimal = Some(crate::Decimal::Point);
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
}

fn refuse_sheet(options: &ReadOptions) -> Result<(), ReadError> {
    match &options.sheet {
        Some(sheet) => Err(ReadError::NotWorkbook(sheet.clone())),
        None => Ok(()),
    }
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
