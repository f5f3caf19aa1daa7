//! `bn compare`.

use std::io::Write;
use std::path::PathBuf;

use bn_toolkit::causal::compare;
use bn_toolkit::io::read_graph;
use bn_toolkit::report::{ComparisonReport, some_names};

use crate::failure::Failure;
use crate::input::GraphReading;
use crate::output::{Output, notes};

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
        (read_graph(&args.estimate, &options)?, read_graph(&args.reference, &options)?);
    let (found, alone) = compare(&estimate, &reference)?;
    let alone =
        [&args.estimate, &args.reference].into_iter().zip(alone).filter(|each| !each.1.is_empty());
    notes(alone.map(|(path, names)| format!("only in {}: {}", path.display(), some_names(&names))));
    printer.print(&ComparisonReport::from(&found), |out, palette| {
        let (strong, edges) = (palette.strong, found.adjacencies);
        writeln!(
            out,
            "Structural Hamming distance {strong}{}{strong:#}: {} extra, {} missing, {} oriented differently\n",
            found.shd(), edges.extra(), edges.missing(), found.misoriented,
        )?;
        writeln!(out, "{strong}             precision  recall{strong:#}")?;
        [("adjacencies", edges), ("arrows", found.arrows)].iter().try_for_each(|(what, overlap)| {
            let [precision, recall] = [overlap.precision(), overlap.recall()]
                .map(|share| share.map_or("-".into(), |share| format!("{share:.4}")));
            writeln!(out, "{what:<13}{precision:>9}{recall:>8}")
        })
    })
}
