//! The serialised form of a network. Reading one goes through the builder and its checks.

use std::borrow::Cow;

use bn_cpd::Cpd;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Error, Network};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Network", deny_unknown_fields)]
struct Stored<'a> {
    variables: Vec<Variable<'a>>,
    cpds: Cow<'a, [Cpd]>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Variable<'a> {
    name: Cow<'a, str>,
    states: Vec<Cow<'a, str>>,
    parents: Vec<Cow<'a, str>>,
    /// An index into `cpds`, which tied variables share.
    cpd: usize,
}

impl Serialize for Network {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let variable = |v| Variable {
            name: self.name(v).into(),
            states: self.states(v).iter().map(Cow::from).collect(),
            parents: self.parents(v).iter().map(|&parent| self.name(parent).into()).collect(),
            cpd: self.cpd_index(v),
        };
        let variables = (0..self.len()).map(variable).collect();
        Stored { variables, cpds: self.cpds().into() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Network {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer)?.build().map_err(de::Error::custom)
    }
}

impl Stored<'_> {
    fn build(self) -> Result<Network, Error> {
        let Self { variables, cpds } = self;
        let mut builder = Network::builder();
        for variable in &variables {
            match cpds.get(variable.cpd) {
                Some(Cpd::Gaussian(cpd)) if variable.states.is_empty() => {
                    builder.declare_continuous(&variable.name, cpd.dimension())?
                }
                _ => builder.declare(&variable.name, &variable.states)?,
            };
        }
        // Taking the variables in the order of their distributions keeps each `cpd_index`.
        let mut order: Vec<usize> = (0..variables.len()).collect();
        order.sort_by_key(|&v| variables[v].cpd);
        let mut cpds: Vec<_> = cpds.into_owned().into_iter().map(Some).collect();
        for tied in order.chunk_by(|&a, &b| variables[a].cpd == variables[b].cpd) {
            for &v in tied {
                let Variable { name, parents, cpd, .. } = &variables[v];
                let parents = parents.iter().map(|parent| builder.variable(parent));
                let parents = parents.collect::<Result<Vec<_>, _>>()?;
                let missing = || Error::MissingCpd { variable: name.to_string() };
                match cpds.get_mut(*cpd).ok_or_else(missing)?.take() {
                    Some(cpd) => builder.cpd(v, &parents, cpd)?,
                    None => builder.tie(v, &parents, tied[0])?,
                }
            }
        }
        builder.build()
    }
}
