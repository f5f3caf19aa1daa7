//! One file for each command, with its arguments and its text output.

mod info;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Describe a network or a graph
    Info(info::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Failure> {
        match self {
            Self::Info(args) => info::run(&args),
        }
    }
}
