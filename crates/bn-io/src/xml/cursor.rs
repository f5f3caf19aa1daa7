//! Walks through the elements of a document, handing out slices of the source.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::events::Event;
use quick_xml::events::attributes::{AttrError, Attributes};

use super::text::check_references;
use crate::error::excerpt;
use crate::{Error, ErrorKind, Source};

const MAX_DEPTH: usize = 256;

/// A position in a document. After [`child`](Self::child) has entered an element, a reader leaves
/// it with [`text`](Self::text), with [`skip`](Self::skip), or by taking all of its children.
pub(super) struct Cursor<'a> {
    pub(super) source: &'a Source,
    reader: Reader<&'a [u8]>,
    /// Where the reader's input starts in the source.
    base: usize,
    /// The names of the elements that have been entered.
    open: Vec<&'a str>,
    /// Whether the innermost of them was written as `<name/>`.
    is_empty: bool,
    /// The comments outside the root element.
    pub(super) remarks: Vec<&'a str>,
}

/// A start tag.
#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    /// The name, without any namespace prefix.
    pub(super) name: &'a str,
    /// All that stands between the brackets.
    tag: &'a str,
}

impl Element<'_> {
    /// Whether the element is called `name`, in any letter case.
    #[inline]
    pub(super) fn is(self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }
}

enum Step<'a> {
    Enter(Element<'a>),
    /// Holds the offset of the end tag.
    Leave(usize),
    Text(&'a str),
}

impl<'a> Cursor<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        let (reader, base) = reader_at(source.text(), 0);
        Self { source, reader, base, open: Vec::new(), is_empty: false, remarks: Vec::new() }
    }

    /// Enters the next child of the current element or, if there is none, leaves that element.
    pub(super) fn child(&mut self) -> Result<Option<Element<'a>>, Error> {
        match self.step()? {
            Step::Enter(element) => Ok(Some(element)),
            Step::Leave(_) => Ok(None),
            Step::Text(text) => {
                let text = text.lines().next().unwrap_or(text).trim_ascii_end();
                let message = format!("expected an XML element, found `{}`", excerpt(text));
                Err(self.source.error(text, message))
            }
        }
    }

    /// Leaves an element that holds only text, and returns that raw and trimmed.
    pub(super) fn text(&mut self) -> Result<&'a str, Error> {
        let start = self.offset();
        loop {
            match self.step()? {
                Step::Text(_) => {}
                Step::Enter(element) => return Err(self.unexpected(element, "text")),
                Step::Leave(end) => {
                    let raw = self.source.text()[start..end].trim_ascii();
                    return check_references(self.source, raw).map(|()| raw);
                }
            }
        }
    }

    /// Puts the [`text`](Self::text) of an element that may occur only once into `slot`.
    pub(super) fn once(
        &mut self,
        element: Element<'a>,
        slot: &mut Option<&'a str>,
    ) -> Result<(), Error> {
        match slot.replace(self.text()?) {
            None => Ok(()),
            Some(_) => Err(self.error(element, format_args!("<{}> is given twice", element.name))),
        }
    }

    /// Leaves the current element, whatever it holds.
    pub(super) fn skip(&mut self) -> Result<(), Error> {
        let depth = self.open.len();
        while self.open.len() >= depth {
            self.step()?;
        }
        Ok(())
    }

    /// Checks that nothing follows the root element.
    pub(super) fn finish(&mut self) -> Result<(), Error> {
        self.child()?.map_or(Ok(()), |element| Err(self.unexpected(element, "the end of the file")))
    }

    /// The raw value of an attribute, whose name may be in any letter case.
    pub(super) fn attribute(
        &self,
        element: Element<'a>,
        key: &str,
    ) -> Result<Option<&'a str>, Error> {
        let value = attribute(element.tag, key).map_err(|fault| {
            let message = match fault {
                AttrError::Duplicated(..) => format!("the attribute `{key}` is given twice"),
                _ => "expected attributes in the form name=\"value\"".to_owned(),
            };
            self.source.error(element.tag, message)
        })?;
        value.map(|raw| check_references(self.source, raw).map(|()| raw)).transpose()
    }

    #[cold]
    pub(super) fn error(&self, element: Element<'a>, message: impl std::fmt::Display) -> Error {
        self.source.error(element.name, message)
    }

    #[cold]
    pub(super) fn unexpected(&self, element: Element<'a>, expected: &str) -> Error {
        self.error(element, format_args!("expected {expected}, found <{}>", excerpt(element.name)))
    }

    fn offset(&self) -> usize {
        self.base + self.reader.buffer_position() as usize
    }

    fn step(&mut self) -> Result<Step<'a>, Error> {
        if std::mem::take(&mut self.is_empty) {
            self.open.pop();
            return Ok(Step::Leave(self.offset()));
        }
        let text = self.source.text();
        loop {
            let rest = text[self.offset()..].trim_start_matches([' ', '\t', '\r', '\n']);
            let start = text.len() - rest.len();
            // aGrUM writes comments as `<!- ... ->`, which no XML library takes.
            if rest.strip_prefix("<!-").is_some_and(|comment| !comment.starts_with('-')) {
                let length = rest.find('>').map_or(rest.len(), |end| end + 1);
                (self.reader, self.base) = reader_at(text, start + length);
                continue;
            }
            let event = self.reader.read_event().map_err(|fault| {
                let cause = std::error::Error::source(&fault).unwrap_or(&fault);
                let place = &rest[..rest.ceil_char_boundary(rest.len().min(1))];
                self.source.error(place, format_args!("this is not valid XML: {cause}"))
            })?;
            match event {
                Event::Start(tag) => return self.enter(&rest[1..][..tag.len()]),
                Event::Empty(tag) => {
                    self.is_empty = true;
                    return self.enter(&rest[1..][..tag.len()]);
                }
                Event::End(tag) => {
                    return self.leave(&rest[2..][..tag.len()]).map(|()| Step::Leave(start));
                }
                Event::Eof if self.open.is_empty() => return Ok(Step::Leave(start)),
                Event::Eof => {
                    return Err(self.unclosed(rest, "the file ends here; is it cut short?"));
                }
                Event::Text(_) | Event::CData(_) | Event::GeneralRef(_) => {
                    return Ok(Step::Text(&text[start..self.offset()]));
                }
                Event::Comment(_) if self.open.is_empty() => {
                    self.remarks.push(&text[start..self.offset()]);
                }
                _ => {}
            }
        }
    }

    fn enter(&mut self, tag: &'a str) -> Result<Step<'a>, Error> {
        let name = name_of(tag);
        if self.open.len() == MAX_DEPTH {
            let message = format_args!("elements are nested past the limit of {MAX_DEPTH} levels");
            return Err(self.source.error(name, message).of_kind(ErrorKind::TooLarge));
        }
        self.open.push(name);
        let local = name.bytes().position(|byte| byte == b':').map_or(0, |colon| colon + 1);
        Ok(Step::Enter(Element { name: &name[local..], tag }))
    }

    fn leave(&mut self, name: &'a str) -> Result<(), Error> {
        match self.open.pop_if(|open| open.eq_ignore_ascii_case(name)) {
            Some(_) => Ok(()),
            None => Err(self.unclosed(name, &format!("found </{}>", excerpt(name)))),
        }
    }

    #[cold]
    fn unclosed(&self, place: &str, found: &str) -> Error {
        let expected = match self.open.last() {
            Some(name) => format!("</{}>", excerpt(name)),
            None => "no end tag".to_owned(),
        };
        self.source.error(place, format_args!("expected {expected}, but {found}"))
    }
}

