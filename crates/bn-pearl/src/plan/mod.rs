//! The junction-tree engine, as a compiler.
//!
//! [`potentials`] turns the network into tables, [`factors`] cuts them down to the request, and [`tree`] orders their products. From there,
//! [`strided`] keeps the tables dense, and [`circuit`] unrolls them to skip their zeros. Either gives
//! a [`compiled`] plan. [`cut`] makes one for a single query, [`planner`] one for many cases, and
//! [`session`] one whose findings change. [`probe`] runs one for each state of a variable.

mod arena;
mod circuit;
pub(crate) mod compiled;
pub(crate) mod cut;
mod factors;
mod layouts;
mod outward;
pub(crate) mod planner;
mod ports;
pub(crate) mod potentials;
pub(crate) mod probe;
mod program;
mod rotate;
pub(crate) mod session;
pub(crate) mod slicing;
mod strided;
mod support;
pub(crate) mod traceback;
mod tree;
mod vectorise;
