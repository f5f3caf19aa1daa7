//! Adding and removing nodes and edges.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};

use bn_cpd::{Cpd, Gaussian, Table};
use bn_graph::{Cycle, Names};

use super::reshape::{Reshaping, with_input, without_input};
use super::{Changes, Definition, Editor, Node, Notes, refusal};
use crate::{Error, name_in_slice, split_slice};

/// What becomes of a child's numbers when it loses a parent.
///
/// `bn_toolkit::edit` has the usual choice, which weighs the parent's states by their probabilities.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Merge {
    /// The rows for this state of the parent are kept.
    State(String),
    /// The rows are averaged, with a weight for each state of the parent.
    Weights(Vec<f64>),
    /// A continuous parent is held at this value.
    Value(Vec<f64>),
}

impl Node {
    pub(super) fn new(name: &str, states: Names, definition: Definition) -> Self {
        let notes = Notes::default();
        Self { name: name.into(), states, parents: Vec::new(), definition, tie_group: None, notes }
    }
}

impl Editor {
    /// Adds a chance variable with no parents, whose states are equally likely. In a dynamic network
    /// it is in every slice, unless its name has one.
    pub fn add_node(&mut self, name: &str, states: &[impl AsRef<str>]) -> Result<&mut Self, Error> {
        let states = distinct(name, states)?;
        let uniform = Table::from_weights(states.len(), &[], vec![1.0; states.len()])
            .map_err(|fault| Error::Table { variable: name.into(), fault })?;
        self.add(Node::new(name, states, Definition::Chance(uniform.into())))
    }

    /// Adds a Gaussian variable with no parents.
    pub fn add_gaussian(
        &mut self,
        name: &str,
        mean: f64,
        variance: f64,
    ) -> Result<&mut Self, Error> {
        let normal = Gaussian::scalar(mean, &[], variance)
            .map_err(|fault| Error::Gaussian { variable: name.into(), fault })?;
        self.add(Node::new(name, Names::new(), Definition::Chance(normal.into())))
    }

    /// Adds a decision that observes nothing.
    pub fn add_decision(
        &mut self,
        name: &str,
        options: &[impl AsRef<str>],
    ) -> Result<&mut Self, Error> {
        self.add(Node::new(name, distinct(name, options)?, Definition::Decision))
    }

    /// Adds a utility of zero, with no parents.
    pub fn add_utility(&mut self, name: &str) -> Result<&mut Self, Error> {
        let zero = Definition::Utility { values: vec![0.0], weight: 1.0 };
        self.add(Node::new(name, Names::new(), zero))
    }

    fn add(&mut self, node: Node) -> Result<&mut Self, Error> {
        self.check_new(&node.name)?;
        if self.time.is_none() || split_slice(&node.name).is_some() {
            self.push(node);
            return Ok(self);
        }
        // There are never more groups than places, so this one is new.
        let tie_group = Some(self.nodes.len());
        for slice in [0, 1] {
            self.push(Node { name: name_in_slice(&node.name, slice), tie_group, ..node.clone() });
        }
        Ok(self)
    }

    pub(super) fn push(&mut self, node: Node) {
        self.places.insert(node.name.clone(), self.nodes.len());
        self.nodes.push(Some(node));
    }

    /// Removes a node and its edges. `merge` says what becomes of its children's numbers.
    pub fn remove_node(&mut self, node: &str, merge: &Merge) -> Result<&mut Self, Error> {
        let gone = self.copies(node)?;
        let mut changes = self.families_of(&gone);
        changes.retain(|(place, _)| !gone.contains(place));
        for (_, child) in &mut changes {
            for &parent in &gone {
                if child.parents.contains(&parent) {
                    self.detach(parent, child, merge)?;
                }
            }
        }
        for place in gone {
            if let Some(node) = self.nodes[place].take() {
                self.places.remove(&node.name);
            }
        }
        Ok(self.keep(changes))
    }

    /// Makes `parent` the last parent of `child`, as yet without effect: each row of the child is
    /// repeated for every state of it.
    pub fn add_edge(&mut self, parent: &str, child: &str) -> Result<&mut Self, Error> {
        let mut changes = Changes::new();
        for (from, to) in self.edge_copies(parent, child)? {
            let mut own = self.node(to).clone();
            self.check_edge(from, to)?;
            let source = self.node(from);
            match (&own.definition, source.dimension()) {
                (_, 0) => {
                    Reshaping::new_parent(self.shape(&own), source.states.len()).apply(&mut own)?
                }
                (Definition::Chance(Cpd::Gaussian(gaussian)), dimension) => {
                    own.definition = with_input(&own, gaussian, dimension)?;
                }
                _ => {
                    return Err(Error::ContinuousParent {
                        variable: own.name,
                        parent: parent.into(),
                    });
                }
            }
            own.parents.push(from);
            changes.push((to, own));
        }
        Ok(self.keep(changes))
    }

