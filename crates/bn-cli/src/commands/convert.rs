//! `bn convert`.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use bn_toolkit::io::{GraphFormat, Source, is_network, parse_graph, parse_network, write_network};

use crate::failure::Failure;
use crate::graph_output::GraphWriting;
use crate::input::GraphReading;
use crate::output::notes;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A network or graph file, gzipped or not
    input: PathBuf,

    /// The file to write: .bif, .xml, .net, .xdsl, .uai or .json for a network, or a graph format
    output: PathBuf,

    #[command(flatten)]
    reading: GraphReading,

    #[command(flatten)]
    writing: GraphWriting,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let options = args.reading.options();
    let source = Source::open(&args.input, &options)?;
    let has_tables = is_network(&source);
    if has_tables && GraphFormat::of_path(&args.output).is_none() && args.writing.to.is_none() {
        let network = parse_network(&source, &options)?;
        keep_original(&args.input, &args.output)?;
        notes(write_network(&args.output, &network)?);
    } else {
        let printer = args.writing.printer(Some(&args.output), false, options.matrix)?;
        let graph = parse_graph(&source, &options)?;
        keep_original(&args.input, &args.output)?;
        printer.print(&graph)?;
        notes(has_tables.then_some("dropped everything but the graph"));
    }
    Ok(())
}

/// Comments and other tools' attributes are not read, so overwriting the input would lose them.
pub(super) fn keep_original(input: &Path, output: &Path) -> Result<(), Failure> {
    if output
        .canonicalize()
        .is_ok_and(|output| input.canonicalize().is_ok_and(|input| input == output))
    {
        let failed =
            |error| io::Error::other(format!("cannot keep a copy of {}: {error}", input.display()));
        notes([format!(
            "the original is kept as {}",
            copy_aside(input).map_err(failed)?.display()
        )]);
    }
    Ok(())
}

fn copy_aside(path: &Path) -> io::Result<PathBuf> {
    let mut name = path.to_owned();
    loop {
        name.as_mut_os_string().push(".orig");
        match File::create_new(&name) {
            // It takes the original's permissions too.
            Ok(_) => return std::fs::copy(path, &name).map(|_| name),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error),
        }
    }
}
