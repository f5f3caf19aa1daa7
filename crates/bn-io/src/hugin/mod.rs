//! Hugin's NET language.
//!
//! ```text
//! net { ATTRIBUTE = VALUE; ... }
//! node NAME { states = ("STATE" ...); label = "..."; position = (X Y); }
//! potential ( CHILD | PARENT ... ) { data = ((P ...) ...); }
//! continuous node NAME { }
//! potential ( NAME | PARENT ... ) { data = (normal ( MEAN, VARIANCE ) ...); }
//! decision NAME { states = (...); }
//! utility NAME { }
//! temporal CLONE : NAME { }
//! ```
//!
//! A file may instead be one `class NAME { ... }` with the attributes, nodes and potentials inside.

mod clones;
mod nodes;
mod normal;

use std::collections::BTreeSet;

use self::clones::Clones;
use crate::assembler::{Assembler, Draft, Part, Slicing};
use crate::memory::forgetful_decisions;
use crate::properties::{FIRST_STEP, SLICES};
use crate::scanner::{Comments, Scanner, Stops};
use crate::{Error, LoadedModel, Need, Note, NoteKind, ReadOptions, Source};

const BLOCKS: [&str; 11] = [
    "potential",
    "node",
    "net",
    "discrete",
    "continuous",
    "decision",
    "utility",
    "function",
    "class",
    "instance",
    "temporal",
];

/// The attributes of a `net` or a `class` that are read.
const HEADING: [&str; 4] = ["name", "label", FIRST_STEP, SLICES];

struct Reader<'a> {
    net: Assembler<'a>,
    draft: Draft<'a>,
    decisions: BTreeSet<usize>,
    clones: Clones<'a>,
    slicing: Slicing,
    /// Whether a clone has turned up in what was being read as a static network.
    has_met_clone: bool,
}

/// Whether the text opens with a block.
pub(crate) fn opens(source: &Source) -> bool {
    let mut scanner = Scanner::with_comments(source, Comments::Percent);
    match scanner.keyword(&BLOCKS, "a block") {
        Ok((keyword, _)) => {
            if matches!(keyword, "discrete" | "continuous") {
                scanner.word();
            }
            let _name = scanner.word();
        }
        Err(_) => return false,
    }
    // A graph's `node -> {a b}` has no attribute.
    scanner.eat(b'{') && (scanner.eat(b'}') || scanner.key("a key").is_ok() && scanner.eat(b'='))
}

pub(crate) fn parse(
    source: &Source,
    options: &ReadOptions,
    need: Need,
) -> Result<LoadedModel, Error> {
    let mut scanner = Scanner::with_comments(source, Comments::Percent);
    let class = if scanner.clone().word() == "class" {
        scanner.word();
        let name = scanner.key("the class's name")?;
        scanner.expect(b'{')?;
        Some(name)
    } else {
        None
    };
    let read = |clones| {
        let mut reader = Reader {
            net: Assembler::new(source, options, need),
            draft: Draft::default(),
            decisions: BTreeSet::new(),
            clones,
            slicing: Slicing { slices: None, has_prior_slice: true },
            has_met_clone: false,
        };
        reader.file(&mut scanner.clone(), class).map(|()| reader)
    };
    // Clones change every node's name, so the first one starts the reading again.
    let mut reader = read(Clones::default())?;
    if reader.has_met_clone {
        reader = read(Clones::find(scanner.clone())?)?;
    }
    let mut loaded = reader.finish(&scanner)?;
    let variables = Vec::from_iter(forgetful_decisions(&loaded.model).into_iter().map(Into::into));
    if !variables.is_empty() && need == Need::Probabilities {
        loaded.notes.push(Note { kind: NoteKind::LimitedMemory, variables });
    }
    Ok(loaded)
}

