//! The text form: an edge such as `a -> b` or `a o-> b`, or a name alone, on each line, and comments
//! after `#`. The line `[pag]` says that the graph is a PAG.
//! A name alone may have flags, as in `soil [latent]` or `age [cuts 30 50]`.

use std::borrow::Cow;
use std::io::{self, Write};

use bn_structure::{Mark, MixedEdge, Pdag};

use super::assembly::{Assembly, Parsed};
use super::flags::{self, Flag};
use super::links::marks_of;
use super::written::Written;
use crate::error::{LINE_ENDS, excerpt};
use crate::{Error, ErrorKind, Source};

const PAG_FLAG: &str = "[pag]";

pub(super) fn parse(source: &Source) -> Result<Parsed, Error> {
    let mut graph = Assembly::new(source);
    let names = &mut graph.names;
    let mut edges = Vec::new();
    let mut nodes = Vec::new();
    let Flags { of_nodes, pag } = scan(source, |mentions| {
        // In a loop of their own, the lookups' cache misses overlap.
        let mut known = names.len();
        nodes.clear();
        nodes.extend(mentions.iter().map(|mention| names.intern(&mention.name)));
        for (i, mention) in mentions.iter().enumerate() {
            if nodes[i] == known {
                source.check_name(mention.written)?;
                known += 1;
            }
            if let Some(marks) = mention.link {
                edges.push(MixedEdge { nodes: [nodes[i - 1], nodes[i]], marks });
            }
        }
        Ok(())
    })?;
    if names.is_empty() {
        return Err(
            source.file_error("the file has no nodes; write an edge as `a -> b` or `a -- b`")
        );
    }
    for Flagged { written, name, flag } in of_nodes {
        let node = graph.names.index_of(&name).expect("every mention is a node");
        match flag {
            Flag::Role(role) => graph.roles.push((node, role)),
            Flag::Measure(measure) => graph.measures.push((node, measure, written)),
        }
    }
    graph.pag_flag = pag;
    graph.finish_with(edges, || places_of_edges(source))
}

/// Reads the file again for the places of its edges, which a sound and plain file need not pay for.
#[cold]
fn places_of_edges(source: &Source) -> Vec<&str> {
    let mut places = Vec::new();
    let scanned = scan(source, |mentions| {
        for pair in mentions.windows(2).filter(|pair| pair[1].link.is_some()) {
            let [left, right] = [0, 1].map(|i| source.span_of(pair[i].written));
            places.push(&source.text()[left.start..right.end]);
        }
        Ok(())
    });
    scanned.expect("the file has been read once");
    places
}

/// The marks at the nodes on its left and right.
type Link = [Mark; 2];

/// A name in the file, and its link to the name before.
struct Mention<'a> {
    link: Option<Link>,
    written: &'a str,
    name: Cow<'a, str>,
}

/// All that a file has in square brackets.
#[derive(Default)]
struct Flags<'a> {
    of_nodes: Vec<Flagged<'a>>,
    pag: Option<&'a str>,
}

/// One flag, and the name that it follows.
struct Flagged<'a> {
    written: &'a str,
    name: Cow<'a, str>,
    flag: Flag,
}

/// Calls `found` with the mentions of a few whole lines at a time. Returns the flags.
fn scan<'a>(
    source: &'a Source,
    mut found: impl FnMut(&[Mention<'a>]) -> Result<(), Error>,
) -> Result<Flags<'a>, Error> {
    const BATCH: usize = 256;
    let mut flags = Flags::default();
    let mut mentions = Vec::new();
    let mut cursor = Cursor { source, rest: source.text() };
    loop {
        cursor.rest = cursor.rest.trim_start();
        if cursor.rest.is_empty() {
            found(&mentions)?;
            return Ok(flags);
        } else if cursor.rest.starts_with('#') {
            cursor.rest = cursor.rest.trim_start_matches(|c| !LINE_ENDS.contains(&c));
            continue;
        } else if cursor.rest.starts_with('[')
            && super::strip_heading(cursor.rest, PAG_FLAG).is_some()
        {
            flags.pag = Some(cursor.take(PAG_FLAG.len()));
            continue;
        }
        let first = cursor.mention(None)?;
        if !cursor.at_line_end() && cursor.rest.starts_with('[') {
            for flag in cursor.flags()? {
                flags.of_nodes.push(Flagged {
                    written: first.written,
                    name: first.name.clone(),
                    flag,
                });
            }
        }
        mentions.push(first);
        while !cursor.at_line_end() {
            let link = cursor.link()?;
            mentions.push(cursor.mention(Some(link))?);
        }
        if mentions.len() >= BATCH {
            found(&mentions)?;
            mentions.clear();
        }
    }
}

