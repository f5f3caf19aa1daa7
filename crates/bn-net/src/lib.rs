#![doc = include_str!("../README.md")]
//!
//! # Where to look
//!
//! A [`Builder`] makes a [`Network`].
//! A [`MarkovNetwork`] is built likewise from factors, an [`InfluenceDiagram`] has decisions and
//! utilities too, and a [`DynamicNetwork`] repeats in time. A [`Model`] is any of them. All share
//! [`Variables`], which read and check findings.
//!
//! An [`Editor`] changes a model that has been built or loaded, and a [`LabelledTable`] shows a
//! node's numbers.
//!
//! The `serde` feature makes models and [`Evidence`] serialisable. A network is validated when
//! it is deserialised. The `rayon` feature lets a [`Sampler`] use threads.

mod alternatives;
mod annotations;
mod builder;
mod cases;
mod copying;
mod diagram;
mod dynamic;
mod edit;
mod error;
mod evidence;
mod families;
mod findings;
mod identified;
mod intervals;
mod labelled;
mod markov;
mod model;
mod network;
mod origin;
mod sampler;
#[cfg(feature = "serde")]
mod stored;
#[cfg(feature = "serde")]
mod stored_markov;
#[cfg(feature = "serde")]
mod stored_model;
mod variables;

pub use bn_cpd::{
    Absent, Cpd, Deterministic, Discrete, Factor, Gaussian, GaussianError, NoisyMax, Regression,
    RowFault, Table, TableError,
};
pub use bn_graph::{Cycle, Dag, Names, Pdag};
pub use builder::Builder;
pub use cases::{Cases, Columns};
pub use diagram::{Decision, InfluenceDiagram, Utility};
pub use dynamic::{Arrow, Copies, DynamicNetwork, Original, name_in_slice, split_slice};
pub use edit::{Editor, Merge};
pub use error::Error;
pub use evidence::Evidence;
pub use families::Families;
pub use intervals::{Closed, Intervals, IntervalsError};
pub use labelled::{Key, LabelledTable, TableKind};
pub use markov::{MarkovBuilder, MarkovNetwork};
pub use model::Model;
pub use network::Network;
pub use sampler::{Sampler, SequenceSampler, standard_normal};
pub use variables::{Domain, Variables};
