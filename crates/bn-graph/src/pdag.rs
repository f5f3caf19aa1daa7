//! Partially directed graphs.

use std::fmt;
use std::sync::Arc;

use crate::adjacency::Adjacency;
use crate::{Block, Cycle, Dag, Measure, Names, Role, Roles, Row};

/// A graph of directed and undirected edges, with at most one edge between two nodes.
///
/// Directed cycles are not ruled out: whether some DAG fits is for `bn-structure` to say.
#[derive(Clone)]
pub struct Pdag {
    names: Arc<Names>,
    roles: Roles,
    adjacency: Adjacency,
}

/// An edge of a [`Pdag`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Edge {
    /// `a -> b`.
    Directed(usize, usize),
    /// `a -- b`.
    Undirected(usize, usize),
}

/// Why a list of edges makes no [`Pdag`]. Positions count from 0 in that list.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EdgeError {
    /// An edge has an end beyond the last node.
    #[error("edge {position} names node {node}, which does not exist")]
    UnknownNode {
        /// The edge's position.
        position: usize,
        /// The end at fault.
        node: usize,
    },
    /// An edge joins a node to itself.
    #[error("an edge joins {name} to itself")]
    SelfLoop {
        /// The edge's position.
        position: usize,
        /// The node's name.
        name: String,
    },
    /// Two nodes are joined in two different ways.
    #[error("{} contradicts {}", .edges[1], .edges[0])]
    Contradiction {
        /// The positions of the earlier and the later edge.
        positions: [usize; 2],
        /// Those edges, written with names.
        edges: [String; 2],
    },
    /// The graph is past the size limit.
    #[error("a graph must have fewer than {} nodes and as many edges", Adjacency::LIMIT)]
    TooLarge,
}

impl Edge {
    /// The two nodes, the tail of an arrow first.
    #[inline]
    pub fn ends(self) -> (usize, usize) {
        let (Self::Directed(a, b) | Self::Undirected(a, b)) = self;
        (a, b)
    }

    /// Whether this is an arrow.
    #[inline]
    pub fn is_directed(self) -> bool {
        matches!(self, Self::Directed(..))
    }

    /// The edge as `a -> b` or `a -- b`.
    pub fn display(self, names: &Names) -> impl fmt::Display {
        let (a, b) = self.ends();
        let link = if self.is_directed() { "->" } else { "--" };
        fmt::from_fn(move |f| write!(f, "{} {link} {}", &names[a], &names[b]))
    }
}

impl Pdag {
    /// Builds a graph in time near-linear in nodes + edges. An edge may be repeated.
    pub fn new(names: Names, edges: &[Edge]) -> Result<Self, EdgeError> {
        if names.len().max(edges.len()) >= Adjacency::LIMIT {
            return Err(EdgeError::TooLarge);
        }
        for (position, (a, b)) in edges.iter().map(|edge| edge.ends()).enumerate() {
            if a.max(b) >= names.len() {
                return Err(EdgeError::UnknownNode { position, node: a.max(b) });
            } else if a == b {
                return Err(EdgeError::SelfLoop { position, name: names[a].to_owned() });
            }
        }
        let names = Arc::new(names);
        Self::from_valid_ends(Arc::clone(&names), Roles::default(), edges.iter().copied())
            .map_err(|pair| contradiction(&names, edges, pair))
    }

    /// Builds a graph from pairs of names. Nodes are numbered as they first appear.
    pub fn from_names(
        directed: &[(&str, &str)],
        undirected: &[(&str, &str)],
    ) -> Result<Self, EdgeError> {
        let mut names = Names::new();
        let mut edges = Vec::new();
        for (a, b) in directed {
            edges.push(Edge::Directed(names.intern(a), names.intern(b)));
        }
        for (a, b) in undirected {
            edges.push(Edge::Undirected(names.intern(a), names.intern(b)));
        }
        Self::new(names, &edges)
    }

    pub(crate) fn from_valid_ends(
        names: Arc<Names>,
        roles: Roles,
        edges: impl Iterator<Item = Edge> + Clone,
    ) -> Result<Self, (usize, usize)> {
        Ok(Self { adjacency: Adjacency::new(names.len(), edges)?, names, roles })
    }

    /// The nodes' names.
    #[inline]
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// Which nodes are latent, selected and so on.
    pub fn roles(&self) -> &Roles {
        &self.roles
    }

    /// Gives `node` a role, besides any that it has.
    pub fn add_role(&mut self, node: usize, role: Role) {
        assert!(node < self.node_count(), "there is no node {node}");
        self.roles.insert(node, role);
    }

    /// Gives `node` a type, in place of any that it had. [`Roles::measure`] reads it.
    pub fn set_measure(&mut self, node: usize, measure: Measure) {
        assert!(node < self.names.len(), "there is no node {node}");
        self.roles.set_measure(node, measure);
    }

