//! Puts a network together from the pieces that a reader finds, and gives each fault its place.
//!
//! Every `&'a str` here is a slice of the source. Memory follows what the file holds, not what it
//! claims: a table is allocated only once all of its rows are accounted for.

use std::borrow::Cow;

use bn_net::{Builder, Deterministic, Network, NoisyMax, RowFault, Table};

use crate::{Error, ErrorKind, ReadOptions, Source};

pub(crate) struct Assembler<'a> {
    source: &'a Source,
    options: &'a ReadOptions,
    builder: Builder,
    /// Where each variable was last introduced: its declaration, then the head of its table.
    places: Vec<&'a str>,
    entries: usize,
    /// How many states have been named by their number.
    numbered: usize,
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
    /// The whole table, row by row, with the first parent slowest.
    ChildFastest,
    /// The whole table, row by row, with the last parent slowest.
    ParentsReversed,
}

impl Draft<'_> {
    /// The number of the child's states, and of rows.
    pub(crate) fn shape(&self) -> (usize, usize) {
        (self.states, self.size / self.states)
    }
}

/// What a file says about how to draw a variable.
#[derive(Default)]
pub(crate) struct Looks<'a> {
    pub(crate) label: Option<Cow<'a, str>>,
    pub(crate) position: Option<[f64; 2]>,
}

impl<'a> Assembler<'a> {
    pub(crate) fn new(source: &'a Source, options: &'a ReadOptions) -> Self {
        let builder = Network::builder();
        Self { source, options, builder, places: Vec::new(), entries: 0, numbered: 0 }
    }

    /// The variables declared so far.
    #[inline]
    pub(crate) fn declared(&self) -> &Builder {
        &self.builder
    }

