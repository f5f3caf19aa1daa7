//! What answers a block of rows.

use bn_net::{Cases, Model};
use bn_pearl::{Batch, Filter, Posteriors, Smoother};

use super::{Error, Options};

pub(super) enum Engine {
    /// The rows are independent.
    Cases(Box<Batch>),
    /// They are steps, each given those before it.
    Filter(Box<Filter>),
    /// They are steps, each given its whole sequence.
    Smoother(Box<Smoother>),
}

impl Engine {
    pub(super) fn new(model: &Model, options: &Options) -> Result<Self, Error> {
        let asked = options.inference(options.targets.clone());
        let Model::Dynamic(net) = model else {
            return Ok(Self::Cases(Batch::new(model, &asked)?.into()));
        };
        match (options.smooth, options.ahead) {
            (true, Some(_)) => Err(Error::Together("smoothing", "a forecast")),
            (true, None) => Ok(Self::Smoother(Smoother::new(net, &asked)?.into())),
            (false, ahead) => {
                Ok(Self::Filter(Filter::new(net, &asked)?.ahead(ahead.unwrap_or(0)).into()))
            }
        }
    }

    /// `starts` has the rows that begin a sequence.
    pub(super) fn run(
        &mut self,
        cases: &Cases<'_>,
        starts: &[usize],
        posteriors: &mut Posteriors,
    ) -> Result<(), bn_pearl::Error> {
        match self {
            Self::Cases(batch) => batch.run(cases, posteriors),
            Self::Filter(filter) => filter.run(cases, starts, posteriors),
            Self::Smoother(smoother) => smoother.run(cases, starts, posteriors),
        }
    }
}
