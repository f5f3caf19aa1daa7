//! `bn complete`.

use std::io::{self, Write};

use bn_toolkit::report::{CompletionReport, counted};
use bn_toolkit::structure::{complete, complete_best_effort};

use crate::args::graph::{GraphFile, KnowledgeFile};
use crate::failure::Failure;
use crate::output::graph::GraphOutput;
use crate::output::notes;
use crate::output::style::Palette;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Give the rule and the edges that forced each new arrow
    #[arg(long)]
    explain: bool,

    /// If no DAG fits, orient what is safe and list the conflicts
    #[arg(long)]
    best_effort: bool,

    #[command(flatten)]
    known: KnowledgeFile,

    #[command(flatten)]
    file: GraphFile,

    #[command(flatten)]
    output: GraphOutput,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer(Some(&args.file))?;
    let graph = args.file.read()?;
    let (effort, mut completion);
    let mut report = if args.best_effort && args.known.knowledge.is_none() {
        effort = complete_best_effort(&graph);
        CompletionReport::from(&effort)
    } else {
        completion = complete(&graph).map_err(|conflict| {
            let help = match args.known.knowledge {
                Some(_) => "change one of these edges; knowledge needs a graph that some DAG fits",
                None => "change one of these edges, or pass --best-effort to orient the rest",
            };
            args.file.unfit(&conflict).with_help(help)
        })?;
        completion = args.known.narrow(completion, &args.file.reading.options())?;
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
        notes([format!("no DAG fits; oriented around {}", counted(count as u64, "conflict"))]);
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
