//! The groups of arguments that several commands share, and the reading of what they name.

pub(crate) mod cases;
pub(crate) mod effect;
pub(crate) mod engine;
pub(crate) mod estimate;
pub(crate) mod findings;
pub(crate) mod graph;
pub(crate) mod network;
pub(crate) mod question;
pub(crate) mod recall;
pub(crate) mod scenarios;
pub(crate) mod search;
pub(crate) mod table;
