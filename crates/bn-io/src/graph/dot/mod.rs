//! Graphviz's DOT, and dagitty's language, which is derived from it.

mod tokens;

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Write};
use std::ops::Range;

use bn_structure::{Names, Pdag};

use self::tokens::{Kind, Tokens};
use super::assembly::{Assembly, Mark};
use super::{MAX_GROUP_EDGES, MAX_NESTING};
use crate::{Error, ErrorKind, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Dot,
    Dagitty,
}

/// The dialect whose opening, such as `digraph g {`, the source has.
pub(super) fn opens(source: &Source) -> Option<Dialect> {
    let keyword = header(&mut Tokens::new(source, Dialect::Dot).ok()?).ok()?;
    Some(if keyword.ends_with("graph") { Dialect::Dot } else { Dialect::Dagitty })
}

fn header(tokens: &mut Tokens) -> Result<&'static str, Error> {
    tokens.eat("strict")?;
    let keywords = ["digraph", "graph", "dag", "pdag", "mag", "pag"];
    let keyword = keywords.into_iter().find(|word| tokens.is_at(word));
    let keyword =
        keyword.ok_or_else(|| tokens.unexpected("`digraph`, `graph`, `dag` or `pdag`"))?;
    tokens.advance()?;
    tokens.optional_name()?;
    if tokens.is_at("{") { Ok(keyword) } else { Err(tokens.unexpected("`{`")) }
}

pub(super) fn parse(source: &Source, dialect: Dialect) -> Result<Pdag, Error> {
    let mut tokens = Tokens::new(source, dialect)?;
    let opening = tokens.next.written;
    let keyword = header(&mut tokens)?;
    if matches!(keyword, "mag" | "pag") {
        let message = "ancestral graphs, which allow for latent variables, are not supported";
        return Err(source.error(opening, message));
    }
    tokens.advance()?;
    let parser = Parser {
        source,
        tokens,
        dialect,
        is_directed: keyword != "graph",
        graph: Assembly::new(source),
        mentions: Vec::new(),
        scope: Scope::default(),
        named: HashMap::new(),
        scopes: 0,
        expanded: 0,
    };
    parser.run()
}

/// The attributes that say which ends an edge has.
#[derive(Clone, Copy, Default)]
struct Style {
    /// `dir`: whether the tail's and the head's shapes are drawn.
    drawn: Option<[bool; 2]>,
    /// `arrowtail` and `arrowhead`.
    shapes: [Option<Mark>; 2],
}

/// A pair of braces.
#[derive(Clone, Default)]
struct Scope<'a> {
    id: usize,
    name: Option<Cow<'a, str>>,
    style: Style,
    /// Its nodes, as a range of the mentions.
    members: Range<usize>,
    /// The operands and the links of the statement being read.
    operands: Vec<Range<usize>>,
    links: Vec<(&'a str, [Mark; 2])>,
}

struct Parser<'a> {
    source: &'a Source,
    tokens: Tokens<'a>,
    dialect: Dialect,
    is_directed: bool,
    graph: Assembly<'a>,
    /// Each node as it is mentioned, so that a group at any depth is one range.
    mentions: Vec<usize>,
    scope: Scope<'a>,
    /// Closed subgraphs by parent and name. One that is opened again keeps its nodes and style.
    named: HashMap<(usize, Cow<'a, str>), Scope<'a>>,
    scopes: usize,
    expanded: usize,
}

