//! One file for each command, with its arguments and its text output.

mod complete;
mod convert;
mod graph_info;
mod info;
mod mpe;
mod network_info;
mod predict;
mod query;
mod sample;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Compute posterior distributions, given some findings
    Query(query::Args),
    /// Find the most probable states, given some findings
    Mpe(mpe::Args),
    /// Compute posteriors for every row of a table of cases, or fill its blanks
    Predict(predict::Args),
    /// Draw cases from a network, given some findings
    Sample(sample::Args),
    /// Orient every compelled edge of a partially directed graph
    Complete(complete::Args),
    /// Write a network or a graph in another format
    Convert(convert::Args),
    /// Describe a network or a graph
    Info(info::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Failure> {
        match self {
            Self::Query(args) => query::run(&args),
            Self::Mpe(args) => mpe::run(&args),
            Self::Predict(args) => predict::run(&args),
            Self::Sample(args) => sample::run(&args),
            Self::Complete(args) => complete::run(&args),
            Self::Convert(args) => convert::run(&args),
            Self::Info(args) => info::run(&args),
        }
    }
}
