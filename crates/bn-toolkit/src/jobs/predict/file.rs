//! From file to file: one block is read while another is answered and a third is written.

use std::collections::BTreeMap;
use std::io::Write;

use bn_data::write::{Encoded, Encoder};
use bn_data::{Block, Chunk, Decoder, Design, ReadError, Reader, Texts, Totals, Unknown, Want};
use bn_net::{Cases, Model};
use rayon::prelude::*;

use super::rows::Rows;
use super::series::Series;
use super::{Error, Role, Summary};
use crate::jobs::stream::{Progress, block_rows, pump};

/// How many pieces of a block can be decoded at once.
const PIECES: usize = 8;

/// Each column of each piece has a cost of its own, so the few rows of a very wide block stay together.
const FEWEST_PIECE_ROWS: usize = 32;

/// Writes what `answer` makes of each block of rows. It is given the first row that is yet to be
/// written, and says where it stopped, so that a long sequence can go out in parts.
pub(super) fn transform(
    mut source: Source,
    mut encoder: Encoder,
    out: &mut dyn Write,
    mut progress: impl FnMut(Progress),
    mut answer: impl FnMut(&Rows, usize, &mut Encoder, &mut Encoded) -> Result<usize, Error> + Send,
) -> Result<(), Error> {
    let mut current = Rows::default();
    let mut rows = 0;
    source.read(&mut current)?;
    if source.is_live() {
        // The next block may be long in coming, so nothing is done beside the wait for it.
        let mut encoded = Encoded::default();
        while current.len > 0 {
            let mut done = 0;
            while done < current.len {
                done = answer(&current, done, &mut encoder, &mut encoded)?;
                encoded.write_to(out)?;
            }
            out.flush()?;
            rows += current.len as u64;
            progress(Progress { rows, fraction: None });
            source.read(&mut current)?;
        }
        return Ok(encoder.finish(out)?);
    }
    let mut next = Rows::default();
    let mut done = 0;
    pump(out, progress, |encoded| {
        if current.len == 0 {
            return Ok::<_, Error>(None);
        }
        let fraction = source.reader.progress();
        let (read, answered) = rayon::join(
            || if done == 0 { source.read(&mut next) } else { Ok(()) },
            || answer(&current, done, &mut encoder, encoded),
        );
        let end = answered?;
        read?;
        rows += (end - done) as u64;
        done = end;
        if done == current.len {
            std::mem::swap(&mut current, &mut next);
            done = 0;
        }
        Ok(Some(Progress { rows, fraction }))
    })?;
    Ok(encoder.finish(out)?)
}

/// Visits each block's findings, and the rows of it that begin a sequence. An unknown state is refused, and so is a row of totals.
pub(crate) fn for_each_block<E: From<Error>>(
    reader: Reader,
    net: impl Into<Model>,
    roles: &[Role],
    series: Option<Series>,
    mut visit: impl FnMut(&Cases<'_>, &[usize]) -> Result<(), E>,
) -> Result<(), E> {
    let net = &net.into();
    let source = Source::new(reader, net, roles, |_| false, false, 16 * roles.len(), series)?;
    let design = source.design.clone();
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
        if design.weights_column().is_some() {
            cases = cases.with_weights(&rows.weights);
        }
        for (variable, is_forced) in forced(&design, roles, rows).map_err(Error::from)? {
            cases = cases.with_forced(variable, is_forced);
        }
        visit(&cases, &rows.starts)
    })?;
    Ok(totals.refuse().map_err(Error::from)?)
}

