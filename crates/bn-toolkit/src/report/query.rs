//! The answer to a query.

use bn_io::UaiResult;
use bn_net::{Model, Variables};
use bn_pearl::{Beliefs, Error, Evidence, Mixture, Options};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::gaussian::{Components, JointMoments, Moments, Value};
use super::{Either, Map, log_total_name, reported};

/// Posterior marginals by name.
///
/// It serialises as `engine`, `exact`, `log_likelihood` and `marginals: {VARIABLE: {STATE: p}}`, with:
///
/// | If | Also |
/// |---|---|
/// | Families were asked for | `families: {VARIABLE: {parents, probabilities}}` |
/// | The joint was asked for | `joint: {STATE: {STATE: p}}`, nested in the order of the targets |
/// | The network is a Markov network | `log_partition` in place of `log_likelihood` |
/// | A variable is Gaussian | its marginal is `{mean, variance, quantiles: {LEVEL: x}}`, with arrays and a `covariance` for a vector |
/// | Components were asked for | that marginal has `components: [{states: {PARENT: STATE}, weight, mean, variance}]` |
/// | The joint is Gaussian | it is `{variables, mean, covariance}` |
/// | The model has decisions | `decisions_follow`, which says what strategy they follow |
/// | The engine is loopy | `converged`, `iterations` |
/// | The engine samples | `effective_samples`, and `standard_errors` laid out like `marginals` |
#[derive(Clone, Debug)]
pub struct QueryReport {
    model: Model,
    evidence: Evidence,
    beliefs: Beliefs,
    variables: Vec<usize>,
    families: bool,
    levels: Vec<Level>,
    components: bool,
    pub(crate) strategy: Option<&'static str>,
}

/// A probability whose quantiles are reported.
#[derive(Clone, Copy, Debug)]
struct Level {
    probability: f64,
    /// Its quantile in the standard normal distribution, which spares a single Gaussian the search.
    deviations: f64,
}

impl Level {
    fn new(probability: f64) -> Option<Self> {
        let deviations = Mixture::standard_normal().quantile(0, probability)?;
        Some(Self { probability, deviations })
    }

    /// The quantile of each number of a variable.
    fn quantile_of(self, mixture: &Mixture) -> Option<Quantile> {
        let first = mixture.components.first()?;
        let dimension = first.mean.len();
        let mut value = Vec::with_capacity(dimension);
        for i in 0..dimension {
            if mixture.components.len() == 1 {
                let deviation = first.covariance[i * dimension + i].sqrt();
                value.push(first.mean[i] + self.deviations * deviation);
            } else {
                value.push(mixture.quantile(i, self.probability)?);
            }
        }
        Some(Quantile { probability: self.probability, value })
    }
}

/// The value below which a Gaussian variable lies with some probability.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantile {
    /// That probability.
    pub probability: f64,
    /// The value, for each number of the variable by itself.
    pub value: Vec<f64>,
}

impl QueryReport {
    /// The quantiles reported unless others are asked for: the median and the central 95%.
    pub const QUANTILES: [f64; 3] = [0.025, 0.5, 0.975];

    /// Names the answer that was found for this question.
    pub fn of(
        model: impl Into<Model>,
        evidence: &Evidence,
        options: &Options,
        beliefs: Beliefs,
    ) -> Self {
        let model = model.into();
        let left_out = |v| !options.families && !options.joint && evidence.is_known(v);
        let variables = reported(model.len(), options.targets.as_deref(), left_out);
        let mut levels = Vec::new();
        if model.has_continuous() {
            levels.extend(Self::QUANTILES.into_iter().filter_map(Level::new));
        }
        let evidence = evidence.clone();
        Self {
            strategy: super::strategy_followed(&model, options),
            model,
            evidence,
            beliefs,
            variables,
            families: options.families,
            levels,
            components: false,
        }
    }

    /// Reports these quantiles of each Gaussian variable. They take an exact engine.
    pub fn with_quantiles(mut self, probabilities: &[f64]) -> Result<Self, Error> {
        const RANGE: &str = "a quantile's probability must be above 0 and below 1, as in 0.025";
        self.levels.clear();
        for &probability in probabilities {
            self.check_exact("quantiles")?;
            self.levels.push(Level::new(probability).ok_or(Error::Setting(RANGE))?);
        }
        self.levels.sort_by(|a, b| a.probability.total_cmp(&b.probability));
        self.levels.dedup_by_key(|level| level.probability);
        Ok(self)
    }

    /// Reports the components of each Gaussian variable's mixture. They take an exact engine.
    pub fn with_components(mut self) -> Result<Self, Error> {
        self.check_exact("a mixture's components")?;
        self.components = true;
        Ok(self)
    }

    fn check_exact(&self, question: &'static str) -> Result<(), Error> {
        if self.beliefs.is_exact() {
            Ok(())
        } else {
            Err(Error::Unsupported { engine: self.beliefs.engine(), question })
        }
    }

    /// The reported quantiles of one of the [beliefs' mixtures](Beliefs::mixture), in ascending order.
    pub fn quantiles(&self, mixture: &Mixture) -> Vec<Quantile> {
        self.levels.iter().filter_map(|level| level.quantile_of(mixture)).collect()
    }

    /// The engine's own result.
    pub fn beliefs(&self) -> &Beliefs {
        &self.beliefs
    }

    /// Each reported discrete variable with its marginal, in the order of the targets or of the network.
    pub fn marginals(&self) -> impl Iterator<Item = (usize, &[f64])> + Clone {
        self.variables.iter().filter_map(|&v| Some((v, self.beliefs.marginal(v)?)))
    }

