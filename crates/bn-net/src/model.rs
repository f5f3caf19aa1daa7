//! A model of any kind.

use std::ops::Deref;

use crate::{DynamicNetwork, InfluenceDiagram, MarkovNetwork, Network, Variables};

/// A model of any kind. A clone costs nothing.
///
/// Functions that take `impl Into<Model>` also take a reference to any kind of model.
#[derive(Clone, Debug, PartialEq)]
pub enum Model {
    /// A Bayesian network, with discrete and Gaussian variables.
    Bayesian(Network),
    /// A Markov network.
    Markov(MarkovNetwork),
    /// An influence diagram.
    Decision(InfluenceDiagram),
    /// A dynamic network, which may have decisions too.
    Dynamic(DynamicNetwork),
}

impl Model {
    /// The Bayesian network, if it is one.
    #[inline]
    pub fn bayesian(&self) -> Option<&Network> {
        match self {
            Self::Bayesian(net) => Some(net),
            _ => None,
        }
    }

    /// The Markov network, if it is one.
    #[inline]
    pub fn markov(&self) -> Option<&MarkovNetwork> {
        match self {
            Self::Markov(net) => Some(net),
            _ => None,
        }
    }

    /// The influence diagram, if it is one.
    pub fn diagram(&self) -> Option<&InfluenceDiagram> {
        match self {
            Self::Decision(diagram) => Some(diagram),
            _ => None,
        }
    }

    /// The dynamic network, if it is one.
    pub fn dynamic(&self) -> Option<&DynamicNetwork> {
        match self {
            Self::Dynamic(net) => Some(net),
            _ => None,
        }
    }

    /// The variables that are decisions.
    pub fn decisions(&self) -> Vec<usize> {
        match self {
            Self::Decision(diagram) => diagram.decisions().iter().map(|own| own.variable).collect(),
            Self::Dynamic(net) => {
                (0..net.len()).filter(|&variable| net.is_decision(variable)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// What kind of model it is, for a message: "a Markov network".
    pub fn description(&self) -> &'static str {
        match self {
            Self::Bayesian(_) => "a Bayesian network",
            Self::Markov(_) => "a Markov network",
            Self::Decision(_) => "an influence diagram",
            Self::Dynamic(_) => "a dynamic network",
        }
    }
}

impl Deref for Model {
    type Target = Variables;

    #[inline]
    fn deref(&self) -> &Variables {
        match self {
            Self::Bayesian(net) => net,
            Self::Markov(net) => net,
            Self::Decision(diagram) => diagram,
            Self::Dynamic(net) => net,
        }
    }
}

/// Lets each kind, or a reference to it, go wherever a model does.
macro_rules! from_kinds {
    ($($variant:ident($kind:ty)),*) => {$(
        impl From<$kind> for Model {
            fn from(model: $kind) -> Self {
                Self::$variant(model)
            }
        }

        impl From<&$kind> for Model {
            fn from(model: &$kind) -> Self {
                Self::$variant(model.clone())
            }
        }
    )*};
}

from_kinds!(
    Bayesian(Network),
    Markov(MarkovNetwork),
    Decision(InfluenceDiagram),
    Dynamic(DynamicNetwork)
);

impl From<&Model> for Model {
    fn from(model: &Model) -> Self {
        model.clone()
    }
}

/// A network behind a pointer, such as `Arc` or `LazyLock`, goes wherever `&Network` does.
impl<P: Deref<Target = Network>> From<&P> for Model {
    fn from(pointer: &P) -> Self {
        Self::Bayesian(Network::clone(pointer))
    }
}
