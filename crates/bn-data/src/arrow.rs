//! Tables that are already in memory, as Arrow record batches.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, UInt32Type};
use arrow_array::{Array, ArrowPrimitiveType, PrimitiveArray, RecordBatch};
use arrow_cast::cast;
use arrow_schema::{ArrowError, DataType};
use fearless_simd::{Level, dispatch};

use crate::reader::Stored;
use crate::{Chunk, MISSING, ReadError, Texts};

pub(crate) struct ArrowRows {
    batches: VecDeque<RecordBatch>,
    /// The rows of the first batch that have been read, and its columns' dictionaries.
    done: usize,
    dictionaries: Vec<Option<Arc<Texts>>>,
    pub(crate) wanted: Vec<bool>,
}

impl ArrowRows {
    pub(crate) fn new(mut batches: Vec<RecordBatch>, width: usize) -> Result<Self, ReadError> {
        batches.retain(|batch| batch.num_rows() > 0);
        if let Some(found) = batches.iter().map(RecordBatch::num_columns).find(|&n| n != width) {
            return Err(ReadError::Ragged { line: 1, expected: width, found });
        }
        let (dictionaries, wanted) = (vec![None; width], vec![true; width]);
        Ok(Self { batches: batches.into(), done: 0, dictionaries, wanted })
    }

    /// `before` is the number of rows read so far.
    pub(crate) fn cut(
        &mut self,
        chunk: &mut Chunk,
        max_rows: usize,
        before: u64,
    ) -> Result<(), ReadError> {
        let Some(batch) = self.batches.front() else { return Ok(()) };
        let rows = max_rows.min(batch.num_rows() - self.done);
        chunk.columns.resize_with(self.wanted.len(), Stored::default);
        for at in (0..self.wanted.len()).filter(|&at| self.wanted[at]) {
            let array = batch.column(at).slice(self.done, rows);
            store(&array, &mut self.dictionaries[at], &mut chunk.columns[at]).map_err(|_| {
                let name = batch.schema_ref().field(at).name().clone();
                ReadError::ColumnType { name, found: array.data_type().to_string() }
            })?;
        }
        chunk.lines.extend(before + 1..before + 1 + rows as u64);
        self.done += rows;
        if self.done == batch.num_rows() {
            self.batches.pop_front();
            self.dictionaries.fill(None);
            self.done = 0;
        }
        Ok(())
    }
}

fn store(
    array: &dyn Array,
    dictionary: &mut Option<Arc<Texts>>,
    Stored { values, positions, narrow, numbers }: &mut Stored,
) -> Result<(), ArrowError> {
    /// Beyond this, different integers can be one `f64`.
    const EXACT: f64 = (1_u64 << 53) as f64;
    positions.clear();
    narrow.clear();
    numbers.clear();
    if let Some(coded) = array.as_any_dictionary_opt() {
        *values = match dictionary {
            Some(known) => known.clone(),
            None => dictionary.insert(texts(coded.values())?).clone(),
        };
        // pandas' usual codes stay bytes, which is a quarter of the traffic.
        match coded.keys().as_primitive_opt::<arrow_array::types::Int8Type>() {
            Some(keys) if values.len() <= u8::MAX.into() => {
                append(keys, narrow, |key| key as u8, u8::MAX)
            }
            _ => {
                let keys = cast(coded.keys(), &DataType::UInt32)?;
                append(keys.as_primitive::<UInt32Type>(), positions, |key| key, MISSING);
            }
        }
        return Ok(());
    } else if array.data_type().is_integer() || array.data_type().is_floating() {
        // A single-precision 0.1 means what it prints as.
        let floats = match array.data_type() {
            DataType::Float32 => cast(&cast(array, &DataType::Utf8)?, &DataType::Float64)?,
            _ => cast(array, &DataType::Float64)?,
        };
        append(floats.as_primitive::<Float64Type>(), numbers, |number| number, f64::NAN);
        if array.data_type().is_floating() || !numbers.iter().any(|number| number.abs() >= EXACT) {
            return Ok(());
        }
        numbers.clear();
    }
    *values = texts(array)?;
    positions.extend(0..array.len() as u32);
    Ok(())
}

/// A null is empty, which reads as missing.
fn texts(array: &dyn Array) -> Result<Arc<Texts>, ArrowError> {
    if array.data_type().is_nested() {
        return Err(ArrowError::CastError(String::new()));
    }
    let (strings, mut texts) = (cast(array, &DataType::LargeUtf8)?, Texts::default());
    strings.as_string::<i64>().iter().for_each(|text| texts.push(text.unwrap_or_default()));
    Ok(texts.into())
}

fn append<A: ArrowPrimitiveType, T: Copy>(
    array: &PrimitiveArray<A>,
    out: &mut Vec<T>,
    convert: impl Fn(A::Native) -> T,
    null: T,
) {
    out.resize(array.len(), null);
    dispatch!(Level::new(), _ => for (cell, &value) in out.iter_mut().zip(&array.values()[..]) {
        *cell = convert(value);
    });
    if let Some(nulls) = array.nulls().filter(|nulls| nulls.null_count() > 0) {
        // Without a branch, as nulls fall at random.
        dispatch!(Level::new(), _ => for (cells, valid) in out.chunks_mut(64).zip(nulls.inner().bit_chunks().iter_padded()) {
            for (bit, cell) in cells.iter_mut().enumerate() {
                *cell = std::hint::select_unpredictable(valid >> bit & 1 == 1, *cell, null);
            }
        });
    }
}
