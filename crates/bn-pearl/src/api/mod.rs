//! The entry points, and their results.
//!
//! They agree with each other. Each takes any [`Model`](crate::Model), and honours or refuses each
//! of the [`Options`]. For one case, impossible findings are an error that names them. In a table
//! they are a log-likelihood of −∞, so that one case cannot spoil the others.

mod analysis;
mod batch;
mod beliefs;
mod conflict;
pub(crate) mod decision;
mod interventions;
mod mixture;
mod moments;
mod mpe;
mod options;
mod plan;
mod posteriors;
mod query;
mod sampler;
mod series;
mod session;
mod tiles;
mod workspace;

pub use analysis::{
    ArcStrength, Derivative, Entry, Influence, Influences, Information, Marginal, ParameterRow,
    Sensitivity, Spread, Spreads, Swing, Tornado,
};
pub use batch::Batch;
pub use beliefs::Beliefs;
pub(crate) use beliefs::Places;
pub use interventions::InterventionBatch;
pub use mixture::{Component, Mixture};
pub(crate) use moments::{Mixed, Moments, mix_in};
pub use mpe::{Explainer, Explanation};
pub use options::{Engine, Options};
pub use plan::{Plan, PlanKind, Workload};
pub(crate) use posteriors::MomentTiles;
pub use posteriors::{Column, Posteriors};
pub(crate) use query::query_unexplained;
pub use query::{Estimate, Query};
pub use sampler::PosteriorSampler;
pub use series::{Expectations, Filter, Path, Smoother};
pub use session::Session;
pub use workspace::Workspace;
