//! Writing a graph in the format asked for.

use std::io::{self, Write};
use std::path::Path;

use bn_toolkit::io::{GraphFormat, MatrixConvention, MixedGraph, Pdag, format_extension};
use bn_toolkit::report::{GraphReport, MixedGraphReport};
use serde::Serialize;

use crate::args::graph::GraphFile;
use crate::failure::Failure;
use crate::output::style::Palette;
use crate::output::{Out, Output, Printer};

/// The option of a command that writes a graph.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct GraphWriting {
    /// The graph's format: text, dot, dagitty, tetrad, edges (from,to), or a matrix as adjacency,
    /// pcalg, pcalg-pag, causal-learn or bnt [default: by extension, .txt .dot .gv .dagitty .tetrad .csv]
    #[arg(long, value_name = "FORMAT")]
    pub(crate) to: Option<GraphFormat>,
}

/// The options of a command whose result is a graph.
#[derive(clap::Args)]
pub(crate) struct GraphOutput {
    #[command(flatten)]
    pub(crate) plain: Output,

    #[command(flatten)]
    writing: GraphWriting,
}

impl GraphOutput {
    /// [`GraphWriting::printer`] for a graph that comes from `file`, if from any.
    pub(crate) fn printer(&self, file: Option<&GraphFile>) -> Result<GraphPrinter<'_>, Failure> {
        let read = file.and_then(|file| file.reading.options().matrix);
        self.writing.printer(self.plain.output.as_deref(), self.plain.json, read)
    }
}

/// A destination and a graph format that go together.
pub(crate) struct GraphPrinter<'a> {
    printer: Printer<'a>,
    format: GraphFormat,
}

impl GraphWriting {
    /// Settles the format, before any work. A matrix that was `read` stays one in a `.csv` file.
    pub(crate) fn printer<'a>(
        &self,
        file: Option<&'a Path>,
        json: bool,
        read: Option<MatrixConvention>,
    ) -> Result<GraphPrinter<'a>, Failure> {
        use GraphFormat::{EdgeList, Matrix, Text};
        let extension = file.and_then(format_extension);
        let json = json || extension.as_deref() == Some("json");
        let named = file.and_then(GraphFormat::of_path);
        if let Some(other) = extension.filter(|found| named.is_none() && found != "json") {
            return Err(Failure::usage(format!(
                "a graph cannot be written as `.{other}`; \
                use .txt, .dot, .gv, .dagitty, .tetrad, .csv or .json"
            )));
        }
        let format = match (named, self.to) {
            (None | Some(Text), asked) => asked.unwrap_or(Text),
            (Some(EdgeList), None) => read.map_or(EdgeList, Matrix),
            (Some(EdgeList), Some(matrix @ Matrix(_))) => matrix,
            (Some(named), asked) if asked.is_none_or(|asked| asked == named) => named,
            _ => return Err(Failure::usage("--to and the file's extension disagree".into())),
        };
        if json && (format != Text || self.to.is_some()) {
            return Err(Failure::usage("the graph cannot be JSON and another format too".into()));
        }
        Ok(GraphPrinter { printer: Printer { json, file }, format })
    }
}

impl GraphPrinter<'_> {
    /// Writes the graph, and says on standard error what was renamed or dropped.
    pub(crate) fn print(&self, graph: &Pdag) -> Result<(), Failure> {
        self.print_with(graph, &GraphReport(graph), |_, _| Ok(()))
    }

    /// Like [`Self::print`], with `report` as the JSON. The `comments` follow the text form, and
    /// go to standard error beside any other.
    pub(crate) fn print_with(
        &self,
        graph: &Pdag,
        report: &impl Serialize,
        comments: impl Fn(&mut Out, Palette) -> io::Result<()>,
    ) -> Result<(), Failure> {
        self.write(|out| self.format.write(graph, out), report, comments)
    }

    /// [`Self::print`] for a diagram or a PAG.
    pub(crate) fn print_mixed(&self, graph: &MixedGraph) -> Result<(), Failure> {
        self.print_mixed_with(graph, &MixedGraphReport(graph), |_, _| Ok(()))
    }

    /// [`Self::print_with`] for a diagram or a PAG.
    pub(crate) fn print_mixed_with(
        &self,
        graph: &MixedGraph,
        report: &impl Serialize,
        comments: impl Fn(&mut Out, Palette) -> io::Result<()>,
    ) -> Result<(), Failure> {
        self.write(|out| self.format.write_mixed(graph, out), report, comments)
    }

    /// Refuses, before a long search, a format that has no circle marks.
    pub(crate) fn check_holds_pag(&self) -> Result<(), Failure> {
        if self.format.has_marks() {
            return Ok(());
        }
        Err(Failure::usage(
            "this format cannot hold a PAG; use text, JSON, dot, dagitty, tetrad or pcalg-pag"
                .into(),
        ))
    }

    /// `write_graph` returns its notes.
    fn write(
        &self,
        write_graph: impl Fn(&mut Out) -> io::Result<Vec<String>>,
        report: &impl Serialize,
        comments: impl Fn(&mut Out, Palette) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let (is_text, mut notes) = (self.format == GraphFormat::Text, Vec::new());
        self.printer.print(report, |out, palette| {
            notes = write_graph(out)?;
            if is_text { comments(out, palette) } else { Ok(()) }
        })?;

        // The result is out, so a closed standard error loses only notes.
        let mut stderr = io::stderr().lock();
        let mut stderr = Out::new(&mut stderr);
        if !is_text {
            let _ = comments(&mut stderr, Palette::default());
        }
        let _ = stderr.flush();
        crate::output::notes(notes);
        Ok(())
    }
}
