//! Graphs with a mark at each end of an edge.

use std::fmt;

use crate::{Cycle, Dag, Edge, EdgeError, Measure, Names, Pdag, Role, Roles};

/// A causal diagram with bidirected edges, or a partial ancestral graph (PAG).
///
/// In a diagram, `a -> b` is a direct effect and `a <-> b` a hidden common cause, and a pair may have
/// both. In a PAG a pair has one edge, and the marks speak of ancestors: an arrowhead at `b` says that
/// `b` does not cause `a`, a tail that it does, and a circle that this is open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MixedGraph {
    names: Names,
    roles: Roles,
    /// By node, sorted.
    ends: Vec<Vec<End>>,
    is_pag: bool,
}

/// What an edge has at one of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mark {
    /// No mark, as at `a` in `a -> b`.
    Tail,
    /// As at `a` in `a o-> b`.
    Circle,
    /// An arrowhead.
    Arrow,
}

/// An edge of a [`MixedGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MixedEdge {
    /// Its two nodes.
    pub nodes: [usize; 2],
    /// The mark at each.
    pub marks: [Mark; 2],
}

/// An edge, as one of its nodes sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct End {
    /// The other node.
    pub other: usize,
    /// The mark at this node.
    pub near: Mark,
    /// The mark at the other.
    pub far: Mark,
}

impl MixedEdge {
    /// The name and the marks of each kind of [normalised](Self::normalised) edge.
    pub const KINDS: [(&'static str, [Mark; 2]); 6] = [
        ("directed", [Mark::Tail, Mark::Arrow]),
        ("undirected", [Mark::Tail, Mark::Tail]),
        ("bidirected", [Mark::Arrow, Mark::Arrow]),
        ("partly_directed", [Mark::Circle, Mark::Arrow]),
        ("nondirected", [Mark::Circle, Mark::Circle]),
        ("partly_undirected", [Mark::Tail, Mark::Circle]),
    ];

    /// `from -> to`.
    pub fn directed(from: usize, to: usize) -> Self {
        Self { nodes: [from, to], marks: [Mark::Tail, Mark::Arrow] }
    }

    /// `a <-> b`.
    pub fn bidirected(a: usize, b: usize) -> Self {
        Self { nodes: [a, b], marks: [Mark::Arrow; 2] }
    }

    /// The same edge as it is usually written: pointing right, or else from the earlier node.
    #[must_use]
    pub fn normalised(self) -> Self {
        let ([a, b], [at_a, at_b]) = (self.nodes, self.marks);
        if (at_a, a) <= (at_b, b) { self } else { Self { nodes: [b, a], marks: [at_b, at_a] } }
    }

    /// Its marks as text: `->`, `<->`, `o->`, `o-o`, `--` and so on.
    pub fn symbol(self) -> &'static str {
        match self.marks {
            [Mark::Tail, Mark::Tail] => "--",
            [Mark::Tail, Mark::Circle] => "--o",
            [Mark::Tail, Mark::Arrow] => "->",
            [Mark::Circle, Mark::Tail] => "o--",
            [Mark::Circle, Mark::Circle] => "o-o",
            [Mark::Circle, Mark::Arrow] => "o->",
            [Mark::Arrow, Mark::Tail] => "<-",
            [Mark::Arrow, Mark::Circle] => "<-o",
            [Mark::Arrow, Mark::Arrow] => "<->",
        }
    }

    /// The edge with its nodes' names.
    pub fn display(self, names: &Names) -> impl fmt::Display {
        format!("{} {} {}", &names[self.nodes[0]], self.symbol(), &names[self.nodes[1]])
    }

    fn end(self, side: usize) -> End {
        End { other: self.nodes[1 - side], near: self.marks[side], far: self.marks[1 - side] }
    }

    /// Whether a diagram can have both edges on one pair.
    fn goes_with(self, other: Self) -> bool {
        let mut marks = [self.marks, other.marks];
        marks.sort_unstable();
        marks == [[Mark::Tail, Mark::Arrow], [Mark::Arrow; 2]]
    }
}

impl From<Edge> for MixedEdge {
    fn from(edge: Edge) -> Self {
        match edge {
            Edge::Directed(from, to) => Self::directed(from, to),
            Edge::Undirected(a, b) => Self { nodes: [a, b], marks: [Mark::Tail; 2] },
        }
    }
}

impl MixedGraph {
    /// A PAG if any edge has a circle, and otherwise a diagram. An edge may be repeated.
    pub fn new(names: Names, edges: &[MixedEdge]) -> Result<Self, EdgeError> {
        Self::build(names, edges, edges.iter().any(|edge| edge.marks.contains(&Mark::Circle)))
    }

