//! Puts a network together from the pieces that a reader finds, and gives each fault its place.
//!
//! Every `&'a str` here is a slice of the source. Memory follows what the file holds, not what it
//! claims: a table is allocated only once all of its rows are accounted for.

mod choices;
mod continuous;
mod draft;
mod tables;

use std::borrow::Cow;

use bn_net::{Builder, Closed, DynamicNetwork, Model, Network};

use self::choices::Utilities;
pub(crate) use self::continuous::Normal;
pub(crate) use self::draft::{Draft, Part, order_matters, reverse_parents};
use crate::interval_names::intervals_of;
use crate::properties::{self, Property};
use crate::rows::RowRules;
use crate::{Error, ErrorKind, LoadedModel, Need, NoteKind, ReadOptions, Source};

pub(crate) struct Assembler<'a> {
    source: &'a Source,
    options: &'a ReadOptions,
    builder: Builder,
    pub(crate) rules: RowRules,
    /// Whether the format marks its end, so that a file that is cut short does not get this far.
    pub(crate) has_end_mark: bool,
    /// The refusal of a [`Part::EitherOrder`] table whose meaning depends on the order.
    pub(crate) order_doubt: Option<Error>,
    /// Whether any table holds more than placeholders. Not tracked for [`Need::Probabilities`].
    has_numbers: bool,
    /// The parents of each variable that has a distribution.
    parents: Vec<Option<Vec<usize>>>,
    /// They wait for the end, because they may name variables that come later.
    properties: Vec<(usize, Property)>,
    /// Where each variable was last introduced: its declaration, then the head of its table.
    places: Vec<&'a str>,
    utilities: Utilities<'a>,
    entries: usize,
    /// How many states have been named by their number.
    numbered: usize,
}

/// What a file says about a variable, besides its states and its distribution.
#[derive(Clone, Default)]
pub(crate) struct Details<'a> {
    pub(crate) label: Option<Cow<'a, str>>,
    pub(crate) position: Option<[f64; 2]>,
    pub(crate) properties: Vec<Property>,
    pub(crate) has_evidence: bool,
}

/// What a file says about a dynamic network, besides its two slices.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slicing {
    pub(crate) slices: Option<usize>,
    pub(crate) has_prior_slice: bool,
}

impl Slicing {
    pub(crate) fn apply(self, source: &Source, two_slices: Model) -> Result<Model, Error> {
        let net = DynamicNetwork::new(two_slices).map_err(|fault| source.file_error(fault))?;
        let net = net.with_slices(self.slices);
        Ok(if self.has_prior_slice { net.with_prior_slice() } else { net }.into())
    }
}

impl<'a> Assembler<'a> {
    pub(crate) fn new(source: &'a Source, options: &'a ReadOptions, need: Need) -> Self {
        Self {
            source,
            options,
            builder: Network::builder(),
            rules: RowRules::new(options, need),
            has_end_mark: false,
            order_doubt: None,
            has_numbers: false,
            parents: Vec::new(),
            properties: Vec::new(),
            places: Vec::new(),
            utilities: Utilities::default(),
            entries: 0,
            numbered: 0,
        }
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
        self.introduce(name)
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
        self.introduce(at)
    }

    fn introduce(&mut self, at: &'a str) -> Result<(), Error> {
        let variable = self.places.len();
        self.places.push(at);
        self.parents.push(None);
        let Some(intervals) = intervals_of(self.builder.states(variable)) else { return Ok(()) };
        self.builder.set_intervals(variable, intervals).map_err(|e| self.source.error(at, e))
    }

