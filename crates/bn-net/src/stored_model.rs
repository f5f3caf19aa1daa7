//! The serde forms of diagrams and dynamic networks, which wrap a network's, and of any model.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{
    Decision, DynamicNetwork, Error, InfluenceDiagram, MarkovNetwork, Model, Network, Utility,
};

#[derive(Serialize, Deserialize)]
#[serde(rename = "InfluenceDiagram")]
struct StoredDiagram {
    network: Network,
    decisions: Vec<Decision>,
    utilities: Vec<Utility>,
}

impl StoredDiagram {
    fn build(self) -> Result<InfluenceDiagram, Error> {
        let mut observed = vec![None; self.network.len()];
        for decision in &self.decisions {
            self.network.check_variable(decision.variable)?;
            observed[decision.variable] = Some(&decision.observed[..]);
        }
        let mut builder = self.network.to_declarations();
        builder.copy_definitions(&self.network, |variable| observed[variable])?;
        for utility in self.utilities {
            builder.utility(utility)?;
        }
        builder.build_diagram()
    }
}

impl Serialize for InfluenceDiagram {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = StoredDiagram {
            network: self.network().clone(),
            decisions: self.decisions().to_vec(),
            utilities: self.utilities().to_vec(),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for InfluenceDiagram {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredDiagram::deserialize(deserializer)?.build().map_err(de::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "DynamicNetwork")]
struct StoredDynamic {
    two_slices: InfluenceDiagram,
    slices: Option<usize>,
    has_prior_slice: bool,
}

impl Serialize for DynamicNetwork {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = StoredDynamic {
            two_slices: self.two_slices().clone(),
            slices: self.slices(),
            has_prior_slice: self.first_step() == 1,
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for DynamicNetwork {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = StoredDynamic::deserialize(deserializer)?;
        let net = Self::new(stored.two_slices).map_err(de::Error::custom)?;
        let net = net.with_slices(stored.slices);
        Ok(if stored.has_prior_slice { net.with_prior_slice() } else { net })
    }
}

/// A [`Model`] under the name of its kind. New kinds go last, for formats that number them.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Model", rename_all = "kebab-case")]
enum Tagged {
    Bayesian(Network),
    Markov(MarkovNetwork),
    Decision(InfluenceDiagram),
    Dynamic(DynamicNetwork),
}

impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.clone() {
            Self::Bayesian(net) => Tagged::Bayesian(net).serialize(serializer),
            Self::Markov(net) => Tagged::Markov(net).serialize(serializer),
            Self::Decision(diagram) => Tagged::Decision(diagram).serialize(serializer),
            Self::Dynamic(net) => Tagged::Dynamic(net).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Tagged::deserialize(deserializer)? {
            Tagged::Bayesian(net) => net.into(),
            Tagged::Markov(net) => net.into(),
            Tagged::Decision(diagram) => diagram.into(),
            Tagged::Dynamic(net) => net.into(),
        })
    }
}
