//! `bn sensitivity --range`.

use std::io::{self, Write};

use bn_toolkit::numbers::NumberFormat;
use bn_toolkit::tornado::{Error, Ranges, TornadoReport};

use crate::failure::Failure;
use crate::output::Out;
use crate::output::columns::{write_rest, write_table};
use crate::output::style::Palette;

#[derive(clap::Args)]
#[command(next_help_heading = "Tornado")]
pub(crate) struct RangeOptions {
    /// How far each probability moves: by a share such as 20%, by an amount such as 0.05, or between
    /// two ends such as 0.1..0.3. VAR=RANGE or 'P(VAR=STATE | PARENT=STATE)=RANGE' is for those
    /// alone; repeat for more [default for a picture: 20%]
    #[arg(long = "range", value_name = "[WHAT=]RANGE")]
    ranges: Vec<String>,
}

impl RangeOptions {
    pub(crate) fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    pub(crate) fn read(&self) -> Result<Ranges, Failure> {
        let mut ranges = Ranges::default();
        for text in &self.ranges {
            ranges.add(text).map_err(|error| Failure::usage(format!("--range: {error}")))?;
        }
        Ok(ranges)
    }
}

pub(super) fn failure(error: Error) -> Failure {
    match error {
        Error::Inference(cause) => cause.into(),
        _ => Failure::from(error).within("--range"),
    }
}

pub(super) fn write_swings(
    out: &mut Out,
    palette: Palette,
    report: &TornadoReport,
    top: usize,
) -> io::Result<()> {
    let swings = &report.tornado.swings;
    if swings.is_empty() {
        return writeln!(out, "No parameter moves it over these ranges.");
    }
    let shown = swings.iter().take(top);
    let inputs = NumberFormat::of(
        shown.clone().flat_map(|swing| [swing.value, swing.range[0], swing.range[1]]),
    );
    let outputs = report.format(top);
    let rows = shown.map(|swing| {
        let mut cells = vec![report.name(swing), inputs.text(swing.value)];
        cells.extend(swing.range.map(|end| inputs.text(end)));
        cells.extend(
            swing.posteriors.map(|end| end.map_or("impossible".into(), |p| outputs.text(p))),
        );
        cells.push(outputs.text(swing.width));
        cells
    });
    write_table(
        out,
        palette,
        &["parameter", "value", "low", "high", "at low", "at high", "width"],
        rows,
    )?;
    write_rest(out, palette, swings.len(), top)
}
