//! The serialised forms of Gaussian posteriors.

use bn_net::Variables;
use bn_pearl::Mixture;
use serde::Serialize;

/// A number for a scalar variable, and an array for a vector.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Value {
    Scalar(f64),
    Vector(Vec<f64>),
}

impl From<&[f64]> for Value {
    fn from(numbers: &[f64]) -> Self {
        match numbers {
            &[scalar] => Self::Scalar(scalar),
            vector => Self::Vector(vector.to_vec()),
        }
    }
}

/// One variable's mean and spread. Only a vector has a covariance matrix.
#[derive(Serialize)]
pub(crate) struct Moments<'a> {
    mean: Value,
    variance: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    covariance: Option<Vec<&'a [f64]>>,
}

impl<'a> Moments<'a> {
    pub(crate) fn new(mean: &[f64], covariance: &'a [f64]) -> Self {
        let dimension = mean.len();
        let diagonal = Vec::from_iter(covariance.iter().copied().step_by(dimension + 1));
        Self {
            mean: mean.into(),
            variance: diagonal.as_slice().into(),
            covariance: (dimension > 1).then(|| covariance.chunks(dimension).collect()),
        }
    }
}

/// The moments of several variables together.
#[derive(Serialize)]
pub(super) struct JointMoments<'a> {
    pub(super) variables: Vec<String>,
    pub(super) mean: &'a [f64],
    pub(super) covariance: Vec<&'a [f64]>,
}

/// A mixture's components, each with its parents' states by name.
pub(super) struct Components<'a> {
    pub(super) variables: &'a Variables,
    pub(super) mixture: Mixture,
}

#[derive(Serialize)]
struct Component<'a, S> {
    states: S,
    weight: f64,
    #[serde(flatten)]
    moments: Moments<'a>,
}

impl Serialize for Components<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { variables, mixture } = self;
        serializer.collect_seq(mixture.components.iter().map(|component| {
            let states = mixture.parents.iter().zip(&component.states).map(|(&parent, &state)| {
                (variables.name(parent), &variables.states(parent)[state])
            });
            Component {
                states: super::Map(states),
                weight: component.weight,
                moments: Moments::new(&component.mean, &component.covariance),
            }
        }))
    }
}
