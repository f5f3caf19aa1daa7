//! Puts a network together from the pieces that a reader finds, and gives each fault its place.
//!
//! Every `&'a str` here is a slice of the source. Memory follows what the file holds, not what it
//! claims: a table is allocated only once all of its rows are accounted for.

use bn_net::{Builder, Network, RowFault, Table};

use crate::{Error, ErrorKind, ReadOptions, Source};

pub(crate) struct Assembler<'a> {
    source: &'a Source,
    options: &'a ReadOptions,
    builder: Builder,
    /// Where each variable was last introduced: its declaration, then the head of its table.
    places: Vec<&'a str>,
    entries: usize,
}

/// One table while it is being read. Its buffers serve one table after another.
#[derive(Default)]
pub(crate) struct Draft<'a> {
    pub(crate) child: usize,
    pub(crate) parents: Vec<usize>,
    /// The numbers in the order of the file. A reader appends some, then says what they are.
    pub(crate) numbers: Vec<f64>,
    parent_states: Vec<usize>,
    states: usize,
    size: usize,
    /// What each run of `numbers` is, and where it stands.
    parts: Vec<(Part, &'a str)>,
}

/// What a run of numbers is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    /// The row with this index, the first parent counting slowest.
    Row(usize),
    /// Every row that is not given.
    Default,
    /// The whole table, with the child slowest and the last parent fastest.
    ChildSlowest,
}

impl<'a> Assembler<'a> {
    pub(crate) fn new(source: &'a Source, options: &'a ReadOptions) -> Self {
        Self { source, options, builder: Network::builder(), places: Vec::new(), entries: 0 }
    }

    /// The variables declared so far.
    #[inline]
    pub(crate) fn declared(&self) -> &Builder {
        &self.builder
    }

