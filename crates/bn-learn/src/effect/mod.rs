//! Estimates the effect of one column on another, by a route that a graph has justified.
//!
//! ```
//! use bn_learn::Column;
//! use bn_learn::effect::{Contrast, Observations, Question, Route, estimate};
//!
//! // Age raises both the dose and the pressure, and each unit of the dose lowers the pressure by 2.
//! let age = Vec::from_iter((0..100).map(f64::from));
//! let dose = Vec::from_iter(age.iter().map(|age| age / 10.0 + age % 3.0));
//! let pressure = age.iter().zip(&dose).map(|(age, dose)| age - 2.0 * dose).collect();
//! let names = ["age", "dose", "pressure"].into_iter().collect();
//! let table = Observations::new(names, [age, dose, pressure].map(Column::Continuous).into(), None)?;
//!
//! let question = Question { treatment: 1, outcome: 2, contrast: Contrast::PerUnit, scores: vec![] };
//! let found = estimate(&table, &question, &Route::Adjust(vec![0]))?;
//! assert!((found.effect.value + 2.0).abs() < 1e-9 && found.crude.unwrap().value > 0.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod class;
mod design;
mod doubly_robust;
mod estimator;
mod frequencies;
mod linear;
mod model;
mod refusal;
mod sample;
mod sensitivity;

use bn_structure::Formula;
pub use class::{Possibility, possibilities};
pub use estimator::estimate;
pub use refusal::Refusal;
pub use sample::Observations;
pub use sensitivity::Sensitivity;

/// The normal quantile of a two-sided 95% interval.
const Z_95: f64 = 1.959_963_984_540_054;

/// Which effect is wanted. Its numbers are those of the table's columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// The cause.
    pub treatment: usize,
    /// What it may change.
    pub outcome: usize,
    /// The change in the treatment.
    pub contrast: Contrast,
    /// What each state of a discrete outcome counts for. With 1 for a single state and 0 for the
    /// rest, the effect is on that state's probability.
    pub scores: Vec<f64>,
}

/// A change in the treatment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contrast {
    /// One unit more of a continuous treatment.
    PerUnit,
    /// One state of a discrete treatment in place of another.
    States {
        /// The baseline.
        from: u8,
        /// The state that replaces it.
        to: u8,
    },
}

/// How the effect follows from what is observed.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    /// The outcome does not descend from the treatment.
    NoEffect,
    /// These columns block every path that is not causal.
    Adjust(Vec<usize>),
    /// This gives the outcome's distribution under an intervention. Its columns must be discrete.
    Formula(Formula),
    /// These mediators meet the front-door criterion, and all effects are taken to be linear.
    LinearFrontDoor(Vec<usize>),
    /// The effect is taken to be linear, and there is an instrument.
    Instrument {
        /// It reaches the outcome only through the treatment.
        instrument: usize,
        /// The columns given which it does so.
        given: Vec<usize>,
    },
}

/// How an estimate was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The graph alone says that there is no effect.
    Graph,
    /// The formula on the table's frequencies, with the delta method.
    Frequencies,
    /// Augmented inverse probability weighting.
    DoublyRobust,
    /// Least squares, with errors that allow for unequal variances.
    Regression,
    /// A product of regressions.
    LinearFrontDoor,
    /// Two-stage least squares, with Anderson and Rubin's interval.
    TwoStage,
}

/// A range of effects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// Its lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// A number and its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measured {
    /// The best guess.
    pub value: f64,
    /// The interval.
    pub interval: Interval,
}

/// The distribution of a discrete outcome, if every case had one state of the treatment.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcomes {
    /// The treatment's state.
    pub state: u8,
    /// By the outcome's state.
    pub probabilities: Vec<f64>,
}

/// An estimated effect.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The change in the outcome's mean.
    pub effect: Measured,
    /// How it was estimated.
    pub method: Method,
    /// The association in the same rows, with no regard to any other column.
    pub crude: Option<Measured>,
    /// If the treatment and the outcome are discrete: for each state that the rows can speak of.
    pub outcomes: Vec<Outcomes>,
    /// How strong a missed confounder would have to be to erase the effect.
    pub sensitivity: Option<Sensitivity>,
    /// An instrument's strength.
    pub first_stage_f: Option<f64>,
    /// How many cases it rests on.
    pub cases: f64,
    /// How many more had a blank. Like cases without one were weighted up to stand for them.
    pub incomplete: f64,
}

impl Method {
    /// Its name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Graph => "the graph alone",
            Self::Frequencies => "the table's frequencies",
            Self::DoublyRobust => "doubly robust (AIPW)",
            Self::Regression => "regression with robust errors",
            Self::LinearFrontDoor => "a product of regressions",
            Self::TwoStage => "two-stage least squares",
        }
    }

    /// What it assumes, besides that the graph is right and the cases are independent.
    pub fn assumption(self) -> Option<&'static str> {
        match self {
            Self::Graph | Self::Frequencies => None,
            Self::DoublyRobust => Some("the model of the treatment or of the outcome is right"),
            Self::Regression => Some("the outcome is linear in the treatment and the covariates"),
            Self::LinearFrontDoor => Some("the effects on and of the mediators are linear"),
            Self::TwoStage => Some("the effect is linear, and the same in every case"),
        }
    }
}