    /// Removes the edge from `parent` to `child`. `merge` says what becomes of the child's numbers.
    pub fn remove_edge(
        &mut self,
        parent: &str,
        child: &str,
        merge: &Merge,
    ) -> Result<&mut Self, Error> {
        let mut changes = Changes::new();
        for (from, to) in self.edge_copies(parent, child)? {
            if self.node(to).parents.contains(&from) {
                let mut own = self.node(to).clone();
                self.detach(from, &mut own, merge)?;
                changes.push((to, own));
            }
        }
        if changes.is_empty() {
            return Err(refusal(format!("there is no edge from `{parent}` to `{child}`")));
        }
        Ok(self.keep(changes))
    }

    /// The `(parent, child)` pairs that two names stand for. A parent that is named without a slice
    /// is in the child's, or in the last.
    fn edge_copies(&self, parent: &str, child: &str) -> Result<Vec<(usize, usize)>, Error> {
        let (parents, children) = (self.copies(parent)?, self.copies(child)?);
        if children.len() > 1 && parents.len() == 1 && self.slice_of(parents[0]).is_some() {
            return Ok(vec![(parents[0], children[1])]);
        }
        let pair = |&to: &usize| {
            let is_beside = |&&from: &&usize| self.slice_of(from) == self.slice_of(to);
            (*parents.iter().find(is_beside).unwrap_or(&parents[parents.len() - 1]), to)
        };
        Ok(children.iter().map(pair).collect())
    }

    fn check_edge(&self, from: usize, to: usize) -> Result<(), Error> {
        let (parent, child) = (self.node(from), self.node(to));
        if parent.is_utility() {
            return Err(Error::UtilityAsParent { name: parent.name.clone() });
        } else if child.parents.contains(&from) {
            return Err(refusal(format!(
                "`{}` is a parent of `{}` already",
                parent.name, child.name
            )));
        }
        // By ancestor of the parent: its child on the way there.
        let mut ways = HashMap::<usize, Option<usize>>::from_iter([(from, None)]);
        let mut pending = VecDeque::from([from]);
        while let Some(place) = pending.pop_front() {
            if place == to {
                let nodes = Vec::from_iter(std::iter::successors(Some(to), |place| ways[place]));
                let names = nodes.iter().map(|&place| self.node(place).name.clone()).collect();
                return Err(Cycle { nodes, names }.into());
            }
            for &ancestor in &self.node(place).parents {
                if let Entry::Vacant(way) = ways.entry(ancestor) {
                    way.insert(Some(place));
                    pending.push_back(ancestor);
                }
            }
        }
        Ok(())
    }

    /// The state counts of a node's discrete parents.
    pub(super) fn shape(&self, node: &Node) -> Vec<usize> {
        let counts = node.parents.iter().map(|&parent| self.node(parent).states.len());
        counts.filter(|&count| count > 0).collect()
    }

    /// The place of `parent` among those parents of `child` that are discrete, or continuous, like it.
    pub(super) fn axis(&self, child: &Node, parent: usize) -> usize {
        let is_discrete = |place: usize| self.node(place).dimension() == 0;
        let earlier = child.parents.iter().take_while(|&&other| other != parent);
        earlier.filter(|&&other| is_discrete(other) == is_discrete(parent)).count()
    }

    fn detach(&self, from: usize, child: &mut Node, merge: &Merge) -> Result<(), Error> {
        let (parent, axis) = (self.node(from), self.axis(child, from));
        match (&child.definition, merge) {
            (Definition::Decision, _) => {}
            (Definition::Chance(Cpd::Gaussian(gaussian)), Merge::Value(value))
                if !value.is_empty() && value.len() == parent.dimension() =>
            {
                child.definition = without_input(child, gaussian, axis, value)?;
            }
            _ => {
                let weights = state_weights(parent, merge)?;
                Reshaping::without_parent(self.shape(child), axis, &weights).apply(child)?;
            }
        }
        child.parents.retain(|&other| other != from);
        child.notes.guessed.retain(|&other| other != from);
        Ok(())
    }
}

/// A weight for each state of `parent`. They sum to 1.
fn state_weights(parent: &Node, merge: &Merge) -> Result<Vec<f64>, Error> {
    let (name, states) = (&parent.name, parent.states.len());
    match merge {
        _ if states == 0 => {
            let dimension = parent.dimension();
            Err(refusal(format!(
                "`{name}` is continuous, so hold it at a value of dimension {dimension}"
            )))
        }
        Merge::State(state) => {
            let kept = parent.state(state)?;
            Ok((0..states).map(|state| f64::from(state == kept)).collect())
        }
        Merge::Weights(weights) => match Table::from_weights(states, &[], weights.clone()) {
            Ok(shares) => Ok(shares.values().into()),
            Err(_) => Err(refusal(format!(
                "`{name}` needs {states} weights, none negative and not all zero"
            ))),
        },
        Merge::Value(_) => {
            Err(refusal(format!("`{name}` is discrete, so name a state or give weights")))
        }
    }
}

pub(super) fn distinct(variable: &str, states: &[impl AsRef<str>]) -> Result<Names, Error> {
    let mut names = Names::new();
    for (index, state) in states.iter().map(AsRef::as_ref).enumerate() {
        if names.intern(state) != index {
            return Err(Error::RepeatedState { variable: variable.into(), state: state.into() });
        }
    }
    if names.is_empty() {
        return Err(Error::NoStates { variable: variable.into() });
    }
    Ok(names)
}