/// By variable that some experiment among the `rows` forced: whether each row did.
fn forced(
    design: &Design,
    roles: &[Role],
    rows: &Rows,
) -> Result<BTreeMap<usize, Vec<bool>>, ReadError> {
    let mut forced = BTreeMap::new();
    let Some(column) = design.intervened_column() else { return Ok(forced) };
    for (row, (cell, &line)) in rows.texts[column].iter().zip(&rows.lines).enumerate() {
        for variable in design.forced(cell, line)?.into_iter().filter_map(|at| roles[at].variable())
        {
            forced.entry(variable).or_insert_with(|| vec![false; rows.len])[row] = true;
        }
    }
    Ok(forced)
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
    design: Design,
    pieces: Vec<(Chunk, Block)>,
    piece_rows: usize,
    net: Model,
    /// Each column of vectors, with its variable.
    vectors: Vec<(usize, usize)>,
    keep_going: bool,
    series: Option<Series>,
    /// Where sequences are wanted whole: the last block, and how much of it has been handed out.
    held: Rows,
    handed_out: usize,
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
        series: Option<Series>,
    ) -> Result<Self, Error> {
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
            Role::Evidence(v) | Role::Forced(v) if net.dimension(v) > 1 => Some((column, v)),
            _ => None,
        };
        let rows = block_rows(row_bytes);
        // A second piece would keep the first one waiting for a live table's writer.
        let pieces = if reader.is_live() { 1 } else { (rows / FEWEST_PIECE_ROWS).clamp(1, PIECES) };
        let mut wants = Vec::from_iter(roles.iter().map(want));
        if let Some(column) = series.as_ref().and_then(Series::column) {
            wants[column] = Want::Text;
        }
        let design = reader.design()?;
        for column in design.columns() {
            if roles[column] != Role::Other {
                return Err(ReadError::TwoUses(reader.header()[column].clone()).into());
            }
            wants[column] = Want::Text;
        }
        let mut decoder = reader.decoder(wants);
        for (column, role) in roles.iter().enumerate() {
            if let Some(intervals) = role.variable().and_then(|variable| net.intervals(variable)) {
                decoder.select_by_number(column, &intervals.steps());
            }
        }
        Ok(Self {
            decoder,
            design,
            reader,
            pieces: vec![Default::default(); pieces],
            net: net.clone(),
            vectors: roles.iter().enumerate().filter_map(vector).collect(),
            keep_going,
            piece_rows: rows / pieces,
            series,
            held: Rows::default(),
            handed_out: 0,
        })
    }

    /// Lets a finding be a set of states, as in `a|b`.
    pub(super) fn accept_sets(&mut self, roles: &[Role]) {
        for (column, role) in roles.iter().enumerate() {
            if matches!(role, Role::Evidence(_)) {
                self.decoder.accept_sets(column);
            }
        }
    }

    fn is_live(&self) -> bool {
        self.reader.is_live()
    }

    fn read(&mut self, rows: &mut Rows) -> Result<(), ReadError> {
        if self.series.as_ref().is_some_and(|series| series.is_whole) {
            self.read_sequences(rows)
        } else {
            self.read_block(rows)
        }
    }

    /// Reads on until a sequence begins, and keeps that one for the next time.
    fn read_sequences(&mut self, rows: &mut Rows) -> Result<(), ReadError> {
        rows.clear();
        let mut held = std::mem::take(&mut self.held);
        loop {
            if self.handed_out == held.len {
                self.read_block(&mut held)?;
                self.handed_out = 0;
                if held.len == 0 {
                    return Ok(());
                }
            }
            let leaves_rows = |&start: &usize| rows.len > 0 || start > self.handed_out;
            let last_start = held.starts.last().copied().filter(leaves_rows);
            let end = last_start.unwrap_or(held.len);
            rows.append(&held, self.handed_out..end);
            self.handed_out = end;
            if last_start.is_some() {
                self.held = held;
                return Ok(());
            }
        }
    }

    fn read_block(&mut self, rows: &mut Rows) -> Result<(), ReadError> {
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
        rows.sets.clear();
        rows.first_unknown = blocks().find_map(|block| block.unknown().first().cloned());
        for block in blocks() {
            rows.skipped.extend(block.unknown().iter().map(|cell| rows.len + cell.row));
            for set in block.sets() {
                rows.sets.push(bn_data::StateSet { row: rows.len + set.row, ..set.clone() });
            }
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
        rows.weights.clear();
        if let Some(column) = self.design.weights_column() {
            for (cell, &line) in rows.texts[column].iter().zip(&rows.lines) {
                rows.weights.push(self.design.weight(cell, line)?);
            }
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
        self.series.as_mut().map_or(Ok(()), |series| series.mark(rows))
    }
}
