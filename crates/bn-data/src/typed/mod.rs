//! What the formats with typed values share, so that a table reads the same from Parquet, Arrow and a workbook.

mod meaning;
#[cfg(any(feature = "arrow", feature = "parquet"))]
mod pandas;
mod period;

pub(crate) use meaning::{MICROSECOND, MILLISECOND, Meaning, NANOSECOND, SECOND};
#[cfg(any(feature = "arrow", feature = "parquet"))]
pub(crate) use pandas::{PandasMetadata, is_unnamed_index};
