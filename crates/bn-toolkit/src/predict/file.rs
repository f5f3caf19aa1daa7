//! From file to file: one block is read while another is answered and a third is written.

use std::io::Write;

use bn_data::write::{Cells, Encoded, Encoder, Field, FieldKind, Format};
use bn_data::{Block, Chunk, Decoder, ReadError, Reader, Texts, Unknown, Want};
use rayon::prelude::*;

use super::{Error, Predictor, Role};
use crate::stream::{Progress, block_rows, pump};

/// How many pieces of a block can be decoded at once.
const PIECES: usize = 8;

impl Predictor {
    /// Answers the rest of a table in flat memory, and writes the kept columns and the results.
    ///
    /// The bytes written are the same for any number of threads.
    pub fn stream(
        &mut self,
        mut reader: Reader,
        format: Format,
        out: &mut dyn Write,
        progress: impl FnMut(Progress),
    ) -> Result<(), Error> {
        if reader.header() != self.header {
            return Err(Error::OtherHeader);
        }
        self.expect(reader.estimated_rows().unwrap_or(0));
        let mut encoder = Encoder::new(format, self.fields())?;
        // A number is held twice as a float and twice as text, and a cell as text and as codes.
        let rows = block_rows(56 * self.result_names.len() + 16 * self.header.len());
        let mut source = Source {
            decoder: reader.decoder(self.roles.iter().map(|&role| self.want(role)).collect()),
            reader,
            pieces: vec![Default::default(); PIECES.min(rows)],
            piece_rows: rows / PIECES.min(rows),
        };
        let (mut current, mut next) = (Rows::default(), Rows::default());
        source.read(&mut current)?;
        pump(out, progress, |encoded| {
            if current.len == 0 {
                return Ok::<_, Error>(None);
            }
            let fraction = source.reader.progress();
            let (read, answered) = rayon::join(
                || source.read(&mut next),
                || self.answer(&current, &mut encoder, encoded),
            );
            answered?;
            read?;
            std::mem::swap(&mut current, &mut next);
            Ok(Some(Progress { rows: self.summary.rows, fraction }))
        })?;
        Ok(encoder.finish(out)?)
    }

    fn want(&self, role: Role) -> Want {
        let states = |variable| self.net.states(variable).iter().map(Into::into).collect();
        match role {
            Role::Evidence(variable) => Want::Codes(states(variable)),
            Role::Truth(variable) => Want::CodesAndText(states(variable)),
            Role::Other => Want::Text,
        }
    }

    fn kept(&self) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(|&column| self.roles[column].is_kept())
    }

    fn fields(&self) -> Vec<Field> {
        let kept = self.kept().map(|column| (&self.header[column], FieldKind::Text));
        let results = self.result_names.iter().map(|name| (name, FieldKind::Floats));
        kept.chain(results).map(|(name, kind)| Field { name: name.clone(), kind }).collect()
    }

    fn answer(
        &mut self,
        rows: &Rows,
        encoder: &mut Encoder,
        out: &mut Encoded,
    ) -> Result<(), Error> {
        if let Some(cell) = &rows.first_unknown {
            if !self.keep_going {
                return Err(self.refusal(cell));
            }
            self.summary.first_unknown.get_or_insert_with(|| cell.clone());
        }
        self.predict(rows.len, &rows.codes, &rows.skipped)?;
        let texts = self.kept().map(|column| &rows.texts[column]);
        let cells = texts.map(Cells::Text).chain(self.answers.columns().map(Cells::Floats));
        Ok(encoder.encode(rows.len, &cells.collect::<Vec<_>>(), out)?)
    }

    /// Adds what the network can say: the nearest state, and the valid ones.
    fn refusal(&self, cell: &Unknown) -> Error {
        let Unknown { line, column, name, value, .. } = cell.clone();
        match self.roles[column].variable().map(|variable| self.net.state(variable, &value)) {
            Some(Err(cause)) => Error::UnknownState { line, column, name, cause: cause.into() },
            _ => ReadError::UnknownState(cell.clone()).into(),
        }
    }
}

struct Source {
    reader: Reader,
    decoder: Decoder,
    pieces: Vec<(Chunk, Block)>,
    piece_rows: usize,
}

/// A block's pieces, joined. A column is empty in the form that was not wanted.
#[derive(Default)]
struct Rows {
    len: usize,
    codes: Vec<Vec<u32>>,
    texts: Vec<Texts>,
    skipped: Vec<usize>,
    first_unknown: Option<Unknown>,
}

impl Source {
    fn read(&mut self, rows: &mut Rows) -> Result<(), ReadError> {
        let mut count = 0;
        while let Some((chunk, _)) = self.pieces.get_mut(count)
            && self.reader.read_chunk(chunk, self.piece_rows)?
        {
            count += 1;
        }
        let pieces = &mut self.pieces[..count];
        let decoded = pieces.par_iter_mut().map(|(chunk, block)| self.decoder.decode(chunk, block));
        // Collected in order, so that the fault reported does not depend on the threads.
        decoded.collect::<Vec<_>>().into_iter().collect::<Result<(), _>>()?;

        let blocks = || pieces.iter().map(|(_, block)| block);
        rows.len = 0;
        rows.skipped.clear();
        rows.first_unknown = blocks().find_map(|block| block.unknown().first().cloned());
        for block in blocks() {
            rows.skipped.extend(block.unknown().iter().map(|cell| rows.len + cell.row));
            rows.len += block.rows();
        }
        rows.codes.resize_with(self.reader.header().len(), Vec::new);
        rows.texts.resize_with(self.reader.header().len(), Texts::default);
        let columns = rows.codes.par_iter_mut().zip(&mut rows.texts).enumerate();
        columns.for_each(|(column, (codes, texts))| {
            codes.clear();
            texts.clear();
            for block in blocks() {
                codes.extend_from_slice(block.codes(column));
                texts.append(block.texts(column));
            }
        });
        Ok(())
    }
}