struct Cursor<'a> {
    source: &'a Source,
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    /// Skips blanks, and says whether only a comment is left of the line.
    #[inline]
    fn at_line_end(&mut self) -> bool {
        self.rest =
            self.rest.trim_start_matches(|c: char| c.is_whitespace() && !LINE_ENDS.contains(&c));
        matches!(self.rest.as_bytes(), [] | [b'\n' | b'\r' | b'#', ..])
    }

    #[inline]
    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    #[inline]
    fn link(&mut self) -> Result<Link, Error> {
        let (length, link) = if let Some(link) = self.link_with_circle() {
            (LINK_WITH_CIRCLE, link)
        } else {
            let length = self.rest.bytes().take_while(|byte| b"<->".contains(byte)).count();
            let link = match &self.rest[..length] {
                "->" | "-->" => [Mark::Tail, Mark::Arrow],
                "--" | "---" => [Mark::Tail; 2],
                "<-" | "<--" => [Mark::Arrow, Mark::Tail],
                "<->" | "<-->" => [Mark::Arrow; 2],
                _ => {
                    let error = self.unexpected("`->`, `--` or the end of the line");
                    return Err(error.of_kind(ErrorKind::NotAnEdge));
                }
            };
            (length, link)
        };
        self.take(length);
        self.at_line_end();
        Ok(link)
    }

    /// The link that comes next, if it is one such as `o->` or `<-o`.
    #[inline]
    fn link_with_circle(&self) -> Option<Link> {
        let (link, after) = self.rest.split_at_checked(LINK_WITH_CIRCLE)?;
        let marks = marks_of(link).filter(|marks| marks.contains(&Mark::Circle))?;
        if marks[0] == Mark::Circle && marks[1] != Mark::Circle {
            return Some(marks);
        }
        // In `a <-old` and `a <-o`, the letter belongs to a name.
        let mut ahead = Cursor { source: self.source, rest: after };
        let is_name_next = !ahead.at_line_end() && !ahead.rest.starts_with(['<', '-']);
        (after.starts_with(char::is_whitespace) && is_name_next).then_some(marks)
    }

    #[inline]
    fn mention(&mut self, link: Option<Link>) -> Result<Mention<'a>, Error> {
        let (written, name) = if self.rest.starts_with(QUOTES) {
            self.quoted()?
        } else {
            match self.take(bare_length(self.rest)) {
                "" => return Err(self.unexpected("a name").of_kind(ErrorKind::NotAnEdge)),
                name => (name, Cow::Borrowed(name)),
            }
        };
        Ok(Mention { link, written, name })
    }

    /// Reads `[latent, exposure]` and the like, which must end the line.
    fn flags(&mut self) -> Result<Vec<Flag>, Error> {
        let mut found = Vec::new();
        // Each turn starts at the bracket or at a comma.
        while found.is_empty() || self.rest.starts_with(',') {
            self.take(1);
            self.at_line_end();
            found.push(self.flag()?);
            self.at_line_end();
        }
        if !self.rest.starts_with(']') {
            return Err(self.unexpected("`,` or `]`").of_kind(ErrorKind::NotAnEdge));
        }
        self.take(1);
        if !self.at_line_end() {
            return Err(self.unexpected("the end of the line").of_kind(ErrorKind::NotAnEdge));
        }
        Ok(found)
    }

    fn flag(&mut self) -> Result<Flag, Error> {
        let word = &self.rest[..bare_length(self.rest)];
        if word.eq_ignore_ascii_case("cuts") {
            let end = self.rest.find(|c| c == ',' || c == ']' || LINE_ENDS.contains(&c));
            let written = self.take(end.unwrap_or(self.rest.len()));
            let flag = flags::cuts(&written[word.len()..]);
            return flag.ok_or_else(|| self.source.error(written, flags::BAD_CUTS));
        }
        let Some(flag) = flags::named(word) else {
            let error = self.unexpected(
                "latent, selected, exposure, outcome, adjusted, discrete, continuous or cuts",
            );
            // An attribute with a value is no slip, but a sign of dagitty's language.
            let is_attribute = word.contains('=');
            return Err(if is_attribute { error.of_kind(ErrorKind::NotAnEdge) } else { error });
        };
        self.take(word.len());
        Ok(flag)
    }

    /// The name as written and as meant. A backslash keeps a quote or a backslash as text.
    fn quoted(&mut self) -> Result<(&'a str, Cow<'a, str>), Error> {
        let quote = char::from(self.rest.as_bytes()[0]);
        let mut name = String::new();
        let line = self.rest.char_indices().skip(1).take_while(|(_, c)| !LINE_ENDS.contains(c));
        let mut line = line.peekable();
        while let Some((at, c)) = line.next() {
            if c == quote {
                return Ok((self.take(at + 1), name.into()));
            }
            let escaped = line.next_if(|&(_, next)| c == '\\' && (next == quote || next == '\\'));
            name.push(escaped.map_or(c, |(_, next)| next));
        }
        Err(self.source.error(&self.rest[..1], "this quote is not closed on its line"))
    }

    #[cold]
    fn unexpected(&mut self, expected: &str) -> Error {
        if self.at_line_end() {
            return self
                .source
                .error(&self.rest[..0], format!("expected {expected}, but the line ends"));
        }
        let word = self.rest.split(char::is_whitespace).next().unwrap_or(self.rest);
        self.source.error(word, format!("expected {expected}, found `{}`", excerpt(word)))
    }
}