    /// How many nodes there are.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.names.len()
    }

    /// The bitset row of `node`.
    #[inline]
    pub fn row(&self, node: usize) -> Row<'_> {
        self.adjacency.row(node)
    }

    /// Whether any edge joins `a` and `b`.
    #[inline]
    pub fn is_adjacent(&self, a: usize, b: usize) -> bool {
        self.row(a).has(Block::adjacent, b)
    }

    /// Whether `from -> to` is an edge.
    #[inline]
    pub fn has_directed(&self, from: usize, to: usize) -> bool {
        self.row(to).has(Block::parents, from)
    }

    /// Whether `a -- b` is an edge.
    #[inline]
    pub fn has_undirected(&self, a: usize, b: usize) -> bool {
        self.row(a).has(Block::undirected, b)
    }

    /// The nodes with an arrow into `node`. Like every list of neighbours, they ascend.
    #[inline]
    pub fn parents(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        self.row(node).parent_blocks().flat_map(|block| block.nodes(block.parents()))
    }

    /// The nodes with an arrow from `node`.
    #[inline]
    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        self.row(node).nodes(Block::children)
    }

    /// The nodes joined to `node` by an undirected edge.
    #[inline]
    pub fn undirected(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        self.row(node).nodes(Block::undirected)
    }

    /// The nodes joined to `node` by any edge.
    #[inline]
    pub fn adjacent(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        self.row(node).nodes(Block::adjacent)
    }

    /// Every `(from, to)` with `from -> to`, in ascending order.
    pub fn directed_edges(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        (0..self.node_count()).flat_map(|a| self.children(a).map(move |b| (a, b)))
    }

    /// Every `(a, b)` with `a -- b` and `a < b`, in ascending order.
    pub fn undirected_edges(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        let above = |a| self.undirected(a).filter(move |&b| a < b).map(move |b| (a, b));
        (0..self.node_count()).flat_map(above)
    }

    /// The directed edges, then the undirected ones.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + Clone {
        let directed = self.directed_edges().map(|(a, b)| Edge::Directed(a, b));
        directed.chain(self.undirected_edges().map(|(a, b)| Edge::Undirected(a, b)))
    }

    /// Turns `from -- to` into `from -> to`. Returns false if there is no such undirected edge.
    #[inline]
    pub fn orient(&mut self, from: usize, to: usize) -> bool {
        self.adjacency.orient(from, to).is_some()
    }

    /// The DAG with these arrows, in which each `a -- b` with `a < b` becomes `a -> b` if
    /// `forwards(a, b)` and `b -> a` otherwise. Each node's parents ascend.
    pub fn to_dag(&self, forwards: impl Fn(usize, usize) -> bool) -> Result<Dag, Cycle> {
        let mut arrows = Vec::new();
        for b in 0..self.node_count() {
            let tails = self.row(b).nodes(|block| block.parents() | block.undirected());
            let enters =
                |&a: &usize| self.has_directed(a, b) || forwards(a.min(b), a.max(b)) == (a < b);
            arrows.extend(tails.filter(enters).map(|a| (a, b)));
        }
        Dag::with_shared_names(Arc::clone(&self.names), self.roles.clone(), &arrows)
    }
}

fn contradiction(names: &Names, edges: &[Edge], (a, b): (usize, usize)) -> EdgeError {
    let arrow = |i: usize| edges[i].is_directed().then(|| edges[i].ends());
    let mut joining = (0..edges.len()).filter(|&i| [(a, b), (b, a)].contains(&edges[i].ends()));
    let first = joining.next().unwrap_or_default();
    let positions = [first, joining.find(|&i| arrow(i) != arrow(first)).unwrap_or(first)];
    let edges = positions.map(|i| edges[i].display(names).to_string());
    EdgeError::Contradiction { positions, edges }
}

impl PartialEq for Pdag {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names && self.roles == other.roles && self.edges().eq(other.edges())
    }
}

impl Eq for Pdag {}

/// A line for each edge, as `a -> b` or `a -- b`, and then one for each node without an edge.
impl fmt::Display for Pdag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for edge in self.edges() {
            write!(f, "{separator}{}", edge.display(&self.names))?;
            separator = "\n";
        }
        for (node, name) in self.names.iter().enumerate() {
            if self.adjacent(node).next().is_none() {
                write!(f, "{separator}{name}")?;
                separator = "\n";
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Pdag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let edges: Vec<_> = self.edges().map(|e| e.display(&self.names).to_string()).collect();
        let mut fields = f.debug_struct("Pdag");
        fields.field("nodes", &self.names).field("edges", &edges);
        for role in self.roles.in_use() {
            let names: Vec<_> = self.roles.nodes(role).map(|v| &self.names[v]).collect();
            fields.field(role.name(), &names);
        }
        fields.finish()
    }
}
