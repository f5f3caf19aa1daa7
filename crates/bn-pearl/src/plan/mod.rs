//! The junction-tree engine, as a compiler of [`Problem`](crate::problem::Problem)s.
//!
//! | Stage | What it does |
//! |---|---|
//! | [`simplify`] | Cuts the tables down to the findings |
//! | [`order`] | Arranges their products in a tree |
//! | [`emit`] | Turns the tree into steps for the kernel |
//! | [`run`] | Takes cases through the steps |
//!
//! [`draft`] drives the stages for a single run, and [`planner`] for many cases. Where one tree would
//! be large, [`posteriors`] splits the targets into [`groups`], and the most probable states come
//! from a [`search`]. [`slicing`] splits a problem whose plan would not fit in memory. The estimates behind their choices are in [`cost`].

mod cost;
mod draft;
mod emit;
mod groups;
mod layouts;
mod order;
mod planner;
mod posteriors;
mod run;
mod search;
mod simplify;
mod slicing;

pub(crate) use cost::FEWEST_CASES;
pub(crate) use draft::{Draft, places_in_tree};
pub(crate) use planner::{Demand, choose, cost_alone};
pub(crate) use posteriors::{Size, size, solve, solve_in_one_tree};
pub(crate) use run::compiled::{Compiled, LANES, Memory, TRUSTED};
pub(crate) use run::incremental::Incremental;
pub(crate) use run::lifted::Lift;
pub(crate) use run::link::{Joint, Link};
pub(crate) use run::ports::Case;
pub(crate) use run::probe::{Probe, difference};
pub(crate) use run::traceback::{Messages, Traceback, Walk};
pub(crate) use search::{Best, most_probable};
