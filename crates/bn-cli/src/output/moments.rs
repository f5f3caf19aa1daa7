//! Gaussian posteriors as aligned rows.

use std::io::{self, Write};

use bn_toolkit::Variables;
use bn_toolkit::report::QueryReport;

use crate::output::Out;
use crate::output::columns::{Cell, cell_texts, write_pairs, write_table};
use crate::output::style::Palette;

/// Writes each number's mean and standard deviation, and then any joint covariance matrix. Those two
/// do not describe a mixture, so it gets its quantiles even if they are not wanted of the rest.
pub(crate) fn write_moments(
    out: &mut Out,
    palette: Palette,
    network: &Variables,
    report: &QueryReport,
    wants_quantiles: bool,
) -> io::Result<()> {
    let mut rows = Vec::new();
    for (variable, mean, covariance) in report.moments() {
        let mixture = report.beliefs().mixture(variable);
        let components = mixture.as_ref().map_or(1, |mixture| mixture.components.len());
        let quantiles = match &mixture {
            Some(mixture) if wants_quantiles || components > 1 => report.quantiles(mixture),
            _ => Vec::new(),
        };
        for (i, name) in network.component_names(variable).enumerate() {
            let deviation = covariance[i * mean.len() + i].sqrt();
            let mut cells = vec!["mean".into(), mean[i].into(), "sd".into(), deviation.into()];
            for quantile in &quantiles {
                cells.extend([percent(quantile.probability).into(), quantile.value[i].into()]);
            }
            if components > 1 {
                cells.push(format!("mixture of {components}").into());
            }
            rows.push((name, cells));
        }
    }
    if !rows.is_empty() && report.marginals().next().is_some() {
        writeln!(out)?;
    }
    write_rows(out, palette, &rows)?;
    if let Some(covariance) = report.beliefs().joint_covariance().filter(|_| rows.len() > 1) {
        let matrix = covariance.chunks(rows.len());
        rows.iter_mut()
            .zip(matrix)
            .for_each(|(row, entries)| row.1 = entries.iter().copied().map(Cell::Number).collect());
        writeln!(out, "\nCovariance")?;
        write_rows(out, palette, &rows)?;
    }
    Ok(())
}

/// Writes a table for each Gaussian variable, with a row for each component of its mixture.
pub(crate) fn write_components(
    out: &mut Out,
    palette: Palette,
    network: &Variables,
    report: &QueryReport,
) -> io::Result<()> {
    for (variable, ..) in report.moments() {
        let Some(mixture) = report.beliefs().mixture(variable) else { continue };
        let mut header = vec![format!("{} given", network.name(variable)), "weight".to_owned()];
        for name in network.component_names(variable) {
            header.extend([format!("mean({name})"), format!("sd({name})")]);
        }
        let rows = mixture.components.iter().map(|component| {
            let mut states = Vec::new();
            for (&parent, &state) in mixture.parents.iter().zip(&component.states) {
                states.push(format!("{}={}", network.name(parent), &network.states(parent)[state]));
            }
            let given = if states.is_empty() { "the findings".into() } else { states.join(", ") };
            let mut cells = vec![Cell::Text(given), component.weight.into()];
            let variances = component.covariance.iter().step_by(component.mean.len() + 1);
            for (&mean, variance) in component.mean.iter().zip(variances) {
                cells.extend([mean, variance.sqrt()].map(Cell::Number));
            }
            cells
        });
        writeln!(out)?;
        write_table(out, palette, &Vec::from_iter(header.iter().map(String::as_str)), rows)?;
    }
    Ok(())
}

/// Ten decimals hide the rounding error of the product.
fn percent(probability: f64) -> String {
    let digits = format!("{:.10}", 100.0 * probability);
    format!("{}%", digits.trim_end_matches('0').trim_end_matches('.'))
}

fn write_rows(out: &mut Out, palette: Palette, rows: &[(String, Vec<Cell>)]) -> io::Result<()> {
    let texts = cell_texts(rows.iter().map(|(_, cells)| cells.clone()).collect());
    let mut widths = Vec::new();
    for cells in &texts {
        widths.resize(widths.len().max(cells.len()), 0);
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = cell.len().max(*width);
        }
    }
    let lines = Vec::from_iter(texts.iter().map(|cells| {
        Vec::from_iter(cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:>width$}")))
            .join("  ")
    }));
    write_pairs(out, palette, rows.iter().zip(&lines).map(|(row, line)| (&row.0[..], &line[..])))
}