impl<'a> Parser<'a> {
    fn run(mut self) -> Result<Pdag, Error> {
        let mut outer = Vec::new();
        loop {
            let at_start = self.scope.operands.is_empty();
            if at_start && (self.tokens.eat(";")? || self.defaults()?) {
                continue;
            }
            let operand = if at_start && self.tokens.eat("}")? {
                let Some(parent) = outer.pop() else { break };
                self.close(parent)
            } else if self.tokens.is_at("{") || self.is_at_keyword("subgraph") {
                if outer.len() == MAX_NESTING {
                    let message = format!("braces are nested past the limit of {MAX_NESTING}");
                    let error = self.source.error(self.tokens.next.written, message);
                    return Err(error.of_kind(ErrorKind::TooLarge));
                }
                outer.push(self.open()?);
                continue;
            } else if let Some(nodes) = self.nodes()? {
                nodes
            } else {
                continue;
            };
            self.scope.operands.push(operand);
            if let Kind::Link(marks) = self.tokens.next.kind {
                self.scope.links.push((self.tokens.next.written, marks));
                self.tokens.advance()?;
            } else {
                self.end_statement()?;
            }
        }
        self.tokens.eat(";")?;
        if self.tokens.next.kind != Kind::End {
            return Err(self.tokens.unexpected("the file to end after one graph"));
        }
        self.graph.finish()
    }

    fn is_at_keyword(&self, word: &str) -> bool {
        self.dialect == Dialect::Dot && self.tokens.is_at(word)
    }

    /// Reads `edge [...]`, `node [...]` or `graph [...]`, if that comes next.
    fn defaults(&mut self) -> Result<bool, Error> {
        let for_edges = self.is_at_keyword("edge");
        if !(for_edges || self.is_at_keyword("node") || self.is_at_keyword("graph")) {
            return Ok(false);
        }
        self.tokens.advance()?;
        if !self.tokens.is_at("[") {
            return Err(self.tokens.unexpected("`[` after this keyword"));
        }
        let style = self.attributes()?;
        if for_edges {
            self.scope.style = style;
        }
        Ok(true)
    }

    /// Enters a group, and returns the scope around it.
    fn open(&mut self) -> Result<Scope<'a>, Error> {
        let place = self.tokens.next.written;
        self.tokens.eat("subgraph")?;
        let name = self.tokens.optional_name()?;
        self.tokens.expect("{")?;
        self.scopes += 1;
        let earlier = name.clone().and_then(|name| self.named.remove(&(self.scope.id, name)));
        let (id, style) = (self.scopes, self.scope.style);
        let mut scope = earlier.unwrap_or(Scope { id, style, ..Scope::default() });
        self.expand(place, scope.members.len())?;
        let start = self.mentions.len();
        self.mentions.extend_from_within(scope.members);
        (scope.name, scope.members) = (name, start..start);
        Ok(std::mem::replace(&mut self.scope, scope))
    }

    /// Leaves a group, and returns its nodes.
    fn close(&mut self, parent: Scope<'a>) -> Range<usize> {
        let mut closed = std::mem::replace(&mut self.scope, parent);
        closed.members.end = self.mentions.len();
        let members = closed.members.clone();
        if let Some(name) = closed.name.take() {
            self.named.insert((self.scope.id, name), closed);
        }
        members
    }

    /// Reads `a`, `a:port` or `a, b`. Gives none for a setting of the graph, `key = value`.
    fn nodes(&mut self) -> Result<Option<Range<usize>>, Error> {
        let (start, at_start) = (self.mentions.len(), self.scope.operands.is_empty());
        loop {
            let (written, name) =
                self.tokens.name(if at_start { "a name or `}`" } else { "a name or `{`" })?;
            if at_start && self.tokens.eat("=")? {
                return self.tokens.name("a value").map(|_| None);
            }
            self.mentions.push(self.graph.node(written, &name)?);
            while self.dialect == Dialect::Dot && self.tokens.eat(":")? {
                self.tokens.name("a port")?;
            }
            // In dagitty a comma parts statements.
            if !self.tokens.eat(",")? || self.dialect == Dialect::Dagitty {
                return Ok(Some(start..self.mentions.len()));
            }
        }
    }

    /// The scope's style, as changed by any lists of attributes that come next.
    fn attributes(&mut self) -> Result<Style, Error> {
        let mut style = self.scope.style;
        while self.tokens.eat("[")? {
            while !self.tokens.eat("]")? {
                let (_, key) = self.tokens.name("an attribute or `]`")?;
                if self.tokens.eat("=")? {
                    let (written, value) = self.tokens.name("a value")?;
                    let shape = match &*value {
                        "none" => Mark::Tail,
                        "dot" | "odot" => Mark::Circle,
                        _ => Mark::Arrow,
                    };
                    match (&*key, &*value) {
                        ("arrowtail", _) => style.shapes[0] = Some(shape),
                        ("arrowhead", _) => style.shapes[1] = Some(shape),
                        ("dir", "") => style.drawn = None,
                        ("dir", "none") => style.drawn = Some([false, false]),
                        ("dir", "forward") => style.drawn = Some([false, true]),
                        ("dir", "back") => style.drawn = Some([true, false]),
                        ("dir", "both") => style.drawn = Some([true, true]),
                        ("dir", _) => {
                            let message = "expected `forward`, `back`, `both` or `none`";
                            return Err(self.source.error(written, message));
                        }
                        _ => {}
                    }
                }
                while self.tokens.eat(",")? || self.tokens.eat(";")? {}
            }
        }
        Ok(style)
    }

    fn end_statement(&mut self) -> Result<(), Error> {
        let style = self.attributes()?;
        for i in 0..self.scope.links.len() {
            let (link, mut marks) = self.scope.links[i];
            if self.dialect == Dialect::Dot {
                let drawn = style.drawn.unwrap_or([false, self.is_directed]);
                let shape = |end: usize| style.shapes[end].unwrap_or(Mark::Arrow);
                match (link, self.is_directed) {
                    ("->", true) | ("--", false) => {
                        marks = [0, 1].map(|end| if drawn[end] { shape(end) } else { Mark::Tail });
                    }
                    ("<->", _) => {}
                    (_, true) => return Err(self.source.error(link, IN_DIGRAPH)),
                    (_, false) => return Err(self.source.error(link, IN_GRAPH)),
                }
            }
            let [tails, heads] = [i, i + 1].map(|i| self.scope.operands[i].clone());
            match tails.len().saturating_mul(heads.len()) {
                0 => continue,
                1 => {}
                edges => self.expand(link, edges)?,
            }
            for &a in &self.mentions[tails] {
                for &b in &self.mentions[heads.clone()] {
                    self.graph.edge(link, (a, b), marks)?;
                }
            }
        }
        self.scope.operands.clear();
        self.scope.links.clear();
        Ok(())
    }

    /// Counts what groups multiply out to, before it is stored.
    fn expand(&mut self, place: &str, count: usize) -> Result<(), Error> {
        self.expanded = self.expanded.saturating_add(count);
        if self.expanded <= MAX_GROUP_EDGES {
            return Ok(());
        }
        Err(super::too_many_edges(self.source, place))
    }
}

