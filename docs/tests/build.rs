//! Writes `doctests.rs`, with an item for each page of the manual and each example of a crate.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// From this package's folder, in which both this script and the doctests run.
const ROOT: &str = "../..";

fn main() -> io::Result<()> {
    let root = Path::new(ROOT);
    let mut doctests = String::new();

    let mut pages = files_in(&root.join("docs"), "md")?;
    pages.push(root.join("README.md"));
    for page in pages {
        println!("cargo::rerun-if-changed={}", page.display());
        // The manual's paths start at the root.
        let text = fs::read_to_string(&page)?.replace("\"docs/", &format!("\"{ROOT}/docs/"));
        doctests += &documented_item(&page, &text);
    }

    for package in fs::read_dir(root.join("crates"))? {
        let folder = package?.path().join("examples");
        if folder.is_dir() {
            for example in files_in(&folder, "rs")? {
                let text = format!("```\n{}```", fs::read_to_string(&example)?);
                doctests += &documented_item(&example, &text);
            }
        }
    }

    let out = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&out).join("doctests.rs"), doctests)
}

fn files_in(folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension() == Some(extension.as_ref()) {
            files.push(path);
        }
    }
    Ok(files)
}

/// A module that is named after the file, so that a failure says where it is.
fn documented_item(file: &Path, text: &str) -> String {
    let name = file.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    format!("#[doc = {text:?}]\nmod {} {{}}\n", name.trim_start_matches('_').to_lowercase())
}
