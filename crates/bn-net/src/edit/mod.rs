//! Changing a model that has been built or loaded.
//!
//! | Module | Job |
//! |---|---|
//! | [`convert`] | Takes a model apart into nodes, and builds one from them |
//! | [`numbers`] | Sets tables and rows |
//! | [`structure`] | Adds and removes nodes and edges |
//! | [`states`] | Adds, removes and renames states |
//! | [`reshape`] | Carries a node's numbers over when a parent changes |

mod convert;
mod numbers;
mod reshape;
mod states;
mod structure;

use bn_cpd::Cpd;
use bn_graph::Names;
use std::collections::HashMap;

use crate::labelled::Member;
use crate::{Domain, Error, Intervals, name_in_slice, split_slice};
pub use structure::Merge;

/// A model that is being changed. Get one from [`Model::edit`](crate::Model::edit),
/// [`Network::edit`](crate::Network::edit), or [`Editor::default`] for an empty one.
///
/// It works by name, since indices shift as things are removed. Every node has sound numbers after
/// every edit, and an edit that fails changes nothing. What is not touched is kept: labels,
/// positions, gates, ties and every digit.
///
/// ```
/// use bn_net::Editor;
///
/// let mut editor = Editor::default();
/// editor.add_node("Rain", &["no", "yes"])?.set_table("Rain", [0.8, 0.2])?;
/// editor.add_node("Grass", &["dry", "wet"])?.add_edge("Rain", "Grass")?;
/// editor.set_rows("Grass", &[(["yes"], [0.1, 0.9]), (["no"], [0.7, 0.3])])?;
/// let net = editor.build()?;
///
/// let changed = net.edit().set_row("Grass", &[("Rain", "no")], &[1.0, 0.0])?.build()?;
/// assert_eq!(changed.labelled_table(1)?.values, [1.0, 0.0, 0.1, 0.9]);
/// # Ok::<(), bn_net::Error>(())
/// ```
///
/// A dynamic network is edited as its [two slices](crate::DynamicNetwork::two_slices). `X@0` or
/// `X@1` names one copy, and `X` both.
#[derive(Clone, Debug, Default)]
pub struct Editor {
    /// A removed node leaves a gap, so that the others keep their places.
    nodes: Vec<Option<Node>>,
    places: HashMap<String, usize>,
    title: Option<String>,
    extra: Option<String>,
    time: Option<Time>,
}

/// What a dynamic network has besides its two slices.
#[derive(Clone, Copy, Debug)]
struct Time {
    slices: Option<usize>,
    has_prior_slice: bool,
}

#[derive(Clone, Debug)]
struct Node {
    name: String,
    /// Only a discrete variable has any.
    states: Names,
    parents: Vec<usize>,
    definition: Definition,
    /// Nodes of one group stay tied as long as their numbers are equal.
    tie_group: Option<usize>,
    notes: Notes,
}

#[derive(Clone, Debug)]
enum Definition {
    Chance(Cpd),
    Decision,
    Utility { values: Vec<f64>, weight: f64 },
}

/// What changes no probability.
#[derive(Clone, Debug, Default)]
struct Notes {
    label: Option<String>,
    position: Option<[f64; 2]>,
    extra: Option<String>,
    intervals: Option<Intervals>,
    is_hidden: bool,
    is_anchored: bool,
    /// The parents whose edges were directed by a guess.
    guessed: Vec<usize>,
}

/// New versions of some nodes, by place. An edit makes them all before it keeps any.
type Changes = Vec<(usize, Node)>;

impl Node {
    fn member(&self) -> Member<'_> {
        let domain = match self.dimension() {
            0 => Domain::Discrete(&self.states),
            dimension => Domain::Real { dimension },
        };
        Member { name: &self.name, domain }
    }

    /// How many real components it has. Only a Gaussian variable has any.
    fn dimension(&self) -> usize {
        match &self.definition {
            Definition::Chance(Cpd::Gaussian(gaussian)) => gaussian.dimension(),
            _ => 0,
        }
    }

    fn is_utility(&self) -> bool {
        matches!(self.definition, Definition::Utility { .. })
    }

    fn state(&self, name: &str) -> Result<usize, Error> {
        self.check_discrete()?;
        let unknown = || Error::unknown_state(&self.name, name, &self.states);
        self.states.index_of(name).ok_or_else(unknown)
    }

    fn check_discrete(&self) -> Result<(), Error> {
        if self.is_utility() {
            Err(refusal(format!("`{}` is a utility, so it has no states", self.name)))
        } else if self.states.is_empty() {
            Err(Error::Continuous { variable: self.name.clone() })
        } else {
            Ok(())
        }
    }
}

