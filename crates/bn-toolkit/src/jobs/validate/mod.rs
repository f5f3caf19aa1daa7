//! Measuring how well a network predicts the cases of a table.
//!
//! ```
//! use bn_toolkit::data::{ReadOptions, Reader};
//! use bn_toolkit::validate::{Metrics, validate};
//! use bn_toolkit::{Network, predict};
//!
//! let mut net = Network::builder();
//! let flu = net.node("Flu", &["no", "yes"], &[], [0.8, 0.2])?;
//! net.node("Fever", &["no", "yes"], &[flu], [0.9, 0.1, 0.2, 0.8])?;
//!
//! let file = "Fever,Flu\nyes,yes\nno,no\nno,no\nyes,no\n";
//! let reader = Reader::new(file.as_bytes(), &ReadOptions::default())?;
//! let options = predict::Options { targets: Some(vec![flu]), ..Default::default() };
//! let report = validate(&net.build()?, reader, &options)?;
//! let Metrics::Discrete(metrics) = &report.targets[0].metrics else { panic!() };
//! assert_eq!(metrics.accuracy, Some(0.75));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod discrete;
mod gaussian;
mod plot;
mod report;
#[cfg(test)]
mod tests;

use bn_data::Reader;
use bn_net::{Cases, Model};
use bn_pearl::Posteriors;

use crate::predict::{self, Options, Predictor, Role, UnusedColumns};
use crate::report::reported;
use discrete::Forecasts;
pub use discrete::{Bin, DiscreteMetrics, StateMetrics};
use gaussian::Residuals;
pub use gaussian::{Coverage, GaussianMetrics};
pub use report::{Count, Metrics, Report, Target};

/// Why a network could not be validated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Predict(#[from] predict::Error),
    #[error("validation needs a target")]
    NoTarget,
    #[error("no column holds the true values of `{0}`")]
    NoColumn(String),
    #[error("no row can be scored: each is blank in `{0}`, has no weight, or is impossible")]
    NoRows(String),
    #[error("an influence diagram recommends options, and cannot be validated; `predict` takes it")]
    Diagram,
}

/// Predicts the targets of `options` from the other columns, and holds the results against the
/// targets' own. No target is evidence for another. It keeps a number for each row and state.
pub fn validate(
    model: impl Into<Model>,
    reader: Reader,
    options: &Options,
) -> Result<Report, Error> {
    let net = &model.into();
    if net.diagram().is_some() {
        return Err(Error::Diagram);
    }
    let targets =
        options.targets.as_deref().filter(|all| !all.is_empty()).ok_or(Error::NoTarget)?;
    let mut predictor = Predictor::new(net, reader.header(), options)?;
    let mut judges = Vec::new();
    for variable in reported(net.len(), Some(targets), |_| false) {
        let column = predictor.roles().iter().position(|&role| role == Role::Truth(variable));
        let column = column.ok_or_else(|| Error::NoColumn(net.name(variable).into()))?;
        judges.push(Judge::new(net, variable, column));
    }
    let design = reader.design().map_err(predict::Error::from)?;
    let weights = design.weights_column().map(|column| &*reader.header()[column]);
    let in_use = options.sequence.as_deref().or(weights);
    let unused = UnusedColumns::find(net, reader.header(), predictor.roles(), in_use);
    let mut notes = unused.notes("columns not used");
    let read = reader.notes();

    let mut rows = 0.0;
    let mut impossible = 0.0;
    predictor.visit(reader, |block| {
        for (row, &is_answered) in block.is_answered.iter().enumerate() {
            let weight = block.weights.get(row).copied().unwrap_or(1.0);
            rows += weight;
            if !is_answered {
                impossible += weight;
            } else if weight > 0.0 {
                for judge in &mut judges {
                    judge.add(block.codes, block.values, block.posteriors, row, weight);
                }
            }
        }
    })?;
    notes.extend(read.list().iter().map(ToString::to_string));

    let targets = Vec::from_iter(judges.iter().flat_map(|judge| judge.targets(net)));
    if targets.iter().all(|target| target.metrics.rows().0 == 0.0) {
        return Err(Error::NoRows(targets[0].name.clone()));
    }
    Ok(Report::new(Count(rows), Count(impossible), targets, notes))
}

/// What is gathered for one target.
struct Judge {
    variable: usize,
    column: usize,
    tally: Tally,
}

enum Tally {
    Discrete(Forecasts),
    /// By component.
    Gaussian(Vec<Residuals>),
}

impl Judge {
    fn new(net: &Model, variable: usize, column: usize) -> Self {
        let tally = if net.is_discrete(variable) {
            Tally::Discrete(Forecasts::new(net.states(variable).len()))
        } else {
            Tally::Gaussian(vec![Residuals::default(); net.dimension(variable)])
        };
        Self { variable, column, tally }
    }

    fn add(
        &mut self,
        codes: &[Vec<u32>],
        values: &[Vec<f64>],
        posteriors: &Posteriors,
        row: usize,
        weight: f64,
    ) {
        match &mut self.tally {
            Tally::Discrete(forecasts) => {
                let truth = codes[self.column][row];
                if truth != Cases::BLANK
                    && let Some(marginal) = posteriors.marginal(row, self.variable)
                {
                    forecasts.add(marginal, truth as usize, weight);
                }
            }
            Tally::Gaussian(components) => {
                let truths = &values[self.column][row * components.len()..];
                for (at, (residuals, &truth)) in components.iter_mut().zip(truths).enumerate() {
                    if !truth.is_nan()
                        && let Some(means) = posteriors.means(self.variable, at)
                        && let Some(variances) = posteriors.variances(self.variable, at)
                    {
                        residuals.add(means.get(row), variances.get(row), truth, weight);
                    }
                }
            }
        }
    }

    /// Each component of a vector is a target of its own.
    fn targets(&self, net: &Model) -> Vec<Target> {
        match &self.tally {
            Tally::Discrete(forecasts) => {
                let metrics = forecasts.metrics(net.states(self.variable).iter());
                let name = net.name(self.variable).into();
                vec![Target { name, metrics: Metrics::Discrete(metrics) }]
            }
            Tally::Gaussian(components) => net
                .component_names(self.variable)
                .zip(components)
                .map(|(name, residuals)| Target {
                    name: name.to_string(),
                    metrics: Metrics::Gaussian(residuals.metrics()),
                })
                .collect(),
        }
    }
}

/// `None` in place of NaN or infinity.
fn ratio(part: f64, whole: f64) -> Option<f64> {
    Some(part / whole).filter(|ratio| ratio.is_finite())
}
