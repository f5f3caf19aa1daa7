//! The serialised form of a network. Reading one goes through the builder and its checks.

use std::borrow::Cow;

use bn_cpd::{Cpd, Deterministic, Gaussian, NoisyMax, Table};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::{Builder, Closed, Error, Intervals, Network, Variables};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Network", deny_unknown_fields)]
struct Stored<'a> {
    variables: Vec<Variable<'a>>,
    cpds: Vec<Entry<'a>>,
    title: Option<Cow<'a, str>>,
    extra: Option<Cow<'a, str>>,
}

/// A distribution or, last in the list, what is remembered. A new field of [`Stored`] would make
/// older data unreadable in formats that do not name their fields, and a new variant does not.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Cpd", rename_all = "kebab-case")]
enum Entry<'a> {
    Table(Cow<'a, Table>),
    NoisyMax(Cow<'a, NoisyMax>),
    Deterministic(Cow<'a, Deterministic>),
    Gaussian(Cow<'a, Gaussian>),
    Remembered(Remembered),
}

impl<'a> Entry<'a> {
    /// A custom distribution has none.
    fn of(cpd: &'a Cpd) -> Option<Self> {
        match cpd {
            Cpd::Table(table) => Some(Self::Table(Cow::Borrowed(table))),
            Cpd::NoisyMax(gate) => Some(Self::NoisyMax(Cow::Borrowed(gate))),
            Cpd::Deterministic(function) => Some(Self::Deterministic(Cow::Borrowed(function))),
            Cpd::Gaussian(gaussian) => Some(Self::Gaussian(Cow::Borrowed(gaussian))),
            _ => None,
        }
    }
}

/// What is remembered of some variables, by their indices.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Remembered {
    intervals: Vec<StoredIntervals>,
    guessed: Vec<(usize, usize)>,
    hidden: Vec<usize>,
    #[serde(default)]
    anchored: Vec<usize>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredIntervals {
    variable: usize,
    /// As text, since JSON has no infinite number.
    bounds: Vec<String>,
    closed: Closed,
}

impl StoredIntervals {
    pub(crate) fn all_of(variables: &Variables) -> Vec<Self> {
        let mut all = Vec::new();
        for (&variable, own) in &variables.intervals {
            let bounds = own.bounds().iter().map(|bound| format!("{bound:?}")).collect();
            all.push(Self { variable, bounds, closed: own.closed() });
        }
        all
    }

    pub(crate) fn restore<Parts>(self, builder: &mut Builder<Parts>) -> Result<(), Error> {
        // What is not a number becomes NaN, which `Intervals` refuses.
        let bounds = self.bounds.iter().map(|bound| bound.parse().unwrap_or(f64::NAN)).collect();
        builder.set_intervals(self.variable, Intervals::new(bounds, self.closed)?)
    }
}

impl Remembered {
    fn of(net: &Network) -> Self {
        let anchored = (0..net.len()).filter(|&v| net.is_anchored(v)).collect();
        let hidden = (0..net.len()).filter(|&v| net.is_hidden(v)).collect();
        let guessed = net.guessed_edges().collect();
        Self { intervals: StoredIntervals::all_of(net), guessed, hidden, anchored }
    }

    fn restore(self, builder: &mut Builder) -> Result<(), Error> {
        for intervals in self.intervals {
            intervals.restore(builder)?;
        }
        for (parent, child) in self.guessed {
            builder.set_guessed(parent, child)?;
        }
        self.anchored.into_iter().try_for_each(|variable| builder.set_anchored(variable))?;
        self.hidden.into_iter().try_for_each(|variable| builder.set_hidden(variable))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Variable<'a> {
    name: Cow<'a, str>,
    states: Vec<Cow<'a, str>>,
    parents: Vec<Cow<'a, str>>,
    /// An index into `cpds`, which tied variables share.
    cpd: usize,
    label: Option<Cow<'a, str>>,
    position: Option<[f64; 2]>,
    extra: Option<Cow<'a, str>>,
}

impl Serialize for Network {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let variable = |v| Variable {
            name: self.name(v).into(),
            states: self.states(v).iter().map(Cow::from).collect(),
            parents: self.parents(v).iter().map(|&parent| self.name(parent).into()).collect(),
            cpd: self.cpd_index(v),
            label: self.label(v).map(Cow::from),
            position: self.position(v),
            extra: self.extra(Some(v)).map(Cow::from),
        };
        let variables = (0..self.len()).map(variable).collect();
        let (title, extra) = (self.title().map(Cow::from), self.extra(None).map(Cow::from));
        let cpds: Option<Vec<Entry>> = self.cpds().iter().map(Entry::of).collect();
        let Some(mut cpds) = cpds else {
            return Err(ser::Error::custom("a custom distribution cannot be serialised"));
        };
        let remembered = Remembered::of(self);
        if remembered != Remembered::default() {
            cpds.push(Entry::Remembered(remembered));
        }
        Stored { variables, cpds, title, extra }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Network {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer)?.build().map_err(de::Error::custom)
    }
}

impl Stored<'_> {
    fn build(self) -> Result<Network, Error> {
        let Self { variables, cpds: entries, title, extra } = self;
        let mut cpds: Vec<Cpd> = Vec::new();
        let mut remembered = Remembered::default();
        for entry in entries {
            match entry {
                Entry::Table(table) => cpds.push(table.into_owned().into()),
                Entry::NoisyMax(gate) => cpds.push(gate.into_owned().into()),
                Entry::Deterministic(function) => cpds.push(function.into_owned().into()),
                Entry::Gaussian(gaussian) => cpds.push(gaussian.into_owned().into()),
                Entry::Remembered(stored) => remembered = stored,
            }
        }
        let mut builder = Network::builder();
        builder.set_title(title.unwrap_or_default());
        if let Some(json) = extra {
            builder.set_extra(None, json)?;
        }
        for variable in &variables {
            let v = match cpds.get(variable.cpd) {
                Some(Cpd::Gaussian(cpd)) if variable.states.is_empty() => {
                    builder.declare_continuous(&variable.name, cpd.dimension())?
                }
                _ => builder.declare(&variable.name, &variable.states)?,
            };
            builder.set_label(v, variable.label.as_deref().unwrap_or_default())?;
            if let Some(position) = variable.position {
                builder.set_position(v, position)?;
            }
            if let Some(json) = variable.extra.as_deref() {
                builder.set_extra(Some(v), json)?;
            }
        }
        remembered.restore(&mut builder)?;
        // Taking the variables in the order of their distributions keeps each `cpd_index`.
        let mut order: Vec<usize> = (0..variables.len()).collect();
        order.sort_by_key(|&v| variables[v].cpd);
        let mut cpds: Vec<_> = cpds.into_iter().map(Some).collect();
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
