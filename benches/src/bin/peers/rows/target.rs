//! One target and three findings, with nothing prepared.

use std::rc::Rc;

use bn_pearl::{Evidence, Options, Query};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use super::cases::TOLERANCE;
use super::{Row, each};
use crate::Result;
use crate::measure::{Answers, Outcome, median};
use crate::model::Model;
use crate::peer::Field;

const QUERIES: usize = 20;

pub(super) fn rows(models: &[Rc<Model>]) -> Vec<Row> {
    each("target", models, |_| Some(10.0), one_target)
}

fn one_target(model: &Model) -> Result<Outcome> {
    let (net, rng) = (&*model.net, &mut ChaCha8Rng::seed_from_u64(0));
    let (mut cases, mut targets) = (Vec::new(), Vec::new());
    for case in bn_benches::networks::cases(net, QUERIES) {
        let case: Evidence = Vec::from_iter(case.iter()).sample(rng, 3).copied().collect();
        let mut draws = std::iter::repeat_with(|| rng.random_range(0..net.len()));
        targets.extend(draws.find(|&v| case.get(v).is_none()));
        cases.push(case);
    }
    let ask = |(case, &target): (&Evidence, &usize)| {
        let options = Options { targets: Some(vec![target]), ..Options::default() };
        Ok(net.query_with(case, &options)?.marginal(target).unwrap_or_default().to_vec())
    };
    let (seconds, answers) =
        median(|| cases.iter().zip(&targets).map(ask).collect::<Result<Answers>>())?;
    let mut job = model.job(&cases);
    job["targets"] = json!(targets);
    let field = Field::run("target", &["pyAgrum"], &job)?;
    field.against(seconds / QUERIES as f64, &answers, TOLERANCE)
}