impl<'a> Reader<'a> {
    /// Reads on from the start of the file, or from the opening brace of its class. A class is an
    /// ordinary network if it holds no instance of another.
    fn file(&mut self, scanner: &mut Scanner<'a>, class: Option<&str>) -> Result<(), Error> {
        if let Some(name) = class {
            self.net.entitle(name);
            self.net.has_end_mark = true;
            while !self.has_met_clone && !scanner.eat(b'}') {
                self.class_member(scanner)?;
            }
        }
        while !self.has_met_clone && scanner.peek().is_some() {
            self.block(scanner)?;
        }
        Ok(())
    }

    fn finish(mut self, scanner: &Scanner<'a>) -> Result<LoadedModel, Error> {
        for master in self.clones.masters() {
            self.variable(scanner, master)?;
        }
        self.net.end_blind_decisions(self.decisions)?;
        self.net.turn_upright()?;
        if self.clones.is_empty() {
            self.net.finish()
        } else {
            self.net.finish_dynamic(self.slicing)
        }
    }

    fn class_member(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Error> {
        let mut ahead = scanner.clone();
        let key = ahead.key("`node`, `potential`, an attribute or `}`")?;
        if !ahead.eat(b'=') {
            return self.block(scanner);
        }
        *scanner = ahead;
        if key != "name" && HEADING.contains(&key) {
            self.heading(scanner, key, key)?;
        } else {
            scanner.skip_value()?;
        }
        scanner.end_statement()
    }

    fn block(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Error> {
        let mut keyword = scanner.keyword(&BLOCKS, "`net`, `node` or `potential`")?;
        if keyword.0 == "discrete" {
            keyword = scanner.keyword(&["node", "decision", "function"], "`node`")?;
        }
        match keyword {
            ("net", _) => scanner.block(&HEADING, |scanner, key, at| self.heading(scanner, key, at)),
            ("node", _) => self.discrete_node(scanner),
            ("continuous", _) => self.continuous_node(scanner),
            ("decision", _) => self.decision(scanner),
            ("utility", _) => self.utility(scanner),
            ("potential", _) => self.potential(scanner),
            ("temporal", at) => {
                let (clone, _) = clones::heading(scanner)?;
                if self.clones.is_empty() {
                    self.has_met_clone = true;
                } else if !self.clones.is_clone(clone) {
                    return Err(scanner.error(at, "this clone is outside the class"));
                }
                scanner.skip_group()
            }
            ("class" | "instance", at) => Err(scanner.error(
                at,
                "several classes, and instances of classes, are not supported; save the run-time domain as .net",
            )),
            (kind, at) => Err(scanner.unsupported(at, format_args!("{kind} nodes"))),
        }
    }

    fn heading(&mut self, scanner: &mut Scanner<'a>, key: &str, at: &str) -> Result<(), Error> {
        // aGrUM writes the name unquoted, whatever it holds.
        const LINE_END: Stops = Stops::of(b";\r\n");
        match key {
            FIRST_STEP => self.slicing.has_prior_slice = scanner.label()? != "0",
            SLICES => {
                let slices = scanner.label()?.parse().ok().filter(|&slices| slices > 0);
                let refusal = || scanner.error(at, "the number of slices must be 1 or more");
                self.slicing.slices = Some(slices.ok_or_else(refusal)?);
            }
            _ if scanner.peek() == Some(b'"') => self.net.entitle(&scanner.label()?),
            _ => self.net.entitle(scanner.until(&LINE_END)),
        }
        Ok(())
    }

    /// The variable that the file calls `name`.
    fn variable(&self, scanner: &Scanner<'a>, name: &'a str) -> Result<usize, Error> {
        let ours = self.clones.rename(name);
        let found = self.net.variable(name, &ours);
        if found.is_err() && !self.clones.is_empty() && self.net.utility(&ours).is_none() {
            return Err(scanner.error(name, format_args!("there is no node `{name}` so far")));
        }
        found
    }

    fn potential(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Error> {
        let (child, parents) = scanner.family()?;
        let utility = self.net.utility(&self.clones.rename(child));
        if utility.is_none() {
            self.draft.child = self.variable(scanner, child)?;
        }
        self.draft.parents.clear();
        for parent in &parents {
            self.draft.parents.push(self.variable(scanner, parent)?);
            if self.clones.is_clone(child) && !self.clones.is_clone(parent) {
                let message = format!(
                    "`{parent}` cannot be a parent of the clone `{child}`, which is a slice earlier"
                );
                return Err(scanner.error(parent, message));
            }
        }
        if let Some(utility) = utility {
            return self.utility_values(scanner, utility, child);
        } else if self.decisions.contains(&self.draft.child) {
            // Its `data` is only a policy to start from.
            scanner.block(&[], |_, _, _| Ok(()))?;
            return self.net.end_decision(&self.draft, child);
        }
        self.net.begin_at(&mut self.draft, child)?;
        if self.net.declared().is_continuous(self.draft.child) {
            self.gaussian(scanner, &parents)
        } else {
            self.table(scanner)
        }
    }

    fn gaussian(&mut self, scanner: &mut Scanner<'a>, parents: &[&'a str]) -> Result<(), Error> {
        let mut normals = Vec::new();
        scanner.block(&["data"], |scanner, _, at| {
            if self.net.rules.need == Need::Graph {
                return scanner.skip_value();
            }
            if !normals.is_empty() {
                return Err(scanner.error(at, "this potential has `data` twice"));
            }
            normals = normal::read_normals(scanner, self.net.declared(), &self.draft, parents)?;
            Ok(())
        })?;
        self.net.end_gaussian(&self.draft, normals)
    }

    fn table(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Error> {
        let Self { net, draft, .. } = self;
        let given = numbers_block(scanner, |scanner, at| {
            scanner.nested_numbers(&mut draft.numbers)?;
            net.add(draft, Part::ChildFastest, at)
        })?;
        match given {
            Given { has_data: false, has_expression: true } => {
                net.end_without_numbers(draft, UNGENERATED)
            }
            Given { has_data: false, .. } => {
                net.end_without_numbers(draft, "has no `data` in its potential")
            }
            Given { has_expression, .. } => {
                if has_expression {
                    net.note(NoteKind::Expression, draft.child);
                }
                net.end(draft)
            }
        }
    }

    fn utility_values(
        &mut self,
        scanner: &mut Scanner<'a>,
        utility: usize,
        name: &'a str,
    ) -> Result<(), Error> {
        let mut values = Vec::new();
        let given = numbers_block(scanner, |scanner, _| {
            if scanner.peek() == Some(b'(') {
                return scanner.nested_numbers(&mut values);
            }
            values.push(scanner.number()?);
            Ok(())
        })?;
        if given.has_expression && given.has_data {
            self.net.rules.notes.add(NoteKind::Expression, name);
        } else if given.has_expression && self.net.rules.need == Need::Probabilities {
            return Err(scanner.error(name, format_args!("`{name}` {UNGENERATED}")));
        }
        self.net.define_utility(utility, name, &self.draft.parents, values)
    }
}

const UNGENERATED: &str =
    "has an equation (`model_data`) and no `data`; have Hugin generate its table";

/// What the block of a potential holds.
#[derive(Default)]
struct Given {
    has_data: bool,
    has_expression: bool,
}

/// Reads the block of a table or a utility. `read_data` takes what follows `data =`.
fn numbers_block<'a>(
    scanner: &mut Scanner<'a>,
    mut read_data: impl FnMut(&mut Scanner<'a>, &'a str) -> Result<(), Error>,
) -> Result<Given, Error> {
    let mut given = Given::default();
    scanner.block(&["data", "model_data"], |scanner, key, at| {
        if key == "data" {
            given.has_data = true;
            return read_data(scanner, at);
        }
        let mut ahead = scanner.clone();
        given.has_expression = !(ahead.eat(b'(') && ahead.eat(b')'));
        scanner.skip_value()
    })?;
    Ok(given)
}
