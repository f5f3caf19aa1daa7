//! Hugin's NET language.
//!
//! ```text
//! net { ATTRIBUTE = VALUE; ... }
//! node NAME { states = ("STATE" ...); label = "..."; position = (X Y); }
//! potential ( CHILD | PARENT ... ) { data = ((P ...) ...); }
//! ```

use std::borrow::Cow;

use bn_net::Network;

use crate::assembler::{Assembler, Draft, Looks, Part};
use crate::scanner::{Comments, Scanner, Stops};
use crate::{Error, ReadOptions, Source};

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
const STATE_END: Stops = Stops::of(b" \t\r\n)\"");

/// Whether the text opens with a block.
pub(crate) fn opens(source: &Source) -> bool {
    let mut scanner = Scanner::with_comments(source, Comments::Percent);
    match scanner.keyword(&BLOCKS, "a block") {
        Ok(("discrete" | "continuous", _)) => _ = (scanner.word(), scanner.word()),
        Ok(_) => _ = scanner.word(),
        Err(_) => return false,
    }
    // A graph's `node -> {a b}` has no attribute.
    scanner.eat(b'{') && (scanner.eat(b'}') || scanner.key("a key").is_ok() && scanner.eat(b'='))
}

pub(crate) fn parse(source: &Source, options: &ReadOptions) -> Result<Network, Error> {
    let scanner = &mut Scanner::with_comments(source, Comments::Percent);
    let mut assembler = Assembler::new(source, options);
    let mut draft = Draft::default();
    while scanner.peek().is_some() {
        let mut block = scanner.keyword(&BLOCKS, "`net`, `node` or `potential`")?;
        if block.0 == "discrete" {
            block = scanner.keyword(&["node", "decision", "function"], "`node`")?;
        }
        match block {
            ("net", _) => header(scanner, &mut assembler)?,
            ("node", _) => node(scanner, &mut assembler)?,
            ("potential", _) => potential(scanner, &mut assembler, &mut draft)?,
            ("class", at) => return Err(scanner.unsupported(at, "object-oriented `class` files")),
            (kind, at) => return Err(scanner.unsupported(at, format_args!("{kind} nodes"))),
        }
    }
    assembler.finish()
}

fn header<'a>(scanner: &mut Scanner<'a>, assembler: &mut Assembler<'a>) -> Result<(), Error> {
    scanner.block(&["name", "label"], |scanner, _, _| {
        // aGrUM writes the name unquoted, whatever it holds.
        const LINE_END: Stops = Stops::of(b";\r\n");
        let is_quoted = scanner.peek() == Some(b'"');
        assembler.entitle(&if is_quoted {
            scanner.label()?
        } else {
            scanner.until(&LINE_END).into()
        });
        Ok(())
    })
}

fn node<'a>(scanner: &mut Scanner<'a>, assembler: &mut Assembler<'a>) -> Result<(), Error> {
    let name = scanner.key("the node's name")?;
    let (mut states, mut values, mut subtype) = (Vec::new(), Vec::new(), "label");
    let mut looks = Looks::default();
    let list = |scanner: &mut Scanner<'a>| {
        scanner.expect(b'(')?;
        scanner.items(b')', |scanner| scanner.text(&STATE_END, "a state or `)`"))
    };
    let known = ["states", "label", "position", "subtype", "state_values"];
    scanner.block(&known, |scanner, key, _| {
        match key {
            "states" => states = list(scanner)?,
            "state_values" => values = list(scanner)?,
            "label" => looks.label = Some(scanner.label()?),
            "position" => looks.position = Some(scanner.point()?),
            _ => subtype = scanner.key("a subtype")?,
        }
        Ok(())
    })?;
    // The states of numbered and interval nodes often have empty labels.
    for (index, state) in states.iter_mut().enumerate().filter(|(_, state)| state.is_empty()) {
        *state = match (subtype, values.get(index..).unwrap_or_default()) {
            ("interval", [low, high, ..]) => format!("{low} - {high}").into(),
            ("number", [value, ..]) => Cow::clone(value),
            ("boolean", _) => (index > 0).to_string().into(),
            _ => index.to_string().into(),
        };
    }
    assembler.declare_at(name, name, &states)?;
    assembler.decorate(looks)
}

fn potential<'a>(
    scanner: &mut Scanner<'a>,
    assembler: &mut Assembler<'a>,
    draft: &mut Draft<'a>,
) -> Result<(), Error> {
    let (child, parents) = scanner.family()?;
    assembler.begin(draft, child, &parents)?;
    scanner.block(&["data", "model_data"], |scanner, key, at| {
        if key == "data" {
            scanner.nested_numbers(&mut draft.numbers)?;
            return assembler.add(draft, Part::ChildFastest, at);
        }
        // Hugin computes the table anew from these, so a `data` beside them may be stale.
        let is_empty = scanner.eat(b'(') && scanner.eat(b')');
        if is_empty { Ok(()) } else { Err(scanner.unsupported(at, "equations (`model_data`)")) }
    })?;
    if draft.numbers.is_empty() {
        return Err(scanner.error(child, format_args!("the potential of `{child}` has no `data`")));
    }
    assembler.end(draft)
}
