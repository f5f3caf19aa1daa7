//! Questions about one target's posterior: what would change it, what made it, and what it rests on.

mod next;
mod parameters;
mod relevance;
mod sensitivity;
mod strength;
mod tornado;
mod why;

pub use next::Information;
pub(crate) use next::next;
pub use parameters::ParameterRow;
pub(crate) use parameters::{covaried, parameter_rows, parameters};
pub(crate) use sensitivity::sensitivity;
pub use sensitivity::{Derivative, Sensitivity};
pub use strength::ArcStrength;
pub(crate) use tornado::tornado;
pub use tornado::{Entry, Spread, Spreads, Swing, Tornado};
pub(crate) use why::why;
pub use why::{Influence, Influences, Marginal};

use crate::{Engine, Error, Options};

/// The options for an exact query on `targets`.
fn about(targets: &[usize], options: &Options) -> Options {
    Options { targets: Some(targets.into()), engine: Engine::Auto, ..options.clone() }
}

/// Refuses the options that an analysis of one target cannot honour.
fn check_options(options: &Options) -> Result<(), Error> {
    if options.targets.is_some() {
        return Err(Error::Setting(
            "this analysis has one target, and takes none from the options",
        ));
    }
    check_method(options)
}

/// Refuses the options that no analysis can honour.
fn check_method(options: &Options) -> Result<(), Error> {
    if options.joint {
        return Err(Error::Setting("this analysis gives no joint distribution"));
    }
    options.check_compiled("this analysis")
}

/// Gives up on a shortcut that needs too much, when there is a slower way.
fn affordable<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::TooLarge { .. } | Error::Steep) => Ok(None),
        result => result.map(Some),
    }
}
