//! Graphviz's DOT, and dagitty's language, which is derived from it.

mod attributes;
mod nodes;
mod tokens;
mod write;

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use bn_structure::{Mark, Role};

use self::attributes::{Attribute, EdgeStyle, NodeStyle};
use self::tokens::{Kind, Tokens};
pub(super) use self::write::{legal_in_dagitty, write};
use super::assembly::{Assembly, Parsed};
use super::{MAX_GROUP_EDGES, MAX_NESTING};
use crate::error::LINE_ENDS;
use crate::{Error, ErrorKind, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Dot,
    Dagitty,
}

const OPENINGS: [&str; 6] = ["digraph", "graph", "dag", "pdag", "mag", "pag"];

/// The dialect whose opening, such as `digraph g {`, the source has.
pub(super) fn opens(source: &Source) -> Option<Dialect> {
    let keyword = header(&mut Tokens::new(source, Dialect::Dot).ok()?).ok()?;
    Some(if keyword.ends_with("graph") { Dialect::Dot } else { Dialect::Dagitty })
}

fn header(tokens: &mut Tokens) -> Result<&'static str, Error> {
    tokens.eat("strict")?;
    let keyword = OPENINGS.into_iter().find(|word| tokens.is_at(word));
    let keyword = keyword
        .ok_or_else(|| tokens.unexpected("`digraph`, `graph`, `dag`, `pdag`, `mag` or `pag`"))?;
    tokens.advance()?;
    tokens.optional_name()?;
    if tokens.is_at("{") { Ok(keyword) } else { Err(tokens.unexpected("`{`")) }
}

pub(super) fn parse(source: &Source, dialect: Dialect) -> Result<Parsed, Error> {
    let mut tokens = Tokens::new(source, dialect)?;
    let opening = tokens.next.written;
    let keyword = header(&mut tokens)?;
    tokens.advance()?;
    let mut parser = Parser::new(source, tokens, dialect);
    parser.is_directed = keyword != "graph";
    if matches!(keyword, "mag" | "pag") {
        parser.graph.pag_flag = Some(opening);
    }
    parser.run()
}

/// Parses dagitty's statements, with no `dag { }` around them.
pub(super) fn parse_bare_dagitty(source: &Source) -> Result<Parsed, Error> {
    let tokens = Tokens::new(source, Dialect::Dagitty)?;
    Parser { is_enclosed: false, ..Parser::new(source, tokens, Dialect::Dagitty) }.run()
}

/// Whether a text with no opening can only be dagitty's: it has edges, and punctuation that the text
/// form lacks.
///
/// dagitty would read `wet grass -> slip` as three nodes and pass over DOT's `dir`, so neither may
/// occur.
pub(super) fn is_bare_dagitty(source: &Source) -> bool {
    let Ok(mut tokens) = Tokens::new(source, Dialect::Dagitty) else { return false };
    let mut has_link = false;
    let mut has_punctuation = false;
    let mut depth = 0usize;
    while tokens.next.kind != Kind::End {
        let token = tokens.next.clone();
        if tokens.advance().is_err() {
            return false;
        }
        match (token.kind, token.written) {
            (Kind::Link(_), _) => has_link = true,
            (Kind::Symbol, ";" | "=") => has_punctuation = true,
            (Kind::Symbol, "[" | "{") => {
                has_punctuation = true;
                depth += 1;
            }
            (Kind::Symbol, "]" | "}") => depth = depth.saturating_sub(1),
            (Kind::Symbol, _) if depth == 0 => return false,
            (Kind::Name(_), "dir" | "arrowhead") if tokens.is_at("=") => return false,
            (Kind::Name(_), name) if depth == 0 && matches!(tokens.next.kind, Kind::Name(_)) => {
                let gap = source.span_of(name).end..source.span_of(tokens.next.written).start;
                if !source.text()[gap].contains(LINE_ENDS) {
                    return false;
                }
            }
            _ => {}
        }
    }
    has_link && has_punctuation
}

