//! What is special about a table whose rows are steps in time.

use bn_data::{ReadError, Sequences};
use bn_net::{Cases, Model};

use super::rows::Rows;
use super::{Error, Options, Role};

/// How the steps of a table are read.
#[derive(Clone)]
pub(crate) struct Series {
    /// Without it, the table is one sequence.
    sequences: Option<Sequences>,
    /// Whether each block must hold whole sequences.
    pub(super) is_whole: bool,
    has_begun: bool,
}

impl Series {
    /// The column named `sequence` tells the sequences apart.
    pub(crate) fn new(
        header: &[String],
        roles: &[Role],
        sequence: Option<&str>,
        is_whole: bool,
    ) -> Result<Self, Error> {
        let sequences = sequence.map(|heading| Sequences::new(header, heading)).transpose()?;
        let series = Self { sequences, is_whole, has_begun: false };
        match series.column() {
            Some(at) if roles[at] != Role::Other => {
                Err(Error::SequenceVariable(header[at].clone()))
            }
            _ => Ok(series),
        }
    }

    /// `None` if the model's rows are independent cases, in which case the options about time are refused.
    pub(super) fn of(
        model: &Model,
        header: &[String],
        roles: &[Role],
        options: &Options,
        is_whole: bool,
    ) -> Result<Option<Self>, Error> {
        if model.dynamic().is_some() {
            return Self::new(header, roles, options.sequence.as_deref(), is_whole).map(Some);
        }
        options.refuse_time(model)?;
        Ok(None)
    }

    /// The column that names the sequences.
    pub(super) fn column(&self) -> Option<usize> {
        self.sequences.as_ref().map(Sequences::column)
    }

    /// Finds the rows of the next block that begin a sequence.
    pub(super) fn mark(&mut self, rows: &mut Rows) -> Result<(), ReadError> {
        let mut starts = Vec::new();
        if let Some(sequences) = &mut self.sequences {
            for (row, name) in rows.texts[sequences.column()].iter().enumerate() {
                if sequences.begins(name, rows.lines[row], || is_blank(rows, row))? {
                    starts.push(row);
                }
            }
        }
        if !self.has_begun && rows.len > 0 && starts.first() != Some(&0) {
            starts.insert(0, 0);
        }
        self.has_begun = true;
        rows.starts = starts;
        Ok(())
    }
}

/// Whether a row has no finding.
fn is_blank(rows: &Rows, row: usize) -> bool {
    let has_state = |codes: &Vec<u32>| codes.get(row).is_some_and(|&code| code != Cases::BLANK);
    let has_value = |values: &Vec<f64>| {
        values.get(row * (values.len() / rows.len)).is_some_and(|value| !value.is_nan())
    };
    !rows.codes.iter().any(has_state) && !rows.values.iter().any(has_value)
}

/// The rows of each sequence in a block. The first may have begun in an earlier block.
pub(super) fn spans(starts: &[usize], rows: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let firsts = [0].into_iter().chain(starts.iter().copied());
    let ends = starts.iter().copied().chain([rows]);
    firsts.zip(ends).map(|(first, end)| first..end).filter(|span| !span.is_empty())
}
