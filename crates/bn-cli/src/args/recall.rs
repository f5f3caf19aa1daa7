//! The option that says what a decision remembers.

use bn_toolkit::Model;
use bn_toolkit::pearl::Options;
use bn_toolkit::report::strategy_followed;

use crate::output::notes;

#[derive(clap::Args)]
pub(crate) struct Recall {
    /// Let each decision see only its own parents [default: it also remembers all earlier
    /// observations and decisions]
    #[arg(long, help_heading = "Decisions")]
    pub(crate) limited_memory: bool,
}

/// Says what an influence diagram's decisions follow in an answer about its variables.
pub(crate) fn note_strategy(model: &Model, options: &Options) {
    notes(strategy_followed(model, options).map(|strategy| {
        format!("decisions that have not been made follow {strategy}; `bn decide` shows it")
    }));
}
