//! GeNIe's temporal plate, read as two slices.
//!
//! A node of the plate has its definition for slice 0 under `<nodes>`. It may have another for the
//! later slices under `<dynamic>`, which lists only the parents in the slice before, although its
//! numbers cover the parents of the same slice first.

use std::borrow::Cow;

use bn_net::{name_in_slice, split_slice};

use super::Reader;
use super::node::{Kind, Node};
use crate::Error;
use crate::error::excerpt;
use crate::xml::cursor::Element;
use crate::xml::text::{spell, words};

/// Where a node is in time.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Time {
    /// One copy, which is a parent in every slice.
    Always,
    /// One copy, which is a parent in slice 0.
    Anchor,
    Plate,
    /// One copy, whose parents are in the last slice.
    Terminal,
}

impl Time {
    pub(super) fn repeats(self) -> bool {
        self == Self::Plate
    }

    /// The slices of a node's copies.
    pub(super) fn slices(self) -> &'static [Option<usize>] {
        match self {
            Self::Plate => &[Some(0), Some(1)],
            _ => &[None],
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Always => "outside the plate",
            Self::Anchor => "an initial condition",
            Self::Plate => "in the plate",
            Self::Terminal => "a terminal condition",
        }
    }
}

/// An arrow's tail.
#[derive(Clone, Copy)]
pub(super) struct Parent<'a> {
    /// Where the file lists it.
    pub(super) word: &'a str,
    /// Its index among the nodes.
    pub(super) node: usize,
    pub(super) slice: Option<usize>,
}

/// The name of a node's copy.
pub(super) fn copy_name(id: &str, slice: Option<usize>) -> Cow<'_, str> {
    match slice {
        Some(slice) => name_in_slice(&spell(id), slice).into(),
        None => spell(id),
    }
}

impl<'a> Reader<'a> {
    pub(super) fn time(&self, node: Element<'a>) -> Result<Time, Error> {
        match self.xml.attribute(node, "dynamic")? {
            None | Some("contemporal") => Ok(Time::Always),
            Some("anchor") => Ok(Time::Anchor),
            Some("plate") => Ok(Time::Plate),
            Some("terminal") => Ok(Time::Terminal),
            Some(other) => {
                let message =
                    format!("expected `plate`, `anchor` or `terminal`, found `{}`", excerpt(other));
                Err(self.xml.source.error(other, message))
            }
        }
    }

    /// Reads `<dynamic>`.
    pub(super) fn dynamic(&mut self, dynamic: Element<'a>) -> Result<(), Error> {
        let source = self.xml.source;
        if let Some(count) = self.xml.attribute(dynamic, "numslices")? {
            let slices = count.trim().parse().ok().filter(|&slices| slices > 0);
            let refusal = || source.error(count, "`numslices` must be a whole number above 0");
            self.slicing.slices = Some(slices.ok_or_else(refusal)?);
        }
        while let Some(element) = self.xml.child()? {
            let id = self.id(element)?;
            if let Some(order) = self.xml.attribute(element, "order")?.filter(|&order| order != "1")
            {
                let message = format!(
                    "`{id}` has a temporal arc of order {}, and only order 1 is supported: a slice \
                     may depend on the one before it. Carry the older value forward in a node of \
                     its own, or unroll the network in GeNIe",
                    excerpt(order)
                );
                return Err(source.error(order, message));
            }
            let (transition, _) = self.node(element)?;
            self.transitions.push(transition);
        }
        Ok(())
    }

    /// Each node's entry under `<dynamic>`.
    pub(super) fn match_transitions(&mut self) -> Result<Vec<Option<Node<'a>>>, Error> {
        let mut by_node = vec![None; self.nodes.len()];
        for transition in std::mem::take(&mut self.transitions) {
            let id = transition.id;
            let index = self.find(id)?;
            let node = &self.nodes[index];
            let is_alike = node.kind == transition.kind
                || (node.kind.is_chance() && transition.kind.is_chance());
            let fault = if !node.time.repeats() {
                "is not in the plate, so it cannot have an entry under <dynamic>"
            } else if !is_alike {
                "is another kind of node under <nodes>"
            } else if by_node[index].replace(transition).is_some() {
                "has two entries under <dynamic>"
            } else {
                continue;
            };
            return Err(self.xml.source.error(id, format_args!("`{id}` {fault}")));
        }
        Ok(by_node)
    }

    /// Refuses an id that would be taken for a copy in a slice.
    pub(super) fn check_ids(&self) -> Result<(), Error> {
        let is_misleading = |node: &&Node| !node.time.repeats() && split_slice(node.id).is_some();
        let Some(Node { id, .. }) = self.nodes.iter().find(is_misleading) else { return Ok(()) };
        let message = format!("`{id}` is outside the plate, but `@` and a number name a slice");
        Err(self.xml.source.error(id, message))
    }

    /// The parents of a node's copy in `slice`, in the order of its numbers.
    pub(super) fn parents(
        &self,
        node: &Node<'a>,
        slice: Option<usize>,
        transition: Option<&Node<'a>>,
    ) -> Result<Vec<Parent<'a>>, Error> {
        let mut parents = Vec::new();
        for word in words(node.parents) {
            let index = self.find(word)?;
            let time = self.nodes[index].time;
            let slice = match (time, node.time) {
                (Time::Anchor, _) if slice == Some(1) => {
                    if transition.is_none() && node.kind != Kind::Decision {
                        let message = format!(
                            "`{word}` is a parent of `{id}` in slice 0 only, so `{id}` needs an entry \
                             under <dynamic> for the later slices",
                            id = node.id
                        );
                        return Err(self.xml.source.error(word, message));
                    }
                    continue;
                }
                (Time::Always | Time::Anchor, _) | (Time::Terminal, Time::Terminal) => None,
                (Time::Plate, Time::Terminal) => Some(1),
                (Time::Plate, _) if slice.is_some() => slice,
                _ => {
                    let message = format!(
                        "`{word}` is {}, so it cannot be a parent of `{}`, which is {}",
                        time.description(),
                        node.id,
                        node.time.description()
                    );
                    return Err(self.xml.source.error(word, message));
                }
            };
            parents.push(Parent { word, node: index, slice });
        }
        for word in transition.into_iter().flat_map(|transition| words(transition.parents)) {
            let index = self.find(word)?;
            let time = self.nodes[index].time;
            if time != Time::Plate {
                let message =
                    format!("`{word}` is {}, so no temporal arc can leave it", time.description());
                return Err(self.xml.source.error(word, message));
            }
            parents.push(Parent { word, node: index, slice: Some(0) });
        }
        Ok(parents)
    }
}
