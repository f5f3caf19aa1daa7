//! What the attributes in square brackets say about an edge or a node.

use std::borrow::Cow;
use std::rc::Rc;

use bn_structure::{Mark, Role};

use super::tokens::Tokens;
use crate::graph::flags::role_of;
use crate::{Error, Source};

/// `key`, or `key=value`.
pub(super) struct Attribute<'a> {
    pub(super) written_key: &'a str,
    key: Cow<'a, str>,
    value: Option<Value<'a>>,
}

#[derive(Clone)]
pub(super) struct Value<'a> {
    pub(super) written: &'a str,
    pub(super) text: Cow<'a, str>,
}

/// Reads any lists of attributes that come next.
pub(super) fn read<'a>(tokens: &mut Tokens<'a>) -> Result<Vec<Attribute<'a>>, Error> {
    let mut attributes = Vec::new();
    while tokens.eat("[")? {
        while !tokens.eat("]")? {
            let (written_key, key) = tokens.name("an attribute or `]`")?;
            let mut value = None;
            if tokens.eat("=")? {
                let (written, text) = tokens.name("a value")?;
                value = Some(Value { written, text });
            }
            attributes.push(Attribute { written_key, key, value });
            while tokens.eat(",")? || tokens.eat(";")? {}
        }
    }
    Ok(attributes)
}

impl Attribute<'_> {
    /// Whether it is `pag=true`, which Graphviz moves into `graph [...]` when it rewrites a file.
    pub(super) fn is_pag_flag(&self) -> bool {
        self.key == "pag" && self.value.as_ref().is_some_and(|value| value.text == "true")
    }

    /// The role that it is about, and whether it gives that role or takes it away.
    pub(super) fn role(&self) -> Option<(Role, bool)> {
        let Some(value) = &self.value else { return Some((role_of(&self.key)?, true)) };
        let is_true = !matches!(&*value.text.to_ascii_lowercase(), "false" | "no" | "0" | "");
        // The short spellings count only as flags: `target="_top"` is Graphviz's own.
        match &*self.key {
            // As DoWhy writes it.
            "observed" => Some((Role::Latent, !is_true)),
            "unobserved" => Some((Role::Latent, is_true)),
            name => Some((Role::named(name)?, is_true)),
        }
    }
}

/// Whether a `style`, which is a list such as `dashed,invis`, hides what has it.
fn is_invisible(style: &str) -> bool {
    let mut items = style.split(|c: char| c == ',' || c.is_whitespace());
    items.any(|item| matches!(item, "invis" | "invisible"))
}

/// Whether an edge is drawn, and with which ends.
#[derive(Clone, Copy, Default)]
pub(super) struct EdgeStyle {
    /// `dir`: whether the tail's and the head's shapes are drawn.
    drawn: Option<[bool; 2]>,
    /// `arrowtail` and `arrowhead`.
    shapes: [Option<Mark>; 2],
    is_invisible: bool,
    is_transparent: bool,
}

impl EdgeStyle {
    pub(super) fn apply(&mut self, source: &Source, attributes: &[Attribute]) -> Result<(), Error> {
        for attribute in attributes {
            let Some(Value { written, text }) = &attribute.value else { continue };
            let shape = match &**text {
                "none" => Mark::Tail,
                "dot" | "odot" => Mark::Circle,
                _ => Mark::Arrow,
            };
            match (&*attribute.key, &**text) {
                ("style", style) => self.is_invisible = is_invisible(style),
                ("color", color) => {
                    self.is_transparent = matches!(color, "transparent" | "invis" | "none");
                }
                ("arrowtail", _) => self.shapes[0] = Some(shape),
                ("arrowhead", _) => self.shapes[1] = Some(shape),
                ("dir", "") => self.drawn = None,
                ("dir", "none") => self.drawn = Some([false, false]),
                ("dir", "forward") => self.drawn = Some([false, true]),
                ("dir", "back") => self.drawn = Some([true, false]),
                ("dir", "both") => self.drawn = Some([true, true]),
                ("dir", _) => {
                    let message = "expected `forward`, `back`, `both` or `none`";
                    return Err(source.error(written, message));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether the edge is there only to steer the layout.
    pub(super) fn is_hidden(self) -> bool {
        self.is_invisible || self.is_transparent
    }

    /// The ends that Graphviz draws, in a graph that is directed or not.
    pub(super) fn marks(self, is_directed: bool) -> [Mark; 2] {
        let drawn = self.drawn.unwrap_or([false, is_directed]);
        [0, 1].map(
            |end| if drawn[end] { self.shapes[end].unwrap_or(Mark::Arrow) } else { Mark::Tail },
        )
    }
}

/// What is said of a node.
#[derive(Clone, Default)]
pub(super) struct NodeStyle<'a> {
    /// Shared, since a default label goes to every later node.
    pub(super) label: Option<Rc<Value<'a>>>,
    pub(super) roles: Vec<Role>,
    pub(super) is_invisible: bool,
}

impl<'a> NodeStyle<'a> {
    pub(super) fn apply(&mut self, attributes: &[Attribute<'a>]) {
        for attribute in attributes {
            if let Some((role, is_given)) = attribute.role() {
                self.roles.retain(|&other| other != role);
                if is_given {
                    self.roles.push(role);
                }
            }
            match (&*attribute.key, &attribute.value) {
                ("label", Some(label)) => self.label = Some(label.clone().into()),
                ("style", Some(style)) => self.is_invisible = is_invisible(&style.text),
                _ => {}
            }
        }
    }
}
