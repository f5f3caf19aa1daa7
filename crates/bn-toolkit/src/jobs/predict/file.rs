//! From file to file: one block is read while another is answered and a third is written.

use std::io::Write;

use bn_data::write::{Encoded, Encoder};
use bn_data::{Block, Chunk, Decoder, ReadError, Reader, Texts, Totals, Unknown, Want};
use bn_net::{Cases, Model, Variables};
use rayon::prelude::*;

use super::findings::Findings;
use super::{Error, Role, Summary};
use crate::jobs::stream::{Progress, block_rows, pump};

/// How many pieces of a block can be decoded at once.
const PIECES: usize = 8;

/// Each column of each piece has a cost of its own, so the few rows of a very wide block stay together.
const FEWEST_PIECE_ROWS: usize = 32;

/// Writes what `answer` makes of each block of rows.
pub(super) fn transform(
    mut source: Source,
    mut encoder: Encoder,
    out: &mut dyn Write,
    progress: impl FnMut(Progress),
    mut answer: impl FnMut(&Rows, &mut Encoder, &mut Encoded) -> Result<(), Error> + Send,
) -> Result<(), Error> {
    let (mut current, mut next, mut rows) = (Rows::default(), Rows::default(), 0);
    source.read(&mut current)?;
    pump(out, progress, |encoded| {
        if current.len == 0 {
            return Ok::<_, Error>(None);
        }
        let fraction = source.reader.progress();
        let (read, answered) =
            rayon::join(|| source.read(&mut next), || answer(&current, &mut encoder, encoded));
        answered?;
        read?;
        rows += current.len as u64;
        std::mem::swap(&mut current, &mut next);
        Ok(Some(Progress { rows, fraction }))
    })?;
    Ok(encoder.finish(out)?)
}

/// Visits each block's findings. An unknown state is refused, and so is a row of totals.
pub(crate) fn for_each_block<E: From<Error>>(
    reader: Reader,
    net: impl Into<Model>,
    roles: &[Role],
    mut visit: impl FnMut(&Cases<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let net = &net.into();
    let source = Source::new(reader, net, roles, |_| false, false, 16 * roles.len());
    let mut totals = Totals::default();
    drain(source, |rows| {
        rows.check(net, roles, false, &mut Summary::default())?;
        for (column, values) in rows.values.iter().enumerate() {
            if roles[column].variable().is_some_and(|v| net.dimension(v) == 1) {
                totals.add(column, values, &rows.lines);
            }
        }
        let mut cases = Cases::new(rows.len);
        for (column, v) in roles.iter().enumerate().filter_map(|(i, r)| Some((i, r.variable()?))) {
            if net.is_discrete(v) {
                cases = cases.with_column(v, &rows.codes[column]);
            } else {
                cases = cases.with_values(v, &rows.values[column]);
            }
        }
        visit(&cases)
    })?;
    Ok(totals.refuse().map_err(Error::from)?)
}

/// Visits each block, while the next is read.
pub(super) fn drain<E: From<Error>>(
    mut source: Source,
    mut visit: impl FnMut(&Rows) -> Result<(), E>,
) -> Result<(), E> {
    let (mut current, mut next) = (Rows::default(), Rows::default());
    let mut read = source.read(&mut current);
    loop {
        std::mem::replace(&mut read, Ok(())).map_err(Error::from)?;
        if current.len == 0 {
            return Ok(());
        }
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| read = source.read(&mut next));
            visit(&current)
        })?;
        std::mem::swap(&mut current, &mut next);
    }
}

pub(super) struct Source {
    reader: Reader,
    decoder: Decoder,
    pieces: Vec<(Chunk, Block)>,
    piece_rows: usize,
    net: Model,
    /// Each column of vectors, with its variable.
    vectors: Vec<(usize, usize)>,
    keep_going: bool,
}

/// A block's pieces, joined. A column is empty in the form that was not wanted.
#[derive(Default)]
pub(super) struct Rows {
    pub(super) len: usize,
    lines: Vec<u64>,
    pub(super) codes: Vec<Vec<u32>>,
    pub(super) values: Vec<Vec<f64>>,
    pub(super) texts: Vec<Texts>,
    pub(super) skipped: Vec<usize>,
    first_unknown: Option<Unknown>,
}

