//! Bayesian and Markov networks with named variables, and evidence about them.
//!
//! A [`Builder`] checks each variable as it arrives and makes an immutable [`Network`]. Variables
//! and states are numbered from 0 in the order of their declaration.
//!
//! ```
//! use bn_net::Network;
//!
//! let states = &["no", "yes"];
//! let mut net = Network::builder();
//! let cloudy = net.node("Cloudy", states, &[], [0.5, 0.5])?;
//! let sprinkler = net.node("Sprinkler", states, &[cloudy], [0.5, 0.5, 0.9, 0.1])?;
//! let rain = net.node("Rain", states, &[cloudy], [0.8, 0.2, 0.2, 0.8])?;
//! // One row for each combination of the parents' states, the last parent changing fastest.
//! let rows = [[1.0, 0.0], [0.1, 0.9], [0.1, 0.9], [0.01, 0.99]];
//! net.node("WetGrass", states, &[sprinkler, rain], rows.concat())?;
//! let net = net.build()?;
//!
//! let evidence = net.evidence([("Rain", "yes")])?;
//! assert_eq!(evidence.get(rain), Some(1));
//! # Ok::<(), bn_net::Error>(())
//! ```
//!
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