/// A pair of braces.
#[derive(Clone, Default)]
struct Scope<'a> {
    id: usize,
    name: Option<Cow<'a, str>>,
    edge_style: EdgeStyle,
    node_style: NodeStyle<'a>,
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
    /// Whether braces enclose the statements, which dagitty leaves optional.
    is_enclosed: bool,
    graph: Assembly<'a>,
    node_styles: Vec<NodeStyle<'a>>,
    /// Each node as it is mentioned, so that a group at any depth is one range.
    mentions: Vec<usize>,
    scope: Scope<'a>,
    /// Closed subgraphs by parent and name. One that is opened again keeps its nodes and style.
    named: HashMap<(usize, Cow<'a, str>), Scope<'a>>,
    scopes: usize,
    expanded: usize,
}

impl<'a> Parser<'a> {
    fn new(source: &'a Source, tokens: Tokens<'a>, dialect: Dialect) -> Self {
        Self {
            source,
            tokens,
            dialect,
            is_directed: true,
            is_enclosed: true,
            graph: Assembly::new(source),
            node_styles: Vec::new(),
            mentions: Vec::new(),
            scope: Scope::default(),
            named: HashMap::new(),
            scopes: 0,
            expanded: 0,
        }
    }

    fn run(mut self) -> Result<Parsed, Error> {
        let mut outer = Vec::new();
        loop {
            let at_start = self.scope.operands.is_empty();
            if at_start && (self.tokens.eat(";")? || self.defaults()?) {
                continue;
            }
            let is_bare = outer.is_empty() && !self.is_enclosed;
            if at_start && is_bare && self.tokens.next.kind == Kind::End {
                break;
            }
            let operand = if at_start && !is_bare && self.tokens.eat("}")? {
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
        nodes::settle(self.source, &mut self.graph, &self.node_styles)?;
        self.graph.finish()
    }

    fn is_at_keyword(&self, word: &str) -> bool {
        self.dialect == Dialect::Dot && self.tokens.is_at(word)
    }

    /// Reads `edge [...]`, `node [...]` or `graph [...]`, if that comes next.
    fn defaults(&mut self) -> Result<bool, Error> {
        let for_edges = self.is_at_keyword("edge");
        let for_nodes = self.is_at_keyword("node");
        if !(for_edges || for_nodes || self.is_at_keyword("graph")) {
            return Ok(false);
        }
        self.tokens.advance()?;
        if !self.tokens.is_at("[") {
            return Err(self.tokens.unexpected("`[` after this keyword"));
        }
        let attributes = attributes::read(&mut self.tokens)?;
        if for_edges {
            self.scope.edge_style.apply(self.source, &attributes)?;
        } else if for_nodes {
            self.scope.node_style.apply(&attributes);
        } else if let Some(flag) = attributes.iter().find(|attribute| attribute.is_pag_flag()) {
            self.graph.pag_flag = Some(flag.written_key);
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
        let mut scope = earlier.unwrap_or_else(|| Scope {
            id: self.scopes,
            edge_style: self.scope.edge_style,
            node_style: self.scope.node_style.clone(),
            ..Scope::default()
        });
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

    /// Reads `a`, `a:port` or `a, b`. Gives none for a setting of the graph: `key = value`, or
    /// dagitty's `graph [...]`.
    fn nodes(&mut self) -> Result<Option<Range<usize>>, Error> {
        let (start, at_start) = (self.mentions.len(), self.scope.operands.is_empty());
        loop {
            let (written, name) =
                self.tokens.name(if at_start { "a name or `}`" } else { "a name or `{`" })?;
            if at_start && self.tokens.eat("=")? {
                let (_, value) = self.tokens.name("a value")?;
                if name == "pag" && value == "true" {
                    self.graph.pag_flag = Some(written);
                }
                return Ok(None);
            }
            let is_reserved =
                self.dialect == Dialect::Dagitty && matches!(written, "graph" | "node");
            if is_reserved && at_start && self.tokens.is_at("[") {
                let attributes = attributes::read(&mut self.tokens)?;
                self.refuse_flags(
                    &attributes,
                    "in dagitty no node may be named `node` or `graph`",
                )?;
                return Ok(None);
            }
            let is_node = self.tokens.is_at("[") || matches!(self.tokens.next.kind, Kind::Link(_));
            if !self.is_enclosed && at_start && !is_node && OPENINGS.contains(&written) {
                let message = "expected `{` after this, and only comments before it";
                return Err(self.source.error(written, message));
            }
            let node = self.graph.node(written, &name)?;
            if node == self.node_styles.len() {
                self.node_styles.push(self.scope.node_style.clone());
            }
            self.mentions.push(node);
            while self.dialect == Dialect::Dot && self.tokens.eat(":")? {
                self.tokens.name("a port")?;
            }
            // In dagitty a comma parts statements.
            if !self.tokens.eat(",")? || self.dialect == Dialect::Dagitty {
                return Ok(Some(start..self.mentions.len()));
            }
        }
    }

    fn end_statement(&mut self) -> Result<(), Error> {
        let attributes = attributes::read(&mut self.tokens)?;
        if !self.scope.links.is_empty() {
            self.add_edges(&attributes)?;
        } else if !attributes.is_empty() {
            let nodes = self.scope.operands[0].clone();
            if nodes.len() > 1 {
                self.expand(
                    attributes[0].written_key,
                    nodes.len().saturating_mul(attributes.len()),
                )?;
            }
            for &node in &self.mentions[nodes] {
                self.node_styles[node].apply(&attributes);
            }
        }
        self.scope.operands.clear();
        self.scope.links.clear();
        Ok(())
    }

    fn add_edges(&mut self, attributes: &[Attribute]) -> Result<(), Error> {
        if self.dialect == Dialect::Dagitty {
            self.refuse_flags(attributes, FLAG_ON_EDGE)?;
        }
        let mut style = self.scope.edge_style;
        style.apply(self.source, attributes)?;
        for i in 0..self.scope.links.len() {
            let (link, mut marks) = self.scope.links[i];
            if self.dialect == Dialect::Dot {
                match (link, self.is_directed) {
                    ("->", true) | ("--", false) => marks = style.marks(self.is_directed),
                    ("<->", _) => {}
                    (_, true) => return Err(self.source.error(link, IN_DIGRAPH)),
                    (_, false) => return Err(self.source.error(link, IN_GRAPH)),
                }
            }
            if style.is_hidden() {
                continue;
            }
            let [tails, heads] = [i, i + 1].map(|i| self.scope.operands[i].clone());
            match tails.len().saturating_mul(heads.len()) {
                0 => continue,
                1 => {}
                edges => self.expand(link, edges)?,
            }
            for &a in &self.mentions[tails] {
                for &b in &self.mentions[heads.clone()] {
                    self.graph.edge(link, (a, b), marks);
                }
            }
        }
        Ok(())
    }

    /// Refuses `latent` and `selected` where no node would get them, since advice rests on them.
    fn refuse_flags(&self, attributes: &[Attribute], message: &str) -> Result<(), Error> {
        for attribute in attributes {
            if matches!(attribute.role(), Some((Role::Latent | Role::Selected, true))) {
                return Err(self.source.error(attribute.written_key, message));
            }
        }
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

const FLAG_ON_EDGE: &str =
    "this flag is on an edge; give it to a node in a statement of its own, such as `a [latent]`";
const IN_DIGRAPH: &str = "expected `->` in a digraph; an undirected edge is `a -> b [dir=none]`";
const IN_GRAPH: &str = "expected `--` in an undirected graph; arrows need `digraph`";
