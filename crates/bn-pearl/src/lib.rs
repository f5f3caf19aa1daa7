//! Exact inference in Bayesian networks.
//!
//! ```
//! use bn_pearl::{Network, Query};
//!
//! let states = &["no", "yes"];
//! let mut net = Network::builder();
//! let cloudy = net.node("Cloudy", states, &[], [0.5, 0.5])?;
//! let sprinkler = net.node("Sprinkler", states, &[cloudy], [0.5, 0.5, 0.9, 0.1])?;
//! let rain = net.node("Rain", states, &[cloudy], [0.8, 0.2, 0.2, 0.8])?;
//! let rows = [[1.0, 0.0], [0.1, 0.9], [0.1, 0.9], [0.01, 0.99]];
//! net.node("WetGrass", states, &[sprinkler, rain], rows.concat())?;
//! let net = net.build()?;
//!
//! let beliefs = net.query(&net.evidence([("WetGrass", "yes")])?)?;
//! assert!((beliefs.log_likelihood().exp() - 0.6471).abs() < 1e-12);
//! assert!((beliefs.marginal(rain).unwrap()[1] - 0.7079).abs() < 1e-4);
//! # Ok::<(), bn_pearl::Error>(())
//! ```
//!
//! Every [`Engine`] makes a postorder and a preorder pass over a rooted forest: the network itself
//! when it is a polytree, and otherwise a junction tree compiled for the query. None underflows,
//! however improbable the findings, and results do not depend on the number of threads.
//!
//! Features: `rayon` (default) uses the current thread pool; `serde` stores networks and evidence.

mod beliefs;
mod conflict;
mod error;
mod plan;
mod polytree;
mod query;
mod request;
mod schedule;

pub use beliefs::Beliefs;
pub use bn_net::{Builder, Cpd, Error as NetworkError, Evidence, Network, Table};
pub use error::Error;
pub use query::{Engine, Estimate, Options, Query};