    pub(crate) fn declare(&mut self, name: &'a str, states: &[&'a str]) -> Result<(), Error> {
        self.source.check_name(name)?;
        states.iter().try_for_each(|state| self.source.check_name(state))?;
        self.builder.declare(name, states).map_err(|fault| {
            let repeated = match &fault {
                bn_net::Error::RepeatedState { state, .. } => states.iter().rfind(|s| *s == state),
                _ => None,
            };
            self.source.error(repeated.unwrap_or(&name), fault)
        })?;
        self.places.push(name);
        Ok(())
    }

    /// Starts the table of `child` in `draft`.
    pub(crate) fn begin(
        &mut self,
        draft: &mut Draft<'a>,
        child: &'a str,
        parents: &[&'a str],
    ) -> Result<(), Error> {
        let find = |name| self.builder.variable(name).map_err(|e| self.source.error(name, e));
        draft.child = find(child)?;
        draft.states = self.builder.states(draft.child).len();
        draft.parents.clear();
        draft.parent_states.clear();
        draft.numbers.clear();
        draft.parts.clear();
        for name in parents {
            let parent = find(name)?;
            draft.parents.push(parent);
            draft.parent_states.push(self.builder.states(parent).len());
        }
        let size = Table::entry_count(draft.states, &draft.parent_states).ok();
        draft.size = size
            .filter(|&size| size <= self.options.max_entries - self.entries)
            .ok_or_else(|| self.too_large(draft, child))?;
        self.entries += draft.size;
        self.places[draft.child] = child;
        Ok(())
    }

    /// Says what the numbers appended since the last call are.
    #[inline]
    pub(crate) fn add(&self, draft: &mut Draft<'a>, part: Part, at: &'a str) -> Result<(), Error> {
        let is_whole = |part| part == Part::ChildSlowest;
        let mixed = draft.parts.first().is_some_and(|first| is_whole(first.0) || is_whole(part));
        let expected = if is_whole(part) { draft.size } else { draft.states };
        if mixed {
            let name = self.places[draft.child];
            let message = format!("`{name}` has a whole `table` and other probabilities besides");
            return Err(self.source.error(at, message));
        }
        let found = draft.numbers.len() - draft.parts.len() * draft.states;
        if found != expected {
            let what = self.describe(draft, part);
            let message = format!("{what} needs {expected} probabilities, but has {found}");
            return Err(self.source.error(at, message));
        }
        draft.parts.push((part, at));
        Ok(())
    }

    /// Checks the table in `draft` and gives it to its variable.
    pub(crate) fn end(&mut self, draft: &Draft<'a>) -> Result<(), Error> {
        let values = self.arrange(draft)?;
        let define = if self.options.normalize { Builder::weights } else { Builder::table };
        define(&mut self.builder, draft.child, &draft.parents, values).map_err(|error| {
            let bn_net::Error::Row { row, fault, .. } = error else {
                return self.source.error(self.places[draft.child], error);
            };
            let holds_row = |part| !matches!(part, Part::Row(other) if other != row);
            let holder = draft.parts.iter().filter(|(part, _)| holds_row(*part)).min();
            let error = self.source.error(holder.map_or(self.places[draft.child], |p| p.1), error);
            let is_mendable = matches!(fault, RowFault::Sum(sum) if sum.is_finite());
            if is_mendable { error.of_kind(ErrorKind::RowSum) } else { error }
        })
    }

    pub(crate) fn finish(self) -> Result<Network, Error> {
        finish(self.source, self.builder, &self.places)
    }

    /// The draft's numbers in the order of a [`Table`].
    fn arrange(&self, draft: &Draft<'a>) -> Result<Vec<f64>, Error> {
        let Draft { numbers, parts, states, size, .. } = draft;
        let rows = size / states;
        if let [(Part::ChildSlowest, _)] = parts[..] {
            let mut values = Vec::with_capacity(*size);
            (0..rows).for_each(|row| values.extend(numbers[row..].iter().step_by(rows)));
            return Ok(values);
        }
        let mut defaults = (0..parts.len()).filter(|&i| parts[i].0 == Part::Default);
        let default = defaults.next();
        if defaults.next().is_some() || (default.is_none() && parts.len() != rows) {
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
            let index = default.filter(|_| index == ABSENT).unwrap_or(index);
            values.extend_from_slice(&numbers[index * states..][..*states]);
        }
        Ok(values)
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
    fn too_large(&self, draft: &Draft<'a>, child: &'a str) -> Error {
        let size = draft.parent_states.iter().fold(draft.states as f64, |n, &k| n * k as f64);
        let size = if size < 1e15 { size.to_string() } else { "over 10^15".to_owned() };
        let message = format!(
            "the table of `{child}` has {size} entries, which takes the network past the limit of {}",
            self.options.max_entries
        );
        self.source.error(child, message).of_kind(ErrorKind::TooLarge)
    }

    #[cold]
    fn describe(&self, draft: &Draft<'a>, part: Part) -> String {
        let Draft { child, parents, .. } = draft;
        match part {
            Part::Row(row) => format!("the row {}", self.builder.row_label(*child, parents, row)),
            Part::Default => format!("the default row of `{}`", self.places[*child]),
            Part::ChildSlowest => format!("the table of `{}`", self.places[*child]),
        }
    }
}

/// Builds the network. `places` has a slice of the source for each variable.
pub(crate) fn finish(source: &Source, builder: Builder, places: &[&str]) -> Result<Network, Error> {
    if places.is_empty() {
        return Err(source.file_error("the file declares no variables"));
    }
    builder.build().map_err(|fault| match &fault {
        bn_net::Error::Cycle(cycle) => source.error(places[cycle.nodes[0]], fault),
        bn_net::Error::MissingCpd { variable } => {
            let place =
                places.iter().find(|name| name.trim_matches('"') == variable).unwrap_or(&places[0]);
            source.error(place, format_args!("{fault}; is the file cut short?"))
        }
        _ => source.file_error(fault),
    })
}
