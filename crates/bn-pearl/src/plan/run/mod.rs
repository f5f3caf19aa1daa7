//! The last stage: runs a [`compiled`] plan, which cases enter and leave through its [`ports`].
//!
//! [`traceback`] reads states off the inward pass, [`incremental`] repeats only the steps that a new
//! finding changes, and [`probe`] runs a plan for each state of a variable. [`lifted`] keeps cases
//! with very many findings from underflowing.

pub(super) mod compiled;
pub(super) mod incremental;
pub(super) mod lifted;
pub(super) mod link;
pub(super) mod ports;
pub(super) mod probe;
pub(super) mod scaled;
pub(super) mod traceback;
pub(super) mod watch;
