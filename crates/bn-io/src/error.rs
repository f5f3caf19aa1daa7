//! Errors that say where they are.

use std::fmt;
use std::ops::Range;

/// Why a file could not be read or written. It displays as `file:line:column: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

// Boxed, so that the readers' results fit in registers.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    file: String,
    place: Option<Place>,
    message: String,
}

/// The kinds of [`Error`] that a caller may want to treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file could not be opened, read, decompressed or written.
    Io(std::io::ErrorKind),
    /// A limit in [`ReadOptions`](crate::ReadOptions) would be passed.
    TooLarge,
    /// A name is not text in the encoding used. See [`encoding`](crate::ReadOptions::encoding).
    Encoding,
    /// A row's sum is too far from 1. See [`normalize`](crate::ReadOptions::normalize).
    RowSum,
    /// A table is missing, or holds placeholders. See [`Need`](crate::Need).
    NoNumbers,
    /// A line of a graph file is neither an edge nor a name.
    NotAnEdge,
    /// The graph has bidirected edges or is a PAG. See [`read_mixed_graph`](crate::read_mixed_graph).
    MixedGraph,
    /// Any other fault in the content.
    Invalid,
}

/// A place in a file, with the text around it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The line's text before the fault, shortened if it is long.
    pub before: String,
    /// The offending text, cut at the end of the line. It is empty where something is missing.
    pub text: String,
    /// The rest of the line, shortened if it is long.
    pub after: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, file: &str, message: impl fmt::Display) -> Self {
        let (file, message) = (file.to_owned(), message.to_string());
        Self(Box::new(Details { kind, file, place: None, message }))
    }

    pub(crate) fn io(file: &str, action: &str, error: &std::io::Error) -> Self {
        Self::new(ErrorKind::Io(error.kind()), file, format_args!("cannot {action}: {error}"))
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    pub(crate) fn of_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// What kind of fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file's name.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// Where the fault is, unless it concerns the file as a whole.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// The cause, without the file and place.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.file())?;
        if let Some(Place { line, column, .. }) = self.place() {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": {}", self.message())
    }
}

impl std::error::Error for Error {}

pub(crate) const LINE_ENDS: [char; 2] = ['\n', '\r'];

impl Place {
    /// Locates a range of bytes. Lines end in LF, CRLF or CR.
    pub(crate) fn find(text: &str, span: Range<usize>) -> Self {
        let (head, tail) = text.split_at(text.floor_char_boundary(span.start));
        let breaks = head.bytes().filter(|byte| matches!(byte, b'\n' | b'\r')).count();
        let before = head.rsplit(LINE_ENDS).next().unwrap_or_default();
        let rest = tail.split(LINE_ENDS).next().unwrap_or_default();
        let (offending, after) = rest.split_at(rest.ceil_char_boundary(span.len().min(rest.len())));
        let shown = before.ceil_char_boundary(before.len().saturating_sub(EXCERPT));
        let is_cut = offending.len() > EXCERPT;
        Self {
            line: 1 + breaks - head.matches("\r\n").count(),
            column: 1 + before.chars().count(),
            before: format!("{}{}", if shown > 0 { "…" } else { "" }, &before[shown..]),
            text: excerpt(offending),
            after: if is_cut { String::new() } else { excerpt(after) },
        }
    }
}

/// The most bytes of the user's text that are quoted in one piece.
const EXCERPT: usize = 60;

pub(crate) fn excerpt(text: &str) -> String {
    let end = text.floor_char_boundary(EXCERPT);
    format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" })
}
