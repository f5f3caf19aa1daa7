//! Influence diagrams.

use std::ops::Deref;
use std::sync::Arc;

use bn_graph::{Dag, Names};

use crate::{Builder, Error, Model, Network, Variables};

/// A Bayesian network in which some variables are decisions, and outcomes have utilities.
///
/// Its [`Variables`] are the chance variables and the decisions. It never changes, so threads can
/// share it and a clone costs nothing.
///
/// ```
/// use bn_net::{Network, Utility};
///
/// let mut net = Network::builder();
/// let rain = net.node("Rain", &["no", "yes"], &[], [0.7, 0.3])?;
/// let sky = net.node("Sky", &["clear", "grey"], &[rain], [0.8, 0.2, 0.1, 0.9])?;
/// let coat = net.decision("Coat", &["leave", "take"], &[sky])?;
/// net.utility(Utility::new("Comfort", &[rain, coat], [10.0, 6.0, -20.0, 4.0]))?;
/// assert_eq!(net.build_diagram()?.observed(coat), Some(&[sky][..]));
/// # Ok::<(), bn_net::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct InfluenceDiagram(Arc<Parts>);

#[derive(Debug, PartialEq)]
struct Parts {
    network: Network,
    choices: Choices,
    dag: Dag,
}

/// What a diagram has besides a network.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Choices {
    /// Sorted by variable, once they are built.
    decisions: Vec<Decision>,
    utilities: Vec<Utility>,
    utility_names: Names,
}

/// A variable whose state is chosen.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Decision {
    /// The variable, whose states are the options.
    pub variable: usize,
    /// What is known when it is made: its parents in the drawing.
    pub observed: Vec<usize>,
}

/// One term of the total utility.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Utility {
    /// It differs from the name of every variable and every other utility.
    pub name: String,
    /// Discrete variables, chance or decision.
    pub parents: Vec<usize>,
    /// A finite number for each combination of the parents' states, the last changing fastest.
    pub values: Vec<f64>,
    /// What the values are multiplied by in the total.
    pub weight: f64,
    /// The text to display, if it differs from the name.
    pub label: Option<String>,
    /// Its centre in a drawing, as `[x, y]` with y growing downwards.
    pub position: Option<[f64; 2]>,
}

impl Utility {
    /// A utility of weight 1.
    pub fn new(name: impl Into<String>, parents: &[usize], values: impl Into<Vec<f64>>) -> Self {
        Self {
            name: name.into(),
            parents: parents.to_vec(),
            values: values.into(),
            weight: 1.0,
            label: None,
            position: None,
        }
    }
}

impl Deref for InfluenceDiagram {
    type Target = Variables;

    #[inline]
    fn deref(&self) -> &Variables {
        &self.0.network
    }
}

impl InfluenceDiagram {
    /// The chance variables' distributions. In it each decision is uniform and has no parents.
    pub fn network(&self) -> &Network {
        &self.0.network
    }

    /// The arrows into the chance variables and into the decisions.
    pub fn dag(&self) -> &Dag {
        &self.0.dag
    }

    /// The decisions, in the order of their variables.
    pub fn decisions(&self) -> &[Decision] {
        &self.0.choices.decisions
    }

    /// What `variable` observes, if it is a decision.
    pub fn observed(&self, variable: usize) -> Option<&[usize]> {
        let decisions = self.decisions();
        let at = decisions.binary_search_by_key(&variable, |decision| decision.variable).ok()?;
        Some(&decisions[at].observed)
    }

    /// Whether `variable` is a decision.
    pub fn is_decision(&self, variable: usize) -> bool {
        self.observed(variable).is_some()
    }

    /// The terms of the total utility, in the order in which they were added.
    pub fn utilities(&self) -> &[Utility] {
        &self.0.choices.utilities
    }
}

