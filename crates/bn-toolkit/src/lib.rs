//! Bayesian networks in one dependency.
//!
//! Each crate of the toolkit is a module here, and [`report`] holds the results that get printed.
//! [`ask`] runs the inference behind them, and [`decide`] that on influence diagrams.
//! [`predict`] scores a table of cases or fills its blanks, and [`Sample`] draws one.
//! [`validate`] measures how well a network predicts it.
//! [`search`] learns a graph from one, and [`fit`] its parameters. [`picture`] draws either.
//! [`check`] tests a graph against one, and [`estimate`] finds the size of an effect.
//! [`show`] labels a model's tables, [`edit`] changes them, and [`numbers`] formats a column for people.
//! [`scenarios`], [`tornado`] and [`strength`] present a model, and [`document`] gathers them in a report.
//! [`causal`] asks about a graph by its nodes' names. [`waiting`] is for questions that take long.
//!
//! ```
//! use bn_toolkit::Query;
//! use bn_toolkit::io::{ReadOptions, Source, parse_network};
//!
//! let text = "
//!     variable Ill { type discrete [ 2 ] { yes, no }; }
//!     variable Test { type discrete [ 2 ] { positive, negative }; }
//!     probability ( Ill ) { table 0.1, 0.9; }
//!     probability ( Test | Ill ) { (yes) 0.9, 0.1; (no) 0.1, 0.9; }";
//! let net = parse_network(&Source::new("test.bif", text), &ReadOptions::default())?;
//! let beliefs = net.query(&net.evidence([("Test", "positive")])?)?;
//! let ill = beliefs.marginal(net.variable("Ill")?).unwrap();
//! assert!((ill[0] - 0.5).abs() < 1e-12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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

#[cfg(doctest)]
#[doc = include_str!("../../../docs/gaussian.md")]
#[doc = include_str!("../../../docs/nodes.md")]
struct Manual;
