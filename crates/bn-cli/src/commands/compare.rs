//! `bn compare`.

use std::io::{self, Write};
use std::path::PathBuf;

use bn_toolkit::ancestral::compare;
use bn_toolkit::io::read_any_graph;
use bn_toolkit::report::{DistanceReport, some_names};

use crate::args::network::GraphReading;
use crate::failure::Failure;
use crate::output::style::Palette;
use crate::output::{Out, Output, notes};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The graph or network to judge
    estimate: PathBuf,

    /// The graph or network taken as true
    reference: PathBuf,

    #[command(flatten)]
    reading: GraphReading,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let (printer, options) = (args.output.printer()?, args.reading.options());
    let (estimate, reference) =
        (read_any_graph(&args.estimate, &options)?, read_any_graph(&args.reference, &options)?);
    let report = compare(&estimate, &reference)?;
    for (path, alone) in
        [(&args.estimate, &report.only_in_estimate), (&args.reference, &report.only_in_reference)]
    {
        if !alone.is_empty() {
            notes([format!("only in {}: {}", path.display(), some_names(alone))]);
        }
    }
    printer.print(&report, |out, palette| {
        write_distance(out, "Structural Hamming distance", &report.classes, palette)?;
        if report.as_drawn != report.classes {
            writeln!(out, "\nThat is between their equivalence classes.")?;
            write_distance(out, "As drawn, the distance is", &report.as_drawn, palette)?;
        }
        Ok(())
    })
}

fn write_distance(
    out: &mut Out,
    title: &str,
    distance: &DistanceReport,
    palette: Palette,
) -> io::Result<()> {
    let strong = palette.strong;
    let DistanceReport { shd, extra, missing, misoriented, adjacencies, arrows, bidirected } =
        distance;
    writeln!(
        out,
        "{title} {strong}{shd}{strong:#}: {extra} extra, {missing} missing, \
        {misoriented} oriented differently\n"
    )?;
    writeln!(out, "{strong}             precision  recall{strong:#}")?;
    let mut rows = vec![("adjacencies", adjacencies), ("arrows", arrows)];
    rows.extend(bidirected.as_ref().map(|accuracy| ("bidirected", accuracy)));
    for (what, accuracy) in rows {
        let [precision, recall] = [accuracy.precision, accuracy.recall]
            .map(|share| share.map_or("-".into(), |share| format!("{share:.4}")));
        writeln!(out, "{what:<13}{precision:>9}{recall:>8}")?;
    }
    Ok(())
}