    /// Each reported Gaussian variable with its mean and its covariance matrix.
    pub fn moments(&self) -> impl Iterator<Item = (usize, &[f64], &[f64])> + Clone {
        self.variables
            .iter()
            .filter_map(|&v| Some((v, self.beliefs.mean(v)?, self.beliefs.covariance(v)?)))
    }

    /// Each reported variable with its parents and its family's marginal, laid out like its table,
    /// if asked for. A variable that was intervened on has no parents.
    pub fn families(&self) -> impl Iterator<Item = (usize, &[usize], &[f64])> + Clone {
        let variables = if self.families { &self.variables[..] } else { &[] };
        variables.iter().filter_map(|&v| {
            let parents = match self.model.bayesian() {
                Some(network) if !self.evidence.is_intervened(v) => network.parents(v),
                _ => &[],
            };
            Some((v, parents, self.beliefs.family(v)?))
        })
    }

    /// The reported variables and their joint distribution, the last changing fastest, if asked for.
    pub fn joint(&self) -> Option<(&[usize], &[f64])> {
        Some((&self.variables, self.beliefs.joint()?))
    }

    /// The log-likelihood as UAI's PR result.
    pub fn uai_partition(&self) -> UaiResult {
        UaiResult::LogPartition(self.beliefs.log_likelihood())
    }

    /// UAI's MAR result, which takes a discrete model and a query without targets.
    pub fn uai_marginals(&self) -> Result<UaiResult, Error> {
        const PARTIAL: &str =
            "a UAI result has every variable's marginal, and all must be discrete";
        let mut marginals = Vec::with_capacity(self.model.len());
        for variable in 0..self.model.len() {
            let marginal = self.beliefs.marginal(variable).ok_or(Error::Setting(PARTIAL))?;
            marginals.push(marginal.to_vec());
        }
        Ok(UaiResult::Marginals(marginals))
    }

    /// What is said of a variable under `marginals`.
    fn marginal(&self, variable: usize) -> Option<impl Serialize> {
        if let Some(probabilities) = self.beliefs.marginal(variable) {
            let states = self.model.states(variable).iter();
            return Some(Either::Discrete(Map(states.zip(probabilities))));
        }
        let moments =
            Moments::new(self.beliefs.mean(variable)?, self.beliefs.covariance(variable)?);
        let mut marginal = GaussianMarginal { moments, quantiles: Vec::new(), components: None };
        if let Some(mixture) = self.beliefs.mixture(variable) {
            marginal.quantiles = self.quantiles(&mixture);
            if self.components {
                marginal.components = Some(Components { variables: &self.model, mixture });
            }
        }
        Some(Either::Continuous(marginal))
    }
}

impl Serialize for QueryReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let net = &self.model;
        let beliefs = &self.beliefs;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("engine", &beliefs.engine().to_string())?;
        map.serialize_entry("exact", &beliefs.is_exact())?;
        if let Some(strategy) = self.strategy {
            map.serialize_entry("decisions_follow", strategy)?;
        }
        if let Some(convergence) = beliefs.convergence() {
            map.serialize_entry("converged", &convergence.converged)?;
            map.serialize_entry("iterations", &convergence.iterations)?;
        }
        map.serialize_entry(log_total_name(net), &beliefs.log_likelihood())?;
        let by_state = |(v, numbers)| (net.name(v), Map(net.states(v).iter().zip(numbers)));
        let marginals =
            self.variables.iter().filter_map(|&v| Some((net.name(v), self.marginal(v)?)));
        map.serialize_entry("marginals", &Map(marginals))?;
        if let Some((mean, covariance)) = beliefs.joint_mean().zip(beliefs.joint_covariance()) {
            let variables = self.variables.iter().flat_map(|&v| net.component_names(v)).collect();
            let covariance = covariance.chunks(mean.len()).collect();
            map.serialize_entry("joint", &JointMoments { variables, mean, covariance })?;
        }
        if let Some(effective) = beliefs.effective_samples() {
            let errors =
                self.variables.iter().filter_map(|&v| Some((v, beliefs.standard_errors(v)?)));
            map.serialize_entry("standard_errors", &Map(errors.map(by_state)))?;
            map.serialize_entry("effective_samples", &effective)?;
        }
        if let Some((variables, probabilities)) = self.joint() {
            map.serialize_entry("joint", &Joint { net, variables, probabilities })?;
        }
        if self.families {
            let families = self.families().map(|(v, parents, probabilities)| {
                let parents = parents.iter().map(|&parent| net.name(parent)).collect();
                (net.name(v), Family { parents, probabilities })
            });
            map.serialize_entry("families", &Map(families))?;
        }
        map.end()
    }
}

#[derive(serde::Serialize)]
struct GaussianMarginal<'a> {
    #[serde(flatten)]
    moments: Moments<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "by_probability")]
    quantiles: Vec<Quantile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    components: Option<Components<'a>>,
}

fn by_probability<S: Serializer>(quantiles: &[Quantile], serializer: S) -> Result<S::Ok, S::Error> {
    let entry = |each: &Quantile| (each.probability.to_string(), Value::from(&each.value[..]));
    serializer.collect_map(quantiles.iter().map(entry))
}

/// A table as one level of maps for each variable.
struct Joint<'a> {
    net: &'a Variables,
    variables: &'a [usize],
    probabilities: &'a [f64],
}

impl Serialize for Joint<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some((&first, variables)) = self.variables.split_first() else {
            return self.probabilities[0].serialize(serializer);
        };
        let (net, states) = (self.net, self.net.states(first));
        let parts = self.probabilities.chunks(self.probabilities.len() / states.len());
        let parts = parts.map(|probabilities| Joint { net, variables, probabilities });
        serializer.collect_map(states.iter().zip(parts))
    }
}

#[derive(serde::Serialize)]
struct Family<'a> {
    parents: Vec<&'a str>,
    probabilities: &'a [f64],
}
