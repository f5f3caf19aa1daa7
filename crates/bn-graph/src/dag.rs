//! Directed acyclic graphs.

use std::sync::{Arc, OnceLock};

use crate::lists::Lists;
use crate::{Edge, Names, Pdag, Roles};

/// A directed acyclic graph. Each node's parents keep the order in which they were given.
#[derive(Clone, Debug)]
pub struct Dag {
    names: Arc<Names>,
    roles: Roles,
    parents: Lists,
    children: Lists,
    order: Vec<usize>,
    /// Built on first use, since inference only ever reads the lists.
    bitsets: OnceLock<Pdag>,
}

/// A directed cycle, which no [`Dag`] can hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the edges form a cycle: {} -> {}", .names.join(" -> "), .names[0])]
pub struct Cycle {
    /// Each node is a parent of the next, and the last of the first.
    pub nodes: Vec<usize>,
    /// The names of `nodes`.
    pub names: Vec<String>,
}

impl Dag {
    /// Builds a graph from `(parent, child)` pairs, in time linear in nodes + edges. A pair that
    /// is repeated counts once.
    ///
    /// # Panics
    /// If an index is not below `names.len()`.
    pub fn new(names: Names, edges: &[(usize, usize)]) -> Result<Self, Cycle> {
        Self::sharing(Arc::new(names), edges)
    }

    /// Builds a graph from `(parent, child)` pairs of names. Nodes are numbered as they first appear.
    ///
    /// ```
    /// let dag = bn_graph::Dag::from_names(&[("rain", "wet"), ("hose", "wet")])?;
    /// assert_eq!(dag.parents(1), [0, 2]);
    /// # Ok::<(), bn_graph::Cycle>(())
    /// ```
    pub fn from_names(edges: &[(&str, &str)]) -> Result<Self, Cycle> {
        let mut names = Names::new();
        let mut numbered = Vec::new();
        for (parent, child) in edges {
            numbered.push((names.intern(parent), names.intern(child)));
        }
        Self::new(names, &numbered)
    }

    /// [`new`](Self::new), with names that something else holds too.
    pub fn sharing(names: Arc<Names>, edges: &[(usize, usize)]) -> Result<Self, Cycle> {
        let dag = Self::with_shared_names(names, Roles::default(), edges)?;
        if dag.distinct_edges().count() == edges.len() {
            return Ok(dag);
        }
        let distinct: Vec<_> = dag.distinct_edges().collect();
        Self::with_shared_names(dag.names, dag.roles, &distinct)
    }

    /// The edges without repeats. They come child by child, so a repeat is an edge to the child
    /// that its parent was last seen with.
    fn distinct_edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let mut last_child = vec![usize::MAX; self.node_count()];
        self.edges().filter(move |&(parent, child)| {
            std::mem::replace(&mut last_child[parent], child) != child
        })
    }

    /// The edges must be distinct.
    pub(crate) fn with_shared_names(
        names: Arc<Names>,
        roles: Roles,
        edges: &[(usize, usize)],
    ) -> Result<Self, Cycle> {
        let n = names.len();
        let parents = Lists::new(n, edges.iter().map(|&(parent, child)| (child, parent)));
        let children = Lists::new(n, edges.iter().copied());
        let mut waiting: Vec<usize> = (0..n).map(|v| parents.of(v).len()).collect();
        let mut order: Vec<usize> = (0..n).filter(|&v| waiting[v] == 0).collect();
        let mut done = 0;
        while let Some(&v) = order.get(done) {
            done += 1;
            for &child in children.of(v) {
                waiting[child] -= 1;
                if waiting[child] == 0 {
                    order.push(child);
                }
            }
        }
        if order.len() < n {
            let nodes = cycle_among(&parents, &waiting);
            return Err(Cycle {
                names: nodes.iter().map(|&v| names[v].to_owned()).collect(),
                nodes,
            });
        }
        Ok(Self { names, roles, parents, children, order, bitsets: OnceLock::new() })
    }

    /// The nodes' names.
    #[inline]
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// Which nodes are latent, selected and so on, if it was made from a [`Pdag`] that says so.
    pub fn roles(&self) -> &Roles {
        &self.roles
    }

    /// How many nodes there are.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.names.len()
    }

    /// How many edges there are.
    pub fn edge_count(&self) -> usize {
        self.parents.total()
    }

    /// The parents of `node`.
    #[inline]
    pub fn parents(&self, node: usize) -> &[usize] {
        self.parents.of(node)
    }

    /// The children of `node`.
    #[inline]
    pub fn children(&self, node: usize) -> &[usize] {
        self.children.of(node)
    }

    /// Every `(parent, child)` pair, child by child.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        (0..self.node_count()).flat_map(|v| self.parents(v).iter().map(move |&parent| (parent, v)))
    }

    /// The nodes, each after its parents.
    #[inline]
    pub fn topological_order(&self) -> &[usize] {
        &self.order
    }

    /// Whether `parent -> child` is an edge. The first call builds the bitset rows.
    #[inline]
    pub fn has_edge(&self, parent: usize, child: usize) -> bool {
        self.as_pdag().has_directed(parent, child)
    }

    /// The same graph with bitset rows, which are built once and kept.
    #[inline]
    pub fn as_pdag(&self) -> &Pdag {
        self.bitsets.get_or_init(|| self.into())
    }

    /// The same graph without each `(parent, child)` that `is_cut` picks.
    #[must_use]
    pub fn without_edges(&self, is_cut: impl Fn(usize, usize) -> bool) -> Self {
        let kept: Vec<_> = self.edges().filter(|&(parent, child)| !is_cut(parent, child)).collect();
        Self::with_shared_names(Arc::clone(&self.names), self.roles.clone(), &kept)
            .expect("part of a DAG has no cycle")
    }

    /// The same skeleton, in which each `(parent, child)` that `undirected` picks has no direction.
    pub fn to_pdag(&self, undirected: impl Fn(usize, usize) -> bool) -> Pdag {
        let edge =
            |(a, b)| if undirected(a, b) { Edge::Undirected(a, b) } else { Edge::Directed(a, b) };
        Pdag::from_valid_ends(Arc::clone(&self.names), self.roles.clone(), self.edges().map(edge))
            .expect("an acyclic graph joins no pair in both directions")
    }
}

impl From<&Dag> for Pdag {
    fn from(dag: &Dag) -> Self {
        dag.to_pdag(|_, _| false)
    }
}

impl PartialEq for Dag {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names && self.roles == other.roles && self.parents == other.parents
    }
}

impl Eq for Dag {}

/// Every node that still waits has a waiting parent, so walking up must come back on itself.
fn cycle_among(parents: &Lists, waiting: &[usize]) -> Vec<usize> {
    let mut seen_at = vec![usize::MAX; waiting.len()];
    let mut path = Vec::new();
    let mut next = waiting.iter().position(|&count| count > 0);
    while let Some(v) = next {
        if seen_at[v] != usize::MAX {
            path.drain(..seen_at[v]);
            break;
        }
        seen_at[v] = path.len();
        path.push(v);
        next = parents.of(v).iter().copied().find(|&parent| waiting[parent] > 0);
    }
    path[1..].reverse();
    path
}