    /// Gives the variable that was declared last the intervals of Netica, Hugin and GeNIe, each of
    /// which holds its lower bound.
    pub(crate) fn set_bounds(&mut self, bounds: &[impl AsRef<str>]) -> Result<(), Error> {
        let variable = self.places.len() - 1;
        properties::intervals(bounds, Closed::Low)
            .map_err(bn_net::Error::from)
            .and_then(|intervals| self.builder.set_intervals(variable, intervals))
            .map_err(|fault| self.source.error(self.places[variable], fault))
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

    /// Gives the variable that was declared last its details.
    pub(crate) fn decorate(&mut self, details: Details) -> Result<(), Error> {
        self.decorate_at(self.places.len() - 1, details)
    }

    /// Gives a declared variable its details.
    pub(crate) fn decorate_at(&mut self, variable: usize, details: Details) -> Result<(), Error> {
        if details.has_evidence {
            self.note(NoteKind::SavedEvidence, variable);
        }
        self.properties.extend(details.properties.into_iter().map(|property| (variable, property)));
        let refusal = |fault| self.source.error(self.places[variable], fault);
        if let Some(label) = details.label {
            self.builder.set_label(variable, label).map_err(refusal)?;
        }
        if let Some(position) = details.position {
            self.builder.set_position(variable, position).map_err(refusal)?;
        }
        Ok(())
    }

    /// Notes something about a variable.
    pub(crate) fn note(&mut self, kind: NoteKind, variable: usize) {
        self.rules.notes.add(kind, &self.builder.names()[variable]);
    }

    pub(crate) fn finish(mut self) -> Result<LoadedModel, Error> {
        if self.rules.need != Need::Probabilities {
            self.define_the_rest()?;
        }
        for (variable, property) in &self.properties {
            let parents = self.parents[*variable].as_deref().unwrap_or_default();
            if let Err(fault) = property.apply(&mut self.builder, *variable, parents) {
                let name = &self.builder.names()[*variable];
                let message = format!("in the property `{}` of `{name}`: {fault}", property.key);
                return Err(self.source.error(self.places[*variable], message));
            }
        }
        self.add_utilities()?;
        let model = finish(self.source, self.builder, &self.places)?;
        Ok(LoadedModel { model, notes: self.rules.notes.0 })
    }

    /// Finishes a dynamic network, whose variables have been named `X@0` and `X@1`.
    pub(crate) fn finish_dynamic(self, slicing: Slicing) -> Result<LoadedModel, Error> {
        let source = self.source;
        let LoadedModel { model, notes } = self.finish()?;
        Ok(LoadedModel { model: slicing.apply(source, model)?, notes })
    }

    /// Makes a root of each variable that has no table, not even an empty one.
    fn define_the_rest(&mut self) -> Result<(), Error> {
        let mut is_parent = vec![false; self.places.len()];
        for &parent in self.parents.iter().flatten().flatten() {
            is_parent[parent] = true;
        }
        for (child, is_parent) in is_parent.into_iter().enumerate() {
            // Among real tables, a variable that none mentions suggests that the file's end is lost.
            let is_suspect = self.has_numbers && !self.has_end_mark && !is_parent;
            if self.parents[child].is_none() && !is_suspect {
                let mut draft = Draft { child, ..Draft::default() };
                self.begin_at(&mut draft, self.places[child])?;
                self.end_with_stand_in(&draft)?;
            }
        }
        Ok(())
    }
}

/// Builds the model. `places` has a slice of the source for each variable.
pub(crate) fn finish(source: &Source, builder: Builder, places: &[&str]) -> Result<Model, Error> {
    if places.is_empty() {
        return Err(source.file_error("the file declares no variables"));
    }
    builder.build_model().map_err(|fault| match &fault {
        bn_net::Error::Cycle(cycle) => source.error(places[cycle.nodes[0]], fault),
        bn_net::Error::MissingCpd { variable } => {
            let place =
                places.iter().find(|name| name.trim_matches('"') == variable).unwrap_or(&places[0]);
            source
                .error(place, format_args!("{fault}; is the file cut short?"))
                .of_kind(ErrorKind::NoNumbers)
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

/// The refusal of the numbers at `at`, for which the network has no room left.
#[cold]
pub(crate) fn too_many_entries(source: &Source, options: &ReadOptions, at: &str) -> Error {
    let limit = options.max_entries;
    let message = format!("this takes the network past the limit of {limit} entries");
    source.error(at, message).of_kind(ErrorKind::TooLarge)
}
