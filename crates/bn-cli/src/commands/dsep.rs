//! `bn dsep`.

use std::io::Write;

use bn_toolkit::causal::open_path;
use bn_toolkit::report::{SeparationReport, some_names};
use bn_toolkit::structure::display_path;

use crate::failure::Failure;
use crate::graph_input::GraphFile;
use crate::output::Output;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    file: GraphFile,

    /// A node
    #[arg(help_heading = None)]
    x: String,

    /// Another node
    #[arg(help_heading = None)]
    y: String,

    /// A node to condition on; repeat it for more
    #[arg(long, value_name = "Z", help_heading = None)]
    given: Vec<String>,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let Args { x, y, given, .. } = args;
    let (printer, class) = (args.output.printer()?, args.file.class()?);
    let (graph, path) = (class.graph(), open_path(&class, x, y, given)?);
    printer.print(&SeparationReport::new(graph.names(), path.as_deref()), |out, palette| {
        let (strong, verdict) =
            (palette.strong, if path.is_some() { "not d-separated" } else { "d-separated" });
        let given = if given.is_empty() { "nothing".into() } else { some_names(given) };
        writeln!(out, "`{x}` and `{y}` are {strong}{verdict}{strong:#} given {given}.")?;
        path.iter().try_for_each(|path| writeln!(out, "Open path: {}", display_path(graph, path)))
    })
}
