//! Questions about an influence diagram.

mod information;
mod outlook;
mod parameter;
mod recommend;
mod sole_decision;
mod strategy;
mod thresholds;

pub use information::InformationValue;
pub use outlook::{Outlook, PolicyOutlook};
pub use parameter::Parameter;
pub use recommend::{Recommendations, Recommender};
pub use strategy::Strategy;
pub use thresholds::{Switch, Threshold, Thresholds};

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
