#![doc = include_str!("../README.md")]
//!
//! # Where to look
//!
//! Each crate of the toolkit is a module here: [`pearl`], [`structure`], [`net`], [`io`], [`learn`],
//! [`data`], [`draw`], [`graph`] and [`cpd`]. The other modules are the jobs that span crates, and
//! [`report`] holds their results, which serialise to the command's JSON.
//!
//! | To | Use |
//! |---|---|
//! | Ask a model, or solve an influence diagram | [`ask`], [`decide`], and [`waiting`] for long questions |
//! | Score a table of cases, fill its blanks, or draw one | [`predict`], [`Sample`] |
//! | Learn a graph from a table, and fit its parameters | [`search`], [`fit`] |
//! | Test a network or a graph against a table | [`validate`], [`check`] |
//! | Ask about a graph by its nodes' names, or estimate an effect | [`causal`], [`separation`], [`estimate`] |
//! | Label a model's tables, or change them | [`show`], [`edit`], [`numbers`] |
//! | Present a model | [`picture`], [`scenarios`], [`tornado`], [`strength`], and [`document`] for all in one report |
//!
//! Features: `parquet`, `xlsx` and `arrow` read those tables. CSV needs none.

pub mod edit;
pub mod guess;
mod jobs;
pub mod numbers;
pub mod picture;
mod plan_cache;
pub mod report;
mod settings;
mod text;
mod values;
pub mod waiting;
pub mod window;

pub use bn_cpd as cpd;
pub use bn_data as data;
pub use bn_draw as draw;
pub use bn_graph as graph;
pub use bn_io as io;
pub use bn_learn as learn;
pub use bn_net as net;
pub use bn_net::{Evidence, MarkovNetwork, Model, Network, Variables};
pub use bn_pearl as pearl;
pub use bn_pearl::Query;
pub use bn_structure as structure;
pub use jobs::sample::Sample;
pub use jobs::sample_steps::{Numbering, StepSample};
pub use jobs::stream::Progress;
pub use jobs::{
    ancestral, ask, causal, check, decide, document, estimate, fit, predict, scenarios, search,
    separation, show, strength, tornado, validate,
};
pub use plan_cache::PlanCache;
pub use settings::{EngineSettings, UnusedSetting};
