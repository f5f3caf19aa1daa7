//! Writing Parquet, a row group at a time.

use std::io;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::{
    ColumnCloseResult, ColumnWriterImpl, get_column_writer, get_typed_column_writer,
};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType};
use parquet::errors::Result;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesPtr};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{ColumnDescPtr, ColumnPath, Type};

use super::{Cells, Encoded, Field, FieldKind, for_each};

/// How many bytes of cells are held back for a row group. A group is in memory up to four times
/// over: as cells, as column chunks, as part of the file, and as the group before on its way out.
const GROUP: usize = 4 << 20;

/// Each column of each group has a cost of its own, in time and in the footer. So a very wide table
/// holds back this many bytes for each column, lest that cost grow with the square of its width.
const COLUMN: usize = 4 << 10;

pub(super) struct Parquet {
    file: SerializedFileWriter<Vec<u8>>,
    columns: Vec<Pending>,
    rows: usize,
}

/// A column's cells in the unfinished row group.
enum Pending {
    Text { bytes: Vec<u8>, ends: Vec<usize> },
    Codes { names: Vec<ByteArray>, codes: Vec<u32> },
    Floats(Vec<f64>),
}

impl Parquet {
    pub(super) fn new(fields: &[Field]) -> io::Result<Self> {
        let mut properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_dictionary_enabled(false)
            .set_statistics_enabled(EnabledStatistics::None)
            .set_offset_index_disabled(true);
        let mut types = Vec::new();
        let mut columns = Vec::new();
        for Field { name, kind } in fields {
            let column = match kind {
                FieldKind::Floats => Type::primitive_type_builder(name, Physical::DOUBLE),
                _ => Type::primitive_type_builder(name, Physical::BYTE_ARRAY)
                    .with_logical_type(Some(LogicalType::String)),
            };
            types.push(Arc::new(column.with_repetition(Repetition::OPTIONAL).build()?));
            columns.push(match kind {
                FieldKind::Text => Pending::Text { bytes: Vec::new(), ends: Vec::new() },
                FieldKind::Floats => Pending::Floats(Vec::new()),
                FieldKind::Codes(names) => {
                    let path = ColumnPath::new(vec![name.clone()]);
                    properties = properties.set_column_dictionary_enabled(path, true);
                    let names = names.iter().map(|name| name.as_str().into()).collect();
                    Pending::Codes { names, codes: Vec::new() }
                }
            });
        }
        let schema = Type::group_type_builder("schema").with_fields(types).build()?;
        let file = SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into())?;
        Ok(Self { file, columns, rows: 0 })
    }

    pub(super) fn encode(&mut self, rows: usize, cells: &[Cells], out: &mut Encoded) -> Result<()> {
        for (column, cells) in self.columns.iter_mut().zip(cells) {
            column.push(cells);
        }
        self.rows += rows;
        let held: usize = self.columns.iter().map(Pending::bytes).sum();
        if held >= GROUP.max(COLUMN * self.columns.len()) {
            self.close_group()?;
        }
        // The writer counts its own offsets, so what it has written can be taken away.
        let part = &mut out.reset(1)[0];
        if !self.file.inner().is_empty() {
            std::mem::swap(part, self.file.inner_mut());
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Vec<u8>> {
        if self.rows > 0 {
            self.close_group()?;
        }
        self.file.into_inner()
    }

    fn close_group(&mut self) -> Result<()> {
        let schema = self.file.schema_descr();
        let properties = self.file.properties();
        let mut chunks: Vec<_> = self.columns.iter_mut().map(|column| (column, None)).collect();
        for_each(&mut chunks, |(i, (column, chunk))| {
            *chunk = Some(column.take(schema.column(i), properties.clone()));
        });
        let sizes =
            chunks.iter().filter_map(|(_, chunk)| Some(chunk.as_ref()?.as_ref().ok()?.0.len()));
        self.file.inner_mut().reserve(sizes.sum());
        let mut group = self.file.next_row_group()?;
        for chunk in chunks.into_iter().filter_map(|(_, chunk)| chunk) {
            let (bytes, summary) = chunk?;
            group.append_column(&bytes::Bytes::from(bytes), summary)?;
        }
        self.rows = 0;
        group.close().map(drop)
    }
}

type Chunk = (Vec<u8>, ColumnCloseResult);

impl Pending {
    fn push(&mut self, cells: &Cells) {
        match (self, cells) {
            (Self::Text { bytes, ends }, Cells::Text(texts)) => {
                ends.extend(texts.iter().map(|text| {
                    bytes.extend_from_slice(text.as_bytes());
                    bytes.len()
                }))
            }
            (Self::Codes { codes, .. }, Cells::Codes(more)) => codes.extend_from_slice(more),
            (Self::Floats(floats), Cells::Floats(more)) => floats.extend_from_slice(more),
            _ => unreachable!("the encoder has checked the kinds"),
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Text { bytes, ends } => bytes.len() + size_of_val(&ends[..]),
            Self::Codes { codes, .. } => size_of_val(&codes[..]),
            Self::Floats(floats) => size_of_val(&floats[..]),
        }
    }

    /// Encodes the cells and forgets them.
    fn take(&mut self, column: ColumnDescPtr, properties: WriterPropertiesPtr) -> Result<Chunk> {
        match self {
            Self::Text { bytes, ends } => {
                let bytes = ByteArray::from(std::mem::take(bytes));
                let mut start = 0;
                let cells = ends.drain(..).map(|end| {
                    let start = std::mem::replace(&mut start, end);
                    (start < end).then(|| bytes.slice(start, end - start))
                });
                chunk::<ByteArrayType>(column, properties, 0, |writer| write_texts(writer, cells))
            }
            Self::Codes { names, codes } => {
                let cells = codes.drain(..).map(|code| names.get(code as usize).cloned());
                chunk::<ByteArrayType>(column, properties, 0, |writer| write_texts(writer, cells))
            }
            Self::Floats(floats) => {
                let present = Vec::from_iter(floats.iter().map(|x| i16::from(!x.is_nan())));
                if present.iter().fold(false, |has_blank, &level| has_blank | (level == 0)) {
                    floats.retain(|number| !number.is_nan());
                }
                let room = size_of_val(&floats[..]) + COLUMN;
                let chunk = chunk::<DoubleType>(column, properties, room, |writer| {
                    writer.write_batch(floats, Some(&present), None).map(drop)
                });
                floats.clear();
                chunk
            }
        }
    }
}

/// What `write` makes of a column, which is expected to take about so much `room`.
fn chunk<T: DataType>(
    column: ColumnDescPtr,
    properties: WriterPropertiesPtr,
    room: usize,
    write: impl FnOnce(&mut ColumnWriterImpl<'_, T>) -> Result<()>,
) -> Result<Chunk> {
    let mut bytes = TrackedWrite::new(Vec::with_capacity(room));
    let pages = Box::new(SerializedPageWriter::new(&mut bytes));
    let mut writer = get_typed_column_writer::<T>(get_column_writer(column, properties, pages));
    write(&mut writer)?;
    let summary = writer.close()?;
    Ok((bytes.into_inner()?, summary))
}

fn write_texts(
    writer: &mut ColumnWriterImpl<'_, ByteArrayType>,
    mut cells: impl ExactSizeIterator<Item = Option<ByteArray>>,
) -> Result<()> {
    /// A cell's handle is far larger than its code, so only this many are made at once.
    const BATCH: usize = 1024;
    let mut values = Vec::new();
    let mut present = Vec::new();
    while cells.len() > 0 {
        for cell in cells.by_ref().take(BATCH) {
            present.push(i16::from(cell.is_some()));
            values.extend(cell);
        }
        writer.write_batch(&values, Some(&present), None)?;
        values.clear();
        present.clear();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_very_wide_table_keeps_long_row_groups() {
        const ROWS: usize = 400;
        let columns = GROUP / (8 * ROWS) + 1;
        let field = |i: usize| Field { name: i.to_string(), kind: FieldKind::Floats };
        let mut parquet = Parquet::new(&Vec::from_iter((0..columns).map(field))).unwrap();
        let cells = Vec::from_iter((0..columns).map(|_| Cells::Floats(&[0.5; ROWS])));
        parquet.encode(ROWS, &cells, &mut Encoded::default()).unwrap();
        assert_eq!(parquet.rows, ROWS);
    }
}
