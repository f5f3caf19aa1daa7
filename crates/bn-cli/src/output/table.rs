//! Where a long table goes, and the progress bar shown meanwhile.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use bn_toolkit::Progress;
use bn_toolkit::data::write::Format;
use bn_toolkit::io::format_extension;
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use crate::failure::Failure;
use crate::output::{deliver, is_stdout};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct TableOutput {
    /// Write to a .csv, .csv.gz or .parquet file, whole or not at all; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl TableOutput {
    /// Settles the format. Commands call this first, so that a bad name wastes no work.
    pub(crate) fn format(&self) -> Result<Format, Failure> {
        let Some(path) = &self.output else { return Ok(Format::Csv) };
        let is_plain = path.extension().is_some_and(|last| !last.eq_ignore_ascii_case("gz"));
        match format_extension(path).as_deref() {
            None | Some("csv") => Ok(Format::Csv),
            Some("parquet") if is_plain => Ok(Format::Parquet),
            Some(_) => Err(Failure::usage(format!(
                "a table cannot be written as {}; give -o a .csv, .csv.gz or .parquet file",
                path.display()
            ))),
        }
    }

    /// Runs `job` on the destination, and says whether the destination took all of it.
    pub(crate) fn write(
        &self,
        job: impl FnOnce(&mut dyn Write, &dyn Fn(Progress)) -> io::Result<()>,
    ) -> Result<bool, Failure> {
        // Rows that scroll past are progress enough, and a bar would be drawn among them.
        let is_to_stdout = self.output.as_deref().is_none_or(is_stdout);
        let is_shown = !(is_to_stdout && io::stdout().is_terminal());
        let bar = if is_shown { ProgressBar::new(1000) } else { ProgressBar::hidden() };
        let bar = bar.with_finish(ProgressFinish::AndClear);
        let measured = ProgressStyle::with_template("{bar:40} {percent}%  {msg}  {eta} left")?;
        let endless = ProgressStyle::with_template("{spinner} {msg}  {elapsed}")?;
        let show = |Progress { rows, fraction }| {
            if !bar.is_hidden() {
                bar.set_style(if fraction.is_some() { &measured } else { &endless }.clone());
                bar.set_message(format!("{} rows", HumanCount(rows)));
                bar.set_position((fraction.unwrap_or(0.0) * 1000.0) as u64);
            }
        };
        deliver(self.output.as_deref(), |stream, _| {
            let mut out = BufWriter::with_capacity(1 << 16, stream);
            job(&mut out, &show)?;
            out.flush()
        })
    }
}
