//! Declaring variables, which is the same for every kind of model.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use bn_graph::Names;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::variables::Kind;
use crate::{Error, Families, Intervals, Variables};

/// Builds a model, in time linear in its size. Get one from
/// [`Network::builder`](crate::Network::builder) or
/// [`MarkovNetwork::builder`](crate::MarkovNetwork::builder).
///
/// For a Bayesian network, [`node`](Self::node) adds a variable with its table. To name a child
/// before its parents, or to tie parameters, [`declare`](Self::declare) the variables first and
/// define them afterwards.
#[derive(Clone, Debug)]
pub struct Builder<Parts = Families> {
    pub(crate) variables: Variables,
    /// The hash and index of each distinct list of states.
    known_lists: HashTable<(u64, usize)>,
    hasher: RandomState,
    /// What this kind of model has besides variables.
    pub(crate) parts: Parts,
}

/// The variables declared so far.
impl<Parts> Deref for Builder<Parts> {
    type Target = Variables;

    #[inline]
    fn deref(&self) -> &Variables {
        &self.variables
    }
}

impl<Parts> Builder<Parts> {
    pub(crate) fn new(variables: Variables, parts: Parts) -> Self {
        let hasher = RandomState::default();
        let mut known_lists = HashTable::new();
        for (list, states) in variables.lists.iter().enumerate() {
            let hash = hash_states(&hasher, states.iter());
            known_lists.insert_unique(hash, (hash, list), |&(hash, _)| hash);
        }
        Self { variables, known_lists, hasher, parts }
    }

    /// Adds a discrete variable, and returns its index.
    pub fn declare(&mut self, name: &str, states: &[impl AsRef<str>]) -> Result<usize, Error> {
        if states.is_empty() {
            return Err(Error::NoStates { variable: name.into() });
        }
        self.check_new(name)?;
        let list = self.state_list(name, states)?;
        Ok(self.add(name, Kind::Discrete { list }, states.len()))
    }

    /// Says that the states of `variable` stand for intervals, so that a number can select one.
    pub fn set_intervals(&mut self, variable: usize, intervals: Intervals) -> Result<(), Error> {
        self.check_variable(variable)?;
        let states = self.state_counts()[variable];
        if intervals.count() != states {
            let variable = self.name(variable).into();
            return Err(Error::IntervalCount { variable, states, intervals: intervals.count() });
        }
        self.variables.intervals.insert(variable, intervals);
        Ok(())
    }

    pub(crate) fn check_new(&self, name: &str) -> Result<(), Error> {
        match self.names().index_of(name) {
            Some(_) => Err(Error::RepeatedVariable { variable: name.into() }),
            None => Ok(()),
        }
    }

    /// The name must be new.
    pub(crate) fn add(&mut self, name: &str, kind: Kind, states: usize) -> usize {
        self.variables.kinds.push(kind);
        self.variables.state_counts.push(states);
        Arc::make_mut(&mut self.variables.names).intern(name)
    }

    /// The index of this list of states, which is added if it is new.
    fn state_list(&mut self, variable: &str, states: &[impl AsRef<str>]) -> Result<usize, Error> {
        let states = states.iter().map(AsRef::as_ref);
        let hash = hash_states(&self.hasher, states.clone());
        let lists = &mut self.variables.lists;
        let is_same = |&(_, list): &(u64, usize)| lists[list].iter().eq(states.clone());
        if let Some(&(_, list)) = self.known_lists.find(hash, is_same) {
            return Ok(list);
        }
        let mut list = Names::new();
        for (index, state) in states.enumerate() {
            if list.intern(state) != index {
                return Err(Error::RepeatedState {
                    variable: variable.into(),
                    state: state.into(),
                });
            }
        }
        self.known_lists.insert_unique(hash, (hash, lists.len()), |&(hash, _)| hash);
        lists.push(list);
        Ok(lists.len() - 1)
    }
}

fn hash_states<'a>(hasher: &RandomState, states: impl Iterator<Item = &'a str>) -> u64 {
    let mut hasher = hasher.build_hasher();
    for state in states {
        state.hash(&mut hasher);
    }
    hasher.finish()
}
