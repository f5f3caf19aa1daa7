//! Delimited text.

pub(crate) mod cell;
mod covariance;
mod header;
pub(crate) mod layout;
pub(crate) mod live;
pub(crate) mod lookup;
mod margins;
pub(crate) mod rows;
mod sample;
mod spaces;
pub(crate) mod split;
mod style;
