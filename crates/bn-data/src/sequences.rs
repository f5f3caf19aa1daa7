//! Tells where the sequences of a table of steps begin.

use std::hash::BuildHasher;
use std::ops::RangeInclusive;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use crate::ReadError;
use crate::design::find_column;

/// Follows the column that names each row's sequence. The rows of a sequence must stand together.
#[derive(Clone, Debug)]
pub struct Sequences {
    column: usize,
    heading: String,
    current: Option<String>,
    /// The names so far that are rising whole numbers. Counting from 1 takes a single run.
    runs: Vec<RangeInclusive<u64>>,
    /// Hashes of the other names, which take less room than the names.
    others: HashSet<u64>,
}

impl Sequences {
    /// Finds the column with this `heading`, or else the only one that differs in letter case.
    pub fn new(header: &[String], heading: &str) -> Result<Self, ReadError> {
        let Some(column) = find_column(header, heading) else {
            return Err(ReadError::NoSequenceColumn(heading.into()));
        };
        Ok(Self {
            column,
            heading: header[column].clone(),
            current: None,
            runs: Vec::new(),
            others: HashSet::default(),
        })
    }

    /// The column's place in the header.
    pub fn column(&self) -> usize {
        self.column
    }

    /// Whether the next row, which has `name` in the column, begins a sequence. A row that
    /// `is_blank` in every other column needs no name, and is a step of the sequence above it.
    #[inline]
    pub fn begins(
        &mut self,
        name: &str,
        line: u64,
        is_blank: impl FnOnce() -> bool,
    ) -> Result<bool, ReadError> {
        if self.current.as_deref() == Some(name) {
            return Ok(false);
        } else if name.is_empty() {
            if is_blank() {
                return Ok(false);
            }
            return Err(ReadError::NoSequence { line, heading: self.heading.clone() });
        } else if !self.remember(name) {
            let heading = self.heading.clone();
            return Err(ReadError::ScatteredSequence { line, heading, name: name.into() });
        }
        name.clone_into(self.current.get_or_insert_default());
        Ok(true)
    }

    /// Says whether the name is new.
    fn remember(&mut self, name: &str) -> bool {
        // `01` and `+1` are other names than `1`.
        let is_plain = name == "0" || !name.starts_with(['0', '+']);
        if is_plain && let Ok(number) = name.parse::<u64>() {
            let at = self.runs.partition_point(|run| *run.end() < number);
            if at == self.runs.len() {
                match self.runs.last_mut() {
                    Some(run) if run.end() + 1 == number => *run = *run.start()..=number,
                    _ => self.runs.push(number..=number),
                }
                return true;
            } else if self.runs[at].contains(&number) {
                return false;
            }
        }
        self.others.insert(FixedState::default().hash_one(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rows that begin a sequence, or the line of the fault.
    fn starts(names: &str) -> Result<Vec<u64>, u64> {
        let mut sequences = Sequences::new(&["Unit".into()], "unit").unwrap();
        let mut starts = Vec::new();
        for (name, line) in names.split(',').zip(0..) {
            if sequences.begins(name, line, || line == 1).map_err(|_| line)? {
                starts.push(line);
            }
        }
        Ok(starts)
    }

    #[test]
    fn a_name_may_come_in_any_order_but_only_once() {
        assert_eq!(starts("1,1,2,5,3,01,a,a,4"), Ok(vec![0, 2, 3, 4, 5, 6, 8]));
        assert_eq!(starts("1,2,3,2"), Err(3));
        assert_eq!(starts("5,3,6,3"), Err(3));
        assert_eq!(starts("a,b,a"), Err(2));
    }

    #[test]
    fn only_a_blank_row_may_lack_a_name() {
        assert_eq!(starts("a,,a,b"), Ok(vec![0, 3]));
        assert_eq!(starts("a,a,,b"), Err(2));
    }
}
