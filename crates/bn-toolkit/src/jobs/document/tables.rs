//! The tables of a report, with the author's labels in place of names.

use bn_draw::{Cell, Part, Row, Table};
use bn_net::{Evidence, Model};
use bn_pearl::{Influences, Marginal};

use crate::numbers::NumberFormat;
use crate::scenarios::ScenarioReport;
use crate::show::NodeTable;
use crate::strength::StrengthReport;
use crate::text::shown;

fn texts<const N: usize>(texts: [&str; N]) -> Vec<String> {
    texts.map(String::from).into()
}

/// A row that is a group by itself.
fn alone(labels: Vec<String>, cells: Vec<Cell>) -> Vec<Row> {
    vec![Row { labels, cells }]
}

/// What is known of a variable, such as `yes` or `forced to on`.
fn known(model: &Model, evidence: &Evidence, variable: usize) -> Vec<String> {
    if evidence.is_known(variable) {
        let manner = if evidence.is_intervened(variable) { "forced to " } else { "" };
        return vec![format!("{manner}{}", model.finding(evidence, variable).unwrap_or_default())];
    }
    let mut facts = Vec::new();
    for (_, weights) in evidence.likelihoods().filter(|&(v, _)| v == variable) {
        let states = model.states(variable).iter().zip(weights);
        facts.push(if weights.iter().all(|&weight| weight == 0.0 || weight == 1.0) {
            let allowed = states.filter(|&(_, &weight)| weight > 0.0).map(|(state, _)| state);
            Vec::from_iter(allowed).join(" or ")
        } else {
            let weighted = states.map(|(state, weight)| format!("{state} {weight}"));
            format!("likelihood {}", Vec::from_iter(weighted).join(" : "))
        });
    }
    facts
}

/// Each variable that has a finding, with it.
fn all_known(model: &Model, evidence: &Evidence) -> impl Iterator<Item = [String; 2]> {
    let facts = (0..model.len()).map(|v| (shown(model, v), known(model, evidence, v)));
    facts
        .filter(|(_, facts)| !facts.is_empty())
        .map(|(name, facts)| [name.into(), facts.join("; ")])
}

pub(super) fn findings(model: &Model, evidence: &Evidence) -> Part {
    let groups = all_known(model, evidence).map(|fact| alone(fact.into(), Vec::new())).collect();
    Part::Table(Table { labels: texts(["Variable", "Finding"]), groups, ..Table::default() })
}

/// What each scenario assumes.
pub(super) fn definitions(model: &Model, report: &ScenarioReport) -> Part {
    let mut groups = Vec::new();
    for scenario in report.outcomes.iter().map(|outcome| &outcome.scenario) {
        let facts =
            Vec::from_iter(all_known(model, &scenario.evidence).map(|fact| fact.join(": ")));
        let facts = if facts.is_empty() { "no findings".into() } else { facts.join("; ") };
        groups.push(alone(vec![scenario.name.clone(), facts], Vec::new()));
    }
    Part::Table(Table { labels: texts(["Scenario", "Assumes"]), groups, ..Table::default() })
}

pub(super) fn outcomes(model: &Model, report: &ScenarioReport) -> Part {
    let mut groups = Vec::new();
    for lines in report.lines().chunk_by(|a, b| a.variable == b.variable) {
        let mut name = lines[0].variable.map_or("Utility", |v| shown(model, v)).to_owned();
        let mut rows = Vec::new();
        for line in lines {
            let cell = |(text, &value): (&String, &f64)| Cell {
                text: text.clone(),
                bar: line.is_probability.then_some(value),
            };
            let cells = line.texts.iter().zip(&line.values).map(cell).collect();
            rows.push(Row { labels: vec![std::mem::take(&mut name), line.name.clone()], cells });
        }
        groups.push(rows);
    }
    let columns = match &report.outcomes[..] {
        [_] => texts(["Value"]),
        several => several.iter().map(|outcome| outcome.scenario.name.clone()).collect(),
    };
    Part::Table(Table { labels: texts(["Variable", "State"]), columns, groups, ..Table::default() })
}

/// The target's posterior without each finding.
pub(super) fn influences(
    model: &Model,
    evidence: &Evidence,
    target: usize,
    found: &Influences,
) -> Part {
    let mut posteriors = vec![("With all the findings".to_owned(), Some(&found.posterior))];
    for finding in &found.findings {
        let facts = known(model, evidence, finding.variable).join("; ");
        posteriors.push((
            format!("Without {}: {facts}", shown(model, finding.variable)),
            finding.without.as_ref(),
        ));
    }
    let numbers = |marginal: Option<&Marginal>| match marginal {
        Some(Marginal::Discrete(numbers) | Marginal::Gaussian { mean: numbers, .. }) => {
            numbers.clone()
        }
        None => Vec::new(),
    };
    let format = NumberFormat::of(posteriors.iter().flat_map(|&(_, marginal)| numbers(marginal)));
    let cell = |value: f64| Cell {
        text: format.text(value),
        bar: model.is_discrete(target).then_some(value),
    };
    let row =
        |(label, marginal)| alone(vec![label], numbers(marginal).into_iter().map(cell).collect());
    let means = model.component_names(target).map(|name| format!("mean of {name}"));
    Part::Table(Table {
        labels: texts([shown(model, target)]),
        columns: model.states(target).iter().map(String::from).chain(means).collect(),
        groups: posteriors.into_iter().map(row).collect(),
        ..Table::default()
    })
}

pub(super) fn arcs(report: &StrengthReport, top: usize) -> Part {
    let mut groups = Vec::new();
    for arc in report.arcs.iter().take(top) {
        let text = arc.strength.map_or("-".into(), |strength| NumberFormat::USUAL.text(strength));
        let ends = [arc.parent, arc.child].map(|v| shown(&report.network, v));
        groups.push(alone(texts(ends), vec![Cell { text, bar: arc.strength }]));
    }
    let mut caption = String::new();
    if groups.len() < report.arcs.len() {
        caption = format!("The first {} of {}", groups.len(), report.arcs.len());
    }
    let labels = texts(["Parent", "Child"]);
    Part::Table(Table { caption, labels, columns: texts(["Strength"]), groups, ..Table::default() })
}

pub(super) fn node(model: &Model, node: &NodeTable, most_rows: usize) -> Part {
    let table = &node.table;
    let formats = node.formats();
    let mut groups = Vec::new();
    for (row, values) in table.rows().enumerate().take(most_rows) {
        let cells = values.iter().zip(&formats).map(|(&value, format)| format.text(value).into());
        groups
            .push(alone(table.given(row).into_iter().map(String::from).collect(), cells.collect()));
    }
    let mut notes = Vec::from_iter(node.label.clone());
    if groups.len() < table.rows().len() {
        notes.push(format!("the first {} of {} rows", groups.len(), table.rows().len()));
    }
    let label =
        |name: &str| model.names().index_of(name).map_or(name, |v| shown(model, v)).to_owned();
    Part::Table(Table {
        caption: node.heading(),
        note: notes.join("; "),
        labels: table.keys.iter().map(|key| label(&key.name)).collect(),
        columns: table.columns.clone(),
        groups,
    })
}
