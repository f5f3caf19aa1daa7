//! Many short lists of dimensions in one buffer.

use bn_cpd::kernel::{Dim, stride};
use bn_graph::UndirectedGraph;
use smallvec::SmallVec;

/// A list of dimensions under construction.
pub(crate) type Dims = SmallVec<[Dim; 16]>;

/// For each combination of `dims` in order, its offset in a table that has `layout`.
pub(crate) fn offsets(dims: &[Dim], layout: &[Dim]) -> Vec<u32> {
    let mut offsets = vec![0];
    for dim in dims.iter().rev() {
        let (stride, filled) = (stride(layout, dim), offsets.len());
        for state in 1..dim.states {
            offsets.extend_from_within(..filled);
            offsets[state as usize * filled..]
                .iter_mut()
                .for_each(|offset| *offset += state * stride);
        }
    }
    offsets
}

/// Numbered lists of dimensions.
#[derive(Clone)]
pub(crate) struct Layouts {
    dims: Vec<Dim>,
    starts: Vec<u32>,
}

impl Layouts {
    pub(crate) fn with_capacity(lists: usize) -> Self {
        let mut starts = Vec::with_capacity(lists + 1);
        starts.push(0);
        Self { dims: Vec::with_capacity(3 * lists), starts }
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Returns the new list's number.
    #[inline]
    pub(crate) fn push(&mut self, dims: impl IntoIterator<Item = Dim>) -> u32 {
        self.dims.extend(dims);
        self.starts.push(self.dims.len() as u32);
        self.starts.len() as u32 - 2
    }
}

impl std::ops::Index<u32> for Layouts {
    type Output = [Dim];

    #[inline]
    fn index(&self, list: u32) -> &[Dim] {
        &self.dims[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }
}

/// The graph over so many `variables` in which those that share a table are joined.
pub(crate) fn graph_of<'a>(
    variables: usize,
    layouts: impl Iterator<Item = &'a [Dim]>,
) -> UndirectedGraph {
    let mut graph = UndirectedGraph::new(variables);
    let mut clique = Vec::new();
    for layout in layouts {
        clique.clear();
        clique.extend(layout.iter().map(|dim| dim.variable as usize));
        graph.add_clique(&clique);
    }
    graph
}
