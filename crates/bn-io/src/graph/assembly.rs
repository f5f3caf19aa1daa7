//! From the nodes and edges that a reader finds to a graph.

use bn_structure::{
    AnyGraph, Edge, EdgeError, Mark, Measure, MixedEdge, MixedGraph, Names, Pdag, Role,
};

use crate::{Error, ErrorKind, Place, Source};

/// What a reader found.
pub(super) enum Parsed {
    Plain(Pdag),
    Mixed {
        graph: MixedGraph,
        /// For a caller that needs a plain graph. It points at what makes this one mixed.
        refusal: Error,
    },
}

impl Parsed {
    pub(super) fn plain(self) -> Result<Pdag, Error> {
        match self {
            Self::Plain(graph) => Ok(graph),
            Self::Mixed { refusal, .. } => Err(refusal),
        }
    }

    pub(super) fn any(self) -> AnyGraph {
        match self {
            Self::Plain(graph) => AnyGraph::Plain(graph),
            Self::Mixed { graph, .. } => AnyGraph::Mixed(graph),
        }
    }
}

/// Collects nodes and edges. Every `&'a str` is a slice of the source, for errors to point at.
pub(super) struct Assembly<'a> {
    source: &'a Source,
    pub(super) names: Names,
    pub(super) roles: Vec<(usize, Role)>,
    pub(super) measures: Vec<(usize, Measure, &'a str)>,
    /// Where the file says that it holds a PAG, if it does.
    pub(super) pag_flag: Option<&'a str>,
    edges: Vec<MixedEdge>,
    places: Vec<&'a str>,
}

impl<'a> Assembly<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        Self {
            source,
            names: Names::new(),
            roles: Vec::new(),
            measures: Vec::new(),
            pag_flag: None,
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

    pub(super) fn edge(&mut self, place: &'a str, (a, b): (usize, usize), marks: [Mark; 2]) {
        self.edges.push(MixedEdge { nodes: [a, b], marks });
        self.places.push(place);
    }

    /// Whether any edge touches each node.
    pub(super) fn joined(&self) -> Vec<bool> {
        let mut is_joined = vec![false; self.names.len()];
        for node in self.edges.iter().flat_map(|edge| edge.nodes) {
            is_joined[node] = true;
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
        for edge in &mut self.edges {
            edge.nodes = edge.nodes.map(|v| numbers[v]);
        }
    }

    pub(super) fn finish(mut self) -> Result<Parsed, Error> {
        let edges = std::mem::take(&mut self.edges);
        let places = std::mem::take(&mut self.places);
        self.finish_with(edges, || places)
    }

    /// Finishes with `edges` that the reader kept itself. Their `places` are seldom asked for.
    pub(super) fn finish_with(
        self,
        edges: Vec<MixedEdge>,
        places: impl FnOnce() -> Vec<&'a str>,
    ) -> Result<Parsed, Error> {
        let source = self.source;
        if self.names.is_empty() {
            return Err(source.file_error("the graph has no nodes"));
        }
        let first_mixed = edges.iter().position(|&edge| plain_edge(edge).is_none());
        let mut cause = self.pag_flag;
        let mut graph = if first_mixed.is_none() && cause.is_none() {
            let edges = Vec::from_iter(edges.into_iter().filter_map(plain_edge));
            let graph = Pdag::new(self.names, &edges);
            AnyGraph::Plain(graph.map_err(|fault| locate(source, fault, &places()))?)
        } else {
            let places = places();
            let build = if cause.is_some() { MixedGraph::pag } else { MixedGraph::new };
            cause = cause.or(first_mixed.map(|position| places[position]));
            let graph = build(self.names, &edges);
            AnyGraph::Mixed(graph.map_err(|fault| locate(source, fault, &places))?)
        };
        for (node, role) in self.roles {
            graph.add_role(node, role);
        }
        for (node, measure, place) in self.measures {
            if graph.roles().measure(node).is_some_and(|earlier| *earlier != measure) {
                return Err(source.error(place, super::flags::TWO_TYPES));
            }
            graph.set_measure(node, measure);
        }
        Ok(match graph {
            AnyGraph::Plain(graph) => Parsed::Plain(graph),
            AnyGraph::Mixed(graph) => {
                let refusal = refusal(source, &graph, cause.unwrap_or(source.text()));
                Parsed::Mixed { graph, refusal }
            }
        })
    }
}

fn plain_edge(MixedEdge { nodes: [a, b], marks }: MixedEdge) -> Option<Edge> {
    match marks {
        [Mark::Tail, Mark::Tail] => Some(Edge::Undirected(a, b)),
        [Mark::Tail, Mark::Arrow] => Some(Edge::Directed(a, b)),
        [Mark::Arrow, Mark::Tail] => Some(Edge::Directed(b, a)),
        _ => None,
    }
}

fn refusal(source: &Source, graph: &MixedGraph, place: &str) -> Error {
    let what = if graph.is_pag() {
        "this is an ancestral graph (a PAG or MAG), whose edges may have circle marks"
    } else {
        "this graph has bidirected edges"
    };
    let message = format!(
        "{what}, and one with only `->` and `--` is needed here; \
        pag, dsep, blanket, adjust, effect, check, compare and read_mixed_graph take it"
    );
    source.error(place, message).of_kind(ErrorKind::MixedGraph)
}

/// Points at the edge at fault, given the place of each edge.
#[cold]
fn locate(source: &Source, fault: EdgeError, places: &[&str]) -> Error {
    match fault {
        EdgeError::SelfLoop { position, .. } => source.error(places[position], fault),
        EdgeError::Contradiction { positions: [first, second], .. } => {
            let line = Place::find(source.text(), source.span_of(places[first])).line;
            source.error(places[second], format_args!("{fault} on line {line}; keep one of them"))
        }
        _ => source.file_error(fault),
    }
}
