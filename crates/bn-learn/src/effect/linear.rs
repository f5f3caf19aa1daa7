//! Estimates that take effects to be linear: a regression, a front door and an instrument.

use super::design::{Design, terms_of};
use super::model::{Link, Model};
use super::sample::{Linearised, Sample};
use super::{Interval, Refusal, Z_95};

/// A cause with no greater share of its variance left is a function of the other terms.
const DETERMINED: f64 = 1e-8;

/// One coefficient of a regression.
pub(super) struct Slope {
    pub(super) coefficient: Linearised,
    /// The spread of the cause over that of the response, in what the other terms leave of each.
    pub(super) spread_ratio: f64,
}

/// The coefficient of `cause` in the regression of `response` on it and the `others`.
pub(super) fn slope(
    sample: &Sample<'_>,
    response: &[f64],
    cause: &[f64],
    mut others: Design,
) -> Result<Slope, Refusal> {
    /// Fewer cases than this beyond the terms say too little of the variance.
    const SPARE_CASES: f64 = 5.0;
    if sample.total_cases() < others.terms.len() as f64 + SPARE_CASES {
        return Err(Refusal::FewCases);
    }
    let cause = centred(sample, cause);
    let response = centred(sample, response);
    let own = residuals(sample, &others, &cause);
    let variation = sample.inner(&own, &own);
    if variation <= DETERMINED * sample.inner(&cause, &cause) {
        return Err(Refusal::Determined);
    }
    let value = sample.inner(&own, &response) / variation;
    others.terms.push(own.clone());
    let model = Model::fit(&others, &response, &sample.weights, Link::Identity);
    let left_out = model.left_out_residuals(sample, &others, &response);
    let influence = own.iter().zip(left_out).map(|(x, residual)| x * residual / variation);
    let unexplained = model.residuals(&response);
    Ok(Slope {
        coefficient: Linearised { value, influence: influence.collect() },
        spread_ratio: (variation / sample.inner(&unexplained, &unexplained)).sqrt(),
    })
}

fn centred(sample: &Sample<'_>, values: &[f64]) -> Vec<f64> {
    let mean = sample.mean(values);
    values.iter().map(|value| value - mean).collect()
}

fn residuals(sample: &Sample<'_>, design: &Design, response: &[f64]) -> Vec<f64> {
    Model::fit(design, response, &sample.weights, Link::Identity).residuals(response)
}

/// The sum, over the mediators, of the treatment's effect on each times its effect on the outcome.
pub(super) fn front_door(
    sample: &Sample<'_>,
    treatment: &[f64],
    outcome: &[f64],
    mediators: &[usize],
) -> Result<Linearised, Refusal> {
    let terms = Vec::from_iter(mediators.iter().flat_map(|&column| terms_of(sample, column)));
    let mut effect = Linearised::zero(sample.len());
    for (at, mediator) in terms.iter().enumerate() {
        let first = slope(sample, mediator, treatment, Design::linear(sample, &[])?)?.coefficient;
        let mut others = Design::linear(sample, mediators)?;
        others.terms[at + 1] = centred(sample, treatment);
        let second = slope(sample, outcome, mediator, others)?.coefficient;
        // The product rule counts the product itself twice.
        effect.add(first.value, &second);
        effect.add(second.value, &first);
        effect.value -= first.value * second.value;
    }
    Ok(effect)
}

pub(super) struct Instrumented {
    pub(super) value: f64,
    pub(super) interval: Interval,
    pub(super) first_stage_f: f64,
}

/// Two-stage least squares. The interval holds the effects that Anderson and Rubin's test accepts,
/// so it stays right when the instrument is weak.
pub(super) fn instrumented(
    sample: &Sample<'_>,
    treatment: &[f64],
    outcome: &[f64],
    instrument: usize,
    given: &[usize],
) -> Result<Instrumented, Refusal> {
    let weak = |f| Refusal::WeakInstrument { name: sample.names[instrument].into(), f };
    let freedom = terms_of(sample, instrument).len();
    let stage = Design::linear(sample, &[given, &[instrument]].concat())?;
    let predicted = Model::fit(&stage, treatment, &sample.weights, Link::Identity).means;
    let on_predicted =
        |response| match slope(sample, response, &predicted, Design::linear(sample, given)?) {
            Ok(slope) if freedom > 0 => Ok(slope.coefficient),
            Ok(_) | Err(Refusal::Determined) => Err(weak(0.0)),
            Err(refusal) => Err(refusal),
        };
    let first = on_predicted(treatment)?;
    let reduced = on_predicted(outcome)?;
    let first_stage_f = first.value.powi(2) / sample.covariance(&first, &first) / freedom as f64;

    // The ends solve (reduced - effect · first)² = z² · its variance.
    let form =
        |a: &Linearised, b: &Linearised| a.value * b.value - Z_95.powi(2) * sample.covariance(a, b);
    if first_stage_f <= Z_95.powi(2) {
        return Err(weak(first_stage_f));
    }
    let middle = form(&first, &reduced) / form(&first, &first);
    let reach = (middle.powi(2) - form(&reduced, &reduced) / form(&first, &first)).max(0.0).sqrt();
    Ok(Instrumented {
        value: reduced.value / first.value,
        interval: Interval { low: middle - reach, high: middle + reach },
        first_stage_f,
    })
}
