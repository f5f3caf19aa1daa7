//! Graphs for Bayesian networks. Nodes are numbered from 0 and carry unique [`Names`].
//!
//! A [`Dag`] is acyclic by construction and knows a topological order. A [`Pdag`] mixes directed
//! and undirected edges. Adjacency is held in bitset [`Row`]s that leave out their empty words, so
//! memory follows nodes + edges. A method that takes a node panics if there is no such node, as
//! indexing a slice does. In a causal diagram, nodes may have [`Roles`] such as latent or selected.
//!
//! ```
//! use bn_graph::{Dag, Names, Pdag};
//!
//! let names = Names::from_iter(["wet", "rain", "sprinkler"]);
//! let dag = Dag::new(names, &[(1, 0), (2, 0)])?;
//! assert_eq!(dag.topological_order(), [1, 2, 0]);
//! assert!(dag.has_edge(1, 0));
//!
//! // rain -> wet -- slippery
//! let mut pdag = Pdag::from_names(&[("rain", "wet")], &[("wet", "slippery")])?;
//! assert!(pdag.orient(1, 2));
//! assert!(pdag.parents(2).eq([1]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod adjacency;
mod any;
mod confounding;
mod dag;
mod lists;
mod measure;
mod mixed;
mod names;
mod pdag;
mod roles;
mod separation;
mod triangulate;
mod undirected;

pub use adjacency::{Block, Row};
pub use any::AnyGraph;
pub use confounding::{Confounding, Derivation, Hedge, Narrowing};
pub use dag::{Cycle, Dag};
pub use measure::{CutPoints, Measure};
pub use mixed::{End, Mark, MixedEdge, MixedGraph};
pub use names::Names;
pub use pdag::{Edge, EdgeError, Pdag};
pub use roles::{Role, Roles};
pub use triangulate::{Search, Triangulation, triangulate, triangulate_within};
pub use undirected::UndirectedGraph;
