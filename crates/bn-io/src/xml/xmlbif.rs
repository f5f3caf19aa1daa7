//! XMLBIF. Version 0.3 lists a table in a `DEFINITION`, the child changing fastest, and version 0.2
//! in a `PROBABILITY`, the child changing slowest.

use std::collections::BTreeSet;

use super::cursor::{Cursor, Element};
use super::text::{numbers, prose, spell};
use crate::assembler::{Assembler, Details, Draft, Part};
use crate::error::excerpt;
use crate::properties::Property;
use crate::{Error, LoadedModel, Need, ReadOptions};

struct Reader<'a> {
    xml: Cursor<'a>,
    net: Assembler<'a>,
    version: Option<&'a str>,
    /// They wait for the end, because they may come before their variables.
    definitions: Vec<Definition<'a>>,
    decisions: BTreeSet<usize>,
}

struct Definition<'a> {
    child: &'a str,
    parents: Vec<&'a str>,
    lists: Vec<List<'a>>,
}

/// A `TABLE` of numbers.
struct List<'a> {
    covers: Covers<'a>,
    numbers: &'a str,
    place: &'a str,
}

enum Covers<'a> {
    Part(Part),
    /// The row for these states of the parents.
    Entry(Vec<&'a str>),
}

pub(super) fn parse<'a>(
    xml: Cursor<'a>,
    root: Element<'a>,
    options: &'a ReadOptions,
    need: Need,
) -> Result<LoadedModel, Error> {
    let version = xml.attribute(root, "version")?;
    if let Some(version) = version.filter(|version| !["0.2", "0.3"].contains(version)) {
        let message = format!("expected XMLBIF version 0.2 or 0.3, found `{}`", excerpt(version));
        return Err(xml.source.error(version, message));
    }
    let mut net = Assembler::new(xml.source, options, need);
    net.has_end_mark = true;
    let mut reader =
        Reader { xml, net, version, definitions: Vec::new(), decisions: BTreeSet::new() };
    let mut is_read = false;
    while let Some(element) = reader.xml.child()? {
        if !element.is("network") {
            return Err(reader.xml.unexpected(element, "<NETWORK>"));
        } else if std::mem::replace(&mut is_read, true) {
            let message = "this is a second network; give each one a file of its own";
            return Err(reader.xml.error(element, message));
        }
        reader.network()?;
    }
    reader.xml.finish()?;
    let mut draft = Draft::default();
    for definition in std::mem::take(&mut reader.definitions) {
        reader.define(&mut draft, definition)?;
    }
    reader.net.end_blind_decisions(reader.decisions)?;
    reader.net.finish()
}

impl<'a> Reader<'a> {
    fn network(&mut self) -> Result<(), Error> {
        while let Some(element) = self.xml.child()? {
            if element.is("variable") {
                self.variable(element)?;
            } else if element.is("definition") || element.is("probability") {
                self.definition(element)?;
            } else if element.is("name") {
                self.net.entitle(&prose(self.xml.text()?));
            } else if element.is("property") {
                self.xml.skip()?;
            } else {
                return Err(self.xml.unexpected(element, "<VARIABLE>, <DEFINITION> or <PROPERTY>"));
            }
        }
        Ok(())
    }

    fn variable(&mut self, variable: Element<'a>) -> Result<(), Error> {
        let xml = &mut self.xml;
        let (mut name, mut kind, mut states) = (None, None, Vec::new());
        let mut details = Details::default();
        let mut description = None;
        while let Some(element) = xml.child()? {
            if element.is("outcome") || element.is("value") {
                states.push(xml.text()?);
            } else if element.is("name") {
                xml.once(element, &mut name)?;
            } else if element.is("type") {
                xml.once(element, &mut kind)?;
            } else if element.is("property") {
                let property = xml.text()?;
                details.has_evidence |= property.split([' ', '=']).next() == Some("observed");
                let Some((key, value)) = property.split_once('=') else { continue };
                match (key.trim_ascii(), value.trim_ascii()) {
                    ("label", value) => details.label = Some(prose(value)),
                    ("description", value) => description = Some(value),
                    ("position", value) => details.position = point(value),
                    (key, value) => details.properties.extend(Property::read(key, &spell(value))),
                }
            } else if element.is("obs") {
                details.has_evidence = true;
                xml.skip()?;
            } else {
                return Err(xml.unexpected(element, "<NAME>, <OUTCOME> or <PROPERTY>"));
            }
        }
        let name = name.ok_or_else(|| xml.error(variable, "this variable has no <NAME>"))?;
        let is_chance = |kind: &str| {
            ["nature", "chance", "discrete"].iter().any(|k| k.eq_ignore_ascii_case(kind))
        };
        let mut kinds = xml.attribute(variable, "type")?.into_iter().chain(kind);
        details.label = details.label.or(description.map(prose));
        match kinds.find(|kind| !is_chance(kind)) {
            None => {}
            Some(kind) if kind.eq_ignore_ascii_case("decision") => {
                self.decisions.insert(self.net.declared().len());
            }
            Some(kind) if kind.eq_ignore_ascii_case("utility") => {
                let utility = self.net.declare_utility(name, &spell(name))?;
                self.net.decorate_utility(utility, details);
                return Ok(());
            }
            Some(kind) => {
                let message = format!(
                    "`{}` has the type `{}`, and only `nature`, `decision` and `utility` are supported",
                    excerpt(name),
                    excerpt(kind)
                );
                return Err(xml.source.error(kind, message));
            }
        }
        let states = Vec::from_iter(states.into_iter().map(spell));
        self.net.declare_at(name, &spell(name), &states)?;
        self.net.decorate(details)
    }

