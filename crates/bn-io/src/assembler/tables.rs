//! From a [`Draft`] to a variable's distribution.

use bn_net::{Cpd, Deterministic, NoisyMax, TableError};

use super::draft::child_fastest;
use super::{Assembler, Draft, Part, order_matters, reverse_parents};
use crate::rows::{error_kind, is_placeholder, uniform, uniform_size};
use crate::{Error, ErrorKind, Need, NoteKind};

impl<'a> Assembler<'a> {
    /// Starts the table of `child` in `draft`.
    pub(crate) fn begin(
        &mut self,
        draft: &mut Draft<'a>,
        child: &'a str,
        parents: &[&'a str],
    ) -> Result<(), Error> {
        draft.child = self.variable(child, child)?;
        self.find_all(parents, &mut draft.parents)?;
        self.begin_at(draft, child)
    }

    /// Puts the variables with these names into `variables`.
    pub(crate) fn find_all(
        &self,
        names: &[&'a str],
        variables: &mut Vec<usize>,
    ) -> Result<(), Error> {
        variables.clear();
        for name in names {
            variables.push(self.variable(name, name)?);
        }
        Ok(())
    }

    /// Starts the table of the declared child and parents that `draft` already holds.
    pub(crate) fn begin_at(&mut self, draft: &mut Draft<'a>, at: &'a str) -> Result<(), Error> {
        if self.builder.has_continuous() {
            if self.builder.is_continuous(draft.child) {
                return self.begin_gaussian(draft, at);
            }
            if let Some(&parent) = draft.parents.iter().find(|&&p| self.builder.is_continuous(p)) {
                let variable = self.builder.name(draft.child).into();
                let parent = self.builder.name(parent).into();
                return Err(self
                    .source
                    .error(at, bn_net::Error::ContinuousParent { variable, parent }));
            }
        }
        draft.states = self.builder.states(draft.child).len();
        draft.parent_states.clear();
        draft.parent_states.extend(draft.parents.iter().map(|&p| self.builder.states(p).len()));
        draft.numbers.clear();
        draft.parts.clear();
        let size = uniform_size(self.rules.need, draft.states, &draft.parent_states)
            .filter(|&size| size <= self.options.max_entries - self.entries)
            .ok_or_else(|| self.too_large(draft, at))?;
        self.entries += size;
        draft.size = if self.rules.need == Need::Graph { 0 } else { size };
        self.places[draft.child] = at;
        Ok(())
    }

    /// Says what the numbers appended since the last call are.
    #[inline]
    pub(crate) fn add(
        &mut self,
        draft: &mut Draft<'a>,
        part: Part,
        at: &'a str,
    ) -> Result<(), Error> {
        let is_whole = |part| !matches!(part, Part::Row(_) | Part::Default);
        let mixed = draft.parts.first().is_some_and(|first| is_whole(first.0) || is_whole(part));
        let expected = if is_whole(part) { draft.size } else { draft.states };
        if mixed {
            let name = &self.builder.names()[draft.child];
            let message = format!("`{name}` has a whole `table` and other probabilities besides");
            return Err(self.source.error(at, message));
        }
        let found = draft.numbers.len() - draft.parts.len() * draft.states;
        if self.rules.need != Need::Probabilities {
            let start = draft.numbers.len() - found;
            let says_nothing = is_placeholder(&draft.numbers[start..]);
            self.has_numbers |= !says_nothing;
            if self.rules.need == Need::Graph || (says_nothing && found != expected) {
                draft.numbers.truncate(start);
                return Ok(());
            }
        }
        if found != expected {
            let what = self.describe(draft, part);
            let message = format!("{what} needs {expected} probabilities, but has {found}");
            let kind = if found == 0 { ErrorKind::NoNumbers } else { ErrorKind::Invalid };
            return Err(self.source.error(at, message).of_kind(kind));
        }
        draft.parts.push((part, at));
        Ok(())
    }

    /// Checks the table in `draft` and gives it to its variable.
    pub(crate) fn end(&mut self, draft: &Draft<'a>) -> Result<(), Error> {
        if draft.parts.is_empty() {
            return self.end_without_numbers(draft, "has no probabilities");
        }
        let values = self.arrange(draft)?;
        if draft.looks_transposed(&values) {
            return Err(self.transposed(draft));
        }
        let name = &self.builder.names()[draft.child];
        match self.rules.table(name, draft.states, &draft.parent_states, values) {
            Ok(table) => self.define(draft, table.into()),
            Err(fault) => Err(self.table_error(draft, fault)),
        }
    }

    /// Ends a table that the file does not give. `lack` follows the child's name in the refusal.
    pub(crate) fn end_without_numbers(
        &mut self,
        draft: &Draft<'a>,
        lack: &str,
    ) -> Result<(), Error> {
        if self.rules.need == Need::Probabilities {
            let message = format!("`{}` {lack}", &self.builder.names()[draft.child]);
            let error = self.source.error(self.places[draft.child], message);
            return Err(error.of_kind(ErrorKind::NoNumbers));
        }
        self.end_with_stand_in(draft)
    }

    /// Gives the child in `draft` a distribution that says nothing.
    pub(super) fn end_with_stand_in(&mut self, draft: &Draft<'a>) -> Result<(), Error> {
        if self.builder.is_continuous(draft.child) {
            return self.end_standard_normal(draft);
        }
        self.end_uniform(draft, NoteKind::Placeholder)
    }

    /// Makes the child in `draft` uniform, with a note unless only the graph is needed.
    pub(crate) fn end_uniform(&mut self, draft: &Draft<'a>, note: NoteKind) -> Result<(), Error> {
        if self.rules.need != Need::Graph {
            self.note(note, draft.child);
        }
        let cpd = uniform(self.rules.need, draft.states, &draft.parent_states)
            .map_err(|fault| self.table_error(draft, fault))?;
        self.define(draft, cpd)
    }

    /// Makes the child in `draft` a function of its parents, with a state for each row.
    pub(crate) fn end_function(
        &mut self,
        draft: &Draft<'a>,
        outcomes: Vec<usize>,
        at: &'a str,
    ) -> Result<(), Error> {
        match Deterministic::new(draft.states, &draft.parent_states, outcomes) {
            Ok(function) => self.define(draft, function.into()),
            Err(fault) => {
                let variable = self.builder.names()[draft.child].to_owned();
                Err(self.source.error(at, bn_net::Error::Table { variable, fault }))
            }
        }
    }

    /// Gives the child in `draft` a gate. That needs no `begin`, because no table is made.
    pub(crate) fn end_gate(&mut self, draft: &Draft<'a>, gate: NoisyMax) -> Result<(), Error> {
        let (at, limit) = (self.places[draft.child], self.options.max_entries);
        self.entries += gate.causes().map(<[f64]>::len).sum::<usize>() + gate.leak().len();
        if self.entries > limit {
            let message = format!("this gate takes the network past the limit of {limit} entries");
            return Err(self.source.error(at, message).of_kind(ErrorKind::TooLarge));
        }
        self.define(draft, gate.into())
    }

    /// Gives the child in `draft` the distribution of `owner`. That needs no `begin`.
    pub(crate) fn end_tied(&mut self, draft: &Draft<'a>, owner: usize) -> Result<(), Error> {
        self.parents[draft.child] = Some(draft.parents.clone());
        let tied = self.builder.tie(draft.child, &draft.parents, owner);
        tied.map_err(|fault| self.source.error(self.places[draft.child], fault))
    }

    pub(super) fn define(&mut self, draft: &Draft<'a>, cpd: Cpd) -> Result<(), Error> {
        self.parents[draft.child] = Some(draft.parents.clone());
        let defined = self.builder.cpd(draft.child, &draft.parents, cpd);
        defined.map_err(|fault| self.source.error(self.places[draft.child], fault))
    }

    /// Refuses rows whose meaning depends on an order of the parents that is in doubt.
    pub(crate) fn check_order<T: Copy + PartialEq>(
        &self,
        draft: &Draft<'a>,
        items: &[T],
        width: usize,
    ) -> Result<(), Error> {
        match &self.order_doubt {
            Some(doubt) if order_matters(items, width, &draft.parent_states) => Err(doubt.clone()),
            _ => Ok(()),
        }
    }

    /// The draft's numbers in the order of a [`Table`].
    fn arrange(&self, draft: &Draft<'a>) -> Result<Vec<f64>, Error> {
        let Draft { numbers, parts, states, size, .. } = draft;
        let rows = size / states;
        match parts[..] {
            [(Part::ChildFastest, _)] => return Ok(numbers.clone()),
            [(Part::ParentsReversed, _)] => {
                return Ok(reverse_parents(numbers, *states, &draft.parent_states));
            }
            [(Part::ChildSlowest, _)] => return Ok(child_fastest(numbers, rows)),
            [(Part::EitherOrder, _)] => {
                // NaN equals nothing, so a table of such placeholders would seem to depend on the order.
                if !is_placeholder(numbers) {
                    self.check_order(draft, numbers, *states)?;
                }
                return Ok(numbers.clone());
            }
            _ => {}
        }
        let mut defaults = (0..parts.len()).filter(|&i| parts[i].0 == Part::Default);
        let default = defaults.next();
        let needs_every_row = default.is_none() && self.rules.need == Need::Probabilities;
        if defaults.next().is_some() || (needs_every_row && parts.len() != rows) {
            return Err(self.uneven_rows(draft));
        }
        const ABSENT: usize = usize::MAX;
        let mut part_of_row = vec![ABSENT; rows];
        for (index, &(part, _)) in parts.iter().enumerate() {
            if let Part::Row(row) = part
                && std::mem::replace(&mut part_of_row[row], index) != ABSENT
            {
                return Err(self.uneven_rows(draft));
            }
        }
        let mut values = Vec::with_capacity(*size);
        for index in part_of_row {
            let given = if index == ABSENT { default } else { Some(index) };
            match given {
                Some(index) => values.extend_from_slice(&numbers[index * states..][..*states]),
                None => values.resize(values.len() + states, f64::NAN),
            }
        }
        Ok(values)
    }

    #[cold]
    fn table_error(&self, draft: &Draft<'a>, fault: TableError) -> Error {
        let head = self.places[draft.child];
        let TableError::Row { row, fault } = fault else {
            let variable = self.builder.names()[draft.child].to_owned();
            return self.source.error(head, bn_net::Error::Table { variable, fault });
        };
        let holds_row = |part| !matches!(part, Part::Row(other) if other != row);
        let holder = draft.parts.iter().filter(|(part, _)| holds_row(*part)).min();
        let place = holder.map_or(head, |&(_, place)| place);
        let message = format!("{} {fault}", self.describe(draft, Part::Row(row)));
        self.source.error(place, message).of_kind(error_kind(fault))
    }

    #[cold]
    fn transposed(&self, draft: &Draft<'a>) -> Error {
        let (part, at) = draft.parts[0];
        let name = &self.builder.names()[draft.child];
        let message = if part == Part::ChildSlowest {
            format!(
                "the table of `{name}` looks typed row by row, but this format's order has all the \
                 probabilities of its first state first; transpose it, or label each row with its \
                 parents' states"
            )
        } else {
            format!(
                "the table of `{name}` looks transposed: this format's order is row by row, with \
                 a distribution for each combination of the parents' states"
            )
        };
        self.source.error(at, message)
    }

    /// Names a row that is repeated, or else the first that is missing.
    #[cold]
    fn uneven_rows(&self, draft: &Draft<'a>) -> Error {
        let mut parts = draft.parts.clone();
        parts.sort_by_key(|&(part, _)| part);
        if let Some(pair) = parts.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let (part, at) = pair[1];
            return self.source.error(at, format!("{} is given twice", self.describe(draft, part)));
        }
        let row = (0..parts.len()).find(|&row| parts[row].0 != Part::Row(row));
        let what = self.describe(draft, Part::Row(row.unwrap_or(parts.len())));
        let (given, rows) = (parts.len(), draft.size / draft.states);
        let message = format!("{what} is missing: the table has {given} of its {rows} rows");
        self.source.error(self.places[draft.child], message)
    }

    #[cold]
    fn too_large(&self, draft: &Draft<'a>, at: &'a str) -> Error {
        let child = &self.builder.names()[draft.child];
        let size = draft.parent_states.iter().fold(draft.states as f64, |n, &k| n * k as f64);
        let size = if size < 1e15 { size.to_string() } else { "over 10^15".to_owned() };
        let message = format!(
            "the table of `{child}` has {size} entries, which takes the network past the limit of {}",
            self.options.max_entries
        );
        self.source.error(at, message).of_kind(ErrorKind::TooLarge)
    }

    #[cold]
    fn describe(&self, draft: &Draft<'a>, part: Part) -> String {
        let Draft { child, parents, .. } = draft;
        match part {
            Part::Row(row) => format!("the row {}", self.builder.row_label(*child, parents, row)),
            Part::Default => format!("the default row of `{}`", &self.builder.names()[*child]),
            _ => format!("the table of `{}`", &self.builder.names()[*child]),
        }
    }
}
