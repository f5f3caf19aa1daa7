//! Names and numbers in aligned columns.

use std::io::{self, Write};

use bn_toolkit::numbers::NumberFormat;
use unicode_width::UnicodeWidthStr;

use crate::output::Out;
use crate::output::style::Palette;

/// A longer name shifts its own row instead of widening every row.
pub(super) const WIDEST: usize = 40;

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

pub(super) fn pad(out: &mut Out, text: &str, width: usize) -> io::Result<()> {
    out.write_all(&[b' '; WIDEST + 2][..2 + width.saturating_sub(text.width())])
}
