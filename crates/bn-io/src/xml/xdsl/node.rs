//! A node's element, and its declaration.

use std::borrow::Cow;

use super::Reader;
use super::slices::{Time, copy_name};
use crate::Error;
use crate::assembler::Details;
use crate::error::excerpt;
use crate::properties::Property;
use crate::xml::cursor::Element;
use crate::xml::text::{spell, words};

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub(super) id: &'a str,
    pub(super) kind: Kind,
    pub(super) time: Time,
    pub(super) parents: &'a str,
    /// The element that its kind calls for.
    pub(super) holder: &'static str,
    /// That element's text.
    pub(super) content: &'a str,
    pub(super) strengths: Option<&'a str>,
}

/// What only a node's declaration needs.
#[derive(Default)]
pub(super) struct Declaration<'a> {
    states: Vec<Cow<'a, str>>,
    bounds: Option<&'a str>,
    points: Option<&'a str>,
    details: Details<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Table,
    Function,
    Gate,
    Decision,
    Utility,
    /// A weighted sum of utilities.
    Mau,
}

impl Kind {
    pub(super) fn is_chance(self) -> bool {
        matches!(self, Self::Table | Self::Function | Self::Gate)
    }

    pub(super) fn is_value(self) -> bool {
        matches!(self, Self::Utility | Self::Mau)
    }
}

/// Each kind of node, its element, and the element that holds its numbers.
const KINDS: [(Kind, &str, &str); 6] = [
    (Kind::Table, "cpt", "probabilities"),
    (Kind::Function, "deterministic", "resultingstates"),
    (Kind::Gate, "noisymax", "parameters"),
    (Kind::Decision, "decision", "property"),
    (Kind::Utility, "utility", "utilities"),
    (Kind::Mau, "mau", "weights"),
];

impl<'a> Reader<'a> {
    pub(super) fn id(&self, element: Element<'a>) -> Result<&'a str, Error> {
        self.xml.attribute(element, "id")?.ok_or_else(|| {
            self.xml.error(element, format_args!("this <{}> has no `id`", excerpt(element.name)))
        })
    }

    /// Reads an element under `<nodes>` or `<dynamic>`.
    pub(super) fn node(
        &mut self,
        element: Element<'a>,
    ) -> Result<(Node<'a>, Declaration<'a>), Error> {
        let id = self.id(element)?;
        let Some(&(kind, _, holder)) = KINDS.iter().find(|kind| element.is(kind.1)) else {
            let message = format!(
                "`{}` is a node of the kind <{}>, and only <cpt>, <deterministic>, <noisymax>, <decision>, <utility> and <mau> are supported",
                excerpt(id),
                excerpt(element.name)
            );
            return Err(self.xml.error(element, message));
        };
        let time = self.time(element)?;
        let (mut parents, mut content, mut strengths) = (None, None, None);
        let mut declaration = Declaration::default();
        while let Some(element) = self.xml.child()? {
            if element.is("state") {
                declaration
                    .states
                    .push(spell(self.xml.attribute(element, "id")?.unwrap_or_default()));
                self.xml.skip()?;
            } else if element.is("property") {
                let Some((key, value)) = self.own_property(element)? else { continue };
                declaration.details.properties.extend(Property::read(key, &spell(value)));
            } else if element.is("parents") {
                self.xml.once(element, &mut parents)?;
            } else if element.is(holder) {
                self.xml.once(element, &mut content)?;
            } else if kind == Kind::Gate && element.is("strengths") {
                self.xml.once(element, &mut strengths)?;
            } else if element.is("intervals") {
                self.xml.once(element, &mut declaration.bounds)?;
            } else if element.is("pointvalues") {
                self.xml.once(element, &mut declaration.points)?;
            } else {
                let expected = format!("<state>, <parents> or <{holder}>");
                return Err(self.xml.unexpected(element, &expected));
            }
        }
        let (parents, content) = (parents.unwrap_or_default(), content.unwrap_or_default());
        Ok((Node { id, kind, time, parents, holder, content, strengths }, declaration))
    }

    /// Leaves a `<property>`, and returns its key and value if it is one of ours.
    pub(super) fn own_property(
        &mut self,
        property: Element<'a>,
    ) -> Result<Option<(&'a str, &'a str)>, Error> {
        let key = self.xml.attribute(property, "id")?.unwrap_or_default();
        if key.starts_with("bn_") {
            return Ok(Some((key, self.xml.text()?)));
        }
        self.xml.skip()?;
        Ok(None)
    }

    /// Declares each copy of a node.
    pub(super) fn declare(
        &mut self,
        node: Node<'a>,
        declaration: Declaration<'a>,
    ) -> Result<(), Error> {
        let id = node.id;
        if self.ids.intern(&spell(id)) < self.nodes.len() {
            let fault = bn_net::Error::RepeatedVariable { variable: spell(id).into() };
            return Err(self.xml.source.error(id, fault));
        }
        self.nodes.push(node);
        let Declaration { mut states, bounds, points, details } = declaration;
        let bounds = Vec::from_iter(words(bounds.unwrap_or_default()));
        let points = Vec::from_iter(words(points.unwrap_or_default()));
        if !name_numeric_states(&mut states, &bounds, &points) {
            return Err(self.xml.source.error(id, format_args!("a <state> of `{id}` has no `id`")));
        }
        for &slice in node.time.slices() {
            let name = copy_name(id, slice);
            if node.kind == Kind::Utility {
                self.net.declare_utility(id, &name)?;
            } else if node.kind != Kind::Mau {
                self.net.declare_at(id, &name, &states)?;
                if !bounds.is_empty() {
                    self.net.set_bounds(&bounds)?;
                }
                self.net.decorate(details.clone())?;
            }
        }
        Ok(())
    }
}

/// Names the states that have an interval or a value in place of an id. Returns whether every state
/// then has a name.
fn name_numeric_states(states: &mut Vec<Cow<'_, str>>, bounds: &[&str], points: &[&str]) -> bool {
    if states.is_empty() {
        states.resize(points.len().max(bounds.len().saturating_sub(1)), "".into());
    }
    for (index, state) in states.iter_mut().enumerate().filter(|(_, state)| state.is_empty()) {
        *state = match (bounds.get(index..index + 2), points.get(index)) {
            (Some([low, high]), _) => format!("{low} to {high}").into(),
            (_, Some(point)) => point.to_string().into(),
            _ => return false,
        };
    }
    true
}
