//! A picture in a web page.

use crate::card::escaped;
use crate::svg::PICTURE_STYLE;
use crate::{Layout, Picture};

/// The modules that pan, zoom and search, each after those that it imports.
const VIEWER: [&str; 9] = [
    include_str!("../web/dom.js"),
    include_str!("../web/scene.js"),
    include_str!("../web/camera.js"),
    include_str!("../web/gestures.js"),
    include_str!("../web/detail.js"),
    include_str!("../web/minimap.js"),
    include_str!("../web/search.js"),
    include_str!("../web/inspector.js"),
    include_str!("../web/viewer.js"),
];

const STYLE: &str = concat!(include_str!("../web/page.css"), include_str!("../web/dark.css"));

/// What a live page adds to a drawn one. Each is markup, and is written as it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Additions<'a> {
    /// More CSS.
    pub style: &'a str,
    /// What follows the picture.
    pub panel: &'a str,
    /// What follows the selected node's neighbours.
    pub inspector: &'a str,
    /// What ends the page. It should run a [`page_script`].
    pub scripts: &'a str,
}

/// The viewer's JavaScript modules and then `modules`, joined into one. A module may import only
/// from those before it, and without renaming.
pub fn page_script(modules: &[&str]) -> String {
    let mut script = String::new();
    let mut is_in_import = false;
    for line in VIEWER.iter().chain(modules).flat_map(|module| module.lines()) {
        if is_in_import || line.starts_with("import ") {
            is_in_import = !line.ends_with(';');
        } else {
            script.push_str(line);
            script.push('\n');
        }
    }
    script
}

impl Layout {
    /// A page that needs no other file.
    pub fn html(&self, picture: &Picture) -> String {
        let script = page_script(&[include_str!("../web/drawn.js")]);
        let scripts = &format!("<script type=\"module\">\n{script}</script>");
        self.page(picture, &Additions { scripts, ..Additions::default() })
    }

    /// A page with more in it than the picture.
    pub fn page(&self, picture: &Picture, additions: &Additions<'_>) -> String {
        let [width, height] = self.size;
        format!(
            include_str!("../web/page.html"),
            title = escaped(&title(picture)),
            style = [PICTURE_STYLE, STYLE, additions.style].concat(),
            width = width.ceil(),
            height = height.ceil(),
            elements = self.elements(picture),
            key = picture.key(),
            inspector = additions.inspector,
            panel = additions.panel,
            scripts = additions.scripts,
        )
    }
}

/// A picture without a title is named after its first nodes.
fn title(picture: &Picture) -> String {
    const NAMED: usize = 3;
    if !picture.title.is_empty() {
        return picture.title.clone();
    }
    let names = Vec::from_iter(picture.nodes.iter().take(NAMED).map(|node| node.shown()));
    match picture.nodes.len() {
        0 => "An empty graph".to_owned(),
        1..=NAMED => names.join(", "),
        count => format!("{} and {} more", names.join(", "), count - NAMED),
    }
}
