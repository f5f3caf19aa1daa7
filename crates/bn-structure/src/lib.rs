#![doc = include_str!("../README.md")]
//!
//! # Where to look
//!
//! A [`Pdag`] *stands for* the DAGs that have its skeleton, its arrows and exactly its unshielded
//! colliders. Its arrows may be any background knowledge. [`complete`] orients every edge on which
//! those DAGs agree and records the [`Step`] behind each. If there is no such DAG it returns a
//! [`Conflict`], and [`complete_best_effort`] works around it. [`bnt`] converts to and from the
//! signed matrix of the Bayes Net Toolbox. [`Knowledge`] narrows the DAGs by tiers and by
//! forbidden and required arrows.
//!
//! A [`Completion`] can [count](Completion::count), [list](Completion::dags) and
//! [sample](Completion::sampler) its DAGs, and find an [`Adjustment`] set that is valid in them all.
//! [`identify`] says whether and how an effect can be found where some causes are hidden.
//! [`cpdag`] goes from a DAG to its class, [`extend`] goes back, and [`compare`] measures distance.

mod adjustment;
mod ancestral;
mod best_effort;
pub mod bnt;
mod chordless;
mod class;
mod comparison;
mod completion;
mod conflict;
mod cpdag;
mod cycles;
mod extension;
mod identification;
mod knowledge;
mod propagation;
mod rules;
mod step;
mod worklist;

pub use adjustment::{Adjustment, Obstacle, ObstacleKind, display_path};
pub use ancestral::{
    AncestralError, Colliders, Orientation, PagRule, PagStep, latent_projection, mag, mag_in,
    orient_pag, pag,
};
pub use best_effort::{BestEffort, complete_best_effort};
pub use bn_graph::{
    AnyGraph, Block, CutPoints, Cycle, Dag, Edge, EdgeError, End, Hedge, Mark, Measure, MixedEdge,
    MixedGraph, Names, Pdag, Role, Roles, Row,
};
pub use class::{DagSampler, TooHard};
pub use comparison::{Comparison, Overlap, compare, compare_as_drawn, compare_marks};
pub use completion::{Completion, OrientError, complete};
pub use conflict::{Conflict, ConflictKind};
pub use cpdag::cpdag;
pub use extension::extend;
pub use identification::{
    Estimand, Formula, Identification, Instrument, Method, Unidentified, identify,
};
pub use knowledge::{Constraints, Knowledge, KnowledgeConflict, Tier};
pub use num_bigint::BigUint;
pub use step::{Rule, Step};
