//! Distributions as aligned rows with bars.

use std::io::{self, Write};

use bn_toolkit::numbers::NumberFormat;
use unicode_width::UnicodeWidthStr;

use crate::output::Out;
use crate::style::Palette;

/// The width of a bar for probability 1, in characters.
const FULL: usize = 30;
/// A longer name shifts its own row instead of widening every row.
const WIDEST: usize = 40;
/// A smaller probability has no digit among four decimals.
const LEAST_SHOWN: f64 = 0.00005;

/// Writes one row for each state, with its probability and any standard error. The first row of a distribution carries its title.
pub(crate) fn write_bars<'a, S: AsRef<str>>(
    out: &mut Out,
    palette: Palette,
    distributions: impl Iterator<Item = (&'a str, impl Iterator<Item = (S, f64, Option<f64>)>)> + Clone,
) -> io::Result<()> {
    let (mut title_width, mut state_width) = (0, 0);
    for (title, rows) in distributions.clone() {
        title_width = title.width().clamp(title_width, WIDEST);
        state_width =
            rows.fold(state_width, |w, (state, ..)| state.as_ref().width().clamp(w, WIDEST));
    }
    let Palette { strong, faint, .. } = palette;
    let bars: Vec<String> = (0..=FULL * 8).map(|eighths| row_end(eighths, palette)).collect();
    for (title, rows) in distributions {
        for (row, (state, probability, error)) in rows.enumerate() {
            let title = if row == 0 { title } else { "" };
            if row == 0 {
                write!(out, "{strong}{title}{strong:#}")?;
            }
            pad(out, title, title_width)?;
            out.write_all(state.as_ref().as_bytes())?;
            pad(out, state.as_ref(), state_width)?;
            write_probability(out, probability)?;
            if let Some(error) = error {
                out.write_all(" ± ".as_bytes())?;
                write_probability(out, error)?;
            }
            if probability > 0.0 && probability < LEAST_SHOWN {
                // Its bar is too short to see, which leaves room for its digits.
                write!(out, "  {faint}({probability:.1e}){faint:#}")?;
            }
            let eighths = (probability * (FULL * 8) as f64).round() as usize;
            out.write_all(bars[eighths.min(FULL * 8)].as_bytes())?;
        }
    }
    Ok(())
}

/// Writes names beside their values, in two columns.
pub(crate) fn write_pairs<'a>(
    out: &mut Out,
    palette: Palette,
    pairs: impl Iterator<Item = (&'a str, &'a str)> + Clone,
) -> io::Result<()> {
    let width = pairs.clone().fold(0, |width, (name, _)| name.width().clamp(width, WIDEST));
    let strong = palette.strong;
    for (name, value) in pairs {
        write!(out, "{strong}{name}{strong:#}")?;
        pad(out, name, width)?;
        writeln!(out, "{value}")?;
    }
    Ok(())
}

fn pad(out: &mut Out, text: &str, width: usize) -> io::Result<()> {
    out.write_all(&[b' '; WIDEST + 2][..2 + width.saturating_sub(text.width())])
}

/// Four decimals, except that nothing possible shows as 0 and nothing uncertain as 1.
fn write_probability(out: &mut Out, probability: f64) -> io::Result<()> {
    match (probability * 1e4).round() as u32 {
        0 if probability > 0.0 => out.write_all(b"<.0001"),
        // The margin allows for rounding error in a certainty.
        10_000.. if probability < 1.0 - 1e-12 => out.write_all(b">.9999"),
        n => {
            let digit = |place: u32| b'0' + (n / place % 10) as u8;
            out.write_all(&[digit(10_000), b'.', digit(1000), digit(100), digit(10), digit(1)])
        }
    }
}

/// The end of a row: a bar, if it is long enough to see, and the line break.
fn row_end(eighths: usize, palette: Palette) -> String {
    format!("  {}", bar(eighths as f64 / (FULL * 8) as f64, palette)).trim_end().to_owned() + "\n"
}

/// A bar for a share of the full width, or nothing if it is too short to see.
pub(crate) fn bar(share: f64, Palette { accent, .. }: Palette) -> String {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    match (share * (FULL * 8) as f64).round() as usize {
        0 => String::new(),
        n => format!("{accent}{}{}{accent:#}", "█".repeat(n / 8), PARTS[n % 8]),
    }
}

/// One cell of a table. A number is written in its column's format.
#[derive(Clone)]
pub(crate) enum Cell {
    Text(String),
    Number(f64),
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

/// A number that is not there is a dash.
impl From<Option<f64>> for Cell {
    fn from(number: Option<f64>) -> Self {
        number.map_or("-".into(), Self::Number)
    }
}

/// The cells as text, with one format for the numbers of each column.
pub(crate) fn cell_texts(rows: Vec<Vec<Cell>>) -> Vec<Vec<String>> {
    let format_of = |at: usize| {
        NumberFormat::of(rows.iter().filter_map(|row| match row.get(at)? {
            Cell::Number(number) => Some(*number),
            Cell::Text(_) => None,
        }))
    };
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let formats = Vec::from_iter((0..columns).map(format_of));
    let text = |(cell, format): (Cell, &NumberFormat)| match cell {
        Cell::Text(text) => text,
        Cell::Number(number) => format.text(number),
    };
    rows.into_iter().map(|row| row.into_iter().zip(&formats).map(text).collect()).collect()
}

/// Writes names and then columns of numbers. A column without a heading is not aligned.
pub(crate) fn write_table<C: Into<Cell>>(
    out: &mut Out,
    palette: Palette,
    header: &[&str],
    rows: impl Iterator<Item = Vec<C>>,
) -> io::Result<()> {
    write_labelled_table(out, palette, header, 1, rows)
}

/// The same, for rows that start with so many `labels`.
pub(crate) fn write_labelled_table<C: Into<Cell>>(
    out: &mut Out,
    Palette { strong, .. }: Palette,
    header: &[&str],
    labels: usize,
    rows: impl Iterator<Item = Vec<C>>,
) -> io::Result<()> {
    let mut cells = vec![Vec::from_iter(header.iter().map(|&heading| Cell::from(heading)))];
    cells.extend(rows.map(|row| row.into_iter().map(Into::into).collect()));
    let rows = cell_texts(cells);
    let widest = |at: usize| rows.iter().filter_map(|row| Some(row.get(at)?.width())).max();
    let widths =
        Vec::from_iter((0..header.len()).map(|at| widest(at).unwrap_or(0).min(2 * WIDEST)));
    for (number, row) in rows.iter().enumerate() {
        let cells = row.iter().enumerate().map(|(at, cell)| {
            let gap = " ".repeat(widths[at].saturating_sub(cell.width()));
            if at < labels || header[at].is_empty() { format!("{cell}{gap}") } else { gap + cell }
        });
        let style = if number == 0 { strong } else { Default::default() };
        writeln!(out, "{style}{}{style:#}", Vec::from_iter(cells).join("  ").trim_end())?;
    }
    Ok(())
}

/// Says how many rows `--top` left out.
pub(crate) fn write_rest(
    out: &mut Out,
    palette: Palette,
    all: usize,
    top: usize,
) -> io::Result<()> {
    let faint = palette.faint;
    if all > top {
        writeln!(out, "{faint}and {} more; see --top or --json{faint:#}", all - top)?;
    }
    Ok(())
}
