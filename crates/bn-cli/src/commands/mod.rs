//! One file for each command, with its arguments and its text output.

mod complete;
mod graph_info;
mod info;
mod network_info;
mod predict;
mod query;
mod sample;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Compute exact posterior marginals, given some findings
    Query(query::Args),
    /// Compute posteriors for every row of a table of cases
    Predict(predict::Args),
    /// Draw cases from a network
    Sample(sample::Args),
    /// Orient every compelled edge of a partially directed graph
    Complete(complete::Args),
    /// Describe a network or a graph
    Info(info::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Failure> {
        match self {
            Self::Query(args) => query::run(&args),
            Self::Predict(args) => predict::run(&args),
            Self::Sample(args) => sample::run(&args),
            Self::Complete(args) => complete::run(&args),
            Self::Info(args) => info::run(&args),
        }
    }
}
