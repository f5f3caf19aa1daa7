//! Learning from steps in time: each is set beside the one before, and arrows run only forwards.

use std::borrow::Cow;

use bn_data::table::{Table, TableError, Type, Typing};
use bn_data::{Reader, Sequences};
use bn_learn::{Knowledge, Names, Pdag, Tier};
use bn_net::{name_in_slice, split_slice};

use super::{Declared, Error, Prepared, without_edges};

/// Whether a search of steps looks for edges among the nodes of slice 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FirstSlice {
    Searched,
    LeftEmpty,
}

impl Prepared {
    /// [`read`](Self::read) for a table whose rows are steps. A column `X` gives the nodes `X@0`
    /// and `X@1`, and a search finds only arrows into slice 1.
    ///
    /// A new value in the `sequence` column starts a new sequence. Without one, the table is a
    /// single sequence.
    pub fn read_steps(
        reader: Reader,
        types: Vec<(String, Type)>,
        nodes: Option<&Names>,
        sequence: Option<&str>,
    ) -> Result<Self, Error> {
        Self::read_steps_for(reader, types, nodes.map(without_edges).as_ref(), sequence)
    }

    /// [`read_steps`](Self::read_steps) for a `graph`, whose own types hold where `types` has none.
    pub fn read_steps_for(
        reader: Reader,
        types: Vec<(String, Type)>,
        graph: Option<&Pdag>,
        sequence: Option<&str>,
    ) -> Result<Self, Error> {
        let nodes = graph.map(Pdag::names);
        let sequences = sequence.map(|heading| Sequences::new(reader.header(), heading));
        let sequences = sequences.transpose().map_err(TableError::from)?;
        let only = nodes.map(|nodes| nodes.iter().map(|node| column_of(node).into()).collect());
        let empty = without_edges(&Names::new());
        let typed = graph.unwrap_or(&empty);
        let declared = Declared::new(types, typed, |node| Some(column_of(&typed.names()[node])));
        let typing = Typing { types: declared.types.clone(), only };
        let mut table = Table::read_lagged(reader, &typing, sequences, name_in_slice)?;
        if table.rows() < 2 && !table.columns().is_empty() {
            return Err(Error::FewTransitions(table.rows()));
        }
        if let Some(nodes) = nodes {
            table.retain_columns(|column| nodes.index_of(&column.name).is_some());
        }
        declared.cut(&mut table, |node| column_of(node).into())?;
        Ok(Self { is_lagged: true, ..Self::of_table(table, &typing.types, graph.is_none())? })
    }

    /// The `given` knowledge, and for steps also that no arrow ends in slice 0.
    pub(super) fn knowledge<'a>(&self, given: Option<&'a Knowledge>) -> Option<Cow<'a, Knowledge>> {
        self.knowledge_with(given, FirstSlice::LeftEmpty)
    }

    /// The `given` knowledge, and for steps also the order of time.
    pub(super) fn knowledge_with<'a>(
        &self,
        given: Option<&'a Knowledge>,
        first: FirstSlice,
    ) -> Option<Cow<'a, Knowledge>> {
        let forbids_within = first == FirstSlice::LeftEmpty;
        if !self.is_lagged {
            return given.map(Cow::Borrowed);
        }
        let names = self.data.names();
        let in_slice = |slice| {
            names.iter().filter(move |name| split_slice(name).is_some_and(|(_, own)| own == slice))
        };
        let Some(given) = given else {
            let earlier = Tier { forbids_within, ..Tier::new(0) };
            let knowledge = Knowledge::new().with_tier(earlier, in_slice(0));
            return Some(Cow::Owned(knowledge.with_tier(Tier::new(1), in_slice(1))));
        };
        // The user's own tiers may have any numbers, so time's order is said arrow by arrow.
        let mut knowledge = given.clone();
        for earlier in in_slice(0) {
            let within = in_slice(0).filter(|&other| forbids_within && other != earlier);
            for other in in_slice(1).chain(within) {
                knowledge = knowledge.with_forbidden(other, earlier);
            }
        }
        Some(Cow::Owned(knowledge))
    }
}

fn column_of(node: &str) -> &str {
    split_slice(node).map_or(node, |(name, _)| name)
}
