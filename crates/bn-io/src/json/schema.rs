//! The fields of the project's own format.
//!
//! These types are the format. They are separate from the library's, so that those can change.

use bn_net::{Closed, Intervals};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Raw;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "the format and version are checked elsewhere")]
pub(super) struct File<'a> {
    pub(super) format: IgnoredAny,
    pub(super) version: IgnoredAny,
    pub(super) label: Option<String>,
    pub(super) extra: Option<Raw<'a>>,
    #[serde(borrow)]
    pub(super) variables: Vec<Variable<'a>>,
    /// Only a Markov network has them.
    pub(super) factors: Option<Vec<Factor<'a>>>,
    #[serde(default)]
    pub(super) utilities: Vec<Utility<'a>>,
    /// Only a dynamic network has it. Its variables are then its two slices.
    pub(super) dynamic: Option<Raw<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a utility, as an object")]
pub(super) struct Utility<'a> {
    #[serde(borrow)]
    pub(super) name: Raw<'a>,
    pub(super) label: Option<String>,
    pub(super) position: Option<[f64; 2]>,
    #[serde(default)]
    pub(super) parents: Vec<Raw<'a>>,
    pub(super) weight: Option<f64>,
    pub(super) values: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object, which may be empty")]
pub(super) struct Dynamic {
    pub(super) slices: Option<std::num::NonZeroUsize>,
    #[serde(default)]
    pub(super) prior_slice: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a factor, as an object")]
pub(super) struct Factor<'a> {
    #[serde(borrow)]
    pub(super) scope: Vec<Raw<'a>>,
    pub(super) weights: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a variable, as an object")]
pub(super) struct Variable<'a> {
    #[serde(borrow)]
    pub(super) name: Raw<'a>,
    pub(super) label: Option<String>,
    pub(super) position: Option<[f64; 2]>,
    pub(super) extra: Option<Raw<'a>>,
    pub(super) states: Option<Vec<Raw<'a>>>,
    pub(super) dimension: Option<usize>,
    #[serde(default)]
    pub(super) parents: Vec<Raw<'a>>,
    pub(super) table: Option<Raw<'a>>,
    pub(super) noisy_max: Option<Raw<'a>>,
    pub(super) function: Option<Raw<'a>>,
    pub(super) gaussian: Option<Raw<'a>>,
    pub(super) tied_to: Option<Raw<'a>>,
    pub(super) intervals: Option<Bounds>,
    #[serde(default)]
    pub(super) guessed: Vec<Raw<'a>>,
    #[serde(default)]
    pub(super) hidden: bool,
    #[serde(default)]
    pub(super) anchored: bool,
    #[serde(default)]
    pub(super) decision: bool,
}

impl Variable<'_> {
    /// The first of its fields that has no meaning in a Markov network.
    pub(super) fn bayesian_field(&self) -> Option<&'static str> {
        let fields = [
            ("dimension", self.dimension.is_some()),
            ("parents", !self.parents.is_empty()),
            ("table", self.table.is_some()),
            ("noisy_max", self.noisy_max.is_some()),
            ("function", self.function.is_some()),
            ("gaussian", self.gaussian.is_some()),
            ("tied_to", self.tied_to.is_some()),
            ("guessed", !self.guessed.is_empty()),
            ("hidden", self.hidden),
            ("anchored", self.anchored),
            ("decision", self.decision),
        ];
        fields.into_iter().find_map(|(field, is_given)| is_given.then_some(field))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "intervals, as an object")]
pub(super) struct Bounds {
    pub(super) closed: ClosedEnd,
    pub(super) bounds: Vec<Bound>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ClosedEnd {
    Low,
    High,
}

/// JSON has no infinite number.
#[derive(Deserialize)]
pub(super) enum Bound {
    #[serde(rename = "-inf")]
    Least,
    #[serde(rename = "inf")]
    Greatest,
    #[serde(untagged)]
    Finite(f64),
}

impl Bounds {
    pub(super) fn intervals(&self) -> Result<Intervals, bn_net::Error> {
        let bounds = self.bounds.iter().map(|bound| match bound {
            Bound::Least => f64::NEG_INFINITY,
            Bound::Greatest => f64::INFINITY,
            Bound::Finite(number) => *number,
        });
        let closed = match self.closed {
            ClosedEnd::Low => Closed::Low,
            ClosedEnd::High => Closed::High,
        };
        Ok(Intervals::new(bounds.collect(), closed)?)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a gate, as an object")]
pub(super) struct Gate<'a> {
    pub(super) absent: End,
    #[serde(borrow)]
    pub(super) causes: Raw<'a>,
    pub(super) leak: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum End {
    First,
    Last,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a regression, as an object")]
pub(super) struct Linear<'a> {
    #[serde(borrow)]
    pub(super) intercept: Raw<'a>,
    pub(super) weights: Raw<'a>,
    pub(super) covariance: Raw<'a>,
}
