//! The `bn` command: arguments in, results out.

mod allocator;
mod bars;
mod cleanup;
mod commands;
mod effect_input;
mod engine;
mod estimate_input;
mod failure;
mod findings;
mod graph_input;
mod graph_output;
mod identification_output;
mod input;
mod moments;
mod original;
mod output;
mod paths;
mod progress;
mod question;
mod recall;
mod scenario_input;
mod search_input;
mod signals;
mod style;
mod table_input;
mod table_output;
mod threads;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};

use crate::commands::Command;
use crate::failure::Failure;
use crate::paths::Paths;

/// Exact inference in Bayesian networks, and completion of causal graphs.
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
    match run(&Cli::command().get_matches()) {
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
