//! Turning blocks of columns into the bytes of a file.

mod csv;
#[cfg(feature = "parquet")]
mod parquet;

use std::io::{self, Write};

use crate::Texts;

/// A format in which a table can be written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Comma-separated UTF-8. Text that a spreadsheet would run gets a leading apostrophe.
    #[default]
    Csv,
    /// Parquet, compressed with Snappy.
    #[cfg(feature = "parquet")]
    Parquet,
}

/// A column's name, and what it holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// The name in the header.
    pub name: String,
    /// Which kind of [`Cells`] it takes.
    pub kind: FieldKind,
}

/// What a column holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FieldKind {
    /// Any text.
    Text,
    /// Indices into these names.
    Codes(Vec<String>),
    /// Numbers, which are read back bit for bit.
    Floats,
}

/// One column of a block of rows.
#[derive(Clone, Copy, Debug)]
pub enum Cells<'a> {
    /// Empty text is blank.
    Text(&'a Texts),
    /// A code that has no name is blank.
    Codes(&'a [u32]),
    /// NaN is blank.
    Floats(&'a [f64]),
}

/// Encodes a table block by block. It does no I/O, so one block can be written while the next is
/// encoded.
///
/// ```
/// use bn_data::write::{Cells, Encoded, Encoder, Field, FieldKind, Format};
///
/// let fields = vec![Field { name: "p".into(), kind: FieldKind::Floats }];
/// let (mut encoder, mut bytes) = (Encoder::new(Format::Csv, fields)?, Encoded::default());
/// let mut file = Vec::new();
/// encoder.encode(2, &[Cells::Floats(&[0.25, 1.0])], &mut bytes)?;
/// bytes.write_to(&mut file)?;
/// encoder.finish(&mut file)?;
/// assert_eq!(file, b"p\n0.25\n1\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Encoder {
    fields: Vec<Field>,
    state: State,
}

enum State {
    Csv(csv::Csv),
    #[cfg(feature = "parquet")]
    Parquet(Box<parquet::Parquet>),
}

/// Bytes that wait to be written. Reusing one saves allocations.
#[derive(Debug, Default)]
pub struct Encoded {
    parts: Vec<Vec<u8>>,
}

impl Encoded {
    /// Writes the bytes and forgets them.
    pub fn write_to(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.parts.iter_mut().try_for_each(|part| out.write_all(part).map(|()| part.clear()))
    }

    /// At least `count` parts, all empty.
    fn reset(&mut self, count: usize) -> &mut [Vec<u8>] {
        self.parts.iter_mut().for_each(Vec::clear);
        self.parts.resize_with(count.max(self.parts.len()), Vec::new);
        &mut self.parts[..count]
    }
}

impl Encoder {
    /// Starts a table with these columns.
    pub fn new(format: Format, fields: Vec<Field>) -> io::Result<Self> {
        let state = match format {
            Format::Csv => State::Csv(csv::Csv::new(&fields)),
            #[cfg(feature = "parquet")]
            Format::Parquet => State::Parquet(Box::new(parquet::Parquet::new(&fields)?)),
        };
        Ok(Self { fields, state })
    }

    /// Encodes the next `rows` rows, overwriting `out`. The bytes do not depend on the threads.
    pub fn encode(&mut self, rows: usize, columns: &[Cells], out: &mut Encoded) -> io::Result<()> {
        let fits = |(field, cells): (&Field, &Cells)| match (&field.kind, cells) {
            (FieldKind::Text, Cells::Text(texts)) => texts.len() == rows,
            (FieldKind::Codes(_), Cells::Codes(codes)) => codes.len() == rows,
            (FieldKind::Floats, Cells::Floats(floats)) => floats.len() == rows,
            _ => false,
        };
        if columns.len() != self.fields.len() || !self.fields.iter().zip(columns).all(fits) {
            let message = "the columns differ from the table's fields in number, kind or length";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        match &mut self.state {
            State::Csv(csv) => csv.encode(rows, columns, out),
            #[cfg(feature = "parquet")]
            State::Parquet(parquet) => parquet.encode(rows, columns, out)?,
        }
        Ok(())
    }

    /// Writes what is left, which follows every encoded block.
    pub fn finish(self, out: &mut dyn Write) -> io::Result<()> {
        match self.state {
            State::Csv(csv) => out.write_all(&csv.header),
            #[cfg(feature = "parquet")]
            State::Parquet(parquet) => out.write_all(&parquet.finish()?),
        }
    }
}

fn for_each<T: Send>(items: &mut [T], work: impl Fn((usize, &mut T)) + Send + Sync) {
    #[cfg(feature = "rayon")]
    if items.len() > 1 {
        use rayon::prelude::*;
        return items.par_iter_mut().enumerate().with_max_len(1).for_each(work);
    }
    items.iter_mut().enumerate().for_each(work);
}
