//! Where a result goes, and in which format.

pub(crate) mod bars;
pub(crate) mod columns;
pub(crate) mod graph;
pub(crate) mod identification;
pub(crate) mod moments;
pub(crate) mod progress;
pub(crate) mod style;
pub(crate) mod table;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use bn_toolkit::io::{Destination, ErrorKind, UaiResult, format_extension, write_file};
use serde::Serialize;

use crate::failure::Failure;
use crate::output::style::Palette;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Output {
    /// Print one JSON object, with full precision
    #[arg(long)]
    pub(crate) json: bool,

    /// Write to a file, such as .txt or .json, whole or not at all; add .gz to compress it;
    /// - is standard output
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
}

/// The output of a command whose task the UAI competitions set too.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct TaskOutput {
    /// Print the result in another program's format, to a file of any name
    #[arg(long, conflicts_with = "json")]
    format: Option<TaskFormat>,

    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TaskFormat {
    /// A result file of the UAI inference competitions: PR, MAR, MAP or MMAP
    Uai,
}

impl TaskOutput {
    /// [`Output::printer`], or `None` if the result goes to [`print_uai`](Self::print_uai).
    pub(crate) fn printer(&self) -> Result<Option<Printer<'_>>, Failure> {
        match self.format {
            Some(TaskFormat::Uai) => Ok(None),
            None => self.output.printer().map(Some),
        }
    }

    pub(crate) fn print_uai(&self, result: &UaiResult) -> Result<(), Failure> {
        let text = result.to_string();
        deliver(self.output.output.as_deref(), |out, _| out.write_all(text.as_bytes())).map(drop)
    }
}

/// A destination and a format that go together.
pub(crate) struct Printer<'a> {
    pub(crate) json: bool,
    pub(crate) file: Option<&'a Path>,
}

/// The buffer's type is concrete so that the many small writes of a large result are inlined.
pub(crate) type Out<'a> = BufWriter<&'a mut dyn Write>;

impl Output {
    /// Settles the format. Commands call this first, so that a bad name wastes no work.
    pub(crate) fn printer(&self) -> Result<Printer<'_>, Failure> {
        let file = self.output.as_deref();
        match file.and_then(format_extension).as_deref() {
            None | Some("txt") => Ok(Printer { json: self.json, file }),
            Some("json") => Ok(Printer { json: true, file }),
            Some(other) => Err(Failure::usage(format!(
                "this result cannot be written as `.{other}`; give -o a .txt or .json file"
            ))),
        }
    }
}

impl Printer<'_> {
    /// For a report on a result that went to `output`. If that is standard output, the report goes
    /// to standard error.
    pub(crate) fn print_beside(
        &self,
        output: Option<&Path>,
        report: &impl Serialize,
        text: impl FnOnce(&mut Out, Palette) -> io::Result<()>,
    ) -> Result<(), Failure> {
        if !output.is_some_and(is_stdout) {
            return self.print(report, text);
        }
        // The result is out, so a closed standard error loses only the report.
        let _ = self.write(&mut io::stderr().lock(), Palette::default(), report, text);
        Ok(())
    }

    /// Prints `result` as JSON, or calls `text`. A closed pipe is not a failure.
    pub(crate) fn print(
        &self,
        result: &impl Serialize,
        text: impl FnOnce(&mut Out, Palette) -> io::Result<()>,
    ) -> Result<(), Failure> {
        deliver(self.file, |stream, palette| self.write(stream, palette, result, text)).map(drop)
    }

    fn write(
        &self,
        stream: &mut dyn Write,
        palette: Palette,
        result: &impl Serialize,
        text: impl FnOnce(&mut Out, Palette) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, stream);
        if self.json {
            serde_json::to_writer(&mut out, result)?;
            writeln!(out)?;
        } else {
            text(&mut out, palette)?;
        }
        out.flush()
    }
}

/// Writes to a file or to standard output. Gives `false` if a pipe closed before the end.
pub(crate) fn deliver(
    file: Option<&Path>,
    write: impl FnOnce(&mut dyn Write, Palette) -> io::Result<()>,
) -> Result<bool, Failure> {
    deliver_content(file, Box::new(write))
}

/// Boxed, so that what delivers it is compiled once and not for each command.
type Content<'a> = Box<dyn FnOnce(&mut dyn Write, Palette) -> io::Result<()> + 'a>;

fn deliver_content(file: Option<&Path>, write: Content<'_>) -> Result<bool, Failure> {
    if let Some(path) = file.filter(|&path| path != Path::new("-")) {
        return match write_file(path, |file| write(file, Palette::default())) {
            Err(error) if error.kind() == ErrorKind::Io(io::ErrorKind::BrokenPipe) => Ok(false),
            written => Ok(written.map(|()| true)?),
        };
    }
    let mut stdout = io::stdout().lock();
    let palette = Palette::of(&stdout);
    match write(&mut stdout, palette) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Failure::new(format!("cannot write the result: {error}"))),
    }
}

/// Whether `path` is `-`, or another name for standard output.
pub(crate) fn is_stdout(path: &Path) -> bool {
    Destination::of(path).is_ok_and(|destination| destination == Destination::STDOUT)
}

/// Writes notes to standard error, but only the first of a long list.
pub(crate) fn notes(notes: impl IntoIterator<Item = impl std::fmt::Display>) {
    const SHOWN: usize = 20;
    // A closed standard error must not fail a command that has its result.
    let (mut stderr, mut notes) = (io::stderr().lock(), notes.into_iter());
    let _ = notes.by_ref().take(SHOWN).try_for_each(|note| writeln!(stderr, "note: {note}"));
    if let more @ 1.. = notes.count() {
        let _ = writeln!(stderr, "note: and {more} more");
    }
}
