//! `bn info` on a network.

use bn_toolkit::Model;
use bn_toolkit::report::NetworkReport;
use bytesize::ByteSize;

use crate::failure::Failure;
use crate::output::Printer;
use crate::output::columns::write_pairs;

pub(super) fn print(printer: &Printer, network: &Model) -> Result<(), Failure> {
    let report = NetworkReport::new(network)?;
    printer.print(&report, |out, palette| {
        let memory = match report.memory {
            bytes if bytes < u64::MAX as f64 => ByteSize(bytes as u64).to_string(),
            bytes => format!("{bytes:.1e} B"),
        };
        let kinds = report.kinds.iter().map(|(kind, count)| format!("{count} {kind}"));
        let mut rows = vec![("variables", report.nodes.len().to_string())];
        if let (Some(factors), Some(max_scope)) = (report.factors, report.max_scope) {
            rows.extend([
                ("kind", "Markov network".to_owned()),
                ("factors", factors.to_string()),
                ("edges", report.undirected.len().to_string()),
                ("weights", report.parameters.to_string()),
                ("most states", report.max_states.to_string()),
                ("largest scope", max_scope.to_string()),
            ]);
        } else {
            rows.extend(choices_and_time(&report));
            rows.extend([
                ("kinds of node", Vec::from_iter(kinds).join(", ")),
                ("edges", report.directed.len().to_string()),
                ("free parameters", report.parameters.to_string()),
                ("most states", report.max_states.to_string()),
                ("most parents", report.max_parents.to_string()),
            ]);
        }
        // The work on the other kinds depends on the strategy, or on the number of slices.
        if matches!(network, Model::Bayesian(_) | Model::Markov(_)) {
            rows.push(("engine", report.engine.clone()));
            rows.push(("memory", format!("{memory}, for every marginal without findings")));
        }
        write_pairs(out, palette, rows.iter().map(|(name, value)| (*name, value.as_str())))
    })
}

/// The rows that only an influence diagram or a dynamic network has.
fn choices_and_time(report: &NetworkReport) -> Vec<(&'static str, String)> {
    let mut rows = Vec::new();
    if let Some(temporal) = &report.temporal {
        rows.push(("kind", "dynamic network".to_owned()));
        rows.push(("slices", report.slices.map_or("not given".into(), |count| count.to_string())));
        if report.first_step == Some(1) {
            rows.push(("first step", "slice 1; slice 0 is what came before".to_owned()));
        }
        rows.push(("temporal edges", temporal.len().to_string()));
    } else if !report.decisions.is_empty() || !report.utilities.is_empty() {
        rows.push(("kind", "influence diagram".to_owned()));
    }
    for (heading, names) in [("decisions", &report.decisions), ("utilities", &report.utilities)] {
        if !names.is_empty() {
            rows.push((heading, abridged(names)));
        }
    }
    rows
}

fn abridged(names: &[String]) -> String {
    const MOST_NAMED: usize = 8;
    if names.len() <= MOST_NAMED {
        return names.join(", ");
    }
    format!("{} and {} more", names[..MOST_NAMED].join(", "), names.len() - MOST_NAMED)
}
