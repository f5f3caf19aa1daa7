//! The command, run as a user runs it.

mod causal;
mod complete;
mod convert;
mod decide;
mod estimate;
mod explain;
mod fit;
mod folder;
mod gaussian;
mod hard;
mod help;
mod learn;
#[cfg(unix)]
mod manual;
mod markov;
mod marks;
mod modelling;
mod pictures;
mod predict;
mod presenting;
mod query;
mod real_tables;
mod time;
mod validate;
#[cfg(unix)]
mod writing;
