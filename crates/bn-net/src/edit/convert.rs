//! From a model to an editor's nodes, and back.

use std::collections::HashMap;

use super::{Definition, Editor, Node, Notes, Time, refusal};
use crate::{Builder, DynamicNetwork, Error, InfluenceDiagram, Model, Network, Utility};

impl Model {
    /// Starts changing a copy of this model. A Markov network is refused.
    pub fn edit(&self) -> Result<Editor, Error> {
        match self {
            Self::Bayesian(net) => Ok(net.edit()),
            Self::Decision(diagram) => Ok(diagram.edit()),
            Self::Dynamic(net) => Ok(net.edit()),
            Self::Markov(_) => Err(refusal(
                "a Markov network has factors, not tables and edges; build a new one from those",
            )),
        }
    }
}

impl Network {
    /// Starts changing a copy of this network.
    pub fn edit(&self) -> Editor {
        let mut editor = Editor {
            title: self.title().map(Into::into),
            extra: self.extra(None).map(Into::into),
            ..Editor::default()
        };
        for variable in 0..self.len() {
            let parents = self.parents(variable);
            editor.push(Node {
                name: self.name(variable).into(),
                states: self.states(variable).clone(),
                parents: parents.into(),
                definition: Definition::Chance(self.cpd(variable).clone()),
                tie_group: Some(self.cpd_index(variable)),
                notes: Notes {
                    label: self.label(variable).map(Into::into),
                    position: self.position(variable),
                    extra: self.extra(Some(variable)).map(Into::into),
                    intervals: self.intervals(variable).cloned(),
                    is_hidden: self.is_hidden(variable),
                    is_anchored: self.is_anchored(variable),
                    guessed: parents
                        .iter()
                        .copied()
                        .filter(|&p| self.is_guessed(p, variable))
                        .collect(),
                },
            });
        }
        editor
    }
}

impl InfluenceDiagram {
    /// Starts changing a copy of this diagram.
    pub fn edit(&self) -> Editor {
        let mut editor = self.network().edit();
        for decision in self.decisions() {
            if let Some(node) = &mut editor.nodes[decision.variable] {
                node.parents.clone_from(&decision.observed);
                node.definition = Definition::Decision;
            }
        }
        for Utility { name, parents, values, weight, label, position } in self.utilities() {
            let definition = Definition::Utility { values: values.clone(), weight: *weight };
            editor.push(Node {
                parents: parents.clone(),
                notes: Notes { label: label.clone(), position: *position, ..Notes::default() },
                ..Node::new(name, Default::default(), definition)
            });
        }
        editor
    }
}

impl DynamicNetwork {
    /// Starts changing a copy of this network's two slices.
    pub fn edit(&self) -> Editor {
        let time = Time { slices: self.slices(), has_prior_slice: self.first_step() == 1 };
        Editor { time: Some(time), ..self.two_slices().edit() }
    }
}

impl Editor {
    /// The Bayesian network as it now stands. For any other kind, use
    /// [`build_model`](Self::build_model).
    pub fn build(&self) -> Result<Network, Error> {
        if self.time.is_some() {
            return Err(refusal("this is a dynamic network, not a Bayesian network"));
        }
        self.to_builder()?.build()
    }

    /// The model as it now stands. With a decision or a utility it is an influence diagram, and a
    /// dynamic network stays one.
    pub fn build_model(&self) -> Result<Model, Error> {
        let model = self.build_slices()?;
        let Some(Time { slices, has_prior_slice }) = self.time else { return Ok(model) };
        let net = DynamicNetwork::new(model)?.with_slices(slices);
        Ok(if has_prior_slice { net.with_prior_slice() } else { net }.into())
    }

    /// [`build_model`](Self::build_model), but a dynamic network is left as its two slices.
    pub fn build_slices(&self) -> Result<Model, Error> {
        self.to_builder()?.build_model()
    }

    fn to_builder(&self) -> Result<Builder, Error> {
        let mut builder = Builder::default();
        builder.set_title(self.title.clone().unwrap_or_default());
        if let Some(json) = &self.extra {
            builder.set_extra(None, json)?;
        }
        // By place: the node's variable.
        let mut variables = vec![usize::MAX; self.nodes.len()];
        for (variable, node) in variables.iter_mut().zip(&self.nodes) {
            if let Some(node) = node.as_ref().filter(|node| !node.is_utility()) {
                *variable = declare(&mut builder, node)?;
            }
        }
        // By group: one place for each distinct distribution in it.
        let mut owners: HashMap<usize, Vec<usize>> = HashMap::new();
        for (place, node) in self.nodes.iter().enumerate() {
            let Some(node) = node else { continue };
            let variable = variables[place];
            let parents = Vec::from_iter(node.parents.iter().map(|&parent| variables[parent]));
            match &node.definition {
                Definition::Decision => builder.set_decision(variable, &parents)?,
                Definition::Utility { values, weight } => builder.utility(Utility {
                    weight: *weight,
                    label: node.notes.label.clone(),
                    position: node.notes.position,
                    ..Utility::new(&node.name, &parents, values.clone())
                })?,
                Definition::Chance(cpd) => {
                    let is_equal = |&&other: &&usize| matches!(&self.node(other).definition, Definition::Chance(own) if own == cpd);
                    let group = node.tie_group.map(|group| owners.entry(group).or_default());
                    match group.as_ref().and_then(|group| group.iter().find(is_equal)) {
                        Some(&owner) => builder.tie(variable, &parents, variables[owner])?,
                        None => {
                            builder.cpd(variable, &parents, cpd.clone())?;
                            if let Some(group) = group {
                                group.push(place);
                            }
                        }
                    }
                }
            }
            for &parent in &node.notes.guessed {
                builder.set_guessed(variables[parent], variable)?;
            }
        }
        Ok(builder)
    }
}

fn declare(builder: &mut Builder, node: &Node) -> Result<usize, Error> {
    let variable = match node.dimension() {
        0 => builder.declare(&node.name, &Vec::from_iter(node.states.iter()))?,
        dimension => builder.declare_continuous(&node.name, dimension)?,
    };
    let notes = &node.notes;
    if let Some(label) = &notes.label {
        builder.set_label(variable, label)?;
    }
    if let Some(position) = notes.position {
        builder.set_position(variable, position)?;
    }
    if let Some(json) = &notes.extra {
        builder.set_extra(Some(variable), json)?;
    }
    if let Some(intervals) = &notes.intervals {
        builder.set_intervals(variable, intervals.clone())?;
    }
    if notes.is_anchored {
        builder.set_anchored(variable)?;
    } else if notes.is_hidden {
        builder.set_hidden(variable)?;
    }
    Ok(variable)
}
