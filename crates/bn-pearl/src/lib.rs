#![doc = include_str!("../README.md")]
//!
//! # Where to look
//!
//! Every exact [`Engine`] makes a postorder and a preorder pass over a rooted forest: the network itself
//! when it is a polytree, and otherwise a junction tree compiled for the query. None underflows,
//! however improbable the findings, and results do not depend on the number of threads.
//!
//! Each of these takes a [`Network`], a [`MarkovNetwork`] or a [`Model`].
//!
//! | To answer | Use |
//! |---|---|
//! | One question | [`Query::query`] |
//! | A table of cases | [`Query::query_batch`] |
//! | A stream of such tables | [`Batch`] |
//! | Many cases, one at a time, on any thread | [`Plan`] |
//! | The most probable states | [`Query::mpe`], or [`Explainer`] for many cases |
//! | What to observe, why, and how robustly | [`Query::next`], [`Query::why`], [`Query::sensitivity`] |
//! | The best decisions in an [`InfluenceDiagram`] | [`Strategy`], or [`Recommender`] for many cases |
//! | What to observe before one, and how robust it is | [`InformationValue`], [`Thresholds`] |
//! | Exact samples given findings | [`PosteriorSampler`] |
//! | One case whose findings come and go | [`Session`] |
//! | The steps of a [`DynamicNetwork`] | [`Filter`] as they come, or [`Smoother`] for whole sequences |
//!
//! Features: `rayon` (default) uses the current thread pool; `serde` stores networks and evidence.

mod allocation;
mod api;
mod components;
mod conditioning;
mod decision;
mod engines;
mod error;
mod gaussian;
mod interrupt;
mod lanewise;
mod limits;
mod lower;
mod plan;
mod problem;
mod schedule;
mod series;

pub use allocation::is_allocation_fallible;
pub use api::decision::{
    InformationValue, Outlook, Parameter, PolicyOutlook, Recommendations, Recommender, Strategy,
    Switch, Threshold, Thresholds,
};
pub use api::{
    ArcStrength, Batch, Beliefs, Column, Component, Derivative, Engine, Entry, Estimate,
    Expectations, Explainer, Explanation, Filter, Influence, Influences, Information,
    InterventionBatch, Marginal, Mixture, Options, ParameterRow, Path, Plan, PlanKind,
    PosteriorSampler, Posteriors, Query, Sensitivity, Session, Smoother, Spread, Spreads, Swing,
    Tornado, Workload, Workspace,
};
pub use bn_cpd::Wide;
pub use bn_net::{
    Absent, Builder, Cases, Closed, Copies, Cpd, Dag, Decision, Deterministic, Discrete, Domain,
    DynamicNetwork, Editor, Error as NetworkError, Evidence, Factor, Gaussian, GaussianError,
    InfluenceDiagram, Intervals, LabelledTable, MarkovBuilder, MarkovNetwork, Merge, Model, Names,
    Network, NoisyMax, Original, Regression, Sampler, Table, TableError, Utility, Variables,
};
pub use decision::Policy;
pub use engines::{Convergence, Loopy, Sampling};
pub use error::Error;
pub use interrupt::Interrupt;
pub use lower::hybrid::table::{Expected, Moment};
