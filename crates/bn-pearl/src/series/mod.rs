//! Dynamic networks on tables of steps, by the interface algorithm (Murphy 2002).
//!
//! The *interface* is the variables that a later slice depends on. A joint distribution over it, the
//! *belief*, is all that one step passes to the next.
//!
//! | Module | Job |
//! |---|---|
//! | [`division`] | Finds the interface, and the Gaussians that need a Kalman filter |
//! | [`slice`] | Writes one step as an ordinary network |
//! | [`stage`] | Compiles that network once, with a factor for the belief on each side |
//! | [`chain`] | A quicker step for a plain hidden Markov model |
//! | [`lanes`] | A quicker way through many short sequences |
//! | [`passes`] | Runs the steps forward and backward |
//! | [`engine`] | Takes a table of steps through all these |
//! | [`kalman`] | Filters and smooths those Gaussians |

mod belief;
mod chain;
mod division;
mod engine;
mod kalman;
mod lanes;
mod passes;
mod slice;
mod stage;

pub(crate) use belief::Carried;
pub(crate) use division::Division;
pub(crate) use engine::{Engine, Spoiled};
pub(crate) use kalman::Kalman;

/// What a table of steps is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Job {
    Filter,
    Smooth,
    /// The expected statistics of every family.
    Expect,
    /// The most probable states.
    Path,
}
