//! Parquet files, read a row group at a time.

mod dictionary;
mod values;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parquet::column::reader::{ColumnReader, get_column_reader};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::schema::types::ColumnDescPtr;

use crate::reader::Stored;
use crate::{Chunk, MAX_COLUMNS, MISSING, ReadError, Texts};

pub(crate) struct ParquetRows {
    file: SerializedFileReader<File>,
    /// Which columns to read.
    pub(crate) wanted: Vec<bool>,
    next_group: usize,
    left_in_group: usize,
    cursors: Vec<Cursor>,
    pub(crate) rows: u64,
    /// Scratch: which rows are not null.
    levels: Vec<i16>,
}

/// A place in one column of a row group.
struct Cursor {
    column: usize,
    about: ColumnDescPtr,
    reader: ColumnReader,
    /// If there is one, `reader` gives positions in it.
    dictionary: Option<Arc<Texts>>,
}

impl ParquetRows {
    /// Also returns the column names.
    pub(crate) fn open(file: File) -> Result<(Self, Vec<String>), ReadError> {
        let file = guarded(|| SerializedFileReader::new(file))?;
        let about = file.metadata().file_metadata();
        let fields = about.schema().get_fields();
        if fields.len() > MAX_COLUMNS {
            return Err(ReadError::TooManyColumns(fields.len()));
        }
        let header: Vec<_> = fields.iter().map(|field| field.name().to_owned()).collect();
        let (wanted, rows) = (vec![true; header.len()], about.num_rows().max(0) as u64);
        Ok((
            Self {
                file,
                wanted,
                next_group: 0,
                left_in_group: 0,
                cursors: Vec::new(),
                rows,
                levels: Vec::new(),
            },
            header,
        ))
    }

    /// `done` is the number of rows read before.
    pub(crate) fn cut(
        &mut self,
        chunk: &mut Chunk,
        max_rows: usize,
        done: u64,
    ) -> Result<(), ReadError> {
        guarded(|| {
            while self.left_in_group == 0 {
                if self.next_group == self.file.num_row_groups() {
                    return Ok(());
                }
                self.open_group()?;
            }
            let rows = max_rows.min(self.left_in_group);
            self.left_in_group -= rows;
            chunk.columns.resize_with(self.wanted.len(), Stored::default);
            for cursor in &mut self.cursors {
                cursor.read(rows, &mut self.levels, &mut chunk.columns[cursor.column])?;
            }
            chunk.lines.extend(done + 1..=done + rows as u64);
            Ok(())
        })
    }

    fn open_group(&mut self) -> Result<(), ParquetError> {
        let group = self.file.get_row_group(self.next_group)?;
        let schema = group.metadata().schema_descr();
        self.cursors.clear();
        for leaf in 0..schema.num_columns() {
            let (column, field) = (schema.get_column_root_idx(leaf), schema.get_column_root(leaf));
            if !self.wanted[column] {
                continue;
            }
            if field.is_group() || schema.column(leaf).max_rep_level() > 0 {
                return Err(fault(
                    field.name(),
                    "holds lists or records; flatten it or leave it out",
                ));
            }
            self.cursors.push(Cursor::open(&*group, leaf, column)?);
        }
        self.left_in_group = usize::try_from(group.metadata().num_rows())?;
        self.next_group += 1;
        Ok(())
    }
}

impl Cursor {
    fn open(group: &dyn RowGroupReader, leaf: usize, column: usize) -> Result<Self, ParquetError> {
        let about = group.metadata().column(leaf).column_descr_ptr();
        let (dictionary, reader) = match dictionary::open(group, leaf, &about)? {
            Some((texts, positions)) => (Some(Arc::new(texts)), positions),
            None => (None, get_column_reader(about.clone(), group.get_column_page_reader(leaf)?)),
        };
        Ok(Self { column, about, reader, dictionary })
    }

    fn read(
        &mut self,
        rows: usize,
        levels: &mut Vec<i16>,
        stored: &mut Stored,
    ) -> Result<(), ParquetError> {
        levels.clear();
        let mut present = Vec::with_capacity(rows.min(1 << 16));
        let read = if let (Some(texts), ColumnReader::Int32ColumnReader(reader)) =
            (&self.dictionary, &mut self.reader)
        {
            stored.values = texts.clone();
            reader.read_records(rows, Some(levels), None, &mut present)?.0
        } else {
            let mut texts = Texts::default();
            let read = values::read(&mut self.reader, &self.about, rows, levels, &mut texts)?;
            present.extend(0..texts.len() as i32);
            stored.values = Arc::new(texts);
            read
        };
        if read != rows {
            return Err(fault(self.about.name(), "has fewer rows than the file says"));
        }
        stored.positions.clear();
        if present.len() == rows {
            stored.positions.extend(present.iter().map(|&position| position as u32));
        } else {
            // Without a branch, as nulls fall at random.
            let mut next = 0;
            present.push(0);
            stored.positions.extend(levels.iter().map(|&level| {
                let position =
                    std::hint::select_unpredictable(level == 1, present[next] as u32, MISSING);
                next += usize::from(level == 1);
                position
            }));
        }
        Ok(())
    }
}

fn fault(column: &str, what: &str) -> ParquetError {
    ParquetError::General(format!("column `{column}` {what}"))
}

/// The Parquet library panics on some damaged files.
fn guarded<T>(read: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, ReadError> {
    let result = catch_unwind(AssertUnwindSafe(read))
        .map_err(|_| ReadError::Parquet("the file is damaged".into()))?;
    result.map_err(|error| match error {
        ParquetError::General(message) => ReadError::Parquet(message),
        other => ReadError::Parquet(other.to_string()),
    })
}
