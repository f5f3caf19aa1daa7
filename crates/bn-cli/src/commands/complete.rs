//! `bn complete`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bn_toolkit::io::{ReadOptions, read_graph, read_knowledge};
use bn_toolkit::report::{CompletionReport, some_names};
use bn_toolkit::structure::{Completion, complete, complete_best_effort};

use crate::failure::Failure;
use crate::graph_output::GraphWriting;
use crate::input::GraphReading;
use crate::output::Output;
use crate::style::Palette;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file with one edge on each line, `a -> b` or `a -- b`; or DOT, dagitty, Tetrad text, a
    /// from,to list, a matrix or a network
    graph: PathBuf,

    /// A Tetrad knowledge file: tiers, and forbidden and required edges
    #[arg(long, value_name = "FILE")]
    knowledge: Option<PathBuf>,

    /// Give the rule and the edges that forced each new arrow
    #[arg(long)]
    explain: bool,

    /// If no DAG fits, orient what is safe and list the conflicts
    #[arg(long)]
    best_effort: bool,

    #[command(flatten)]
    reading: GraphReading,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    writing: GraphWriting,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let options = args.reading.options();
    let Output { json, output } = &args.output;
    let printer = args.writing.printer(output.as_deref(), *json, options.matrix)?;
    let graph = read_graph(&args.graph, &options)?;
    let (effort, mut completion);
    let mut report = if args.best_effort && args.knowledge.is_none() {
        effort = complete_best_effort(&graph);
        CompletionReport::from(&effort)
    } else {
        completion = complete(&graph).map_err(|conflict| {
            let help = match args.knowledge {
                Some(_) => "change one of these edges; knowledge needs a graph that some DAG fits",
                None => "change one of these edges, or pass --best-effort to orient the rest",
            };
            Failure::new(format!("no DAG fits {}: {conflict}", args.graph.display()))
                .with_help(help)
        })?;
        if let Some(path) = &args.knowledge {
            completion = apply_knowledge(&completion, path, &options)?;
        }
        let conflicts = args.best_effort.then_some(&[][..]);
        CompletionReport { conflicts, ..CompletionReport::from(&completion) }
    };
    if !args.explain && !args.best_effort {
        return printer.print(report.graph);
    }
    report.steps = report.steps.filter(|_| args.explain);
    printer
        .print_with(report.graph, &report, |out, palette| write_comments(out, &report, palette))?;
    if let Some(count @ 1..) = report.conflicts.map(<[_]>::len) {
        let plural = if count == 1 { "" } else { "s" };
        let _ =
            writeln!(io::stderr(), "note: no DAG fits; oriented around {count} conflict{plural}");
    }
    Ok(())
}

fn apply_knowledge(
    done: &Completion,
    path: &Path,
    options: &ReadOptions,
) -> Result<Completion, Failure> {
    let knowledge = read_knowledge(path, options)?;
    let refusal = |conflict| {
        Failure::new(format!("the knowledge in {} cannot hold: {conflict}", path.display()))
            .with_help("change or remove one of these statements")
    };
    let constraints = knowledge.resolve(done.graph().names()).map_err(refusal)?;
    if !constraints.unmatched().is_empty() {
        let names = some_names(constraints.unmatched());
        let _ = writeln!(io::stderr(), "note: in the knowledge but not in the graph: {names}");
    }
    done.with_knowledge(&knowledge).map_err(refusal)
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
