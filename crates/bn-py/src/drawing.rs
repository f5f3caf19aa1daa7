//! The picture of a graph or a network.

use std::path::PathBuf;

use bn_toolkit::draw::{Format, Picture};
use bn_toolkit::{io, picture};
use pyo3::prelude::*;

use crate::fault::{Fault, Result};

/// Which part to draw, and where to.
#[derive(FromPyObject)]
pub(crate) struct Drawing {
    around: Vec<String>,
    radius: usize,
    format: String,
    path: Option<PathBuf>,
}

impl Drawing {
    pub(crate) fn job(&self) -> picture::Drawing {
        picture::Drawing { around: self.around.clone(), radius: self.radius, ..Default::default() }
    }

    /// The picture's text, which is also written to the path if there is one.
    pub(crate) fn render(&self, picture: &Picture) -> Result<String> {
        let extension = self.path.as_ref().and_then(io::format_extension);
        let format = Format::of_extension(extension.as_ref().unwrap_or(&self.format))
            .ok_or_else(|| Fault::value("a picture is .svg, .html or .dot"))?;
        let text = picture.render(format)?;
        if let Some(path) = &self.path {
            io::write_file(path, |out| out.write_all(text.as_bytes()))?;
        }
        Ok(text)
    }
}
