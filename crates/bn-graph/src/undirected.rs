//! Undirected graphs, and the moral graph of a DAG.

use std::sync::OnceLock;

use crate::Dag;

/// An undirected graph, kept as the cliques that were added to it.
///
/// Adding costs only a copy. The first look-up after a change indexes the whole graph, so add
/// everything before asking for neighbours.
#[derive(Clone, Debug)]
pub struct UndirectedGraph {
    node_count: usize,
    cliques: NodeSets,
    neighbours: OnceLock<NodeSets>,
}

impl UndirectedGraph {
    /// A graph of `node_count` nodes and no edges.
    ///
    /// # Panics
    /// If there are 2³² nodes or more.
    pub fn new(node_count: usize) -> Self {
        assert!(u32::try_from(node_count).is_ok(), "a graph holds fewer than 2^32 nodes");
        let cliques = NodeSets::with_capacity(node_count, 3 * node_count);
        Self { node_count, cliques, neighbours: OnceLock::new() }
    }

    /// Joins every two of `nodes`. Repeated nodes and edges are ignored.
    ///
    /// # Panics
    /// If a node is not below [`node_count`](Self::node_count).
    #[inline]
    pub fn add_clique(&mut self, nodes: &[usize]) {
        assert!(nodes.iter().all(|&v| v < self.node_count), "a node is outside the graph");
        if nodes.len() > 1 {
            self.cliques.push(nodes.iter().map(|&v| v as u32));
            self.neighbours.take();
        }
    }

    /// Joins `a` and `b`, as [`add_clique`](Self::add_clique) does.
    #[inline]
    pub fn add_edge(&mut self, a: usize, b: usize) {
        self.add_clique(&[a, b]);
    }

    /// How many nodes there are.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.node_count
    }

    /// How many edges there are.
    pub fn edge_count(&self) -> usize {
        self.index().nodes.len() / 2
    }

    /// The neighbours of `node`, in ascending order.
    pub fn neighbours(&self, node: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.index().get(node).iter().map(|&v| v as usize)
    }

    /// Whether `a` and `b` are joined.
    pub fn has_edge(&self, a: usize, b: usize) -> bool {
        self.index().get(a).binary_search_by(|&v| (v as usize).cmp(&b)).is_ok()
    }

    pub(crate) fn cliques(&self) -> &NodeSets {
        &self.cliques
    }

    fn index(&self) -> &NodeSets {
        self.neighbours.get_or_init(|| {
            let mut rows = vec![Vec::new(); self.node_count];
            for clique in self.cliques.iter() {
                for &a in clique {
                    rows[a as usize].extend(clique.iter().filter(|&&b| b != a));
                }
            }
            let mut index = NodeSets::with_capacity(self.node_count, 0);
            for mut row in rows {
                row.sort_unstable();
                row.dedup();
                index.push(row);
            }
            index
        })
    }
}

impl Dag {
    /// The graph that joins each node to its parents, and those parents to one another.
    pub fn moral_graph(&self) -> UndirectedGraph {
        let mut graph = UndirectedGraph::new(self.node_count());
        for v in 0..self.node_count() {
            graph.cliques.push(self.parents(v).iter().chain([&v]).map(|&u| u as u32));
        }
        graph
    }
}

/// A growing list of sets of nodes, back to back.
#[derive(Clone, Debug)]
pub(crate) struct NodeSets {
    starts: Vec<usize>,
    nodes: Vec<u32>,
}

impl NodeSets {
    pub(crate) fn with_capacity(sets: usize, nodes: usize) -> Self {
        let mut starts = Vec::with_capacity(sets + 1);
        starts.push(0);
        Self { starts, nodes: Vec::with_capacity(nodes) }
    }

    #[inline]
    pub(crate) fn push(&mut self, set: impl IntoIterator<Item = u32>) {
        self.nodes.extend(set);
        self.starts.push(self.nodes.len());
    }

    #[inline]
    pub(crate) fn get(&self, set: usize) -> &[u32] {
        &self.nodes[self.starts[set]..self.starts[set + 1]]
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.starts.windows(2).map(|range| &self.nodes[range[0]..range[1]])
    }
}
