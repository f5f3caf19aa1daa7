//! A picture in a web page.

use crate::card::escaped;
use crate::{Layout, Picture};

/// The pan, zoom and search of a [`Layout::page`]. It defines `reveal(node)`, which brings a node into view.
pub const VIEWER_SCRIPT: &str = include_str!("viewer.js");

impl Layout {
    /// A page that needs no other file.
    pub fn html(&self, picture: &Picture) -> String {
        self.page(picture, &format!("<script>\n{VIEWER_SCRIPT}</script>"))
    }

    /// A page that ends in the markup `tail`, which should run [`VIEWER_SCRIPT`].
    pub fn page(&self, picture: &Picture, tail: &str) -> String {
        format!(
            include_str!("page.html"),
            title = escaped(if picture.title.is_empty() { "bn" } else { &picture.title }),
            style = include_str!("page.css"),
            svg = self.svg(picture),
            tail = tail,
        )
    }
}