    /// A PAG, even without circles. That it is a valid one is for `bn-structure` to say.
    pub fn pag(names: Names, edges: &[MixedEdge]) -> Result<Self, EdgeError> {
        Self::build(names, edges, true)
    }

    fn build(names: Names, edges: &[MixedEdge], is_pag: bool) -> Result<Self, EdgeError> {
        let mut sorted = Vec::new();
        for (position, edge) in edges.iter().enumerate() {
            let [a, b] = edge.nodes;
            if a.max(b) >= names.len() {
                return Err(EdgeError::UnknownNode { position, node: a.max(b) });
            } else if a == b {
                return Err(EdgeError::SelfLoop { position, name: names[a].to_owned() });
            }
            sorted.push(((a.min(b), a.max(b)), edge.normalised(), position));
        }
        sorted.sort_unstable();
        sorted.dedup_by_key(|&mut (_, edge, _)| edge);
        let mut ends = vec![Vec::new(); names.len()];
        for (at, &(pair, edge, position)) in sorted.iter().enumerate() {
            if let Some(&(other_pair, other, other_position)) = sorted.get(at + 1)
                && other_pair == pair
                && (is_pag || !edge.goes_with(other))
            {
                let positions = [position.min(other_position), position.max(other_position)];
                let edges = positions.map(|position| edges[position].display(&names).to_string());
                return Err(EdgeError::Contradiction { positions, edges });
            }
            for side in 0..2 {
                ends[edge.nodes[side]].push(edge.end(side));
            }
        }
        ends.iter_mut().for_each(|own| own.sort_unstable());
        Ok(Self { names, roles: Roles::default(), ends, is_pag })
    }

    /// The nodes' names.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// How many nodes there are.
    pub fn node_count(&self) -> usize {
        self.ends.len()
    }

    /// Whether it is a PAG, and not a diagram.
    pub fn is_pag(&self) -> bool {
        self.is_pag
    }

    /// What is noted about the nodes.
    pub fn roles(&self) -> &Roles {
        &self.roles
    }

