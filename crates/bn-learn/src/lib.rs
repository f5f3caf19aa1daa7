//! Learning the structure and parameters of Bayesian networks from data.
//!
//! ```
//! use bn_learn::{Data, Options, learn};
//!
//! // The alarm rings for a burglary or a quake, which have nothing to do with each other.
//! let burglary = Vec::from_iter((0..400).map(|row| u8::from(row % 4 == 0)));
//! let quake = Vec::from_iter((0..400).map(|row| u8::from(row % 5 == 0)));
//! let alarm = burglary.iter().zip(&quake).map(|(b, q)| b | q).collect();
//! let names = ["burglary", "quake", "alarm"].into_iter().collect();
//!
//! let data = Data::discrete(names, vec![burglary, quake, alarm])?;
//! let learned = learn(&data, &Options::default())?;
//! assert_eq!(Vec::from_iter(learned.graph.directed_edges()), [(0, 2), (1, 2)]);
//! # Ok::<(), bn_learn::Error>(())
//! ```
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
