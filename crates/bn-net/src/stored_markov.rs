//! The serialised forms of a Markov network and of a model of either kind. Reading one goes
//! through the builder and its checks.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::stored::StoredIntervals;
use crate::{Error, MarkovNetwork};

#[derive(Serialize, Deserialize)]
#[serde(rename = "MarkovNetwork", deny_unknown_fields)]
struct Stored<'a> {
    variables: Vec<Variable<'a>>,
    factors: Vec<Factor<'a>>,
    intervals: Vec<StoredIntervals>,
    title: Option<Cow<'a, str>>,
    extra: Option<Cow<'a, str>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Variable<'a> {
    name: Cow<'a, str>,
    states: Vec<Cow<'a, str>>,
    label: Option<Cow<'a, str>>,
    position: Option<[f64; 2]>,
    extra: Option<Cow<'a, str>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Factor<'a> {
    /// Indices into `variables`.
    scope: Vec<usize>,
    weights: Cow<'a, [f64]>,
}

impl<'a> Stored<'a> {
    fn of(net: &'a MarkovNetwork) -> Self {
        let variable = |v| Variable {
            name: net.name(v).into(),
            states: net.states(v).iter().map(Cow::from).collect(),
            label: net.label(v).map(Cow::from),
            position: net.position(v),
            extra: net.extra(Some(v)).map(Cow::from),
        };
        let factors = net.factors().iter().map(|factor| Factor {
            scope: factor.scope().map(|(variable, _)| variable).collect(),
            weights: factor.values().into(),
        });
        Self {
            variables: (0..net.len()).map(variable).collect(),
            factors: factors.collect(),
            intervals: StoredIntervals::all_of(net),
            title: net.title().map(Cow::from),
            extra: net.extra(None).map(Cow::from),
        }
    }

    fn build(self) -> Result<MarkovNetwork, Error> {
        let mut builder = MarkovNetwork::builder();
        builder.set_title(self.title.unwrap_or_default());
        if let Some(json) = self.extra {
            builder.set_extra(None, json)?;
        }
        for variable in self.variables {
            let index = builder.declare(&variable.name, &variable.states)?;
            builder.set_label(index, variable.label.unwrap_or_default())?;
            if let Some(position) = variable.position {
                builder.set_position(index, position)?;
            }
            if let Some(json) = variable.extra {
                builder.set_extra(Some(index), json)?;
            }
        }
        for intervals in self.intervals {
            intervals.restore(&mut builder)?;
        }
        for factor in self.factors {
            builder.factor(&factor.scope, factor.weights)?;
        }
        builder.build()
    }
}

impl Serialize for MarkovNetwork {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored::of(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for MarkovNetwork {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer)?.build().map_err(de::Error::custom)
    }
}