    /// Gives `node` a role.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn add_role(&mut self, node: usize, role: Role) {
        assert!(node < self.node_count(), "there is no node {node}");
        self.roles.insert(node, role);
    }

    /// Gives `node` a type.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn set_measure(&mut self, node: usize, measure: Measure) {
        assert!(node < self.node_count(), "there is no node {node}");
        self.roles.set_measure(node, measure);
    }

    /// The edges at `node`, in the order of their other nodes.
    #[inline]
    pub fn ends(&self, node: usize) -> &[End] {
        &self.ends[node]
    }

    /// The edge between `node` and `other`, as `node` sees it. Of two, it is the directed one.
    #[inline]
    pub fn end(&self, node: usize, other: usize) -> Option<End> {
        let own = &self.ends[node];
        own.get(own.partition_point(|end| end.other < other))
            .copied()
            .filter(|end| end.other == other)
    }

    /// Whether any edge joins `a` and `b`.
    #[inline]
    pub fn is_adjacent(&self, a: usize, b: usize) -> bool {
        self.end(a, b).is_some()
    }

    /// Whether `from -> to`.
    #[inline]
    pub fn has_directed(&self, from: usize, to: usize) -> bool {
        self.end(from, to).is_some_and(|end| (end.near, end.far) == (Mark::Tail, Mark::Arrow))
    }

    /// Each `other -> node`.
    pub fn parents(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        self.neighbours(node, Mark::Arrow, Mark::Tail)
    }

    /// Each `node -> other`.
    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        self.neighbours(node, Mark::Tail, Mark::Arrow)
    }

    /// Each `node <-> other`.
    pub fn spouses(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        self.neighbours(node, Mark::Arrow, Mark::Arrow)
    }

    /// The nodes whose edge to `node` has these marks, at `node` and at them.
    pub fn neighbours(
        &self,
        node: usize,
        near: Mark,
        far: Mark,
    ) -> impl Iterator<Item = usize> + Clone {
        self.ends[node]
            .iter()
            .filter(move |end| (end.near, end.far) == (near, far))
            .map(|end| end.other)
    }

    /// Every edge once, [normalised](MixedEdge::normalised), in the order of their first nodes.
    pub fn edges(&self) -> impl Iterator<Item = MixedEdge> + Clone {
        let seen_from = |node: usize| {
            self.ends[node]
                .iter()
                .map(move |end| MixedEdge { nodes: [node, end.other], marks: [end.near, end.far] })
        };
        (0..self.node_count()).flat_map(seen_from).filter(|&edge| edge == edge.normalised())
    }

    /// Replaces the circle at `node` on its edge to `other`. Returns whether there was one.
    pub fn orient(&mut self, node: usize, other: usize, mark: Mark) -> bool {
        if self.end(node, other).is_none_or(|end| end.near != Mark::Circle) {
            return false;
        }
        let at = self.ends[node].partition_point(|end| end.other < other);
        self.ends[node][at].near = mark;
        let at = self.ends[other].partition_point(|end| end.other < node);
        self.ends[other][at].far = mark;
        true
    }

    /// The same nodes and roles with other edges, as a PAG or a diagram.
    pub fn with_edges(&self, edges: &[MixedEdge], is_pag: bool) -> Result<Self, EdgeError> {
        Ok(Self { roles: self.roles.clone(), ..Self::build(self.names.clone(), edges, is_pag)? })
    }

    /// By node: whether it is one of `nodes`, or a directed path leads from it to one.
    pub fn ancestors(&self, nodes: &[usize]) -> Vec<bool> {
        self.reach(nodes, |_, end| (end.near, end.far) == (Mark::Arrow, Mark::Tail))
    }

    /// By node: whether it is one of `nodes`, or a directed path leads to it from one.
    pub fn descendants(&self, nodes: &[usize]) -> Vec<bool> {
        self.reach(nodes, |_, end| (end.near, end.far) == (Mark::Tail, Mark::Arrow))
    }

    /// By node: whether it is one of `nodes`, or is reached from one along the edges that a node `may_follow`.
    pub fn reach(&self, nodes: &[usize], may_follow: impl Fn(usize, End) -> bool) -> Vec<bool> {
        let mut is_reached = vec![false; self.node_count()];
        let mut pending = nodes.to_vec();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_reached[node], true) {
                let open = self.ends[node]
                    .iter()
                    .filter(|&&end| !is_reached[end.other] && may_follow(node, end));
                pending.extend(open.map(|end| end.other));
            }
        }
        is_reached
    }

    /// The directed edges alone, with the same nodes and roles.
    pub fn directed_part(&self) -> Result<Dag, Cycle> {
        Dag::with_shared_names(self.names.clone().into(), self.roles.clone(), &self.arrows())
    }

    /// A DAG that means the same as this diagram. Each bidirected edge becomes a latent parent of both
    /// its nodes, which comes after the graph's own nodes and is named after the edge. Other edges
    /// than these two kinds are left out.
    pub fn with_latents(&self) -> Result<Dag, Cycle> {
        let mut names = self.names.clone();
        let mut roles = self.roles.clone();
        let mut arrows = self.arrows();
        for edge in self.edges().filter(|edge| edge.marks == [Mark::Arrow; 2]) {
            let mut name = edge.display(&self.names).to_string();
            while names.index_of(&name).is_some() {
                name.push('\'');
            }
            let latent = names.intern(&name);
            roles.insert(latent, Role::Latent);
            arrows.extend(edge.nodes.map(|node| (latent, node)));
        }
        Dag::with_shared_names(names.into(), roles, &arrows)
    }

    fn arrows(&self) -> Vec<(usize, usize)> {
        let directed = self.edges().filter(|edge| edge.marks == [Mark::Tail, Mark::Arrow]);
        directed.map(|edge| edge.nodes.into()).collect()
    }

    /// The same graph as a [`Pdag`], if it is no PAG and has only directed and undirected edges.
    pub fn to_pdag(&self) -> Option<Pdag> {
        let plain = |MixedEdge { nodes: [a, b], marks }| match marks {
            [Mark::Tail, Mark::Arrow] => Some(Edge::Directed(a, b)),
            [Mark::Tail, Mark::Tail] => Some(Edge::Undirected(a, b)),
            _ => None,
        };
        let edges = self.edges().map(plain).collect::<Option<Vec<_>>>().filter(|_| !self.is_pag)?;
        Pdag::from_valid_ends(self.names.clone().into(), self.roles.clone(), edges.iter().copied())
            .ok()
    }
}

impl From<&Pdag> for MixedGraph {
    fn from(graph: &Pdag) -> Self {
        let edges = Vec::from_iter(graph.edges().map(MixedEdge::from));
        let mixed = Self::new(graph.names().clone(), &edges).expect("a pair has one edge");
        Self { roles: graph.roles().clone(), ..mixed }
    }
}

impl From<&Dag> for MixedGraph {
    fn from(dag: &Dag) -> Self {
        dag.as_pdag().into()
    }
}

/// One edge on each line.
impl fmt::Display for MixedGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.edges().try_for_each(|edge| writeln!(f, "{}", edge.display(&self.names)))
    }
}
