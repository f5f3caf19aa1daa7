//! Tables in and out, through the Arrow interface.

use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, DictionaryArray, Float64Array, Int32Array, Int64Array, LargeStringArray, RecordBatch,
};
use bn_toolkit::Variables;
use bn_toolkit::data::{ReadError, ReadOptions, Reader, Texts, Want};
use bn_toolkit::net::Cases;
use pyo3::prelude::*;
use pyo3_arrow::{PyRecordBatch, PyTable};

use crate::fault::{Fault, Result};
use crate::reading::{choice, encoding};

/// A table that can be read more than once.
pub(crate) struct Table {
    rows: Rows,
    options: ReadOptions,
}

enum Rows {
    File(PathBuf),
    Memory(Vec<String>, Vec<RecordBatch>),
}

/// How a table is to be read.
#[derive(FromPyObject)]
struct TableReading {
    encoding: Option<String>,
    sheet: Option<String>,
    missing: Option<Vec<String>>,
    decimal: Option<String>,
    unknown: String,
    weights: Option<String>,
    intervened: Option<String>,
}

impl TableReading {
    fn options(self) -> Result<ReadOptions> {
        let unknown_is_blank = match self.unknown.as_str() {
            "error" => false,
            "blank" => true,
            other => return Err(Fault::value(format!("expected error or blank, found `{other}`"))),
        };
        Ok(ReadOptions {
            encoding: encoding(self.encoding.as_deref())?,
            sheet: self.sheet,
            missing: self.missing,
            decimal: self.decimal.as_deref().map(choice).transpose()?,
            unknown_is_blank,
            weights: self.weights,
            intervened: self.intervened,
            ..ReadOptions::default()
        })
    }
}

impl Table {
    /// `source` has a `table`, which is a path or has `__arrow_c_stream__`, and its `reading`.
    pub(crate) fn new(source: &Bound<'_, PyAny>) -> Result<Self> {
        let options = source.getattr("reading")?.extract::<TableReading>()?.options()?;
        let table = source.getattr("table")?;
        if !table.hasattr("__arrow_c_stream__")? {
            return Ok(Self { rows: Rows::File(table.extract()?), options });
        }
        let (batches, schema) = table.extract::<PyTable>()?.into_inner();
        let header = schema.fields().iter().map(|field| field.name().clone()).collect();
        Ok(Self { rows: Rows::Memory(header, batches), options })
    }

    pub(crate) fn open(&self) -> std::result::Result<Reader, ReadError> {
        match &self.rows {
            Rows::File(path) => Reader::open(path, &self.options),
            Rows::Memory(header, batches) => {
                Ok(Reader::from_arrow(header.clone(), batches.clone())?.with_options(&self.options))
            }
        }
    }
}

/// The text that each cell of the first column is read as.
#[pyfunction]
pub(crate) fn spell(table: &Bound<'_, PyAny>) -> Result<Vec<String>> {
    let (mut reader, mut cells) = (Table::new(table)?.open()?, Vec::new());
    let (decoder, (mut chunk, mut block)) = (reader.decoder(vec![Want::Text]), Default::default());
    while reader.read_chunk(&mut chunk, 1 << 16)? {
        decoder.decode(&chunk, &mut block)?;
        cells.extend(block.texts(0).iter().map(String::from));
    }
    Ok(cells)
}

pub(crate) fn export(
    py: Python<'_>,
    columns: impl IntoIterator<Item = (impl AsRef<str>, ArrayRef)>,
) -> Result<Py<PyAny>> {
    let columns = columns.into_iter().map(|(name, array)| (name, array, true));
    let batch = RecordBatch::try_from_iter_with_nullable(columns).map_err(Fault::value)?;
    Ok(PyRecordBatch::new(batch).into_pyarrow(py)?.unbind())
}

/// NaN becomes null.
pub(crate) fn numbers(values: Vec<f64>) -> ArrayRef {
    let has_blanks = values.iter().fold(false, |any, x| any | x.is_nan());
    let nulls = has_blanks.then(|| values.iter().map(|x| !x.is_nan()).collect());
    Arc::new(Float64Array::new(values.into(), nulls))
}

pub(crate) fn counts(values: impl Iterator<Item = u64>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values.map(|value| value as i64)))
}

/// Empty text becomes null.
pub(crate) fn texts(texts: &Texts) -> ArrayRef {
    Arc::new(LargeStringArray::from_iter(
        texts.iter().map(|text| Some(text).filter(|t| !t.is_empty())),
    ))
}

/// A column for each variable: categories, numbers, or a vector's text.
pub(crate) fn columns(net: &Variables, cases: &Cases<'_>) -> Vec<(usize, ArrayRef)> {
    let categories = cases.columns().map(|(v, codes)| {
        let keys = Int32Array::from_iter_values(codes.iter().map(|&code| code as i32));
        let states = LargeStringArray::from_iter_values(net.states(v).iter());
        (v, Arc::new(DictionaryArray::new(keys, Arc::new(states))) as ArrayRef)
    });
    let reals = cases.value_columns().map(|(v, values)| match net.dimension(v) {
        1 => (v, numbers(values.to_vec())),
        n => (v, texts(&bn_toolkit::report::spell_column(values, n))),
    });
    let mut columns = Vec::from_iter(categories.chain(reals));
    columns.sort_by_key(|column| column.0);
    columns
}