const IN_DIGRAPH: &str = "expected `->` in a digraph; an undirected edge is `a -> b [dir=none]`";
const IN_GRAPH: &str = "expected `--` in an undirected graph; arrows need `digraph`";

/// Writes every node, then every edge. Names are always quoted, so none is a keyword or HTML.
pub(super) fn write(
    graph: &Pdag,
    names: &Names,
    dialect: Dialect,
    out: &mut (impl Write + ?Sized),
) -> io::Result<()> {
    let quote = |name: &str| format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""));
    let quoted: Vec<_> = names.iter().map(quote).collect();
    let (keyword, link, attribute) = match dialect {
        Dialect::Dot => ("digraph", "->", " [dir=none]"),
        Dialect::Dagitty if graph.undirected_edges().next().is_some() => ("pdag", "--", ""),
        Dialect::Dagitty => ("dag", "--", ""),
    };
    writeln!(out, "{keyword} {{")?;
    for name in &quoted {
        // Graphviz draws `&lt;` as `<`.
        if dialect == Dialect::Dot && name.contains('&') {
            writeln!(out, "  {name} [label={}]", name.replace('&', "&amp;"))?;
        } else {
            writeln!(out, "  {name}")?;
        }
    }
    for (a, b) in graph.directed_edges() {
        writeln!(out, "  {} -> {}", quoted[a], quoted[b])?;
    }
    for (a, b) in graph.undirected_edges() {
        writeln!(out, "  {} {link} {}{attribute}", quoted[a], quoted[b])?;
    }
    writeln!(out, "}}")
}
