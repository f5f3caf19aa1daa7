//! Gaussian posteriors as aligned rows.

use std::io::{self, Write};

use bn_toolkit::Network;
use bn_toolkit::report::{QueryReport, component_names};

use crate::bars::write_pairs;
use crate::output::Out;
use crate::style::Palette;

/// Writes each component's mean and standard deviation, and then any joint covariance matrix.
pub(crate) fn write_moments(
    out: &mut Out,
    palette: Palette,
    network: &Network,
    report: &QueryReport,
) -> io::Result<()> {
    let mut rows = Vec::new();
    for (v, mean, covariance) in report.moments() {
        let variances = covariance.iter().step_by(mean.len() + 1);
        for ((name, &mean), variance) in component_names(network, v).zip(mean).zip(variances) {
            rows.push((
                name,
                vec!["mean".into(), number(mean), "sd".into(), number(variance.sqrt())],
            ));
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
            .for_each(|(row, entries)| row.1 = entries.iter().copied().map(number).collect());
        writeln!(out, "\nCovariance")?;
        write_rows(out, palette, &rows)?;
    }
    Ok(())
}

fn write_rows(out: &mut Out, palette: Palette, rows: &[(String, Vec<String>)]) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| row.1[column].len()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..rows.first().map_or(0, |row| row.1.len())).map(width));
    let lines = Vec::from_iter(rows.iter().map(|(_, cells)| {
        Vec::from_iter(cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:>width$}")))
            .join("  ")
    }));
    write_pairs(out, palette, rows.iter().zip(&lines).map(|(row, line)| (&row.0[..], &line[..])))
}

/// Four decimals, or an exponent where they would hide the number.
pub(crate) fn number(x: f64) -> String {
    if x == 0.0 || (1e-2..1e12).contains(&x.abs()) { format!("{x:.4}") } else { format!("{x:.3e}") }
}
