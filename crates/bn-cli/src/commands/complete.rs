//! `bn complete`.

use std::io::{self, Write};
use std::path::PathBuf;

use bn_toolkit::io::{MatrixConvention, read_graph, write_graph, write_matrix};
use bn_toolkit::report::CompletionReport;
use bn_toolkit::structure::{complete, complete_best_effort};

use crate::failure::Failure;
use crate::input::GraphReading;
use crate::output::Output;
use crate::style::Palette;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file with one edge on each line, `a -> b` or `a -- b`; or a network, or a matrix
    graph: PathBuf,

    /// Give the rule and the edges that forced each new arrow
    #[arg(long)]
    explain: bool,

    /// If no DAG fits, orient what is safe and list the conflicts
    #[arg(long)]
    best_effort: bool,

    /// Write the result as a matrix in CSV, for which -o takes a .csv file: bnt
    #[arg(long, value_name = "CONVENTION", conflicts_with = "json")]
    to_matrix: Option<MatrixConvention>,

    #[command(flatten)]
    reading: GraphReading,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let options = args.reading.options();
    let matrix = args.to_matrix.or(options.matrix.filter(|_| args.output.is_csv()));
    let printer = match matrix {
        Some(_) => args.output.csv_printer()?,
        None if args.output.is_csv() => {
            return Err(Failure::usage(
                "a .csv file needs a convention; add --to-matrix bnt".into(),
            ));
        }
        None => args.output.printer()?,
    };
    let graph = read_graph(&args.graph, &options)?;
    let (effort, completion);
    let mut report = if args.best_effort {
        effort = complete_best_effort(&graph);
        CompletionReport::from(&effort)
    } else {
        completion = complete(&graph).map_err(|conflict| {
            Failure::new(format!("no DAG fits {}: {conflict}", args.graph.display()))
                .with_help("change one of these edges, or pass --best-effort to orient the rest")
        })?;
        CompletionReport::from(&completion)
    };
    report.steps = report.steps.filter(|_| args.explain);
    printer.print(&report, |out, palette| match matrix {
        Some(convention) => write_matrix(report.graph, convention, out),
        None => write_graph(report.graph, out).and_then(|()| write_comments(out, &report, palette)),
    })?;

    // The result is out, so a closed standard error loses only notes.
    let mut notes = io::BufWriter::new(io::stderr().lock());
    if matrix.is_some() {
        let _ = write_comments(&mut notes, &report, Palette::default());
    }
    if let Some(count @ 1..) = report.conflicts.map(<[_]>::len) {
        let plural = if count == 1 { "" } else { "s" };
        let _ = writeln!(notes, "note: no DAG fits; oriented around {count} conflict{plural}");
    }
    Ok(())
}

/// Reasons and conflicts are comments, so that the output is still a graph file.
fn write_comments(
    out: &mut impl Write,
    report: &CompletionReport,
    palette: Palette,
) -> io::Result<()> {
    let Palette { accent, alarm, .. } = palette;
    if let Some(steps) = report.steps {
        writeln!(out)?;
        if steps.is_empty() {
            writeln!(out, "{accent}# No edge was oriented.{accent:#}")?;
        }
        for step in steps {
            writeln!(out, "{accent}# {}{accent:#}", step.display(report.graph.names()))?;
        }
    }
    for conflict in report.conflicts.unwrap_or_default() {
        let lines = conflict.to_string().replace('\n', "\n# ");
        writeln!(out, "\n{alarm}# Conflict: {lines}{alarm:#}")?;
    }
    Ok(())
}
