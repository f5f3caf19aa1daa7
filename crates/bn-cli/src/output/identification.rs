//! Whether and how an effect can be identified, as text.

use std::io::{self, Write};

use bn_toolkit::report::{IdentificationReport, InstrumentReport};

use crate::output::Out;
use crate::output::style::Palette;

pub(crate) fn write_identification(
    out: &mut Out,
    report: &IdentificationReport,
    palette: Palette,
) -> io::Result<()> {
    let Palette { strong, alarm, .. } = palette;
    let treatments = report.treatments.join(", ");
    let outcomes = report.outcomes.join(", ");
    write!(out, "The effect of {treatments} on {outcomes} is ")?;
    if let Some(formula) = &report.formula {
        writeln!(out, "{strong}identifiable{strong:#}{}.", how(report))?;
        writeln!(out, "  {formula}")?;
    }
    if let Some(reason) = &report.reason {
        // Only a hedge proves that no method can do it.
        let verdict = if report.hedge.is_some() { "not identifiable" } else { "not identified" };
        writeln!(out, "{alarm}{verdict}{alarm:#}: {reason}.")?;
    }
    if !report.deciding_edges.is_empty() {
        writeln!(out, "The edges that decide it: {}.", report.deciding_edges.join(", "))?;
    }
    if !report.instruments.is_empty() {
        let instruments = Vec::from_iter(report.instruments.iter().map(describe)).join(", ");
        writeln!(out, "If effects are linear, an instrument identifies it: {instruments}.")?;
    }
    Ok(())
}

fn how(report: &IdentificationReport) -> String {
    match (&report.adjustment_set, &report.mediators, report.method) {
        (Some(set), ..) if set.is_empty() => " with no adjustment".into(),
        (Some(set), ..) => format!(" by adjusting for {{{}}}", set.join(", ")),
        (_, Some(mediators), _) => format!(" by the front door {{{}}}", mediators.join(", ")),
        (.., Some("no effect")) => ": there is none, since no causal path leads there".into(),
        _ => " by the ID algorithm".into(),
    }
}

fn describe(InstrumentReport { instrument, given }: &InstrumentReport) -> String {
    if given.is_empty() {
        (*instrument).to_owned()
    } else {
        format!("{instrument} given {{{}}}", given.join(", "))
    }
}
