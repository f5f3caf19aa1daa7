#![doc = include_str!("../README.md")]
//!
//! # Where to look
//!
//! [`learn()`] finds a graph for some [`Data`], and [`fit`] its parameters. [`learn_pag`] allows hidden
//! causes, [`target`] chooses a network to predict one column, and [`effect`] estimates an effect.
//!
//! Every method honours [`Knowledge`], returns a graph that some DAG fits, and gives the same
//! answer on any number of threads.
//!
//! Features: `rayon` (default) uses the current thread pool, and `serde` makes
//! [`fit::Statistics`] serialisable.

mod blanks;
mod bootstrap;
mod check;
mod constraints;
mod data;
pub mod effect;
mod error;
pub mod fit;
mod hidden;
mod judge;
mod learn;
mod pc;
mod regression;
mod score;
mod search;
pub mod target;
mod watch;

pub use bn_structure::{
    Cycle, Dag, Edge, EdgeError, Knowledge, KnowledgeConflict, Mark, MixedEdge, MixedGraph, Names,
    Pdag, Tier,
};
pub use bootstrap::{Bootstrap, Strength, bootstrap};
pub use check::{Implication, Tested, check};
pub use data::{BLANK, Column, Data};
pub use error::Error;
pub use hidden::{LearnedPag, PagBootstrap, PagStrength, bootstrap_pag, learn_pag};
pub use judge::{score, score_class};
pub use learn::{Learned, Method, Options, learn};
pub use pc::{IndependenceTest, PcResult, Resolution, pc};
pub use score::Criterion;
pub use watch::{Progress, Watcher};
