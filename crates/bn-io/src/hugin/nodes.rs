//! The blocks that declare nodes.

use std::borrow::Cow;

use super::Reader;
use crate::Error;
use crate::assembler::Details;
use crate::properties::{GUESSED, HIDDEN, INTERVALS, Property};
use crate::scanner::{Scanner, Stops};

const STATE_END: Stops = Stops::of(b" \t\r\n)\"");

impl<'a> Reader<'a> {
    /// Reads a discrete chance node or a decision.
    pub(super) fn discrete_node(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Error> {
        let name = self.name(scanner)?;
        let (mut states, mut values, mut subtype) = (Vec::new(), Vec::new(), "label");
        let mut details = Details::default();
        let list = |scanner: &mut Scanner<'a>| {
            scanner.expect(b'(')?;
            scanner.items(b')', |scanner| scanner.text(&STATE_END, "a state or `)`"))
        };
        let known =
            ["states", "label", "position", "subtype", "state_values", INTERVALS, GUESSED, HIDDEN];
        scanner.block(&known, |scanner, key, _| {
            match key {
                "states" => states = list(scanner)?,
                "state_values" => values = list(scanner)?,
                "subtype" => subtype = scanner.key("a subtype")?,
                _ => detail(scanner, key, &mut details)?,
            }
            Ok(())
        })?;
        if states.is_empty() {
            let count = values.len().saturating_sub(usize::from(subtype == "interval"));
            states.resize(count, "".into());
        }
        // The states of numbered and interval nodes often have empty labels.
        for (index, state) in states.iter_mut().enumerate().filter(|(_, state)| state.is_empty()) {
            *state = match (subtype, values.get(index..).unwrap_or_default()) {
                ("interval", [low, high, ..]) => format!("{low} - {high}").into(),
                ("number", [value, ..]) => Cow::clone(value),
                ("boolean", _) => (index > 0).to_string().into(),
                _ => index.to_string().into(),
            };
        }
        for copy in self.clones.copies(name) {
            self.net.declare_at(copy, &self.clones.rename(copy), &states)?;
            if subtype == "interval" && !values.is_empty() {
                self.net.set_bounds(&values)?;
            }
            self.net.decorate(details.clone())?;
        }
        Ok(())
    }

    pub(super) fn decision(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Error> {
        let first = self.net.declared().len();
        self.discrete_node(scanner)?;
        self.decisions.extend(first..self.net.declared().len());
        Ok(())
    }

    pub(super) fn continuous_node(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Error> {
        scanner.keyword(&["node"], "`node`")?;
        let name = self.name(scanner)?;
        let details = details(scanner)?;
        for copy in self.clones.copies(name) {
            self.net.declare_continuous(copy, &self.clones.rename(copy))?;
            self.net.decorate(details.clone())?;
        }
        Ok(())
    }

    pub(super) fn utility(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Error> {
        let name = self.name(scanner)?;
        let utility = self.net.declare_utility(name, &self.clones.rename(name))?;
        self.net.decorate_utility(utility, details(scanner)?);
        Ok(())
    }

    fn name(&self, scanner: &mut Scanner<'a>) -> Result<&'a str, Error> {
        let name = scanner.key("the node's name")?;
        if self.clones.is_clone(name) {
            let fault = bn_net::Error::RepeatedVariable { variable: name.into() };
            return Err(scanner.error(name, fault));
        }
        Ok(name)
    }
}

/// Reads the block of a node without states.
fn details<'a>(scanner: &mut Scanner<'a>) -> Result<Details<'a>, Error> {
    let mut details = Details::default();
    scanner.block(&["label", "position", GUESSED, HIDDEN], |scanner, key, _| {
        detail(scanner, key, &mut details)
    })?;
    Ok(details)
}

/// Reads the value of an attribute that any kind of node may have.
fn detail<'a>(
    scanner: &mut Scanner<'a>,
    key: &str,
    details: &mut Details<'a>,
) -> Result<(), Error> {
    match key {
        "label" => details.label = Some(scanner.label()?),
        "position" => details.position = Some(scanner.point()?),
        _ => details.properties.extend(Property::read(key, &scanner.label()?)),
    }
    Ok(())
}
