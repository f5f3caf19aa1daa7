//! The one operation that exact inference is made of: `out = Σ a·b`, or `max a·b`.
//!
//! The inner loop is written once, for any number of lanes, either [`Reduce`] and either
//! [`Number`], and is compiled for each instruction set. It never fuses a multiplication with an
//! addition, so every processor and every number of threads gives the same bits.
//!
//! This module serves engines, so a misuse is a bug and panics. [`Factor`](crate::Factor) is the
//! checked way in.

mod lanes;
mod number;
mod strided;
mod sweep;
mod threads;

pub use number::Number;
pub use strided::{Contractions, Dim, entries};
pub use threads::Threads;

/// How the products that fall on one entry are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduce {
    /// Add them.
    Sum,
    /// Keep the largest.
    Max,
}
