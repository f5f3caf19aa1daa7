//! Delimited text.

pub(crate) mod cell;
pub(crate) mod layout;
pub(crate) mod lookup;
pub(crate) mod rows;
pub(crate) mod split;
