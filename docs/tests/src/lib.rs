//! Runs the manual's `rust` blocks and the crates' examples as doctests.
//!
//! They are tested here because a packaged crate has no manual beside it.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/doctests.rs"));
