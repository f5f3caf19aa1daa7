//! The results so far, and the table of them.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use crate::measure::Outcome;
use crate::model::STANDARD;
use crate::rows::Row;
use crate::{Result, chart, scratch};

/// Each row's latest outcome, or none if it failed. Filtered runs add to the same file.
pub(crate) struct Results(BTreeMap<String, Option<Outcome>>);

pub(crate) struct Line {
    pub(crate) name: String,
    pub(crate) ratio: Option<f64>,
    pub(crate) target: Option<f64>,
    outcome: Option<Outcome>,
}

impl Results {
    pub(crate) fn load() -> Result<Self> {
        match std::fs::read(scratch("results.json")?) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self(BTreeMap::new())),
            bytes => Ok(Self(serde_json::from_slice(&bytes?)?)),
        }
    }

    pub(crate) fn record(&mut self, name: String, outcome: Option<Outcome>) -> Result {
        self.0.insert(name, outcome);
        Ok(std::fs::write(scratch("results.json")?, serde_json::to_vec_pretty(&self.0)?)?)
    }

    fn ratio(&self, name: &str) -> Option<f64> {
        self.0.get(name)?.as_ref().map(|outcome| outcome.theirs / outcome.ours)
    }

    /// A line for each of `rows` that has been run, after the mean of the standard batches.
    pub(crate) fn lines(&self, rows: &[Row]) -> Vec<Line> {
        let batches = STANDARD.iter().filter_map(|(name, _)| self.ratio(&format!("batch/{name}")));
        let logs = Vec::from_iter(batches.map(f64::ln));
        let mean = (!logs.is_empty()).then(|| Line {
            name: format!("batch, geometric mean of {}", logs.len()),
            ratio: Some((logs.iter().sum::<f64>() / logs.len() as f64).exp()),
            target: (logs.len() == STANDARD.len()).then_some(30.0),
            outcome: None,
        });
        let line = |row: &Row| {
            let (name, target) = (row.name(), row.target);
            Some(Line {
                outcome: self.0.get(&name)?.clone(),
                ratio: self.ratio(&name),
                name,
                target,
            })
        };
        mean.into_iter().chain(rows.iter().filter_map(line)).collect()
    }
}

const HEADER: [&str; 9] =
    ["Row", "Ours", "Rival", "Its cost", "Ratio", "Target", "Met", "Setup: ours / its", "Notes"];

impl Line {
    pub(crate) fn is_missed(&self) -> bool {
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
        let met = match (self.ratio, self.target) {
            (None, _) => "no result",
            (_, None) => "",
            _ if self.is_missed() => "NO",
            _ => "yes",
        };
        let ratio = self.ratio.map(times).unwrap_or_default();
        let target = self.target.map(|x| format!("{}x", (x * 100.0).round() / 100.0));
        let target = target.unwrap_or_default();
        [self.name.clone(), ours, rival, theirs, ratio, target, met.into(), setup, note]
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

/// Rewrites the chart, and the table between its markers.
pub(crate) fn write_docs(lines: &[Line]) -> Result {
    const PAGE: &str = "docs/performance.md";
    const START: &str = "<!-- table -->\n";
    const END: &str = "<!-- end of table -->";
    let page = std::fs::read_to_string(PAGE)?;
    let missing = || format!("{PAGE} has lost the markers around its table");
    let (before, rest) = page.split_once(START).ok_or_else(missing)?;
    let (_, after) = rest.split_once(END).ok_or_else(missing)?;
    let header = [HEADER, ["---"; 9]].map(|cells| cells.map(String::from));
    let rows = header.into_iter().chain(lines.iter().map(Line::cells));
    let table: String = rows.map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    std::fs::write("docs/performance.svg", chart::svg(lines))?;
    Ok(std::fs::write(PAGE, [before, START, &table, END, after].concat())?)
}
