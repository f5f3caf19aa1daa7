//! From the nodes and edges that a reader finds to a graph.

use bn_structure::{Edge, EdgeError, Measure, Names, Pdag, Role};

use crate::{Error, Place, Source};

/// One end of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Tail,
    Arrow,
    Circle,
}

impl Mark {
    /// The ends of a link such as `-->`, `<-`, `o-o` or `@->`.
    pub(super) fn of_link(link: &str) -> Option<[Self; 2]> {
        let mark = |byte, arrow| match byte {
            b'-' => Some(Self::Tail),
            b'o' | b'@' => Some(Self::Circle),
            _ => (byte == arrow).then_some(Self::Arrow),
        };
        match *link.as_bytes() {
            [a, b'-', b] | [a @ b'-', b @ (b'-' | b'>')] | [a @ b'<', b @ b'-'] => {
                Some([mark(a, b'<')?, mark(b, b'>')?])
            }
            _ => None,
        }
    }
}

pub(super) const BIDIRECTED: &str = "bidirected edges are not supported";
pub(super) const CIRCLE: &str = "circle marks, as in a PAG, are not supported";

/// Collects nodes and edges. Every `&'a str` is a slice of the source, for errors to point at.
pub(super) struct Assembly<'a> {
    source: &'a Source,
    pub(super) names: Names,
    pub(super) roles: Vec<(usize, Role)>,
    edges: Vec<Edge>,
    places: Vec<&'a str>,
}

impl<'a> Assembly<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        Self {
            source,
            names: Names::new(),
            roles: Vec::new(),
            edges: Vec::new(),
            places: Vec::new(),
        }
    }

    pub(super) fn node(&mut self, written: &'a str, name: &str) -> Result<usize, Error> {
        let known = self.names.len();
        let node = self.names.intern(name);
        // A name may be continued over lines, so its written form is judged only if it is at fault.
        if node == known && name.contains(|c: char| c.is_control() || c == '\u{fffd}') {
            self.source.check_name(written)?;
        }
        Ok(node)
    }

    pub(super) fn edge(
        &mut self,
        place: &'a str,
        (a, b): (usize, usize),
        marks: [Mark; 2],
    ) -> Result<(), Error> {
        self.edges.push(match marks {
            [Mark::Tail, Mark::Tail] => Edge::Undirected(a, b),
            [Mark::Tail, Mark::Arrow] => Edge::Directed(a, b),
            [Mark::Arrow, Mark::Tail] => Edge::Directed(b, a),
            [Mark::Arrow, Mark::Arrow] => return Err(self.source.error(place, BIDIRECTED)),
            _ => return Err(self.source.error(place, CIRCLE)),
        });
        self.places.push(place);
        Ok(())
    }

    /// Whether any edge touches each node.
    pub(super) fn joined(&self) -> Vec<bool> {
        let mut is_joined = vec![false; self.names.len()];
        for edge in &self.edges {
            let (a, b) = edge.ends();
            is_joined[a] = true;
            is_joined[b] = true;
        }
        is_joined
    }

    /// Leaves out the nodes that `is_dropped` picks, which must have no edge.
    pub(super) fn drop_nodes(&mut self, is_dropped: impl Fn(usize) -> bool) {
        let mut kept = Names::new();
        let mut numbers = Vec::new();
        for (v, name) in self.names.iter().enumerate() {
            numbers.push(kept.len());
            if !is_dropped(v) {
                kept.intern(name);
            }
        }
        self.names = kept;
        self.roles.retain(|&(v, _)| !is_dropped(v));
        for (v, _) in &mut self.roles {
            *v = numbers[*v];
        }
        for Edge::Directed(a, b) | Edge::Undirected(a, b) in &mut self.edges {
            *a = numbers[*a];
            *b = numbers[*b];
        }
    }

    pub(super) fn finish(self) -> Result<Pdag, Error> {
        if self.names.is_empty() {
            return Err(self.source.file_error("the graph has no nodes"));
        }
        let mut graph = Pdag::new(self.names, &self.edges)
            .map_err(|fault| locate(self.source, fault, &self.places))?;
        for (node, role) in self.roles {
            graph.add_role(node, role);
        }
        Ok(graph)
    }
}

/// Gives `node` a type, unless the file has given it another.
pub(super) fn give_type(
    graph: &mut Pdag,
    node: usize,
    measure: Measure,
    source: &Source,
    place: &str,
) -> Result<(), Error> {
    if graph.roles().measure(node).is_some_and(|earlier| *earlier != measure) {
        return Err(source.error(place, super::flags::TWO_TYPES));
    }
    graph.set_measure(node, measure);
    Ok(())
}

/// Points at the edge at fault, given the place of each edge.
#[cold]
pub(super) fn locate(source: &Source, fault: EdgeError, places: &[&str]) -> Error {
    match fault {
        EdgeError::SelfLoop { position, .. } => source.error(places[position], fault),
        EdgeError::Contradiction { positions: [first, second], .. } => {
            let line = Place::find(source.text(), source.span_of(places[first])).line;
            source.error(places[second], format_args!("{fault} on line {line}; keep one of them"))
        }
        _ => source.file_error(fault),
    }
}
