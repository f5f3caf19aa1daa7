//! Chooses the estimator that suits a route and its columns.

use super::design::Design;
use super::doubly_robust::Arm;
use super::frequencies::{self, Frequencies};
use super::linear::{self, Slope};
use super::model::Link;
use super::sample::{Linearised, Sample};
use super::{
    Contrast, Estimate, Formula, Interval, Measured, Method, Observations, Outcomes, Question,
    Refusal, Route, Sensitivity, Z_95,
};
use crate::Column;

/// A cell is well filled with this many cases. Adjustment falls back on models below that.
const WELL_FILLED: f64 = 10.0;

/// Other formulas have nothing to fall back on, and go on down to this.
const BARELY_FILLED: f64 = 5.0;

/// Estimates the effect that `question` asks about, by `route`.
pub fn estimate(
    table: &Observations,
    question: &Question,
    route: &Route,
) -> Result<Estimate, Refusal> {
    let mut used = match route {
        Route::NoEffect => Vec::new(),
        Route::Adjust(columns) | Route::LinearFrontDoor(columns) => columns.clone(),
        Route::Formula(formula) => formula.nodes(),
        Route::Instrument { instrument, given } => [given, &[*instrument][..]].concat(),
    };
    used.extend([question.treatment, question.outcome]);
    used.sort_unstable();
    used.dedup();
    let sample = table.sample(&used)?;
    let estimator = Estimator::new(&sample, question)?;
    let Estimator { treatment, outcome, .. } = &estimator;
    let mut found = match route {
        Route::NoEffect => estimator.no_effect(),
        Route::Adjust(set) => estimator.adjusted(set)?,
        Route::Formula(formula) => estimator.by_frequencies(formula, BARELY_FILLED)?,
        Route::LinearFrontDoor(mediators) => {
            estimator.check_two_states()?;
            let effect = linear::front_door(&sample, treatment, outcome, mediators)?;
            estimator.found(estimator.measured(&effect), Method::LinearFrontDoor)
        }
        Route::Instrument { instrument, given } => {
            estimator.check_two_states()?;
            let fit = linear::instrumented(&sample, treatment, outcome, *instrument, given)?;
            let effect = Measured { value: fit.value, interval: fit.interval };
            let first_stage_f = Some(fit.first_stage_f);
            Estimate { first_stage_f, ..estimator.found(effect, Method::TwoStage) }
        }
    };
    if !(found.effect.interval.high - found.effect.interval.low).is_finite() {
        return Err(Refusal::Overflow);
    }
    found.crude = estimator.slope(&[]).ok().map(|crude| estimator.measured(&crude.coefficient));
    Ok(found)
}

struct Estimator<'a> {
    sample: &'a Sample<'a>,
    question: &'a Question,
    /// By row: the treatment's number, or whether it has the contrast's second state.
    treatment: Vec<f64>,
    /// By row: the outcome's number, or its state's score.
    outcome: Vec<f64>,
}

impl<'a> Estimator<'a> {
    fn new(sample: &'a Sample<'a>, question: &'a Question) -> Result<Self, Refusal> {
        let treatment = match (&sample.columns[question.treatment], question.contrast) {
            (Column::Continuous(numbers), Contrast::PerUnit) => numbers.clone(),
            (Column::Discrete(_), Contrast::States { from, to }) if from != to => {
                sample.indicator(question.treatment, to)
            }
            _ => return Err(Refusal::Question("the contrast is not one of this treatment")),
        };
        let outcome = match &sample.columns[question.outcome] {
            Column::Continuous(numbers) => numbers.clone(),
            Column::Discrete(states) => {
                let scores = states.iter().map(|&state| question.scores.get(usize::from(state)));
                let scores: Option<Vec<f64>> = scores.map(|score| score.copied()).collect();
                scores.ok_or(Refusal::Question("a state of the outcome has no score"))?
            }
        };
        Ok(Self { sample, question, treatment, outcome })
    }

    fn found(&self, effect: Measured, method: Method) -> Estimate {
        Estimate {
            effect,
            method,
            crude: None,
            outcomes: Vec::new(),
            sensitivity: None,
            first_stage_f: None,
            cases: self.sample.total_cases(),
            incomplete: self.sample.incomplete,
        }
    }

    fn measured(&self, estimate: &Linearised) -> Measured {
        let value = estimate.value;
        let reach = Z_95 * self.sample.covariance(estimate, estimate).sqrt();
        Measured { value, interval: Interval { low: value - reach, high: value + reach } }
    }

    /// The states of the treatment that occur. A continuous one has none.
    fn treatment_states(&self) -> Vec<u8> {
        frequencies::occurring(self.sample.states(self.question.treatment).unwrap_or_default())
    }

    /// For each state of the outcome, whether each row has it. A continuous one has none.
    fn outcome_indicators(&self) -> Vec<Vec<f64>> {
        let Question { outcome, scores, .. } = self.question;
        let count = if self.sample.states(*outcome).is_some() { scores.len() } else { 0 };
        (0..count).map(|state| self.sample.indicator(*outcome, state as u8)).collect()
    }

