//! Augmented inverse probability weighting (Robins, Rotnitzky and Zhao 1994).
//!
//! A model of the outcome is averaged over all the rows, and corrected by its residuals in those that
//! had the treatment, each divided by its chance of having it. Either model may then be wrong.

use super::Refusal;
use super::design::Design;
use super::model::{Link, Model, products};
use super::sample::{Linearised, Sample};
use crate::regression::dot;

/// An arm needs this many cases for its variance to mean anything.
const LEAST_CASES: f64 = 5.0;

/// The rows with one state of the treatment.
pub(super) struct Arm<'a> {
    sample: &'a Sample<'a>,
    design: &'a Design,
    is_member: Vec<f64>,
    propensities: Vec<f64>,
}

impl<'a> Arm<'a> {
    /// If an `other` arm has all the other rows, its model of the treatment serves this one too.
    pub(super) fn new(
        sample: &'a Sample<'a>,
        design: &'a Design,
        treatment: usize,
        state: u8,
        other: Option<&Self>,
    ) -> Result<Self, Refusal> {
        let is_member = sample.indicator(treatment, state);
        if dot(&is_member, &sample.cases) < LEAST_CASES.max(design.terms.len() as f64 + 1.0) {
            return Err(Refusal::FewCases);
        }
        let is_the_rest =
            |other: &&Self| other.is_member.iter().zip(&is_member).all(|(a, b)| a + b == 1.0);
        let propensities = match other.filter(is_the_rest) {
            Some(other) => other.propensities.iter().map(|chance| 1.0 - chance).collect(),
            None => Model::fit(design, &is_member, &sample.weights, Link::Logit).means,
        };
        let arm = Self { sample, design, is_member, propensities };
        match arm.share_without_overlap() {
            Some(share) => Err(Refusal::NoOverlap { state, share }),
            None => Ok(arm),
        }
    }

    /// The share of the cases that have no counterpart in this arm, if it matters. They are the least
    /// likely to be in it, and not even one of them is expected to be.
    fn share_without_overlap(&self) -> Option<f64> {
        /// A case is unlikely if its propensity is below this share of the average.
        const UNLIKELY: f64 = 0.02;
        /// A smaller share of the cases is a tail, which moves the estimate little.
        const TAIL: f64 = 0.02;
        /// The gap is no accident if random assignment would put this many in it.
        const MISSED_CASES: f64 = 5.0;
        /// This share is too much, accident or not.
        const BULK: f64 = 0.25;
        let rate = self.sample.mean(&self.is_member);
        let mut unlikely = Vec::from_iter(0..self.sample.len());
        unlikely.retain(|&row| self.propensities[row] < UNLIKELY * rate);
        unlikely.sort_by(|&a, &b| self.propensities[a].total_cmp(&self.propensities[b]));
        let mut expected = 0.0;
        let mut cases = 0.0;
        for row in unlikely {
            let chance = self.propensities[row];
            let taken = self.sample.cases[row].min((1.0_f64 - expected).max(0.0) / chance);
            expected += taken * chance;
            cases += taken;
        }
        let share = cases / self.sample.total_cases();
        (share >= BULK || (share >= TAIL && cases * rate >= MISSED_CASES)).then_some(share)
    }

    /// The mean that `outcome` would have if every case were in this arm.
    pub(super) fn mean(&self, outcome: &[f64], link: Link) -> Linearised {
        let Self { sample, design, .. } = *self;
        let model = Model::fit(design, outcome, &products(&sample.weights, &self.is_member), link);
        let rows = 0..sample.len();
        let inverse =
            Vec::from_iter(rows.clone().map(|row| self.is_member[row] / self.propensities[row]));
        let corrections = products(&inverse, &model.residuals(outcome));
        let value = sample.mean(&model.means) + sample.mean(&corrections);

        // Where the propensities fail to balance the terms, errors in the outcome's model count too.
        let imbalance =
            rows.clone().map(|row| sample.weights[row] * (1.0 - inverse[row]) * model.slopes[row]);
        let through_model = model.spread(design, &Vec::from_iter(imbalance));
        let residuals = model.left_out_residuals(sample, design, outcome);
        let total = sample.total_weight();
        let influence = rows.map(|row| {
            let pull = inverse[row] + self.is_member[row] * through_model[row];
            (model.means[row] - value + pull * residuals[row]) / total
        });
        Linearised { value, influence: influence.collect() }
    }
}
