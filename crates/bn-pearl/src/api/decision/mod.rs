//! Questions about an influence diagram.

mod outlook;
mod strategy;

pub use outlook::{Outlook, PolicyOutlook};
pub use strategy::Strategy;

use crate::{Error, Evidence, Model, Options};

/// The network of a diagram's best strategy. Any other model is left as it is.
pub(super) fn under_strategy(
    model: Model,
    evidence: &Evidence,
    options: &Options,
) -> Result<Model, Error> {
    match &model {
        Model::Decision(diagram) => {
            Ok(Strategy::best(diagram, evidence, options)?.network()?.into())
        }
        _ => Ok(model),
    }
}