fn refusal(fault: impl Into<String>) -> Error {
    Error::Edit { fault: fault.into() }
}

impl Editor {
    /// The names of the variables and the utilities.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().flatten().map(|node| &node.name[..])
    }

    /// The states of a node. A utility or a Gaussian variable has none.
    pub fn states(&self, node: &str) -> Result<&Names, Error> {
        Ok(&self.node(self.copies(node)?[0]).states)
    }

    /// Gives a node another name. A dynamic network's node is named without its slice.
    pub fn rename(&mut self, node: &str, name: &str) -> Result<&mut Self, Error> {
        let mut changes = Changes::new();
        for place in self.in_every_slice(node)? {
            let mut own = self.node(place).clone();
            own.name = self.slice_of(place).map_or(name.into(), |slice| name_in_slice(name, slice));
            if own.name != self.node(place).name {
                self.check_new(name)?;
            }
            changes.push((place, own));
        }
        Ok(self.keep(changes))
    }

    /// Gives the model a title.
    pub fn set_title(&mut self, text: &str) -> &mut Self {
        self.title = Some(text.into());
        self
    }

    /// Gives a node a text to display in place of its name. An empty one counts as none.
    pub fn set_label(&mut self, node: &str, text: &str) -> Result<&mut Self, Error> {
        self.change(self.copies(node)?, |_, own| {
            own.notes.label = (!text.is_empty()).then(|| text.into());
            Ok(())
        })
    }

    /// Places a node's centre in a drawing, with y growing downwards.
    pub fn set_position(&mut self, node: &str, position: [f64; 2]) -> Result<&mut Self, Error> {
        if !position.iter().all(|x| x.is_finite()) {
            return Err(Error::Position { variable: node.into() });
        }
        self.change(self.copies(node)?, |_, own| {
            own.notes.position = Some(position);
            Ok(())
        })
    }

    fn node(&self, place: usize) -> &Node {
        self.nodes[place].as_ref().expect("nothing refers to a removed node")
    }

    fn slice_of(&self, place: usize) -> Option<usize> {
        self.time.and(split_slice(&self.node(place).name)).map(|(_, slice)| slice)
    }

    /// The node of this name, or else its copies in the slices.
    fn copies(&self, name: &str) -> Result<Vec<usize>, Error> {
        let mut places = Vec::from_iter(self.places.get(name).copied());
        if places.is_empty() && self.time.is_some() {
            let in_slice = |slice| self.places.get(&name_in_slice(name, slice)).copied();
            places.extend([0, 1].into_iter().filter_map(in_slice));
        }
        if places.is_empty() {
            return Err(Error::unknown_variable(name, &self.names().collect()));
        }
        Ok(places)
    }

    /// For what the copies must have in common, such as their states.
    fn in_every_slice(&self, name: &str) -> Result<Vec<usize>, Error> {
        self.copies(name)?;
        self.copies(self.time.and(split_slice(name)).map_or(name, |(name, _)| name))
    }

    fn check_new(&self, name: &str) -> Result<(), Error> {
        let in_slice = |slice| self.places.contains_key(&name_in_slice(name, slice));
        if self.places.contains_key(name) || (self.time.is_some() && (in_slice(0) || in_slice(1))) {
            return Err(refusal(format!("there is already a node `{name}`")));
        }
        Ok(())
    }

    /// Applies `edit` to a copy of each node, and keeps them if all succeed.
    fn change(
        &mut self,
        places: Vec<usize>,
        edit: impl Fn(&Self, &mut Node) -> Result<(), Error>,
    ) -> Result<&mut Self, Error> {
        let mut changes = Changes::new();
        for place in places {
            let mut own = self.node(place).clone();
            edit(self, &mut own)?;
            changes.push((place, own));
        }
        Ok(self.keep(changes))
    }

    fn keep(&mut self, changes: Changes) -> &mut Self {
        for (place, node) in changes {
            if let Some(old) = &self.nodes[place] {
                self.places.remove(&old.name);
            }
            self.places.insert(node.name.clone(), place);
            self.nodes[place] = Some(node);
        }
        self
    }

    /// A copy of each node that has one of these `parents`, and of the parents themselves.
    fn families_of(&self, parents: &[usize]) -> Changes {
        let mut found = Changes::new();
        for (place, node) in self.nodes.iter().enumerate() {
            let Some(node) = node else { continue };
            if parents.contains(&place) || node.parents.iter().any(|own| parents.contains(own)) {
                found.push((place, node.clone()));
            }
        }
        found
    }
}
