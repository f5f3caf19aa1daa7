//! What answers a block of rows.

use bn_net::{Cases, Model};
use bn_pearl::{Batch, Filter, InterventionBatch, Posteriors, Smoother};

use super::findings::Findings;
use super::{Error, Options, Role, interventions};
use crate::guess;

pub(super) enum Engine {
    /// The rows are independent.
    Cases(Box<Batch>),
    /// They are independent, and may have interventions.
    Scenarios(Box<InterventionBatch>),
    /// They are steps, each given those before it.
    Filter(Box<Filter>),
    /// They are steps, each given its whole sequence.
    Smoother(Box<Smoother>),
}

impl Engine {
    pub(super) fn new(
        model: &Model,
        header: &[String],
        roles: &[Role],
        options: &Options,
    ) -> Result<Self, Error> {
        /// Each kind of model that takes no interventions, with where to turn.
        const MARKOV: &str = "a Markov network, since it is undirected";
        const STEPS: &str =
            "a table of steps; unroll a window of slices, and name the column as in `do(X@1)`";
        let asked = options.inference(options.targets.clone());
        match model {
            Model::Bayesian(net) if roles.iter().any(|role| matches!(role, Role::Forced(_))) => {
                return Ok(Self::Scenarios(InterventionBatch::new(net, &asked)?.into()));
            }
            Model::Markov(_) => interventions::refuse(header, roles, MARKOV)?,
            Model::Dynamic(_) => interventions::refuse(header, roles, STEPS)?,
            _ => {}
        }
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

    /// Answers the `cases` that were made of `findings`.
    pub(super) fn run(
        &mut self,
        model: &Model,
        cases: &Cases<'_>,
        findings: &Findings<'_>,
        posteriors: &mut Posteriors,
    ) -> Result<(), Error> {
        match self {
            Self::Cases(batch) => batch.run(cases, posteriors)?,
            Self::Filter(filter) => filter.run(cases, findings.starts, posteriors)?,
            Self::Smoother(smoother) => smoother.run(cases, findings.starts, posteriors)?,
            Self::Scenarios(batch) => {
                if let Err(error) = batch.run(cases, posteriors) {
                    let Some((row, cause)) = batch.refused(cases) else { return Err(error.into()) };
                    let cause = guess::explained(model, &cases.evidence_with_forced(row))(cause);
                    return Err(Error::Intervention {
                        line: findings.line(row),
                        cause: cause.into(),
                    });
                }
            }
        }
        Ok(())
    }
}
