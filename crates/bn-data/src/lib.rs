//! Tables of cases, read as a stream of column blocks in flat memory.
//!
//! A [`Reader`] cuts a CSV, Parquet or Excel file, a folder of Parquet parts, or Arrow batches, into [`Chunk`]s, which is quick and serial. A [`Decoder`], which threads
//! can share, turns each chunk into a [`Block`] of the columns that you [`Want`]. A [`table::Table`] holds a whole
//! file, with the type of each column worked out.
//!
//! ```
//! use bn_data::{Block, Chunk, MISSING, ReadOptions, Reader, Want};
//!
//! let file = "id;smoker;weight\nann;yes;61,5\nbob;;80\n";
//! let mut reader = Reader::new(file.as_bytes(), &ReadOptions::default())?;
//! assert_eq!(reader.header(), ["id", "smoker", "weight"]);
//!
//! let states = vec!["no".to_owned(), "yes".to_owned()];
//! let decoder = reader.decoder(vec![Want::Text, Want::Codes(states), Want::Number]);
//! let (mut chunk, mut block) = (Chunk::default(), Block::default());
//! while reader.read_chunk(&mut chunk, 1024)? {
//!     decoder.decode(&chunk, &mut block)?;
//!     block.refuse_unknown()?;
//!     assert_eq!(block.texts(0).get(1), "bob");
//!     assert_eq!(block.codes(1), [1, MISSING]);
//!     assert_eq!(block.numbers(2), [61.5, 80.0]);
//! }
//! # Ok::<(), bn_data::ReadError>(())
//! ```

#[cfg(feature = "arrow")]
mod arrow;
mod block;
#[cfg(feature = "parquet")]
mod columnar;
mod csv;
mod decoder;
mod design;
mod dialect;
mod error;
mod foreign;
mod markers;
mod notes;
mod numbers;
mod purpose;
mod reader;
mod sequences;
mod states;
pub mod stats;
pub mod table;
mod totals;
#[cfg(any(feature = "arrow", feature = "parquet", feature = "xlsx"))]
#[cfg_attr(not(feature = "parquet"), allow(dead_code, unused_imports))]
mod typed;
#[cfg(feature = "xlsx")]
mod workbook;
pub mod write;

#[cfg(feature = "arrow")]
pub use arrow_array::RecordBatch;
pub use block::{Block, MISSING, StateSet, Texts, Unknown};
pub use csv::cell::needs_apostrophe;
pub use decoder::{Decoder, Want};
pub use design::Design;
pub use encoding_rs::Encoding;
pub use error::ReadError;
pub use notes::{Note, Notes};
pub use numbers::Decimal;
pub use reader::{
    Chunk, MAX_COLUMNS, MAX_ROW_BYTES, MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, ReadOptions, Reader,
};
pub use sequences::Sequences;
pub use states::{Dictionary, composed};
pub use totals::Totals;
