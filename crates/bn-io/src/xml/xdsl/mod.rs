//! XDSL, the format of GeNIe and SMILE.

mod drawing;
mod gate;
mod node;
mod slices;
mod weights;

use std::collections::BTreeSet;

use bn_net::Names;

use self::node::{Kind, Node};
use self::slices::{Parent, copy_name};
use super::cursor::{Cursor, Element};
use super::text::{numbers, prose, spell, words};
use crate::assembler::{Assembler, Details, Draft, Part, Slicing, order_matters, reverse_parents};
use crate::properties::FIRST_STEP;
use crate::rows::is_placeholder;
use crate::{Error, LoadedModel, Need, ParentOrder, ReadOptions};

struct Reader<'a> {
    xml: Cursor<'a>,
    net: Assembler<'a>,
    options: &'a ReadOptions,
    /// They wait for the end, where the writer's name may still change their meaning.
    nodes: Vec<Node<'a>>,
    /// By node.
    ids: Names,
    /// The entries under `<dynamic>`.
    transitions: Vec<Node<'a>>,
    slicing: Slicing,
    /// The nodes that are drawn, by id.
    drawn: Vec<(&'a str, Details<'a>)>,
    /// The ids that saved cases have evidence on.
    observed: BTreeSet<&'a str>,
    /// The place that names aGrUM as the writer.
    signature: Option<&'a str>,
}

pub(super) fn parse<'a>(
    xml: Cursor<'a>,
    root: Element<'a>,
    options: &'a ReadOptions,
    need: Need,
) -> Result<LoadedModel, Error> {
    let mut net = Assembler::new(xml.source, options, need);
    net.entitle(&prose(xml.attribute(root, "id")?.unwrap_or_default()));
    let mut reader = Reader {
        xml,
        net,
        options,
        nodes: Vec::new(),
        ids: Names::new(),
        transitions: Vec::new(),
        slicing: Slicing::default(),
        drawn: Vec::new(),
        observed: BTreeSet::new(),
        signature: None,
    };
    while let Some(element) = reader.xml.child()? {
        if element.is("nodes") {
            while let Some(element) = reader.xml.child()? {
                let (node, declaration) = reader.node(element)?;
                reader.declare(node, declaration)?;
            }
        } else if element.is("extensions") {
            reader.extensions()?;
        } else if element.is("dynamic") {
            reader.dynamic(element)?;
        } else if element.is("cases") {
            reader.cases()?;
        } else if element.is("properties") {
            while let Some(property) = reader.xml.child()? {
                if reader.own_property(property)? == Some((FIRST_STEP, "1")) {
                    reader.slicing.has_prior_slice = true;
                }
            }
        } else if element.is("observationcost") || element.is("script") {
            // A browser's extension may leave a <script> in a file that it downloads.
            reader.xml.skip()?;
        } else {
            return Err(reader
                .xml
                .unexpected(element, "<nodes>, <dynamic>, <cases> or <extensions>"));
        }
    }
    reader.xml.finish()?;
    reader.finish()
}

impl<'a> Reader<'a> {
    fn is_dynamic(&self) -> bool {
        self.nodes.iter().any(|node| node.time.repeats())
    }

    /// The index of the node with this id.
    fn find(&self, id: &'a str) -> Result<usize, Error> {
        let name = spell(id);
        self.ids.index_of(&name).ok_or_else(|| {
            let nearest = self.ids.nearest(&name).map(Into::into);
            self.xml.source.error(id, bn_net::Error::UnknownVariable { name: name.into(), nearest })
        })
    }

    fn finish(mut self) -> Result<LoadedModel, Error> {
        let order = self.table_order();
        let transitions = self.match_transitions()?;
        let mut draft = Draft::default();
        let mut terms = Vec::new();
        for (index, transition) in transitions.iter().enumerate() {
            let node = self.nodes[index];
            for &slice in node.time.slices() {
                let transition = if slice == Some(1) { transition.as_ref() } else { None };
                let parents = self.parents(&node, slice, transition)?;
                let definition = transition.unwrap_or(&node);
                if node.kind == Kind::Mau {
                    terms.extend(self.terms(index, slice, definition, &parents)?);
                    continue;
                }
                self.find_variables(&parents, &mut draft.parents)?;
                let name = copy_name(node.id, slice);
                if let Some(utility) = self.net.utility(&name) {
                    self.utility(utility, definition, &draft.parents, order)?;
                    continue;
                }
                let earlier = draft.child;
                draft.child = self.net.variable(node.id, &name)?;
                let is_repeat = slice == Some(1) && transition.is_none();
                if is_repeat && node.kind.is_chance() {
                    self.net.end_tied(&draft, earlier)?;
                } else {
                    self.define(&mut draft, definition, order)?;
                }
            }
        }
        if !terms.is_empty() {
            self.weigh(&terms)?;
        }
        self.decorate()?;
        if self.is_dynamic() {
            self.check_ids()?;
            return self.net.finish_dynamic(self.slicing);
        }
        self.net.finish()
    }