/// The length of a link that has a circle.
const LINK_WITH_CIRCLE: usize = "o->".len();

const QUOTES: [char; 2] = ['"', '\''];

/// How much of `text` can be a name without quotes. The marks of other graph formats and of word
/// processors end a name, so that `a,b` or `a→b` is refused and not taken for one node.
#[inline]
fn bare_length(text: &str) -> usize {
    let ends = |&(at, c): &(usize, char)| match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => false,
        '-' => matches!(text.as_bytes().get(at + 1), Some(b'-' | b'>')),
        '"' | '#' | ',' | ';' | '<' | '>' | '|' | '{' | '}' | '[' | ']' => true,
        '\u{2190}'..='\u{21ff}' | '\u{27f0}'..='\u{27ff}' | '–' | '—' | '“' | '”' | '‘' => {
            true
        }
        _ => c.is_whitespace() || c == '\u{feff}',
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

/// Writes the arrows, then the undirected edges, then the nodes that have a flag or no edge.
///
/// # Errors
/// Those of `out`, and a name with a control character, which could not be read back.
pub fn write_graph(graph: &Pdag, out: &mut (impl Write + ?Sized)) -> io::Result<()> {
    write(graph, out)
}

pub(super) fn write(graph: &impl Written, out: &mut (impl Write + ?Sized)) -> io::Result<()> {
    let names = graph.names();
    super::check_writable(names)?;
    let is_bare = |name: &str| {
        !name.is_empty()
            && !name.starts_with(QUOTES)
            && !name.starts_with('-')
            && bare_length(name) == name.len()
    };
    let bare: Vec<bool> = names.iter().map(is_bare).collect();
    let mut write = |node: usize, after: &str| {
        if bare[node] {
            out.write_all(names[node].as_bytes())?;
        } else {
            write!(out, "\"{}\"", names[node].replace('\\', "\\\\").replace('"', "\\\""))?;
        }
        out.write_all(after.as_bytes())
    };
    let mut link = String::new();
    graph.marked_edges().try_for_each(|edge| {
        link.clear();
        link.extend([" ", edge.symbol(), " "]);
        write(edge.nodes[0], &link)?;
        write(edge.nodes[1], "\n")
    })?;
    for v in 0..names.len() {
        let flags = flags::listed_with_type(graph.roles(), v);
        if !flags.is_empty() {
            write(v, &format!(" [{flags}]\n"))?;
        } else if graph.edges_at(v).next().is_none() {
            write(v, "\n")?;
        }
    }
    if graph.needs_pag_flag() {
        writeln!(out, "{PAG_FLAG}")?;
    }
    Ok(())
}
