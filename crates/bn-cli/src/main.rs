//! The `bn` command: arguments in, results out.

mod allocator;
mod args;
mod cleanup;
mod commands;
mod failure;
mod help;
mod original;
mod output;
mod paths;
mod signals;
mod threads;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};

use crate::commands::Command;
use crate::failure::Failure;
use crate::paths::Paths;

/// Bayesian networks and causal graphs: exact answers, their reasons, and learning from data.
#[derive(Parser)]
#[command(name = "bn", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    threads: Option<NonZeroUsize>,
}

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

fn main() -> ExitCode {
    let arguments = help::with_groups_and_examples(Cli::command()).get_matches();
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}

fn run(arguments: &ArgMatches) -> Result<(), Failure> {
    let cli = Cli::from_arg_matches(arguments).unwrap_or_else(|error| error.exit());
    let paths = Paths::of(arguments);
    let replaced_input = paths.check_output()?;
    if paths.may_need_temporary_files() || cli.command.answers_after_ctrl_c() {
        signals::watch()?;
    }
    threads::start(cli.threads)?;
    match replaced_input {
        Some(input) => original::keeping(&input, || cli.command.run()),
        None => cli.command.run(),
    }
}
