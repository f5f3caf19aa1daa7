//! An estimated effect, ready to print or to serialise.

use std::fmt;

use bn_learn::effect::{Interval, Measured, Method, Question, Sensitivity};
use serde::{Serialize, Serializer};

use super::{Found, Group, Study};
use crate::report::{IdentificationReport, Map};

/// By custom, an instrument with a smaller first-stage F is weak.
const STRONG_F: f64 = 10.0;

/// What a graph says of an effect and, if there is one, what a table does.
#[derive(Clone, Debug, Serialize)]
pub struct EffectReport<'a> {
    /// The graph's part.
    #[serde(flatten)]
    pub identification: IdentificationReport<'a>,
    /// The table's part.
    #[serde(flatten)]
    pub estimate: Option<EstimateReport>,
}

/// What a table says of an effect. It displays as lines of text.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct EstimateReport {
    /// What is changed, and what in turn is measured.
    pub contrast: String,
    /// The effect, unless it is refused or the graph's DAGs disagree.
    pub estimate: Option<f64>,
    /// Its 95% interval. If the DAGs disagree, it spans all of theirs.
    pub interval: Option<Range>,
    /// The least and the greatest estimate among the DAGs.
    pub bounds: Option<Range>,
    /// Why there is no single estimate.
    pub not_estimated: Option<String>,
    /// How it was estimated.
    pub estimator: Option<&'static str>,
    /// What it rests on.
    pub assumptions: Vec<&'static str>,
    /// The association, with no regard to other columns.
    pub crude: Option<Effect>,
    /// By the treatment's state, the probability of each of the outcome's.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "nested_map")]
    pub outcomes: Vec<(String, Vec<(String, f64)>)>,
    /// The risk ratio with treatment and outcome that a confounder would need to erase the effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub e_value: Option<f64>,
    /// The share of what is left of both their variances that it would have to explain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub robustness_value: Option<f64>,
    /// The instrument that was used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instrument: Option<String>,
    /// Its strength.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_stage_f: Option<f64>,
    /// How many cases were used.
    pub cases: Option<f64>,
    /// How many more had a blank. If the DAGs disagree, it is the most for any.
    pub incomplete_cases: f64,
    /// If the DAGs disagree: the effect under each way to direct the edges that decide it.
    pub possibilities: Vec<PossibilityReport>,
}

/// A range of effects.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Range {
    /// Its lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// A number with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Effect {
    /// The number.
    pub estimate: f64,
    /// The interval.
    pub interval: Range,
}

/// The effect in some of a graph's DAGs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PossibilityReport {
    /// The arrows that those DAGs have.
    pub arrows: Vec<[String; 2]>,
    /// The effect.
    #[serde(flatten)]
    pub effect: Option<Effect>,
    /// How it was estimated.
    pub estimator: Option<&'static str>,
    /// Why it was not.
    pub not_estimated: Option<String>,
}