    fn definition(&mut self, definition: Element<'a>) -> Result<(), Error> {
        let (version, whole) = match definition.is("definition") {
            true => ("0.3", Part::ChildFastest),
            false => ("0.2", Part::ChildSlowest),
        };
        let (mut child, mut parents, mut lists) = (None, Vec::new(), Vec::new());
        while let Some(element) = self.xml.child()? {
            if element.is("given") {
                parents.push(self.xml.text()?);
            } else if element.is("for") {
                self.xml.once(element, &mut child)?;
            } else if element.is("table") {
                let (covers, numbers) = (Covers::Part(whole), self.xml.text()?);
                lists.push(List { covers, numbers, place: element.name });
            } else if element.is("entry") || element.is("default") {
                lists.push(self.row(element)?);
            } else if element.is("property") {
                let property = self.xml.text()?;
                if property.split([' ', '=']).next() == Some("function") {
                    let message =
                        "the property `function` is not supported: it changes what the rows mean";
                    return Err(self.xml.source.error(property, message));
                }
            } else {
                return Err(self.xml.unexpected(element, "<FOR>, <GIVEN> or <TABLE>"));
            }
        }
        let child = child.ok_or_else(|| self.xml.error(definition, "this table has no <FOR>"))?;
        if let Some(stated) =
            self.version.filter(|&stated| stated != version && !parents.is_empty())
        {
            let message = format!(
                "<{}> belongs to XMLBIF {version}, but the file says {stated}, whose tables have another order; correct one of them",
                definition.name
            );
            return Err(self.xml.error(definition, message));
        }
        self.definitions.push(Definition { child, parents, lists });
        Ok(())
    }

    fn row(&mut self, row: Element<'a>) -> Result<List<'a>, Error> {
        let (is_entry, mut states, mut table) = (row.is("entry"), Vec::new(), None);
        while let Some(element) = self.xml.child()? {
            if element.is("table") {
                self.xml.once(element, &mut table)?;
            } else if is_entry && element.is("value") {
                states.push(self.xml.text()?);
            } else {
                return Err(self.xml.unexpected(element, "<TABLE>"));
            }
        }
        let numbers = table.ok_or_else(|| self.xml.error(row, "this row has no <TABLE>"))?;
        let covers = if is_entry { Covers::Entry(states) } else { Covers::Part(Part::Default) };
        Ok(List { covers, numbers, place: row.name })
    }

    fn define(&mut self, draft: &mut Draft<'a>, definition: Definition<'a>) -> Result<(), Error> {
        draft.parents.clear();
        for parent in &definition.parents {
            draft.parents.push(self.net.variable(parent, &spell(parent))?);
        }
        let name = spell(definition.child);
        if let Some(utility) = self.net.utility(&name) {
            return self.define_utility(utility, &definition, &draft.parents);
        }
        draft.child = self.net.variable(definition.child, &name)?;
        if self.decisions.contains(&draft.child) {
            // A table here is only a policy to start from.
            return self.net.end_decision(draft, definition.child);
        }
        self.net.begin_at(draft, definition.child)?;
        for list in definition.lists {
            let part = match list.covers {
                Covers::Part(part) => part,
                Covers::Entry(states) => self.entry(&draft.parents, &states, list.place)?,
            };
            numbers(self.xml.source, list.numbers, &mut draft.numbers)?;
            self.net.add(draft, part, list.place)?;
        }
        self.net.end(draft)
    }

    fn define_utility(
        &mut self,
        utility: usize,
        definition: &Definition<'a>,
        parents: &[usize],
    ) -> Result<(), Error> {
        let mut values = Vec::new();
        for list in &definition.lists {
            if !matches!(list.covers, Covers::Part(Part::ChildFastest | Part::ChildSlowest)) {
                return Err(self.xml.source.error(list.place, "a utility needs one whole <TABLE>"));
            }
            numbers(self.xml.source, list.numbers, &mut values)?;
        }
        self.net.define_utility(utility, definition.child, parents, values)
    }

    fn entry(&self, parents: &[usize], states: &[&'a str], place: &'a str) -> Result<Part, Error> {
        if states.len() != parents.len() {
            let (expected, found) = (parents.len(), states.len());
            let message =
                format!("expected {expected} <VALUE>, one for each parent, found {found}");
            return Err(self.xml.source.error(place, message));
        }
        let (declared, mut row) = (self.net.declared(), 0);
        for (&parent, state) in parents.iter().zip(states) {
            let index = declared.state(parent, &spell(state));
            let index = index.map_err(|fault| self.xml.source.error(state, fault))?;
            row = usize::saturating_mul(row, declared.states(parent).len()).saturating_add(index);
        }
        Ok(Part::Row(row))
    }
}

/// Reads `(x, y)`.
fn point(text: &str) -> Option<[f64; 2]> {
    let (x, y) = text.strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
    Some([x.trim().parse().ok()?, y.trim().parse().ok()?])
}
