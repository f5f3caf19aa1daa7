//! Explanations against one query, and a picture against the time that it may take.

use std::rc::Rc;

use bn_pearl::{Evidence, Network, Options, Query};

use super::{Row, each};
use crate::Result;
use crate::measure::{Outcome, median, once, process};
use crate::model::Model;

const TARGETS: usize = 40;

pub(super) fn rows(models: &[Rc<Model>]) -> Vec<Row> {
    let tenfold = |model: &Model| (model.name == "munin").then_some(0.1);
    let mut rows = each("next", models, tenfold, |model| {
        slowest(model, |net, case, v| Ok(net.next(case, v, &Options::default()).map(drop)?))
    });
    rows.extend(each("sensitivity", models, tenfold, |model| {
        slowest(model, |net, case, v| {
            Ok(net.sensitivity(case, v, 0, &Options::default()).map(drop)?)
        })
    }));
    rows.extend(each(
        "draw",
        models,
        |model| (model.name == "munin").then_some(1.0),
        |model| {
            let path = model.bif()?;
            Ok(Outcome::new(process(|bn| bn.arg("draw").arg(&path))?.0, "the limit", 2.0))
        },
    ));
    rows
}

type Ask = fn(&Network, &Evidence, usize) -> Result;

/// The worse of no findings and a case's.
fn slowest(model: &Model, ask: Ask) -> Result<Outcome> {
    let (bare, seen) =
        (given(&model.net, &Evidence::new(), ask)?, given(&model.net, &model.cases()[0], ask)?);
    Ok(if bare.ours / bare.theirs > seen.ours / seen.theirs { bare } else { seen })
}

/// The target that takes longest, among some spread over the network.
fn given(net: &Network, case: &Evidence, ask: Ask) -> Result<Outcome> {
    let mut times = Vec::new();
    for target in (0..net.len()).step_by(net.len() / TARGETS) {
        let (seconds, result) = once(|| ask(net, case, target));
        times.push(result.map(|()| (seconds, target))?);
    }
    let (_, target) =
        *times.iter().max_by(|a, b| a.0.total_cmp(&b.0)).ok_or("there is no target")?;
    let (ours, query) = (median(|| ask(net, case, target))?.0, median(|| Ok(net.query(case)?))?.0);
    let note = format!("{} findings; {} states", case.len(), net.state_counts()[target]);
    Ok(Outcome { note, ..Outcome::new(ours, "our query", query) })
}