/// A reader of `text` from `start` on, and where its count of bytes begins.
fn reader_at(text: &str, start: usize) -> (Reader<&[u8]>, usize) {
    // The library would skip a byte-order mark without counting it.
    let rest = text[start..].trim_start_matches('\u{feff}');
    let mut reader = Reader::from_str(rest);
    let config = reader.config_mut();
    config.trim_text_start = true;
    config.allow_dangling_amp = true;
    // The cursor matches the tags, because a reader may start in the middle of the document.
    config.check_end_names = false;
    config.allow_unmatched_ends = true;
    (reader, text.len() - rest.len())
}

fn name_of(tag: &str) -> &str {
    &tag[..tag.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(tag.len())]
}

/// The raw value of an attribute in what stands between a tag's brackets.
pub(super) fn attribute<'a>(tag: &'a str, key: &str) -> Result<Option<&'a str>, AttrError> {
    let mut found = None;
    // The library's own search for duplicates compares every pair.
    for attribute in Attributes::new(tag, name_of(tag).len()).with_checks(false) {
        let attribute = attribute?;
        if let Cow::Borrowed(value) = attribute.value
            && attribute.key.0.eq_ignore_ascii_case(key)
            && found.replace(value).is_some()
        {
            return Err(AttrError::Duplicated(0, 0));
        }
    }
    Ok(found)
}
