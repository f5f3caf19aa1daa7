//! Every marginal and the log-likelihood of many cases, with a plan ready.

use std::hint::black_box;
use std::rc::Rc;

use bn_benches::growth::workloads;
use bn_benches::inputs;
use bn_benches::networks::Shape;
use bn_pearl::{Beliefs, Cases, Evidence, Posteriors, Query};

use super::{Row, each, growth};
use crate::Result;
use crate::measure::{Answers, BUDGET, Outcome, median, middle, once};
use crate::model::{COMPARED, Model};

/// Files give their rows to about this precision, and some peers take them to sum to exactly 1.
pub(super) const TOLERANCE: f64 = 1e-6;

pub(super) fn rows(models: &[Rc<Model>]) -> Vec<Row> {
    let single_target = |model: &Model| match &*model.name {
        _ if model.is_small() => Some(0.8),
        "water" => Some(4.0),
        _ => Some(8.0),
    };
    let polytree = inputs::generated(&[(Shape::Polytree, &[1_000])]);
    let polytree = Vec::from_iter(polytree.map(|(name, net)| Model::new(&name, net, None)));
    let mut rows = each("batch", models, |m| Some(if m.is_small() { 6.0 } else { 10.0 }), batch);
    rows.extend(each("single", models, single_target, single));
    rows.extend(each("single", &polytree, |_| Some(4.0), single));
    rows.extend(workloads().map(|workload| {
        growth(workload.name, workload.sizes, move |n| {
            let (net, case) = (workload.input)(n);
            Ok(median(|| Ok(net.query_with(&case, &workload.options)?))?.0)
        })
    }));
    rows.extend(each("threads", models, |_| Some(1.8), threads));
    rows
}

/// As many of the cases as fit the budget.
fn fitting(model: &Model, mut run: impl FnMut(&[Evidence]) -> Result) -> Result<&[Evidence]> {
    const STEP: usize = 32;
    let (seconds, result) = once(|| run(&model.cases()[..STEP]));
    let steps = ((BUDGET / seconds) as usize).clamp(1, model.cases().len() / STEP);
    result.map(|()| &model.cases()[..steps * STEP])
}

/// The seconds per case in a batch, on each number of threads, and the answers.
pub(super) fn time_batch<const N: usize>(
    model: &Model,
    threads: [usize; N],
) -> Result<([f64; N], Answers)> {
    let (plan, mut out) = (&model.plan(true)?.1, Posteriors::default());
    let cases = fitting(model, |cases| Ok(plan.run(&cases.into(), &mut out)?))?;
    // Waking a thread takes a tenth of what the smallest tables do, so those are repeated.
    let copies = if N > 1 && model.is_small() { 8 } else { 1 };
    let repeated = Vec::from_iter(cases.iter().cycle().take(copies * cases.len()).cloned());
    let (table, mut earlier) = (Cases::from(&repeated[..]), None);
    let pools = threads.map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
    let mut times = [const { Vec::new() }; N];
    // The pools take turns, so that a busy moment on the machine does not fall on one of them.
    for _ in 0..if N > 1 { 5 } else { 3 } {
        for (time, pool) in times.iter_mut().zip(&pools) {
            let mut run = || median(|| Ok(plan.run(&table, &mut out)?)).map_err(|e| e.to_string());
            let pool = pool.as_ref().map_err(|e| e.to_string())?;
            time.push(pool.install(&mut run)?.0 / table.len() as f64);
            if earlier.replace(out.clone()).is_some_and(|earlier| earlier != out) {
                return Err("the answers depend on the number of threads".into());
            }
        }
    }
    let answer = |case: usize| {
        let marginals = hidden(model, &cases[case]).filter_map(|v| out.marginal(case, v));
        [out.log_likelihoods().get(case)].into_iter().chain(marginals.flatten()).collect()
    };
    Ok((times.map(middle), (0..COMPARED).map(answer).collect()))
}

fn batch(model: &Model) -> Result<Outcome> {
    let ([seconds], answers) = time_batch(model, [1])?;
    beside_peers(model, true, seconds, &answers)
}

fn threads(model: &Model) -> Result<Outcome> {
    let ([one, two], _) = time_batch(model, [1, 2])?;
    Ok(Outcome::new(two, "ours on one thread", one))
}

fn single(model: &Model) -> Result<Outcome> {
    let mut workspace = model.plan(false)?.1.workspace();
    let mut run = |cases: &[Evidence]| -> Result {
        for case in cases {
            black_box(workspace.query(case)?);
        }
        Ok(())
    };
    let cases = fitting(model, &mut run)?;
    let seconds = median(|| run(cases))?.0 / cases.len() as f64;
    let answer = |case| Ok(flatten(workspace.query(case)?, hidden(model, case)));
    let answers = cases[..COMPARED].iter().map(answer).collect::<Result<_>>()?;
    beside_peers(model, false, seconds, &answers)
}

fn beside_peers(model: &Model, in_batches: bool, ours: f64, answers: &Answers) -> Result<Outcome> {
    let mut outcome = model.field()?.against(ours, answers, TOLERANCE)?;
    let (planning, plan) = model.plan(in_batches)?;
    outcome.setup.get_or_insert_default()[0] = *planning;
    outcome.note = format!("{}; {}", plan.kind(), outcome.note).trim_end_matches("; ").into();
    Ok(outcome)
}

fn hidden(model: &Model, case: &Evidence) -> impl Iterator<Item = usize> {
    (0..model.net.len()).filter(|&v| case.get(v).is_none())
}

/// The log-likelihood, and then the marginals of `variables`.
pub(super) fn flatten(beliefs: &Beliefs, variables: impl Iterator<Item = usize>) -> Vec<f64> {
    let marginals = variables.filter_map(|v| beliefs.marginal(v)).flatten().copied();
    [beliefs.log_likelihood()].into_iter().chain(marginals).collect()
}
