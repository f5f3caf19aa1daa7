//! `bn strength`.

use std::io::Write;

use bn_toolkit::numbers::NumberFormat;
use bn_toolkit::strength::{MEASURE, arcs};

use crate::args::engine::Limits;
use crate::args::network::NetworkFile;
use crate::failure::Failure;
use crate::output::Output;
use crate::output::bars::bar;
use crate::output::columns::{write_labelled_table, write_rest};
use crate::output::progress::watched;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many arcs the text lists; JSON has all
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,

    #[command(flatten)]
    file: NetworkFile,

    #[command(flatten)]
    limits: Limits,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let model = args.file.read_for_table()?;
    let report = watched(&args.limits.options(), |options| arcs(&model, options))?;
    printer.print(&report, |out, palette| {
        if report.arcs.is_empty() {
            return writeln!(out, "No arc leads to a chance variable.");
        }
        let rows = report.arcs.iter().take(args.top).map(|arc| {
            let [parent, child] =
                [arc.parent, arc.child].map(|v| report.network.name(v).to_owned());
            let number = arc.strength.map_or("-".into(), |own| NumberFormat::USUAL.text(own));
            vec![parent, child, number, bar(arc.strength.unwrap_or(0.0), palette)]
        });
        write_labelled_table(out, palette, &["parent", "child", "strength", ""], 2, rows)?;
        write_rest(out, palette, report.arcs.len(), args.top)?;
        writeln!(out, "\n{MEASURE}")
    })
}
