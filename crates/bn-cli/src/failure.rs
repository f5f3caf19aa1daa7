//! Why a command gave no answer, and how that is shown.

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use bn_toolkit::io::{self as files, ErrorKind, Place};
use bn_toolkit::structure::TooHard;
use bn_toolkit::{causal, pearl, waiting};
use unicode_width::UnicodeWidthStr;

use crate::output::style::Palette;

const TOO_HARD: &str = "put these nodes in tiers, or give more or fewer of their arrows";

/// Any library's error becomes one through `?`.
pub(crate) struct Failure {
    cause: Box<dyn Error>,
    help: Option<String>,
    status: u8,
}

impl<E: Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        let cause: Box<dyn Error> = Box::new(error);
        let help = help(cause.as_ref()).map(|help| match cause.downcast_ref() {
            Some(error) => help_with_size(error, help),
            None => help.to_owned(),
        });
        Self { cause, help, status: 1 }
    }
}

/// Puts the `--patience` that would get past a refusal, if any would, before the `other` remedies.
pub(crate) fn help_with_size(error: &pearl::Error, other: &str) -> String {
    const UNITS: [(&str, f64); 3] = [("d", 86_400.0), ("h", 3600.0), ("m", 60.0)];
    let Some(seconds) = waiting::enough_patience(error) else { return other.to_owned() };
    let (unit, length) =
        UNITS.into_iter().find(|(_, length)| seconds >= 2.0 * length).unwrap_or(("s", 1.0));
    format!("pass --patience {}{unit} to wait for it; or {other}", (seconds / length).ceil())
}

/// What to do about a library's error, in terms of the command's options.
fn help(cause: &(dyn Error + 'static)) -> Option<&'static str> {
    if let Some(error) = cause.downcast_ref::<files::Error>() {
        return match error.kind() {
            ErrorKind::RowSum => Some("correct the row, or pass --normalize to rescale it"),
            ErrorKind::NoNumbers => {
                Some("give the numbers, or estimate them from a table with `bn fit`")
            }
            ErrorKind::Encoding => Some("name the file's encoding, as in --encoding latin1"),
            ErrorKind::NotAnEdge => Some(
                "write `a -> b` or `a -- b`, and quote names with spaces; a matrix needs --matrix adjacency, pcalg, causal-learn or bnt",
            ),
            _ => None,
        };
    }
    if let Some(error) = cause.downcast_ref::<pearl::Error>() {
        return match error {
            pearl::Error::TooLarge { .. } => Some("raise --memory, or give more findings"),
            pearl::Error::LongPolicy { .. } => Some(
                "raise --memory, or give the decision fewer parents; with --limited-memory it sees only those",
            ),
            pearl::Error::NoDecisions { .. } => Some("`bn query` gives its posteriors"),
            pearl::Error::Unproved => Some("raise --patience or --memory"),
            pearl::Error::OutOfMemory { .. } => Some(
                "set --memory below what the system allows, so that the work is done in smaller parts",
            ),
            pearl::Error::Mixture { .. } => {
                Some("`bn query --engine sampling` estimates the marginals")
            }
            _ => None,
        };
    }
    if cause.is::<TooHard>() {
        return Some(TOO_HARD);
    }
    match cause.downcast_ref::<causal::Error>()? {
        causal::Error::TooHard(_) => Some(TOO_HARD),
        causal::Error::TooMany(_) => {
            Some("draw some with --random N, or narrow them with --knowledge")
        }
        causal::Error::NamedTwice(_) => {
            Some("ask about two different nodes, and give neither to --given")
        }
        causal::Error::NoEnd { .. } => Some("name them with --treatment and --outcome"),
        causal::Error::NothingInCommon => {
            Some("nodes are matched by name, and letter case matters")
        }
        _ => None,
    }
}

impl Failure {
    /// Bad input, or no answer: exit status 1.
    pub(crate) fn new(message: String) -> Self {
        Self { cause: message.into(), help: None, status: 1 }
    }

    /// Bad usage: exit status 2.
    pub(crate) fn usage(message: String) -> Self {
        Self { status: 2, ..Self::new(message) }
    }

    /// Adds what to do about it.
    pub(crate) fn with_help(self, help: &str) -> Self {
        Self { help: Some(help.to_owned()), ..self }
    }

    /// Says where it arose, and keeps the help.
    pub(crate) fn within(self, place: &str) -> Self {
        Self { cause: format!("{place}: {}", self.cause).into(), ..self }
    }

    /// Prints the failure on standard error.
    pub(crate) fn report(&self) -> ExitCode {
        let mut stderr = io::stderr().lock();
        let palette = Palette::of(&stderr);
        // With standard error closed, the status is all that can be said.
        let _ = self.write(&mut stderr, palette);
        ExitCode::from(self.status)
    }

    fn write(&self, out: &mut impl Write, palette: Palette) -> io::Result<()> {
        let Palette { alarm, accent, .. } = palette;
        writeln!(out, "{alarm}error{alarm:#}: {}", printable(&abridged(&self.cause.to_string())))?;
        if let Some(place) = self.cause.downcast_ref().and_then(files::Error::place) {
            write_place(out, place, palette)?;
        }
        match &self.help {
            Some(help) => writeln!(out, "{accent}help{accent:#}: {help}"),
            None => Ok(()),
        }
    }
}

fn write_place(out: &mut impl Write, place: &Place, palette: Palette) -> io::Result<()> {
    let Palette { alarm, faint, .. } = palette;
    let [before, text, after] = [&place.before, &place.text, &place.after].map(|s| printable(s));
    let line = place.line.to_string();
    writeln!(out, "{faint} {line} |{faint:#} {before}{text}{after}")?;
    let (margin, indent) = (" ".repeat(line.len()), " ".repeat(before.width()));
    let marks = "^".repeat(text.width().max(1));
    writeln!(out, "{faint} {margin} |{faint:#} {indent}{alarm}{marks}{alarm:#}")
}

/// Cuts short each very long name that a message quotes.
fn abridged(message: &str) -> String {
    const LONGEST: usize = 200;
    let pieces = message.split('`').enumerate().map(|(i, piece)| {
        let end = if i % 2 == 1 { piece.floor_char_boundary(LONGEST) } else { piece.len() };
        format!("{}{}", &piece[..end], if end < piece.len() { "…" } else { "" })
    });
    Vec::from_iter(pieces).join("`")
}

/// Keeps a file's control characters away from the terminal.
pub(crate) fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        '\t' => ' ',
        '\n' => c,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(shown).collect()
}
