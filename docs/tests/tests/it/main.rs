//! Every link in the manual leads to a file and a heading, and the README lists every page.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

struct Page {
    links: Vec<String>,
    anchors: Vec<String>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let text = fs::read_to_string(path).unwrap();
        let mut page = Self { links: Vec::new(), anchors: Vec::new() };
        let mut heading = String::new();
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => heading.clear(),
                Event::Text(words) | Event::Code(words) => heading += &words,
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&heading)),
                _ => {}
            }
        }
        page
    }
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    let mut anchor = heading.to_lowercase().replace(' ', "-");
    anchor.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
    anchor
}

fn entries(folder: &str) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path())
}

fn manual() -> Vec<PathBuf> {
    entries("docs").filter(|path| path.extension() == Some("md".as_ref())).collect()
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    if !target.exists() {
        return false;
    }
    anchor.is_empty() || Page::read(&target).anchors.iter().any(|known| known == anchor)
}

#[test]
fn every_link_leads_somewhere() {
    let mut pages = manual();
    pages.extend(["README.md", "CHANGELOG.md"].map(|name| Path::new(ROOT).join(name)));
    pages.extend(entries("crates").map(|path| path.join("README.md")).filter(|path| path.exists()));

    let mut checked = 0;
    let mut broken = Vec::new();
    for page in pages {
        for link in Page::read(&page).links {
            if link.starts_with("https://") {
                continue;
            }
            checked += 1;
            if !leads_somewhere(&page, &link) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    assert!(checked > 100);
}

#[test]
fn a_wrong_file_or_heading_is_caught() {
    let readme = Path::new(ROOT).join("README.md");
    assert!(leads_somewhere(&readme, "docs/inference.md#bn-query"));
    assert!(!leads_somewhere(&readme, "docs/inference.md#bn-queries"));
    assert!(!leads_somewhere(&readme, "docs/inferences.md"));
}

#[test]
fn the_readme_lists_every_page() {
    let links = Page::read(&Path::new(ROOT).join("README.md")).links;
    for page in manual() {
        let link = format!("docs/{}", page.file_name().unwrap().display());
        assert!(links.contains(&link), "the README has no link to {link}");
    }
}
