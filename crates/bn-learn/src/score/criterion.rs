//! The scores that a user can ask for.

use std::fmt;

use super::discrete::Discrete;
use super::gaussian::Gaussian;
use super::mixed::{Mixed, Model};
use super::pilot::has_interactions;
use super::{Score, Scores};
use crate::data::Statistics;
use crate::{Data, Error};

/// How a graph's fit is weighed against its size. Higher is better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Criterion {
    /// The maximised log-likelihood, less `penalty` · (free parameters / 2) · ln(rows).
    /// With columns of both kinds, effects are additive unless the data shows interactions. Each
    /// family then takes whichever scores better.
    Bic {
        /// `None` is 1 for discrete data, and otherwise 2. It is more where rows are fewer than
        /// twice the columns.
        penalty: Option<f64>,
    },
    /// BIC with additive effects alone: the degenerate Gaussian score.
    BicDg {
        /// As for [`Bic`](Self::Bic).
        penalty: Option<f64>,
    },
    /// BIC with a Gaussian for each combination of states: the conditional Gaussian score.
    BicCg {
        /// As for [`Bic`](Self::Bic).
        penalty: Option<f64>,
    },
    /// The log marginal likelihood of discrete data, under uniform Dirichlet priors.
    Bdeu {
        /// How many rows the prior is worth.
        prior_rows: f64,
    },
}

impl Default for Criterion {
    fn default() -> Self {
        Self::Bic { penalty: None }
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Criterion {
    /// `bic`, `bic-dg` or `bic-cg` with its penalty, or `bdeu` with its prior's rows, which are 1 by default.
    pub fn named(name: &str, penalty: Option<f64>, prior_rows: Option<f64>) -> Result<Self, Error> {
        match (name, penalty, prior_rows) {
            ("bic", penalty, None) => Ok(Self::Bic { penalty }),
            ("bic-dg", penalty, None) => Ok(Self::BicDg { penalty }),
            ("bic-cg", penalty, None) => Ok(Self::BicCg { penalty }),
            ("bdeu", None, rows) => Ok(Self::Bdeu { prior_rows: rows.unwrap_or(1.0) }),
            ("bic" | "bic-dg" | "bic-cg", ..) => {
                Err(Error::Setting("only the score bdeu has prior rows"))
            }
            ("bdeu", ..) => Err(Error::Setting("only the score bic has a penalty")),
            _ => Err(Error::Setting("the score must be bic, bic-dg, bic-cg or bdeu")),
        }
    }

    /// What [`named`](Self::named) knows it by.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bic { .. } => "bic",
            Self::BicDg { .. } => "bic-dg",
            Self::BicCg { .. } => "bic-cg",
            Self::Bdeu { .. } => "bdeu",
        }
    }

    /// The penalty that it has on `data`. BDeu has none.
    pub fn penalty(self, data: &Data) -> f64 {
        let (Self::Bic { penalty } | Self::BicDg { penalty } | Self::BicCg { penalty }) = self
        else {
            return 0.0;
        };
        let is_table =
            data.is_discrete() || (data.is_mixed() && matches!(self, Self::BicCg { .. }));
        let usual = if is_table { 1.0 } else { 2.0 };
        let (rows, columns) = (data.table.cases(), data.names().len() as f64);
        // Extended BIC (Chen and Chen 2008) also charges for the choice among the columns.
        let choice = if data.is_wide() { 2.0 * columns.ln() / rows.ln() } else { 0.0 };
        penalty.unwrap_or((usual + choice) * data.table.draw_noise)
    }

    /// The same with a `share` of the penalty that it has on `data`.
    pub(crate) fn with_share(self, share: f64, data: &Data) -> Self {
        let penalty = Some(share * self.penalty(data));
        match self {
            Self::Bic { .. } => Self::Bic { penalty },
            Self::BicDg { .. } => Self::BicDg { penalty },
            Self::BicCg { .. } => Self::BicCg { penalty },
            Self::Bdeu { .. } => self,
        }
    }

    /// The scores of a table without blanks.
    pub(crate) fn on(self, data: &Data) -> Result<Scores<'_>, Error> {
        self.scores(data, true)
    }

    /// The same, without looking for interactions among mixed columns.
    pub(crate) fn additive_on(self, data: &Data) -> Result<Scores<'_>, Error> {
        self.scores(data, false)
    }

    fn scores(self, data: &Data, may_interact: bool) -> Result<Scores<'_>, Error> {
        let penalty = self.penalty(data);
        if !(0.0..1e12).contains(&penalty) {
            return Err(Error::Setting("the penalty must be at least 0 and below 1e12"));
        }
        let mut prior = None;
        if let Self::Bdeu { prior_rows } = self {
            if !(1e-12..1e12).contains(&prior_rows) {
                return Err(Error::Setting("the prior must be worth between 1e-12 and 1e12 rows"));
            } else if !data.is_discrete() {
                return Err(Error::Setting("BDeu scores only discrete data"));
            }
            prior = Some(prior_rows);
        }
        let summary = data.summary()?;
        let interacts = || match &summary.shared {
            Statistics::Mixed(table) if data.is_mixed() => {
                has_interactions(table, &data.sorted_names, penalty)
            }
            _ => false,
        };
        let model = match self {
            Self::Bic { .. } if may_interact && *data.interacts.get_or_init(interacts) => {
                Model::Either
            }
            Self::Bic { .. } => Model::Additive,
            Self::BicDg { .. } => Model::Degenerate,
            Self::BicCg { .. } => Model::Conditional,
            Self::Bdeu { prior_rows } => Model::Dirichlet(prior_rows),
        };
        let score = |statistics| score_of(statistics, model, penalty, prior);
        let natural = summary.natural.iter().map(|own| own.as_ref().map(score));
        Ok(Scores { shared: score(&summary.shared), natural: natural.collect() })
    }
}

fn score_of(
    statistics: &Statistics,
    model: Model,
    penalty: f64,
    prior_rows: Option<f64>,
) -> Box<dyn Score + '_> {
    match statistics {
        Statistics::Discrete(counter) => Box::new(Discrete::new(counter, penalty, prior_rows)),
        Statistics::Gaussian(correlations) => Box::new(Gaussian::new(correlations, penalty)),
        Statistics::Mixed(table) => Box::new(Mixed::new(table, model, penalty)),
    }
}