fn nested_map<S: Serializer>(
    rows: &[(String, Vec<(String, f64)>)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(rows.iter().map(|(key, row)| (key, Map(row.iter().cloned()))))
}

impl From<Measured> for Effect {
    fn from(Measured { value, interval: Interval { low, high } }: Measured) -> Self {
        Self { estimate: value, interval: Range { low, high } }
    }
}

impl Range {
    fn spanning(values: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        Some(Self { low: values.clone().reduce(f64::min)?, high: values.reduce(f64::max)? })
    }
}

impl EstimateReport {
    pub(super) fn new(contrast: String) -> Self {
        Self { contrast, ..Self::default() }
    }

    pub(super) fn refused(self, reason: String) -> Self {
        Self { not_estimated: Some(reason), ..self }
    }

    /// Notes what `found` rests on, and the association beside it.
    fn rest_on(&mut self, Found { estimate, .. }: &Found) {
        self.crude = self.crude.or(estimate.crude.map(Effect::from));
        self.incomplete_cases = self.incomplete_cases.max(estimate.incomplete);
        let of_blanks = "whether a row has a blank depends only on columns that have none";
        let own = [estimate.method.assumption(), (estimate.incomplete > 0.0).then_some(of_blanks)];
        let always = ["the graph is right", "the cases are independent"];
        for assumption in always.into_iter().chain(own.into_iter().flatten()) {
            if !self.assumptions.contains(&assumption) {
                self.assumptions.push(assumption);
            }
        }
    }

    pub(super) fn with_estimate(
        mut self,
        study: &Study,
        question: &Question,
        found: &Found,
    ) -> Self {
        self.rest_on(found);
        let Found { estimate, instrument } = found;
        let effect = Effect::from(estimate.effect);
        self.estimate = Some(effect.estimate);
        self.interval = Some(effect.interval);
        self.bounds = Some(Range { low: effect.estimate, high: effect.estimate });
        self.estimator = Some(estimate.method.name());
        self.instrument.clone_from(instrument);
        self.first_stage_f = estimate.first_stage_f;
        self.cases = Some(estimate.cases);
        match estimate.sensitivity {
            Some(Sensitivity::EValue(value)) => self.e_value = Some(value),
            Some(Sensitivity::RobustnessValue(value)) => self.robustness_value = Some(value),
            None => {}
        }
        for own in &estimate.outcomes {
            let state = study.states[question.treatment][usize::from(own.state)].clone();
            let names = study.states[question.outcome].iter().cloned();
            self.outcomes.push((state, names.zip(own.probabilities.iter().copied()).collect()));
        }
        self
    }

    pub(super) fn with_possibilities(mut self, groups: Vec<Group>) -> Self {
        for Group { arrows, result } in groups {
            let estimate = result.as_ref().ok().map(|found| &found.estimate);
            if let Ok(found) = &result {
                self.rest_on(found);
            }
            self.possibilities.push(PossibilityReport {
                arrows,
                effect: estimate.map(|own| own.effect.into()),
                estimator: estimate.map(|own| own.method.name()),
                not_estimated: result.err(),
            });
        }
        let effects: Option<Vec<Effect>> =
            self.possibilities.iter().map(|own| own.effect).collect();
        let Some(effects) = effects else {
            return self
                .refused("some of the graph's DAGs give none, so there are no bounds".into());
        };
        self.bounds = Range::spanning(effects.iter().map(|own| own.estimate));
        self.interval =
            Range::spanning(effects.iter().flat_map(|own| [own.interval.low, own.interval.high]));
        self.refused("it depends on edges that the graph leaves undirected".into())
    }

    fn write_possibilities(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for own in &self.possibilities {
            let arrows = Vec::from_iter(own.arrows.iter().map(|arrow| arrow.join(" -> ")));
            write!(f, "  if {}: ", arrows.join(" and "))?;
            match own.effect {
                Some(_) if own.estimator == Some(Method::Graph.name()) => writeln!(f, "no effect")?,
                Some(effect) => writeln!(f, "{effect}, by {}", own.estimator.unwrap_or_default())?,
                None => writeln!(f, "{}", own.not_estimated.as_deref().unwrap_or_default())?,
            }
        }
        Ok(())
    }

    fn write_doubts(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(name), Some(strength)) = (&self.instrument, self.first_stage_f) {
            let verdict =
                if strength < STRONG_F { "weak, so trust only the interval" } else { "strong" };
            writeln!(f, "The instrument {name} is {verdict}: its first-stage F is {strength:.1}.")?;
        }
        if self.incomplete_cases > 0.0 {
            let cases = self.incomplete_cases;
            writeln!(
                f,
                "Cases with a blank: {cases:.0}. Like cases were weighted up in their place."
            )?;
        }
        let erasing = "To erase the effect, a missed confounder would have to";
        if let Some(ratio) = self.e_value {
            writeln!(f, "{erasing} have a risk ratio of {ratio:.2} with treatment and outcome.")?;
        } else if let Some(share) = self.robustness_value {
            let percent = 100.0 * share;
            writeln!(
                f,
                "{erasing} explain {percent:.1}% of the variance left in treatment and outcome."
            )?;
        }
        if !self.assumptions.is_empty() {
            writeln!(f, "This assumes that {}.", self.assumptions.join("; "))?;
        }
        Ok(())
    }
}

impl fmt::Display for EstimateReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "The effect of {}:", self.contrast)?;
        match (self.estimate, self.bounds, self.interval) {
            (Some(estimate), _, Some(interval)) => {
                writeln!(f, "  estimate  {}", Effect { estimate, interval })?;
            }
            (None, Some(bounds), Some(interval)) => {
                writeln!(f, "  bounds    {bounds} (95% interval {interval})")?;
            }
            _ => {
                writeln!(f, "  no estimate: {}", self.not_estimated.as_deref().unwrap_or_default())?
            }
        }
        if let Some(crude) = self.crude {
            writeln!(f, "  crude     {crude}")?;
        }
        self.write_possibilities(f)?;
        for (state, chances) in &self.outcomes {
            let chances = chances.iter().map(|(name, chance)| format!("{name} {chance:.4}"));
            writeln!(f, "  if all had {state}: {}", Vec::from_iter(chances).join(", "))?;
        }
        if let (Some(estimator), Some(cases)) = (self.estimator, self.cases) {
            writeln!(f, "Estimator: {estimator}, on {cases:.0} cases.")?;
        }
        self.write_doubts(f)
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = self.interval.decimals();
        write!(f, "{:.decimals$} (95% interval {})", self.estimate, self.interval)
    }
}

impl Range {
    /// Enough to show three digits of its width, or four of its ends if it has none to speak of.
    fn decimals(self) -> usize {
        let size = self.low.abs().max(self.high.abs());
        let width = self.high - self.low;
        let scale = if width > 1e-9 * size { width } else { size / 10.0 };
        if scale > 0.0 { (2.0 - scale.log10().floor()).max(0.0) as usize } else { 0 }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = self.decimals();
        write!(f, "{:.decimals$} to {:.decimals$}", self.low, self.high)
    }
}
