//! `bn dsep`.

use std::io::Write;

use bn_toolkit::graph::Names;
use bn_toolkit::report::some_names;
use bn_toolkit::separation::dsep;

use crate::args::graph::GraphFile;
use crate::failure::Failure;
use crate::output::Output;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    file: GraphFile,

    /// A node, or several with commas between
    #[arg(help_heading = None)]
    x: String,

    /// Another node, or several
    #[arg(help_heading = None)]
    y: String,

    /// A node to condition on; repeat it for more
    #[arg(long, value_name = "Z", help_heading = None)]
    given: Vec<String>,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let graph = args.file.read_any()?;
    let xs = listed(&args.x, graph.names());
    let ys = listed(&args.y, graph.names());
    let mut given = Vec::from_iter(args.given.iter().flat_map(|text| listed(text, graph.names())));
    let answer = dsep(&graph, &xs, &ys, &given).map_err(|error| args.file.failure(error))?;
    let selected = &answer.selected;
    given.retain(|name| !selected.contains(&name.as_str()));
    let condition = match (given.is_empty(), selected.is_empty()) {
        (true, true) => "nothing".into(),
        (false, true) => some_names(&given),
        (true, false) => format!("the selected {}", some_names(selected)),
        (false, false) => {
            format!("{} and the selected {}", some_names(&given), some_names(selected))
        }
    };
    printer.print(&answer, |out, palette| {
        let strong = palette.strong;
        let verdict = if answer.report.separated { "d-separated" } else { "not d-separated" };
        let [x, y] = [&xs, &ys].map(|side| match &side[..] {
            [name] => format!("`{name}`"),
            names => format!("{{{}}}", some_names(names)),
        });
        writeln!(out, "{x} and {y} are {strong}{verdict}{strong:#} given {condition}.")?;
        answer.path_text().iter().try_for_each(|path| writeln!(out, "Open path: {path}"))
    })
}

/// The names between commas, unless the whole `text` is a node's name.
fn listed(text: &str, names: &Names) -> Vec<String> {
    if names.index_of(text).is_some() {
        return vec![text.to_owned()];
    }
    text.split(',').map(|name| name.trim().to_owned()).collect()
}