impl Choices {
    pub(crate) fn check_empty(&self, variables: &Variables) -> Result<(), Error> {
        let decision = self.decisions.first().map(|decision| variables.name(decision.variable));
        match decision.or(self.utility_names.iter().next()) {
            Some(name) => Err(Error::NotChance { node: name.into() }),
            None => Ok(()),
        }
    }
}

impl Builder {
    /// Adds a decision that is made knowing the states of `observed`, and returns its index.
    ///
    /// This is [`declare`](Self::declare) followed by [`set_decision`](Self::set_decision).
    pub fn decision(
        &mut self,
        name: &str,
        options: &[impl AsRef<str>],
        observed: &[usize],
    ) -> Result<usize, Error> {
        let variable = self.declare(name, options)?;
        self.set_decision(variable, observed)?;
        Ok(variable)
    }

    /// Makes a declared variable a decision that is made knowing the states of `observed`.
    pub fn set_decision(&mut self, variable: usize, observed: &[usize]) -> Result<(), Error> {
        self.check_variable(variable)?;
        self.check_discrete_parents(self.name(variable), observed)?;
        self.weights(variable, &[], vec![1.0; self.state_counts()[variable]])?;
        self.parts.choices.decisions.push(Decision { variable, observed: observed.to_vec() });
        Ok(())
    }

    /// Adds a term to the total utility.
    pub fn utility(&mut self, utility: Utility) -> Result<(), Error> {
        let Utility { name, parents, values, weight, position, .. } = &utility;
        self.check_discrete_parents(name, parents)?;
        let refusal = |fault: String| Err(Error::Utility { name: name.clone(), fault });
        let sizes = parents.iter().map(|&parent| self.state_counts()[parent]);
        let expected = sizes.fold(1, usize::saturating_mul);
        if values.len() != expected {
            let found = values.len();
            return refusal(format!(
                "needs {expected} values, one for each combination of its parents' states, not {found}"
            ));
        } else if !values.iter().all(|value| (value * weight).is_finite()) {
            return refusal("has a value or a weight that is not a finite number".into());
        } else if !position.iter().flatten().all(|x| x.is_finite()) {
            return Err(Error::Position { variable: name.clone() });
        }
        let choices = &mut self.parts.choices;
        if choices.utility_names.intern(name) < choices.utilities.len() {
            return Err(Error::RepeatedVariable { variable: name.clone() });
        }
        choices.utilities.push(utility);
        Ok(())
    }

    fn check_discrete_parents(&self, name: &str, parents: &[usize]) -> Result<(), Error> {
        self.check_distinct_parents(name, parents)?;
        match parents.iter().find(|&&parent| self.is_continuous(parent)) {
            Some(&parent) => Err(Error::ContinuousParent {
                variable: name.into(),
                parent: self.name(parent).into(),
            }),
            None => Ok(()),
        }
    }

    /// Finishes an influence diagram, unless a variable lacks a distribution or the arrows form a cycle.
    pub fn build_diagram(mut self) -> Result<InfluenceDiagram, Error> {
        let mut choices = std::mem::take(&mut self.parts.choices);
        for name in choices.utility_names.iter() {
            self.check_new(name)?;
        }
        choices.decisions.sort_by_key(|decision| decision.variable);
        let network = self.build()?;
        let mut edges = Vec::new();
        for variable in 0..network.len() {
            edges.extend(network.parents(variable).iter().map(|&parent| (parent, variable)));
        }
        for Decision { variable, observed } in &choices.decisions {
            edges.extend(observed.iter().map(|&parent| (parent, *variable)));
        }
        let dag = Dag::sharing(network.names.clone(), &edges)?;
        Ok(InfluenceDiagram(Arc::new(Parts { network, choices, dag })))
    }

    /// Finishes an influence diagram if there is a decision or a utility, and otherwise a network.
    pub fn build_model(self) -> Result<Model, Error> {
        if self.parts.choices.check_empty(&self).is_ok() {
            Ok(self.build()?.into())
        } else {
            Ok(self.build_diagram()?.into())
        }
    }
}
