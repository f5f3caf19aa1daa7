//! The tokeniser for the network formats that are plain text.
//!
//! Tokens are slices of the source, so each one knows its place. A reader asks for the kind of token
//! that it wants, because the same characters can be a name in one place and a number in another.

mod attributes;

use std::fmt::Display;

use crate::error::{LINE_ENDS, excerpt};
use crate::{Error, Source};

/// A position in a source. Methods that read a token first skip white space and comments.
#[derive(Clone)]
pub(crate) struct Scanner<'a> {
    source: &'a Source,
    text: &'a str,
    at: usize,
    comments: Comments,
}

/// How a format marks its comments. The value is their first byte.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Comments {
    /// `//` to the end of the line, and `/* */`.
    Slashes = b'/',
    Percent = b'%',
    Hash = b'#',
}

/// A set of ASCII characters.
pub(crate) struct Stops([bool; 256]);

impl Stops {
    pub(crate) const fn of(mut bytes: &[u8]) -> Self {
        let mut set = [false; 256];
        while let [byte, rest @ ..] = bytes {
            set[*byte as usize] = true;
            bytes = rest;
        }
        Self(set)
    }

    #[inline]
    fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}

/// What people and Netica write in place of a number. It is read as NaN.
pub(crate) const NO_NUMBER: [&str; 5] = ["?", "*", "NA", "@undef", "@imposs"];

const WORD_END: Stops = Stops::of(b" \t\r\n\x0c{}()[],;|\"");
const NUMBER_END: Stops = Stops::of(b" \t\r\n\x0c{}(),;/%#");

impl<'a> Scanner<'a> {
    pub(crate) fn new(source: &'a Source) -> Self {
        Self::with_comments(source, Comments::Slashes)
    }

    pub(crate) fn with_comments(source: &'a Source, comments: Comments) -> Self {
        Self { source, text: source.text(), at: 0, comments }
    }

    /// An error about `part`, a slice of the text.
    #[cold]
    pub(crate) fn error(&self, part: &str, message: impl Display) -> Error {
        self.source.error(part, message)
    }

    /// Refuses a construct of the format. `what` is a plural.
    #[cold]
    pub(crate) fn unsupported(&self, part: &str, what: impl Display) -> Error {
        self.error(part, format_args!("{what} are not supported"))
    }

