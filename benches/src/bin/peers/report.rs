//! The results so far, and the table of them.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use crate::measure::Outcome;
use crate::model::STANDARD;
use crate::rows::Row;
use crate::rows::competition::{MARGINALS, MPE, PARTITION};
use crate::{Result, chart, published, scratch};

/// Each row's latest outcome, or none if it failed. Filtered runs add to the same file.
pub(crate) struct Results(BTreeMap<String, Option<Outcome>>);

pub(crate) struct Line {
    pub(crate) name: String,
    pub(crate) ratio: Option<f64>,
    pub(crate) target: Option<f64>,
    pub(crate) outcome: Option<Outcome>,
}

impl Results {
    pub(crate) fn load() -> Result<Self> {
        match std::fs::read(scratch("results.json")?) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self(BTreeMap::new())),
            bytes => Ok(Self(serde_json::from_slice(&bytes?)?)),
        }
    }

    /// Merges these into the results behind the docs, where the rows that were not run stay.
    pub(crate) fn with_published(self) -> Result<Self> {
        let mut all = published::read()?;
        all.extend(self.0);
        Ok(Self(all))
    }

    pub(crate) fn record(&mut self, name: String, outcome: Option<Outcome>) -> Result {
        self.0.insert(name, outcome);
        Ok(std::fs::write(scratch("results.json")?, serde_json::to_vec_pretty(&self.0)?)?)
    }

    fn ratio(&self, name: &str) -> Option<f64> {
        self.0.get(name)?.as_ref().map(|outcome| outcome.theirs / outcome.ours)
    }

    /// The geometric mean over the named rows that both sides finished. It is held to the `target`
    /// once all of them have been run.
    fn mean(&self, kind: &str, names: &[String], target: f64) -> Option<Line> {
        let mut logs = Vec::new();
        let mut is_complete = true;
        for name in names {
            match self.0.get(name) {
                Some(Some(outcome)) if outcome.is_lower_bound => {}
                Some(Some(outcome)) => logs.push((outcome.theirs / outcome.ours).ln()),
                Some(None) => {}
                None => is_complete = false,
            }
        }
        (!logs.is_empty()).then(|| Line {
            name: format!("{kind}, geometric mean of {}", logs.len()),
            ratio: Some((logs.iter().sum::<f64>() / logs.len() as f64).exp()),
            target: is_complete.then_some(target),
            outcome: None,
        })
    }

    /// The share of the named rows that have a result, among those that have been run.
    fn finished(&self, names: &[String]) -> Option<Line> {
        /// Of all the problems of 2006 and 2014.
        const TARGET: f64 = 206.0 / 209.0;
        let tried = names.iter().filter(|name| self.0.contains_key(*name)).count();
        let finished = names.iter().filter_map(|name| self.ratio(name)).count();
        (tried > 0).then(|| Line {
            name: format!("hard, {finished} of {tried} finished in a minute"),
            ratio: Some(finished as f64 / tried as f64),
            target: (tried == names.len()).then_some(TARGET),
            outcome: None,
        })
    }

    /// A line for each of `rows` that has been run, after the lines that sum some up.
    pub(crate) fn lines(&self, rows: &[Row]) -> Vec<Line> {
        let batches = STANDARD.map(|(name, _)| format!("batch/{name}"));
        let names =
            |kind| Vec::from_iter(rows.iter().filter(|row| row.kind == kind).map(Row::name));
        let summaries = [
            self.mean("batch", &batches, 30.0),
            self.finished(&names(MARGINALS)),
            self.mean(PARTITION, &names(PARTITION), 10.0),
            self.mean(MPE, &names(MPE), 2.0),
        ];
        let line = |row: &Row| {
            let (name, target) = (row.name(), row.target);
            Some(Line {
                outcome: self.0.get(&name)?.clone(),
                ratio: self.ratio(&name),
                name,
                target,
            })
        };
        summaries.into_iter().flatten().chain(rows.iter().filter_map(line)).collect()
    }
}

const HEADER: [&str; 9] =
    ["Row", "Ours", "Rival", "Its cost", "Ratio", "Target", "Met", "Setup: ours / its", "Notes"];

impl Line {
    /// What comes before the input in a row's name.
    pub(crate) fn kind(&self) -> &str {
        self.name.split_once('/').map_or("", |(kind, _)| kind)
    }

    pub(crate) fn is_summary(&self) -> bool {
        self.kind().is_empty()
    }

    pub(crate) fn verdict(&self) -> &'static str {
        let is_lower_bound = self.outcome.as_ref().is_some_and(|outcome| outcome.is_lower_bound);
        match (self.ratio, self.target) {
            (None, _) => "no result",
            (_, None) => "",
            _ if self.is_missed() && is_lower_bound => "unknown",
            _ if self.is_missed() => "NO",
            _ => "yes",
        }
    }

    fn is_missed(&self) -> bool {
        self.ratio.zip(self.target).is_some_and(|(ratio, target)| ratio < target)
            || self.outcome.as_ref().is_some_and(|outcome| outcome.is_worse)
    }

    fn cells(&self) -> [String; 9] {
        let [ours, rival, theirs, setup, note] = self.outcome.as_ref().map_or_else(
            Default::default,
            |Outcome { ours, theirs, rival, is_count, setup, note, .. }| {
                let cost = |x: f64| if *is_count { format!("{x:.0}") } else { duration(x) };
                let setup = setup.map(|both| both.map(duration).join(" / ")).unwrap_or_default();
                [cost(*ours), rival.clone(), cost(*theirs), setup, note.clone()]
            },
        );
        let is_lower_bound = self.outcome.as_ref().is_some_and(|outcome| outcome.is_lower_bound);
        let over = if is_lower_bound { "over " } else { "" };
        let theirs = format!("{over}{theirs}");
        let ratio = format!("{over}{}", self.ratio.map(times).unwrap_or_default());
        let target = self.target.map(|x| format!("{}x", (x * 100.0).round() / 100.0));
        let target = target.unwrap_or_default();
        [self.name.clone(), ours, rival, theirs, ratio, target, self.verdict().into(), setup, note]
    }
}

fn three_digits(x: f64) -> String {
    format!("{x:.*}", usize::from(x < 100.0) + usize::from(x < 10.0))
}

pub(crate) fn times(ratio: f64) -> String {
    three_digits(ratio) + "x"
}

fn duration(seconds: f64) -> String {
    let mut units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-12, "ns")].into_iter();
    match units.find(|&(least, _)| seconds >= least) {
        Some((size, unit)) => format!("{} {unit}", three_digits(seconds / size.max(1e-9))),
        None => "-".into(),
    }
}

/// The table for a terminal, with bars.
pub(crate) fn text(lines: &[Line]) -> String {
    let header = (HEADER.map(String::from), chart::text_axis());
    let body = lines.iter().map(|line| (line.cells(), chart::text_bar(line)));
    let rows = Vec::from_iter([header].into_iter().chain(body));
    let width = |i: usize| rows.iter().map(|row| row.0[i].chars().count()).max().unwrap_or(0);
    let widths: [usize; 9] = std::array::from_fn(width);
    let row = |(cells, bar): &([String; 9], String)| {
        let padded = cells.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}"));
        let mut cells = Vec::from_iter(padded);
        cells.insert(7, bar.clone());
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(row).collect()
}
