//! How strong a missed confounder would have to be to erase an effect.

/// How strong a missed confounder would have to be to erase an effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sensitivity {
    /// The risk ratio that it would need with both the treatment and the outcome (VanderWeele and
    /// Ding 2017).
    EValue(f64),
    /// The share that it would have to explain of the variance left in both the treatment and the
    /// outcome (Cinelli and Hazlett 2020).
    RobustnessValue(f64),
}

impl Sensitivity {
    pub(super) fn of_risks(untreated: f64, treated: f64) -> Option<Self> {
        let ratio = f64::max(treated / untreated, untreated / treated);
        (untreated > 0.0 && treated > 0.0)
            .then(|| Self::EValue(ratio + (ratio * (ratio - 1.0)).sqrt()))
    }

    /// From Cohen's partial f of the treatment with the outcome.
    pub(super) fn of_partial_f(f: f64) -> Option<Self> {
        let value = 2.0 / (1.0 + (1.0 + 4.0 / (f * f)).sqrt());
        value.is_finite().then_some(Self::RobustnessValue(value))
    }
}

#[cfg(test)]
mod tests {
    use super::Sensitivity::{self, EValue, RobustnessValue};

    #[test]
    fn a_confounder_of_that_strength_has_the_whole_effect_as_its_bias() {
        let Some(EValue(e)) = Sensitivity::of_risks(0.6, 0.2) else { panic!() };
        assert!((e * e / (2.0 * e - 1.0) - 3.0).abs() < 1e-12);
        let Some(RobustnessValue(share)) = Sensitivity::of_partial_f(-0.4) else { panic!() };
        assert!((share / (1.0 - share).sqrt() - 0.4).abs() < 1e-12);
    }
}