impl Rows {
    pub(super) fn findings(&self) -> Findings<'_> {
        Findings::new(self.len, &self.codes, &self.values, &self.skipped)
    }

    /// Refuses the first unknown state or, with `keep_going`, notes it.
    pub(super) fn check(
        &self,
        net: &Variables,
        roles: &[Role],
        keep_going: bool,
        summary: &mut Summary,
    ) -> Result<(), Error> {
        let Some(cell) = &self.first_unknown else { return Ok(()) };
        if keep_going {
            summary.first_unknown.get_or_insert_with(|| cell.clone());
            return Ok(());
        }
        // The network can add the nearest state, and the valid ones.
        let Unknown { line, column, name, value, .. } = cell.clone();
        Err(match roles[column].variable().map(|variable| net.state(variable, &value)) {
            Some(Err(cause)) => Error::UnknownState { line, column, name, cause: cause.into() },
            _ => ReadError::UnknownState(cell.clone()).into(),
        })
    }
}

impl Source {
    /// Decodes the states of the columns that name a variable, and the text of
    /// those that are `kept`. A row takes about `row_bytes` on its way. With `keep_going`, a cell
    /// that is no number is treated like an unknown state.
    pub(super) fn new(
        mut reader: Reader,
        net: &Model,
        roles: &[Role],
        kept: impl Fn(Role) -> bool,
        keep_going: bool,
        row_bytes: usize,
    ) -> Self {
        let states = |variable| net.states(variable).iter().map(Into::into).collect();
        let want = |&role: &Role| match role.variable() {
            Some(variable) if net.dimension(variable) == 1 && !role.is_kept() => {
                if keep_going {
                    Want::NumberAndText
                } else {
                    Want::Number
                }
            }
            Some(variable) if net.is_continuous(variable) => Want::Text,
            Some(variable) if kept(role) => Want::CodesAndText(states(variable)),
            Some(variable) => Want::Codes(states(variable)),
            None if kept(role) => Want::Text,
            None => Want::Skip,
        };
        let vector = |(column, role): (usize, &Role)| match *role {
            Role::Evidence(v) if net.dimension(v) > 1 => Some((column, v)),
            _ => None,
        };
        let rows = block_rows(row_bytes);
        let pieces = (rows / FEWEST_PIECE_ROWS).clamp(1, PIECES);
        let mut decoder = reader.decoder(roles.iter().map(want).collect());
        for (column, role) in roles.iter().enumerate() {
            if let Some(intervals) = role.variable().and_then(|variable| net.intervals(variable)) {
                decoder.select_by_number(column, &intervals.steps());
            }
        }
        Self {
            decoder,
            reader,
            pieces: vec![Default::default(); pieces],
            net: net.clone(),
            vectors: roles.iter().enumerate().filter_map(vector).collect(),
            keep_going,
            piece_rows: rows / pieces,
        }
    }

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
        rows.lines.clear();
        rows.skipped.clear();
        rows.first_unknown = blocks().find_map(|block| block.unknown().first().cloned());
        for block in blocks() {
            rows.skipped.extend(block.unknown().iter().map(|cell| rows.len + cell.row));
            rows.len += block.rows();
            rows.lines.extend_from_slice(block.lines());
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
        rows.values.resize_with(self.reader.header().len(), Vec::new);
        for (column, values) in rows.values.iter_mut().enumerate() {
            values.clear();
            blocks().for_each(|block| values.extend_from_slice(block.numbers(column)));
        }
        for &(column, variable) in &self.vectors {
            let cells = rows.texts[column].iter().zip(blocks().flat_map(Block::lines));
            for (row, (text, &line)) in cells.enumerate() {
                let found = self.net.parse_value(variable, text);
                if found.is_err() && !text.is_empty() {
                    let (name, value) = (self.reader.header()[column].clone(), text.into());
                    if !self.keep_going {
                        return Err(ReadError::NotNumber { line, name, value });
                    }
                    rows.skipped.push(row);
                    if rows.first_unknown.as_ref().is_none_or(|first| line < first.line) {
                        rows.first_unknown = Some(Unknown { row, line, column, name, value });
                    }
                }
                let blank = |_| vec![f64::NAN; self.net.dimension(variable)];
                rows.values[column].extend(found.unwrap_or_else(blank));
            }
        }
        Ok(())
    }
}
