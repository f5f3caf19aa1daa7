//! The knowledge as the searches ask about it.

use bn_structure::{complete, cpdag};

use crate::score::families::{Set, with};
use crate::{Dag, Error, Knowledge, Names, Pdag};

pub(crate) struct Constraints {
    pub(crate) names: Names,
    /// By child.
    pub(crate) required: Vec<Set>,
    /// `None` if it says nothing.
    stated: Option<bn_structure::Constraints>,
    is_isolated: Vec<bool>,
}

impl Constraints {
    pub(crate) fn new(names: &Names, knowledge: &Knowledge) -> Result<Self, Error> {
        let stated = knowledge.resolve(names)?;
        let mut required = vec![Set::new(); names.len()];
        stated
            .required()
            .iter()
            .for_each(|&(parent, child)| required[child] = with(&required[child], parent));
        let stated = (!knowledge.names().is_empty()).then_some(stated);
        Ok(Self { names: names.clone(), required, stated, is_isolated: vec![false; names.len()] })
    }

    /// The same, where a constant column gets no edge that is not required.
    pub(crate) fn for_table(
        names: &Names,
        knowledge: &Knowledge,
        is_constant: impl Fn(usize) -> bool,
    ) -> Result<Self, Error> {
        Ok(Self {
            is_isolated: (0..names.len()).map(is_constant).collect(),
            ..Self::new(names, knowledge)?
        })
    }

    #[inline]
    pub(crate) fn requires(&self, parent: usize, child: usize) -> bool {
        self.stated.is_some() && self.required[child].contains(&parent)
    }

    /// Whether a search may add the edge.
    #[inline]
    pub(crate) fn allows(&self, parent: usize, child: usize) -> bool {
        let is_open = |stated: &bn_structure::Constraints| {
            !stated.is_forbidden(parent, child) && !self.requires(child, parent)
        };
        parent != child
            && !self.is_isolated[parent]
            && !self.is_isolated[child]
            && self.stated.as_ref().is_none_or(is_open)
    }

    /// Whether a graph may have the edge.
    pub(crate) fn may_have(&self, parent: usize, child: usize) -> bool {
        self.allows(parent, child) || self.requires(parent, child)
    }

    /// The DAGs that are equivalent to `dag` and, like it, honour the knowledge.
    pub(crate) fn class_of(&self, dag: &Dag) -> Pdag {
        self.narrowed_class_of(dag, |_, _| false)
    }

    /// Those that also agree on each edge that an experiment `tells_apart` from its reverse (Hauser
    /// and Bühlmann 2012).
    pub(crate) fn narrowed_class_of(
        &self,
        dag: &Dag,
        tells_apart: impl Fn(usize, usize) -> bool,
    ) -> Pdag {
        let mut graph = cpdag(dag);
        let mut is_narrowed = false;
        for (parent, child) in dag.edges() {
            if !self.may_have(child, parent) || tells_apart(parent, child) {
                is_narrowed |= graph.orient(parent, child);
            }
        }
        if is_narrowed { complete(&graph).expect("the DAG fits").into_graph() } else { graph }
    }
}
