//! `bn validate`.

use std::io::{self, Write};
use std::path::PathBuf;

use bn_toolkit::io::write_file;
use bn_toolkit::validate::{DiscreteMetrics, Error, GaussianMetrics, Metrics, Report, validate};

use crate::args::cases::{Cases, check_plot};
use crate::args::table::table_name;
use crate::failure::{Failure, printable};
use crate::output::columns::{Cell, cell_texts, write_table};
use crate::output::style::Palette;
use crate::output::{Out, Output, notes};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Cases that the network was not fitted to: CSV, gzipped or not, or Parquet; - is standard input
    #[arg(index = 2)]
    cases: PathBuf,

    /// A variable to predict, whose column holds the truth and is not evidence; repeat for more
    #[arg(short, long = "target", value_name = "VAR", required = true)]
    targets: Vec<String>,

    /// Also plot ROC and calibration curves, or a Gaussian's coverage, as an .svg file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    input: Cases,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    check_plot(args.plot.as_deref())?;
    let (net, options) = args.input.read(&args.targets)?;
    let file = table_name(&args.cases);
    let reader = args.input.open(&args.cases, false).map_err(Error::Predict);
    let report = reader.and_then(|reader| validate(&net, reader, &options)).map_err(|error| {
        use bn_toolkit::predict::Error::{Inference, UnknownState};
        let in_file = Failure::new(format!("{}: {error}", file.display()));
        match error {
            Error::Predict(UnknownState { .. }) => in_file.with_help(
                "correct the cell, or pass --unknown blank to take such cells as unobserved",
            ),
            Error::Predict(Inference(error)) => error.into(),
            Error::Diagram => error.into(),
            _ => in_file,
        }
    })?;
    if let Some(path) = &args.plot {
        write_file(path, |out| out.write_all(report.plot().svg().as_bytes()))?;
    }
    printer.print(&report, |out, palette| write_text(out, &report, palette))?;
    notes(report.notes.iter().map(|note| printable(note)));
    Ok(())
}

fn write_text(out: &mut Out, report: &Report, palette: Palette) -> io::Result<()> {
    let accent = palette.accent;
    for (index, target) in report.targets.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        let rows = target.metrics.rows();
        let noun = if rows.0 == 1.0 { "row" } else { "rows" };
        writeln!(out, "{accent}{}{accent:#}, on {rows} {noun}", printable(&target.name))?;
        match &target.metrics {
            _ if rows.0 == 0.0 => {}
            Metrics::Discrete(metrics) => write_discrete(out, metrics)?,
            Metrics::Gaussian(metrics) => write_gaussian(out, metrics)?,
        }
    }
    Ok(())
}

fn write_discrete(out: &mut Out, metrics: &DiscreteMetrics) -> io::Result<()> {
    let log_loss = Cell::Number(metrics.log_loss.unwrap_or(f64::INFINITY));
    write_block(
        out,
        &[
            vec!["".into(), "network".into(), "baseline".into()],
            vec!["Accuracy".into(), metrics.accuracy.into(), metrics.baseline_accuracy.into()],
            vec!["Log loss".into(), log_loss, metrics.baseline_log_loss.into()],
            vec!["Brier score".into(), metrics.brier.into()],
            vec!["Calibration error".into(), metrics.calibration_error.into()],
        ],
    )?;

    let mut header = vec![Cell::from("True \\ predicted")];
    header.extend(metrics.states.iter().map(|state| Cell::from(printable(&state.name))));
    header.push("AUC".into());
    let mut confusion = vec![header];
    for state in &metrics.states {
        let mut row = vec![Cell::from(printable(&state.name))];
        row.extend(state.predicted_as.iter().map(|count| count.to_string().into()));
        row.push(state.auc.into());
        confusion.push(row);
    }
    write_block(out, &confusion)?;

    let mut bins = vec![["Confidence", "rows", "predicted", "right"].map(Cell::from).to_vec()];
    for bin in &metrics.confidence {
        bins.push(vec![
            format!("{:.1} to {:.1}", bin.low, bin.high).into(),
            bin.rows.to_string().into(),
            bin.predicted.into(),
            bin.observed.into(),
        ]);
    }
    write_block(out, &bins)
}

fn write_gaussian(out: &mut Out, metrics: &GaussianMetrics) -> io::Result<()> {
    write_block(
        out,
        &[
            vec!["".into(), "network".into(), "baseline".into()],
            vec!["RMS error".into(), metrics.rmse.into(), metrics.baseline_rmse.into()],
            vec!["Absolute error".into(), metrics.mae.into()],
            vec!["Bias".into(), metrics.bias.into()],
            vec!["R squared".into(), metrics.r_squared.into()],
        ],
    )?;
    let mut intervals = vec![["Interval", "if normal", "covered"].map(Cell::from).to_vec()];
    for interval in &metrics.coverage {
        intervals.push(vec![
            format!("mean ± {:.2} sd", interval.deviations).into(),
            interval.level.into(),
            interval.observed.into(),
        ]);
    }
    write_block(out, &intervals)
}

/// A blank line, and then the rows, indented. The first is the header.
fn write_block(out: &mut Out, rows: &[Vec<Cell>]) -> io::Result<()> {
    let mut texts = cell_texts(rows.to_vec());
    for row in &mut texts {
        row[0].insert_str(0, "  ");
    }
    let header = texts.remove(0);
    let header = Vec::from_iter(header.iter().map(String::as_str));
    writeln!(out)?;
    write_table(out, Palette::default(), &header, texts.into_iter())
}
