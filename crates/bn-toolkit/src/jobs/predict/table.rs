//! Answers a whole table, to a file or to columns in memory.

use std::io::Write;

use bn_data::write::{Cells, Encoder, Field, FieldKind, Format};
use bn_data::{Reader, Texts};

use super::file::{Source, drain, transform};
use super::{Error, Predictor, Role};
use crate::Progress;
use crate::jobs::stream::block_rows;

impl Predictor {
    /// Answers the rest of a table in flat memory, and writes the kept columns and the results.
    /// Smoothing holds one sequence at a time. A [live](Reader::is_live) table's answers are
    /// flushed as they come.
    ///
    /// The bytes written are the same for any number of threads.
    pub fn stream(
        &mut self,
        reader: Reader,
        format: Format,
        out: &mut dyn Write,
        progress: impl FnMut(Progress),
    ) -> Result<(), Error> {
        self.begin(&reader)?;
        let kept = Vec::from_iter((0..self.roles.len()).filter(|&at| self.roles[at].is_kept()));
        let copied = kept.iter().map(|&column| (&self.header[column], FieldKind::Text));
        let results = self.result_names.iter().map(|name| (name, FieldKind::Floats));
        let fields = copied.chain(results).map(|(name, kind)| Field { name: name.clone(), kind });
        let encoder = Encoder::new(format, fields.collect())?;
        // A number is held twice as a float and twice as text, and a cell as text and as codes.
        let row_bytes = 56 * self.result_names.len() + 16 * self.header.len();
        let source = self.source(reader, Role::is_kept, row_bytes)?;
        let mut texts = vec![Texts::default(); kept.len()];
        transform(source, encoder, out, progress, |rows, first, encoder, encoded| {
            if first == 0 {
                self.infer_rows(rows)?;
            }
            let part = first..rows.len.min(first + block_rows(row_bytes));
            for (texts, &column) in texts.iter_mut().zip(&kept) {
                texts.clear();
                texts.append_rows(&rows.texts[column], part.clone());
            }
            let numbers = self.gather(part.clone()).columns().map(Cells::Floats);
            let cells = Vec::from_iter(texts.iter().map(Cells::Text).chain(numbers));
            encoder.encode(part.len(), &cells, encoded)?;
            Ok(part.end)
        })
    }

    /// Answers the rest of a table, as a column for each of [`result_names`](Self::result_names).
    pub fn collect(&mut self, reader: Reader) -> Result<Vec<Vec<f64>>, Error> {
        let rows = self.begin(&reader)?.min((1 << 30) / self.result_names.len() as u64) as usize;
        let mut columns = Vec::from_iter(self.result_names.iter().map(|_| vec![0.0; rows]));
        let mut done = 0;
        let row_bytes = 16 * self.result_names.len() + 12 * self.header.len();
        drain(self.source(reader, |_| false, row_bytes)?, |rows| {
            self.infer_rows(rows)?;
            let step = block_rows(row_bytes);
            for first in (0..rows.len).step_by(step) {
                let part = first..rows.len.min(first + step);
                let mut ends = Vec::with_capacity(columns.len());
                for column in &mut columns {
                    // The room for the rows that were expected is there already.
                    column.resize(column.len().max(done + part.len()), 0.0);
                    ends.push(&mut column[done..][..part.len()]);
                }
                done += part.len();
                self.write_results(part, &mut ends);
            }
            Ok::<_, Error>(())
        })?;
        for column in &mut columns {
            column.truncate(done);
        }
        Ok(columns)
    }

    /// Gives about how many rows the table has.
    pub(super) fn begin(&mut self, reader: &Reader) -> Result<u64, Error> {
        if reader.header() != self.header {
            return Err(Error::OtherHeader);
        }
        let rows = reader.estimated_rows().unwrap_or(0);
        self.expect(self.expected.max(rows));
        Ok(rows)
    }

    pub(super) fn source(
        &self,
        reader: Reader,
        kept: impl Fn(Role) -> bool,
        row_bytes: usize,
    ) -> Result<Source, Error> {
        let series = self.series.clone();
        let mut source =
            Source::new(reader, &self.net, &self.roles, kept, self.keep_going, row_bytes, series)?;
        if self.series.is_none() {
            source.accept_sets(&self.roles);
        }
        Ok(source)
    }
}
