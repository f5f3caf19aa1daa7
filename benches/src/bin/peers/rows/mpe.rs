//! The most probable explanation, one case at a time.

use std::rc::Rc;

use bn_pearl::{Explainer, Options};

use super::cases::TOLERANCE;
use super::{Row, each};
use crate::Result;
use crate::measure::{Outcome, median, once};
use crate::model::{Model, PLANNED_CASES};
use crate::peer::Field;

/// Both sides answer the same cases, since their costs vary widely.
const CASES: usize = 16;
/// The standard networks up to water, on which CK is the faster peer.
const COMPILED: usize = 7;

pub(super) fn rows(models: &[Rc<Model>]) -> Vec<Row> {
    each("mpe", models, |_| Some(2.0), mpe)
}

fn mpe(model: &Model) -> Result<Outcome> {
    let (net, cases) = (&*model.net, &model.cases()[..CASES]);
    let (planning, explainer) = once(|| Explainer::new(net, &Options::default(), PLANNED_CASES));
    let mut explainer = explainer?;
    let mut explain = |case| -> Result<_> {
        let best = explainer.explain(case)?.ok_or("a sampled case was found impossible")?;
        Ok(vec![best.log_probability()])
    };
    let (seconds, answers) = median(|| cases.iter().map(&mut explain).collect())?;
    let peers: &[_] = match model.rank() {
        Some(..COMPILED) => &["CK"],
        Some(_) => &["toulbar2"],
        None => &["CK", "toulbar2"],
    };
    let field = Field::run("mpe", peers, &model.job(cases))?;
    let mut outcome = field.against(seconds / CASES as f64, &answers, TOLERANCE)?;
    outcome.setup.get_or_insert_default()[0] = planning;
    Ok(outcome)
}
