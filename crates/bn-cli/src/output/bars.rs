//! Distributions as aligned rows with bars.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use crate::output::Out;
use crate::output::columns::{WIDEST, pad};
use crate::output::style::Palette;

/// The width of a bar for probability 1, in characters.
const FULL: usize = 30;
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