    /// The bytes not yet read.
    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Reads the next `length` bytes, which must be whole characters.
    #[inline]
    pub(crate) fn take(&mut self, length: usize) -> &'a str {
        self.at += length;
        &self.text[self.at - length..self.at]
    }

    /// The text from the start of an earlier `token` to here.
    #[inline]
    pub(crate) fn since(&self, token: &str) -> &'a str {
        &self.text[self.source.span_of(token).start..self.at]
    }

    /// The first byte of the next token. An unclosed comment is left as a token that nothing accepts.
    #[inline]
    pub(crate) fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                byte if byte.is_ascii_whitespace() => self.at += 1,
                byte if byte == self.comments as u8 && self.skip_comment() => {}
                byte => return Some(byte),
            }
        }
    }

    #[cold]
    fn skip_comment(&mut self) -> bool {
        let rest = &self.text[self.at..];
        let length = match rest.as_bytes() {
            [b'/', b'/', ..] | [b'%' | b'#', ..] => {
                Some(rest.find(LINE_ENDS).unwrap_or(rest.len()))
            }
            [b'/', b'*', ..] => rest[2..].find("*/").map(|end| end + 4),
            _ => None,
        };
        self.at += length.unwrap_or(0);
        length.is_some()
    }

    /// Reads `mark` if it comes next.
    #[inline]
    pub(crate) fn eat(&mut self, mark: u8) -> bool {
        let found = self.peek() == Some(mark);
        self.at += usize::from(found);
        found
    }

    /// Reads `mark`. If it is missing at the end of a line, the error points there.
    #[inline]
    pub(crate) fn expect(&mut self, mark: u8) -> Result<(), Error> {
        let from = self.at;
        if self.eat(mark) {
            Ok(())
        } else {
            Err(self.missing(from, &format!("`{}`", mark as char)))
        }
    }

    /// Reads the semicolon that ends a statement. The last in a block may lack it.
    #[inline]
    pub(crate) fn end_statement(&mut self) -> Result<(), Error> {
        if self.clone().peek() == Some(b'}') { Ok(()) } else { self.expect(b';') }
    }

    /// Reads up to one of `stops` or a comment, and leaves out the white space at the end.
    #[inline]
    pub(crate) fn until(&mut self, stops: &Stops) -> &'a str {
        self.peek();
        let rest = self.rest();
        let ends = |i: usize| {
            stops.has(rest[i])
                || rest[i] == self.comments as u8
                    && (rest[i] != b'/' || matches!(rest.get(i + 1), Some(b'/' | b'*')))
        };
        let length = (0..rest.len()).find(|&i| ends(i)).unwrap_or(rest.len());
        self.take(rest[..length].trim_ascii_end().len())
    }

    /// Reads up to white space or punctuation. The result is empty if no word comes next.
    #[inline]
    pub(crate) fn word(&mut self) -> &'a str {
        self.until(&WORD_END)
    }

    /// Reads one of `keywords`, in any letter case, and returns it as listed and as written.
    #[inline]
    pub(crate) fn keyword(
        &mut self,
        keywords: &[&'static str],
        expected: &str,
    ) -> Result<(&'static str, &'a str), Error> {
        let word = self.word();
        if let Some(keyword) = keywords.iter().find(|keyword| keyword.eq_ignore_ascii_case(word)) {
            return Ok((keyword, word));
        }
        self.at -= word.len();
        Err(self.unexpected(expected))
    }

    /// Reads a string in double quotes, if one comes next, and returns what is between them.
    #[inline]
    pub(crate) fn quoted(&mut self) -> Result<Option<&'a str>, Error> {
        if self.peek() != Some(b'"') {
            return Ok(None);
        }
        let rest = &self.text[self.at..];
        match rest[1..].find(['"', '\n', '\r']) {
            Some(length) if rest.as_bytes()[1 + length] == b'"' => {
                Ok(Some(&self.take(length + 2)[1..=length]))
            }
            _ => Err(self.source.error(rest, "this quote is not closed on its line")),
        }
    }

    /// Reads a quoted string, or else a non-empty text up to one of `stops`.
    #[inline]
    pub(crate) fn name(&mut self, stops: &Stops, expected: &str) -> Result<&'a str, Error> {
        match self.quoted()? {
            Some(name) => Ok(name),
            None => match self.until(stops) {
                "" => Err(self.unexpected(expected)),
                name => Ok(name),
            },
        }
    }

    /// Reads a whole number that is not negative, and returns it with its text.
    #[inline]
    pub(crate) fn count(&mut self, expected: &str) -> Result<(usize, &'a str), Error> {
        let word = self.word();
        if let Ok(count) = word.parse() {
            return Ok((count, word));
        }
        self.at -= word.len();
        Err(self.unexpected(expected))
    }

    /// Reads one number.
    #[inline]
    pub(crate) fn number(&mut self) -> Result<f64, Error> {
        self.peek();
        let rest = self.rest();
        match fast_float2::parse_partial(rest) {
            Ok((value, length)) if rest.get(length).is_none_or(|&next| NUMBER_END.has(next)) => {
                self.at += length;
                Ok(value)
            }
            _ => Err(self.unexpected("a number")),
        }
    }

    /// Reads one number, and returns it with its text.
    #[inline]
    pub(crate) fn spelt_number(&mut self) -> Result<(f64, &'a str), Error> {
        self.peek();
        let start = self.at;
        let number = self.number()?;
        Ok((number, &self.text[start..self.at]))
    }

    /// Appends numbers, separated by commas or white space, to `values`, and ends the statement.
    pub(crate) fn numbers(&mut self, values: &mut Vec<f64>) -> Result<(), Error> {
        loop {
            let from = self.at;
            if self.eat(b';') || self.peek() == Some(b'}') {
                return Ok(());
            }
            self.some_numbers(values, from, b';')?;
        }
    }

    /// Appends at least one number, with the comma after it. `from` is the end of the last token.
    #[inline]
    fn some_numbers(&mut self, values: &mut Vec<f64>, from: usize, close: u8) -> Result<(), Error> {
        let start = self.at;
        self.at = self.text.len() - number_run(self.rest(), values).len();
        if self.at == start {
            if !NO_NUMBER.contains(&self.clone().word()) {
                return Err(self.not_a_number(from, close));
            }
            self.word();
            values.push(f64::NAN);
        }
        let mut ahead = self.clone();
        if !self.text[start..self.at].trim_ascii_end().ends_with(',') && ahead.eat(b',') {
            *self = ahead;
        }
        Ok(())
    }

    #[cold]
    fn not_a_number(&mut self, from: usize, close: u8) -> Error {
        let expected = format!("a number or `{}`", close as char);
        match self.peek() {
            Some(b'0'..=b'9' | b'.' | b'-' | b',') => self.unexpected(&expected),
            _ => self.missing(from, &expected),
        }
    }

    /// An error at `from` if the next token is on a later line, and at that token otherwise.
    #[cold]
    fn missing(&mut self, from: usize, expected: &str) -> Error {
        let error = self.unexpected(expected);
        let is_later = self.text[from..self.at].contains(LINE_ENDS);
        if is_later { self.source.error(&self.text[from..from], error.message()) } else { error }
    }

    /// An error at the next token.
    #[cold]
    pub(crate) fn unexpected(&mut self, expected: &str) -> Error {
        if self.peek().is_none() {
            let end = self.text.trim_end().len();
            let message = format!("expected {expected}, but the file ends here; is it cut short?");
            return self.source.error(&self.text[end..end], message);
        }
        let rest = &self.text[self.at..];
        if rest.starts_with("/*") {
            return self.source.error(&rest[..2], "this comment is never closed");
        }
        // What ends a word is one byte long.
        let found = &rest[..self.clone().word().len().max(1)];
        if let Err(odd_space) = self.check_spaces(found) {
            return odd_space;
        }
        self.source.error(found, format!("expected {expected}, found `{}`", excerpt(found)))
    }

    /// Refuses a word with a space that does not separate, as text copied from a page often has.
    fn check_spaces(&self, word: &str) -> Result<(), Error> {
        let Some((at, space)) = word.char_indices().find(|(_, c)| c.is_whitespace()) else {
            return Ok(());
        };
        let message = format!("expected a plain space, found U+{:04X}", u32::from(space));
        Err(self.error(&word[at..at + space.len_utf8()], message))
    }
}

/// Reads numbers, each with its comma, for as long as single spaces part them. Returns the rest.
#[inline]
fn number_run<'a>(mut rest: &'a [u8], values: &mut Vec<f64>) -> &'a [u8] {
    loop {
        // Most entries of large tables are zero.
        while let Some(tail) = rest.strip_prefix(b"0.0, ") {
            values.push(0.0);
            rest = tail;
        }
        let Ok((value, length)) = fast_float2::parse_partial(rest) else { return rest };
        rest = match &rest[length..] {
            [b',', b' ', tail @ ..] | [b',' | b' ', tail @ ..] => tail,
            [next, ..] if !NUMBER_END.has(*next) => return rest,
            tail @ [b';', ..] => {
                values.push(value);
                return tail;
            }
            tail => tail,
        };
        values.push(value);
    }
}
