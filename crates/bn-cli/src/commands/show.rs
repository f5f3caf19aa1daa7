//! `bn show`.

use std::io::{self, Write};

use bn_toolkit::show::{self, NodeTable};

use crate::args::network::NetworkFile;
use crate::failure::Failure;
use crate::output::columns::write_labelled_table;
use crate::output::style::Palette;
use crate::output::{Out, Output};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    file: NetworkFile,

    /// The variables or utilities to show [default: all]
    #[arg(index = 2, value_name = "VAR")]
    nodes: Vec<String>,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let report = show::tables(args.file.read_for_table()?, &args.nodes)?;
    printer.print(&report, |out, palette| {
        for (at, node) in report.tables.iter().enumerate() {
            if at > 0 {
                writeln!(out)?;
            }
            write_node(out, palette, node)?;
        }
        Ok(())
    })
}

fn write_node(out: &mut Out, palette: Palette, node: &NodeTable) -> io::Result<()> {
    let Palette { strong, faint, .. } = palette;
    write!(out, "{strong}{}{strong:#}", node.heading())?;
    if let Some(label) = &node.label {
        write!(out, "  {faint}{}{faint:#}", crate::failure::printable(label))?;
    }
    writeln!(out)?;
    let table = &node.table;
    if table.values.is_empty() {
        return writeln!(out, "Options: {}", table.columns.join(", "));
    }
    let keys = table.keys.iter().map(|key| &key.name);
    let header = Vec::from_iter(keys.chain(&table.columns).map(String::as_str));
    let formats = node.formats();
    let rows = table.rows().enumerate().map(|(row, values)| {
        let mut cells = Vec::from_iter(table.given(row).into_iter().map(str::to_owned));
        cells.extend(values.iter().zip(&formats).map(|(&value, format)| format.text(value)));
        cells
    });
    write_labelled_table(out, palette, &header, table.keys.len(), rows)
}