    pub(crate) fn declare(&mut self, name: &'a str, states: &[&'a str]) -> Result<(), Error> {
        self.check_limits(name, states.len())?;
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

    /// Declares a variable whose names are not slices of the source. Faults are placed at `at`.
    pub(crate) fn declare_at(
        &mut self,
        at: &'a str,
        name: &str,
        states: &[impl AsRef<str>],
    ) -> Result<(), Error> {
        self.check_limits(at, states.len())?;
        for name in states.iter().map(AsRef::as_ref).chain([name]) {
            self.source.check_name_at(name, at)?;
        }
        self.builder.declare(name, states).map_err(|fault| self.source.error(at, fault))?;
        self.places.push(at);
        Ok(())
    }

    /// The names "0", "1", ... for states that the text `at` only counts.
    pub(crate) fn numbered_states(&mut self, at: &str, count: usize) -> Result<Vec<String>, Error> {
        self.check_limits(at, count)?;
        self.numbered += count;
        if self.numbered > self.source.text().len() {
            let message =
                format!("the file is too short to hold the probabilities of {count} more states");
            return Err(self.source.error(at, message));
        }
        Ok((0..count).map(|state| state.to_string()).collect())
    }

    #[inline]
    fn check_limits(&self, at: &str, states: usize) -> Result<(), Error> {
        check_limits(self.source, self.options, at, self.places.len(), states)
    }

    /// Gives the network a title.
    pub(crate) fn entitle(&mut self, title: &str) {
        // bnlearn and pgmpy write this for a network without a name.
        if title != "unknown" {
            self.builder.set_title(title);
        }
    }

    /// Gives the variable that was declared last its label and position.
    pub(crate) fn decorate(&mut self, looks: Looks) -> Result<(), Error> {
        self.decorate_at(self.places.len() - 1, looks)
    }

    /// Gives a declared variable its label and position.
    pub(crate) fn decorate_at(&mut self, variable: usize, looks: Looks) -> Result<(), Error> {
        let labelled = looks.label.map_or(Ok(()), |label| self.builder.set_label(variable, label));
        let placed = looks.position.map_or(Ok(()), |at| self.builder.set_position(variable, at));
        labelled.and(placed).map_err(|fault| self.source.error(self.places[variable], fault))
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
        draft.parents.clear();
        for name in parents {
            draft.parents.push(find(name)?);
        }
        self.begin_at(draft, child)
    }

    /// Starts the table of the declared child and parents that `draft` already holds.
    pub(crate) fn begin_at(&mut self, draft: &mut Draft<'a>, at: &'a str) -> Result<(), Error> {
        draft.states = self.builder.states(draft.child).len();
        draft.parent_states.clear();
        draft.parent_states.extend(draft.parents.iter().map(|&p| self.builder.states(p).len()));
        draft.numbers.clear();
        draft.parts.clear();
        let size = Table::entry_count(draft.states, &draft.parent_states).ok();
        draft.size = size
            .filter(|&size| size <= self.options.max_entries - self.entries)
            .ok_or_else(|| self.too_large(draft, at))?;
        self.entries += draft.size;
        self.places[draft.child] = at;
        Ok(())
    }

    /// Says what the numbers appended since the last call are.
    #[inline]
    pub(crate) fn add(&self, draft: &mut Draft<'a>, part: Part, at: &'a str) -> Result<(), Error> {
        let is_whole = |part| !matches!(part, Part::Row(_) | Part::Default);
        let mixed = draft.parts.first().is_some_and(|first| is_whole(first.0) || is_whole(part));
        let expected = if is_whole(part) { draft.size } else { draft.states };
        if mixed {
            let name = &self.builder.names()[draft.child];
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

    /// Makes the child in `draft` a function of its parents, with a state for each row.
    pub(crate) fn end_function(
        &mut self,
        draft: &Draft<'a>,
        outcomes: Vec<usize>,
        at: &'a str,
    ) -> Result<(), Error> {
        let function = Deterministic::new(draft.states, &draft.parent_states, outcomes);
        let variable = self.builder.names()[draft.child].to_owned();
        function
            .map_err(|fault| bn_net::Error::Table { variable, fault })
            .and_then(|function| self.builder.cpd(draft.child, &draft.parents, function))
            .map_err(|fault| self.source.error(at, fault))
    }

    /// Gives the child in `draft` a gate. That needs no `begin`, because no table is made.
    pub(crate) fn end_gate(&mut self, draft: &Draft<'a>, gate: NoisyMax) -> Result<(), Error> {
        let (at, limit) = (self.places[draft.child], self.options.max_entries);
        self.entries += gate.causes().map(<[f64]>::len).sum::<usize>() + gate.leak().len();
        if self.entries > limit {
            let message = format!("this gate takes the network past the limit of {limit} entries");
            return Err(self.source.error(at, message).of_kind(ErrorKind::TooLarge));
        }
        self.builder.cpd(draft.child, &draft.parents, gate).map_err(|e| self.source.error(at, e))
    }

    pub(crate) fn finish(self) -> Result<Network, Error> {
        finish(self.source, self.builder, &self.places)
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
            [(Part::ChildSlowest, _)] => {
                let mut values = Vec::with_capacity(*size);
                (0..rows).for_each(|row| values.extend(numbers[row..].iter().step_by(rows)));
                return Ok(values);
            }
            _ => {}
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

/// Reorders rows of `width` items from the first parent fastest to the last parent fastest.
pub(crate) fn reverse_parents<T: Copy>(
    items: &[T],
    width: usize,
    parent_states: &[usize],
) -> Vec<T> {
    let mut starts = vec![0];
    let mut stride = width;
    for &states in parent_states.iter().filter(|&&states| states > 1) {
        let spread = |&start| (0..states).map(move |state| start + state * stride);
        starts = starts.iter().flat_map(spread).collect();
        stride *= states;
    }
    starts.iter().flat_map(|&start| &items[start..start + width]).copied().collect()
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

/// Refuses a variable, which `declared` others precede, if it passes a limit.
#[inline]
pub(crate) fn check_limits(
    source: &Source,
    options: &ReadOptions,
    at: &str,
    declared: usize,
    states: usize,
) -> Result<(), Error> {
    let ReadOptions { max_variables, max_states, .. } = *options;
    let message = if declared >= max_variables {
        format!("the network has more variables than the limit of {max_variables}")
    } else if states > max_states {
        format!("this variable has {states} states, more than the limit of {max_states}")
    } else {
        return Ok(());
    };
    Err(source.error(at, message).of_kind(ErrorKind::TooLarge))
}