    fn table_order(&mut self) -> Part {
        let remark = self.xml.remarks.iter().copied().find(|remark| {
            remark.split_once("created by").is_some_and(|(_, writer)| names_agrum(writer))
        });
        match (self.options.parent_order, remark.or(self.signature)) {
            (None, Some(signature)) => {
                let message = "aGrUM wrote this file, and it writes the parents in reverse order; pass --parent-order reversed";
                self.net.order_doubt = Some(self.xml.source.error(signature, message));
                Part::EitherOrder
            }
            (Some(ParentOrder::Reversed), _) => Part::ParentsReversed,
            _ => Part::ChildFastest,
        }
    }

    fn find_variables(
        &self,
        parents: &[Parent<'a>],
        variables: &mut Vec<usize>,
    ) -> Result<(), Error> {
        variables.clear();
        for &Parent { word, node, slice } in parents {
            if self.nodes[node].kind.is_value() {
                return Err(self
                    .xml
                    .source
                    .error(word, bn_net::Error::UtilityAsParent { name: word.into() }));
            }
            variables.push(self.net.variable(word, &copy_name(word, slice))?);
        }
        Ok(())
    }

    fn utility(
        &mut self,
        utility: usize,
        node: &Node<'a>,
        parents: &[usize],
        order: Part,
    ) -> Result<(), Error> {
        let mut values = Vec::new();
        numbers(self.xml.source, node.content, &mut values)?;
        let counts = self.net.state_counts(parents);
        if values.len() == counts.iter().copied().fold(1, usize::saturating_mul) {
            match &self.net.order_doubt {
                Some(doubt) if order_matters(&values, 1, &counts) => return Err(doubt.clone()),
                _ if order == Part::ParentsReversed => {
                    values = reverse_parents(&values, 1, &counts)
                }
                _ => {}
            }
        }
        self.net.define_utility(utility, node.id, parents, values)
    }

    /// Defines the chance variable or the decision in `draft`.
    fn define(&mut self, draft: &mut Draft<'a>, node: &Node<'a>, order: Part) -> Result<(), Error> {
        if node.kind == Kind::Decision {
            return self.net.end_decision(draft, node.id);
        }
        if self.lacks_numbers(node)? {
            self.net.begin_at(draft, node.id)?;
            return self.net.end_without_numbers(draft, &format!("has no <{}>", node.holder));
        }
        match node.kind {
            Kind::Function => self.function(draft, node, order == Part::ParentsReversed),
            Kind::Gate => self.gate(draft, node),
            _ => {
                self.net.begin_at(draft, node.id)?;
                numbers(self.xml.source, node.content, &mut draft.numbers)?;
                self.net.add(draft, order, node.content)?;
                self.net.end(draft)
            }
        }
    }

    /// Whether a node's distribution is absent, not needed, or a gate of placeholders.
    fn lacks_numbers(&self, node: &Node<'a>) -> Result<bool, Error> {
        let need = self.net.rules.need;
        if need == Need::Template && node.kind == Kind::Gate {
            let mut listed = Vec::new();
            numbers(self.xml.source, node.content, &mut listed)?;
            return Ok(is_placeholder(&listed));
        }
        Ok(need == Need::Graph || node.content.is_empty())
    }

    fn function(
        &mut self,
        draft: &mut Draft<'a>,
        node: &Node<'a>,
        is_reversed: bool,
    ) -> Result<(), Error> {
        self.net.begin_at(draft, node.id)?;
        let (source, declared) = (self.xml.source, self.net.declared());
        let state =
            |name| declared.state(draft.child, &spell(name)).map_err(|e| source.error(name, e));
        let mut outcomes = words(node.content).map(state).collect::<Result<Vec<_>, _>>()?;
        if outcomes.len() == draft.shape().1 {
            self.net.check_order(draft, &outcomes, 1)?;
            if is_reversed {
                outcomes = reverse_parents(&outcomes, 1, &self.net.state_counts(&draft.parents));
            }
        }
        self.net.end_function(draft, outcomes, node.content)
    }
}

/// Whether the name of a program comes first in `text` and is aGrUM or pyAgrum.
fn names_agrum(text: &str) -> bool {
    text.split_ascii_whitespace().next().is_some_and(|word| word.to_lowercase().contains("agrum"))
}
