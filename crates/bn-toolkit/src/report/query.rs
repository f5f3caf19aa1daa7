//! The answer to a query.

use bn_net::{Names, Network};
use bn_pearl::{Beliefs, Error, Evidence, Options, Query};
use serde::ser::{Serialize, SerializeMap, Serializer};

/// Posterior marginals by name.
///
/// It serialises as `engine`, `exact`, `log_likelihood`, `marginals: {VARIABLE: {STATE: p}}` and,
/// if they were asked for, `families: {VARIABLE: {parents, probabilities}}`.
#[derive(Clone, Debug)]
pub struct QueryReport<'a> {
    network: &'a Network,
    beliefs: Beliefs,
    variables: Vec<usize>,
    families: bool,
}

impl<'a> QueryReport<'a> {
    /// Runs a query. Without targets, the report covers every unobserved variable, and with
    /// families the observed ones too, since their parents may be uncertain.
    pub fn new(
        network: &'a Network,
        evidence: &Evidence,
        options: &Options,
    ) -> Result<Self, Error> {
        let beliefs = network.query_with(evidence, options)?;
        let mut wanted = vec![true; network.len()];
        if options.targets.is_none() && !options.families {
            evidence.iter().for_each(|(variable, _)| wanted[variable] = false);
        }
        let mut variables = options.targets.clone().unwrap_or_else(|| (0..network.len()).collect());
        variables.retain(|&variable| std::mem::take(&mut wanted[variable]));
        Ok(Self { network, beliefs, variables, families: options.families })
    }

    /// The engine's own result.
    pub fn beliefs(&self) -> &Beliefs {
        &self.beliefs
    }

    /// Each reported variable with its marginal, in the order of the targets or of the network.
    pub fn marginals(&self) -> impl Iterator<Item = (usize, &[f64])> + Clone {
        self.variables.iter().filter_map(|&v| Some((v, self.beliefs.marginal(v)?)))
    }

    /// Each reported variable with its family's marginal, laid out like its table, if asked for.
    pub fn families(&self) -> impl Iterator<Item = (usize, &[f64])> + Clone {
        let variables = if self.families { &self.variables[..] } else { &[] };
        variables.iter().filter_map(|&v| Some((v, self.beliefs.family(v)?)))
    }
}

impl Serialize for QueryReport<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let net = self.network;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("engine", &self.beliefs.engine().to_string())?;
        map.serialize_entry("exact", &true)?;
        map.serialize_entry("log_likelihood", &self.beliefs.log_likelihood())?;
        let marginals = self.marginals().map(|(v, p)| (net.name(v), Marginal(net.states(v), p)));
        map.serialize_entry("marginals", &Map(marginals))?;
        if self.families {
            let families = self.families().map(|(v, probabilities)| {
                let parents = net.parents(v).iter().map(|&parent| net.name(parent)).collect();
                (net.name(v), Family { parents, probabilities })
            });
            map.serialize_entry("families", &Map(families))?;
        }
        map.end()
    }
}

/// Pairs that serialise as a map without being collected first.
struct Map<I>(I);

impl<K: Serialize, V: Serialize, I: Iterator<Item = (K, V)> + Clone> Serialize for Map<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

struct Marginal<'a>(&'a Names, &'a [f64]);

impl Serialize for Marginal<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1))
    }
}

#[derive(serde::Serialize)]
struct Family<'a> {
    parents: Vec<&'a str>,
    probabilities: &'a [f64],
}
