//! `bn extend`.

use std::io::Write;
use std::num::NonZeroUsize;

use bn_toolkit::causal::{MOST_LISTED, all_dags};
use bn_toolkit::io::write_graph;
use bn_toolkit::report::DagsReport;
use bn_toolkit::structure::Dag;

use crate::args::graph::{GraphFile, KnowledgeFile};
use crate::failure::Failure;
use crate::output::Printer;
use crate::output::graph::GraphOutput;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// List every DAG, if there are at most 10,000,000
    #[arg(long, conflicts_with_all = ["random", "to"])]
    all: bool,

    /// Draw N DAGs, independently and uniformly
    #[arg(long, value_name = "N", conflicts_with = "to")]
    random: Option<NonZeroUsize>,

    /// The same seed gives the same DAGs
    #[arg(long, default_value_t = 0, requires = "random")]
    seed: u64,

    #[command(flatten)]
    known: KnowledgeFile,

    #[command(flatten)]
    file: GraphFile,

    #[command(flatten)]
    output: GraphOutput,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let class = || args.known.narrow(args.file.class()?, &args.file.reading.options());
    if !args.all && args.random.is_none() {
        let printer = args.output.printer(Some(&args.file))?;
        return printer.print(class()?.dag().as_pdag());
    }
    let (printer, class) = (args.output.plain.printer()?, class()?);
    if let Some(count) = args.random {
        return print(&printer, class.sampler()?.draws(args.seed).take(count.get()));
    }
    print(&printer, all_dags(&class, MOST_LISTED)?)
}

fn print(printer: &Printer, dags: impl Iterator<Item = Dag> + Clone) -> Result<(), Failure> {
    printer.print(&DagsReport { dags: dags.clone() }, |out, palette| {
        let accent = palette.accent;
        dags.zip(1u64..).try_for_each(|(dag, number)| {
            let gap = if number == 1 { "" } else { "\n" };
            writeln!(out, "{gap}{accent}# DAG {number}{accent:#}")?;
            write_graph(dag.as_pdag(), out)
        })
    })
}
