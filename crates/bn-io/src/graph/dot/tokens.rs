//! The tokens of DOT and dagitty.

use std::borrow::Cow;

use super::Dialect;
use crate::error::{LINE_ENDS, excerpt};
use bn_structure::Mark;

use crate::graph::links::marks_of;
use crate::{Error, Source};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind<'a> {
    Name(Cow<'a, str>),
    Link([Mark; 2]),
    Symbol,
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind<'a>,
    /// With its quotes, so a quoted name is never taken for a keyword or a symbol.
    pub(super) written: &'a str,
}

pub(super) struct Tokens<'a> {
    source: &'a Source,
    dialect: Dialect,
    rest: &'a str,
    pub(super) next: Token<'a>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(source: &'a Source, dialect: Dialect) -> Result<Self, Error> {
        let next = Token { kind: Kind::End, written: "" };
        let mut tokens = Self { source, dialect, rest: source.text(), next };
        tokens.advance()?;
        Ok(tokens)
    }

    pub(super) fn is_at(&self, word: &str) -> bool {
        self.next.written.eq_ignore_ascii_case(word)
    }

    pub(super) fn eat(&mut self, word: &str) -> Result<bool, Error> {
        Ok(self.is_at(word) && self.advance().map(|()| true)?)
    }

    pub(super) fn expect(&mut self, word: &str) -> Result<(), Error> {
        if self.eat(word)? { Ok(()) } else { Err(self.unexpected(&format!("`{word}`"))) }
    }

    /// The next name, as written and as meant.
    pub(super) fn name(&mut self, expected: &str) -> Result<(&'a str, Cow<'a, str>), Error> {
        let Kind::Name(name) = &mut self.next.kind else { return Err(self.unexpected(expected)) };
        let found = (self.next.written, std::mem::take(name));
        self.advance().map(|()| found)
    }

    pub(super) fn optional_name(&mut self) -> Result<Option<Cow<'a, str>>, Error> {
        let is_name = matches!(self.next.kind, Kind::Name(_));
        is_name.then(|| Ok(self.name("a name")?.1)).transpose()
    }

    #[cold]
    pub(super) fn unexpected(&self, expected: &str) -> Error {
        let message = match self.next.written {
            "" => format!("expected {expected}, but the file ends"),
            found => format!("expected {expected}, found `{}`", excerpt(found)),
        };
        self.source.error(self.next.written, message)
    }

    pub(super) fn advance(&mut self) -> Result<(), Error> {
        self.skip_blanks()?;
        let start = self.rest;
        let link = |length| Some((length, marks_of(start.get(..length)?)?));
        let kind = if start.is_empty() {
            Kind::End
        } else if start.starts_with('"') {
            Kind::Name(self.quoted()?.into())
        } else if let Some((length, marks)) =
            start.starts_with(['-', '<', '@']).then(|| link(3).or(link(2))).flatten()
        {
            // In `a--oak` the `o` belongs to the name.
            let is_short = start[..length].ends_with('o');
            let (length, marks) = link(2).filter(|_| is_short).unwrap_or((length, marks));
            self.take(length);
            Kind::Link(marks)
        } else if start.starts_with('<') {
            Kind::Name(self.html()?.into())
        } else {
            let sign = usize::from(matches!(start.as_bytes(), [b'-', b'0'..=b'9' | b'.', ..]));
            let after = start[sign..].trim_start_matches(is_bare);
            match start.len() - after.len() {
                0 => {
                    self.take(start.ceil_char_boundary(1));
                    Kind::Symbol
                }
                length => Kind::Name(self.take(length).into()),
            }
        };
        self.next = Token { kind, written: &start[..start.len() - self.rest.len()] };
        Ok(())
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn unclosed(&self, what: &str) -> Error {
        self.source.error(&self.rest[..1], format_args!("this {what} is not closed"))
    }

    fn skip_blanks(&mut self) -> Result<(), Error> {
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.starts_with('#') || self.rest.starts_with("//") {
                self.take(self.rest.find(LINE_ENDS).unwrap_or(self.rest.len()));
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                self.rest = comment.split_once("*/").ok_or_else(|| self.unclosed("comment"))?.1;
            } else {
                return Ok(());
            }
        }
    }

    /// A quoted string, and any that `+` joins to it.
    fn quoted(&mut self) -> Result<String, Error> {
        let mut name = String::new();
        loop {
            let mut chars = self.rest.char_indices().skip(1).peekable();
            let end = loop {
                let (at, c) = chars.next().ok_or_else(|| self.unclosed("quote"))?;
                let escapes = |next| {
                    matches!(next, '"' | '\n' | '\r') || next == c && self.dialect == Dialect::Dot
                };
                match chars.next_if(|&(_, next)| c == '\\' && escapes(next)) {
                    Some((_, '\r')) => drop(chars.next_if(|&(_, next)| next == '\n')),
                    Some((_, '\n')) => {}
                    Some((_, next)) => name.push(next),
                    None if c == '"' => break at,
                    None => name.push(c),
                }
            };
            self.take(end + 1);
            match self.rest.trim_start().strip_prefix('+').map(str::trim_start) {
                Some(more) if more.starts_with('"') => self.rest = more,
                _ => return Ok(name),
            }
        }
    }

    fn html(&mut self) -> Result<&'a str, Error> {
        let mut depth = 0usize;
        let end = self.rest.bytes().position(|byte| {
            depth = depth + usize::from(byte == b'<') - usize::from(byte == b'>');
            depth == 0
        });
        let end = end.ok_or_else(|| self.unclosed("`<`"))?;
        Ok(&self.take(end + 1)[1..end])
    }
}

/// A word processor's quotes, dashes and arrows are refused rather than taken into a name.
fn is_bare(c: char) -> bool {
    let is_typographic = matches!(c, '\u{2010}'..='\u{201f}' | '\u{2190}'..='\u{21ff}');
    c.is_ascii_alphanumeric()
        || matches!(c, '_' | '.')
        || !c.is_ascii() && !c.is_whitespace() && !is_typographic
}
