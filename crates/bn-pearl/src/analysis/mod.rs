//! Questions about one target's posterior: what would change it, what made it, and what it rests on.

mod next;
mod relevance;
mod sensitivity;
mod why;

pub use next::Information;
pub(crate) use next::next;
pub(crate) use sensitivity::sensitivity;
pub use sensitivity::{Derivative, ParameterRow, Sensitivity};
pub(crate) use why::why;
pub use why::{Influence, Influences, Marginal};

use crate::{Engine, Error, Options};

/// The options for an exact query on `targets`.
fn about(targets: &[usize], options: &Options) -> Options {
    let (memory, interrupt) = (options.memory, options.interrupt.clone());
    Options { targets: Some(targets.into()), memory, interrupt, ..Options::default() }
}

fn check_engine(options: &Options) -> Result<(), Error> {
    match options.engine {
        Engine::Auto | Engine::JunctionTree => Ok(()),
        engine => Err(Error::Unsupported { engine, question: "this analysis" }),
    }
}

/// Gives up on a shortcut that needs too much, when there is a slower way.
fn affordable<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::TooLarge { .. } | Error::Steep) => Ok(None),
        result => result.map(Some),
    }
}
