//! Decisions and utilities.

use std::borrow::Cow;

use bn_net::{Names, Table, Utility, split_slice};

use super::{Assembler, Details, Draft, too_many_entries};
use crate::mirror::Mirror;
use crate::{Error, ErrorKind, Need, NoteKind};

/// The utilities, which wait for the end because their weights and their drawing may come late.
#[derive(Default)]
pub(super) struct Utilities<'a> {
    names: Names,
    pending: Vec<Pending<'a>>,
}

struct Pending<'a> {
    utility: Utility,
    place: &'a str,
    is_defined: bool,
}

impl<'a> Assembler<'a> {
    /// The variable called `name`, which the file mentions at `at`.
    #[inline]
    pub(crate) fn variable(&self, at: &str, name: &str) -> Result<usize, Error> {
        self.builder.variable(name).map_err(|fault| match self.utility(name) {
            Some(_) => self.source.error(at, bn_net::Error::UtilityAsParent { name: at.into() }),
            None => self.source.error(at, fault),
        })
    }

    /// Makes the child in `draft` a decision that observes the parents. That needs no `begin`.
    pub(crate) fn end_decision(&mut self, draft: &Draft<'a>, at: &'a str) -> Result<(), Error> {
        match &self.parents[draft.child] {
            // Real files say the same thing twice.
            Some(earlier) if *earlier == draft.parents => return Ok(()),
            Some(_) => {
                let name = self.builder.name(draft.child);
                let message =
                    format!("the decision `{name}` is given twice, with different parents");
                return Err(self.source.error(at, message));
            }
            None => {}
        }
        self.places[draft.child] = at;
        self.parents[draft.child] = Some(draft.parents.clone());
        let defined = self.builder.set_decision(draft.child, &draft.parents);
        defined.map_err(|fault| self.source.error(at, fault))
    }

    /// Declares a utility, and returns its index among the utilities.
    pub(crate) fn declare_utility(&mut self, at: &'a str, name: &str) -> Result<usize, Error> {
        self.source.check_name_at(name, at)?;
        let Utilities { names, pending } = &mut self.utilities;
        super::check_limits(self.source, self.options, at, pending.len(), 0)?;
        let index = names.intern(name);
        if index < pending.len() || self.builder.names().index_of(name).is_some() {
            let fault = bn_net::Error::RepeatedVariable { variable: name.into() };
            return Err(self.source.error(at, fault));
        }
        pending.push(Pending {
            utility: Utility::new(name, &[], []),
            place: at,
            is_defined: false,
        });
        Ok(index)
    }

    /// The index of the utility called `name`.
    #[inline]
    pub(crate) fn utility(&self, name: &str) -> Option<usize> {
        self.utilities.names.index_of(name)
    }

    /// Turns the drawing over, for a format whose y grows upwards.
    pub(crate) fn turn_upright(&mut self) -> Result<(), Error> {
        let of_variables = Vec::from_iter((0..self.places.len()).map(|v| self.builder.position(v)));
        let of_utilities = self.utilities.pending.iter().map(|pending| pending.utility.position);
        let mirror = Mirror::of(of_variables.iter().copied().chain(of_utilities).flatten());
        for Pending { utility, .. } in &mut self.utilities.pending {
            utility.position = utility.position.map(|at| mirror.image(at));
        }
        for (variable, position) in of_variables.into_iter().enumerate() {
            let position = position.map(|at| mirror.image(at));
            self.decorate_at(variable, Details { position, ..Details::default() })?;
        }
        Ok(())
    }

    /// Gives a utility its label and its position.
    pub(crate) fn decorate_utility(&mut self, index: usize, details: Details) {
        let utility = &mut self.utilities.pending[index].utility;
        let name = split_slice(&utility.name).map_or(&utility.name[..], |(name, _)| name);
        let is_telling = |label: &Cow<str>| !label.is_empty() && label != name;
        utility.label = details.label.filter(is_telling).map(Cow::into_owned);
        utility.position = details.position;
    }

    pub(crate) fn weigh_utility(&mut self, index: usize, weight: f64) {
        self.utilities.pending[index].utility.weight = weight;
    }

    /// The state counts of a utility's parents, which must be discrete.
    pub(crate) fn state_counts(&self, parents: &[usize]) -> Vec<usize> {
        parents.iter().map(|&parent| self.builder.state_counts()[parent]).collect()
    }

    /// Gives a utility its values, the last parent changing fastest. They may be missing.
    pub(crate) fn define_utility(
        &mut self,
        index: usize,
        at: &'a str,
        parents: &[usize],
        mut values: Vec<f64>,
    ) -> Result<(), Error> {
        let name = &self.utilities.names[index];
        if self.utilities.pending[index].is_defined {
            return Err(self
                .source
                .error(at, format_args!("the values of `{name}` are given twice")));
        }
        if let Some(&parent) = parents.iter().find(|&&parent| self.builder.is_continuous(parent)) {
            let parent = self.builder.name(parent);
            let message =
                format!("the utility `{name}` cannot have the continuous parent `{parent}`");
            return Err(self.source.error(at, message));
        }
        let size = match Table::entry_count(1, &self.state_counts(parents)) {
            Ok(size) if size <= self.options.max_entries - self.entries => size,
            _ => return Err(too_many_entries(self.source, self.options, at)),
        };
        self.entries += size;
        match self.rules.need {
            Need::Graph => values = vec![0.0; size],
            Need::Template if values.is_empty() => {
                self.rules.notes.add(NoteKind::NoUtilities, name);
                values = vec![0.0; size];
            }
            Need::Probabilities if values.is_empty() => {
                let error =
                    self.source.error(at, format_args!("the utility `{name}` has no values"));
                return Err(error.of_kind(ErrorKind::NoNumbers));
            }
            _ => {}
        }
        let pending = &mut self.utilities.pending[index];
        pending.utility.parents = parents.to_vec();
        pending.utility.values = values;
        pending.place = at;
        pending.is_defined = true;
        Ok(())
    }

    /// Hands the utilities to the builder.
    pub(super) fn add_utilities(&mut self) -> Result<(), Error> {
        for index in 0..self.utilities.pending.len() {
            let Pending { place, is_defined, .. } = self.utilities.pending[index];
            if !is_defined {
                self.define_utility(index, place, &[], Vec::new())?;
            }
        }
        for Pending { utility, place, .. } in self.utilities.pending.drain(..) {
            if self.builder.names().index_of(&utility.name).is_some() {
                let fault = bn_net::Error::RepeatedVariable { variable: utility.name };
                return Err(self.source.error(place, fault));
            }
            self.builder.utility(utility).map_err(|fault| self.source.error(place, fault))?;
        }
        Ok(())
    }

    /// Makes a decision that observes nothing of each of `decisions` that the file has not defined.
    pub(crate) fn end_blind_decisions(
        &mut self,
        decisions: impl IntoIterator<Item = usize>,
    ) -> Result<(), Error> {
        for child in decisions {
            if self.parents[child].is_none() {
                self.end_decision(&Draft { child, ..Draft::default() }, self.places[child])?;
            }
        }
        Ok(())
    }
}
