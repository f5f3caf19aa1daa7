//! Colours, which are used only on a terminal.

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};

/// Styles for `{style}text{style:#}`. The default palette writes nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Palette {
    pub(crate) strong: Style,
    pub(crate) faint: Style,
    pub(crate) accent: Style,
    pub(crate) alarm: Style,
}

impl Palette {
    pub(crate) fn of(stream: &impl RawStream) -> Self {
        if AutoStream::choice(stream) == ColorChoice::Never {
            return Self::default();
        }
        Self {
            strong: Style::new().bold(),
            faint: Style::new().dimmed(),
            accent: AnsiColor::Cyan.on_default(),
            alarm: AnsiColor::Red.on_default().bold(),
        }
    }
}
