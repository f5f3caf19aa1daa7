//! The full table of results, as a CSV file beside the docs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::measure::Outcome;
use crate::report::Line;

const PATH: &str = "docs/performance.csv";

/// Costs are in seconds, unless `is_count`. A row that failed has none.
#[derive(Default, Deserialize, Serialize)]
struct Record {
    row: String,
    ours: Option<f64>,
    rival: String,
    theirs: Option<f64>,
    ratio: Option<f64>,
    target: Option<f64>,
    met: String,
    our_setup: Option<f64>,
    their_setup: Option<f64>,
    is_count: bool,
    is_worse: bool,
    is_lower_bound: bool,
    note: String,
}

pub(crate) fn read() -> Result<BTreeMap<String, Option<Outcome>>> {
    let mut outcomes = BTreeMap::new();
    for record in csv::Reader::from_path(PATH)?.deserialize() {
        let record: Record = record?;
        let outcome = record.ours.zip(record.theirs).map(|(ours, theirs)| Outcome {
            is_count: record.is_count,
            is_worse: record.is_worse,
            is_lower_bound: record.is_lower_bound,
            setup: record.our_setup.zip(record.their_setup).map(Into::into),
            note: record.note,
            ..Outcome::new(ours, &record.rival, theirs)
        });
        outcomes.insert(record.row, outcome);
    }
    Ok(outcomes)
}

/// The lines that sum others up are left to the page.
pub(crate) fn write(lines: &[Line]) -> Result {
    let mut writer = csv::Writer::from_path(PATH)?;
    for line in lines.iter().filter(|line| !line.is_summary()) {
        let mut record = Record {
            row: line.name.clone(),
            ratio: line.ratio.map(rounded),
            target: line.target.map(rounded),
            met: line.verdict().into(),
            ..Record::default()
        };
        if let Some(outcome) = &line.outcome {
            record.ours = Some(rounded(outcome.ours));
            record.rival.clone_from(&outcome.rival);
            record.theirs = Some(rounded(outcome.theirs));
            record.our_setup = outcome.setup.map(|both| rounded(both[0]));
            record.their_setup = outcome.setup.map(|both| rounded(both[1]));
            record.is_count = outcome.is_count;
            record.is_worse = outcome.is_worse;
            record.is_lower_bound = outcome.is_lower_bound;
            record.note.clone_from(&outcome.note);
        }
        writer.serialize(record)?;
    }
    Ok(writer.flush()?)
}

/// Five digits are more than any measurement has.
fn rounded(number: f64) -> f64 {
    format!("{number:.4e}").parse().unwrap_or(number)
}