    /// Whether the effect is on the probability of some of the outcome's states.
    fn is_risk(&self) -> bool {
        self.outcome.iter().all(|&value| value == 0.0 || value == 1.0)
    }

    fn check_two_states(&self) -> Result<(), Refusal> {
        let Contrast::States { from, to } = self.question.contrast else { return Ok(()) };
        if self.treatment_states() != [from.min(to), from.max(to)] {
            return Err(Refusal::Question("a linear effect takes numbers, or just two states"));
        }
        Ok(())
    }

    fn no_effect(&self) -> Estimate {
        let zero = self.measured(&Linearised::zero(self.sample.len()));
        let mut found = self.found(zero, Method::Graph);
        let shares = Vec::from_iter(self.outcome_indicators().iter().map(|x| self.sample.mean(x)));
        if !shares.is_empty() {
            for state in self.treatment_states() {
                found.outcomes.push(Outcomes { state, probabilities: shares.clone() });
            }
        }
        found
    }

    /// The contrast's coefficient in a regression on the treatment and `set`.
    fn slope(&self, set: &[usize]) -> Result<Slope, Refusal> {
        let mut others = Design::linear(self.sample, set)?;
        if let Contrast::States { from, to } = self.question.contrast {
            for state in self.treatment_states().into_iter().filter(|s| ![from, to].contains(s)) {
                others.terms.push(self.sample.indicator(self.question.treatment, state));
            }
        }
        linear::slope(self.sample, &self.outcome, &self.treatment, others)
    }

    fn adjusted(&self, set: &[usize]) -> Result<Estimate, Refusal> {
        let Question { treatment, outcome, contrast, .. } = *self.question;
        let slope = self.slope(set);
        let mut found = match contrast {
            Contrast::PerUnit => {
                let coefficient = &slope.as_ref().map_err(Refusal::clone)?.coefficient;
                self.found(self.measured(coefficient), Method::Regression)
            }
            Contrast::States { from, to } => {
                let formula = frequencies::adjustment(treatment, outcome, set);
                let counted = self.by_frequencies(&formula, WELL_FILLED);
                counted.or_else(|_| self.doubly_robust(set, from, to))?
            }
        };
        if let (None, Ok(slope)) = (found.sensitivity, slope) {
            found.sensitivity = Sensitivity::of_partial_f(found.effect.value * slope.spread_ratio);
        }
        Ok(found)
    }

    /// The estimate from the outcome's mean under each state of the contrast.
    fn difference(&self, from: &Linearised, mut to: Linearised, method: Method) -> Estimate {
        let sensitivity = Sensitivity::of_risks(from.value, to.value).filter(|_| self.is_risk());
        to.add(-1.0, from);
        Estimate { sensitivity, ..self.found(self.measured(&to), method) }
    }

    fn by_frequencies(&self, formula: &Formula, least_cases: f64) -> Result<Estimate, Refusal> {
        let mut frequencies = Frequencies::new(self.sample, self.question, formula, least_cases)?;
        let Contrast::States { from, to } = self.question.contrast else {
            return Err(Refusal::Question("a discrete treatment needs two states"));
        };
        let baseline = frequencies.mean(from)?;
        let mut found = self.difference(&baseline, frequencies.mean(to)?, Method::Frequencies);
        for state in self.treatment_states() {
            if let Ok(probabilities) = frequencies.distribution(state) {
                found.outcomes.push(Outcomes { state, probabilities });
            }
        }
        Ok(found)
    }

    fn doubly_robust(&self, set: &[usize], from: u8, to: u8) -> Result<Estimate, Refusal> {
        let design = Design::flexible(self.sample, set)?;
        let treatment = self.question.treatment;
        let first = Arm::new(self.sample, &design, treatment, from, None)?;
        let arm = |state| Arm::new(self.sample, &design, treatment, state, Some(&first));
        let link = if self.is_risk() { Link::Logit } else { Link::Identity };
        let baseline = first.mean(&self.outcome, link);
        let treated = arm(to)?.mean(&self.outcome, link);
        let mut found = self.difference(&baseline, treated, Method::DoublyRobust);
        let indicators = self.outcome_indicators();
        if indicators.is_empty() {
            return Ok(found);
        }
        for state in self.treatment_states() {
            let Ok(arm) = arm(state) else { continue };
            // Each state has a model of its own, so their chances add up to 1 only roughly.
            let chances = indicators.iter().map(|own| arm.mean(own, link).value.max(0.0));
            let chances = Vec::from_iter(chances);
            let total: f64 = chances.iter().sum();
            let probabilities = chances.iter().map(|chance| chance / total).collect();
            found.outcomes.push(Outcomes { state, probabilities });
        }
        Ok(found)
    }
}
